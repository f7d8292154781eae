package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/audit"
	"github.com/preflight/preflight/internal/audit/statement"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/words"
)

// Say writes a paragraph.
func (v *Printer) Say(format string, args ...any) {
	_ = v.write(func(p *page) { p.wrapped(plainTone, "", fmt.Sprintf(format, args...)) })
}

// Question shows the first of a section's entries: the nth of so many. If whole, the others are listed below it.
func (v *Printer) Question(section []*audit.Entry, whole bool, n, of int) {
	e := section[0]
	_ = v.write(func(p *page) {
		place := fmt.Sprintf(" %d of %d, %d%% done ", n, of, 100*(n-1)/of)
		p.Line()
		p.Line(p.Paint(render.Faint, "--"), place, p.Paint(render.Faint, strings.Repeat("-", max(2, p.width-len(place)-2))))
		about := e.Kind + ", " + e.Confidence + " confidence  " + location(e.File, e.Line)
		if e.Finding != nil {
			about = origin(e)
		}
		p.wrapped(render.Strong, e.ID+"  ", about)
		p.Line()
		p.wrapped(plainTone, "  ", e.Message())
		p.Line()
		field := func(label, text string) {
			if text != "" {
				p.wrapped(render.Faint, fmt.Sprintf("  %-8s", label), text)
			}
		}
		if !e.Verdict.Open() {
			field("Now:", spaced(e.Verdict.String()))
		}
		field("Again:", e.Again)
		if e.IsFinding() {
			p.places(e, "  ")
		} else {
			field("Why:", e.Reason)
		}
		if !e.IsFinding() && e.Source.File != "" {
			field("Source:", cite(e.Source))
		}
		for _, repeat := range repeats(e) {
			field("Also:", location(repeat.File, repeat.Line))
		}
		if e.Kind == string(statement.Stale) {
			field("Note:", "approve says that it still holds; deny and modify edit the statement")
		}
		if whole && len(section) > 1 {
			p.Line()
			p.Line(p.Paint(render.Faint, "  The rest of this section, "+words.Count(len(section)-1, "statement")+":"))
			above := ""
			for _, other := range slices.SortedStableFunc(slices.Values(section[1:]), byLine) {
				subject, text, found := strings.Cut(other.Text, " — ")
				if !found {
					subject, text = "", other.Text
				}
				if subject != above {
					p.wrapped(plainTone, "  ", subject+" —")
				}
				above = subject
				p.wrapped(render.Faint, fmt.Sprintf("  %5d  ", other.Line), text)
			}
		}
		p.Line()
	})
}

func byLine(a, b *audit.Entry) int { return a.Line - b.Line }

// DocumentSummary follows the last question on a document.
func (v *Printer) DocumentSummary(r *audit.Result, file string) {
	_ = v.write(func(p *page) {
		c := r.Count(file)
		var parts []string
		for _, share := range shares(c) {
			if share.count > 0 {
				parts = append(parts, fmt.Sprintf("%d %s", share.count, strings.ToLower(share.label)))
			}
		}
		p.Line()
		progress := fmt.Sprintf("%d of %d decided (%d%%)", c.Decided(), c.Total, c.Percent(c.Decided()))
		p.Line(p.Paint(render.Strong, "Summary of "+render.Safe(file)+": "), progress)
		p.wrapped(plainTone, "  ", strings.Join(parts, ", "))
	})
}

// Keys explains the answers to a question.
func (v *Printer) Keys(e *audit.Entry) {
	keys := []string{
		"a  approve: it is true as it stands",
		"w  whole section: approve it, and the rest of its section",
		"d  deny: remove it, or leave a note with your feedback in its place",
		"m  modify: replace it with your own words",
		"s  skip: leave it open; it is offered again at the end",
	}
	if e.IsFinding() {
		keys = []string{
			"f  fix: type new words for one of its places; f2 takes the second",
			"e  edit: open one of its places in $EDITOR; e2 takes the second",
			"d  dismiss: it stays away until its text changes",
			"l  later: leave it open",
			"a  approve: keep the documents as they are, and record that in an ADR",
		}
	}
	_ = v.write(func(p *page) {
		p.Line("Type a letter, then Enter. Each verdict is saved at once.")
		keys = append(keys, "b  back: change the verdict before this one", "q  quit: the next run resumes here")
		for _, key := range keys {
			p.wrapped(render.Strong, "  "+key[:3], key[3:])
		}
	})
}
