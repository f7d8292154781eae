package subject

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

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

// noBaseError is a base that was not found, as opposed to a failure while looking.
type noBaseError struct{ cause *preflight.Error }

func (e noBaseError) Error() string { return e.cause.Error() }
func (e noBaseError) Unwrap() error { return e.cause }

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
	s := baseSearch{repo: r.Repo, settings: settings}
	for _, choice := range [][2]string{
		{"--base", r.Base}, {"git config preflight.base", settings.Get("preflight.base")}, {"base in " + config.FileName, configured},
	} {
		if s.name == "" {
			s.origin, s.name = choice[0], choice[1]
		}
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
	if err := r.Repo.FetchBranch(ctx, remote, branch); err != nil {
		if ctx.Err() != nil {
			return Base{}, err
		}
		return Base{}, &preflight.Error{Message: err.Error(), Hint: "check that " + remote + " can be reached, or leave out --fetch"}
	}
	return s.find(ctx)
}

type baseSearch struct {
	repo     *git.Repo
	settings git.Settings
	refs     git.Refs
	// name is the base that the user chose, if any, and origin says where.
	name, origin string
}

func (s *baseSearch) find(ctx context.Context) (base Base, err error) {
	if s.refs, err = s.repo.Refs(); err != nil {
		return Base{}, err
	}
	if s.name != "" {
		return s.named(ctx)
	}
	var names []string
	for _, remote := range s.remotes() {
		names = append(names, "refs/remotes/"+remote+"/HEAD", "refs/remotes/"+remote+"/main", "refs/remotes/"+remote+"/master")
	}
	for _, name := range append(names, "refs/heads/main", "refs/heads/master", s.onlyBranch()) {
		if ref, ok := s.refs.Find(git.RefName(name)); ok {
			return s.fromRef(ref)
		}
	}
	hint := "name it with --base REF, or set base in " + config.FileName
	if s.repo.Shallow {
		hint = "this clone is shallow: run git fetch --unshallow, then name the branch, as in --base origin/main --fetch"
	}
	return Base{}, noBase("no base branch was found to compare with", hint)
}

// remotes lists the remotes whose default branch may be the base, best first.
func (s *baseSearch) remotes() []string {
	all := s.settings.Remotes()
	if len(all) == 1 {
		return all
	}
	return slices.DeleteFunc([]string{"upstream", "origin"}, func(name string) bool { return !slices.Contains(all, name) })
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
	if "refs/heads/"+branch == string(local[0].Name) && strings.Contains(s.settings.Get("remote."+remote+".fetch"), "*") {
		return string(tracking[0].Name)
	}
	return ""
}

// fresher swaps the local branch that a setting names for its twin on the remote.
// The setting is meant for good, and a local main that nobody pulls goes stale.
// One with commits of its own stays, unless it is the very branch being worked on.
func (s *baseSearch) fresher(ctx context.Context, ref git.Ref) (git.Ref, error) {
	if s.origin == "--base" || string(ref.Name) != "refs/heads/"+s.name {
		return ref, nil
	}
	for _, remote := range s.remotes() {
		if twin, ok := s.refs.Find(git.RefName("refs/remotes/" + remote + "/" + s.name)); ok {
			head, err := s.repo.Head()
			if err != nil || head.Branch == ref.Name {
				return twin, err
			}
			if own, err := s.repo.Range(ctx, ref.ID, []string{twin.ID}); err != nil || len(own.Commits) == 0 {
				return twin, err
			}
		}
	}
	return ref, nil
}

func (s *baseSearch) named(ctx context.Context) (Base, error) {
	if ref, ok := s.refs.Lookup(s.name); ok {
		ref, err := s.fresher(ctx, ref)
		if err != nil {
			return Base{}, err
		}
		return s.fromRef(ref)
	}
	if commit, err := s.repo.Resolve(s.name + "^{commit}"); err != nil || commit != "" {
		return Base{Name: s.name, Commit: commit}, err
	}
	for _, remote := range s.remotes() {
		if ref, ok := s.refs.Lookup(remote + "/" + s.name); ok {
			return s.fromRef(ref)
		}
	}
	cause, _ := errors.AsType[*preflight.Error](unknownRevision(s.origin, s.name))
	if remote, _ := s.split(s.name); remote != "" {
		cause.Hint = "add --fetch to fetch it, or name another with --base REF"
	} else if s.origin != "--base" {
		cause.Hint = "mend that setting, or name another with --base REF"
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
	base := Base{Name: ref.Name.Short()}
	switch {
	case ref.Name.IsRemote():
		base.Name = strings.TrimPrefix(string(ref.Name), "refs/remotes/")
		base.Remote, base.Branch = s.split(base.Name)
	case ref.Name.IsBranch():
		base.Name = strings.TrimPrefix(string(ref.Name), "refs/heads/")
		base.Branch = base.Name
	}
	var err error
	if base.Commit, err = s.repo.Resolve(ref.ID + "^{commit}"); err == nil && base.Commit == "" {
		err = noBase(fmt.Sprintf("the base %s is not a commit", base.Name), "name a branch with --base REF")
	}
	return base, err
}

// basePeer excuses the lines that the base branch has, however they came here.
func (t *Target) basePeer() ([]string, error) {
	base, err := t.Branch()
	if isNoBase(err) {
		return nil, nil
	}
	return []string{base.Commit}, err
}
