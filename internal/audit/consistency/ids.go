package consistency

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/words"
)

// elsewhere marks a sentence about the ids of another feature, or about an id that is gone or yet to come.
var elsewhere = words.Pattern(`(?i)\b(?:spec|feature)s?[ /-]#?\d|\b\d{3}-[a-z]|` +
	`\b(?:parent|original|removed|merged|renumbered|formerly|future|may be)\b`)

// example ends the text before an id that only shows how ids are written.
var example = words.Pattern(`e\.g\.[^.)]*$`)

// asked holds the series that need no definition to be known for those of requirements.
var asked = []string{"FR", "NFR", "REQ", "SC", "US"}

// openEnded holds the series of which a set defines only a part: epics are yet to come,
// checklists are not read, and Kiro's properties are drafted under the numbers of their criteria.
var openEnded = []string{"EPIC", "CHK", "PROPERTY"}

func (p *plan) checkCitations(r *report) {
	known := p.otherDefinitions()
	for _, n := range p.nodes {
		if n.zone == past || n.Form == spec.Code {
			continue
		}
		for _, m := range spec.References(n.text) {
			for i, id := range m.IDs {
				// A range may span the gaps in a series.
				inside := m.Widest > 0 && i > 0 && i < len(m.IDs)-1
				// T209+ and FR-4.x stand for many.
				isPattern := strings.HasPrefix(n.text[m.To:], "+") || strings.HasSuffix(string(id), ".x")
				if !inside && !isPattern && !spec.Continues(n.text[m.To:]) {
					p.checkCitation(r, n, m, id, known)
				}
			}
		}
	}
}

func (p *plan) checkCitation(r *report, n *node, m spec.Mention, id spec.ID, known map[scoped]bool) {
	s, key := p.seriesOf(n.Document, id), string(id.Key())
	f := fault{severity: High, subject: string(id)}
	switch {
	case s == nil && n.owner(isTask) != nil && slices.Contains(asked, id.Series()):
		s, f.lead = &series{scope: n.Document.Folder, name: id.Series()}, "Cited by a task, and defined nowhere: "
		f.question = s.name == "US" // stories may be counted by their order
		// Stories are numbered in words, which may be in another language.
		if mentioned := p.mentionedByRequirements(s.scope); mentioned[id.Key()] || s.name == "US" && len(mentioned) > 0 {
			r.leaveOut("the " + s.name + " ids, which no heading, row or item defines")
			return
		}
	case s == nil || !s.reaches(n.Document, id) || slices.Contains(openEnded, s.name):
		return
	default:
		f.beside = s.items[len(s.items)-1].node
		f.lead = "Cited, and not defined in " + f.beside.file() + ": "
	}
	r.Read++
	if p.lookUp(n.Document, id) != nil || known[scoped{s.scope, key}] || known[scoped{"", key}] {
		return
	}
	at := n.around(n.text[m.From:m.To])
	switch ofProduct := s.scope != "" && strings.HasSuffix(n.text[:m.From], "PRD "); {
	case ofProduct, example().MatchString(n.text[:m.From]), elsewhere().MatchString(at.quote):
	case s.isQuoted(), n.owner(isTask) == nil && p.isOfAnotherFeature(s, id):
		r.leaveOut("the " + s.name + " ids, which seem to be kept elsewhere")
	default:
		f.cause, f.places = s.scope+" "+s.name, []place{at}
		// "US1-6" may be a part of US1, and "no US2" says that there is none.
		isUnclear := m.Widest > 0 && n.owner(isTask) == nil || negatedAt(n.text, m.From, 1)
		f.question = f.question || isUnclear || s.mayGoOnElsewhere()
		r.add(f)
	}
}

// isQuoted reports whether the set only repeats some ids of a series that is kept outside it, as a design does
// with tickets. A document that keeps a series has more than one or two of them, and has them all.
func (s *series) isQuoted() bool {
	if s.items == nil || s.isPlanned() || s.home == spec.Journeys || s.home == spec.Tests {
		return false
	}
	isSpread := s.items[0].node.Document != s.items[len(s.items)-1].node.Document
	return isSpread || len(s.byKey) < 3
}

// mayGoOnElsewhere reports whether the set may rightly lack some ids of a series: of stories that are
// yet to be written, of tickets that a title names, or of a list in a document whose part we do not know.
func (s *series) mayGoOnElsewhere() bool {
	if s.items == nil {
		return false
	}
	return s.name == "STORY" || s.home == spec.Further || len(s.items) == 1 && s.items[0].node.isTitle()
}

// isOfAnotherFeature reports whether an id is outside a feature's own numbering, and another feature defines it.
func (p *plan) isOfAnotherFeature(own *series, id spec.ID) bool {
	if own.scope == "" || own.items == nil {
		return false
	}
	first, last := own.items[0].ID, own.items[len(own.items)-1].ID
	defines := func(other *series) bool {
		it := other.byKey[id.Key()]
		return it != nil && other.scope == it.node.Document.Folder
	}
	return (isBefore(id, first) || isBefore(last, id)) && slices.ContainsFunc(p.series, defines)
}

// isBefore orders two ids of one series. Their keys have no leading zeros, so the shorter is the lower.
func isBefore(a, b spec.ID) bool {
	return cmp.Or(len(a.Key())-len(b.Key()), cmp.Compare(a.Key(), b.Key())) < 0
}

// mentionedByRequirements returns the keys of the ids that a scope's requirements name in any way.
func (p *plan) mentionedByRequirements(scope string) map[spec.ID]bool {
	if p.mentioned[scope] == nil {
		p.mentioned[scope] = map[spec.ID]bool{}
		for _, n := range p.within(scope, spec.Requirements) {
			for _, m := range spec.References(n.text) {
				p.mentioned[scope][m.IDs[0].Key()] = true
			}
		}
	}
	return p.mentioned[scope]
}

// isCounted tells a series of ids from names that end in a number, such as NET30, K8s and TS2322.
// It has a usual name, or one with a hyphen or a space, or it starts at 1.
func (s *series) isCounted() bool {
	first := s.items[0].ID
	isUsual := slices.Contains(asked, s.name) || s.name == "T" || s.name == "F" || strings.ContainsAny(string(first), "- ")
	return isUsual || s.byKey[spec.ID(s.name+"1")] != nil || s.byKey[spec.ID(s.name+"1.1")] != nil
}

// reaches reports whether an id in a document is meant to be of this series. T2, a tier, is not the task T002.
func (s *series) reaches(d *spec.Document, id spec.ID) bool {
	model := s.items[0].ID
	isNear := s.scope == d.Folder || s.scope == d.Path || s.home == spec.Features || s.home == spec.Requirements
	story, _ := criterionOf(id)
	if !isNear || !s.isRegister() || !s.isCounted() || s.scope == d.Path && !isStory(d, story) {
		return false
	}
	if len(s.name) > 1 {
		return s.isPlanned() || strings.ContainsAny(string(id), "- ")
	}
	isPadded := func(id spec.ID) bool { return strings.HasPrefix(strings.TrimPrefix(string(id[1:]), "-"), "0") }
	return isPadded(model) && len(id) >= len(model) || !isPadded(model) && !isPadded(id)
}

func (s *series) isPlanned() bool {
	return s.home == spec.Features || s.home == spec.Requirements || s.home == spec.Tasks
}

// isShared reports whether several documents each number their own things, so that a citation could mean any.
func (s *series) isShared() bool {
	return s.scope == "" && s.home != spec.Features && s.clashes > len(s.byKey)
}

// isRegister is false for the short labels that a design gives its own options and steps, such as C1.
func (s *series) isRegister() bool {
	if first := s.items[0]; s.home == spec.Tasks {
		return first.node.Task || strings.Contains(string(first.ID), " ")
	}
	return s.isPlanned() || len(s.name) > 1 && strings.ContainsAny(string(s.items[0].ID), "- ")
}

// outsidePassages finds a definition that starts no passage: in the first cell of a row in HTML,
// or in a bold line that Markdown takes for the end of the item above it.
var outsidePassages = words.Pattern(`<tr[^<>]*>(?:\s*<\w+>)+\s*([A-Z][\w.-]*)|\S\n\*\*([A-Z][\w.-]*) [—–-] `)

// otherDefinitions lists the scopes and keys of ids that are defined outside their home: by a source, by a file's
// name, outside a passage, or under a name of their own.
func (p *plan) otherDefinitions() map[scoped]bool {
	known := map[scoped]bool{}
	for _, n := range filter(p.nodes, func(n *node) bool { return n.defines != nil }) {
		for _, d := range n.defines {
			// T2.1 is there if T2.1.1 is.
			for id := d.ID; id.Parent() != id; id = id.Parent() {
				known[scoped{scopeOf(n.Document, d.ID.Series()), string(id.Parent().Key())}] = true
			}
			if d.Named {
				known[scoped{scopeOf(n.Document, d.ID.Series()), string(d.ID.Key())}] = true
			}
		}
		// Several definitions may run on in one paragraph.
		for _, m := range spec.Mentions(n.text) {
			if m.IDs[0].Series() == n.defines[0].ID.Series() && strings.HasPrefix(n.text[m.To:], ": ") {
				known[scoped{n.Document.Folder, string(m.IDs[0].Key())}] = true
			}
		}
	}
	// A task's own number may follow a label or have a suffix, as in "SKIP: T039" and "T040-MIN".
	for _, n := range filter(p.nodes, func(n *node) bool { return n.Task && n.defines == nil }) {
		if all := spec.Mentions(n.text); all != nil && all[0].IDs[0].Series() == "T" {
			known[scoped{n.Document.Folder, string(all[0].IDs[0].Key())}] = true
		}
	}
	sources := slices.Concat(p.set.History, p.set.Background, []*spec.Document{p.set.Decisions, p.set.Brief})
	for _, d := range slices.Concat(sources, p.set.Audited) {
		if d == nil {
			continue
		}
		for _, id := range spec.Cited(path.Base(d.Path)) {
			known[scoped{"", string(id.Key())}] = true
		}
		for _, match := range outsidePassages().FindAllStringSubmatch(d.Markdown.Text(), -1) {
			for _, id := range spec.Cited(match[1] + match[2]) {
				known[scoped{d.Folder, string(id.Key())}] = true
			}
		}
		if !d.Role.Audited() {
			for _, definition := range d.Definitions() {
				known[scoped{d.Folder, string(definition.ID.Key())}] = true
			}
		}
	}
	return known
}

// checkDuplicates compares the definitions of one form in one document, since a summary may repeat them in another.
func (p *plan) checkDuplicates(r *report) {
	p.compareRequirementNames(r)
	type kind struct {
		document *spec.Document
		form     spec.Form
		level    int
	}
	kindOf := func(it *item) kind { return kind{it.node.Document, it.node.Form, it.node.Level} }
	for _, s := range filter(p.series, (*series).isRegister) {
		single := filter(s.items, (*item).isDeclaration)
		r.Read += len(single)
		s.compareDocuments(r, single)
		for _, own := range groups(single, kindOf) {
			for _, pair := range repeats(own) {
				it, earlier := pair[0], pair[1]
				if it.Title != earlier.Title || it.Title == "" && it.node.Form == spec.Heading {
					r.definedTwice(it.node, earlier.node, s.name, string(it.ID))
				}
			}
		}
	}
}

// isDeclaration is false for a passage that starts with an id only to speak of it.
func (it *item) isDeclaration() bool {
	n, series := it.node, it.ID.Series()
	// A list of epics tells their news.
	isNews := series == "EPIC" && n.Form != spec.Heading
	// Several tasks may each start with the criterion that they serve.
	serves := n.Task && (series == "AC" || slices.Contains(asked, series))
	if n.zone != body || len(n.defines) != 1 || isNews || serves {
		return false
	}
	return it.Named || n.Task || n.Form == spec.Row || it.Title == ""
}

// compareRequirementNames reads OpenSpec's requirements, whose name is their id.
func (p *plan) compareRequirementNames(r *report) {
	named := filter(p.nodes, func(n *node) bool {
		_, found := n.requirementName()
		return found && n.zone == body
	})
	r.Read += len(named)
	type key struct {
		section *node
		name    string
	}
	for _, same := range groups(named, func(n *node) key { return key{n.parent, strings.ToLower(n.text)} }) {
		for _, n := range same[1:] {
			if name, _ := n.requirementName(); n.Document == same[0].Document {
				r.definedTwice(n, same[0], "names", quoted(name))
			}
		}
	}
}

func (r *report) definedTwice(n, earlier *node, series, id string) {
	r.add(fault{
		cause: n.Document.Path + " " + series, severity: High, places: []place{whole(n), whole(earlier)},
		lead: "Defined twice in " + n.file() + ": ", subject: id,
	})
}

// compareDocuments reports an id to which a second document of requirements gives an unrelated meaning.
func (s *series) compareDocuments(r *report, items []*item) {
	if s.home != spec.Requirements || 2*s.clashes > len(s.byKey) {
		return
	}
	// A document that counts from the start again, as each epic may, numbers its own things.
	restarts := map[*spec.Document]bool{}
	for _, it := range items {
		first, document := s.byKey[it.ID.Key()], it.node.Document
		if it != first && it.ID.Key() == spec.ID(s.name+"1") {
			restarts[document] = true
		}
		if first.node.Document == document || restarts[document] || !it.Named || first.node.Form != it.node.Form {
			continue
		}
		// One may be the other with details added.
		short, long := it.Title, first.Title
		if len(short) > len(long) {
			short, long = long, short
		}
		if shared, all := overlap(short, long); all > 1 && 3*shared <= all {
			r.add(fault{
				cause: it.node.Document.Path + " again " + s.name, severity: High, subject: string(it.ID),
				lead:   "Defined in " + first.node.file() + ", and again in " + it.node.file() + ": ",
				places: []place{whole(it.node), whole(first.node)},
			})
		}
	}
}

// repeats pairs each second definition with the first. A list that repeats many ids is an index, or counts for itself.
func repeats(items []*item) (pairs [][2]*item) {
	listOf := func(it *item) *node {
		if it.node.Form == spec.Heading || it.node.Task {
			return nil
		}
		return it.node.parent
	}
	first := map[spec.ID]*item{}
	var across [][2]*item
	for _, list := range groups(items, listOf) {
		var again [][2]*item
		for _, it := range list {
			if earlier := first[it.ID.Key()]; earlier == nil {
				first[it.ID.Key()] = it
			} else {
				again = append(again, [2]*item{it, earlier})
			}
		}
		// Tasks numbered like T001 count through the whole plan.
		isPlan := list[0].node.Task && list[0].ID.Series() == "T"
		if !isPlan && 3*len(again) > len(list) && (len(again) > 1 || len(list) == 1) {
			continue
		}
		for _, pair := range again {
			if listOf(pair[0]) == listOf(pair[1]) {
				pairs = append(pairs, pair)
			} else {
				across = append(across, pair)
			}
		}
	}
	if 4*(len(items)-len(first)) >= len(items) {
		return pairs
	}
	return append(pairs, across...)
}
