package prd

import (
	"cmp"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/words"
)

// collect reads the nodes of a criteria section.
func (r *reader) collect(nodes []*node, group string) {
	for _, n := range nodes {
		switch {
		case n.kind == rule:
		case n.kind == code:
			r.note(n.line, "a code block was not read")
		case n.kind == prose:
			r.note(n.line, "not read as a criterion: %s", quote(n.text))
		case n.isAside():
			r.note(n.line, "not read as criteria: %s", quote(n.text))
			isDetail := func(c *node) bool { return c.id == "" && c.kind != heading }
			r.collect(slices.DeleteFunc(slices.Clone(n.children), isDetail), group)
		case n.isGroup():
			if len(n.children) == 0 && !endsInColon(n.text) {
				r.note(n.line, "not read as a criterion: %s", quote(n.text))
			}
			r.collect(n.children, n.groupName(group))
		default:
			r.readCriterion(n, group)
		}
	}
}

func (n *node) isAside() bool {
	switch {
	case n.marked():
		return false
	case n.kind == field:
		return isRemark(n.name()) || n.quoted
	case n.kind == item:
		// "**Notes**: can be exported" is about a feature, while "**Notes:**" heads a list.
		name, rest := n.label()
		return strings.EqualFold(name, "note") || len(n.children) > 0 && (name == "" || rest == "") && isAside(n.name())
	}
	return isAside(n.name())
}

// groupName is the group of what stands under n. A sentence that leads up to a list names none.
func (n *node) groupName(outer string) string {
	if n.id == "" && isCriteriaName(n.name()) || n.kind == label && n.bold == "" && !isShort(n.text) {
		return outer
	}
	return n.caption()
}

func isShort(text string) bool { return len(strings.Fields(text)) <= 3 }

// isGroup reports whether a node only heads criteria, and is none itself.
func (n *node) isGroup() bool {
	name, rest := n.label()
	titled := n.kind == heading || n.kind == label || name != "" && rest == "" || n.text == "" ||
		endsInColon(n.text) && isShort(n.text)
	switch {
	case n.has((*node).standsAlone):
		isDetail := func(c *node) bool { return c.kind == item && !c.standsAlone() }
		return titled && (n.id == "" || !slices.ContainsFunc(n.children, isDetail))
	case n.id != "", n.box && n.kind != heading && n.kind != label, isScenario(n.text), n.namesScenario():
		return false
	case n.kind == heading && n.bullet && len(n.children) > 0 && n.children[0].kind == prose:
		// Numbered headings over prose are a list.
		return n.has((*node).mayBeCriterion)
	}
	return titled &&
		(n.kind != item || len(n.children) > 0 && (name != "" || n.text == "" || !isFragment(n.children[0])))
}

func (n *node) mayBeCriterion() bool {
	return n.kind != prose && n.kind != code && n.kind != rule && !n.isAside()
}

// isFragment reports whether an item only ends the sentence that its parent began.
func isFragment(n *node) bool {
	return !strings.Contains(n.text, " ") && len(n.text) == len([]rune(n.text))
}

// standsAlone reports whether a node is a criterion even under another.
func (n *node) standsAlone() bool { return n.id != "" || n.box && n.kind != steps }

// namesScenario reports whether one scenario, and no other criterion, stands under n.
func (n *node) namesScenario() bool {
	scenarios := 0
	for _, child := range n.children {
		if child.kind == steps {
			scenarios++
		} else if child.mayBeCriterion() {
			return false
		}
	}
	return scenarios == 1 && !isCriteriaName(n.name()) && (n.kind != label || n.bold != "")
}

// readCriterion adds n. What stands under it is either a criterion of its own, or
// becomes part of its text, so that no demand is lost.
func (r *reader) readCriterion(n *node, group string) {
	text := cmp.Or(trimMatch(n.text, scenarioName()), n.text)
	var details, scenarios []string
	var own []*node
	n.walk(func(child *node) bool {
		switch {
		case child.standsAlone(), n.kind != item && n.id == "" && len(scenarios) > 0 && child.kind == item:
			own = append(own, child)
		case child.kind == steps:
			scenarios = append(scenarios, child.text)
		case child.isAside():
			return child.has((*node).standsAlone)
		default:
			details = append(details, child.text)
			return true
		}
		return false
	})
	if text == "" || stepWord(text) != "" {
		details = append(details, scenarios...)
	}
	r.add(n, withDetails(text, details), group)
	r.collect(own, n.caption())
}

var closingMark = words.Pattern(`[:：.。;；,，]$`)

func withDetails(text string, details []string) string {
	var b strings.Builder
	b.WriteString(text)
	last, gap := text, ": " // the gap after the text; those between details differ
	for _, detail := range details {
		switch {
		case detail == "":
			continue
		case last == "":
		case closingMark().MatchString(last), stepWord(last) != "" && stepWord(detail) != "":
			b.WriteString(" ")
		default:
			b.WriteString(gap)
		}
		b.WriteString(detail)
		last, gap = detail, "; "
	}
	return b.String()
}

func (r *reader) add(n *node, text, group string) {
	text = trimColon(text)
	if text == "" && n.id == "" {
		return
	}
	if text == "" {
		r.note(n.line, "%s has no text", n.id)
	}
	if n.struck {
		r.note(n.line, "struck-through text still counts; delete it, or give the criterion struck = \"why\" in the map")
	}
	r.criteria = append(r.criteria, Criterion{ID: n.id, Text: cmp.Or(text, n.id), Line: n.line, Group: group})
}

const anyID = `([A-Z][A-Z0-9]*(?:[-‑_.][A-Z]+)*[-‑_.]?)` + idTail

var (
	boldID  = words.Pattern(`(?:\*\*|__|<b>|<strong>)[\[(]?(` + anyID + `)`)
	innerID = words.Pattern(`[\[(]?\b(` + anyID + `)\b[\])]?(\s*(?:` + separators + `))?`)
)

// splitAtIDs parts criteria that share a line, or one command would prove them all.
// An id that is bold or has a colon starts one, unless it mentions a criterion that stands elsewhere.
func splitAtIDs(criteria []Criterion, markup string) []Criterion {
	isBold, defined := map[string]bool{}, map[string]bool{}
	for _, match := range boldID().FindAllStringSubmatch(markup, -1) {
		isBold[match[1]] = true
	}
	for _, c := range criteria {
		defined[c.Group+"\n"+c.ID] = true
		defined[c.ID] = true
	}
	var all []Criterion
	for _, c := range criteria {
		text, start := c.Text, 0
		for _, at := range innerID().FindAllStringSubmatchIndex(text, -1) {
			id, prefix := text[at[2]:at[3]], text[at[4]:at[5]]
			hasColon := endsInColon(text[:at[1]])
			isSibling := c.ID != "" && (strings.HasPrefix(c.ID, prefix) || isCriterionID(id))
			// Each story may have an AC-2 of its own.
			isMention := defined[c.Group+"\n"+id] || defined[id] && !hasColon
			before := strings.Trim(text[start:at[0]], " ,;|·/")
			if !isSibling || isMention || !isBold[id] && !hasColon || at[1] == len(text) {
				continue
			}
			c.Text = cmp.Or(before, c.ID)
			all = append(all, c)
			c.ID, start = id, at[1]
		}
		c.Text = strings.TrimSpace(text[start:])
		all = append(all, c)
	}
	return all
}
