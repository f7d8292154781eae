package verify

import (
	"fmt"
	"io"

	"github.com/preflight/preflight/internal/claims/prd"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// writeCriteria writes what was read from a PRD.
func writeCriteria(w io.Writer, name string, read *prd.Document, style render.Style) error {
	p := &render.Page{Style: style}
	count := words.Count(len(read.Criteria), "criterion")
	p.Line(p.Paint(render.Strong, render.Safe(name)+": "), count)
	group := ""
	for i, item := range prd.Items(read.Criteria) {
		if item.Group != group && item.Group != "" {
			p.Line("  ", p.Paint(render.Faint, render.Inert(item.Group)))
		}
		group = item.Group
		where := p.Paint(render.Faint, fmt.Sprintf("  (line %d)", item.Line))
		p.Line(fmt.Sprintf("  %3d. ", i+1), render.Safe(item.Label()), where)
	}
	for _, note := range read.Notes {
		p.Row(render.Wary, "note", note, "")
	}
	return p.Flush(w)
}

// writeCriteriaJSON writes what was read from a PRD, and the path of the map that was written, if one was.
func writeCriteriaJSON(w io.Writer, read *prd.Document, written string) error {
	type criterion struct {
		ID    string `json:"id"`
		Text  string `json:"text"`
		Line  int    `json:"line"`
		Group string `json:"group"`
	}
	var criteria []criterion
	report := &preflight.Report{}
	for _, item := range prd.Items(read.Criteria) {
		criteria = append(criteria, criterion{item.Key, item.Text, item.Line, item.Group})
		result := preflight.Result{ID: item.Key, Kind: preflight.KindCriterion, Title: item.Text}
		report.Results = append(report.Results, result)
	}
	for _, note := range read.Notes {
		addNotice(report, prd.NoticeID, note)
	}
	return render.JSONLine(w, struct {
		render.JSONReport
		Title    string      `json:"title"`
		Criteria []criterion `json:"criteria"`
		Map      string      `json:"map"`
	}{render.NewJSONReport(report), read.Title, criteria, written})
}
