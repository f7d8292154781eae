package criteria

import (
	"context"
	"reflect"
	"slices"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// limitToChanges gives lists only the changed files. Each claim is told, since its replay runs its needs too.
// One that takes no list and whose definition has changed is left to run, as any other criterion would.
func limitToChanges(ctx context.Context, scope *engine.Scope, list []*engine.Claim) {
	hasFiles := func(claim *engine.Claim) bool { return len(claim.Files.Globs) > 0 }
	if scope.Options.AllFiles || !slices.ContainsFunc(list, hasFiles) {
		return
	}
	for _, claim := range list {
		if !hasFiles(claim) || shell.TakesFiles(claim.Command.Run) || !isRedefined(ctx, scope, claim) {
			claim.Files.Since = scope.Target.ChangedSince()
		}
	}
}

func isRedefined(ctx context.Context, scope *engine.Scope, claim *engine.Claim) bool {
	before := priorConfig(ctx, scope)
	return before != nil && !reflect.DeepEqual(before.Criterion(claim.ID), scope.Target.Config.Criterion(claim.ID))
}

// noticeUntried says that a changed criterion has had no file to run on. Giving it all
// files would block the commit that brings a new linter to old code.
func noticeUntried(ctx context.Context, scope *engine.Scope, claim *engine.Claim) {
	if isRedefined(ctx, scope, claim) && priorConfig(ctx, scope).Criterion(claim.ID) != nil {
		id := claimid.Whole(claim.ID)
		try := shell.Join("preflight", "check", "--all-files", "--only", id)
		scope.Notice(id, "its definition has changed, but none of its files; to try it, run %s", try)
	}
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
