package consistency

import (
	"fmt"
	"slices"
	"strings"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/audit/english"
	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/words"
)

var (
	// A negation reaches to the end of its clause, but "cannot run without" says yes.
	clauseBreak = words.Pattern(`(?i);| but | and (?:it |runs |uses |needs |has )`)
	// deniedAfter reads stems.
	deniedAfter = words.Pattern(`^(?:\S+ )?(?:= (?:none|no|fals|0|nul|off|not|tbd)|fre|(?:is|are) (?:not|never)) `)
)

// searchable spells a text as its stems, so that case, hyphens and endings do not matter. A colon is kept as "=".
func searchable(text string) string {
	return " " + strings.Join(stemsOf(english.Parts(strings.ReplaceAll(text, ":", " = "))), " ") + " "
}

func (p *plan) checkTemplate(r *report, template *config.Template) {
	nodes := filter(p.nodes, func(n *node) bool { return n.zone == body && !n.isScenario() })
	if template == nil || nodes == nil {
		return
	}
	top := nodes[max(slices.IndexFunc(nodes, func(n *node) bool { return n.role() == spec.Design }), 0)]
	for _, claim := range template.Claims {
		r.Read++
		why := func(verb string) string {
			return fmt.Sprintf("%s, which the template %s %s (%s)", claim.Says, template.Name, verb, claim.About)
		}
		made := makers(nodes, claim)
		if !claim.Required {
			for _, at := range made {
				r.add(fault{
					cause: claim.Name, severity: High, places: []place{at},
					subject: at.file(), tail: " claims " + why("forbids"),
				})
			}
			continue
		}
		tail := why("requires")
		if made == nil {
			lacks := top.file() + " does not state " + tail
			r.add(fault{cause: claim.Name, severity: Medium, beside: top, subject: lacks})
		}
		for _, n := range openRows(nodes, made, claim.Per) {
			r.add(fault{
				cause: claim.Name, severity: Medium, places: []place{whole(n)},
				lead: "The " + claim.Per + " ", subject: quoted(n.Cells[0].Text), tail: " lacks " + tail,
			})
		}
	}
}

// openRows returns the rows with an empty cell, in the tables that make a claim for each tier or the like.
func openRows(nodes []*node, made []place, per string) []*node {
	return filter(nodes, func(n *node) bool {
		if per == "" || n.Form != spec.Row || !strings.Contains(searchable(n.Header[0].Text), searchable(per)) {
			return false
		}
		isBeside := func(at place) bool { return at.Form == spec.Row && at.parent == n.parent }
		name := searchable(n.Cells[0].Text)
		settled := slices.ContainsFunc(made, func(at place) bool {
			return at.node == n || at.Form != spec.Row && strings.Contains(searchable(at.text), name)
		})
		isOpen := func(cell string) bool { return blank().MatchString(cell) && !strings.EqualFold(cell, "none") }
		return !settled && slices.ContainsFunc(made, isBeside) &&
			slices.ContainsFunc(strings.Split(n.text, " | "), isOpen)
	})
}

// statements returns a passage's sentences or lines of code. A cell is read after its header and its row's first cell.
func (n *node) statements() (all []string) {
	switch n.Form {
	case spec.Code:
		return strings.Split(n.text, "\n")
	case spec.Row:
		for i := range min(len(n.Header), len(n.Cells)) {
			if cell := spec.CellText(n.Cells[i]); !blank().MatchString(cell) {
				if i == 0 && len(n.Cells) == 2 {
					cell += ": " + spec.CellText(n.Cells[1])
				}
				all = append(all, n.Header[i].Text+": "+cell)
			}
		}
		return all
	}
	return n.sentences()
}

// makers returns the places that affirm a claim.
func makers(nodes []*node, claim config.TemplateClaim) (made []place) {
	var phrases [][]string
	var except []string
	for _, phrase := range claim.Phrases {
		phrases = append(phrases, strings.Split(phrase, " + "))
		for i, part := range phrases[len(phrases)-1] {
			phrases[len(phrases)-1][i] = searchable(part)
		}
	}
	for _, phrase := range claim.Except {
		except = append(except, searchable(phrase), " _ ")
	}
	masked := strings.NewReplacer(except...)
	for i, n := range nodes {
		for _, statement := range n.statements() {
			// A heading or a label is answered by what follows it.
			next := ""
			if i+1 < len(nodes) && nodes[i+1].parent == n {
				next = ": " + nodes[i+1].text
			}
			affirms := func(clause string) bool {
				said := masked.Replace(searchable(clause))
				for _, pattern := range claim.Patterns {
					if at := pattern.FindStringIndex(clause); at != nil && !strings.Contains(said, " _ ") {
						return !n.denies(searchable(clause[:at[0]]), searchable(clause[at[1]:] + next)[1:])
					}
				}
				return slices.ContainsFunc(phrases, func(phrase []string) bool {
					before, after, found := strings.Cut(said, phrase[0])
					return found && n.mentions(phrase[1:]) && !n.denies(before, after+searchable(next)[1:])
				})
			}
			if slices.ContainsFunc(clauseBreak().Split(statement, -1), affirms) {
				made = append(made, n.around(statement))
				break
			}
		}
	}
	return made
}

// mentions reports whether a passage, its table's header or its headings have each of some phrases.
func (n *node) mentions(phrases []string) bool {
	context := n.text + " " + strings.Join(n.Section(), " ")
	for _, cell := range n.Header {
		context += " " + cell.Text
	}
	context = searchable(context)
	return !slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(context, phrase) })
}

// denies reports whether the words around a phrase, or the lead of its list, say no to it.
func (n *node) denies(before, after string) bool {
	if n.parent != nil && n.parent.Form != spec.Heading && n.parent.isLabel() {
		before = searchable(n.parent.text) + before
	}
	saysNo := func(word string) bool { return english.IsNegation(word) && word != "nor" }
	count := len(filter(strings.Fields(before), saysNo))
	return count > 0 && (count != 2 || !strings.Contains(before, " without")) || deniedAfter().MatchString(after)
}
