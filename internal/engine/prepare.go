package engine

import (
	"context"
	"slices"

	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/snapshot"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// prepare starts a round afresh.
func (r *round) prepare(ctx context.Context) error {
	r.attempts = map[*claim]*attempt{}
	return r.refill(ctx)
}

// refill cleans the snapshot and runs the set-ups that are out of date.
func (r *round) refill(ctx context.Context) error {
	setups, keys := map[string]*setup{}, map[string]string{}
	for _, c := range r.claims {
		for _, s := range c.setups {
			setups[s.Name], keys[s.Name] = s, s.key
		}
	}
	stale, err := r.fillSlot(ctx, keys)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(r.claims, func(c *claim) bool { return c.withGit }) {
		if err := r.listChanged(ctx); err != nil {
			return err
		}
	}
	for _, name := range stale {
		if s := setups[name]; r.broken[s] == nil {
			if err := r.runSetup(ctx, s); err != nil {
				return err
			}
		}
	}
	return r.noteFixtures()
}

func (r *round) fillSlot(ctx context.Context, setupKeys map[string]string) (stale []string, err error) {
	defer r.Observer.Started("snapshot", "Preparing the snapshot")()
	t := r.target
	if r.slot == nil {
		if r.slot, err = snapshot.Acquire(r.repo); err != nil {
			return nil, err
		}
	}
	if r.slot.Fallback != nil {
		r.notice("snapshot", "it is in the temporary folder, since the cache folder will not do: %v", r.slot.Fallback)
	}
	stale, err = r.slot.Prepare(ctx, snapshot.Plan{
		Revision: git.Revision{Tree: t.Tree, Commit: t.Commit, Parents: t.Parents}, Config: t.Config.Config, SetupKeys: setupKeys, Trusting: r.trusting,
	})
	if err == nil && len(r.slot.Absent) > 0 {
		r.notice("snapshot", "%s is empty, since it is not initialised here; git submodule update --init --recursive brings it", words.List(r.slot.Absent))
	}
	return stale, err
}

func (r *round) listChanged(ctx context.Context) error {
	changes, err := r.target.Diff(ctx, r.target.Base)
	if err != nil {
		return err
	}
	var list []byte
	for _, change := range changes {
		list = append(append(list, change.Path...), 0)
	}
	r.changed, err = r.slot.WriteNote("changed-files", string(list))
	return err
}

func (r *round) runSetup(ctx context.Context, s *setup) error {
	before, err := r.slot.Untracked()
	if err != nil {
		return err
	}
	evidence := r.newEvidence("setup:"+s.Name, preflight.KindSetup, "Set-up "+s.Name)
	a, err := r.execute(ctx, task{evidence: evidence, inputs: s.inputs, env: r.envFor(&s.Command, r.slot.Dir), alone: true})
	if err != nil {
		return err
	}
	if a.failed() {
		r.broken[s] = a
	} else if left, err := r.slot.SetupDone(s.Setup, before); err != nil {
		return err
	} else if len(left) > 0 && len(s.Keep) == 0 {
		r.notice(evidence.Check, "it runs every time, since cleaning removes %s; list what it makes in keep", words.List(left))
	} else if len(left) > 0 {
		r.notice(evidence.Check, "it made %s, which is not in keep and was removed", words.List(left))
	}
	return r.store.Commit(evidence)
}
