// Package prove runs the base's tests on the new code, and the new tests on the base's code.
// The first finds a test that was edited to fit a change. The second finds the tests that prove it.
package prove

import (
	"context"
	"slices"

	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/claims/criteria"
	"github.com/preflight/preflight/internal/claims/hygiene"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/testcode"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

const id = "prove"

// Source is the comparison, with the runs of the judged tree's own tests.
func Source() engine.Source {
	source := sourceIf(func(*engine.Scope) bool { return true }, true)
	source.IDs = criteria.Source().IDs
	return source
}

// ForGate is the comparison if [gate] prove asks for it. It leaves the judged tree's own results to the check.
func ForGate() engine.Source {
	return sourceIf(func(scope *engine.Scope) bool { return scope.Target.Config.Gate.Prove }, false)
}

func sourceIf(applies func(*engine.Scope) bool, withOwnResults bool) engine.Source {
	return engine.Source{
		Claims: func(_ context.Context, scope *engine.Scope) ([]*engine.Claim, error) {
			if !applies(scope) {
				return nil, nil
			}
			return []*engine.Claim{{ID: id, Title: "The tests of the base and of the change are compared"}}, nil
		},
		Gather: func(ctx context.Context, scope *engine.Scope, whole []*engine.Claim) ([]preflight.Result, error) {
			return gather(ctx, scope, whole[0].Result(), withOwnResults)
		},
		Replay: replay,
	}
}

// comparison is one change, with the four trees that its code and its tests make.
type comparison struct {
	scope *engine.Scope
	trees
	trailers testcode.Trailers
	sites    *siteIndex
	// runs holds what has run, since two of the trees may be the same.
	runs map[runKey]*run
}

// gather returns the results of each suite, or else the one for the whole that says why there are none.
func gather(
	ctx context.Context, scope *engine.Scope, whole preflight.Result, withOwnResults bool,
) ([]preflight.Result, error) {
	only := func(status preflight.Status, reason string, hints ...string) ([]preflight.Result, error) {
		whole.Status, whole.Reason, whole.Hints = status, reason, hints
		return []preflight.Result{whole}, nil
	}
	target := scope.Target
	switch {
	case target.BaseErr != nil:
		return nil, target.BaseErr
	case target.Base == "":
		return only(preflight.NotApplicable, "there is no base, so there are no earlier tests")
	}
	c, err := newComparison(ctx, scope)
	if err != nil {
		return nil, err
	}
	var unjudged, hint string
	if withOwnResults { // the gate has its own checks for such work
		unjudged, hint = unjudgedWork(scope)
	}
	switch isSame := c.base.Tree == target.Tree; {
	case isSame && unjudged != "":
		return only(preflight.NotRun, unjudged+", and nothing else differs from the base", hint)
	case isSame:
		return only(preflight.NotApplicable, "nothing differs from the base")
	case unjudged != "":
		scope.Notice(id, "%s; %s", unjudged, hint)
	}
	suites := c.suites()
	if len(suites) == 0 {
		return only(preflight.NotRun, "no criterion runs tests", criteria.NoReportHint)
	}
	var results []preflight.Result
	isSkipped := func(s *suite) bool { return scope.Selection.Skipped(s.id) != "" }
	for _, s := range suites {
		if isSkipped(s) {
			results = append(results, s.result(oldTests, preflight.Skipped, scope.Selection.Skipped(s.id)))
		}
	}
	suites = slices.DeleteFunc(suites, isSkipped)
	if err := c.runAll(ctx, suites); err != nil {
		return nil, err
	}
	for _, s := range suites {
		if withOwnResults && s.head != nil {
			results = append(results, s.head.Result)
		}
		results = slices.Concat(results, c.judgeOld(s), c.judgeNew(s))
	}
	for _, fault := range c.trailers.Faults() {
		scope.Notice(id, "%s", fault)
	}
	return results, c.sites.err
}

// unjudgedWork names the work on disk that the judged tree lacks, if any, and says how to include it.
func unjudgedWork(scope *engine.Scope) (problem, hint string) {
	if scope.Target.NoWorkspace != "" {
		return "", ""
	}
	files := hygiene.UncommittedWork(scope)
	switch {
	case len(files) == 0:
		return "", ""
	case scope.Target.Staged:
		return "the unstaged work in " + words.List(files) + " was not judged", "--worktree includes it"
	}
	const remedy = "--worktree includes it, and --staged judges what is staged"
	return "the uncommitted work in " + words.List(files) + " was not judged", remedy
}

func newComparison(ctx context.Context, scope *engine.Scope) (_ *comparison, err error) {
	c := &comparison{scope: scope, runs: map[runKey]*run{}}
	if c.trees, err = buildTrees(ctx, scope); err != nil {
		return nil, err
	}
	c.sites = &siteIndex{repo: scope.Repo, trees: &c.trees}
	c.trailers, err = testcode.ReadTrailers(ctx, scope.Repo, scope.Target.Tips(), scope.Target.Known)
	return c, err
}

// runAll takes the base's code first and the new code last. So a set-up runs at most
// twice, and the snapshot is left with what the next hook needs.
func (c *comparison) runAll(ctx context.Context, suites []*suite) error {
	for _, step := range []func(context.Context, *suite) error{c.runBase, c.runNewTests, c.runHead, c.runOldTests} {
		for _, s := range suites {
			if err := step(ctx, s); err != nil {
				return err
			}
		}
	}
	return nil
}

// part is one of the results of a suite.
type part struct{ id, title string }

var (
	oldTests      = part{"old-tests", "The base's tests on the new code"}
	notComparable = part{"not-comparable", "The base's tests that cannot be compared"}
	newTests      = part{"new-tests", "The new tests on the base's code"}
)

// result names the suite in a way that a report does not take for a command's number.
func (s *suite) result(p part, status preflight.Status, reason string) preflight.Result {
	return preflight.Result{
		ID: p.id + ":" + claimid.Whole(s.id) + s.ordinal, Title: p.title + " (" + claimid.Whole(s.id) + s.ordinal + ")",
		Kind: preflight.KindCriterion, Level: s.level, Status: status, Reason: reason,
	}
}
