// Package weakened is the built-in check weakened-tests. It compares the test files
// of two trees, and reports the tests that are gone, switched off or left with less to check.
package weakened

import (
	"context"
	"slices"

	"github.com/preflight/preflight/internal/claims/hygiene"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/preflight"
)

const check = preflight.WeakenedTests

// Options say how the check is called.
type Options struct {
	// Alone is set when it is the only check to run. It then blocks by default wherever it can read the trailers.
	Alone bool
	// HasMessageHook, if set, reports whether the commit-msg hook will call us for this commit.
	HasMessageHook func(context.Context, *git.Repo) bool
}

// Source is the check as it runs on a tree.
func Source(options Options) engine.Source {
	claims := func(ctx context.Context, scope *engine.Scope) ([]*engine.Claim, error) {
		if !options.Alone && !slices.Contains(scope.Target.Config.BuiltIn(), check) {
			return nil, nil
		}
		blocksByDefault := options.Alone && scope.Target.LevelStage != preflight.Commit
		claim, err := newClaim(ctx, scope, blocksByDefault, "")
		mayWait := claim.Open() && awaitsMessage(scope) && options.HasMessageHook != nil
		if mayWait && options.HasMessageHook(ctx, scope.Repo) {
			claim.Decide(preflight.NotApplicable, "it runs in the commit-msg hook")
		}
		return []*engine.Claim{claim}, err
	}
	return engine.Source{Claims: claims, Replay: replay, Concurrent: true}
}

// WithMessage is the check in the commit-msg hook. It runs there only where it
// blocks a commit, because the message may hold the trailer that accepts the change.
func WithMessage(message string) engine.Source {
	return engine.Source{Claims: func(ctx context.Context, scope *engine.Scope) ([]*engine.Claim, error) {
		if !awaitsMessage(scope) {
			return nil, nil
		}
		claim, err := newClaim(ctx, scope, false, message)
		claim.Rerun = ""
		return []*engine.Claim{claim}, err
	}}
}

func awaitsMessage(scope *engine.Scope) bool {
	return scope.Target.Stage == preflight.Commit && scope.Target.Config.TestsNeedMessage()
}

func newClaim(ctx context.Context, scope *engine.Scope, blocksByDefault bool, message string) (*engine.Claim, error) {
	target := scope.Target
	claim := hygiene.NewClaim(scope, check, blocksByDefault)
	prepare(scope, claim, message)
	if !claim.Open() || target.BaseErr != nil {
		return claim, nil
	}
	// The other checks have asked for the same differences, so this starts no process.
	for _, commit := range target.Known {
		files, err := target.Diff(ctx, commit)
		c := &change{scope.Repo, target.Config.Config, files}
		if err != nil || slices.ContainsFunc(files, func(file git.Change) bool { return c.mayHoldTests(file.Path) }) {
			return claim, err
		}
	}
	if len(target.Known) > 0 {
		claim.Decide(preflight.NotApplicable, "no test file changed")
	} else {
		claim.Decide(preflight.NotApplicable, "there are no earlier tests")
	}
	return claim, nil
}

func prepare(scope *engine.Scope, claim *engine.Claim, message string) {
	target := scope.Target
	claim.Annotate = func(evidence *preflight.Evidence) {
		evidence.Command = scope.Rerun(claim.ID)
		evidence.Known = target.Known
		evidence.Message = message
	}
	claim.Func = func(ctx context.Context) (engine.Judgment, error) {
		if target.BaseErr != nil {
			return engine.Judgment{}, target.BaseErr
		}
		return judge(ctx, scope, claim.Level, message)
	}
}

func replay(scope *engine.Scope, recorded *preflight.Evidence) (*engine.Claim, error) {
	if recorded.Kind != preflight.KindCheck || recorded.Check != string(check) {
		return nil, nil
	}
	claim := &engine.Claim{ID: recorded.Check, Title: recorded.Title}
	prepare(scope, claim, recorded.Message)
	return claim, nil
}
