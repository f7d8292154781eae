package render

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

const (
	// ShownFindings and shownWarnings bound the lines under one result.
	ShownFindings = 20
	shownWarnings = 5
	// shownSubjects is how many subjects there may be before those that pass are only counted.
	shownSubjects = 4
)

// Text writes the report for a person: a line per result, then the verdict. A hook that passes says less.
func Text(w io.Writer, report *preflight.Report, style Style) error {
	if style.Quiet && report.Verdict() == preflight.VerdictPass {
		return nil
	}
	p := &Page{Style: style}
	if report.Stage != preflight.Manual && !style.Verbose && report.Verdict() == preflight.VerdictPass {
		p.passingHook(report)
		return p.Flush(w)
	}
	bySubject := make([][]*preflight.Result, len(report.Subjects))
	for i := range report.Results {
		result := &report.Results[i]
		bySubject[result.Subject] = append(bySubject[result.Subject], result)
	}
	unshown := 0
	for i, results := range bySubject {
		eventful := slices.ContainsFunc(results, func(r *preflight.Result) bool {
			return r.Blocks() || !style.Quiet && (!r.Status.Satisfied() || r.Status == preflight.Skipped)
		})
		if !eventful && !style.Verbose && (style.Quiet || len(bySubject) > shownSubjects) {
			unshown++
			continue
		}
		p.subject(report.Subjects[i], results, report.Stage != preflight.Manual || len(bySubject) > 1)
	}
	if !style.Quiet {
		if unshown > 0 {
			const note = "%d of %d refs or commits have nothing to report; -v lists them"
			p.Line(p.Paint(Strong, "preflight: "), fmt.Sprintf(note, unshown, len(bySubject)))
		}
		p.Notices(report)
	}
	p.verdict(report)
	return p.Flush(w)
}

// Notices writes the warnings that belong to no result.
func (p *Page) Notices(report *preflight.Report) {
	for _, notice := range report.Notices {
		p.Row(Wary, "note", notice.Check+": "+notice.Message, "")
	}
}

// subject shows one subject's results. With brief, the uneventful ones share a line.
func (p *Page) subject(subject preflight.Subject, results []*preflight.Result, brief bool) {
	heading := p.Paint(Strong, "preflight: ") + Safe(subject.Compared)
	if len(results) == 1 && subject.Tree == "" {
		p.Line(heading, ": nothing to judge, ", Safe(results[0].Reason))
		return
	}
	p.Line(heading)
	var passed, idle []string
	var rest []*preflight.Result
	for _, r := range results {
		switch isCheck := r.Kind == preflight.KindCheck; {
		case p.Quiet && !r.Blocks():
		case p.Verbose:
			rest = append(rest, r)
		case brief && r.Status == preflight.NotApplicable && (r.Level == preflight.Off || isCheck):
		case r.Status == preflight.Skipped && r.Reason == words.NotInOnly:
			idle = append(idle, r.ID)
		case brief && r.Status == preflight.Pass && isCheck && len(r.Waived) == 0:
			passed = append(passed, r.ID)
		default:
			rest = append(rest, r)
		}
	}
	if len(passed) > 0 {
		p.Row(Good, "ok", strings.Join(passed, ", "), "")
	}
	if len(idle) > 0 {
		p.Row(Wary, "skip", words.List(idle), "skipped: "+words.NotInOnly)
	}
	p.results(rest, brief)
}

func (p *Page) results(results []*preflight.Result, brief bool) {
	var unaffected []string
	for _, r := range results {
		if r.Status == preflight.NotApplicable {
			unaffected = append(unaffected, r.ID)
		}
	}
	gather := brief && !p.Verbose && len(unaffected) > 2
	explained := map[string]bool{}
	for i, r := range results {
		if gather && r.Status == preflight.NotApplicable {
			continue
		}
		if r.Status == preflight.Unmapped {
			// All have the same ways out, which the last one shows.
			p.Row(Bad, "OPEN", Name(r), "unmapped: "+r.Reason)
			isUnmapped := func(later *preflight.Result) bool { return later.Status == preflight.Unmapped }
			if !slices.ContainsFunc(results[i+1:], isUnmapped) {
				p.Explain(&preflight.Result{Hints: r.Hints})
			}
			continue
		}
		p.Result(r, explained[r.EvidenceID] && len(r.Findings) == 0 && r.Kind != preflight.KindReview)
		explained[r.EvidenceID] = r.EvidenceID != ""
	}
	if gather {
		p.Row(Faint, "n/a", words.List(unaffected), "not applicable to this change")
	}
}

// Word is the short word for a result's status, and its tone.
func Word(r *preflight.Result) (string, Tone) {
	switch {
	case r.Status == preflight.Pass:
		return "ok", Good
	case r.Status == preflight.Skipped:
		return "skip", Wary
	case r.Status == preflight.SetAside:
		return "aside", Wary
	case r.Status.Satisfied():
		return "n/a", Faint
	case !r.Blocks():
		return "warn", Wary
	case r.Status == preflight.Errored, r.Status == preflight.Flaky:
		return strings.ToUpper(r.Status.String()), Bad
	case r.Status == preflight.NotRun, r.Status == preflight.Unmapped:
		return "OPEN", Bad
	}
	return "FAIL", Bad
}

// Name is what a result is called: a built-in check by its id, a criterion by its words.
func Name(r *preflight.Result) string {
	if r.Kind == preflight.KindCheck {
		return r.ID
	}
	name := strings.TrimPrefix(r.Label+": "+r.Title, ": ")
	_, part, isPart := strings.Cut(r.ID, "#")
	switch {
	case !isPart:
		return name
	case strings.HasPrefix(part, "fix"):
		return name + " (" + part + ")"
	}
	return name + " (command " + part + ")"
}

// Remark says in a few words how a result came about.
func Remark(r *preflight.Result) string {
	if r.Tests != nil && (len(r.Tests.Cases) > 0 || r.AttestedBy != "") {
		return strings.TrimSuffix(r.Tests.String()+"; "+remark(r), "; ")
	}
	return remark(r)
}

func remark(r *preflight.Result) string {
	switch {
	case r.AttestedBy != "":
		return "attested by " + r.AttestedBy + ", who ran it " + words.Ago(time.Since(r.RanAt))
	case r.Cached:
		return "reused from " + words.Ago(time.Since(r.RanAt))
	case r.Status == preflight.Skipped:
		return "skipped: " + r.Reason
	case r.Status == preflight.NotRun:
		return "not run: " + r.Reason
	case r.Kind == preflight.KindCheck || r.ExitCode == nil:
		return r.Reason
	}
	return strings.TrimPrefix(r.Reason+", "+words.Duration(r.Duration), ", ")
}

// Result shows a result and, unless its evidence was explained before, why it is not satisfied.
func (p *Page) Result(r *preflight.Result, explained bool) {
	word, tone := Word(r)
	p.Row(tone, word, Name(r), Remark(r))
	if explained {
		return
	}
	failed := !r.Status.Satisfied()
	if failed {
		p.Explain(r)
	}
	if r.Kind == preflight.KindReview {
		p.Findings(r.Advice, 0, shownWarnings)
		if r.Summary != "" {
			p.Labelled("says", Safe(words.Clip(r.Summary, 400)))
		}
	}
	if p.Verbose {
		for _, detail := range r.Details {
			p.Line(Indent, p.Paint(Faint, Inert(detail)))
		}
	}
	// A warning that shows all that it found needs no more lines.
	terse := !r.Blocks() && r.Kind == preflight.KindCheck && len(r.Findings) <= shownWarnings
	if r.Log != "" && (failed && !terse || r.Cached || p.Verbose || len(r.Advice) > shownWarnings) {
		p.Labelled("log", p.Path(r.Log))
	}
	if r.Rerun != "" && failed && !terse {
		p.Labelled("rerun", Safe(r.Rerun))
	}
}

// Explain writes why a result is not satisfied.
func (p *Page) Explain(r *preflight.Result) {
	limit := shownWarnings
	if r.Blocks() {
		limit = ShownFindings
	}
	// A failure names its tests first.
	if r.Tests != nil {
		p.Findings(r.Findings, r.Omitted, limit)
	}
	if r.Kind != preflight.KindCheck && r.EvidenceID != "" {
		p.Command(r.Command)
	}
	for _, line := range r.Excerpt {
		p.Line(Indent, p.Paint(Faint, "| "), Safe(line))
	}
	if r.Tests == nil {
		p.Findings(r.Findings, r.Omitted, limit)
	}
	for _, hint := range r.Hints {
		if strings.HasPrefix(hint, " ") { // it goes on from the one before
			p.Line(Indent, "     ", Safe(hint))
		} else {
			p.Labelled("hint", Safe(hint))
		}
	}
}

// Findings writes up to limit findings, and counts the rest.
func (p *Page) Findings(findings []preflight.Finding, omitted, limit int) {
	if p.Verbose {
		limit = len(findings)
	}
	shown := findings[:min(limit, len(findings))]
	for _, finding := range shown {
		if place := finding.Place(); place != "" {
			p.Line(Indent, p.Paint(Strong, Inert(place)+":"), " ", Safe(finding.Text()))
		} else {
			p.Line(Indent, Inert(finding.Text()))
		}
	}
	if more := len(findings) - len(shown) + omitted; more > 0 {
		p.Line(Indent, fmt.Sprintf("and %d more, in the log", more))
	}
}

// Inert is for text that opens a line, where a CI runner would read :: as a command.
func Inert(text string) string {
	if strings.HasPrefix(strings.TrimSpace(text), "::") {
		text = "./" + text
	}
	return Safe(text)
}

func (p *Page) verdict(report *preflight.Report) {
	verdict := report.Verdict()
	if verdict == preflight.VerdictPass {
		p.Line(p.passLine(report))
		return
	}
	blocking := idsOf(report, func(r *preflight.Result) bool {
		wasStopped := r.Status == preflight.NotRun && strings.HasPrefix(r.Reason, words.Stopped)
		return r.Blocks() && !wasStopped
	})
	if commit := report.FirstBadCommit(); commit != "" {
		p.Line("first bad commit: ", commit)
	}
	what := "blocked by "
	if report.Stage != preflight.Manual {
		what = "the " + report.Stage.String() + " is blocked by "
	}
	p.Line(p.Paint(Bad, verdict.String()), ": ", what, Safe(words.List(blocking)))
}

// List writes what a check would do, from a report in which nothing has run.
func List(w io.Writer, report *preflight.Report, style Style) error {
	p := &Page{Style: style}
	p.Line(p.Paint(Strong, "preflight would judge "), Safe(report.Subjects[0].Compared))
	criteria := 0
	for i := range report.Results {
		r := &report.Results[i]
		if r.Status == preflight.NotRun {
			p.Row(Strong, r.Level.String(), r.ID, r.Title)
		} else {
			word, tone := Word(r)
			p.Row(tone, word, r.ID, Remark(r))
		}
		if r.Kind == preflight.KindCriterion {
			criteria++
			p.Command(r.Command)
		}
	}
	p.Notices(report)
	if criteria == 0 {
		p.Line("There are no criteria yet; preflight init writes some.")
	}
	p.Line("Nothing was run; preflight --check runs it.")
	return p.Flush(w)
}
