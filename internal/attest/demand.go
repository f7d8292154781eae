package attest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// AsPushed leaves a target the criteria that a server demands and the push hook signs:
// those that a hook runs, and that the change since its base can affect.
// A change of the rules or of the signers affects all.
func AsPushed(ctx context.Context, target *subject.Target) error {
	target.Unasked, target.Prior = true, ""
	target.StandsFor = []preflight.Stage{preflight.Commit, preflight.Push}
	if target.Base == "" {
		return nil
	}
	changed, err := changesRules(ctx, target, target.Base)
	if !changed {
		target.Prior = target.Base
	}
	return err
}

// changesRules reports whether a target has another configuration or other lists of keys than a commit.
func changesRules(ctx context.Context, target *subject.Target, since string) (bool, error) {
	changes, err := target.Diff(ctx, since)
	changesKeys := slices.ContainsFunc(changes, func(change git.Change) bool {
		return change.Path == target.Config.Attest.Signers || change.Path == target.Config.Attest.Revoked
	})
	before, beforeErr := target.ConfigAt(ctx, since)
	after, afterErr := target.ConfigAt(ctx, target.Tree)
	sameRules := before.Blob == after.Blob && slices.Equal(before.Included, after.Included)
	return beforeErr != nil || afterErr != nil || !sameRules || changesKeys, err
}

// Server demands signed passes of what a repository receives.
type Server struct {
	repo   *git.Repo
	policy policy
	notes  []string
	// branches are the globs of those that need signed passes, and unmatched those of them that match none.
	branches, unmatched config.Globs
	// updates are those of branches.
	updates []subject.Update
	// bases are the refs whose rules judge later pushes.
	bases []git.RefName
}

// NewServer takes the updates of one push, and the globs of the branches that need signed passes.
func NewServer(ctx context.Context, repo *git.Repo, updates []subject.Update, branches config.Globs) (*Server, error) {
	s := &Server{repo: repo, branches: branches}
	for _, update := range updates {
		name := update.Remote
		switch {
		case name == git.AttestationsRef:
			s.notes = append(s.notes, update.New)
		case name.IsBranch():
			s.updates = append(s.updates, update)
		}
	}
	if len(s.updates) == 0 {
		return s, nil
	}
	notes, err := repo.Tip(ctx, git.AttestationsRef)
	s.notes = append(s.notes, notes)
	return s, err
}

// guards also holds for the base while a plain name among the globs is that of no branch, since it may be the base's,
// mistyped.
func (s *Server) guards(ref git.RefName) bool {
	isPlain := func(glob string) bool { return !strings.ContainsAny(glob, "*?[{") }
	if slices.Contains(s.bases, ref) && slices.ContainsFunc(s.unmatched, isPlain) {
		return true
	}
	return len(s.branches) == 0 || s.branches.Match(branchName(ref))
}

func branchName(ref git.RefName) string { return strings.TrimPrefix(string(ref), "refs/heads/") }

// findUnmatched notes the globs that match no branch, be it there already or in this push.
func (s *Server) findUnmatched(refs git.Refs) {
	var names []string
	for _, ref := range refs.Under("refs/heads/") {
		names = append(names, branchName(ref.Name))
	}
	for _, update := range s.updates {
		names = append(names, branchName(update.Remote))
	}
	included, _ := s.branches.Split()
	s.unmatched = slices.DeleteFunc(included, func(glob string) bool {
		return slices.ContainsFunc(names, config.Globs{glob}.Match)
	})
}

// Resolve makes a target of each guarded branch and of the base, under the rules that the base had before
// the push. It makes none if those share nothing.
func (s *Server) Resolve(ctx context.Context, r *subject.Resolver) (targets []*subject.Target, err error) {
	if len(s.updates) == 0 {
		return nil, nil
	}
	demands, err := s.findPolicy(ctx, r)
	s.updates = slices.DeleteFunc(s.updates, func(update subject.Update) bool {
		return !s.guards(update.Remote) && !slices.Contains(s.bases, update.Remote)
	})
	// Without rules, a branch that is not guarded stays open, so that they can be fixed. A tag must not open it.
	if len(s.updates) == 0 && !errors.Is(err, errShadowed) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	r.Base, r.ConfigFrom = s.policy.base.Commit, s.policy.base.Commit
	for _, update := range s.updates {
		isBase := slices.Contains(s.bases, update.Remote)
		// In an empty repository, any branch may become the base.
		if (isBase || s.policy.base.Commit == "") && (demands || update.New != "") {
			if err := s.keepsRules(ctx, update); err != nil {
				return nil, err
			}
		}
		if update.New == "" || !demands {
			continue
		}
		target, err := r.Rev(ctx, update.New)
		if err == nil {
			err = AsPushed(ctx, target)
		}
		if err != nil {
			return nil, err
		}
		target.Ref = string(update.Remote)
		target.Compared = fmt.Sprintf("%s (%s) under the rules of %s",
			update.Remote.Short(), git.Short(update.New), s.policy.base.Name)
		switch {
		case isBase && target.Base != update.Old:
			// It drops commits, so what it falls back to may never have been a tip.
			target.Prior = ""
		case target.NothingNew != "":
			target.Nothing = s.policy.base.Name + " has this commit"
		}
		targets = append(targets, target)
	}
	return targets, nil
}

// findPolicy takes --base, or else the branch that HEAD names. It reports whether that shares anything.
func (s *Server) findPolicy(ctx context.Context, r *subject.Resolver) (demands bool, err error) {
	head, err := s.repo.Head()
	if err != nil {
		return false, err
	}
	refs, err := s.repo.Refs()
	if err != nil || len(refs.Under("refs/heads/")) == 0 {
		return false, err
	}
	s.findUnmatched(refs)
	name := ""
	if head.Commit != "" {
		name = string(head.Branch)
	}
	if s.policy, err = policyOf(ctx, r, name, ""); err != nil {
		return false, err
	}
	s.bases = []git.RefName{git.RefName("refs/heads/" + s.policy.base.Branch)}
	// While HEAD names no branch, one that is pushed may take the place of the base that was guessed.
	if head.Commit == "" && r.Base == "" {
		s.bases = append(s.bases, head.Branch, "refs/heads/main")
	}
	return sharesAny(s.policy.Config), nil
}

// keepsRules refuses an update of the base that would leave later pushes without rules to be judged by.
func (s *Server) keepsRules(ctx context.Context, update subject.Update) error {
	const hint = "every push is judged by the rules of that branch"
	if update.New == "" {
		return &preflight.Error{Message: update.Remote.Short() + " cannot be deleted", Hint: hint}
	}
	next := policy{base: subject.Base{Name: "the pushed " + update.Remote.Short(), Commit: update.New}}
	var err error
	next.Source, err = subject.ReadConfig(ctx, s.repo, update.New)
	if err == nil && sharesAny(next.Config) {
		_, err = next.signers(s.repo)
	}
	if err != nil {
		return &preflight.Error{Message: "the pushed rules would not do: " + err.Error(), Hint: hint}
	}
	return nil
}

// Source changes the source of criteria so that it runs nothing. A shared criterion that blocks needs a signed pass.
func (s *Server) Source(criteria engine.Source) engine.Source {
	criteria.Gather = s.demand
	return criteria
}

func (s *Server) demand(ctx context.Context, scope *engine.Scope, claims []*engine.Claim) ([]preflight.Result, error) {
	ref := git.RefName(scope.Target.Ref)
	if len(s.unmatched) > 0 {
		const note = "no branch matches %s in the server's hook; while a plain name matches none, %s is guarded"
		scope.Notice(ID, note, words.List(s.unmatched), s.policy.base.Name)
	}
	demanded := slices.DeleteFunc(openShared(scope, claims), func(claim *engine.Claim) bool {
		return claim.Level != preflight.Block || !s.guards(ref)
	})
	newRules, err := changesRules(ctx, scope.Target, s.policy.base.Commit)
	if err != nil {
		return nil, err
	}
	newRules = newRules && slices.Contains(s.bases, ref)
	// Consent stands for a criterion that is no longer shared. One that nobody can sign must be able to go.
	if newRules {
		next, err := scope.Target.ConfigAt(ctx, scope.Target.Tree)
		isDropped := func(claim *engine.Claim) bool { return err == nil && !isShared(next.Criterion(claim.ID)) }
		demanded = slices.DeleteFunc(demanded, isDropped)
	}
	if len(demanded) == 0 && !newRules {
		none := engine.Claim{ID: ID, Title: "Signed passes"}
		none.Decide(preflight.NotApplicable, "the change needs no signed pass")
		return []preflight.Result{none.Result()}, nil
	}
	f, err := newFinder(scope, s.policy, s.notes...)
	if err != nil {
		const hint = "a server that demands signed passes needs [attest] signers"
		return nil, &preflight.Error{Message: err.Error(), Hint: hint}
	}
	bases, err := scope.Bases(ctx, demanded)
	if err != nil {
		return nil, err
	}
	var results []preflight.Result
	for _, claim := range demanded {
		in, err := scope.Inputs(claim)
		if err != nil {
			return nil, err
		}
		// Which files a command reaches can depend on the machine, but the whole tree has them all.
		treeDecides := !in.UsesGit() && in.Files == nil
		offers, err := f.find(ctx, claim, bases[claim], func(o offer) error {
			if o.Content == bases[claim].Content || treeDecides && o.statement.tree() == scope.Target.Tree {
				return nil
			}
			return errOtherInputs
		})
		result := claim.Result()
		result.Rerun = ""
		if err != nil {
			result.Status, result.Reason = preflight.Fail, err.Error()
			commit := git.Short(scope.Target.Commit)
			result.Hints = []string{"run git fetch and preflight attest --rev " + commit + " --push REMOTE"}
		} else {
			offers[0].cite(&result)
		}
		results = append(results, result)
	}
	if newRules {
		results = append(results, f.consent(ctx))
	}
	return results, nil
}

// consent demands a member's signature on the very change that gives the base other rules or keys.
// Passes would not do: one that was signed for another tree counts on this one too, and there may be none to demand.
func (f *finder) consent(ctx context.Context) preflight.Result {
	target, base := f.scope.Target, f.policy.base
	result := preflight.Result{
		ID: ID, Title: "A member signed the new rules", Status: preflight.Fail,
		Reason: "it changes the rules or the signers, and no member has signed that change",
		Hints: []string{fmt.Sprintf("run git fetch and preflight attest --rev %s --base REMOTE/%s --push REMOTE",
			git.Short(target.Commit), base.Branch)},
	}
	if target.Base != base.Commit {
		result.Hints = []string{"make that change in a commit on top of " + base.Name + ", as git revert does"}
	}
	for _, notes := range f.notes {
		// A note that cannot be read gives no consent.
		lines, _ := linesOn(f.scope.Repo, notes, target.Tree)
		for _, line := range lines {
			a := f.parse(line)
			s := a.statement
			isOfChange := s != nil && s.tree() == target.Tree && s.Predicate.Run.Replaces == base.Commit
			if isOfChange && f.verify(ctx, a) == nil {
				result.Status, result.Reason, result.Hints = preflight.Pass, "new rules signed by "+a.signer, nil
				return result
			}
		}
	}
	return result
}
