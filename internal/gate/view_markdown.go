package gate

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/preflight"
)

// writeMarkdown writes the gate's answer as a block for a pull request's description.
func (a *Answer) writeMarkdown(w io.Writer) error {
	var out strings.Builder
	answer, _ := a.readiness()
	fmt.Fprintf(&out, "## Quality gate\n\n**%s**\n\n", answer)
	// Only our own words go in the table, since readers disagree on how a cell escapes.
	out.WriteString("| Check | Result | Ran at | Counts |\n|---|---|---|---|\n")
	var blocking strings.Builder
	for _, part := range a.parts() {
		word, _ := statusWord(part.Status)
		ranAt := ""
		if part.Status == preflight.NotRun {
			part.counts = ""
		} else if part.RanAt != nil {
			ranAt = Stamp(*part.RanAt)
		}
		fmt.Fprintf(&out, "| %s (`%s`) | %s | %s | %s |\n", part.name, part.id, word, ranAt, part.counts)
		for _, r := range part.results {
			if r.Blocks() {
				blocking.WriteString(publicResult(r))
			}
		}
	}
	fmt.Fprintf(&out, "\n- Commit: %s\n- Judged: %s\n", git.Short(a.Head().Commit), render.Inline(a.Head().Compared))
	fmt.Fprintf(&out, "- Gate id: %s\n- Expires: %s\n", render.Inline(a.describeID()), a.describeExpiry())
	if a.Beads.Error != "" {
		fmt.Fprintf(&out, "- bd: %s\n", render.Inline(a.Beads.Error))
	}
	if items := a.forReviewer(); len(items) > 0 {
		fmt.Fprintf(&out, "\n### For the reviewer\n\n%s", strings.Join(items, ""))
	}
	if !a.Ready() {
		fmt.Fprintf(&out, "\n### What blocks\n\n%s\n### Next\n\n", &blocking)
		for _, step := range a.nextSteps() {
			fmt.Fprintf(&out, "- %s\n", render.Inline(step))
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// publicResult leaves out the paths on the author's machine, which have no place in a description.
func publicResult(r *preflight.Result) string {
	public := *r
	public.Log, public.Hints = "", nil
	return render.MarkdownResult(&public)
}

// aboutTheMachine are the ids of the notices that say where things are kept.
var aboutTheMachine = []string{"evidence", "snapshot", "hooks", beadsID}

// forReviewer lists what does not block, and yet makes a YES mean less.
func (a *Answer) forReviewer() (items []string) {
	add := func(label, text string) { items = append(items, "- "+label+": "+render.Inline(text)+"\n") }
	if a.Imported {
		add("review", "it was imported, so preflight did not see it run")
	}
	for _, reviewer := range a.Reviewers {
		if reviewer.Waive != "" && !a.Imported {
			add("review", reviewer.Name+" is set aside: waived: "+reviewer.Waive)
		}
	}
	for _, finding := range a.Advice[:min(len(a.Advice), render.ShownFindings)] {
		add("review", render.Placed(finding, finding.Text()))
	}
	for i := range a.Report.Results {
		r := &a.Report.Results[i]
		switch {
		case r.Blocks():
		case !r.Status.Satisfied(), r.Status == preflight.Skipped, r.Status == preflight.SetAside:
			items = append(items, publicResult(r))
		case r.Reason == engine.LevelOff:
			add("off", r.ID)
		}
		if len(r.Waived) > 0 {
			add("waived", r.ID+": "+r.Reason)
		}
		for _, waived := range r.Waived[:min(len(r.Waived), render.ShownFindings)] {
			items = append(items, "  - "+render.Inline(render.Placed(waived, waived.Message))+"\n")
		}
		for _, finding := range r.Advice[:min(len(r.Advice), render.ShownFindings)] {
			add("note", r.ID+": "+render.Placed(finding, finding.Text()))
		}
	}
	for _, notice := range a.Report.Notices {
		if !slices.Contains(aboutTheMachine, notice.Check) {
			add("note", notice.Check+": "+notice.Message)
		}
	}
	return items
}
