package subject

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/preflight"
)

// Update is one ref that a push is about to change.
type Update struct {
	// Local is what the user named: a ref, or any revision.
	Local string
	// New is the pushed object; empty for a deletion.
	New    string
	Remote git.RefName
	// Old is the remote's object; empty for a new ref. It may be unknown here.
	Old string
	// OldHidden is set when the ref may exist on the remote, and we were not told where.
	OldHidden bool
}

// Push is the refs that go to one remote.
type Push struct {
	// Remote is its name, or its URL if it has none.
	Remote  string
	Updates []Update
}

// notCode lists the refs in which git and its relatives keep their own data.
var notCode = []string{"refs/notes/", "refs/replace/", "refs/meta/", "refs/bugs/", "refs/identities/", "refs/dolt/"}

// Push makes a target of each pushed ref.
func (r *Resolver) Push(ctx context.Context, push Push) ([]*Target, error) {
	if len(push.Updates) == 0 {
		return []*Target{r.nothing(preflight.Subject{Compared: "a push"}, "git named no ref to push")}, nil
	}
	unsent := sync.OnceValues(func() (map[string]bool, error) { return r.unsent(ctx, push) })
	var targets []*Target
	for _, update := range push.Updates {
		t, err := r.pushed(ctx, push, update, unsent)
		if err != nil {
			return nil, err
		}
		targets = append(targets, t)
	}
	return targets, nil
}

func (r *Resolver) nothing(subject preflight.Subject, why string) *Target {
	t := r.blankTarget(preflight.Push, subject)
	t.Nothing = why
	return t
}

func (r *Resolver) pushed(ctx context.Context, push Push, update Update, unsent func() (map[string]bool, error)) (*Target, error) {
	name := update.Remote.Short()
	subject := preflight.Subject{Ref: string(update.Remote), Compared: name}
	if update.New == "" {
		return r.nothing(subject, "it is deleted"), nil
	}
	if slices.ContainsFunc(notCode, func(prefix string) bool { return strings.HasPrefix(subject.Ref, prefix) }) {
		return r.nothing(subject, "it is not code"), nil
	}
	if _, err := r.Repo.Read(update.New, 0); err != nil {
		return nil, err
	}
	tip, err := r.Repo.Resolve(update.New + "^{commit}")
	if err != nil {
		return nil, err
	}
	if tip == "" {
		return r.nothing(subject, "it does not point to a commit"), nil
	}
	refs, err := r.Repo.Refs()
	if err != nil {
		return nil, err
	}
	if update.Remote.IsTag() {
		if lacking, err := unsent(); err != nil || !lacking[tip] {
			subject.Commit = tip
			return r.nothing(subject, "the remote already has its commit"), err
		}
	}

	t, err := r.committed(ctx, preflight.Push, subject.Ref, tip)
	if err != nil {
		return nil, err
	}
	head, err := r.Repo.Head()
	if err != nil {
		return nil, err
	}
	if tip == head.Commit && (update.Local == "HEAD" || update.Local == "@" || update.Local == string(head.Branch)) {
		t.NoWorkspace = ""
	}
	if update.Remote.IsTag() {
		t.NoBehind = "it is a tag"
	}
	return t, r.comparePushed(ctx, t, push, update, refs)
}

// known returns the commit that an object of the remote's stands for, or "" if we lack it.
func (r *Resolver) known(id string) (string, error) {
	if id == "" {
		return "", nil
	}
	return r.Repo.Resolve(id + "^{commit}")
}

// unsent holds the commits of a push's tags that the remote lacks. It asks git once for all the tags.
func (r *Resolver) unsent(ctx context.Context, push Push) (map[string]bool, error) {
	refs, err := r.Repo.Refs()
	if err != nil {
		return nil, err
	}
	var tips []string
	theirs := refs.Under("refs/remotes/" + push.Remote + "/").IDs()
	for _, update := range push.Updates {
		old, oldErr := r.known(update.Old)
		tip, err := r.known(update.New)
		if err = errors.Join(oldErr, err); err != nil {
			return nil, err
		}
		if old != "" {
			theirs = append(theirs, old)
		}
		if tip != "" && update.Remote.IsTag() {
			tips = append(tips, tip)
		}
	}
	brought := git.Range{Commits: tips}
	if len(theirs) > 0 {
		brought, err = r.Repo.Ranges(ctx, tips, theirs)
	}
	lacking := map[string]bool{}
	for _, commit := range brought.Commits {
		lacking[commit] = true
	}
	return lacking, err
}

// comparePushed finds whose lines are not new, and what the criteria are compared with.
func (r *Resolver) comparePushed(ctx context.Context, t *Target, push Push, update Update, refs git.Refs) error {
	old, err := r.known(update.Old)
	if err != nil {
		return err
	}
	base, err := t.Branch()
	if err != nil && !isNoBase(err) {
		return err
	}
	var forks []string
	if base.Commit != "" {
		if forks, err = r.Repo.MergeBases(ctx, t.Commit, base.Commit); err != nil {
			return err
		}
		if len(forks) == 0 && !r.Repo.Shallow {
			t.NoBehind = "it shares no history with " + base.Name
		}
	}
	// With no base to go by, a branch that is named like one is taken for it.
	ontoBase := update.Remote.IsBranch() && (update.Remote.Short() == base.Branch ||
		base.Commit == "" && slices.Contains([]string{"main", "master", "trunk", "develop"}, update.Remote.Short()))
	isNew := update.Old == "" && !update.OldHidden
	inBase := slices.Contains(forks, t.Commit)

	// The base branch takes nothing on trust from other branches.
	vouching := refs.Under("refs/remotes/").IDs()
	if ontoBase {
		vouching = nil
		if tracking, ok := refs.Find(git.RefName("refs/remotes/" + push.Remote + "/" + update.Remote.Short())); ok && old == "" && !isNew {
			vouching = []string{tracking.ID}
		}
	}
	// A local base cannot vouch for the very commits that it is publishing.
	if base.Commit != "" && (!base.IsLocal() || !ontoBase && !inBase) {
		vouching = slices.Insert(vouching, 0, base.Commit)
	}
	if old != "" {
		vouching, t.Known = append(vouching, old), []string{old}
	}
	brought, err := r.Repo.Range(ctx, t.Commit, vouching)
	if err != nil {
		return err
	}
	for _, commit := range brought.Boundary {
		if commit != old {
			t.Known = append(t.Known, commit)
		}
	}
	t.Peers = func() ([]string, error) { return vouching, nil }
	if len(brought.Commits) == 0 {
		t.NothingNew, t.Known = "nothing new: a remote already has this commit", []string{t.Commit}
	}

	what := at(update.Remote.Short(), t.Commit)
	switch {
	case old != "":
		t.Base, t.Prior = old, old
		t.Compared = what + " against " + at("the remote's tip", old)
		// After a rebase or a merge, the difference from the old tip holds the base branch's work too.
		if len(t.Known) > 1 && len(forks) > 0 && !inBase && !ontoBase {
			t.Base = forks[0]
			t.Compared += " and " + at(base.Name, t.Base)
		}
	case len(forks) > 0 && !inBase && (!base.IsLocal() || !ontoBase):
		if t.Base = forks[0]; isNew && !base.IsLocal() {
			t.Prior = t.Base
		}
		t.Compared = what + " against " + at(base.Name, t.Base)
	case len(t.Known) > 0:
		t.Base = t.Known[0]
		t.Compared = what + " against " + at("the remote's history", t.Base)
	default:
		t.Compared = what + "; no remote has any of it, so all of it is new"
	}
	return nil
}
