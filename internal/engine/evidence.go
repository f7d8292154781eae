package engine

import (
	"context"
	"runtime"
	"slices"
	"time"

	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/secret"
	"github.com/preflight/preflight/internal/store"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/preflight"
)

const platform = runtime.GOOS + "/" + runtime.GOARCH

// attempt is one try at a claim.
type attempt struct {
	judgment Judgment
	// evidence is nil if there was nothing to record, as when a need did not pass.
	evidence *preflight.Evidence
	// committed is set once the evidence counts. Until then it is only a log.
	committed bool
	// ran is set if the command or function was started.
	ran    bool
	answer []byte
	// stopped is set if another claim's failure ended the command, or one that it needs, or kept it from starting.
	stopped bool
	// disturbed is set if tracked files changed while the command ran, and that is no fix.
	disturbed bool
	// edited is the tree that a claim with Edits made, and diff leads to it.
	edited string
	diff   []byte
	// excerpt is the telling part of a failure's output, and words are its words that may be files.
	excerpt, words []string
}

func (a *attempt) failed() bool { return a.judgment.Status != preflight.Pass }

// recorder writes the evidence about one target.
type recorder struct {
	store  *store.Store
	target *subject.Target
}

func (s *Scope) recorder() recorder { return recorder{s.Store, s.Target} }

// begin starts an attempt, with what all evidence about the target shares.
func (r recorder) begin(claim *Claim) *attempt {
	return &attempt{evidence: &preflight.Evidence{
		Check:    claim.ID,
		Kind:     claim.Kind,
		Title:    claim.Title,
		Stage:    r.target.Stage,
		Subject:  r.target.Subject,
		Parents:  r.target.Parents,
		Config:   r.target.Config.Blob,
		Rules:    r.target.Config.Bound.Commit,
		Maps:     r.target.Config.Maps,
		Started:  time.Now(),
		Platform: platform,
		Version:  preflight.Version,

		ConfigTree: r.target.Config.Tree,
	}}
}

// writeLog ends an attempt. Its evidence does not count until it is committed.
func (r recorder) writeLog(claim *Claim, a *attempt, output []byte) error {
	a.evidence.Status = a.judgment.Status
	a.evidence.Reason = a.judgment.Reason
	a.evidence.Ended = time.Now()
	if claim.Annotate != nil {
		claim.Annotate(a.evidence)
	}
	return r.store.WriteLog(a.evidence, output)
}

func (r recorder) commit(a *attempt) error {
	if a.evidence == nil || a.committed {
		return nil
	}
	a.committed = true
	return r.store.Commit(a.evidence)
}

func (r recorder) discard(a *attempt) {
	if a.evidence != nil && !a.committed {
		r.store.Discard(a.evidence)
	}
}

// fill makes a result say what an attempt found.
func (r recorder) fill(result *preflight.Result, a *attempt) {
	if a.evidence != nil {
		r.cite(result, a.evidence)
	}
	result.Status = a.judgment.Status
	result.Reason = a.judgment.Reason
	result.Findings = a.judgment.Findings
	result.Omitted = a.judgment.Omitted
	result.Advice = a.judgment.Advice
	result.Waived = a.judgment.Waived
	result.Summary = a.judgment.Summary
	result.Hints = slices.Clip(a.judgment.Hints)
	result.Details = slices.Clip(a.judgment.Details)
}

// cite makes a result rest on a piece of evidence.
func (r recorder) cite(result *preflight.Result, evidence *preflight.Evidence) {
	result.Status = evidence.Status
	result.Reason = evidence.Reason
	result.ExitCode = evidence.ExitCode
	result.Tests = evidence.Tests
	result.Vacuous = evidence.Vacuous
	result.RanAt = evidence.Started
	result.Duration = evidence.Ended.Sub(evidence.Started)
	result.EvidenceID = evidence.ID
	result.Log = r.store.LogPath(evidence.ID)
}

// runFunc runs a claim that is a function, and records it as if it were a command.
func runFunc(ctx context.Context, claim *Claim, records recorder, env proc.Env) (*attempt, error) {
	a := records.begin(claim)
	var err error
	a.judgment, err = claim.Func(ctx)
	switch {
	case err != nil:
		return nil, err
	case a.judgment.Status == preflight.Pass:
		a.evidence.ExitCode = new(0)
	case a.judgment.Status == preflight.Fail:
		a.evidence.ExitCode = new(1)
	default:
		return &attempt{judgment: a.judgment}, nil
	}
	a.ran = true
	log := a.judgment.Log
	if len(log) > 0 {
		log = secret.NewMasker(env).Mask(log)
	}
	if err := records.writeLog(claim, a, log); err != nil {
		return nil, err
	}
	return a, records.commit(a)
}
