// Package subject works out what is to be judged: which tree, under which
// configuration, against which history.
package subject

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/preflight"
)

// Target is a subject with all that judging it takes.
type Target struct {
	preflight.Subject
	// Stage selects the criteria. LevelStage selects the levels of the
	// built-in checks; the two differ for a manual check of the index.
	Stage, LevelStage preflight.Stage
	// Unasked is set for a run at the manual stage that nobody asked for. It leaves out the criteria that no hook runs.
	Unasked bool
	// StandsFor, if set, holds the stages whose strictest level a criterion has, in place of that of Stage.
	StandsFor []preflight.Stage
	// Nothing, if set, says why there is nothing to judge.
	Nothing string

	// Parents are the commits beneath an uncommitted tree.
	Parents []string
	Config  Source
	// Known and Peers are the commits whose lines are not new; see hygiene.Change.
	Known []string
	Peers func() ([]string, error)
	// NothingNew, if set, says why the target adds no line.
	NothingNew string
	// Prior, if set, is a commit such that a criterion whose inputs are as they were there need not run.
	Prior string
	// Started is the tree on disk before an agent's turn, if the target is the work of one.
	Started string
	// Unconfirmed, if set, says what a push could not learn of the remote.
	Unconfirmed string
	// BaseErr, if set, says why Base and Known could not be found.
	BaseErr error

	// Branch finds the base branch, for the behind check.
	Branch func() (Base, error)
	// NoBehind and NoWorkspace, if set, say why those checks do not apply.
	NoBehind, NoWorkspace string
	// Staged is set when the tree is the index's.
	Staged bool
	// Selector is the flags with which preflight check judges the same tree.
	Selector []string

	repo   *git.Repo
	head   git.Head   // what is checked out, which may not be the target
	commit git.Commit // empty for an uncommitted tree
	*memory
}

// memory holds git's answers about a target's tree.
type memory struct {
	mu    sync.Mutex
	diffs map[string]func() ([]git.Change, error)
	files git.Files
	// configs holds the configurations of the trees that it is compared with.
	configs map[string]func() (Source, error)
}

func newMemory() *memory {
	return &memory{diffs: map[string]func() ([]git.Change, error){}, configs: map[string]func() (Source, error){}}
}

// Diff lists what differs between a commit or tree, or nothing, and the target's tree. It asks git once for each tree.
func (t *Target) Diff(ctx context.Context, from string) ([]git.Change, error) {
	return askOnce(&t.mu, t.diffs, from, func() ([]git.Change, error) {
		if tree := t.treeOf(from); tree != from {
			return t.Diff(ctx, tree)
		}
		return t.repo.Diff(ctx, from, t.Tree)
	})
}

// treeOf returns a commit's tree, and anything else as it is.
func (t *Target) treeOf(id string) string {
	if id == "" {
		return ""
	}
	tree, _ := t.repo.Resolve(id + "^{tree}")
	return cmp.Or(tree, id)
}

// askOnce keeps the answer to each question. It does not hold the lock while it asks.
func askOnce[T any](
	mu *sync.Mutex, answers map[string]func() (T, error), question string, ask func() (T, error),
) (T, error) {
	mu.Lock()
	if answers[question] == nil {
		answers[question] = sync.OnceValues(ask)
	}
	answer := answers[question]
	mu.Unlock()
	return answer()
}

// Files lists the target's tree. It asks git once.
func (t *Target) Files(ctx context.Context) (_ git.Files, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.files == nil {
		t.files, err = t.repo.Files(ctx, t.Tree)
	}
	return t.files, err
}

// Forget frees what Diff, Files and ConfigAt remember.
func (t *Target) Forget() {
	t.mu.Lock()
	defer t.mu.Unlock()
	clear(t.diffs)
	clear(t.configs)
	t.files = nil
}

// WithTree returns the target with an edited tree, which is not committed.
func (t *Target) WithTree(tree string) *Target {
	edited := *t
	edited.Tree, edited.Commit, edited.Parents = tree, "", t.Tips()
	edited.commit = git.Commit{}
	edited.memory = newMemory()
	return &edited
}

// ChangedSince returns the commits that a file must differ from to count as changed. So a
// merge or a rebase does not answer for the files that it only takes over.
func (t *Target) ChangedSince() []string {
	since := []string{t.Prior}
	switch {
	case t.Stage == preflight.Commit:
	case t.Stage == preflight.Push && t.Base != t.Prior && !slices.Contains(t.Known, t.Base):
		// The remote may lack some commits of the base.
		since = append(since, t.Known...)
	default:
		since = append(since, t.Base)
	}
	if t.Commit == "" && len(t.Parents) > 1 && t.Base == t.Parents[0] {
		since = append(since, t.Parents[1:]...)
	}
	return distinct(since...)
}

// Drafts lists, oldest first, the commits since the base that change some files.
// It is for a manual check of a branch: a hook has seen each of them when it was made.
func (t *Target) Drafts(ctx context.Context, files ...string) ([]string, error) {
	if t.LevelStage != preflight.Manual || t.Base == "" || len(t.Tips()) == 0 {
		return nil, nil
	}
	commits, err := t.repo.VersionsOf(ctx, t.Tips()[0], t.Known, files...)
	if err != nil || len(commits) == 0 {
		return nil, err
	}
	own, err := t.repo.Range(ctx, t.Tips()[0], t.Known)
	isNoDraft := func(commit string) bool { return commit == t.Commit || !slices.Contains(commits, commit) }
	return slices.DeleteFunc(own.Commits, isNoDraft), err
}

// Tips are the commits whose history the target has.
func (t *Target) Tips() []string {
	if t.Commit != "" {
		return []string{t.Commit}
	}
	return t.Parents
}

// Options are the user's choices.
type Options struct {
	// Base and ConfigFrom are revisions; empty for the defaults.
	Base, ConfigFrom string
	Fetch            bool
	EachCommit       bool
}

// Resolver makes targets. It is not safe for concurrent use.
type Resolver struct {
	Repo *git.Repo
	Options
	// Scratch returns a folder for temporary files.
	Scratch func() (string, error)

	sources map[string]Source
	bases   map[string]func() (Base, error)
}

func (r *Resolver) newTarget(ctx context.Context, stage preflight.Stage, subject preflight.Subject) (*Target, error) {
	t := r.blankTarget(stage, subject)
	source, err := r.configFor(ctx, subject)
	if err == nil {
		t.head, err = r.Repo.Head()
	}
	if err != nil {
		return nil, err
	}
	t.Config = source
	t.Branch = r.baseFinder(ctx, t.Config.Base)
	// What the user asks for now must work, whether or not a check needs it.
	if r.Base != "" || r.Fetch {
		if _, err := t.Branch(); err != nil && (r.Base != "" || !isNoBase(err)) {
			return nil, err
		}
	}
	return t, nil
}

func (r *Resolver) blankTarget(stage preflight.Stage, subject preflight.Subject) *Target {
	return &Target{
		Subject: subject, Stage: stage, LevelStage: stage,
		repo: r.Repo, memory: newMemory(),
	}
}

// Recorded rebuilds the target of a piece of evidence.
func (r *Resolver) Recorded(ctx context.Context, evidence *preflight.Evidence) (*Target, error) {
	t := r.blankTarget(preflight.Manual, evidence.Subject)
	t.Parents, t.Known = evidence.Parents, evidence.Known
	t.Peers = func() ([]string, error) { return evidence.Peers, nil }
	source, err := r.source(ctx, cmp.Or(evidence.ConfigTree, evidence.Tree), evidence.Config, "")
	if err == nil {
		source, err = r.boundBy(ctx, source, Base{Name: git.Short(evidence.Rules), Commit: evidence.Rules})
	}
	source.Maps = evidence.Maps
	t.Config = source
	return t, err
}

// at names a revision and the commit that it stands for.
func at(name, commit string) string {
	if name == commit || name == git.Short(commit) {
		return git.Short(commit)
	}
	return name + " (" + git.Short(commit) + ")"
}
