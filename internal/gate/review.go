package gate

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/preflight/preflight/internal/claims/review"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/own"
	"github.com/preflight/preflight/internal/store"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/preflight"
)

// Recorded is a review as it went into the status file.
type Recorded struct {
	Report *preflight.Report
	// Status is Pass, Fail, or NotRun for a null.
	Status  preflight.Status
	Counts  Counts
	Expires time.Time
}

// Review runs the configured reviewers on HEAD, and records what they found.
func Review(ctx context.Context, repo *git.Repo, options engine.Options) (*Recorded, error) {
	return record(ctx, repo, options.Subject, func(*statusFile) (*preflight.Report, error) {
		head := engine.One((*subject.Resolver).Head)
		report := engine.Do(ctx, repo, options, head, func(scope *engine.Scope) ([]preflight.Result, error) {
			return review.All(ctx, scope)
		})
		if report.Error != nil {
			return nil, report.Error
		}
		return report, nil
	})
}

// record replaces the review in the status file. The old one goes first, so
// that it does not outlive a new one that fails to finish, even by a kill.
func record(
	ctx context.Context, repo *git.Repo, options subject.Options, obtain func(*statusFile) (*preflight.Report, error),
) (*Recorded, error) {
	sf, err := openStatusFile(repo)
	if err != nil {
		return nil, err
	}
	started := time.Now().UTC()
	unfinished := fmt.Sprintf("The review that began at %s has not finished.", started.Format(time.RFC3339Nano))
	unconfigured := sf.configure(ctx, options)
	err = sf.update(context.WithoutCancel(ctx), func(s *status) (bool, error) {
		sf.ignore(ctx)
		s.Checks.Review = reviewEntry{Summary: unfinished}
		s.OverallPass = false
		s.ExpiresAt = new(toSecond(started).Add(sf.expiry))
		return true, nil
	})
	if err != nil {
		return nil, err
	}
	if unconfigured != nil {
		return nil, unconfigured
	}
	report, err := obtain(sf)
	if err != nil {
		return nil, err
	}
	// It is dated by its start, which is when HEAD was read.
	entry := entryOf(report, toSecond(started))
	expires, err := sf.save(ctx, entry, report, unfinished)
	if err != nil {
		return nil, err
	}
	if now, err := repo.HeadNow(ctx); err == nil && now != sf.head.ID {
		sf.notice(headID, "HEAD moved while the review ran; the review is of %s", git.Short(sf.head.ID))
	}
	report.Notices = append(report.Notices, sf.notices...)
	return &Recorded{report, reviewPart(&entry, validity{}).Status, entry.Counts, expires}, nil
}

// save ties a review to the commit that was read at the start, and writes it.
func (sf *statusFile) save(
	ctx context.Context, entry reviewEntry, report *preflight.Report, unfinished string,
) (expires time.Time, err error) {
	code, err := own.CodeID(ctx, sf.repo, sf.head.Tree)
	if err != nil {
		return expires, err
	}
	from := toSecond(time.Now())
	expires = from.Add(sf.expiry)
	return expires, sf.update(ctx, func(s *status) (bool, error) {
		replaced := !s.modified.IsZero() && s.Checks.Review.Summary != unfinished
		if replaced && entry.passes() && !s.Checks.Review.passes() {
			return false, &preflight.Error{
				Message: "another review took this one's place in " + own.StatusFile + ", and has not passed",
				Hint:    "run preflight review again once the other has ended",
			}
		}
		// The check in the file may be of another tree, so only the gate says YES.
		s.Checks.Review, s.OverallPass, s.ExpiresAt = entry, false, &expires
		if entry.RanAt == nil {
			return true, nil
		}
		tie := store.Tie{
			Review: entry.digest(), Code: code, Commit: sf.head.ID, Base: report.Subjects[0].Base,
			From: from, Expires: expires,
		}
		isImport := func(r preflight.Result) bool { return r.ID == importID }
		tie.OwnReviewers = !slices.ContainsFunc(report.Results, isImport)
		return true, sf.store.RememberTie(tie)
	})
}

// entryOf sums up the reviewers' results. If none of them ran, the pass is null.
func entryOf(report *preflight.Report, ranAt time.Time) reviewEntry {
	var entry reviewEntry
	var summaries []string
	ran := false
	for i := range report.Results {
		r := &report.Results[i]
		ended := []preflight.Status{preflight.Pass, preflight.Fail, preflight.Errored, preflight.Flaky}
		ran = ran || r.Kind == preflight.KindReview && slices.Contains(ended, r.Status)
		for _, f := range slices.Concat(r.Findings, r.Advice) {
			kept := finding{Severity: f.Severity, File: f.File, Message: f.Message}
			if f.Line > 0 {
				kept.Line = new(min(f.Line, math.MaxInt32))
			}
			entry.Findings = append(entry.Findings, kept)
		}
		said := []string{r.ID, strings.ReplaceAll(r.Status.String(), "_", " "), r.Reason, r.Summary}
		said = slices.DeleteFunc(said, func(s string) bool { return s == "" })
		summaries = append(summaries, strings.Join(said, ": "))
	}
	entry.Counts, entry.Summary = count(entry.Findings), strings.Join(summaries, "\n")
	if ran {
		entry.Pass, entry.RanAt = new(report.Verdict() == preflight.VerdictPass && !entry.block()), &ranAt
	}
	return entry
}
