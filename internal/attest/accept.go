package attest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/key"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// acceptor lets the passes that a remote has stand in for runs.
type acceptor struct {
	remote string
	// fetched is set once notes and fetchErr are known.
	fetched  bool
	notes    string
	fetchErr error
}

// Accepting returns the source of criteria, changed so that it runs none that a member vouches for at a remote.
func Accepting(criteria engine.Source, remote string) engine.Source {
	a := &acceptor{remote: remote}
	gather := criteria.Gather
	criteria.Gather = func(
		ctx context.Context, scope *engine.Scope, claims []*engine.Claim,
	) ([]preflight.Result, error) {
		vouched, err := a.vouched(ctx, scope, claims)
		if err != nil {
			return nil, err
		}
		// These ask for a run. The signed passes are still looked up, to say whose word did not hold.
		sampling := scope.Options.NoCache || scope.Options.Repeat > 1
		var spared []*engine.Claim
		if !sampling {
			spared = spare(scope, vouched, claims)
		}
		results, err := gather(ctx, scope, claims)
		for i := range results {
			result := &results[i]
			switch o, isVouched := vouched[claims[i]]; {
			case slices.Contains(spared, claims[i]):
				o.cite(result)
			case isVouched && (result.Status == preflight.Fail || result.Status == preflight.Flaky):
				scope.Notice(result.ID, "%s signed a pass of it, but it does not pass here", o.signer)
			}
		}
		return results, err
	}
	return criteria
}

// spare keeps the claims that are vouched for from running, unless another needs their files or their reports.
func spare(scope *engine.Scope, vouched map[*engine.Claim]offer, claims []*engine.Claim) (spared []*engine.Claim) {
	readsReports := slices.ContainsFunc(scope.Target.Config.Criteria, func(criterion config.Criterion) bool {
		return criterion.Run == "" && len(criterion.Tests) > 0 && scope.Selection.Skipped(criterion.ID) == ""
	})
	running := engine.InOrder(slices.DeleteFunc(slices.Clone(claims), func(claim *engine.Claim) bool {
		_, isVouched := vouched[claim]
		isRead := readsReports && scope.MayReportTests(claim)
		return isVouched && !isRead || !claim.Open()
	}))
	for claim := range vouched {
		if !slices.Contains(running, claim) {
			// As a pass, its source would look for its tests.
			claim.Decide(preflight.NotApplicable, "")
			spared = append(spared, claim)
		}
	}
	return spared
}

// openShared lists the open claims that the configuration in force shares.
func openShared(scope *engine.Scope, claims []*engine.Claim) []*engine.Claim {
	return slices.DeleteFunc(slices.Clone(claims), func(claim *engine.Claim) bool {
		return !claim.Open() || !isShared(scope.Target.Config.Criterion(claim.ID))
	})
}

// vouched finds a signed pass for each claim that may have one. What is wrong with an attestation is only a notice.
func (a *acceptor) vouched(
	ctx context.Context, scope *engine.Scope, claims []*engine.Claim,
) (map[*engine.Claim]offer, error) {
	if !sharesAny(scope.Target.Config.Config) {
		scope.Notice(ID, "no criterion has share = true, so all of them run")
	}
	shared := openShared(scope, claims)
	if len(shared) == 0 {
		return nil, nil
	}
	f, err := a.finder(ctx, scope)
	if err != nil {
		scope.Notice(ID, "no signed pass counts: %v", err)
		return nil, ctx.Err()
	}
	bases, err := scope.Bases(ctx, shared)
	if err != nil {
		return nil, err
	}
	offers := map[*engine.Claim][]offer{}
	shared = slices.DeleteFunc(shared, func(claim *engine.Claim) bool {
		found, err := f.findEqual(ctx, claim, bases[claim])
		if err != nil && (!errors.Is(err, errNone) || scope.Options.Verbose) {
			scope.Notice(claim.ID, "it runs here, since %v", err)
		}
		offers[claim] = found
		return err != nil
	})
	// This comes last, since it takes a snapshot and runs programs.
	ours, err := toolsOf(ctx, scope, shared)
	if err != nil {
		return nil, err
	}
	vouched := map[*engine.Claim]offer{}
	for _, claim := range shared {
		found, here := offers[claim], ours[claim]
		at := slices.IndexFunc(found, func(o offer) bool { return maps.Equal(o.Tools, here.versions) })
		switch {
		case here.fault != "":
			scope.Notice(claim.ID, "it runs here, since %s", here.fault)
		case at < 0:
			others := words.List(differing(found[0].Tools, here.versions))
			scope.Notice(claim.ID, "it runs here, since %s has another version of: %s", found[0].signer, others)
		default:
			vouched[claim] = found[at]
		}
	}
	return vouched, nil
}

func (a *acceptor) finder(ctx context.Context, scope *engine.Scope) (*finder, error) {
	p, err := trustedPolicy(ctx, scope.Resolver(), scope.Target.Commit)
	if err != nil {
		return nil, err
	}
	if !a.fetched {
		a.fetched = true
		// What an earlier fetch brought is never used in its place, since it may have been withdrawn.
		a.fetchErr = withLock(ctx, scope.Repo, func() (err error) {
			a.notes, err = fetch(ctx, scope.Repo, a.remote)
			return err
		})
	}
	if a.fetchErr != nil {
		return nil, a.fetchErr
	}
	return newFinder(scope, p, a.notes)
}

// findEqual finds the passes of runs that were as one here would be, but for their tools.
func (f *finder) findEqual(ctx context.Context, claim *engine.Claim, basis engine.Basis) ([]offer, error) {
	switch base := f.policy; {
	case !isShared(base.Criterion(claim.ID)):
		return nil, errors.New(base.base.Name + " does not share it")
	case ruleOf(base.Config, claim.ID) != ruleOf(f.scope.Target.Config.Config, claim.ID):
		return nil, errors.New(base.base.Name + " has other rules for it")
	}
	if err := unshareable(f.scope, claim, basis); err != nil {
		return nil, err
	}
	return f.find(ctx, claim, basis, func(o offer) error {
		theirs := o.statement.Predicate.Run
		variables := differing(setOf(o.Variables), setOf(telling(basis.Variables)))
		switch {
		case theirs.Platform != basis.Platform:
			return fmt.Errorf("it ran on %.40q", theirs.Platform)
		case theirs.Version != preflight.Version:
			return fmt.Errorf("it ran under preflight %.40q", theirs.Version)
		case o.Content != basis.Content:
			return errOtherInputs
		case len(variables) > 0:
			return fmt.Errorf("only one of the two machines sets %.200s", words.List(variables))
		}
		return nil
	})
}

var errOtherInputs = errors.New("it ran on other files, or against another commit or base")

// unshareable says why a run on this machine is unlike any elsewhere, or returns nil.
func unshareable(scope *engine.Scope, claim *engine.Claim, basis engine.Basis) error {
	switch {
	case !claim.Open():
		return errors.New(claim.Result().Reason)
	case !basis.Reusable:
		return errors.New("it needs a criterion that has cache = false")
	case len(basis.Borrowed) > 0:
		return fmt.Errorf("its snapshot takes %s from the working tree", words.List(basis.Borrowed))
	case scope.Store.History(basis.Key).Failure != "":
		return errors.New("it has failed on these same inputs in this clone")
	}
	return nil
}

// telling leaves out the variables that say who and where the user is. One machine has them and another does not.
func telling(variables []string) []string {
	return slices.DeleteFunc(slices.Clone(variables), func(name string) bool {
		return isAmong("HOME USER LOGNAME SHELL TMPDIR", name) || strings.HasPrefix(name, "XDG_")
	})
}

func setOf(names []string) map[string]string {
	set := map[string]string{}
	for _, name := range names {
		set[name] = name
	}
	return set
}

func differing(theirs, ours map[string]string) []string {
	return key.Changes(key.Key{Portable: theirs}, key.Key{Portable: ours})
}
