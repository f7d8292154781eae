package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/preflight/preflight/internal/gate"
	"github.com/preflight/preflight/internal/own"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// gatePart is one of the gate's two checks, as every format names it.
type gatePart struct {
	gate.Part
	name, id, counts string
	// results are those that have something to show.
	results []*preflight.Result
}

func gateParts(a *gate.Answer) []gatePart {
	review := gatePart{Part: a.Review, name: "Review", id: gate.ReviewID, counts: a.Counts.String()}
	check := gatePart{Part: a.Check, name: "Check", id: gate.CheckID, counts: words.Count(a.Issues, "issue")}
	for i := range a.Report.Results {
		if r := &a.Report.Results[i]; r.Kind == preflight.KindReview {
			review.results = append(review.results, r)
		} else if a.Check.Status != preflight.NotRun {
			check.results = append(check.results, r)
		}
	}
	return []gatePart{review, check}
}

func gateWord(status preflight.Status) (string, Tone) {
	switch status {
	case preflight.Pass:
		return "PASS", Good
	case preflight.NotRun:
		return "NOT RUN", Wary
	}
	return "FAIL", Bad
}

// facts gives a part's time and counts, if it has run.
func (g gatePart) facts() string {
	switch {
	case g.Status == preflight.NotRun:
		return ""
	case g.RanAt == nil:
		return g.counts
	}
	return gate.Stamp(*g.RanAt) + ", " + g.counts
}

func readiness(a *gate.Answer) (string, Tone) {
	if a.Ready() {
		return "Ready for PR: YES", Good
	}
	return "Ready for PR: NO", Bad
}

func gateID(a *gate.Answer) string {
	switch {
	case a.GateID == "":
		return "none"
	case a.Beads.Resolved:
		return a.GateID + " (resolved)"
	}
	return a.GateID
}

func gateExpiry(a *gate.Answer) string {
	switch {
	case a.Expires == nil:
		return "none"
	case a.Expired:
		return gate.Stamp(*a.Expires) + " (expired)"
	}
	return gate.Stamp(*a.Expires)
}

// gateSteps says what to do next.
func gateSteps(a *gate.Answer) []string {
	steps := append(append([]string{}, a.Review.Next...), a.Check.Next...)
	if a.Ready() && a.Beads.Found {
		steps = append(steps, "close the task with bd close TASK-ID --reason "+shell.Quote(a.Reason()))
	}
	return steps
}

// Gate writes the gate's answer for a person.
func Gate(w io.Writer, a *gate.Answer, style Style) error {
	p := &page{Style: style}
	if style.Quiet && a.Ready() {
		if a.Beads.Error != "" {
			p.row(Wary, "note", "bd: "+a.Beads.Error, "")
		}
		return p.flush(w)
	}
	p.line(p.Paint(Strong, "preflight: "), Safe(a.Head().Compared))
	for _, part := range gateParts(a) {
		word, tone := gateWord(part.Status)
		p.line(fmt.Sprintf("%-23s", part.name+" ("+part.id+"):"), p.Paint(tone, word), "  ", part.facts())
		if part.Reason != "" {
			p.line("  ", Safe(part.Reason))
		}
		for _, r := range part.results {
			p.gateResult(a, r)
		}
	}
	p.notices(a.Report)
	answer, tone := readiness(a)
	p.line()
	p.line(p.Paint(tone, answer))
	p.line("Gate id: ", Safe(gateID(a)))
	p.line("Expires: ", gateExpiry(a))
	if a.Beads.Pushed {
		p.line("Synced:  with bd dolt push")
	}
	for _, step := range gateSteps(a) {
		p.line("Next:    ", Safe(step))
	}
	return p.flush(w)
}

func (p *page) gateResult(a *gate.Answer, r *preflight.Result) {
	switch {
	case r.Kind == preflight.KindReview:
		shown := r.Findings
		if !p.Verbose {
			shown = shown[:min(len(shown), shownFindings)]
		}
		p.findings(shown, 0, len(shown))
		if more := len(r.Findings) - len(shown); more > 0 {
			p.line(indent, fmt.Sprintf("and %d more, in %s", more, own.StatusFile))
		}
		if a.Summary != "" && (r.Blocks() || p.Verbose) {
			for line := range strings.SplitSeq(words.Clip(a.Summary, 1000), "\n") {
				p.labelled("says", Safe(line))
			}
		}
	case r.Blocks(), p.Verbose, !p.Quiet && (!r.Status.Satisfied() || r.Status == preflight.Skipped):
		p.result(r, false)
	}
}

// Review writes the reviewers' results for a person, and what became of them.
func Review(w io.Writer, recorded *gate.Recorded, style Style) error {
	if err := Text(w, recorded.Report, style); err != nil || style.Quiet {
		return err
	}
	p := &page{Style: style}
	word, tone := gateWord(recorded.Status)
	p.line(own.StatusFile, " has the review as ", p.Paint(tone, word), ": ", recorded.Counts.String())
	switch recorded.Status {
	case preflight.Pass:
		p.line("Next: run preflight gate before ", gate.Stamp(recorded.Expires))
	case preflight.NotRun:
		p.line("Next: let a reviewer run, or bring a review with preflight review --import FILE")
	default:
		p.line("Next: mend what is listed above and commit, then run preflight review again")
	}
	return p.flush(w)
}
