package changes

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/preflight/preflight/internal/git"
)

// maxCommits bounds each walk of history, and maxPaths the paths on one command line.
const (
	maxCommits = 5000
	maxPaths   = 100
)

// timeline is the history of a tip, cut at the start of the window.
type timeline struct {
	tip string
	// recent are the commits that carry a date in the window or later, newest first.
	recent []git.Dated
	// bases are the older commits on which they stand, that of the first parents first.
	bases []string
}

func (t *timeline) base() string {
	if len(t.bases) == 0 {
		return ""
	}
	return t.bases[0]
}

func (f *finder) timelineOf(ctx context.Context, a *area, tip string) (*timeline, error) {
	branch := &timeline{tip: tip}
	if tip == "" {
		return branch, nil
	}
	walk := git.Walk{From: []string{tip}, Since: time.Unix(0, f.start), Limit: maxCommits}
	recent, err := a.Repo.DatedCommits(ctx, walk)
	parents := map[string][]string{}
	for _, commit := range recent {
		// The first commit of a shallow clone would seem to add every file.
		if len(commit.Parents) > 0 || !a.Repo.Shallow {
			branch.recent = append(branch.recent, commit)
			parents[commit.ID] = commit.Parents
		}
	}
	visited := map[string]bool{}
	for stack := []string{tip}; len(stack) > 0; {
		id := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if below, isRecent := parents[id]; !visited[id] && !isRecent {
			branch.bases = append(branch.bases, id)
		} else if !visited[id] {
			for _, parent := range slices.Backward(below) {
				stack = append(stack, parent)
			}
		}
		visited[id] = true
	}
	return branch, err
}

// age is what a commit's dates say of its content.
type age int

const (
	fresh age = iota
	old
	postdated
)

// history is what git knows about some files of a branch.
type history struct {
	branch  *timeline
	ages    map[string]age
	patches map[string][]git.Change
	// older holds, by path, the edits from before the window that the base lacks: those of
	// other branches, of stashes, and of the commits that a rebase or an amend replaced.
	older map[string][]olderEdit
	// orphanEdits are such edits to files that are gone, which a rebase may have carried into a renamed file.
	orphanEdits []olderEdit
	// committed holds the paths that a fresh commit changed.
	committed map[string]bool
	forks     map[string]string
}

// fork returns where a commit's history leaves that of the base, or else the commit itself.
func (h *history) fork(ctx context.Context, a *area, commit string) string {
	if h.forks[commit] == "" {
		bases, _ := a.Repo.MergeBases(ctx, commit, h.branch.base())
		h.forks[commit] = append(bases, commit)[0]
	}
	return h.forks[commit]
}

type olderEdit struct {
	git.Change
	age age
}

// historyOf also consults the commits in tips, which git may no longer list.
func (f *finder) historyOf(ctx context.Context, a *area, branch *timeline, paths, tips []string) (*history, error) {
	h := &history{
		branch: branch, older: map[string][]olderEdit{}, committed: map[string]bool{}, forks: map[string]string{},
	}
	if branch.tip == "" || len(paths) == 0 {
		return h, nil
	}
	others, err := a.Repo.DatedCommits(ctx, git.Walk{
		From:       slices.Concat(tips, f.ledger.Repos[a.key].Stashes, []string{"ORIG_HEAD"}),
		Not:        branch.bases[:min(1, len(branch.bases))],
		Everything: true,
		Limit:      maxCommits,
	})
	if err != nil {
		return nil, err
	}
	commits := slices.Concat(branch.recent, others)
	if len(commits) == 0 {
		return h, nil
	}
	slices.SortStableFunc(commits, func(a, b git.Dated) int { return strings.Compare(a.ID, b.ID) })
	commits = slices.CompactFunc(commits, func(a, b git.Dated) bool { return a.ID == b.ID })
	h.ages, err = f.ages(ctx, a, commits)
	if err != nil {
		return nil, err
	}
	var whole []string
	if a.folder != "" {
		whole = []string{a.folder}
	}
	if len(paths) > maxPaths {
		paths = whole
	}
	h.patches, err = a.Repo.Patches(ctx, commits, paths)
	if err != nil {
		return nil, err
	}
	origins := map[string]bool{}
	for _, commit := range branch.recent {
		origins[commit.Origin] = true
		for _, change := range h.patches[commit.ID] {
			h.committed[change.Path] = h.committed[change.Path] || h.ages[commit.ID] == fresh
		}
	}
	var originals []git.Dated
	for _, commit := range commits {
		if h.ages[commit.ID] == old && origins[commit.Origin] {
			originals = append(originals, commit)
		}
		for _, change := range h.patches[commit.ID] {
			if h.ages[commit.ID] != fresh {
				h.older[change.Path] = append(h.older[change.Path], olderEdit{change, h.ages[commit.ID]})
			}
		}
	}
	return h, h.findOrphanEdits(ctx, a, originals, whole)
}

func (h *history) findOrphanEdits(ctx context.Context, a *area, originals []git.Dated, folder []string) error {
	patches, err := a.Repo.Patches(ctx, originals, folder)
	for _, patch := range patches {
		for _, change := range patch {
			if entry, err := a.Repo.Lookup(h.branch.tip, change.Path); err == nil &&
				entry.ID == "" && change.New.ID != "" {
				h.orphanEdits = append(h.orphanEdits, olderEdit{change, old})
			}
		}
	}
	return err
}

func (f *finder) ages(ctx context.Context, a *area, commits []git.Dated) (map[string]age, error) {
	log, err := a.Repo.Reflog(ctx, "HEAD", maxCommits)
	madeHere := map[string]bool{}
	for _, entry := range log {
		madeHere[entry.ID] = madeHere[entry.ID] || strings.HasPrefix(entry.Message, "commit")
	}
	start := time.Unix(0, f.start).Truncate(time.Second)
	// An amend keeps the author date, so an old one does not prove old content. It counts
	// only if there is no original commit to compare with, and the commit was not made here.
	doubted := map[string]bool{}
	for _, commit := range commits {
		if commit.Committed.Before(start) || madeHere[commit.ID] {
			doubted[commit.Origin] = true
		}
	}
	ages := make(map[string]age, len(commits))
	for _, commit := range commits {
		switch {
		case commit.Committed.After(time.Unix(0, f.now).Add(skew)):
			ages[commit.ID] = postdated
		case commit.Committed.Before(start), commit.Authored.Before(start) && !doubted[commit.Origin]:
			ages[commit.ID] = old
		default:
			ages[commit.ID] = fresh
		}
	}
	return ages, err
}

// blobAt returns what a commit has at a path. There is nothing in the commit "".
func blobAt(repo *git.Repo, commit, path string) (content, error) {
	if commit == "" {
		return content{}, nil
	}
	entry, err := repo.Lookup(commit, path)
	return blobOf(entry), err
}

func blobOf(entry git.Entry) content {
	if !entry.IsFile() && !entry.IsSymlink() {
		return content{}
	}
	return content{Blob: entry.ID}
}
