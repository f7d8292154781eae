package gate

import (
	"fmt"
	"io"
	"strings"

	"github.com/preflight/preflight/internal/own"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// namedPart is one of the gate's two checks, as every format names it.
type namedPart struct {
	Part
	name, id, counts string
	// results are those that have something to show.
	results []*preflight.Result
}

func (a *Answer) parts() []namedPart {
	review := namedPart{Part: a.Review, name: "Review", id: ReviewID, counts: a.Counts.String()}
	check := namedPart{Part: a.Check, name: "Check", id: CheckID, counts: words.Count(a.Issues, "issue")}
	for i := range a.Report.Results {
		if r := &a.Report.Results[i]; r.Kind == preflight.KindReview {
			review.results = append(review.results, r)
		} else if a.Check.Status != preflight.NotRun {
			check.results = append(check.results, r)
		}
	}
	return []namedPart{review, check}
}

func statusWord(status preflight.Status) (string, render.Tone) {
	switch status {
	case preflight.Pass:
		return "PASS", render.Good
	case preflight.NotRun:
		return "NOT RUN", render.Wary
	}
	return "FAIL", render.Bad
}

// facts gives a part's time and counts, if it has run.
func (p namedPart) facts() string {
	switch {
	case p.Status == preflight.NotRun:
		return ""
	case p.RanAt == nil:
		return p.counts
	}
	return Stamp(*p.RanAt) + ", " + p.counts
}

func (a *Answer) readiness() (string, render.Tone) {
	if a.Ready() {
		return "Ready for PR: YES", render.Good
	}
	return "Ready for PR: NO", render.Bad
}

func (a *Answer) describeID() string {
	switch {
	case a.GateID == "":
		return "none"
	case a.Beads.Resolved:
		return a.GateID + " (resolved)"
	}
	return a.GateID
}

func (a *Answer) describeExpiry() string {
	switch {
	case a.Expires == nil:
		return "none"
	case a.Expired:
		return Stamp(*a.Expires) + " (expired)"
	}
	return Stamp(*a.Expires)
}

// nextSteps says what to do next.
func (a *Answer) nextSteps() []string {
	steps := append(append([]string{}, a.Review.Next...), a.Check.Next...)
	if a.Ready() && a.Beads.Found {
		steps = append(steps, "close the task with bd close TASK-ID --reason "+shell.Quote(a.Reason()))
	}
	return steps
}

// View shows the answer.
func (a *Answer) View() render.View {
	view := render.ViewOf(a.Report)
	view.Text, view.JSON, view.Markdown = a.writeText, a.writeJSON, a.writeMarkdown
	return view
}

func (a *Answer) writeText(w io.Writer, style render.Style) error {
	p := &render.Page{Style: style}
	if style.Quiet && a.Ready() {
		if a.Beads.Error != "" {
			p.Row(render.Wary, "note", "bd: "+a.Beads.Error, "")
		}
		return p.Flush(w)
	}
	p.Line(p.Paint(render.Strong, "preflight: "), render.Safe(a.Head().Compared))
	for _, part := range a.parts() {
		word, tone := statusWord(part.Status)
		p.Line(fmt.Sprintf("%-23s", part.name+" ("+part.id+"):"), p.Paint(tone, word), "  ", part.facts())
		if part.Reason != "" {
			p.Line("  ", render.Safe(part.Reason))
		}
		for _, r := range part.results {
			a.writeResult(p, r)
		}
	}
	p.Notices(a.Report)
	answer, tone := a.readiness()
	p.Line()
	p.Line(p.Paint(tone, answer))
	p.Line("Gate id: ", render.Safe(a.describeID()))
	p.Line("Expires: ", a.describeExpiry())
	if a.Beads.Pushed {
		p.Line("Synced:  with bd dolt push")
	}
	for _, step := range a.nextSteps() {
		p.Line("Next:    ", render.Safe(step))
	}
	return p.Flush(w)
}

func (a *Answer) writeResult(p *render.Page, r *preflight.Result) {
	switch {
	case r.Kind == preflight.KindReview:
		shown := r.Findings
		if !p.Verbose {
			shown = shown[:min(len(shown), render.ShownFindings)]
		}
		p.Findings(shown, 0, len(shown))
		if more := len(r.Findings) - len(shown); more > 0 {
			p.Line(render.Indent, fmt.Sprintf("and %d more, in %s", more, own.StatusFile))
		}
		if a.Summary != "" && (r.Blocks() || p.Verbose) {
			for line := range strings.SplitSeq(words.Clip(a.Summary, 1000), "\n") {
				p.Labelled("says", render.Safe(line))
			}
		}
	case r.Blocks(), p.Verbose, !p.Quiet && (!r.Status.Satisfied() || r.Status == preflight.Skipped):
		p.Result(r, false)
	}
}

// View shows the reviewers' results, and what became of them.
func (recorded *Recorded) View() render.View {
	return render.View{
		Verdict: render.PassIf(recorded.Status == preflight.Pass),
		Report:  recorded.Report,
		Text:    recorded.writeText,
		JSON:    recorded.writeJSON,
	}
}

func (recorded *Recorded) writeText(w io.Writer, style render.Style) error {
	if err := render.Text(w, recorded.Report, style); err != nil || style.Quiet {
		return err
	}
	p := &render.Page{Style: style}
	word, tone := statusWord(recorded.Status)
	p.Line(own.StatusFile, " has the review as ", p.Paint(tone, word), ": ", recorded.Counts.String())
	switch recorded.Status {
	case preflight.Pass:
		p.Line("Next: run preflight gate before ", Stamp(recorded.Expires))
	case preflight.NotRun:
		p.Line("Next: let a reviewer run, or bring a review with preflight review --import FILE")
	default:
		p.Line("Next: fix what is listed above and commit, then run preflight review again")
	}
	return p.Flush(w)
}
