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
func (l *look) judgeDisk(ctx context.Context, a *area) error {
	if a.Repo.Root == "" {
		return nil
	}
	var candidates []candidate
	for _, key := range a.keys {
		r := l.ledger.Files[key]
		then, later := r.split(l.start)
		if len(later) == 0 {
			continue
		}
		c := candidate{key: key, path: a.gitPath(key), now: r.now().content, from: later[0].From, at: r.now().At}
		// Runs on a timer are one window apart, give or take, and each must see what the last did not.
		c.witnessed = r.now().After >= l.start-(l.now-l.start)/10
		c.vague = r.now().Vague && !c.witnessed
		var err error
		if then != nil {
			c.then = then.content
		} else if c.then, err = blobAt(a.Repo, a.line.base(), c.path); err != nil {
			return err
		}
		if c.now.same(c.then) {
			if len(later) > 1 && then != nil && !c.now.absent() && r.Role == work {
				l.excuse(Reverted, key)
			}
			continue
		}
		switch by := l.roleOf(a, c); {
		case by == noise || by == testResult && c.now.absent():
		case by == testResult:
			l.found.TestResults = append(l.found.TestResults, key)
		default:
			candidates = append(candidates, c)
		}
	}
	before := len(l.found.Commits)
	err := l.judgeAll(ctx, a, a.line, candidates)
	l.found.Hollow += len(a.line.recent) - (len(l.found.Commits) - before)
	return err
}

// roleOf may read the file, so it is asked only of one that changed.
func (l *look) roleOf(a *area, c candidate) role {
	r := l.ledger.Files[c.key]
	switch by := l.role(a, c.key); {
	case by != work:
		return by
	case c.now.absent():
	case own.OnDisk(a.Repo.Root, c.path):
		r.Role = noise
	default:
		r.Role = roleByText(c.key, startOf(l.file(c.key)))
	}
	return r.Role
}

// judgeBranches judges the commits of the local branches that are not checked out here.
func (l *look) judgeBranches(ctx context.Context, a *area) error {
	refs, err := a.Repo.Refs()
	tips := refs.Under("refs/heads/").IDs()
	walk := git.Walk{Since: time.Unix(0, l.start), Limit: maxCommits}
	if a.head != "" && a.Repo.Root != "" {
		tips, walk.Not = slices.DeleteFunc(tips, func(tip string) bool { return tip == a.head }), []string{a.head}
	}
	if walk.From = tips; err != nil || len(tips) == 0 {
		return err
	}
	recent, err := a.Repo.DatedCommits(ctx, walk)
	covered := map[string]bool{}
	for _, commit := range recent {
		if covered[commit.ID] || !slices.Contains(tips, commit.ID) {
			continue
		}
		line, err := l.lineageOf(ctx, a, commit.ID)
		if err != nil {
			return err
		}
		for _, below := range line.recent {
			covered[below.ID] = true
		}
		candidates, err := l.branchCandidates(ctx, a, line)
		if err == nil {
			err = l.judgeAll(ctx, a, line, candidates)
		}
		if err != nil {
			return err
		}
	}
	return err
}

func (l *look) branchCandidates(ctx context.Context, a *area, line *lineage) ([]candidate, error) {
	changes, err := a.Repo.Diff(ctx, line.base(), line.tip)
	var candidates []candidate
	for _, change := range changes {
		key, inside := a.keyOf(change.Path)
		c := candidate{key: key, path: change.Path, then: blobOf(change.Old), now: blobOf(change.New)}
		if !inside || c.now.same(c.then) || l.role(a, key) != work || own.InTree(a.Repo, change.New) {
			continue
		}
		// What the checked-out branch has too is judged on disk.
		if here, err := blobAt(a.Repo, a.head, c.path); err != nil {
			return nil, err
		} else if here.same(c.now) && a.Repo.Root != "" {
			continue
		}
		// The commit may be of an edit that lay on disk since before the window.
		if r := l.ledger.Files[key]; r != nil {
			if then, later := r.split(l.start); then != nil && then.same(c.now) {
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

func (l *look) judgeAll(ctx context.Context, a *area, line *lineage, candidates []candidate) error {
	for _, commit := range line.recent {
		if id := git.Short(commit.ID); commit.Committed.UnixNano() > l.now+int64(skew) && !slices.Contains(l.found.Postdated, id) {
			l.found.Postdated = append(l.found.Postdated, id)
		}
	}
	candidates, err := l.withoutMoves(a, line, candidates)
	if err != nil {
		return err
	}
	var paths, tips []string
	for _, c := range candidates {
		if paths = append(paths, c.path); c.formerly != "" {
			paths = append(paths, c.formerly)
		}
		if c.from != "" && !slices.Contains(tips, c.from) {
			tips = append(tips, c.from)
		}
	}
	h, err := l.historyOf(ctx, a, line, paths, tips)
	if err != nil {
		return err
	}
	listed, counted := map[string]bool{}, map[string]candidate{}
	for _, delta := range l.found.Deltas {
		listed[delta.Path] = true
	}
	for _, c := range candidates {
		delta, why, err := l.judge(ctx, a, h, c)
		switch {
		case err != nil || ctx.Err() != nil:
			return errors.Join(err, ctx.Err())
		case why != "":
			l.excuse(why, c.key)
			continue
		case !listed[c.key]:
			delta.Guessed = !c.witnessed && !h.committed[c.path]
			l.found.Deltas = append(l.found.Deltas, delta)
		}
		counted[c.path] = c
	}
	return l.listCommits(ctx, a, h, counted)
}

// listCommits names the commits that themselves hold some of what was counted.
func (l *look) listCommits(ctx context.Context, a *area, h *history, counted map[string]candidate) error {
	for _, commit := range h.recent {
		if len(commit.Parents) > 1 || h.ages[commit.ID] == old || slices.ContainsFunc(l.found.Commits, func(c Commit) bool { return c.ID == commit.ID }) {
			continue
		}
		for _, change := range h.patches[commit.ID] {
			whole, isCounted := counted[change.Path]
			c := candidate{path: change.Path, then: blobOf(change.Old), now: blobOf(change.New), witnessed: whole.witnessed}
			if c.then.absent() && whole.formerly != "" {
				c.then, c.formerly = whole.then, whole.formerly
			}
			if !isCounted || c.now.same(whole.then) || c.now.same(c.then) {
				continue
			}
			if _, why, err := l.judge(ctx, a, h, c); err != nil {
				return err
			} else if why == "" {
				l.found.Commits = append(l.found.Commits, Commit{commit.ID, commit.Subject, commit.Committed})
				break
			}
		}
	}
	return nil
}
