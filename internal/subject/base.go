package subject

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/preflight"
)

// Base is the branch, or the revision, that work is compared with.
type Base struct {
	Name   string
	Commit string
	// Remote and Branch are set for a remote's branch; Branch alone for a local one.
	Remote, Branch string
}

// IsLocal reports whether the base is a branch of this repository, which no remote vouches for.
func (b Base) IsLocal() bool { return b.Remote == "" && b.Branch != "" }

// tracking names the base's tracking ref, if it is a remote's branch.
func (b Base) tracking() git.RefName {
	if b.Remote == "" {
		return ""
	}
	return plumbing.NewRemoteReferenceName(b.Remote, b.Branch)
}

// noBaseError is a base that was not found, as opposed to a failure while looking.
type noBaseError struct{ error }

func (e noBaseError) Unwrap() error { return e.error }

func noBase(message, hint string) error {
	return noBaseError{&preflight.Error{Message: message, Hint: hint}}
}

func isNoBase(err error) bool {
	_, ok := errors.AsType[noBaseError](err)
	return ok
}

// FindBase finds the base branch under a configuration's base setting.
func (r *Resolver) FindBase(ctx context.Context, configured string) (Base, error) {
	return r.baseFinder(ctx, configured)()
}

func (r *Resolver) baseFinder(ctx context.Context, configured string) func() (Base, error) {
	if r.bases == nil {
		r.bases = map[string]func() (Base, error){}
	}
	if r.bases[configured] == nil {
		r.bases[configured] = sync.OnceValues(func() (Base, error) { return r.findBase(ctx, configured) })
	}
	return r.bases[configured]
}

func (r *Resolver) findBase(ctx context.Context, configured string) (Base, error) {
	settings, err := r.Repo.Settings()
	if err != nil {
		return Base{}, err
	}
	s := baseSearch{repo: r.Repo, settings: settings, origin: "base in " + config.FileName, name: configured}
	if r.Base != "" {
		s.origin, s.name = "--base", r.Base
	} else if name := settings.Get("preflight.base"); name != "" {
		s.origin, s.name = "git config preflight.base", name
	}
	base, err := s.find(ctx)
	if !r.Fetch || err != nil && !isNoBase(err) {
		return base, err
	}
	remote, branch := base.Remote, base.Branch
	if remote == "" {
		remote, branch = s.split(s.name)
	}
	if remotes := s.remotes(); remote == "" && len(remotes) > 0 {
		remote, branch = remotes[0], "*"
	}
	if remote == "" {
		return base, err
	}
	err = r.Repo.FetchBranch(ctx, remote, branch)
	if err == nil {
		return s.find(ctx)
	}
	if ctx.Err() == nil {
		hint := "check that " + remote + " can be reached, or leave out --fetch"
		err = &preflight.Error{Message: err.Error(), Hint: hint}
	}
	return Base{}, err
}

// baseSearch is one search for the base branch.
type baseSearch struct {
	repo     *git.Repo
	settings git.Settings
	refs     git.Refs
	// name is the base that the user chose, if any, and origin says where.
	name, origin string
}

func (s *baseSearch) find(ctx context.Context) (base Base, err error) {
	s.refs, err = s.repo.Refs()
	if err != nil {
		return Base{}, err
	}
	if s.name != "" {
		return s.named(ctx)
	}
	var names []string
	for _, remote := range s.remotes() {
		prefix := "refs/remotes/" + remote
		names = append(names, prefix+"/HEAD", prefix+"/main", prefix+"/master")
	}
	for _, name := range append(names, "refs/heads/main", "refs/heads/master", s.onlyBranch()) {
		if ref, ok := s.refs.Find(git.RefName(name)); ok {
			return s.fromRef(ref)
		}
	}
	hint := "name it with --base REF, or set base in " + config.FileName
	if s.repo.Shallow {
		hint = "this clone is shallow: run git fetch --unshallow, " +
			"then name the branch, as in --base origin/main --fetch"
	}
	return Base{}, noBase("no base branch was found to compare with", hint)
}

// remotes lists the remotes whose default branch may be the base, best first.
func (s *baseSearch) remotes() []string {
	all := s.settings.Remotes()
	if len(all) == 1 {
		return all
	}
	isMissing := func(name string) bool { return !slices.Contains(all, name) }
	return slices.DeleteFunc([]string{"upstream", "origin"}, isMissing)
}

// onlyBranch names the branch of a project that has just one, whatever it is
// called. A clone that was given only part of a project does not count.
func (s *baseSearch) onlyBranch() string {
	local, tracking := s.refs.Under("refs/heads/"), s.refs.Under("refs/remotes/")
	if s.repo.Shallow || len(local) != 1 || len(tracking) > 1 {
		return ""
	}
	if len(tracking) == 0 {
		return string(local[0].Name)
	}
	remote, branch := s.split(strings.TrimPrefix(string(tracking[0].Name), "refs/remotes/"))
	fetchesAll := strings.Contains(s.settings.Get("remote."+remote+".fetch"), "*")
	if "refs/heads/"+branch == string(local[0].Name) && fetchesAll {
		return string(tracking[0].Name)
	}
	return ""
}

// preferRemote swaps the local branch that a setting names for the remote's branch of that name,
// because a local main that nobody pulls goes stale. A local branch with commits of its own is
// kept, unless it is checked out.
func (s *baseSearch) preferRemote(ctx context.Context, ref git.Ref) (git.Ref, error) {
	if s.origin == "--base" || string(ref.Name) != "refs/heads/"+s.name {
		return ref, nil
	}
	for _, remote := range s.remotes() {
		if tracking, ok := s.refs.Find(git.RefName("refs/remotes/" + remote + "/" + s.name)); ok {
			head, err := s.repo.Head()
			if err != nil || head.Branch == ref.Name {
				return tracking, err
			}
			if own, err := s.repo.Range(ctx, ref.ID, []string{tracking.ID}); err != nil || len(own.Commits) == 0 {
				return tracking, err
			}
		}
	}
	return ref, nil
}

// inFull spells out the name of a remote's branch. git would take a tag or a
// local branch that is called origin/main first, and anybody can make one.
func inFull(refs git.Refs, name string) string {
	if _, found := refs.Find(git.RefName("refs/remotes/" + name)); found {
		return "refs/remotes/" + name
	}
	return name
}

func (s *baseSearch) named(ctx context.Context) (Base, error) {
	ref, found := s.refs.Lookup(inFull(s.refs, s.name))
	// A setting names a branch, so there a tag of that name does not come first.
	branch, exists := s.refs.Find(plumbing.NewBranchReferenceName(s.name))
	if exists && ref.Name.IsTag() && s.origin != "--base" {
		ref = branch
	}
	if found {
		ref, err := s.preferRemote(ctx, ref)
		if err != nil {
			return Base{}, err
		}
		return s.fromRef(ref)
	}
	if commit, err := s.repo.Resolve(s.name + "^{commit}"); err != nil || commit != "" {
		return Base{Name: s.name, Commit: commit}, err
	}
	for _, remote := range s.remotes() {
		if ref, ok := s.refs.Lookup(inFull(s.refs, remote+"/"+s.name)); ok {
			return s.fromRef(ref)
		}
	}
	cause := unknownRevision(s.origin, s.name)
	if remote, _ := s.split(s.name); remote != "" {
		cause.Hint = "add --fetch to fetch it, or name another with --base REF"
	} else if s.origin != "--base" {
		cause.Hint = "fix that setting, or name another with --base REF"
	}
	return Base{}, noBaseError{cause}
}

// split takes "origin/main" apart, if it starts with a remote's name.
func (s *baseSearch) split(name string) (remote, branch string) {
	for _, candidate := range s.settings.Remotes() {
		if rest, ok := strings.CutPrefix(name, candidate+"/"); ok && len(candidate) > len(remote) {
			remote, branch = candidate, rest
		}
	}
	return remote, branch
}

func (s *baseSearch) fromRef(ref git.Ref) (Base, error) {
	commit, err := s.repo.Resolve(ref.ID + "^{commit}")
	base := Base{Name: ref.Name.Short(), Commit: commit}
	switch {
	case ref.Name.IsRemote():
		base.Name = strings.TrimPrefix(string(ref.Name), "refs/remotes/")
		base.Remote, base.Branch = s.split(base.Name)
	case ref.Name.IsBranch():
		base.Name = strings.TrimPrefix(string(ref.Name), "refs/heads/")
		base.Branch = base.Name
	}
	if err == nil && commit == "" {
		err = noBase("the base "+base.Name+" is not a commit", "name a branch with --base REF")
	}
	return base, err
}

// basePeer gives the tip of the base branch, whose lines are not new however they came here.
func (t *Target) basePeer() ([]string, error) {
	base, err := t.Branch()
	if isNoBase(err) {
		return nil, nil
	}
	return []string{base.Commit}, err
}
