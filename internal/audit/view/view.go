// Package view shows an audit: as text, as JSON, as a report for CI, and in the Markdown files that it keeps.
package view

import (
	"fmt"
	"io"
	"path"
	"slices"

	"github.com/preflight/preflight/internal/audit"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

func issues(findings []preflight.Finding) []preflight.Issue {
	issues := make([]preflight.Issue, len(findings))
	for i, finding := range findings {
		issues[i] = preflight.Issue{Finding: finding, Check: "audit"}
	}
	return issues
}

// report gives an audit the shape that the formats for CI are drawn from. Folder is where
// its root lies in the repository. A limit bounds the findings, and changes no status.
func report(r *audit.Result, folder string, limit int) *preflight.Report {
	located := func(findings []preflight.Finding) []preflight.Finding {
		findings = slices.Clone(findings)
		for i, f := range findings {
			if f.File != "" {
				findings[i].File = path.Join(folder, f.File)
			}
		}
		return findings
	}
	// A statement has no rule.
	byRule := map[string][]preflight.Finding{}
	for _, e := range r.Queue(limit) {
		finding := preflight.Finding{File: e.File, Line: e.Line, Message: e.ID + ": " + e.Text}
		if places := e.Places(); e.IsFinding() && len(places) > 1 {
			finding.Message += " (see " + location(path.Join(folder, places[1].File), places[1].Line) + ")"
		}
		byRule[e.Rule] = append(byRule[e.Rule], finding)
	}
	report := &preflight.Report{
		Stage: preflight.Manual, Subjects: []preflight.Subject{{Compared: "audit of the plan"}},
		Notices: issues(located(r.Warnings)),
	}
	add := func(id, title, reason string, status preflight.Status, findings []preflight.Finding) {
		report.Results = append(report.Results, preflight.Result{
			ID: id, Kind: preflight.KindCheck, Title: title,
			Reason: reason, Status: status, Findings: located(findings),
		})
	}
	failsOn := func(count int) preflight.Status {
		if count > 0 {
			return preflight.Fail
		}
		return preflight.Pass
	}
	for _, check := range checks(r) {
		status := failsOn(check.Open)
		if check.Status == nothingToRead || check.Status == partial && check.Read == 0 {
			status = preflight.NotApplicable
		}
		add(check.ID, check.Title, check.Reason, status, byRule[check.ID])
	}
	if c := r.Count(""); !r.FindingsOnly {
		undecided := c.Open() - (c.Found - c.Settled)
		remark := fmt.Sprintf("%d of %d undecided", undecided, c.Total-c.Found)
		add("statements", "Every statement is decided", remark, failsOn(undecided), byRule[""])
	}
	faults := words.Count(len(r.Faults), "fault")
	add("documents", "The documents and the state can be audited", faults, failsOn(len(r.Faults)), r.Faults)
	return report
}

// Check shows an audit as a gate, which fails while anything is open.
// Folder is where the project lies in its repository, and reports is set for the formats for CI.
func Check(p Printer, r *audit.Result, folder string, limit int, reports bool) render.View {
	p.Gate = true
	var forCI *preflight.Report
	if reports {
		forCI = report(r, folder, limit)
	}
	return render.View{
		Verdict: render.PassIf(r.Pass()),
		Report:  forCI,
		JSON:    func(w io.Writer) error { return writeJSON(w, r, limit, "") },
		Text: func(w io.Writer, style render.Style) error {
			p.Out, p.Style = w, style
			return p.List(r, nil, limit)
		},
	}
}

// Done ends a run that may record verdicts. It passes whatever is open, and its text was printed as it went.
func Done(r *audit.Result, limit int, commit string) render.View {
	return render.View{
		Verdict: preflight.VerdictPass,
		JSON:    func(w io.Writer) error { return writeJSON(w, r, limit, commit) },
		Text:    func(io.Writer, render.Style) error { return nil },
	}
}
