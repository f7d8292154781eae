package engine

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/key"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// SetupPrefix starts the id of a set-up's evidence.
const SetupPrefix = "setup:"

// setup prepares the snapshot for the commands that need it.
type setup struct {
	config *config.Setup
	inputs *Inputs
	// uses are the earlier set-ups whose kept files it names, in its command or its inputs.
	uses  []*setup
	key   key.Key
	keyID string
}

// setup returns the target's set-up of that name.
func (s *Scope) setup(name string) (*setup, error) {
	all := s.Target.Config.Setups
	for i := len(s.setups); i < len(all); i++ {
		inputs, err := s.inputsOf(all[i].Command, all[i].Inputs)
		if err != nil {
			return nil, err
		}
		next := &setup{config: &all[i], inputs: inputs}
		for _, earlier := range all[:i] {
			if next.names(earlier.Keep) {
				next.uses = append(next.uses, s.setups[earlier.Name])
			}
		}
		s.setups[all[i].Name] = next
	}
	if s.setups[name] == nil {
		return nil, fmt.Errorf("there is no set-up %q", name)
	}
	return s.setups[name], nil
}

// SetupInputs returns what a set-up depends on.
func (s *Scope) SetupInputs(name string) (*Inputs, error) {
	found, err := s.setup(name)
	if err != nil {
		return nil, err
	}
	return found.inputs, nil
}

func (s *setup) names(kept config.Globs) bool {
	isKept := func(word string) bool { return kept.Match(path.Join(s.config.Dir, word)) }
	return slices.ContainsFunc(s.config.Inputs, kept.Match) || slices.ContainsFunc(s.inputs.Facts.Words, isKept)
}

// runSetup runs a set-up, unless it has failed in this round already.
func (b *sandbox) runSetup(ctx context.Context, s *setup) error {
	if b.failedSetups[s] != nil {
		return nil
	}
	before, err := b.slot.Untracked()
	if err != nil {
		return err
	}
	claim := &Claim{
		ID:      SetupPrefix + s.config.Name,
		Title:   "Set-up " + s.config.Name,
		Kind:    preflight.KindSetup,
		Command: s.config.Command,
		inputs:  s.inputs,
	}
	env, err := b.claimEnv(claim)
	if err != nil {
		return err
	}
	a, err := b.execute(ctx, claim, env, true)
	if err != nil {
		return err
	}
	if a.failed() {
		b.failedSetups[s] = a
		return b.records.commit(a)
	}
	left, err := b.slot.SetupDone(s.config, before)
	switch {
	case err != nil:
		return err
	case len(left) > 0 && len(s.config.Keep) == 0:
		const note = "it runs every time, since cleaning removes %s; list what it makes in keep"
		b.notice(claim.ID, note, words.List(left))
	case len(left) > 0:
		b.notice(claim.ID, "it made %s, which is not in keep and was removed", words.List(left))
	}
	return b.records.commit(a)
}

// blameSetup returns an attempt that cites the failed set-up of a job, or nil if none failed.
func (b *sandbox) blameSetup(j *job) *attempt {
	for _, needed := range j.setups {
		if failed := b.failedSetups[needed]; failed != nil {
			blamed := *failed
			blamed.ran = false
			blamed.judgment.Status = preflight.Errored
			blamed.judgment.Reason = fmt.Sprintf("the set-up %s failed: %s", needed.config.Name, failed.judgment.Reason)
			return &blamed
		}
	}
	return nil
}
