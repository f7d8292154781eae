package prd

import (
	"strings"

	"github.com/preflight/preflight/internal/words"
)

var (
	holdsThen    = words.Pattern(`(?i)\bthen\b`)
	stepStart    = words.Pattern(`(?i)^(?:given|when|then|and|but)(?:[ :,]|$)`)
	scenarioName = words.Pattern(`(?i)^scenario(?: outline)?(?: ?#?[\d.]*\d[a-z]?|` +
		` [a-z])?\s*(?:(?:` + separators + `)\s*|$)`)
)

// stepWord gives the keyword that a step starts with, in lower case.
func stepWord(text string) string {
	return strings.ToLower(strings.TrimRight(stepStart().FindString(text), " :,"))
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
	// Steps count only up to the last outcome: a When with no Then after it is a criterion.
	concluded := whole
	length := 0
	if whole {
		length = 1
	}
	listed := first.kind == label // "**Given:**" and then a list
	for i, n := range nodes[1:min(len(nodes), maxSteps)] {
		word := stepWord(n.text)
		both := word == "when" && holdsThen().MatchString(n.text)
		if n.kind == heading || n.id != "" || word == "" && (!listed || n.kind != item) ||
			word == "when" && opening == "when" || length > 0 && (word == "given" || both) {
			break
		}
		if word != "" {
			listed = n.kind == label
		}
		concluded = word == "then" || both || concluded && word != "when"
		if concluded {
			length = i + 2
		}
	}
	return length
}

// flatten gives a node's text with that of all below it.
func (n *node) flatten() string {
	texts := []string{n.text}
	for _, child := range n.children {
		texts = append(texts, child.flatten())
	}
	return join(" ", texts...)
}
