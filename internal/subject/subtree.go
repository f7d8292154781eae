package subject

import (
	"context"
	"fmt"

	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/preflight"
)

// subtree is a folder of a commit.
type subtree struct{ commit, folder string }

// subtreeSource finds the commit, HEAD or the base, of which a pushed commit is one
// folder, as git subtree push makes it. The folder lacks the configuration and the
// paths that the rules go by. A tree with rules of its own,
// or with the project's history, has no source.
func (r *Resolver) subtreeSource(ctx context.Context, t *Target, remote *pushRemote) (subtree, error) {
	if t.Config.Blob != "" || t.Commit == t.head.Commit {
		return subtree{}, nil
	}
	base, err := t.Branch()
	if err != nil && !isNoBase(err) {
		return subtree{}, err
	}
	replacesBase := base.Remote == remote.name && t.Ref == "refs/heads/"+base.Branch
	for _, candidate := range []string{t.head.Commit, base.Commit} {
		if candidate == "" || replacesBase {
			continue
		}
		forks, err := r.Repo.MergeBases(ctx, t.Commit, candidate)
		if err != nil || len(forks) > 0 {
			return subtree{}, err
		}
		folder, err := r.Repo.FolderWith(ctx, candidate, t.Tree)
		if err != nil || folder != "" {
			return subtree{candidate, folder}, err
		}
	}
	return subtree{}, nil
}

// inPlaceOfSubtree judges the whole source, as a new branch that may be anywhere on the remote.
func (r *Resolver) inPlaceOfSubtree(
	ctx context.Context, pushed *Target, remote *pushRemote, of subtree,
) (*Target, error) {
	t, err := r.committed(ctx, preflight.Push, pushed.Ref, of.commit)
	if err != nil {
		return nil, err
	}
	err = r.comparePushed(ctx, t, remote, Update{Remote: "the commit", OldHidden: true})
	t.NoBehind = "a folder of it is pushed"
	what := at(git.RefName(t.Ref).Short(), pushed.Commit)
	t.Compared = fmt.Sprintf("%s is the folder %s of %s", what, of.folder, t.Compared)
	return t, err
}
