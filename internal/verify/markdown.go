package verify

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/own"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/preflight"
)

// page is a verification document in the making.
type page struct {
	strings.Builder
	doc *document
}

func (d *page) printf(format string, args ...any) { fmt.Fprintf(&d.Builder, format, args...) }

// markdownOf returns the text of a PRD's verification document.
func markdownOf(report *preflight.Report, doc *document, feature string, at time.Time) string {
	d, subject := &page{doc: doc}, report.Subjects[0]
	const head = "# %s — Verification\n\n%s, which overwrites any edit; --stale says whether it still holds. -->\n\n"
	d.printf(head, render.Inline(feature), own.DocumentMark)
	d.printf("**PRD:** %s\n\n**Run at:** %s\n\n", d.link(doc.input.PRD.Path), at.UTC().Format(time.RFC3339))
	if doc.section != "" {
		d.printf("**Section:** %s\n\n", render.Inline(strings.ReplaceAll(doc.section, "\n", "; ")))
	}
	d.printf("**Commit:** `%s`\n\n**Tree:** `%s`\n\n", subject.Commit, subject.Tree)
	d.printf("**Verdict:** %s\n\n%s.\n\n", report.Verdict(), tally(report))
	d.criteria(report)
	d.tests(report)
	d.reviews(report)
	d.failures(report)
	if len(report.Notices) > 0 {
		d.printf("\n## Notes\n\n")
	}
	for _, notice := range report.Notices {
		d.printf("- note: %s\n", render.Inline(notice.Message))
	}
	if step := nextStep(report); step != "" {
		d.printf("\n**Next step:** %s\n", step)
	}
	return d.String()
}

func (d *page) link(path string) string {
	target := (&url.URL{Path: d.doc.link(path)}).String()
	target = strings.NewReplacer("(", "%28", ")", "%29", "&", "%26").Replace(target)
	return "[" + render.Inline(filepath.Base(path)) + "](" + target + ")"
}

func commandCell(command string) string {
	text := render.Cell(command)
	switch {
	case command == "":
		return "—"
	case strings.HasPrefix(text, "`"), strings.HasPrefix(text, "<code>"):
		return text
	}
	return "`" + text + "`"
}

func (d *page) row(first, name string, r *preflight.Result) {
	outcome, evidence := strings.ToUpper(strings.ReplaceAll(r.Status.String(), "_", " ")), "—"
	if r.Reason != "" {
		outcome += " (" + render.Cell(r.Reason) + ")"
	}
	if r.Tests != nil {
		outcome += "; " + r.Tests.String()
	}
	if r.Log != "" {
		evidence = d.link(r.Log)
	}
	if r.Cached {
		evidence += ", reused from " + r.RanAt.UTC().Format(time.RFC3339)
	}
	d.printf("| %s%s | %s | %s | %s |\n", first, render.Cell(name), commandCell(r.Command), outcome, evidence)
}

func (d *page) criteria(report *preflight.Report) {
	d.printf("| # | Criterion | Check | Result | Evidence |\n|---|---|---|---|---|\n")
	number := 0
	for i := range report.Results {
		if r := &report.Results[i]; r.Kind == preflight.KindCriterion {
			if claimid.Whole(r.ID) == r.ID {
				number++
			}
			d.row(fmt.Sprint(number, " | "), render.Name(r), r)
		}
	}
}

func (d *page) tests(report *preflight.Report) {
	const shown = 50
	heading := "\n## Tests\n"
	for i := range report.Results {
		r := &report.Results[i]
		if lines := render.TestLines(r, shown); len(lines) > 0 {
			d.printf("%s\nBehind %s:\n", heading, render.Inline(render.Name(r)))
			d.block(lines)
			heading = ""
		}
	}
}

func (d *page) reviews(report *preflight.Report) {
	isNoReview := func(r preflight.Result) bool { return r.Kind != preflight.KindReview }
	reviews := slices.DeleteFunc(slices.Clone(report.Results), isNoReview)
	d.printf("\n## Reviews\n\n| Reviewer | Command | Result | Evidence |\n|---|---|---|---|\n")
	for i := range reviews {
		d.row("", reviews[i].ID, &reviews[i])
	}
	for i := range reviews {
		r := &reviews[i]
		if r.Summary != "" {
			d.printf("\nSummary by %s: %s\n", render.Inline(r.ID), render.Inline(r.Summary))
		}
		if len(r.Advice) > 0 {
			d.printf("\nFindings by %s that do not block:\n", render.Inline(r.ID))
			d.block(render.Account(&preflight.Result{Findings: r.Advice}, render.ShownFindings))
		}
	}
}

func (d *page) block(lines []string) {
	if text := render.SafeBlock(lines); text != "" {
		fence := render.BackticksFor(text, 3)
		d.printf("\n%stext\n%s\n%s\n", fence, text, fence)
	}
}

func (d *page) failures(report *preflight.Report) {
	for _, heading := range []string{"Failures", "Not verified"} {
		opened := false
		for _, r := range report.Results {
			open := r.Status == preflight.NotRun || r.Status == preflight.Unmapped
			if !r.Blocks() || open == (heading == "Failures") {
				continue
			}
			if !opened {
				d.printf("\n## %s\n", heading)
			}
			opened = true
			d.printf("\n### %s\n\nResult: %s\n", render.Inline(render.Name(&r)), render.Inline(render.Standing(&r)))
			if r.Log != "" {
				d.printf("\nLog: %s\n", d.link(r.Log))
			}
			// The link stands for both: a path or an id of this clone means nothing in another.
			r.Log, r.Rerun = "", ""
			d.block(render.Account(&r, render.ShownFindings))
		}
	}
}

// tally counts a PRD's criteria by how they stand. One with several commands counts once.
func tally(report *preflight.Report) string {
	var statuses []preflight.Status
	for i := range report.Results {
		switch r, last := &report.Results[i], len(statuses)-1; {
		case r.Kind != preflight.KindCriterion:
		case claimid.Whole(r.ID) == r.ID || last < 0:
			statuses = append(statuses, r.Status)
		case statuses[last].Satisfied() && r.Status != preflight.Pass:
			statuses[last] = r.Status
		}
	}
	count := map[preflight.Status]int{}
	for _, status := range statuses {
		count[status]++
	}
	text := fmt.Sprintf("%d of %d criteria passed", count[preflight.Pass], len(statuses))
	add := func(n int, what string) {
		if n > 0 {
			text += fmt.Sprintf(", %d %s", n, what)
		}
	}
	add(count[preflight.Fail]+count[preflight.Errored]+count[preflight.Flaky], "failed")
	add(count[preflight.Unmapped], "unmapped")
	add(count[preflight.NotRun]+count[preflight.Skipped], "not run")
	add(count[preflight.SetAside], "set aside")
	return text
}

// nextStep says what to do about a verification that did not pass. Nothing is fixed for the user.
func nextStep(report *preflight.Report) string {
	switch report.Verdict() {
	case preflight.VerdictFail:
		return "fix the code, or the criterion if it asks for the wrong thing; then commit and verify again."
	case preflight.VerdictPartial:
		return "settle what is still open, as its hint says; then verify again."
	}
	return ""
}
