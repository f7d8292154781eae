package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/preflight/preflight/internal/snapshot"
	"github.com/preflight/preflight/preflight"
)

// round is one run of some claims in a freshly cleaned snapshot.
type round struct {
	*docket
	claims []*claim
	// trusting is set when every command is followed by a look at the tracked files.
	trusting bool
	// broken holds the failed attempt of each set-up that failed.
	broken   map[*setup]*attempt
	attempts map[*claim]*attempt
	// changed is the file that lists the changed paths.
	changed string
	// fixtures is what was untracked before any task ran: copies, and the output of set-ups.
	fixtures map[string]bool
}

// runRound gives each claim, which must follow its needs, one more attempt.
func (d *docket) runRound(ctx context.Context, claims []*claim) error {
	r := &round{docket: d, claims: claims, broken: map[*setup]*attempt{}, trusting: true}
	if err := r.prepare(ctx); err != nil {
		return err
	}
	err := r.run(ctx)
	for _, c := range claims {
		switch a := r.attempts[c]; {
		case a == nil:
		case err != nil:
			r.discard(a)
		default:
			c.attempts, err = append(c.attempts, a), r.commit(a)
		}
	}
	// The snapshot is trusted no more after that, so this happens once.
	if errors.Is(err, snapshot.ErrMisplacedTrust) && ctx.Err() == nil {
		return d.runRound(ctx, claims)
	}
	return err
}

func (r *round) run(ctx context.Context) error {
	if r.jobs > 1 && len(r.claims) > 1 {
		clean, err := r.runTogether(ctx)
		if err != nil || clean && !r.untidy() {
			return err
		}
		// Any of those results may be coloured by what another did.
		for _, a := range r.attempts {
			r.discard(a)
		}
		if err := r.prepare(ctx); err != nil {
			return err
		}
	}
	for i, c := range r.claims {
		a, err := r.attempt(ctx, c, r.unmet(c), true)
		if err != nil {
			return err
		}
		if r.attempts[c] = a; a.ran && i < len(r.claims)-1 && len(r.claims[i+1].needs) == 0 {
			if err := r.tidyAfter(ctx, c); err != nil {
				return err
			}
		}
	}
	return nil
}

// pending reports whether evidence waits for the end of its round, as a set-up's does not.
func (r *round) pending(a *attempt) bool {
	return a.evidence != nil && a.evidence.Kind != preflight.KindSetup
}

func (r *round) discard(a *attempt) {
	if r.pending(a) {
		r.store.Discard(a.evidence)
	}
}

func (r *round) commit(a *attempt) error {
	if !r.pending(a) {
		return nil
	}
	return r.store.Commit(a.evidence)
}

// runTogether runs claims as soon as their needs are done, and reports whether
// their results can be trusted: whether no tracked file was touched while two ran.
func (r *round) runTogether(ctx context.Context) (bool, error) {
	type outcome struct {
		claim   *claim
		attempt *attempt
		err     error
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	finished := make(chan outcome)
	waiting := slices.Clone(r.claims)
	running, shared := 0, false
	var failure error
	for running > 0 || len(waiting) > 0 && failure == nil {
		var batch []*claim
		if failure == nil {
			batch, waiting = r.next(waiting, running)
		}
		// One that has the snapshot to itself answers for its state, once that is known to be clean.
		alone := running == 0 && len(batch) == 1
		if alone && shared && len(r.slot.Touched()) > 0 {
			return false, nil
		}
		shared = !alone
		for _, c := range batch {
			unmet := r.unmet(c)
			running++
			go func() {
				a, err := r.attempt(ctx, c, unmet, alone)
				finished <- outcome{c, a, err}
			}()
		}
		done := <-finished
		if running--; done.err != nil {
			failure = errors.Join(failure, done.err)
			cancel()
		} else {
			r.attempts[done.claim] = done.attempt
		}
	}
	return failure == nil && (!shared || len(r.slot.Touched()) == 0), failure
}

// next splits the waiting claims into those that may start now and the rest.
func (r *round) next(waiting []*claim, running int) (batch, rest []*claim) {
	for i, c := range waiting {
		ready := !slices.ContainsFunc(c.needs, func(need *claim) bool { return r.attempts[need] == nil })
		busy := running + len(batch)
		switch {
		case ready && c.Exclusive && busy == 0:
			return []*claim{c}, append(rest, waiting[i+1:]...)
		case ready && !c.Exclusive && busy < r.jobs:
			batch = append(batch, c)
		default:
			rest = append(rest, c)
		}
	}
	return batch, rest
}

// unmet says which of a claim's needs did not pass, or "" if all did.
// A task runs whatever became of those before it.
func (r *round) unmet(c *claim) string {
	for _, need := range c.needs {
		if r.attempts[need].failed() && !r.apart {
			return "it needs " + need.ID + ", which did not pass"
		}
	}
	return ""
}

// attempt runs a claim once. If it has the snapshot alone, it answers for any change to it.
func (r *round) attempt(ctx context.Context, c *claim, unmet string, alone bool) (*attempt, error) {
	if unmet != "" {
		return &attempt{unmet: unmet}, nil
	}
	evidence := r.newEvidence(c.ID, c.result.Kind, c.Title)
	if r.apart {
		for _, need := range c.needs {
			evidence.After = append(evidence.After, need.Run)
		}
	}
	env := r.claimEnv(c)
	for _, s := range c.setups {
		// A program that the criterion requires and lacks is the likelier cause, and has a remedy.
		if broken := r.broken[s]; broken != nil && len(missingPrograms(&c.Command, env, "")) == 0 {
			blamed, cause := *broken, *broken.evidence
			cause.Status, cause.Reason = preflight.Errored, fmt.Sprintf("the set-up %s failed: %s", s.Name, cause.Reason)
			blamed.ran, blamed.evidence = false, &cause
			return &blamed, nil
		}
	}
	return r.execute(ctx, task{evidence, c.inputs, env, alone, c.hearing})
}
