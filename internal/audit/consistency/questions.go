package consistency

import (
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/audit/english"
	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/words"
)

var (
	// TODO alone is a status or a product, so it needs its colon or its brackets.
	marker = words.Pattern(`NEEDS[ _]CLARIFICATION|\bTB[DC]\b|\b(?:TODO|FIXME)(?::|\(\w+\))|\[TODO\]|\?\?\?|` +
		`\b[Tt]o [Bb]e (?:[Dd]ecided|[Dd]etermined|[Cc]larified)(?:$|[.,;)\]]| \|| later)`)
	// aboutMarkers follows a marker that is only spoken of.
	aboutMarkers = words.Pattern(`(?i)^[\]"'”]* ?(?:markers?|items?|tags?|placeholders?|` +
		`comments?|entries|remain\w*|resolved)\b|^: specific question\]`)
	// answerHeader names the column that settles the question in a row.
	answerHeader = words.Pattern(`(?i)^(?:resolution|resolved(?: \w+)?|answer)$`)
	unsettled    = words.Pattern(`(?i)^[^\pL]*(?:no|not|open|pending|un\w+|to be|await\w*)\b|\?$`)
)

func (p *plan) checkQuestions(r *report) {
	var open []fault
	files := map[string]map[*spec.Document]bool{}
	isRead := func(n *node) bool { return n.zone != past && n.Form != spec.Code && !n.isTitle() }
	for _, n := range filter(p.nodes, isRead) {
		r.Read++
		if !english.ContainsAny(n.text, "NEEDS", "TB", "TODO", "FIXME", "???", "o be ", "o Be ") || n.isAnswered() {
			continue
		}
		for _, at := range marker().FindAllStringIndex(n.text, -1) {
			mark := n.text[at[0]:at[1]]
			isQuoted := english.EndsIn(n.text[:at[0]], `"`, "“") ||
				slices.ContainsFunc(n.code(), func(span string) bool { return strings.Contains(span, mark) })
			denied := negatedAt(n.text, len(strings.TrimRight(n.text[:at[0]], "[")), 1)
			namesSection := n.Form == spec.Heading && mark[0] == 'N' && !strings.HasPrefix(n.text[at[1]:], ":")
			namesKind := mark[0] == 'N' && english.EndsIn(n.text[:at[0]], " all ", " each ")
			if isQuoted || denied || namesSection || namesKind || aboutMarkers().MatchString(n.text[at[1]:]) {
				continue
			}
			f := fault{severity: Medium, lead: "Left open: ", places: []place{n.around(mark)}}
			f.subject, f.cause = strings.Trim(mark, ":[].,;)| "), words.Clip(f.places[0].quote, 14)
			if files[f.cause] == nil {
				files[f.cause] = map[*spec.Document]bool{}
			}
			files[f.cause][n.Document], open = true, append(open, f)
		}
	}
	for _, f := range open {
		// The same words in several files come from one template.
		if n := f.places[0]; len(files[f.cause]) < 3 {
			f.cause, f.lead = n.Document.Path, "Left open in "+n.file()+": "
		}
		r.add(f)
	}
}

// isAnswered reports whether a row has an answer beside its question, and no marker in that.
func (n *node) isAnswered() bool {
	for i := 1; i < min(len(n.Header), len(n.Cells)); i++ {
		if answer := spec.CellText(n.Cells[i]); answerHeader().MatchString(n.Header[i].Text) {
			return !blank().MatchString(answer) && !unsettled().MatchString(answer) && !marker().MatchString(answer)
		}
	}
	return false
}
