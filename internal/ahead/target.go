package ahead

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/claims/criteria"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/preflight"
)

// isMidway reports whether git is in the middle of bringing in other commits,
// so that the index holds more than the user has staged. A cherry-pick leaves MERGE_MSG too.
func isMidway(repo *git.Repo) bool {
	signs := []string{"MERGE_HEAD", "MERGE_MSG", "SQUASH_MSG", "rebase-merge", "rebase-apply", "sequencer"}
	return slices.ContainsFunc(signs, func(name string) bool { return fsutil.Exists(filepath.Join(repo.GitDir, name)) })
}

// nextPush is what pushing the branch would judge, or nil if there is no branch or no remote.
// Unlike the push hook it goes by the tracking refs alone, since the remote might ask for a password.
func nextPush(ctx context.Context, resolver *subject.Resolver) (*subject.Target, error) {
	repo := resolver.Repo
	head, headErr := repo.Head()
	refs, refsErr := repo.Refs()
	settings, err := repo.Settings()
	remotes := settings.Remotes()
	if err := cmp.Or(headErr, refsErr, err); err != nil || head.Branch == "" || head.Commit == "" || len(remotes) == 0 {
		return nil, err
	}
	target, err := resolver.Head(ctx)
	if err != nil {
		return nil, err
	}
	target.Stage, target.LevelStage = preflight.Push, preflight.Push
	branch := strings.TrimPrefix(string(head.Branch), "refs/heads/")
	remote := cmp.Or(settings.Get("branch."+branch+".pushremote"), settings.Get("remote.pushdefault"),
		settings.Get("branch."+branch+".remote"), "origin")
	if tip, isPushed := refs.Find(git.RefName("refs/remotes/" + remote + "/" + branch)); isPushed {
		target.Base, target.Prior, target.Known, target.BaseErr = tip.ID, tip.ID, []string{tip.ID}, nil
		target.Compared = branch + " against " + remote + "/" + branch
	} else if base, err := target.Branch(); err == nil && !base.IsLocal() {
		target.Prior = target.Base
	}
	return target, nil
}

// asFixed has a run judge the tree that autofix will make of the staged one. It applies nothing.
func asFixed(note func(tree string)) engine.Source {
	return engine.Source{Revise: func(ctx context.Context, scope *engine.Scope) (*subject.Target, error) {
		target := scope.Target
		if !target.Config.Autofix || !target.Staged {
			return nil, nil
		}
		fixed, err := criteria.FixedTree(ctx, scope)
		if err != nil || fixed == target.Tree {
			return nil, err
		}
		note(fixed)
		return target.WithTree(fixed), nil
	}}
}
