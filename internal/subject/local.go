package subject

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/preflight"
)

const notHead = "the checked-out branch is not what is judged"

// Staged is the tree that git commit would record, compared with its parents.
func (r *Resolver) Staged(ctx context.Context, stage preflight.Stage) (*Target, error) {
	t, err := r.written(ctx, stage, r.Repo.StagedTree)
	if err != nil {
		return nil, err
	}
	t.Staged = true
	t.LevelStage = preflight.Commit
	t.Selector = []string{"--staged"}
	if r.Repo.TemporaryIndex() {
		t.Selector = Partial{}.Selector() // that index is gone by the time of a rerun
	}
	if r.Base != "" && stage == preflight.Manual {
		return t, r.againstBase(ctx, t, "the staged tree")
	}
	t.againstParents("the staged tree")
	return t, nil
}

// Amend makes a staged tree take the place of HEAD, so that the criteria answer for HEAD's change too.
func (t *Target) Amend() error {
	if t.Prior == "" {
		return nil
	}
	head, err := t.repo.Commit(t.Prior)
	t.Prior = ""
	if len(head.Parents) > 0 {
		t.Prior = head.Parents[0]
	}
	return err
}

// KeepsAuthorDate reports whether the commit being made has the author date of HEAD, as an amend does.
func (t *Target) KeepsAuthorDate() bool {
	head, err := t.repo.Commit("HEAD")
	return err == nil && t.repo.Env.Get("GIT_AUTHOR_DATE") == "@"+head.Authored
}

// IsUnchanged reports whether an uncommitted tree is that of its only parent.
func (t *Target) IsUnchanged() bool { return len(t.Parents) == 1 && t.treeOf(t.Parents[0]) == t.Tree }

// StagedBranch is the staged tree compared with the base branch, or HEAD if nothing is staged.
func (r *Resolver) StagedBranch(ctx context.Context) (*Target, error) {
	t, err := r.Staged(ctx, preflight.Manual)
	if err != nil || len(t.Parents) == 0 {
		return t, err
	}
	if t.treeOf(t.Parents[0]) == t.Tree {
		return r.Head(ctx)
	}
	t.Known, t.Base = nil, ""
	return t, r.againstBase(ctx, t, "the staged tree")
}

// Worktree is all that is on disk and not ignored, compared with the base branch.
func (r *Resolver) Worktree(ctx context.Context) (*Target, error) {
	t, err := r.written(ctx, preflight.Manual, r.Repo.WorkingTree)
	if err != nil {
		return nil, err
	}
	t.NoWorkspace = "the files on disk are what is judged"
	t.Selector = []string{"--worktree"}
	return t, r.againstBase(ctx, t, "the working tree")
}

// Head is the checked-out commit compared with the base branch. Before the
// first commit it is the staged tree.
func (r *Resolver) Head(ctx context.Context) (*Target, error) {
	head, err := r.Repo.Head()
	if err != nil {
		return nil, err
	}
	if head.Commit == "" {
		t, err := r.Staged(ctx, preflight.Manual)
		if err == nil {
			t.LevelStage = preflight.Manual
			t.Selector = nil
		}
		return t, err
	}
	ref := cmp.Or(head.Branch, "HEAD")
	t, err := r.committed(ctx, preflight.Manual, string(ref), head.Commit)
	if err != nil {
		return nil, err
	}
	t.NoWorkspace = ""
	t.Selector = nil
	if head.Branch == "" {
		t.NoBehind = "HEAD is detached"
	}
	return t, r.againstBase(ctx, t, at(ref.Short(), head.Commit))
}

// Rev is a commit compared with the base branch, or a bare tree compared with HEAD.
func (r *Resolver) Rev(ctx context.Context, rev string) (*Target, error) {
	object, err := r.Repo.Resolve(rev)
	if err != nil || object == "" {
		return nil, cmp.Or[error](err, unknownRevision("--rev", rev))
	}
	commit, err := r.localCommit(object)
	if err != nil {
		return nil, err
	}
	if commit == "" {
		return r.bareTree(ctx, rev, object)
	}
	ref := cmp.Or(string(r.Repo.FullName(ctx, rev)), rev)
	t, err := r.committed(ctx, preflight.Manual, ref, commit)
	if err != nil {
		return nil, err
	}
	t.NoBehind = "a revision was named"
	t.Selector = []string{"--rev", rev}
	return t, r.againstBase(ctx, t, at(rev, commit))
}

func (r *Resolver) bareTree(ctx context.Context, rev, object string) (*Target, error) {
	tree, err := r.Repo.Resolve(object + "^{tree}")
	if err != nil || tree == "" {
		return nil, cmp.Or[error](err, unknownRevision("--rev", rev))
	}
	t, err := r.uncommitted(ctx, preflight.Manual, tree)
	if err == nil {
		t.NoWorkspace, t.NoBehind = notHead, "a tree was named"
		t.Selector = []string{"--rev", rev}
		t.againstParents("the tree " + git.Short(tree))
	}
	return t, err
}

func (r *Resolver) committed(ctx context.Context, stage preflight.Stage, ref, id string) (*Target, error) {
	commit, err := r.Repo.Commit(id)
	if err != nil {
		return nil, err
	}
	t, err := r.newTarget(ctx, stage, preflight.Subject{Ref: ref, Commit: commit.ID, Tree: commit.Tree})
	if err == nil {
		t.commit = commit
		t.NoWorkspace = notHead
		t.Selector = []string{"--rev", git.Short(commit.ID)}
	}
	return t, err
}

type treeWriter func(ctx context.Context, scratch string) (tree string, err error)

func (r *Resolver) written(ctx context.Context, stage preflight.Stage, write treeWriter) (*Target, error) {
	scratch, err := r.Scratch()
	if err != nil {
		return nil, err
	}
	tree, err := write(ctx, scratch)
	if err != nil {
		return nil, err
	}
	return r.uncommitted(ctx, stage, tree)
}

func (r *Resolver) uncommitted(ctx context.Context, stage preflight.Stage, tree string) (*Target, error) {
	t, err := r.newTarget(ctx, stage, preflight.Subject{Tree: tree})
	if err != nil {
		return nil, err
	}
	t.Parents, err = r.Repo.MergeHeads()
	if t.head.Commit == "" {
		t.NoBehind = "there is no commit yet"
		return t, err
	}
	t.Parents = slices.Insert(t.Parents, 0, t.head.Commit)
	if t.head.Branch == "" {
		t.NoBehind = "HEAD is detached"
	}
	return t, err
}

func (t *Target) againstParents(what string) {
	t.Known, t.Peers = t.Parents, t.basePeer
	if len(t.Parents) == 0 {
		t.Compared = what + "; there is no commit yet, so all of it is new"
		return
	}
	t.Base = t.Parents[0]
	if t.Stage != preflight.Manual {
		t.Prior = t.Base
	}
	t.Compared = what + " against " + at("HEAD", t.Base)
	for _, parent := range t.Parents[1:] {
		t.Compared += " and " + git.Short(parent)
	}
}

// againstBase compares a target with its merge base. A base that cannot be
// found is no error yet, since the checks that were asked for may need none.
func (r *Resolver) againstBase(ctx context.Context, t *Target, what string) error {
	if len(t.Tips()) == 0 {
		t.againstParents(what)
		return nil
	}
	err := r.compareWithBase(ctx, t, what)
	if isNoBase(err) {
		t.BaseErr = err
		t.Compared = what + ", with no base"
		return nil
	}
	return err
}

func (r *Resolver) compareWithBase(ctx context.Context, t *Target, what string) error {
	base, err := t.Branch()
	if err != nil {
		return err
	}
	tip := t.Tips()[0]
	forks, err := r.Repo.MergeBases(ctx, tip, base.Commit)
	if err != nil {
		return err
	}
	branch := git.RefName(t.Ref)
	if t.Commit == "" {
		branch = t.head.Branch
	}
	contained := slices.Contains(forks, tip)
	switch {
	case base.IsLocal() && contained && (!branch.IsBranch() || string(branch) == "refs/heads/"+base.Branch):
		return r.againstFirstParent(t, what)
	case len(forks) == 0 && r.Repo.Shallow:
		return noBase(fmt.Sprintf("this shallow clone lacks the commit where %s and %s part", what, base.Name),
			"run git fetch --unshallow, or name a commit that is here with --base REF")
	case len(forks) == 0:
		t.Compared = fmt.Sprintf("%s, which shares no history with %s, so all of it is new", what, base.Name)
		t.NoBehind = "it shares no history with " + base.Name
		return nil
	}
	t.Base, t.Known, t.Peers = forks[0], forks, t.basePeer
	t.Compared = what + " against " + at(base.Name, t.Base)
	if t.Base != base.Commit {
		t.Compared = fmt.Sprintf("%s against its merge base with %s", what, at(base.Name, t.Base))
	}
	if contained && t.Commit != "" {
		t.NothingNew = "nothing new: " + base.Name + " has this commit"
		t.Compared += ": nothing new"
	}
	return nil
}

// againstFirstParent is for work on a local base branch, which has no other base than its own past.
func (r *Resolver) againstFirstParent(t *Target, what string) (err error) {
	if t.Commit == "" {
		t.againstParents(what)
		return nil
	}
	if len(t.commit.Parents) == 0 {
		t.Compared = what + ", a first commit, so all of it is new"
		return nil
	}
	t.Base, err = r.Repo.Resolve(t.commit.Parents[0])
	if err == nil && t.Base == "" {
		return noBase("this shallow clone lacks the parent of "+what,
			"run git fetch --deepen=1, or name a commit that is here with --base REF")
	}
	t.Known = []string{t.Base}
	t.Compared = what + " against " + at("its first parent", t.Base)
	return err
}
