package subject

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/preflight/preflight/internal/git"
)

// pushRemote is the remote that is pushed to. Its tracking refs are no proof of what it has: a branch
// may have been deleted or rewritten, or the URL changed. So it is asked, once, where that matters.
type pushRemote struct {
	repo *git.Repo
	name string
	// heads is the remote's answer: its tips by the names of their branches. It is nil if there is none.
	heads    func() map[string]string
	branches func() (remoteBranches, error)
	// others are the logs of the tracking refs of other remotes.
	others func() (*git.TrackingLogs, error)
}

// remoteBranches is what has become of the branches that we track, by their tracking refs.
// One that is gone is in neither map.
type remoteBranches struct {
	// tips are the remote's tips, where this clone has them.
	tips map[git.RefName]string
	// unknown holds the branches whose tip is not here, or all if the remote did not answer.
	unknown  map[git.RefName]bool
	answered bool
}

func (r *Resolver) newPushRemote(ctx context.Context, push Push) *pushRemote {
	remote := &pushRemote{repo: r.Repo, name: push.Remote}
	remote.heads = sync.OnceValue(func() map[string]string { return remote.ask(ctx, push.URL) })
	remote.branches = sync.OnceValues(func() (remoteBranches, error) { return remote.trackedBranches(ctx) })
	remote.others = sync.OnceValues(func() (*git.TrackingLogs, error) {
		refs, err := r.Repo.Refs()
		if err != nil {
			return nil, err
		}
		others := slices.DeleteFunc(refs.Under("refs/remotes/"), func(ref git.Ref) bool {
			_, isPushedTo := remote.branchOf(ref.Name)
			return isPushedTo
		})
		return r.Repo.TrackingLogs(ctx, others)
	})
	return remote
}

func (p *pushRemote) tracking(branch string) git.RefName {
	return plumbing.NewRemoteReferenceName(p.name, branch)
}

func (p *pushRemote) branchOf(tracking git.RefName) (branch string, ok bool) {
	return strings.CutPrefix(string(tracking), string(p.tracking("")))
}

func (p *pushRemote) ask(ctx context.Context, url string) map[string]string {
	settings, err := p.repo.Settings()
	if err != nil || settings.Get("preflight.askremote") == "false" {
		return nil
	}
	heads, _ := p.repo.RemoteBranches(ctx, p.name, url)
	return heads
}

func (p *pushRemote) trackedBranches(ctx context.Context) (remoteBranches, error) {
	found := remoteBranches{tips: map[git.RefName]string{}, unknown: map[git.RefName]bool{}}
	refs, err := p.repo.Refs()
	tracked := refs.Under(string(p.tracking("")))
	if err != nil || len(tracked) == 0 {
		return found, err
	}
	theirs := p.heads()
	found.answered = theirs != nil
	present, err := p.repo.Present(ctx, slices.Collect(maps.Values(theirs)))
	slices.Sort(present)
	for _, ref := range tracked {
		branch, _ := p.branchOf(ref.Name)
		tip, exists := theirs[branch]
		_, isHere := slices.BinarySearch(present, tip)
		if isHere {
			found.tips[ref.Name] = tip
		} else if exists || !found.answered {
			found.unknown[ref.Name] = true
		}
	}
	return found, err
}

// published returns the ref that stands for as much of a local base as the remote has. It has no ID if that is
// nothing. Only where the remote may have the branch, and nothing says how much of it, is that the whole base.
func (p *pushRemote) published(base Base, refs git.Refs) git.Ref {
	if tracked, found := refs.Find(p.tracking(base.Branch)); found {
		return tracked
	}
	heads := p.heads()
	tip, exists := heads[base.Branch]
	if heads != nil && !exists {
		return git.Ref{}
	}
	if exists {
		tip, _ = p.repo.Resolve(tip + "^{commit}")
	}
	return git.Ref{ID: cmp.Or(tip, base.Commit)}
}

// confirm returns a commit of the base branch, or "" if that is this remote's branch and may no longer hold it.
func (p *pushRemote) confirm(ctx context.Context, base Base, commit string) (string, error) {
	if base.Remote != p.name {
		return commit, nil
	}
	branches, err := p.branches()
	tip := branches.tips[base.tracking()]
	if err != nil || tip == "" {
		return "", err
	}
	forks, err := p.repo.MergeBases(ctx, commit, tip)
	if !slices.Contains(forks, commit) {
		return "", err
	}
	return commit, nil
}

// pushHistory is the history that one pushed ref need not answer for.
type pushHistory struct {
	remote *pushRemote
	// old holds the remote's tip of the ref, if git named one that is here.
	old []string
	// tracking are the refs that count, if they are still true.
	tracking git.Refs
	// base and own are the tracking refs of the base branch and of the pushed one.
	base, own git.RefName
}

// trusted lists the commits of the history. Those of other remotes count as they were fetched, less
// what we pushed there ourselves, since a push must not contact a host that it was not sent to.
func (h pushHistory) trusted(ctx context.Context) ([]string, error) {
	branches, err := h.remote.branches()
	var commits []string
	var elsewhere []git.RefName
	for _, ref := range h.tracking {
		_, isPushedTo := h.remote.branchOf(ref.Name)
		// These two move all the time. Without them, a push would answer for the whole project.
		isAssumed := branches.unknown[ref.Name] && (ref.Name == h.base || ref.Name == h.own)
		switch {
		case isPushedTo && !isAssumed:
			commits = append(commits, branches.tips[ref.Name])
		case isPushedTo || ref.Name == h.base:
			commits = append(commits, ref.ID)
		default:
			elsewhere = append(elsewhere, ref.Name)
		}
	}
	commits = distinct(append(commits, h.old...)...)
	if err != nil || len(elsewhere) == 0 {
		return commits, err
	}
	logs, err := h.remote.others()
	if err != nil {
		return nil, err
	}
	fetched, err := logs.AsFetched(ctx, commits)
	for _, name := range elsewhere {
		ref, _ := fetched.Find(name)
		commits = append(commits, ref.ID)
	}
	return distinct(commits...), err
}

// brought lists the commits that a target adds to the history.
func (h pushHistory) brought(ctx context.Context, t *Target) (git.Range, error) {
	repo := h.remote.repo
	assumed, err := repo.Range(ctx, t.Commit, append(h.tracking.IDs(), h.old...))
	// The usual push builds on the remote's tip alone, and needs no answer from it.
	onOldAlone := len(assumed.Commits) > 0 && slices.Equal(assumed.Boundary, h.old)
	if err != nil || onOldAlone {
		return assumed, err
	}
	trusted, err := h.trusted(ctx)
	if err != nil {
		return git.Range{}, err
	}
	confirmed, err := repo.Range(ctx, t.Commit, trusted)
	branches, _ := h.remote.branches()
	name := h.remote.name
	untilFetched := " until you run git fetch " + name
	switch {
	case len(branches.unknown) == 0:
	case !branches.answered:
		t.Unconfirmed = name + " has not said what it has, so only the base branch and this one count, as last fetched"
	case branches.unknown[h.own]:
		t.Unconfirmed = "this branch has moved on " + name + ", and counts as last fetched" + untilFetched
	case len(confirmed.Commits) > len(assumed.Commits):
		t.Unconfirmed = "branches of " + name + " have moved, so their lines count as new" + untilFetched
	}
	return confirmed, err
}
