package view

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/preflight/preflight/internal/audit"
	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/audit/state"
	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// Printer writes an audit for a person, a part at a time.
type Printer struct {
	Out   io.Writer
	Style render.Style
	// Screen is nil unless Out is a terminal. Only there is text wrapped, so that grep finds it whole elsewhere.
	Screen render.Screen
	// Gate is set if what is open blocks, as under --check. Only then is it a failure, or shown when quiet.
	Gate bool
}

type page struct {
	render.Page
	width int
	// open is the word for what is not settled.
	open string
}

func (v *Printer) write(fill func(*page)) error {
	const widest = 100
	p := &page{Page: render.Page{Style: v.Style}, open: "OPEN"}
	if v.Gate {
		p.open = "FAIL"
	}
	if v.Screen != nil {
		columns, _ := v.Screen()
		p.width = min(columns, widest) - 1
		if columns < 2*render.MinColumns {
			p.width = 0
		}
	}
	fill(p)
	return p.Flush(v.Out)
}

// wrapped writes text after a lead, which is painted, and indents its further lines as far.
func (p *page) wrapped(tone render.Tone, lead, text string) {
	margin := uniseg.StringWidth(lead)
	line, used := lead, margin
	if tone != plainTone && strings.TrimSpace(lead) != "" {
		line = p.Paint(tone, lead)
	}
	for i, word := range strings.Fields(render.Safe(text)) {
		size := uniseg.StringWidth(word)
		if i > 0 && p.width > 0 && used+1+size > p.width {
			p.Line(line)
			line, used = strings.Repeat(" ", margin), margin
		} else if i > 0 {
			line, used = line+" ", used+1
		}
		if strings.TrimSpace(line) == "" {
			word = render.Inert(word)
		}
		line, used = line+word, used+size
	}
	p.Line(line)
}

func (p *page) marked(tone render.Tone, word, text string) {
	p.wrapped(tone, fmt.Sprintf("  %-5s ", word), text)
}

func location(file string, line int) string {
	return preflight.Finding{File: file, Line: line}.Place()
}

func spaced(name string) string { return strings.ReplaceAll(name, "_", " ") }

// Headline shows what is wrong, the worst first, up to a limit. Rest says where the others are.
func (v *Printer) Headline(r *audit.Result, limit int, rest string) error {
	return v.write(func(p *page) {
		open := slices.DeleteFunc(r.Queue(0), func(e *audit.Entry) bool { return !e.IsFinding() })
		if !p.Quiet {
			audited := slices.DeleteFunc(slices.Clone(r.Documents), func(d audit.Document) bool { return d.Number == 0 })
			counted := words.Count(len(open), "open finding")
			if questions := r.OpenQuestions(); len(questions) > 0 {
				counted += " and " + words.Count(len(questions), "question")
				open = append(open, questions...)
			}
			p.Line(p.Paint(render.Strong, "preflight: "), counted, " in ", words.Count(len(audited), "document"))
			p.Line()
		}
		if !p.Quiet || v.Gate {
			p.entries(open, limit, rest)
		}
	})
}

// entries lists the start of a queue.
func (p *page) entries(queue []*audit.Entry, limit int, rest string) {
	shown := queue[:min(cmp.Or(limit, len(queue)), len(queue))]
	for _, e := range shown {
		mark, about := p.Paint(render.Bad, "OPEN "), location(e.File, e.Line)+"  "+e.Confidence+", "+e.Kind
		if e.IsFinding() {
			about = origin(e)
		}
		if e.IsQuestion() {
			mark = p.Paint(render.Wary, "ASK  ")
		}
		if e.Verdict == state.Skipped {
			about += ", put off"
		}
		p.Line("  ", mark, " ", e.ID, "  ", p.Paint(render.Faint, render.Safe(about)))
		p.wrapped(render.Faint, render.Indent, e.Message())
		if e.Again != "" {
			p.wrapped(render.Faint, render.Indent+"again:  ", e.Again)
		}
		if e.IsFinding() {
			p.places(e, render.Indent)
			p.Line()
		} else if p.Verbose {
			p.wrapped(render.Faint, render.Indent+"why:    ", e.Reason)
		}
	}
	if len(shown) < len(queue) {
		p.Line(render.Indent, fmt.Sprintf("and %d more, %s", len(queue)-len(shown), rest))
	}
}

// origin names a finding's rule, and how much it matters.
func origin(e *audit.Entry) string {
	if e.IsQuestion() {
		return "unsure, " + e.Rule + "; it does not block"
	}
	return e.Finding.Severity.String() + ", " + e.Rule
}

// places quotes a finding's places, under the numbers that fix takes.
func (p *page) places(e *audit.Entry, indent string) {
	for i, place := range e.Places() {
		p.wrapped(render.Strong, fmt.Sprintf("%s%d. ", indent, i+1), cite(place))
	}
}

func cite(c spec.Citation) string {
	return location(c.File, c.Line) + ` "` + words.Clip(markdown.Squeeze(c.Quote), 220) + `"`
}

// Overview says what each file was taken for, and which rules had something to read.
func (v *Printer) Overview(r *audit.Result) error {
	return v.write(func(p *page) {
		if p.Quiet {
			return
		}
		const shownFiles = 8
		p.Line(p.Paint(render.Strong, "Read as:"))
		for rest := r.Documents; len(rest) > 0; {
			var files []string
			role := rest[0].Role
			for ; len(rest) > 0 && rest[0].Role == role; rest = rest[1:] {
				name := rest[0].File
				if c := r.Count(name); !r.FindingsOnly && c.Total > 0 {
					name += fmt.Sprintf(" (%d of %d open)", c.Open(), c.Total)
				}
				files = append(files, name)
			}
			if len(files) > shownFiles && !p.Verbose {
				files = append(files[:3], fmt.Sprintf("and %d more, which -v lists", len(files)-3))
			}
			p.wrapped(render.Faint, fmt.Sprintf("  %-13s ", role), strings.Join(files, ", "))
		}
		p.Line(p.Paint(render.Strong, "Rules:"))
		byStatus := map[string][]string{}
		for _, check := range checks(r) {
			name := check.ID + " (" + check.Reason + ")"
			if p.Verbose {
				name = check.Title + " (" + check.Reason + ")"
			} else if check.Status == nothingToRead {
				name = check.ID
			}
			byStatus[check.Status] = append(byStatus[check.Status], name)
		}
		row := func(tone render.Tone, word, lead, status string) {
			if names := byStatus[status]; len(names) > 0 {
				p.marked(tone, word, lead+strings.Join(names, ", "))
			}
		}
		row(render.Bad, p.open, "", "fail")
		row(render.Good, "ok", "", "pass")
		row(render.Faint, "part", "", partial)
		row(render.Faint, "n/a", "nothing to read for ", nothingToRead)
		p.Line()
	})
}

// List shows the whole audit where nobody can be asked.
func (v *Printer) List(r *audit.Result, written []string, limit int) error {
	next := "run it in a terminal, or add --decide ID=fix|dismiss|later"
	if !r.FindingsOnly {
		next += " for a finding, ID=approve|deny|modify|skip for a statement"
	}
	rest := "past --limit"
	if limit == 0 && !v.Style.Verbose {
		limit, rest = render.ShownFindings, "which -v or --json lists"
	}
	err := errors.Join(v.Headline(r, limit, rest), v.Overview(r), v.write(func(p *page) {
		if queue := slices.DeleteFunc(r.Queue(0), (*audit.Entry).IsFinding); len(queue) > 0 && (!p.Quiet || v.Gate) {
			p.entries(queue, limit, rest)
			p.Line()
		}
	}))
	return errors.Join(err, v.Summary(r, written, next))
}

// share is one line of a summary.
type share struct {
	label string
	count int
}

func shares(c audit.Counts) []share {
	return []share{
		{"Approved automatically", c.By[state.Automatic]}, {"Approved", c.By[state.Approved]},
		{"Denied", c.By[state.Denied]}, {"Modified", c.By[state.Modified]}, {"Dismissed", c.By[state.Dismissed]},
		{"Resolved by an edit", c.By[state.Resolved]}, {"Skipped", c.By[state.Skipped]}, {"Pending", c.By[state.Undecided]},
	}
}

func listOrNone(items []string) string {
	if len(items) == 0 {
		return "none"
	}
	return strings.Join(items, ", ")
}

// Summary closes a run with the counts and the verdict, and says what to do next if anything is open.
func (v *Printer) Summary(r *audit.Result, written []string, next string) error {
	return v.write(func(p *page) {
		if p.Quiet && !v.Gate {
			return
		}
		c := r.Count("")
		if !p.Quiet && !r.FindingsOnly {
			p.Line(p.Paint(render.Strong, "Summary: "), words.Count(c.Total, "statement"))
			for _, share := range shares(c) {
				p.Line(fmt.Sprintf("  %-22s %5d  %3d%%", share.label, share.count, c.Percent(share.count)))
			}
			p.Line(fmt.Sprintf("  Consistency issues: %d found, %d resolved", c.Found, c.Settled))
			p.wrapped(plainTone, "  Documents changed:  ", listOrNone(r.Changed))
			p.Line(fmt.Sprintf("  ADRs written:       %d", len(r.ADRs)))
		}
		if !p.Quiet && !v.Gate && (len(written) > 0 || !r.FindingsOnly) {
			p.wrapped(plainTone, "  Files written:      ", listOrNone(written))
		}
		if r.Older > 0 && !p.Quiet {
			p.marked(render.Wary, "note", fmt.Sprintf("--since leaves out %d that were open before", r.Older))
		}
		p.warnings(r)
		p.verdict(r, next)
	})
}

// plainTone is no colour at all.
const plainTone render.Tone = 0

func (p *page) warnings(r *audit.Result) {
	for _, warning := range r.Warnings {
		if !p.Quiet {
			p.marked(render.Wary, "note", render.Placed(warning, warning.Message))
		}
	}
	for _, fault := range r.Faults {
		p.marked(render.Bad, p.open, render.Placed(fault, fault.Message))
	}
}

func (p *page) verdict(r *audit.Result, next string) {
	c := r.Count("")
	switch open := c.Found - c.Settled; {
	case r.Pass() && p.Quiet:
	case r.Pass() && r.Older > 0:
		p.Line(p.Paint(render.Good, "PASS"), ": nothing new is open")
	case r.Pass() && r.FindingsOnly:
		p.Line(p.Paint(render.Good, "PASS"), ": no finding is open")
	case r.Pass():
		p.Line(p.Paint(render.Good, "PASS"), ": no finding is open, and every statement is decided")
	case c.Open() == 0:
		p.Line(p.Paint(render.Bad, p.open), ": fix what is listed above")
	default:
		undecided := ", " + words.Count(c.Open()-open, "undecided statement")
		if r.FindingsOnly {
			undecided = ""
		}
		p.Line(p.Paint(render.Bad, p.open), ": ", words.Count(open, "open finding"), undecided)
	}
	if c.Open() > 0 || len(r.OpenQuestions()) > 0 && !p.Quiet {
		p.wrapped(plainTone, "Next: ", next)
	}
}

// Recorded confirms verdicts.
func (v *Printer) Recorded(r *audit.Result, events []*audit.Event) error {
	return v.write(func(p *page) {
		for _, event := range events {
			if p.Quiet {
				return
			}
			tone, verdict := render.Good, event.Verdict.String()
			if event.Verdict == state.Skipped {
				tone = render.Wary
				if event.Entry.IsFinding() {
					verdict = "put off"
				}
			}
			outcome := ""
			if parts := effects(event); len(parts) > 0 {
				outcome = "(" + strings.Join(parts, "; ") + ")"
			}
			p.wrapped(tone, "  "+event.Entry.ID+" "+verdict+" ", outcome)
			if now := r.Find(event.Entry.ID); now != nil && now.Again != "" {
				p.marked(render.Wary, "note", now.ID+" stays open: "+now.Again)
			}
		}
	})
}

// effects says what a verdict did.
func effects(event *audit.Event) (parts []string) {
	if event.Action != "" {
		parts = append(parts, event.Action)
	}
	for _, e := range event.Settles {
		parts = append(parts, "resolves "+e.ID)
	}
	if event.ADR != "" {
		parts = append(parts, event.ADR)
	}
	return parts
}

// Progress is the short ending of a run that only recorded verdicts.
func (v *Printer) Progress(r *audit.Result, written []string) error {
	return v.write(func(p *page) {
		if c := r.Count(""); !p.Quiet {
			p.warnings(r)
			p.wrapped(plainTone, "Files written: ", listOrNone(written))
			if c.Total > 0 || len(r.Questions) == 0 {
				p.Line(fmt.Sprintf("%d of %d decided (%d%%), %d open", c.Decided(), c.Total, c.Percent(c.Decided()), c.Open()))
			}
		}
	})
}
