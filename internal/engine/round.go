package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/preflight/preflight/internal/snapshot"
	"github.com/preflight/preflight/preflight"
)

// round gives each of some jobs one attempt, starting from a clean snapshot.
type round struct {
	box *sandbox
	// jobs has each job after its needs. Up to limit of them run at once.
	jobs     []*job
	limit    int
	attempts map[*job]*attempt
	watch    *leftoverWatch
}

// runRound adds an attempt to each job. No evidence counts until all of it can be trusted.
func runRound(ctx context.Context, box *sandbox, jobs []*job, limit int) error {
	r := &round{box: box, jobs: jobs, limit: limit, attempts: map[*job]*attempt{}}
	err := r.run(ctx)
	// Retry once: this error turns on full checks, so it cannot recur.
	if errors.Is(err, snapshot.ErrAltered) && ctx.Err() == nil {
		r.discardAll()
		err = r.run(ctx)
	}
	if err != nil {
		r.discardAll()
		return err
	}
	r.watch.look()
	for _, j := range jobs {
		j.attempts = append(j.attempts, r.attempts[j])
		if err := box.records.commit(r.attempts[j]); err != nil {
			return err
		}
	}
	return nil
}

func (r *round) discardAll() {
	for _, a := range r.attempts {
		r.box.records.discard(a)
	}
	clear(r.attempts)
}

func (r *round) start(ctx context.Context) error {
	r.box.halt = r.box.runHalt.within()
	r.watch = &leftoverWatch{}
	if len(r.jobs) > 1 && !r.box.isolated {
		r.watch.hasLeftovers = r.box.hasLeftovers
	}
	return r.box.prepare(ctx)
}

func (r *round) finish(j *job, a *attempt) {
	r.attempts[j] = a
	r.watch.finished(j)
	if j.claim.Open() && j.claim.Final {
		r.box.halt.after(preflight.Result{ID: j.claim.ID, Level: j.claim.Level, Status: a.judgment.Status})
	}
}

func (r *round) run(ctx context.Context) error {
	if err := r.start(ctx); err != nil {
		return err
	}
	if r.limit > 1 && len(r.jobs) > 1 {
		untouched, err := r.runTogether(ctx)
		if err != nil {
			return err
		}
		leaked := r.box.isolated && r.box.hasLeftovers()
		if untouched && !leaked {
			return nil
		}
		// One command may have changed what another saw, so no result counts.
		r.discardAll()
		if err := r.start(ctx); err != nil {
			return err
		}
	}
	return r.runInTurn(ctx)
}

func (r *round) runInTurn(ctx context.Context) error {
	for i, j := range r.jobs {
		r.watch.started(j)
		a, err := r.attempt(j, true)(ctx)
		if err != nil {
			return err
		}
		r.finish(j, a)
		nextStartsClean := i+1 < len(r.jobs) && len(r.jobs[i+1].needs) == 0
		if a.ran && nextStartsClean {
			if err := r.box.cleanAfter(ctx, j.claim); err != nil {
				return err
			}
		}
	}
	return nil
}

// runTogether starts each job as soon as its needs are done. It reports whether
// the tracked files stayed untouched whenever two commands ran at once.
func (r *round) runTogether(ctx context.Context) (untouched bool, failure error) {
	type outcome struct {
		job     *job
		attempt *attempt
		err     error
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	finished := make(chan outcome)
	waiting := slices.Clone(r.jobs)
	running := 0
	shared := false
	for running > 0 || len(waiting) > 0 {
		var batch []*job
		batch, waiting = r.nextBatch(waiting, running)
		// A command that runs alone is blamed for any change, so the snapshot must be clean before it.
		alone := running == 0 && len(batch) == 1
		if alone && shared && r.box.touched() {
			return false, nil
		}
		shared = !alone
		for _, j := range batch {
			try := r.attempt(j, alone)
			running++
			r.watch.started(j)
			go func() {
				a, err := try(ctx)
				finished <- outcome{j, a, err}
			}()
		}
		done := <-finished
		running--
		if done.err != nil {
			failure = errors.Join(failure, done.err)
			waiting = nil
			cancel()
			continue
		}
		r.finish(done.job, done.attempt)
	}
	return failure == nil && (!shared || !r.box.touched()), failure
}

// nextBatch splits the waiting jobs into those that may start now and the rest.
func (r *round) nextBatch(waiting []*job, running int) (batch, rest []*job) {
	for i, j := range waiting {
		ready := !slices.ContainsFunc(j.needs, func(need *job) bool { return r.attempts[need] == nil })
		busy := running + len(batch)
		switch {
		case ready && j.claim.Exclusive && busy == 0:
			return []*job{j}, append(rest, waiting[i+1:]...)
		case ready && !j.claim.Exclusive && busy < r.limit:
			batch = append(batch, j)
		default:
			rest = append(rest, j)
		}
	}
	return batch, rest
}

// attempt looks at a job's needs, and returns the rest of the work, which may go on beside the round.
func (r *round) attempt(j *job, alone bool) func(context.Context) (*attempt, error) {
	for _, need := range j.needs[:len(j.claim.Needs)] {
		if unmet := r.attempts[need]; unmet.failed() {
			judgment := Judgment{Reason: "it needs " + need.claim.ID + ", which did not pass"}
			return func(context.Context) (*attempt, error) {
				return &attempt{judgment: judgment, stopped: unmet.stopped}, nil
			}
		}
	}
	return func(ctx context.Context) (*attempt, error) { return r.box.attempt(ctx, j, alone) }
}
