package sweep

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/preflight/preflight/internal/render"

	"github.com/preflight/preflight/internal/claims/plan"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// sweepPage is the report of a sweep. It has the same lines for a terminal and for Markdown.
type sweepPage struct {
	render.Page
	report *preflight.Report
	sweep  *plan.Sweep
	// text keeps the user's words from being obeyed by whatever reads the report.
	text     func(string) string
	markdown bool
}

// writeText writes the report of a sweep for a person.
func writeText(w io.Writer, report *preflight.Report, sweep *plan.Sweep, style render.Style) error {
	if style.Quiet && report.Verdict() == preflight.VerdictPass {
		return nil
	}
	return (&sweepPage{Page: render.Page{Style: style}, report: report, sweep: sweep, text: render.Safe}).write(w)
}

// writeMarkdown writes it for a pull request's comment or a job's summary.
func writeMarkdown(w io.Writer, report *preflight.Report, sweep *plan.Sweep) error {
	return (&sweepPage{report: report, sweep: sweep, text: render.Inline, markdown: true}).write(w)
}

func (p *sweepPage) heading(text string) {
	p.Line()
	if p.markdown {
		text += "\n"
	}
	p.Line(p.Paint(render.Strong, text))
}

func (p *sweepPage) fact(label, value string) {
	if p.markdown {
		p.Line()
	}
	p.Line("**", label, "**: ", value)
}

func (p *sweepPage) write(w io.Writer) error {
	if p.Quiet {
		p.tasks()
		return p.Flush(w)
	}
	sum := p.sweep.Summary()
	p.Line(p.Paint(render.Strong, "## Verification Sweep: "+p.text(p.sweep.Name)))
	if !p.markdown {
		p.Line()
	}
	p.fact("Run at", p.sweep.At.UTC().Format(time.RFC3339))
	if subject := p.report.Subjects[0]; subject.Commit != "" {
		p.fact("Run on", "commit "+git.Short(subject.Commit))
	} else {
		p.fact("Run on", "the uncommitted tree "+git.Short(subject.Tree))
	}
	p.fact("Progress", fmt.Sprintf("%d/%d tasks complete", sum.Complete, sum.Total))
	p.heading("### Results")
	p.tasks()
	if len(p.report.Notices) > 0 {
		p.heading("### Warnings")
	}
	for _, notice := range p.report.Notices {
		p.Line("- ", p.Paint(render.Wary, "warning: "), p.text(warningText(notice)))
	}
	p.summary(sum)
	p.Line()
	p.Line(p.next(sum))
	return p.Flush(w)
}

func warningText(notice preflight.Issue) string {
	switch {
	case notice.Check == noticeID && notice.Line > 0:
		return fmt.Sprintf("line %d: %s", notice.Line, notice.Message)
	case notice.Check == noticeID || notice.Line > 0:
		return notice.Message
	}
	return notice.Check + ": " + notice.Message
}

func taskWord(o *plan.Outcome) (string, render.Tone) {
	switch status := o.Result.Status; {
	case status == preflight.Pass:
		return "PASS", render.Good
	case o.After == plan.Blocked, status.Satisfied():
		return "SKIP", render.Wary
	case status == preflight.Unmapped, status == preflight.NotRun:
		return "NEEDS ATTENTION", render.Wary
	case status == preflight.Errored:
		return "ERROR", render.Bad
	}
	return "FAIL", render.Bad
}

func (p *sweepPage) tasks() {
	explained := map[string]bool{}
	for i := range p.sweep.Outcomes {
		o := &p.sweep.Outcomes[i]
		r := o.Result
		if r.Status == preflight.Skipped || p.Quiet && !r.Blocks() {
			continue
		}
		word, tone := taskWord(o)
		p.Line("- ", p.text(o.Name()), " - ", p.Paint(tone, word), " (", o.After.String(), ")")
		if o.Reason != "" {
			p.detail("blocked: " + o.Reason)
		}
		switch {
		case len(o.Missing) > 0:
			p.detail(`false "done": ` + r.Reason)
			p.detail(strings.Join(r.Hints, "; "))
		case r.Status == preflight.Unmapped && o.Status == plan.Complete:
			p.detail("the plan says complete, but " + r.Reason)
		case r.Status == preflight.Unmapped, r.Status == preflight.NotRun:
			p.detail(r.Reason)
		case r.Blocks() && (o.After != plan.Blocked || r.Status == preflight.Errored), p.Verbose && r.Log != "":
			p.detail(render.Remark(&r))
			// That a pending task fails is no news, so its output waits for -v or --task.
			if news := o.Regression || p.Verbose || p.sweep.Partial; !explained[r.EvidenceID] && !p.markdown {
				p.evidence(r, news)
			}
			explained[r.EvidenceID] = true
		case r.Status == preflight.Pass && r.Reason != "":
			p.detail(r.Reason)
		}
		if p.Verbose && len(r.Details) > 0 {
			p.detail(strings.Join(r.Details, "; "))
		}
	}
}

func (p *sweepPage) detail(text string) {
	if p.markdown {
		p.Line("  - note: ", render.Inline(text))
	} else {
		p.Line(render.Indent, p.Paint(render.Faint, render.Inert(text)))
	}
}

func (p *sweepPage) evidence(r preflight.Result, withOutput bool) {
	r.Findings = nil
	if !withOutput {
		r.Excerpt = nil
	}
	p.Explain(&r)
	if r.Log != "" {
		p.Labelled("log", p.Path(r.Log))
	}
}

func (p *sweepPage) summary(sum plan.Summary) {
	p.heading("### Summary")
	const counts = "- Complete: %d\n- Pending: %d\n- Blocked: %d\n- Regressions: %d"
	p.Line(fmt.Sprintf(counts, sum.Complete, sum.Pending, sum.Blocked, sum.Regressions))
	if sum.Cancelled > 0 {
		p.Line(fmt.Sprint("- Cancelled: ", sum.Cancelled))
	}
	if sum.FalseDone > 0 {
		p.Line(fmt.Sprint(`- False "done": `, sum.FalseDone))
	}
	if sum.Attention > 0 {
		p.Line(fmt.Sprint("- Needing attention: ", sum.Attention))
	}
	var moved []string
	for _, move := range p.sweep.Moves {
		moved = append(moved, move.Task.Key)
	}
	switch {
	case p.sweep.Written:
		p.Line("- Marked complete: ", p.text(strings.Join(moved, ", ")))
	case len(moved) > 0:
		p.Line("- Not written, but would be marked complete: ", p.text(strings.Join(moved, ", ")))
	}
	if p.sweep.Partial {
		p.Line("- The other tasks were not swept, and are counted as the plan has them.")
	}
}

func (p *sweepPage) next(sum plan.Summary) string {
	switch next := p.sweep.Next(); {
	case next != nil && next.Regression:
		return "**Next task**: " + p.text(next.Name()) + " (regression)"
	case next != nil:
		return "**Next task**: " + p.text(next.Name())
	case len(p.sweep.OpenBoxes()) > 0:
		open := p.text(words.List(p.sweep.OpenBoxes()))
		return "Checkboxes are still open: " + open + ". To sweep them, " + plan.UnreadHint + "."
	case sum.Blocked > 0:
		return "Only blocked tasks remain."
	case sum.Total == 0:
		return "Every task is cancelled, so nothing was verified."
	case p.sweep.Partial,
		slices.ContainsFunc(p.sweep.Outcomes, func(o plan.Outcome) bool { return o.Result.Blocks() }):
		return "No task is pending, but not all were verified."
	case len(p.sweep.Displaced) > 0:
		return "The headings' tasks are complete and verified. The checkboxes were not swept."
	}
	return "All tasks complete and verified."
}

// writeTasks writes what was read from a plan.
func writeTasks(w io.Writer, listed *plan.Sweep, style render.Style) error {
	p := &render.Page{Style: style}
	p.Line(p.Paint(render.Strong, render.Inert(listed.Name)+": "), words.Count(len(listed.Outcomes), "task"))
	for i := range listed.Outcomes {
		o := &listed.Outcomes[i]
		status := strings.TrimSuffix(o.Status.String()+": "+render.Safe(o.Reason), ": ")
		p.Line("- ", render.Safe(o.Name()), " (", status, ")", p.Paint(render.Faint, fmt.Sprint("  line ", o.Line)))
		if o.Command != "" {
			p.Command(o.Command)
		}
		if len(o.Tests) > 0 {
			p.Line(render.Indent, "tests: ", render.Safe(strings.Join(o.Tests, ", ")))
		}
		if files := o.Files(); style.Verbose && len(files) > 0 {
			p.Line(render.Indent, "files: ", render.Safe(strings.Join(files, ", ")))
		}
		if o.Result.Status == preflight.Unmapped {
			p.Line(render.Indent, p.Paint(render.Wary, "needs attention: "), render.Safe(o.Problem))
		}
	}
	for _, warning := range listed.Warnings {
		p.Line(p.Paint(render.Wary, "warning: "), render.Safe(warningText(warning)))
	}
	return p.Flush(w)
}
