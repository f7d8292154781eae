package render

import (
	"bytes"
	"encoding/json"
	"io"
	"time"

	"github.com/preflight/preflight/preflight"
)

// Schema is the version of every JSON output.
const Schema = 1

// JSONLine writes a value as one line of JSON.
func JSONLine[T any](w io.Writer, value T) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(w, SafeLines(line.String()))
	return err
}

// JSONReport is a report in JSON. A string that has no value is "", a number is null, and a list is [].
type JSONReport struct {
	Schema   int                 `json:"schema"`
	Pass     bool                `json:"pass"`
	Verdict  preflight.Verdict   `json:"verdict"`
	Error    *JSONError          `json:"error"`
	Subjects []preflight.Subject `json:"subjects"`
	Results  []JSONResult        `json:"results"`
	Issues   []JSONIssue         `json:"issues"`
	Warnings []JSONIssue         `json:"warnings"`
	FirstBad string              `json:"first_bad_commit,omitempty"`
}

// JSONError is why nothing was judged.
type JSONError struct {
	Message string `json:"message"`
	Hint    string `json:"hint"`
}

// JSONResult is a result in JSON.
type JSONResult struct {
	ID         string           `json:"id"`
	Kind       preflight.Kind   `json:"kind"`
	Title      string           `json:"title"`
	Subject    int              `json:"subject"`
	Status     preflight.Status `json:"status"`
	Reason     string           `json:"reason"`
	Level      preflight.Level  `json:"level"`
	Cached     bool             `json:"cached"`
	Command    string           `json:"command"`
	ExitCode   *int             `json:"exit_code"`
	DurationMS int64            `json:"duration_ms"`
	EvidenceID string           `json:"evidence_id"`
	Evidence   string           `json:"evidence"`
	Hints      []string         `json:"hints"`
	Rerun      string           `json:"rerun"`
	// Tests is there if the run named its tests, and Vacuous if it proves nothing.
	Tests   *preflight.Tests `json:"tests,omitempty"`
	Vacuous string           `json:"vacuous,omitempty"`
	// RanAt is there for a pass that is reused, and AttestedBy if it is a teammate's.
	RanAt      time.Time `json:"ran_at,omitzero"`
	AttestedBy string    `json:"attested_by,omitempty"`
}

// JSONIssue is an issue or a warning in JSON.
type JSONIssue struct {
	Check   string `json:"check"`
	Subject int    `json:"subject"`
	Message string `json:"message"`
	File    string `json:"file"`
	Line    *int   `json:"line"`
	// Severity is there for a reviewer's finding.
	Severity preflight.Severity `json:"severity,omitempty"`
}

// JSON writes the report as one line.
func JSON(w io.Writer, report *preflight.Report) error { return JSONLine(w, NewJSONReport(report)) }

// NewJSONReport converts a report, for a command that adds fields to it.
func NewJSONReport(report *preflight.Report) JSONReport {
	verdict := report.Verdict()
	out := JSONReport{
		Schema: Schema, Pass: verdict == preflight.VerdictPass, Verdict: verdict,
		Subjects: append([]preflight.Subject{}, report.Subjects...), Results: []JSONResult{},
		Issues: JSONIssues(report.Issues()), Warnings: JSONIssues(report.Warnings()), FirstBad: report.FirstBadCommit(),
	}
	if report.Error != nil {
		out.Error = &JSONError{report.Error.Message, report.Error.Hint}
		// A script that reads only the issues must not find them empty.
		out.Issues = append(out.Issues, JSONIssue{Check: "preflight", Message: report.Error.Message})
	}
	for i := range report.Results {
		out.Results = append(out.Results, NewJSONResult(&report.Results[i]))
	}
	return out
}

// NewJSONResult converts a result.
func NewJSONResult(r *preflight.Result) JSONResult {
	var ranAt time.Time
	if r.Cached {
		ranAt = r.RanAt
	}
	return JSONResult{
		r.ID, r.Kind, r.Title, r.Subject, r.Status, r.Reason, r.Level, r.Cached, r.Command, r.ExitCode,
		r.Duration.Milliseconds(), r.EvidenceID, r.Log, append([]string{}, r.Hints...), r.Rerun, r.Tests, r.Vacuous,
		ranAt, r.AttestedBy,
	}
}

// JSONIssues converts issues.
func JSONIssues(issues []preflight.Issue) []JSONIssue {
	out := make([]JSONIssue, len(issues))
	for i, issue := range issues {
		out[i] = JSONIssue{issue.Check, issue.Subject, issue.Message, issue.File, nil, issue.Severity}
		if issue.Line > 0 {
			out[i].Line = &issue.Line
		}
	}
	return out
}
