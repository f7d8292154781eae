package subject

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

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
	Remote string
	// URL is where the push goes; empty if we were not told.
	URL     string
	Updates []Update
}

// notCode lists the refs in which git and its relatives keep their own data.
var notCode = []string{"refs/notes/", "refs/replace/", "refs/meta/", "refs/bugs/", "refs/identities/", "refs/dolt/"}

// Push makes a target of each pushed ref.
func (r *Resolver) Push(ctx context.Context, push Push) ([]*Target, error) {
	if len(push.Updates) == 0 {
		return []*Target{r.nothing(preflight.Subject{Compared: "a push"}, "git named no ref to push")}, nil
	}
	remote := r.newPushRemote(ctx, push)
	unsent, err := r.unsentTags(ctx, push, remote)
	if err != nil {
		return nil, err
	}
	var targets []*Target
	for _, update := range push.Updates {
		t, err := r.pushed(ctx, remote, update, unsent)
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

func (r *Resolver) pushed(
	ctx context.Context, remote *pushRemote, update Update, unsent map[string]bool,
) (*Target, error) {
	subject := preflight.Subject{Ref: string(update.Remote), Compared: update.Remote.Short()}
	if update.New == "" {
		return r.nothing(subject, "it is deleted"), nil
	}
	if slices.ContainsFunc(notCode, func(prefix string) bool { return strings.HasPrefix(subject.Ref, prefix) }) {
		return r.nothing(subject, "it is not code"), nil
	}
	if _, err := r.Repo.Read(update.New, 0); err != nil {
		return nil, err
	}
	tip, err := r.localCommit(update.New)
	if err != nil {
		return nil, err
	}
	if tip == "" {
		return r.nothing(subject, "it does not point to a commit"), nil
	}
	if update.Remote.IsTag() && !unsent[tip] {
		subject.Commit = tip
		return r.nothing(subject, "the remote already has its commit"), nil
	}

	t, err := r.committed(ctx, preflight.Push, subject.Ref, tip)
	if err != nil {
		return nil, err
	}
	source, err := r.subtreeSource(ctx, t, remote)
	if err != nil {
		return nil, err
	}
	if source.folder != "" {
		return r.inPlaceOfSubtree(ctx, t, remote, source)
	}
	if tip == t.head.Commit && slices.Contains([]string{"HEAD", "@", string(t.head.Branch)}, update.Local) {
		t.NoWorkspace = ""
	}
	if update.Remote.IsTag() {
		t.NoBehind = "it is a tag"
	}
	return t, r.comparePushed(ctx, t, remote, update)
}

// localCommit returns the commit that an object stands for, or "" if this repository has none.
func (r *Resolver) localCommit(id string) (string, error) {
	if id == "" {
		return "", nil
	}
	return r.Repo.Resolve(id + "^{commit}")
}

// localCommits is localCommit for several objects, leaving out those that have none.
func (r *Resolver) localCommits(ids ...string) (commits []string, err error) {
	for _, id := range ids {
		commit, err := r.localCommit(id)
		if err != nil {
			return nil, err
		}
		if commit != "" {
			commits = append(commits, commit)
		}
	}
	return commits, nil
}

// unsentTags holds the commits of a push's tags that the remote may lack. It asks git once for all the tags.
func (r *Resolver) unsentTags(ctx context.Context, push Push, remote *pushRemote) (map[string]bool, error) {
	var tags, olds []string
	for _, update := range push.Updates {
		olds = append(olds, update.Old)
		if update.Remote.IsTag() {
			tags = append(tags, update.New)
		}
	}
	tips, err := r.localCommits(tags...)
	if err != nil || len(tips) == 0 {
		return nil, err
	}
	olds, oldsErr := r.localCommits(olds...)
	branches, err := remote.branches()
	if err := cmp.Or(oldsErr, err); err != nil {
		return nil, err
	}
	theirs := slices.AppendSeq(olds, maps.Values(branches.tips))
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
func (r *Resolver) comparePushed(ctx context.Context, t *Target, remote *pushRemote, update Update) error {
	old, oldErr := r.localCommit(update.Old)
	refs, err := r.Repo.Refs()
	if err := cmp.Or(oldErr, err); err != nil {
		return err
	}
	base, err := t.Branch()
	if err != nil && !isNoBase(err) {
		return err
	}
	var forks []string
	if base.Commit != "" {
		forks, err = r.Repo.MergeBases(ctx, t.Commit, base.Commit)
		if err != nil {
			return err
		}
		if len(forks) == 0 && !r.Repo.Shallow {
			t.NoBehind = "it shares no history with " + base.Name
		}
	}
	name := update.Remote.Short()
	// With no base to go by, a branch that is named like one is taken for it.
	ontoBase := update.Remote.IsBranch() && (name == base.Branch ||
		base.Commit == "" && slices.Contains([]string{"main", "master", "trunk", "develop"}, name))
	isNew := update.Old == "" && !update.OldHidden
	inBase := slices.Contains(forks, t.Commit)

	// The history of trusted commits is not judged again. A push onto the base branch trusts no other branch.
	var tracking git.Refs
	if !ontoBase {
		tracking = refs.Under("refs/remotes/")
	} else if own, ok := refs.Find(remote.tracking(name)); ok && old == "" && !isNew {
		tracking = git.Refs{own}
	}
	trustedBase := git.Ref{Name: base.tracking(), ID: base.Commit}
	switch {
	case !base.IsLocal():
	case ontoBase || inBase:
		trustedBase = git.Ref{}
	default:
		// A branch takes along the commits of a local base that were never pushed.
		trustedBase = remote.published(base, refs)
	}
	if trustedBase.ID != "" {
		tracking = slices.Insert(tracking, 0, trustedBase)
	}
	if old != "" {
		t.Known = []string{old}
	}
	history := pushHistory{
		remote:   remote,
		tracking: tracking,
		old:      t.Known,
		base:     trustedBase.Name,
		own:      remote.tracking(name),
	}
	brought, err := history.brought(ctx, t)
	if err != nil {
		return err
	}
	t.Known = append(t.Known, slices.DeleteFunc(brought.Boundary, func(commit string) bool { return commit == old })...)
	t.Peers = func() ([]string, error) { return history.trusted(ctx) }
	if len(brought.Commits) == 0 {
		t.NothingNew = "nothing new: a remote already has this commit"
		t.Known = []string{t.Commit}
	}

	what := at(name, t.Commit)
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
		t.Base = forks[0]
		t.Compared = what + " against " + at(base.Name, t.Base)
		if isNew && !base.IsLocal() {
			t.Prior, err = remote.confirm(ctx, base, t.Base)
		}
	case len(t.Known) > 0:
		t.Base = t.Known[0]
		t.Compared = what + " against " + at("the remote's history", t.Base)
	default:
		t.Compared = what + "; no remote has any of it, so all of it is new"
	}
	return err
}
