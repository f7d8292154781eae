package prd

import "strings"

var (
	stepStart    = pattern(`(?i)^(given|when|then|and|but)(?:[\s:,]|$)`)
	holdsThen    = pattern(`(?i)\bthen\b`)
	scenarioName = pattern(`(?i)^scenario(?: outline)?(?: ?#?[\d.]*\d[a-z]?| [a-z])?\s*(?:(?:` + separators + `)\s*|$)`)
)

// stepWord gives the keyword that a step starts with, in lower case.
func stepWord(text string) string {
	if match := stepStart().FindStringSubmatch(text); match != nil {
		return strings.ToLower(match[1])
	}
	return ""
}

func isScenario(text string) bool { return scenarioName().MatchString(text) }

// foldSteps makes one node of the steps of each scenario. A list item that is a
// whole scenario, or only starts like a step, stays the item that it is.
func foldSteps(nodes []*node) []*node {
	var folded []*node
	for len(nodes) > 0 {
		first, length := nodes[0], scenarioLength(nodes)
		if length == 0 {
			folded, nodes = append(folded, first), nodes[1:]
			continue
		}
		var texts []string
		for _, step := range nodes[:length] {
			texts = append(texts, step.flatten())
		}
		scenario := &node{kind: steps, line: first.line, indent: first.indent, struck: first.struck}
		scenario.id, scenario.text = first.id, strings.Join(texts, " ")
		folded, nodes = append(folded, scenario), nodes[length:]
	}
	return folded
}

// maxSteps bounds the search for a Then, which would be quadratic in a long list without one.
const maxSteps = 100

// scenarioLength counts the nodes at the start that are the steps of one scenario.
func scenarioLength(nodes []*node) int {
	first := nodes[0]
	opening := stepWord(first.text)
	if first.kind == heading || first.kind == steps || opening != "given" && opening != "when" {
		return 0
	}
	whole := holdsThen().MatchString(first.text)
	if whole && (first.kind == item || first.kind == entry) {
		return 0
	}
	concluded, length := whole, 1
	listed := endsInColon(first.text) && first.kind == label // "**Given:**" and then a list
	for _, n := range nodes[1:min(len(nodes), maxSteps)] {
		word := stepWord(n.text)
		if n.kind == heading || n.id != "" || word == "" && (!listed || n.kind != item) ||
			word == opening && (concluded || word == "when") || word == "given" && concluded ||
			word == "when" && concluded && holdsThen().MatchString(n.text) {
			break
		}
		if word != "" {
			listed = n.kind == label
		}
		concluded = concluded || word == "then" || word == "when" && holdsThen().MatchString(n.text)
		length++
	}
	if !concluded {
		return 0
	}
	return length
}

// flatten gives a node's text with that of all below it.
func (n *node) flatten() string {
	texts := []string{n.text}
	n.walk(func(child *node) bool {
		texts = append(texts, child.text)
		return true
	})
	return join(" ", texts...)
}
