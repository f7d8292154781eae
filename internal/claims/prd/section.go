package prd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

const criteriaWords = `(?:success|acceptance)(?: ?(?:/|&|and) ?(?:success|acceptance))?[ _-]criteri(?:a|on|as)`

var (
	// Emoji, as such or as :codes:, and numbers such as "3.1", "IV.", "B)" or "Section 4:".
	decoration = words.Pattern(`(?i)^(?::\w+:|[^\pL]|(?:[ivx]+|[a-z]|[一二三四五六七八九十]+)[.)、]|` +
		`[a-z]\d+\b|(?:section|part) \w{1,3}\b)*`)
	decorationAtEnd = words.Pattern(`[^\pL\pN\pM]*\x{FE0F}?$`)
	// The second form is a heading in another language, with the English in brackets or after a slash.
	criteriaName = words.Pattern(`(?i)^` + criteriaWords + `(?: ?(?:&|and) (?:metrics|kpis|acceptance|validation|` +
		`verification|definition of done))?(?:[^\pL]*$|\s*[:：(（\[{/|—–]|\s+-\s)` +
		`|^[^(（/]*(?:[(（]` + criteriaWords + `[)）]|[^\x00-\x7f] ?/ ?` + criteriaWords + `$)`)
	mentionsCriteria = words.Pattern(`(?i)` + criteriaWords)
	likelyName       = words.Pattern(`(?i)criteri|success|acceptance|definition of done|done when|metrics|outcomes|` +
		`goals|requirements|verification`)
	asideName = words.Pattern(`(?i)^(?:out[ -]of[ -]scope|not in scope|non[ -]?goals?|` +
		`(?:(?:technical|implementation|dev|design) )?notes?|open questions|assumptions|references|legend|rationale|` +
		`see also)[^\pL]*(?:\(.*)?$`)
	remarkName = words.Pattern(`(?i)^(?:notes?|verif\w+(?: by| method)?|validation|measure\w*(?: by)?|` +
		`evidence|tests?|rationale|why|priority|status|owner|source|estimate\w*(?: \w+)?|effort|story points|` +
		`depend\w+(?: on)?|files?|tip|warning|important|examples?)$`)
	criterionID = words.Pattern(`(?i)^(?:SC|AC)[^a-z]`)
)

// bare is a name without its numbering and emoji.
func bare(name string) string { return trimMatch(name, decoration()) }

func isCriteriaName(name string) bool { return criteriaName().MatchString(bare(name)) }

// isAside reports whether a heading or label says that what it heads is no criterion.
func isAside(name string) bool { return asideName().MatchString(bare(name)) }

// isRemark reports whether a "**Name:** text" line speaks about a criterion rather than being one.
func isRemark(name string) bool { return remarkName().MatchString(bare(name)) || isAside(name) }

func isCriterionID(id string) bool { return criterionID().MatchString(id) }

// isLabel reports whether a node other than a heading can head a section.
func (n *node) isLabel() bool {
	name, _ := n.label()
	itemHeads := n.kind == item && n.id == "" && (len(n.children) > 0 || name != "" && !n.box)
	return itemHeads || n.kind == label || n.kind == field
}

// readSections reads the headings of the wanted name or, if they give nothing,
// the labels. It returns the sections that it found.
func (r *reader) readSections(root *node, section string) []*node {
	wanted := nameKey(strings.TrimLeft(section, "# "))
	named := func(n *node) bool {
		if section == "" {
			return isCriteriaName(n.name())
		}
		short, _, _ := strings.Cut(bare(n.name()), "(")
		forms := []string{n.name(), n.caption(), bare(n.name()), decorationAtEnd().ReplaceAllString(short, "")}
		return slices.ContainsFunc(forms, func(form string) bool { return nameKey(form) == wanted })
	}
	var found []*node
	isHeading := func(n *node) bool { return n.kind == heading }
	for _, canHead := range []func(*node) bool{isHeading, (*node).isLabel} {
		sections := findSections(root, "", func(n *node) bool { return canHead(n) && named(n) })
		for _, s := range sections {
			group, before := s.story, len(r.criteria)
			if len(sections) == 1 {
				group = ""
			}
			found = append(found, s.head)
			r.readSection(s.head, group, s.following)
			numberAsKiro(r.criteria[before:], s.story)
		}
		if len(r.criteria) > 0 {
			break
		}
	}
	return found
}

func nameKey(name string) string { return strings.TrimRight(Normalize(name), ":") }

// place is where a section stands.
type place struct {
	head      *node
	story     string // the heading above it, which tells several sections apart
	following []*node
}

func findSections(parent *node, story string, matches func(*node) bool) []place {
	var found []place
	for i, n := range parent.children {
		switch {
		case matches(n):
			found = append(found, place{n, story, parent.children[i+1:]})
		case n.kind == heading && n.level > 1, n.kind == item:
			found = append(found, findSections(n, n.caption(), matches)...)
		default:
			found = append(found, findSections(n, story, matches)...)
		}
	}
	return found
}

func (r *reader) readSection(n *node, group string, following []*node) {
	before := len(r.criteria)
	n.read = true
	_, rest := n.label()
	if n.kind != heading && n.bold != "" && rest != "" && rest != n.text && !endsInColon(rest) {
		r.add(n, rest, group)
	}
	r.collect(n.children, group)
	if len(r.criteria) == before {
		r.note(n.line, "%s has no list, table or line with an ID under it", quote(n.name()))
	}
	if n.kind == heading || n.kind == item {
		return
	}
	// A label has no level, so the next one may be a group of it or the next topic.
	for _, next := range following {
		if next.kind != label && next.kind != field || isCriteriaName(next.name()) || isAside(next.name()) {
			break
		}
		if len(next.children) > 0 {
			const ended = "%s was taken to end the criteria; if it is a group of them, put them all under a heading"
			r.note(next.line, ended, quote(next.name()))
			break
		}
	}
}

// noteOutside names what looks like criteria in the parts that were not read.
func (r *reader) noteOutside(root *node) {
	ids := map[string]bool{}
	for _, c := range r.criteria {
		ids[strings.ToUpper(c.ID)] = true
	}
	var labels, strays []*node
	root.walk(func(n *node) bool {
		switch {
		case n.read:
		case n.isLabel() && isCriteriaName(n.name()):
			labels = append(labels, n)
		case (n.kind == heading && n.level > 1 || n.kind == label) && mentionsCriteria().MatchString(n.name()) &&
			n.hasList() && !n.has(func(c *node) bool { return c.read }):
			const unread = "%s was not read; if it holds criteria, name it \"Success Criteria (…)\" or use --section"
			r.note(n.line, unread, quote(n.name()))
		case isCriterionID(n.id) && !ids[strings.ToUpper(n.id)]:
			strays = append(strays, n)
		default:
			return true
		}
		return false
	})
	if len(labels) > 0 {
		const unreadLabel = "the label %s%s was not read, because the PRD has a heading for its criteria; " +
			"make it a heading too"
		r.note(labels[0].line, unreadLabel, quote(labels[0].name()), andMore(len(labels)-1))
	}
	if len(strays) > 0 {
		const outside = "%s%s is outside the criteria's section and was not read"
		r.note(strays[0].line, outside, strays[0].id, andMore(len(strays)-1))
	}
}

func andMore(count int) string {
	if count == 0 {
		return ""
	}
	return fmt.Sprintf(" (and %d more)", count)
}

func (r *reader) nothingRead(root *node, found []*node, section string) error {
	const message = `no criteria found: the PRD has no "Success Criteria" or "Acceptance Criteria" heading or label`
	err := &preflight.Error{Message: message}
	advice := `list them under "## Success Criteria"`
	switch {
	case len(found) > 0:
		err.Message = fmt.Sprintf("no criteria found under %s on line %d", quote(found[0].name()), found[0].line)
		advice = "write each as a list item or a table row, outside code fences"
	case section != "":
		err.Message = "the PRD has no heading or label " + quote(section)
		advice = "leave --section out"
	case len(r.notes) > 0:
		err.Message = "no criteria found; " + r.sortedNotes()[0]
	}
	err.Hint = advice + ", or name the heading to read with --section"
	if names := likelySections(root); len(names) > 0 {
		err.Hint += ", such as " + strings.Join(names, ", ")
	}
	return err
}

// likelySections names a few headings and labels that have a list under them, the likeliest first.
func likelySections(root *node) []string {
	const most = 5
	var ranked [3][]string
	root.walk(func(n *node) bool {
		if n.kind != heading && n.kind != label || n.read || n.name() == "" || !n.hasList() {
			return true
		}
		rank := 2
		if mentionsCriteria().MatchString(n.name()) {
			rank = 0
		} else if likelyName().MatchString(n.name()) {
			rank = 1
		}
		name := `"` + n.name() + `"`
		if len(ranked[rank]) < most && !slices.Contains(ranked[rank], name) && (rank < 2 || n.level > 1) {
			ranked[rank] = append(ranked[rank], name)
		}
		return true
	})
	names := slices.Concat(ranked[0], ranked[1])
	if len(names) == 0 {
		names = ranked[2]
	}
	return names[:min(len(names), most)]
}
