package changes

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/own"
)

// judgeDisk judges the files on disk, whether they are committed or not.
func (f *finder) judgeDisk(ctx context.Context, a *area) error {
	if a.Repo.Root == "" {
		return nil
	}
	var candidates []candidate
	for _, key := range a.keys {
		r := f.ledger.Files[key]
		then, later := r.split(f.start)
		if len(later) == 0 {
			continue
		}
		c := candidate{key: key, path: a.gitPath(key), now: r.now().content, from: later[0].From, at: r.now().At}
		// Runs on a timer are about one window apart, so allow the last check to be a tenth earlier.
		c.observed = r.now().After >= f.start-(f.now-f.start)/10
		c.vague = r.now().Vague && !c.observed
		if then != nil {
			c.then = then.content
		} else if blob, err := blobAt(a.Repo, a.branch.base(), c.path); err == nil {
			c.then = blob
		} else {
			return err
		}
		if c.now.same(c.then) {
			if len(later) > 1 && then != nil && !c.now.absent() && r.Role == work {
				f.exclude(Reverted, key)
			}
			continue
		}
		by := f.roleOf(a, c)
		switch {
		case by == noise || by == testResult && c.now.absent():
		case by == testResult:
			f.found.TestResults = append(f.found.TestResults, key)
		default:
			candidates = append(candidates, c)
		}
	}
	before := len(f.found.Commits)
	err := f.judgeAll(ctx, a, a.branch, candidates)
	f.found.EmptyCommits += len(a.branch.recent) - (len(f.found.Commits) - before)
	return err
}

// roleOf may read the file, so it is asked only of one that changed.
func (f *finder) roleOf(a *area, c candidate) role {
	if by := f.role(a, c.key); by != work {
		return by
	}
	r := f.ledger.Files[c.key]
	switch {
	case c.now.absent():
	case own.OnDisk(a.Repo.Root, c.path):
		r.Role = noise
	default:
		r.Role = roleByText(c.key, startOf(f.file(c.key)))
	}
	return r.Role
}

// judgeBranches judges the commits of the local branches that are not checked out here.
func (f *finder) judgeBranches(ctx context.Context, a *area) error {
	refs, err := a.Repo.Refs()
	tips := refs.Under("refs/heads/").IDs()
	walk := git.Walk{Since: time.Unix(0, f.start), Limit: maxCommits}
	if a.head != "" && a.Repo.Root != "" {
		tips = slices.DeleteFunc(tips, func(tip string) bool { return tip == a.head })
		walk.Not = []string{a.head}
	}
	walk.From = tips
	if err != nil || len(tips) == 0 {
		return err
	}
	recent, err := a.Repo.DatedCommits(ctx, walk)
	covered := map[string]bool{}
	for _, commit := range recent {
		if covered[commit.ID] || !slices.Contains(tips, commit.ID) {
			continue
		}
		branch, err := f.timelineOf(ctx, a, commit.ID)
		if err != nil {
			return err
		}
		for _, below := range branch.recent {
			covered[below.ID] = true
		}
		candidates, err := f.branchCandidates(ctx, a, branch)
		if err == nil {
			err = f.judgeAll(ctx, a, branch, candidates)
		}
		if err != nil {
			return err
		}
	}
	return err
}

func (f *finder) branchCandidates(ctx context.Context, a *area, branch *timeline) ([]candidate, error) {
	changes, err := a.Repo.Diff(ctx, branch.base(), branch.tip)
	var candidates []candidate
	for _, change := range changes {
		key, inside := a.keyOf(change.Path)
		c := candidate{key: key, path: change.Path, then: blobOf(change.Old), now: blobOf(change.New)}
		if !inside || c.now.same(c.then) || f.role(a, key) != work || own.InTree(a.Repo, change.New) {
			continue
		}
		// What the checked-out branch has too is judged on disk.
		if here, err := blobAt(a.Repo, a.head, c.path); err != nil {
			return nil, err
		} else if here.same(c.now) && a.Repo.Root != "" {
			continue
		}
		// The commit may be of an edit that lay on disk since before the window.
		if r := f.ledger.Files[key]; r != nil {
			if then, later := r.split(f.start); then != nil && then.same(c.now) {
				continue
			} else if then != nil && len(later) > 0 {
				committed, _ := blobAt(a.Repo, later[0].From, c.path)
				c.carried = [][2]content{{committed, then.content}, {c.then, then.content}}
			}
		}
		candidates = append(candidates, c)
	}
	return candidates, err
}

func (f *finder) judgeAll(ctx context.Context, a *area, branch *timeline, candidates []candidate) error {
	for _, commit := range branch.recent {
		id := git.Short(commit.ID)
		if commit.Committed.UnixNano() > f.now+int64(skew) && !slices.Contains(f.found.Postdated, id) {
			f.found.Postdated = append(f.found.Postdated, id)
		}
	}
	candidates, err := f.withoutMoves(a, branch, candidates)
	if err != nil {
		return err
	}
	var paths, tips []string
	for _, c := range candidates {
		paths = append(paths, c.path)
		if c.oldPath != "" {
			paths = append(paths, c.oldPath)
		}
		if c.from != "" && !slices.Contains(tips, c.from) {
			tips = append(tips, c.from)
		}
	}
	h, err := f.historyOf(ctx, a, branch, paths, tips)
	if err != nil {
		return err
	}
	listed, counted := map[string]bool{}, map[string]candidate{}
	for _, delta := range f.found.Deltas {
		listed[delta.Path] = true
	}
	for _, c := range candidates {
		delta, why, err := f.judge(ctx, a, h, c)
		switch {
		case err != nil || ctx.Err() != nil:
			return errors.Join(err, ctx.Err())
		case why != "":
			f.exclude(why, c.key)
			continue
		case !listed[c.key]:
			delta.Guessed = !c.observed && !h.committed[c.path]
			f.found.Deltas = append(f.found.Deltas, delta)
		}
		counted[c.path] = c
	}
	return f.listCommits(ctx, a, h, counted)
}

// listCommits names the commits that themselves hold some of what was counted.
func (f *finder) listCommits(ctx context.Context, a *area, h *history, counted map[string]candidate) error {
	for _, commit := range h.branch.recent {
		listed := slices.ContainsFunc(f.found.Commits, func(c Commit) bool { return c.ID == commit.ID })
		if listed || len(commit.Parents) > 1 || h.ages[commit.ID] == old {
			continue
		}
		for _, change := range h.patches[commit.ID] {
			whole, isCounted := counted[change.Path]
			c := candidate{
				path: change.Path, then: blobOf(change.Old), now: blobOf(change.New), observed: whole.observed,
			}
			if c.then.absent() && whole.oldPath != "" {
				c.then, c.oldPath = whole.then, whole.oldPath
			}
			if !isCounted || c.now.same(whole.then) || c.now.same(c.then) {
				continue
			}
			if _, why, err := f.judge(ctx, a, h, c); err != nil {
				return err
			} else if why == "" {
				f.found.Commits = append(f.found.Commits, Commit{commit.ID, commit.Subject, commit.Committed})
				break
			}
		}
	}
	return nil
}
