package gate

import (
	"fmt"
	"time"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/own"
	"github.com/preflight/preflight/preflight"
)

// The ids of the results that the gate adds to the check's.
const (
	ReviewID = "codex_review"
	CheckID  = "bd_preflight"
	headID   = "head"
)

// Part is one of the two things that the gate asks for.
type Part struct {
	// Status is Pass, Fail or NotRun.
	Status preflight.Status
	// RanAt is nil if it has not run, or does not say when.
	RanAt *time.Time
	// Reason says what stands in the way, and Next what to do about it.
	Reason string
	Next   []string
}

// Answer says whether the branch is ready for a pull request.
type Answer struct {
	// Report holds the check's results, and last the review's.
	Report        *preflight.Report
	Review, Check Part
	Counts        Counts
	Summary       string
	// Advice holds the findings of a review that passed.
	Advice []preflight.Finding
	// Imported is set for a review that the configuration's reviewers did not give.
	Imported bool
	// Reviewers are those of the configuration.
	Reviewers []config.Review
	// Issues counts what blocks the check.
	Issues int
	GateID string
	// Expires is nil if there is no status file.
	Expires *time.Time
	Expired bool
	Beads   Beads
}

// Ready is the gate's answer. It is the report's verdict, so that no output format can say otherwise.
func (a *Answer) Ready() bool { return a.Report.Verdict() == preflight.VerdictPass }

// Head is the subject that the answer is about. With --each-commit others come before it.
func (a *Answer) Head() preflight.Subject { return a.Report.Subjects[len(a.Report.Subjects)-1] }

// Reason is the record of a YES that the tracker keeps. It holds no text of a user's.
func (a *Answer) Reason() string {
	return fmt.Sprintf("Review passed (%s) and check passed (%d issues) on %s at %s",
		a.Counts, a.Issues, git.Short(a.Head().Commit), Stamp(*a.Check.RanAt))
}

const reviewAgain = "run preflight review, then preflight gate"

// addReview completes an answer with what the status file says.
func (a *Answer) addReview(s *status, found validity) {
	review := &s.Checks.Review
	a.Review, a.Counts, a.Summary, a.Expired = reviewPart(review, found), review.worst(), review.Summary, found.expired
	a.Imported = found.imported
	if !found.missing {
		a.Expires = &found.expires
	}
	if s.GateID != nil {
		a.GateID = *s.GateID
	}
	result := preflight.Result{
		ID: ReviewID, Kind: preflight.KindReview, Title: "Review", Subject: len(a.Report.Subjects) - 1,
		Status: a.Review.Status, Reason: a.Review.Reason, Hints: a.Review.Next,
	}
	// Findings would take the place of the reason, which matters more when they are of other code.
	if result.Status == preflight.Fail && !found.unusable() && found.stale == "" {
		for _, f := range review.Findings {
			if !a.Counts.block() || f.Severity == preflight.Critical || f.Severity == preflight.High {
				result.Findings = append(result.Findings, f.plain())
			}
		}
	}
	if result.Status == preflight.Pass {
		for _, f := range review.Findings {
			a.Advice = append(a.Advice, f.plain())
		}
	}
	a.Report.Results = append(a.Report.Results, result)
}

func reviewPart(review *reviewEntry, found validity) Part {
	part := Part{Status: preflight.Fail, RanAt: review.RanAt, Next: []string{reviewAgain}}
	fix := []string{"fix what the review found and commit; " + reviewAgain}
	switch {
	case found.missing:
		part.Status, part.Reason = preflight.NotRun, "there is no "+own.StatusFile
	case found.expired:
		part.Reason = "expired at " + Stamp(found.expires)
		if review.Pass == nil {
			part.Status = preflight.NotRun
		}
	case review.Pass == nil:
		part.Status, part.Reason = preflight.NotRun, "it has no result"
	case found.stale != "":
		part.Reason = "stale: " + found.stale
	case *review.Pass && review.worst().block():
		part.Reason, part.Next = "it says pass, but has critical or high findings", fix
	case review.worst().block():
		part.Reason, part.Next = "it has critical or high findings", fix
	case !*review.Pass:
		part.Reason, part.Next = "it did not pass", fix
	default:
		part.Status, part.Next = preflight.Pass, nil
	}
	return part
}

// addCheck starts an answer from the check's report, and returns the entry for the status file.
func (a *Answer) addCheck(report *preflight.Report, ranAt time.Time) checkEntry {
	entry := checkEntry{Pass: new(report.Verdict() == preflight.VerdictPass), RanAt: &ranAt}
	for _, found := range report.Issues() {
		if place := found.Place(); place != "" {
			found.Message = place + ": " + found.Message
		}
		entry.Issues = append(entry.Issues, issue{found.Check, found.Message})
	}
	a.Report, a.Issues, a.Check = report, len(entry.Issues), Part{Status: preflight.Pass, RanAt: &ranAt}
	if !*entry.Pass {
		a.Check.Status = preflight.Fail
		const next = "fix what the check found, then run preflight gate; " +
			"a commit that changes code needs preflight review first"
		a.Check.Next = []string{next}
	}
	return entry
}

// addNoCheck starts an answer for which the check was not worth running.
func (a *Answer) addNoCheck(subject preflight.Subject) {
	a.Check = Part{Reason: "it waits for a review"}
	a.Report = &preflight.Report{
		Subjects: []preflight.Subject{subject},
		Results:  []preflight.Result{{ID: CheckID, Title: "Check", Reason: a.Check.Reason}},
	}
}
