package consistency

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/preflight/preflight/internal/audit/english"
	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
)

// zone says what a passage's place makes of its words. Only a heading or a label sets it, never a word in a sentence.
type zone uint8

const (
	body zone = iota
	// aside is what is left out, put off, undecided or rejected. It covers and claims nothing.
	aside
	// past is a changelog, or what is superseded. No rule reads it.
	past
)

var (
	asideLabel = words.Pattern(`(?i)^[^\pL]*(?:explicitly )?(?:out[ -]of[ -]scope|non-?goals?|won.t (?:do|have)|` +
		`not (?:in scope|included|planned|supported|(?:yet )?covered|tested)|future|deferred|post-mvp|` +
		`open (?:questions|issues)|(?:known|coverage) gaps|` +
		`(?:rejected|considered) (?:alternatives|options)|alternatives?|options considered)\b`)
	pastLabel = words.Pattern(`(?i)^[^\pL]*(?:(?:change ?log|(?:revision|document|change|version) history|` +
		`release notes|last updated|dev agent record|qa results|(?:removed|renamed) requirements|` +
		`table of contents)\b|history$)`)
	putOff = words.Pattern(`(?i)^[^\pL]*(?:out[ -]of[ -]scope|deferred|future|postponed|not planned|won.t)\b`)
	remark = words.Pattern(`\(([^()]{6,24})\)`)
)

// node is a passage, read for the rules.
type node struct {
	*spec.Passage
	// text lacks what is struck through or was denied.
	text    string
	defines []spec.Definition
	// parent is the item or the heading that it stands under.
	parent *node
	zone   zone
	// filled is set if something other than a placeholder stands under it.
	filled bool
}

// plan is the audited documents, read once for all rules.
type plan struct {
	set   *spec.Set
	nodes []*node
	// folders holds the nodes of each feature folder, and those outside any, in the set's order.
	folders [][]*node
	// scopes holds the nodes of each folder and of each document, by its path.
	scopes map[string][]*node
	*catalog
	// reported holds the pairs of passages that are known to differ, which need no second finding.
	reported map[[2]*node]bool
	// mentioned keeps what [plan.mentionedByRequirements] has worked out.
	mentioned map[string]map[spec.ID]bool
}

func readPlan(set *spec.Set) *plan {
	p := &plan{set: set, scopes: map[string][]*node{}, reported: map[[2]*node]bool{}}
	p.mentioned = map[string]map[spec.ID]bool{}
	for _, d := range set.Audited {
		p.scopes[d.Path] = readNodes(d)
		p.nodes = append(p.nodes, p.scopes[d.Path]...)
	}
	p.folders = groups(p.nodes, func(n *node) string { return n.Document.Folder })
	for _, folder := range p.folders {
		p.scopes[folder[0].Document.Folder] = folder
	}
	p.catalog = readCatalog(p)
	return p
}

func (p *plan) noteReported(a, b *node) {
	p.reported[[2]*node{a, b}] = true
	p.reported[[2]*node{b, a}] = true
}

// groups splits a list by a key, and keeps the order.
func groups[T any, K comparable](list []T, key func(T) K) (all [][]T) {
	index := map[K]int{}
	for _, element := range list {
		i, known := index[key(element)]
		if !known {
			i = len(all)
			index[key(element)], all = i, append(all, nil)
		}
		all[i] = append(all[i], element)
	}
	return all
}

func filter[T any](list []T, keep func(T) bool) (kept []T) {
	for _, element := range list {
		if keep(element) {
			kept = append(kept, element)
		}
	}
	return kept
}

func readNodes(d *spec.Document) []*node {
	all := make([]*node, len(d.Passages))
	byPassage := make(map[*spec.Passage]*node, len(all))
	for i, p := range d.Passages {
		n := &node{Passage: p, text: p.Standing(), defines: p.Defines(), parent: byPassage[p.Lead]}
		all[i], byPassage[p] = n, n
		// A paragraph leads a list only if it announces one.
		if lead := n.parent; lead != nil && lead.Form == spec.Prose && lead.defines == nil && !lead.isLabel() {
			n.parent = lead.parent
		}
		if n.parent == nil {
			n.parent = byPassage[p.Under]
		}
		if p.Struck && n.text != "" {
			n.text = spec.WithoutDenied(spec.Unstruck(n.markup()))
		}
		if n.parent != nil && !n.parent.filled {
			n.parent.filled = !unknown().MatchString(n.text)
		}
		// "Status: Superseded" speaks for its section.
		if up := n.parent; up != nil && n.Form != spec.Row && n.defines == nil && (up.defines != nil || up.isTitle()) {
			up.zone = max(up.zone, statusZone(n.Status()))
		}
	}
	for _, n := range all {
		n.zone = max(n.zone, n.ownZone())
		if n.parent != nil {
			n.zone = max(n.zone, n.parent.zone)
		}
	}
	return all
}

func statusZone(status string) zone {
	switch {
	case spec.RetiredStatus(status):
		return past
	case status != "" && putOff().MatchString(status):
		return aside
	}
	return body
}

func (n *node) ownZone() zone {
	if n.defines != nil {
		if n.defines[0].Retired {
			return past
		}
		title := n.defines[0].Title
		if n.Form == spec.Heading && strings.EqualFold(title, "QA Results") {
			return past
		}
		isNote := strings.HasPrefix(title, "(") && strings.IndexByte(title, ')') == len(title)-1 && n.Form == spec.Item
		isDeferred := strings.Contains(title, "DEFERRED")
		if said := remark().FindStringSubmatch(title); isNote || isDeferred || said != nil && putOff().MatchString(said[1]) {
			return aside
		}
		return statusZone(n.Status())
	}
	label := n.label()
	switch {
	case (n.Form == spec.Heading || n.Form == spec.Row) && !n.isTitle() && n.Retired():
		return past
	case label == "" || n.isTitle():
	case pastLabel().MatchString(label):
		return past
	case asideLabel().MatchString(label):
		return aside
	}
	return body
}

func (n *node) isTitle() bool {
	return n.Form == spec.Heading && n.Level == 1 && n.Document.Passages[0] == n.Passage
}

func (n *node) isLabel() bool { return strings.HasSuffix(n.text, ":") || n.Bold == n.text }

// label returns a heading, or the few words before a colon.
func (n *node) label() string {
	if n.Form == spec.Heading || n.Bold == n.text {
		return n.text
	}
	label, _, found := strings.Cut(n.text[:min(len(n.text), 48)], ":")
	if !found || n.Form == spec.Code || n.Form == spec.Row || n.Task {
		return ""
	}
	return label
}

// field returns a row's cell under a header, or what follows a label.
func (n *node) field(name string) string {
	for i := range min(len(n.Header), len(n.Cells)) {
		if i > 0 && strings.EqualFold(strings.TrimSuffix(n.Header[i].Text, " value"), name) {
			return spec.CellText(n.Cells[i])
		}
	}
	if label := n.label(); strings.EqualFold(label, name) {
		return strings.TrimLeft(n.text[len(label):], ": ")
	}
	return ""
}

func (n *node) markup() string {
	lines := make([]string, len(n.Source))
	for i, span := range n.Source {
		lines[i] = span.Markup
	}
	if n.Form == spec.Row {
		return strings.Join(lines, " | ")
	}
	return strings.Join(lines, " ")
}

// code returns the code spans in a passage.
func (n *node) code() (spans []string) {
	if markup := n.markup(); strings.Contains(markup, "`") {
		for _, piece := range markdown.Pieces(markup) {
			if piece.Code {
				spans = append(spans, piece.Text)
			}
		}
	}
	return spans
}

func (n *node) role() spec.Role { return n.Document.Role }

// isScenario reports whether a passage tells of one case, and not of the design.
func (n *node) isScenario() bool { return n.role() == spec.Tests || n.role() == spec.Journeys }

// claims reports whether a passage speaks, in words, of the product as it is to be.
func (n *node) claims() bool { return n.zone == body && n.Form != spec.Code && n.text != "" }

// decides is false for research, which weighs the options and measures them.
func (n *node) decides() bool { return n.claims() && !strings.EqualFold(n.file(), "research.md") }

// sentences takes a row or a heading for one. A line that starts with a label or a sign starts another.
func (n *node) sentences() (all []string) {
	if n.Form == spec.Row || n.Form == spec.Heading {
		return []string{n.text}
	}
	rest := n.text
	for _, span := range n.Source[min(1, len(n.Source)):] {
		if first, _ := utf8.DecodeRuneInString(span.Markup); first == '*' || unicode.IsSymbol(first) && first != '`' {
			if at := strings.Index(rest, " "+markdown.Plain(span.Markup)); at > 0 {
				all, rest = append(all, english.Sentences(rest[:at])...), rest[at+1:]
			}
		}
	}
	return append(all, english.Sentences(rest)...)
}

// around returns the sentence that holds some words.
func (n *node) around(text string) place {
	all := n.sentences()
	if i := slices.IndexFunc(all, func(sentence string) bool { return strings.Contains(sentence, text) }); i >= 0 {
		return place{n, all[i]}
	}
	return whole(n)
}

// owner returns the nearest passage, from a node upwards, that passes a test, or nil.
func (n *node) owner(wanted func(*node) bool) *node {
	for n != nil && !wanted(n) {
		n = n.parent
	}
	return n
}

// negatedAt reports whether one of the last few words before an offset says no.
func negatedAt(text string, at, reach int) bool {
	before := english.Tokens(text[max(at-80, 0):at]+" x", nil)
	for i := len(before) - 2; i >= max(len(before)-1-reach, 0) && !before[i+1].Apart; i-- {
		word := before[i].Lower
		if english.IsNegation(word) || word == "except" || word == "instead" || word == "than" {
			return true
		}
	}
	return false
}

// vocabulary holds the stems of the words of some passages, with the names among them taken apart.
type vocabulary map[string]bool

func (v vocabulary) add(text string) {
	for _, token := range english.Parts(text) {
		v[root(token.Stem)] = true
	}
}

// root lets "configure" meet "configuration".
func root(stem string) string { return stem[:min(len(stem), 5)] }

// common holds the stems that say nothing of a subject, though they bear on a claim.
var common = strings.Fields("when not all each any after befor add system user " +
	"implement creat wir together complet improvement task")

// lacks counts a text's plain words, and those of them that the vocabulary lacks.
func (v vocabulary) lacks(text string) (lacked, all int) {
	seen := map[string]bool{}
	for _, term := range english.Terms(text) {
		if len(term) > 2 && english.IsLetters(term) && !seen[term] && !slices.Contains(common, term) {
			seen[term] = true
			all++
			if !v[root(term)] {
				lacked++
			}
		}
	}
	return lacked, all
}

func vocabularyOf(nodes []*node) vocabulary {
	v := vocabulary{}
	for _, n := range nodes {
		v.add(n.text)
	}
	return v
}
