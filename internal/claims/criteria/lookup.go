package criteria

import (
	"context"
	"slices"

	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/testreport"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// awaitsReports is the reason of a criterion that has only tests, until the others have run.
const awaitsReports = "its tests were not looked up"

// lookUpTests judges each criterion that has tests and no command by the reports of the others.
// The claims and their results are in the order of the criteria.
func lookUpTests(ctx context.Context, scope *engine.Scope, list []*engine.Claim, results []preflight.Result) error {
	var suites *Suites
	var leftOut []string
	for i := range results {
		own, patterns := &results[i], scope.Target.Config.Criteria[i].Tests
		if own.Reason != awaitsReports {
			continue
		}
		if suites == nil {
			suites, leftOut = suitesAfter(scope, list, results)
		}
		if suites.lacks(patterns) {
			if _, err := suites.Tests(ctx, patterns); err != nil {
				return err
			}
		}
		found, faults := testreport.Require(suites.tests, patterns)
		if len(leftOut) > 0 && len(faults) > 0 && len(testreport.Faults(found)) == 0 {
			own.Status, own.Reason = preflight.Skipped, "its tests may be in "+words.List(leftOut)+", which did not run"
			continue
		}
		result := suites.ResultOf(found, faults)
		result.ID, result.Title, result.Kind = own.ID, own.Title, own.Kind
		result.Level, result.Rerun = own.Level, own.Rerun
		*own = result
	}
	return nil
}

// suitesAfter starts from the criteria that have run. It also names those that this run may not start.
func suitesAfter(
	scope *engine.Scope, list []*engine.Claim, results []preflight.Result,
) (suites *Suites, leftOut []string) {
	all := scope.Target.Config.Criteria
	suites = NewSuites(scope, all)
	barredBy := barredClaims(scope, list)
	mayStart := map[string]bool{}
	for i := range all {
		c, status := &all[i], results[i].Status
		switch {
		case c.Run == "" || c.Fixes:
		case status != preflight.NotApplicable && status != preflight.Skipped:
			suites.results = append(suites.results, results[i])
		case barredBy[list[i]] != nil, list[i].Level == preflight.Off,
			!c.RunsAt(scope.Target.Stage), waitsToBeAsked(scope, c):
			leftOut = append(leftOut, c.ID)
		default:
			mayStart[c.ID] = len(c.Files) == 0
		}
	}
	suites.waiting = slices.DeleteFunc(suites.waiting, func(claim *engine.Claim) bool { return !mayStart[claim.ID] })
	suites.merge()
	return suites, leftOut
}
