package gate

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/preflight/preflight/internal/check"
	"github.com/preflight/preflight/internal/claims/prove"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/internal/verify"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// Run checks HEAD, records that beside the review, and answers. The lock is
// not held while the check runs, so all that was read before is read again.
func Run(ctx context.Context, repo *git.Repo, options engine.Options) (*Answer, error) {
	sf, err := openStatusFile(repo)
	if err != nil {
		return nil, err
	}
	if err := sf.configure(ctx, options.Subject); err != nil {
		sf.withdraw(ctx)
		return nil, err
	}
	answer := &Answer{Reviewers: sf.reviewers}
	s, found, err := sf.begin(ctx)
	if err != nil {
		return nil, err
	}
	tracker := findBeads(repo)
	answer.Beads.Found = tracker != nil
	if found.unusable() {
		answer.addNoCheck(sf.subject)
		answer.addReview(s, found)
		return answer, nil
	}

	started := toSecond(time.Now())
	request := check.Request{Options: options, Resolve: engine.One((*subject.Resolver).Head)}
	request.Also = []engine.Source{verify.Source(), prove.ForGate()}
	report := check.Run(ctx, repo, request)
	if report.Error != nil {
		return nil, report.Error
	}
	holdTasks(report.Results)
	report.Results = engine.RefuseSkips(report.Results)
	recovered := ""
	if tracker != nil && s.GateID == nil {
		recovered, err = tracker.find(ctx, sf.label)
		sf.noteBeads(answer, err)
	}
	if err := sf.conclude(ctx, answer, report, started, recovered); err != nil {
		return nil, err
	}
	if tracker != nil && answer.Ready() {
		sf.tellBeads(ctx, tracker, answer)
	}
	report.Notices = append(report.Notices, sf.notices...)
	return answer, nil
}

// holdTasks blocks for each complete task that does not hold. A hook only warns of one that an earlier change ticked.
func holdTasks(results []preflight.Result) {
	for i := range results {
		r := &results[i]
		// One with no command was never more than its author's word, and is shown as such.
		if r.Kind == preflight.KindTask && r.Level == preflight.Warn && r.Status != preflight.NotRun {
			r.Level = preflight.Block
		}
	}
}

// tellBeads also says which files bd has changed: some versions rewrite and stage their export.
func (sf *statusFile) tellBeads(ctx context.Context, tracker *beads, answer *Answer) {
	before, _ := sf.repo.Status(ctx) // the check has reported any failure of this
	sf.noteBeads(answer, tracker.report(ctx, answer, sf.sync))
	after, _ := sf.repo.Status(ctx)
	var changed []string
	for _, file := range after {
		if !slices.Contains(before, file) {
			changed = append(changed, file.Path)
		}
	}
	if len(changed) > 0 {
		const format = "it changed %s after the check, so that is not approved; " +
			"push HEAD as it is, or commit the change and run the gate again"
		sf.notice(beadsID, format, words.List(changed))
	}
}

func (sf *statusFile) noteBeads(answer *Answer, err error) {
	if err != nil {
		answer.Beads.Error = err.Error()
		sf.notice(beadsID, "%v", err)
	}
}

// withdraw takes back an earlier YES, when the run has an error of its own to report.
func (sf *statusFile) withdraw(ctx context.Context) {
	_ = sf.update(ctx, func(s *status) (bool, error) {
		said := s.OverallPass
		s.OverallPass, s.Checks.Check = false, checkEntry{}
		s.ExpiresAt = new(earliest(toSecond(time.Now()).Add(sf.expiry), s.ExpiresAt))
		return said, nil
	})
}

// begin ties the review, and clears the last check: a run that is cut short must leave no pass behind.
func (sf *statusFile) begin(ctx context.Context) (read *status, found validity, err error) {
	err = sf.update(ctx, func(s *status) (write bool, err error) {
		read = s
		found, err = sf.validityOf(ctx, s, sf.head)
		if err != nil || found.unusable() {
			return false, err
		}
		sf.ignore(ctx)
		s.OverallPass, s.Checks.Check, s.ExpiresAt = false, checkEntry{}, &found.expires
		return true, nil
	})
	return read, found, err
}

// conclude decides from HEAD and the status file as they are now, and writes the decision.
func (sf *statusFile) conclude(
	ctx context.Context, answer *Answer, report *preflight.Report, started time.Time, recovered string,
) error {
	return sf.update(ctx, func(s *status) (bool, error) {
		head, err := sf.requireHead(ctx, report)
		if err != nil {
			return false, err
		}
		found, err := sf.validityOf(ctx, s, head)
		if err != nil {
			return false, err
		}
		if s.GateID == nil && recovered != "" {
			s.GateID = &recovered
		}
		s.Checks.Check = answer.addCheck(report, started)
		if found.stale == "" && found.base != "" && !sf.reaches(ctx, answer.Head().Base, found.base) {
			const sawLess = "it compared with %s, and so saw less of the change than the check"
			found.stale = fmt.Sprintf(sawLess, git.Short(found.base))
		}
		answer.addReview(s, found)
		s.OverallPass, s.ExpiresAt = answer.Ready(), &found.expires
		return !found.missing, nil
	})
}

// reaches reports whether a commit has another in its history. In doubt it has not.
func (sf *statusFile) reaches(ctx context.Context, commit, ancestor string) bool {
	if commit == "" {
		return false
	}
	bases, _ := sf.repo.MergeBases(ctx, commit, ancestor)
	return slices.Contains(bases, ancestor)
}

// requireHead returns HEAD as it is now, and makes a report of anything else block.
func (sf *statusFile) requireHead(ctx context.Context, report *preflight.Report) (git.Commit, error) {
	id, err := sf.repo.HeadNow(ctx)
	if err != nil {
		return git.Commit{}, err
	}
	isJudged := func(s preflight.Subject) bool { return s.Commit == id }
	if id == sf.head.ID && slices.ContainsFunc(report.Subjects, isJudged) {
		return sf.head, nil
	}
	report.Results = append(report.Results, preflight.Result{
		ID: headID, Title: "HEAD is what was checked", Status: preflight.Fail,
		Reason: fmt.Sprintf("HEAD moved away from %s while the check ran", git.Short(sf.head.ID)),
		Hints:  []string{"run preflight gate again, and leave HEAD alone until it ends"},
	})
	if id == "" {
		const hint = "check out your branch and run preflight gate again"
		const moved = "HEAD moved to a branch without commits while the check ran"
		return git.Commit{}, &preflight.Error{Message: moved, Hint: hint}
	}
	return sf.repo.Commit(id)
}
