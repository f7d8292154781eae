package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/preflight/preflight/internal/audit"
	"github.com/preflight/preflight/internal/audit/consistency"
	"github.com/preflight/preflight/internal/audit/state"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// AuditView writes an audit for a person, a part at a time.
type AuditView struct {
	Out   io.Writer
	Style Style
	// Screen is nil unless Out is a terminal. Only there is text wrapped, so that grep finds it whole elsewhere.
	Screen Screen
	// Gate is set if what is open blocks, as under --check. Only then is it a failure, or shown when quiet.
	Gate bool
}

type auditPage struct {
	page
	width int
	// open is the word for what is not settled.
	open string
}

func (v *AuditView) write(fill func(*auditPage)) error {
	const widest = 100
	p := &auditPage{page: page{Style: v.Style}, open: "OPEN"}
	if v.Gate {
		p.open = "FAIL"
	}
	if v.Screen != nil {
		columns, _ := v.Screen()
		if p.width = min(columns, widest) - 1; columns < 2*minColumns {
			p.width = 0
		}
	}
	fill(p)
	return p.flush(v.Out)
}

// wrapped writes text after a lead, which is painted, and indents its further lines as far.
func (p *auditPage) wrapped(tone Tone, lead, text string) {
	margin := uniseg.StringWidth(lead)
	line, used := lead, margin
	if tone != plainTone && strings.TrimSpace(lead) != "" {
		line = p.Paint(tone, lead)
	}
	for i, word := range strings.Fields(Safe(text)) {
		size := uniseg.StringWidth(word)
		if i > 0 && p.width > 0 && used+1+size > p.width {
			p.line(line)
			line, used = strings.Repeat(" ", margin), margin
		} else if i > 0 {
			line, used = line+" ", used+1
		}
		if strings.TrimSpace(line) == "" {
			word = inert(word)
		}
		line, used = line+word, used+size
	}
	p.line(line)
}

func (p *auditPage) marked(tone Tone, word, text string) {
	p.wrapped(tone, fmt.Sprintf("  %-5s ", word), text)
}

func auditPlace(file string, line int) string {
	return preflight.Finding{File: file, Line: line}.Place()
}

func spaced(name string) string { return strings.ReplaceAll(name, "_", " ") }

// openFindings counts the contradictions of a check that still block.
func openFindings(r *audit.Result, rule consistency.Rule) (open int) {
	for _, e := range r.Entries {
		if e.Rule == string(rule) && e.Verdict.Open() {
			open++
		}
	}
	return open
}

const nothingToRead = "nothing_to_read"

// checkStatus gives pass, fail or nothing_to_read, and what there is to say about it.
func checkStatus(r *audit.Result, check *consistency.Outcome) (status, remark string) {
	switch open := openFindings(r, check.Rule); {
	case open > 0:
		return "fail", fmt.Sprintf("%d open", open)
	case len(check.Findings) > 0:
		return "pass", fmt.Sprintf("%d accepted", len(check.Findings))
	case check.Read == 0:
		return nothingToRead, strings.TrimSuffix("nothing to read: "+check.Unread, ": ")
	}
	return "pass", fmt.Sprintf("%d read", check.Read)
}

// Overview shows the documents and the consistency checks.
func (v *AuditView) Overview(r *audit.Result) error {
	return v.write(func(p *auditPage) {
		if p.Quiet {
			return
		}
		width := len("Document")
		var sources []string
		for _, d := range r.Documents {
			if d.Number == 0 {
				sources = append(sources, d.File)
			} else {
				width = max(width, uniseg.StringWidth(Safe(d.File)))
			}
		}
		p.line(p.Paint(Strong, "preflight: "), "audit of ", words.Count(len(r.Documents)-len(sources), "document"))
		p.line(p.Paint(Faint, fmt.Sprintf("  %-3s %-*s  Sections  Statements  Open  Status", "", width, "Document")))
		for _, d := range r.Documents[:len(r.Documents)-len(sources)] {
			c, name := r.Count(d.File), Safe(d.File)
			p.line(fmt.Sprintf("  S%-2d %s%*s  %8d  %10d  %4d  %s", d.Number, name, width-uniseg.StringWidth(name), "", d.Sections, c.Total, c.Open(), spaced(r.Status(d))))
		}
		p.wrapped(Faint, "  Sources: ", words.List(sources))
		p.line()
		for i := range r.Checks {
			status, remark := checkStatus(r, &r.Checks[i])
			word, tone := "n/a", Faint
			switch status {
			case "pass":
				word, tone = "ok", Good
			case "fail":
				word, tone = p.open, Bad
			}
			p.marked(tone, word, r.Checks[i].Title+" ("+remark+")")
		}
		p.line()
	})
}

// Queue lists what is open, as far as the limit allows. Without one it keeps to a screenful, unless verbose.
func (v *AuditView) Queue(r *audit.Result, limit int) error {
	return v.write(func(p *auditPage) {
		if p.Quiet && !v.Gate {
			return
		}
		rest := "past --limit"
		if limit == 0 && !p.Verbose {
			limit, rest = shownFindings, "which -v or --json lists"
		}
		queue := r.Queue(limit)
		for _, e := range queue {
			about := e.Confidence + ", " + e.Kind
			if e.IsContradiction() {
				about = e.Rule
			}
			if e.Verdict == state.Skipped {
				about += ", skipped"
			}
			p.line("  ", p.Paint(Bad, "OPEN "), " ", e.ID, "  ", Safe(auditPlace(e.File, e.Line)), "  ", p.Paint(Faint, Safe(about)))
			p.wrapped(Faint, indent, e.Text)
			for _, place := range e.Places[min(1, len(e.Places)):min(shownPlaces, len(e.Places))] {
				p.wrapped(Faint, indent+"and:    ", auditPlace(place.File, place.Line))
			}
			if e.Again != "" {
				p.wrapped(Faint, indent+"again:  ", e.Again)
			}
			if p.Verbose {
				p.wrapped(Faint, indent+"why:    ", e.Reason)
			}
		}
		if more := r.Count("").Open() - len(queue); more > 0 {
			p.line(indent, fmt.Sprintf("and %d more, %s", more, rest))
		}
		if len(queue) > 0 && !p.Quiet {
			p.line()
		}
	})
}
