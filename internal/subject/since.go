package subject

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/preflight"
)

// Start is how a working tree stood before some work. Its zero value says that this is not known.
type Start struct {
	// Tree holds the files on disk.
	Tree string `json:"tree"`
	// Commit is HEAD, or empty before the first commit.
	Commit string      `json:"commit"`
	Branch git.RefName `json:"branch"`
	// BaseTip is the base branch's commit, if there was one.
	BaseTip string `json:"base_tip"`
}

// Work is what has been done in a working tree since a start, committed or not.
type Work struct {
	// Now is the start of any later work.
	Now Start
	// Rules holds the revisions whose configurations it must satisfy. It is empty if nothing has changed.
	Rules []string

	// known holds the commits whose lines are not new. It is compared with the first.
	known []string
	peers []string
	// started is the tree of the start, if that is known.
	started string
}

// Now notes how the working tree stands.
func (r *Resolver) Now(ctx context.Context) (Start, error) {
	now, _, err := r.now(ctx)
	return now, err
}

func (r *Resolver) now(ctx context.Context) (Start, Base, error) {
	scratch, err := r.Scratch()
	if err != nil {
		return Start{}, Base{}, err
	}
	tree, err := r.Repo.WorkingTree(ctx, scratch)
	if err != nil {
		return Start{}, Base{}, err
	}
	head, err := r.Repo.Head()
	if err != nil || head.Commit == "" {
		return Start{Tree: tree, Branch: head.Branch}, Base{}, err
	}
	configured := ""
	if source, err := ReadConfig(ctx, r.Repo, head.Commit); err == nil { // judging reports a fault in it
		configured = source.Base
	}
	base, err := r.bindingBase(ctx, configured, "")
	if err == nil && base.Commit == "" {
		base, err = r.FindBase(ctx, configured)
	}
	if isNoBase(err) {
		err = nil
	}
	return Start{Tree: tree, Commit: head.Commit, Branch: head.Branch, BaseTip: base.Commit}, base, err
}

// WorkSince compares the working tree with a start. Without one, the branch's whole work counts.
func (r *Resolver) WorkSince(ctx context.Context, start Start) (*Work, error) {
	now, base, err := r.now(ctx)
	work := &Work{Now: now}
	if err != nil || now.Tree == start.Tree {
		return work, err
	}
	if start == (Start{}) || r.lacks(start.Commit) {
		start = Start{Commit: cmp.Or(now.BaseTip, now.Commit), BaseTip: now.BaseTip}
	}
	fork, err := r.fork(ctx, start.Commit, now.Commit)
	if err != nil {
		return nil, err
	}
	// After an amend or a rebase the start still stands for the branch. After a switch it does not.
	from := fork
	if start.Branch == now.Branch && now.Branch != "" || fork == "" || r.rewrote(ctx, start.Commit, fork) {
		from = start.Commit
	}
	if from == now.Commit && r.treeOf(from) == now.Tree {
		return work, nil
	}
	if start.Tree != "" {
		work.started, _ = r.Repo.Resolve(start.Tree + "^{tree}") // git may have collected it
	}
	work.Rules = r.rulesAt(ctx, from, now.Commit)
	work.known = distinct(fork, from)
	work.peers = distinct(start.BaseTip)
	if base.Commit == start.BaseTip || !r.wasFetched(ctx, base) {
		return work, nil
	}
	work.peers = distinct(start.BaseTip, base.Commit)
	return work, r.addPulled(ctx, work, base.Commit)
}

// rewrote reports whether HEAD has left a commit behind by an amend, a reset or a rebase, and not by a switch.
func (r *Resolver) rewrote(ctx context.Context, start, fork string) bool {
	const mostMoves = 1000
	if fork == start {
		return false
	}
	moves, _ := r.Repo.Reflog(ctx, "HEAD", mostMoves)
	since := slices.IndexFunc(moves, func(move git.Logged) bool { return move.ID == start })
	isSwitch := func(move git.Logged) bool { return strings.HasPrefix(move.Message, "checkout:") }
	return since >= 0 && !slices.ContainsFunc(moves[:since], isSwitch)
}

// addPulled keeps the work from answering for what a pull has brought.
func (r *Resolver) addPulled(ctx context.Context, work *Work, tip string) error {
	pulled, err := r.fork(ctx, tip, work.Now.Commit)
	if err != nil || pulled == "" || len(work.known) == 0 {
		return err
	}
	switch shared, err := r.fork(ctx, pulled, work.known[0]); {
	case err != nil || shared == pulled:
		return err
	case shared == work.known[0]:
		work.known[0] = pulled
	default:
		work.known = append(work.known, pulled)
	}
	work.known = distinct(work.known...)
	return nil
}

// wasFetched reports whether others have moved the base branch last. The work cannot excuse itself by landing there.
func (r *Resolver) wasFetched(ctx context.Context, base Base) bool {
	if base.Remote == "" {
		return false
	}
	moves, err := r.Repo.Reflog(ctx, string(base.tracking()), 1)
	if err != nil || len(moves) != 1 {
		return false
	}
	return strings.HasPrefix(moves[0].Message, "fetch") || strings.HasPrefix(moves[0].Message, "pull")
}

// rulesAt names the rules of the start, which a commit cannot undo, and those of HEAD if they differ.
func (r *Resolver) rulesAt(ctx context.Context, from, head string) []string {
	switch {
	case head == "" && from == "":
		return []string{r.Repo.EmptyTree()}
	case head == "":
		return []string{git.Short(from)}
	case from == "" || from == head:
		return []string{"HEAD"}
	}
	before, err := ReadConfig(ctx, r.Repo, from)
	if err != nil || before.Blob == "" { // rules that cannot be read were never in force
		return []string{"HEAD"}
	}
	after, err := ReadConfig(ctx, r.Repo, head)
	if err == nil && before.Blob == after.Blob && slices.Equal(before.Included, after.Included) {
		return []string{"HEAD"}
	}
	return []string{git.Short(from), "HEAD"}
}

// fork returns the latest commit that two share, or "" if there is none.
func (r *Resolver) fork(ctx context.Context, a, b string) (string, error) {
	if a == "" || b == "" {
		return "", nil
	}
	forks, err := r.Repo.MergeBases(ctx, a, b)
	return cmp.Or(forks...), err
}

// lacks reports whether a commit has been pruned.
func (r *Resolver) lacks(commit string) bool { return commit != "" && r.treeOf(commit) == "" }

func (r *Resolver) treeOf(id string) string {
	if id == "" {
		return r.Repo.EmptyTree()
	}
	commit, _ := r.Repo.Commit(id)
	return commit.Tree
}

// distinct drops the empty ids and the repeated ones, and keeps the order.
func distinct(commits ...string) (list []string) {
	seen := map[string]bool{"": true}
	for _, commit := range commits {
		if !seen[commit] {
			seen[commit] = true
			list = append(list, commit)
		}
	}
	return list
}

// Target is the work as one change. If none of it is committed, its criteria
// get the files and the keys that they would get in a commit of all of it.
func (w *Work) Target(ctx context.Context, r *Resolver) (*Target, error) {
	t, err := r.uncommitted(ctx, preflight.Manual, w.Now.Tree)
	if err != nil {
		return nil, err
	}
	t.LevelStage, t.Unasked, t.Started = preflight.Commit, true, w.started
	t.NoWorkspace, t.NoBehind = "the files on disk are what is judged", "only the new work is judged"
	t.Selector = []string{"--worktree"}
	t.Peers = func() ([]string, error) { return w.peers, nil }
	t.Compared = "the working tree, all of which is new"
	if len(w.known) == 0 {
		return t, nil
	}
	t.Base, t.Prior = w.known[0], w.known[0]
	t.Known = distinct(slices.Concat(w.known, t.Parents[min(1, len(t.Parents)):])...)
	t.Selector = append(t.Selector, "--base", git.Short(t.Base))
	t.Compared = "the working tree against " + git.Short(t.Base)
	return t, nil
}
