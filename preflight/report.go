package preflight

import (
	"strconv"
	"time"
)

// Subject is one tree under judgment.
type Subject struct {
	// Ref is the ref or revision that was named; empty for an uncommitted tree.
	Ref string `json:"ref"`
	// Commit is empty for a tree that is not committed yet.
	Commit string `json:"commit"`
	Tree   string `json:"tree"`
	// Base is the commit it was compared with; empty if there is none.
	Base string `json:"base"`
	// Compared says in words what was judged against what.
	Compared string `json:"compared"`
}

// Finding is one thing to fix. File is relative to the repository root; File
// and Line are zero where there is no such place.
type Finding struct {
	Message string
	File    string
	Line    int
	// Severity is set for a reviewer's finding.
	Severity Severity
}

// Issue is a finding, with the check and the subject that it belongs to.
type Issue struct {
	Finding
	Check   string
	Subject int
}

// Result is the outcome of one claim about one subject.
type Result struct {
	ID    string
	Kind  Kind
	Title string
	// Label is the id that a PRD gives the criterion, if any.
	Label string
	// Subject indexes [Report.Subjects].
	Subject int
	Status  Status
	Reason  string
	Level   Level

	Findings []Finding
	// Advice holds a reviewer's findings that are below its threshold, and Summary its own words.
	Advice  []Finding
	Summary string
	// Waived holds what would have been findings, but for a waiver that each message names.
	Waived []Finding
	// Omitted counts the findings that only the log holds.
	Omitted int
	// Excerpt is the telling part of a failed command's output.
	Excerpt []string
	// Hints say what to do about a failure.
	Hints []string
	// Details are shown only on request, such as the files left out of a scan.
	Details []string
	// Rerun is the command line that judges this claim again.
	Rerun string

	// Tests are those that the result rests on, and Vacuous says why its run proves nothing.
	Tests   *Tests
	Vacuous string

	Command  string
	ExitCode *int
	Duration time.Duration
	// Cached is set when the evidence is that of an earlier run, at RanAt.
	Cached     bool
	RanAt      time.Time
	EvidenceID string
	// AttestedBy names the signer, if that run was on their machine. Then there is no evidence here.
	AttestedBy string
	// Log is the absolute path of the evidence's log.
	Log string
}

// Report is all that a run found. Every output format is drawn from it.
type Report struct {
	Stage    Stage
	Subjects []Subject
	Results  []Result
	// Notices are warnings that are not the failure of a result.
	Notices []Issue
	// EachCommit is set when the subjects are a range's commits, oldest first.
	EachCommit bool
	// Error is set when the run could not judge.
	Error *Error
}

// Place returns "file:line", "file" or "", as far as they are known.
func (f Finding) Place() string {
	if f.Line > 0 {
		return f.File + ":" + strconv.Itoa(f.Line)
	}
	return f.File
}

// Text returns the message, after the severity if there is one.
func (f Finding) Text() string {
	if f.Severity != 0 {
		return f.Severity.String() + ": " + f.Message
	}
	return f.Message
}
