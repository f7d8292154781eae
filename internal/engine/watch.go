package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"

	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/command"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/preflight"
)

// This file watches the programs that a command starts by way of others, where no reading of it can follow.

// Gather finds evidence for each open claim, and returns a result for each claim.
// It runs up to limit commands at once.
func (s *Scope) Gather(ctx context.Context, claims []*Claim, limit int) ([]preflight.Result, error) {
	results, err := s.gatherOnce(ctx, claims, limit)
	again := slices.DeleteFunc(slices.Clone(claims), func(claim *Claim) bool { return !claim.awaitsStaging() })
	if err != nil || len(again) == 0 {
		return results, err
	}
	for _, claim := range InOrder(again) {
		if claim.askedStaged {
			const note = "it asked git what is staged, so it ran again with the change staged; " +
				"staged = true saves a run, and false keeps the change committed"
			s.Notice(claimid.Whole(claim.ID), note)
			claim.Staged, claim.Exclusive, claim.DependsOnGit = true, true, true
			claim.askedStaged, claim.inputs = false, nil
		}
	}
	more, err := s.Gather(ctx, again, limit)
	for i, result := range more {
		results[slices.Index(claims, again[i])] = result
	}
	return results, err
}

// awaitsStaging reports whether a command, or one that it needs, has asked git what is staged.
// It saw nothing, since the snapshot had the change committed, so that run does not count.
func (c *Claim) awaitsStaging() bool {
	return slices.ContainsFunc(InOrder([]*Claim{c}), func(each *Claim) bool { return each.askedStaged })
}

// runWatched runs a command so that git and go tell more.
func (b *sandbox) runWatched(ctx context.Context, claim *Claim, spec command.Spec) (command.Result, error) {
	if claim.wrapsGo() {
		var err error
		if spec.Env, err = b.tools.Wrap(spec.Env, "go", shell.GoWrapper); err != nil {
			return command.Result{}, err
		}
	}
	// A task, a reviewer and a set-up are about no change.
	if claim.Staged || claim.NeverStaged || claim.Isolated || claim.MaxStdout > 0 || claim.Kind == preflight.KindSetup {
		return command.Run(ctx, spec)
	}
	trace, err := b.slot.WriteNote("trace-"+fsutil.NewDigest(claim.ID, fmt.Sprint(claim.Notes)).String()[:16], "")
	if err != nil {
		return command.Result{}, err
	}
	defer func() { _ = os.Remove(trace) }()
	spec.Env = spec.Env.With(git.TraceVariable, trace)
	ended, err := command.Run(ctx, spec)
	if err != nil || ended.Exit.TimedOut {
		return ended, err
	}
	claim.askedStaged, err = git.AskedWhatIsStaged(trace, b.slot.Dir)
	if err != nil && ended.Exit.OK() {
		return ended, errTraceLost
	}
	return ended, nil
}

var errTraceLost = errors.New("the file in " + git.TraceVariable + " is gone, so it may have asked git what is staged")

// wrapsGo reports whether a command may reach a plain go test, whose skips would matter.
func (c *Claim) wrapsGo() bool {
	if !c.isStrict() || runtime.GOOS == "windows" || c.inputs.mentions("-json") {
		return false
	}
	return slices.Contains(c.inputs.words, "go") && slices.Contains(c.inputs.words, "test")
}
