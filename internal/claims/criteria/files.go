package criteria

import (
	"context"
	"reflect"
	"slices"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/command"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// limitToChanges gives lists only the changed files. Each claim is told, since its replay runs its needs too.
// One that takes no list and whose command has changed is left to run, as any other criterion would.
func limitToChanges(ctx context.Context, scope *engine.Scope, list []*engine.Claim) error {
	hasFiles := func(claim *engine.Claim) bool { return len(claim.Files.Globs) > 0 }
	if scope.Options.AllFiles || !slices.ContainsFunc(list, hasFiles) {
		return nil
	}
	for _, claim := range list {
		if hasFiles(claim) && !shell.TakesFiles(claim.Command.Run) {
			changed, err := hasOtherCommand(ctx, scope, claim)
			if err != nil {
				return err
			}
			if changed {
				continue
			}
		}
		claim.Files.Since = scope.Target.ChangedSince()
	}
	return nil
}

// hasOtherCommand reports whether a criterion's definition has changed, or anything that its command reaches.
func hasOtherCommand(ctx context.Context, scope *engine.Scope, claim *engine.Claim) (bool, error) {
	since := scope.Target.ChangedSince()
	if len(since) == 0 {
		return false, nil
	}
	before, err := scope.Target.ConfigAt(ctx, since[0])
	if err != nil || !reflect.DeepEqual(before.Criterion(claim.ID), scope.Target.Config.Criterion(claim.ID)) {
		return true, ctx.Err()
	}
	inputs, err := scope.Inputs(&engine.Claim{Command: claim.Command, Paths: claim.Files.Globs})
	if err != nil {
		return false, err
	}
	changes, err := scope.Target.Diff(ctx, since[0])
	return inputs.TouchedBy(changes), err
}

// untried is the reason of a criterion that takes a list and has a new command, but no changed file to run it on.
const untried = "its command has changed, but none of its files"

// earlierCommand returns the command that a criterion had before the change, or nil if it had no other.
func earlierCommand(ctx context.Context, scope *engine.Scope, id string) *config.Command {
	before := priorConfig(ctx, scope)
	if before == nil || before.Criterion(id) == nil || before.Criterion(id).Run == "" {
		return nil
	}
	if reflect.DeepEqual(before.Criterion(id).Command, scope.Target.Config.Criterion(id).Command) {
		return nil
	}
	return &before.Criterion(id).Command
}

// tryOnAllFiles runs the new command of an untried criterion. If it refuses the files and so did the earlier
// command, that only warns, since a list of files is how a linter comes to old code that it would refuse.
func tryOnAllFiles(ctx context.Context, scope *engine.Scope, claim *engine.Claim) (preflight.Result, error) {
	run := func(tried config.Command) (preflight.Result, error) {
		trial := Find(scope.Target.Config.Criteria, claim.ID)
		trial.Command, trial.Level, trial.Vacuous, trial.Rerun = tried, claim.Level, claim.Vacuous, claim.Rerun
		if inputs, err := scope.Inputs(trial); err != nil || inputs.NoFiles {
			return claim.Result(), err
		}
		return GatherOne(ctx, scope, trial)
	}
	result, err := run(claim.Command)
	if err != nil || result.Status.Satisfied() {
		return result, err
	}
	result.Hints = append(result.Hints, "it ran on all its files, since its command has changed")
	if claim.Edits {
		result.Hints = append(result.Hints, fixHint(scope, true))
	}
	if !result.Blocks() || !refuses(result) {
		return result, nil
	}
	control, err := run(*earlierCommand(ctx, scope, claim.ID))
	if control.Status == preflight.Fail && control.ExitCode != nil {
		result.Level = preflight.Warn
		result.Hints = append(result.Hints, "this does not block, since the earlier command does not pass on them either")
	}
	if !control.Cached { // it proves no claim, and could not be replayed
		scope.Store.Remove(control.EvidenceID)
	}
	return result, err
}

// refuses reports whether a command has looked at its files and failed them: it started, and it ended in time.
func refuses(result preflight.Result) bool {
	if result.Status != preflight.Fail || result.ExitCode == nil {
		return false
	}
	return *result.ExitCode != command.ExitNotRunnable && *result.ExitCode != command.ExitNotFound
}

// noticeDeadFiles names the globs that match nothing in the tree, in a manual check and when they are
// written. A hook that said so each time would nag a project that has no such file yet.
func noticeDeadFiles(ctx context.Context, scope *engine.Scope, claim *engine.Claim) error {
	globs, _ := claim.Files.Globs.Split()
	if len(globs) > 0 && (scope.Target.Stage != preflight.Manual || scope.Target.Unasked) {
		before := priorConfig(ctx, scope)
		if before != nil && before.Criterion(claim.ID) != nil {
			wasThere := func(glob string) bool { return slices.Contains(before.Criterion(claim.ID).Files, glob) }
			globs = slices.DeleteFunc(globs, wasThere)
		}
	}
	if len(globs) == 0 {
		return nil
	}
	files, err := scope.Target.Files(ctx)
	dead := slices.DeleteFunc(globs, func(glob string) bool {
		return slices.ContainsFunc(files, func(file git.Entry) bool { return config.Globs{glob}.Match(file.Path) })
	})
	if len(dead) > 0 {
		const deadFiles = "its files name what the tree lacks: %s; globs start at the root, and **/ matches any folder"
		scope.Notice(claimid.Whole(claim.ID), deadFiles, words.List(dead))
	}
	return err
}
