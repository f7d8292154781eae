package fix

import (
	"context"
	"slices"
	"time"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/claims/criteria"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/store"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/preflight"
)

// Run is preflight fix. Its report says which files it changed, and whether the fixes pass now.
// onDisk finds the files on disk to fix. If it is nil, what is staged is fixed.
func Run(ctx context.Context, repo *git.Repo, options engine.Options, onDisk engine.Resolve) *preflight.Report {
	f := fixer{resolve: onDisk, diskOnly: true, started: time.Now()}
	if onDisk == nil && !options.AllFiles {
		f.resolve = blockedOnDisk(ctx, repo)
	}
	if f.resolve == nil {
		f.resolve, f.diskOnly = stagedOrBranch, false
	}
	head, _ := repo.Head()
	if f.diskOnly && options.Subject.Base == "" {
		options.Subject.Base = head.Commit
	}
	source := criteria.FixSource()
	source.Revise = func(ctx context.Context, scope *engine.Scope) (*subject.Target, error) {
		switch target := scope.Target; {
		case !hasFixes(target.Config.Config):
			const hint = `give one fix = "...", and stage ` + config.FileName
			return nil, &preflight.Error{Message: "no criterion has a fix", Hint: hint}
		case target.BaseErr != nil && !options.AllFiles:
			return nil, target.BaseErr
		}
		revised, err := f.revise(ctx, scope)
		if revised == nil && err == nil && !f.diskOnly {
			err = noticeUnstaged(scope)
		}
		return revised, err
	}
	return engine.Check(ctx, repo, options, f.resolve, source)
}

// stagedOrBranch is what is staged, or else the work of the branch.
func stagedOrBranch(ctx context.Context, r *subject.Resolver) ([]*subject.Target, error) {
	target, err := r.Staged(ctx, preflight.Manual)
	if err == nil && target.IsUnchanged() {
		target, err = r.Head(ctx)
	}
	return []*subject.Target{target}, err
}

// blockedOnDisk finds the files of a git commit -a or git commit PATH that has just been blocked.
// It returns nil unless they are still on disk as they were judged, and are not what is staged.
func blockedOnDisk(ctx context.Context, repo *git.Repo) engine.Resolve {
	const recent = 50
	evidence := store.For(repo)
	records, _ := evidence.List(recent, func(*preflight.Evidence) bool { return true })
	last := slices.IndexFunc(records, func(e *preflight.Evidence) bool {
		return e.Stage == preflight.Commit && e.Status == preflight.Fail
	})
	head, _ := repo.Head()
	if last < 0 || head.Commit == "" || !slices.Equal(records[last].Parents, []string{head.Commit}) {
		return nil
	}
	changes, _ := repo.Diff(ctx, head.Commit, records[last].Tree)
	var partial subject.Partial
	for _, change := range changes {
		partial.Paths = append(partial.Paths, ":(literal)"+change.Path)
	}
	scratch, _ := evidence.Scratch()
	staged, _ := repo.StagedTree(ctx, scratch)
	// Fixes that come later judge what the earlier ones have made, so any of the records may be of the files on disk.
	onDisk, err := repo.PartialTree(ctx, scratch, partial.Paths, false)
	wasBlocked := func(e *preflight.Evidence) bool { return e.Tree == onDisk && e.Status == preflight.Fail }
	if err != nil || !slices.ContainsFunc(records, wasBlocked) {
		return nil
	}
	isUnstaged := func(change git.Change) bool {
		inIndex, _ := repo.Lookup(staged, change.Path)
		there, _ := repo.Lookup(onDisk, change.Path)
		return inIndex != there
	}
	if !slices.ContainsFunc(changes, isUnstaged) {
		return nil
	}
	return engine.One(func(r *subject.Resolver, ctx context.Context) (*subject.Target, error) {
		target, err := r.FromDisk(ctx, partial)
		if err == nil {
			target.Compared = "the files of the commit that was blocked"
		}
		return target, err
	})
}

func noticeUnstaged(scope *engine.Scope) error {
	files, err := scope.Status()
	if slices.ContainsFunc(files, func(file git.FileStatus) bool { return file.Disk == 'M' }) {
		scope.Notice(ID, "no file was changed; for edits that are not staged, run preflight fix --tracked")
	}
	return err
}
