package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// passingHook is all that a hook says when it passes: the warnings, if any, and one line.
func (p *Page) passingHook(report *preflight.Report) {
	headed := -1
	explained := map[string]bool{}
	for i := range report.Results {
		r := &report.Results[i]
		if r.Status.Satisfied() {
			continue
		}
		if r.Subject != headed {
			headed = r.Subject
			p.Line(p.Paint(Strong, "preflight: "), Safe(report.Subjects[headed].Compared))
		}
		p.Result(r, explained[r.EvidenceID] && len(r.Findings) == 0)
		explained[r.EvidenceID] = r.EvidenceID != ""
	}
	p.Notices(report)
	summary := "; " + passSummary(report)
	if skipped := idsOf(report, isSkipped); len(skipped) > 0 {
		summary = " (" + words.List(skipped) + ")" + summary
	}
	p.Line(p.Paint(Strong, "preflight: "), p.passLine(report), Safe(summary))
}

// passLine is the verdict of a pass, with a count of what it lets through.
func (p *Page) passLine(report *preflight.Report) string {
	line := p.Paint(Good, preflight.VerdictPass.String())
	if n := countResults(report, func(r *preflight.Result) bool { return !r.Status.Satisfied() }); n > 0 {
		line += ", " + words.Count(n, "warning")
	}
	if n := countResults(report, isSkipped); n > 0 {
		line += fmt.Sprintf(", %d skipped", n)
	}
	return line
}

// idsOf lists the ids of the results that match, each once.
func idsOf(report *preflight.Report, matches func(*preflight.Result) bool) (ids []string) {
	for i := range report.Results {
		if r := &report.Results[i]; matches(r) && !slices.Contains(ids, r.ID) {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

func countResults(report *preflight.Report, counts func(*preflight.Result) bool) (n int) {
	for i := range report.Results {
		if counts(&report.Results[i]) {
			n++
		}
	}
	return n
}

func isSkipped(r *preflight.Result) bool { return r.Status == preflight.Skipped }

// passSummary says what a pass rests on, so that one which rests on little does not look like any other.
func passSummary(report *preflight.Report) string {
	if !slices.ContainsFunc(report.Subjects, func(subject preflight.Subject) bool { return subject.Tree != "" }) {
		return "nothing to judge, " + report.Results[0].Reason
	}
	var counts, parts []string
	for _, kind := range []preflight.Kind{preflight.KindCheck, preflight.KindCriterion, preflight.KindTask} {
		passed := func(r *preflight.Result) bool {
			return r.Kind == kind && r.Status == preflight.Pass && !isSigning(r)
		}
		if n := countResults(report, passed); n > 0 {
			counts = append(counts, words.Count(n, kind.String()))
		}
	}
	if len(counts) > 0 {
		parts = append(parts, "passed "+strings.Join(counts, ", "))
	}
	isReused := func(r *preflight.Result) bool { return r.Cached && r.AttestedBy == "" }
	if n := countResults(report, isReused); n > 0 {
		parts = append(parts, fmt.Sprint(n, " reused"))
	}
	for i := range report.Results {
		switch r := &report.Results[i]; {
		case r.Status != preflight.Pass:
		case len(r.Waived) > 0:
			parts = append(parts, r.ID+": "+r.Reason)
		case r.AttestedBy != "":
			parts = append(parts, r.ID+" attested by "+r.AttestedBy)
		case isSigning(r):
			parts = append(parts, r.Reason)
		}
	}
	ran := func(r *preflight.Result) bool {
		return r.Kind != preflight.KindCheck && r.EvidenceID+r.AttestedBy != ""
	}
	if countResults(report, ran) == 0 {
		parts = append(parts, "no criteria ran")
	}
	return strings.Join(parts, "; ")
}

// isSigning reports whether a result only says which passes were signed.
func isSigning(r *preflight.Result) bool { return r.Kind == preflight.KindCheck && r.ID == "attest" }
