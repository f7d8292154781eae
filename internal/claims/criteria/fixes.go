package criteria

import (
	"context"
	"slices"

	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/preflight"
)

// maxRuns is how often a fix, or the whole row of them, may run before it has to change nothing.
const maxRuns = 3

// version is the judged tree or one that fixes have made of it, with its claims.
type version struct {
	scope  *engine.Scope
	claims []*engine.Claim
}

// run runs the fix at an index of the claims. It returns the version that the fix makes, or nil if it makes none.
func (v *version) run(ctx context.Context, index int) (preflight.Result, *version, error) {
	claim := v.claims[index]
	result, err := GatherOne(ctx, v.scope, claim)
	if err != nil || claim.Edited() == "" {
		return result, nil, err
	}
	next, err := newVersion(ctx, v.scope.For(v.scope.Target.WithTree(claim.Edited())))
	return result, next, err
}

func isFix(claim *engine.Claim) bool { return claim.Edits }

func newVersion(ctx context.Context, scope *engine.Scope) (*version, error) {
	list, err := claims(ctx, scope)
	return &version{scope, list}, err
}

// gather runs the fixes in their order, and then the other criteria on the tree as it was.
func gather(ctx context.Context, scope *engine.Scope, list []*engine.Claim) ([]preflight.Result, error) {
	results := make([]preflight.Result, len(list))
	original := &version{scope, list}
	current := original
	for i, claim := range list {
		if !claim.Edits {
			continue
		}
		result, next, err := current.run(ctx, i)
		if err != nil {
			return nil, err
		}
		if next != nil {
			result.Hints = []string{fixHint(scope, scope.Options.AllFiles)}
		}
		if next != nil && *result.ExitCode != 0 {
			result.Hints = append(result.Hints, "if it reports errors that it cannot fix, correct those first")
		}
		if current != original && result.Status == preflight.Pass {
			result.Reason = "on the files as the fixes before it leave them"
		}
		result.Rerun = claim.Result().Rerun
		results[i] = result
		// Only a tree that is blocked anyway may be judged by way of another.
		if next != nil && result.Blocks() && *result.ExitCode == 0 {
			current = next
		}
	}
	others, err := scope.Gather(ctx, slices.DeleteFunc(slices.Clone(list), isFix), scope.Options.Jobs)
	if err != nil {
		return nil, err
	}
	for i, claim := range list {
		if !claim.Edits {
			results[i], others = others[0], others[1:]
		}
		rules := scope.Target.Config
		if claim.OfBase && results[i].Command != "" && rules.Own.Criterion(claim.ID) == nil {
			hint := "this is a rule of " + rules.Bound.Name + "; if it needs newer files, merge or rebase"
			results[i].Hints = append(results[i].Hints, hint)
		}
		if results[i].Reason != untried {
			continue
		}
		if results[i], err = tryOnAllFiles(ctx, scope, claim); err != nil {
			return nil, err
		}
	}
	RequireTests(scope.Target.Config.Criteria, results)
	return results, lookUpTests(ctx, scope, list, results)
}

// FixSource is like [Source], but has only the fixes.
func FixSource() engine.Source {
	source := Source()
	source.Gather = func(ctx context.Context, scope *engine.Scope, list []*engine.Claim) ([]preflight.Result, error) {
		return scope.Gather(ctx, slices.DeleteFunc(list, func(claim *engine.Claim) bool { return !claim.Edits }), 1)
	}
	return source
}

// FixedTree runs the fixes until they change nothing, and returns the tree that they have made.
func FixedTree(ctx context.Context, scope *engine.Scope) (string, error) {
	current, err := newVersion(ctx, scope)
	if err != nil {
		return "", err
	}
	failed := map[int]bool{}
	for range maxRuns {
		start := current
		for i, claim := range start.claims {
			if !claim.Edits || failed[i] {
				continue
			}
			next, fault, err := current.settle(ctx, i)
			if err != nil {
				return "", err
			}
			if fault != "" {
				failed[i] = true
				scope.Notice(claimid.Whole(claim.ID), "its fix is not applied, since %s", fault)
			}
			current = next
		}
		if current == start {
			return current.scope.Target.Tree, nil
		}
	}
	scope.Notice("fix", "nothing is applied, since the fixes keep changing each other's work")
	return scope.Target.Tree, nil
}

// settle runs one fix until it changes nothing. Its edits count only if it passes then, since
// a formatter that fails half-way may leave anything. Otherwise it returns v, and the fault.
func (v *version) settle(ctx context.Context, index int) (settled *version, fault string, err error) {
	current := v
	for range maxRuns {
		result, next, err := current.run(ctx, index)
		switch {
		case err != nil:
			return nil, "", err
		case next != nil:
			current = next
		case current == v || result.Status.Satisfied():
			return current, "", nil
		default:
			return v, "it fails on its own result: " + result.Reason, nil
		}
	}
	return v, "it changes the files again on every run", nil
}

// fixHint names the command that fixes the same files.
func fixHint(scope *engine.Scope, allFiles bool) string {
	target := scope.Target
	head, _ := scope.Repo.Head()
	args := []string{"preflight", "fix"}
	switch selector := target.Selector; {
	case len(selector) == 0, selector[0] == "--rev", slices.Equal(selector, []string{"--staged"}):
	case selector[0] == "--staged": // git commit --include
		args = append(args, "--tracked")
	default:
		args = append(args, selector...)
	}
	base := target.Base
	if target.Stage == preflight.Commit {
		base = target.Prior
	}
	switch {
	case allFiles || base == "" && head.Commit != "":
		args = append(args, "--all-files")
	case base != head.Commit:
		args = append(args, "--base", git.Short(base))
	}
	hint := "to apply it, run " + shell.Join(args...)
	if target.Commit != "" && target.Commit != head.Commit {
		return hint + " on that branch"
	}
	return hint
}
