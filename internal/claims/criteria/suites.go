package criteria

import (
	"context"
	"slices"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/testreport"
	"github.com/preflight/preflight/preflight"
)

// Suites looks tests up in the reports of the configuration's criteria, so that one run serves many claims.
type Suites struct {
	scope *engine.Scope
	// waiting are the criteria that have not been asked yet.
	waiting []*engine.Claim
	results []preflight.Result
	// tests holds each test once, and source the index of the result that speaks for it.
	tests  []preflight.Test
	source map[preflight.Test]int
}

// NewSuites runs nothing yet.
func NewSuites(scope *engine.Scope, configured []config.Criterion) *Suites {
	return &Suites{scope: scope, waiting: slices.DeleteFunc(Strict(configured), isFix)}
}

// Tests runs the criteria that are likely to name their tests.
// While any of some patterns names none, it runs the others too.
func (s *Suites) Tests(ctx context.Context, patterns []string) ([]preflight.Test, error) {
	if err := s.run(ctx, s.scope.MayReportTests); err != nil {
		return nil, err
	}
	if !s.lacks(patterns) {
		return s.tests, nil
	}
	err := s.run(ctx, func(*engine.Claim) bool { return true })
	return s.tests, err
}

func (s *Suites) lacks(patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return len(testreport.Named(s.tests, pattern)) == 0 })
}

func (s *Suites) run(ctx context.Context, chosen func(*engine.Claim) bool) error {
	var due, rest []*engine.Claim
	for _, claim := range s.waiting {
		if chosen(claim) {
			due = append(due, claim)
		} else {
			rest = append(rest, claim)
		}
	}
	if len(due) == 0 {
		return nil
	}
	results, err := s.scope.Gather(ctx, due, s.scope.Options.Jobs)
	s.waiting, s.results = rest, append(s.results, results...)
	s.merge()
	return err
}

// merge lets a pass in one report outweigh a skip in another, as under go test -short.
func (s *Suites) merge() {
	s.tests, s.source = nil, map[preflight.Test]int{}
	for i := range s.results {
		if s.results[i].Tests == nil {
			continue
		}
		for _, test := range s.results[i].Tests.Cases {
			if _, seen := s.source[test]; !seen {
				s.source[test] = i
				s.tests = append(s.tests, test)
			}
		}
	}
	s.tests = slices.DeleteFunc(s.tests, func(test preflight.Test) bool {
		at, passed := s.source[preflight.Test{Suite: test.Suite, Name: test.Name, Status: preflight.Pass}]
		return test.Status == preflight.Skipped && passed && at != s.source[test]
	})
}

// Require gives the result of a claim that the tests which some patterns name have run and passed.
func (s *Suites) Require(ctx context.Context, patterns []string) (preflight.Result, error) {
	tests, err := s.Tests(ctx, patterns)
	return s.ResultOf(testreport.Require(tests, patterns)), err
}

// ResultOf gives the result that rests on some tests.
// It cites the run of the first that did not pass, or else of the first.
func (s *Suites) ResultOf(tests []preflight.Test, faults []string) (result preflight.Result) {
	flaky := false
	for _, test := range slices.Backward(testreport.Summarize(tests).Cases) {
		result = s.results[s.source[test]]
		flaky = flaky || result.Status == preflight.Flaky
	}
	// A suite that broke is the likeliest reason why a test is missing.
	isBroken := func(r preflight.Result) bool { return !r.Status.Satisfied() && r.Vacuous == "" }
	broken := slices.IndexFunc(s.results, isBroken)
	if len(tests) == 0 && broken >= 0 {
		result = s.results[broken]
	}
	suite := result
	RestOn(&result, tests, faults)
	switch {
	case flaky && len(faults) == 0:
		result.Status, result.Reason = preflight.Flaky, "its tests are in a run that is flaky"
	case len(s.tests) == 0:
		result.Hints = append(slices.Clip(result.Hints), NoReportHint)
	case len(faults) == 0 && !suite.Status.Satisfied():
		result.Reason = "its tests pass, though " + suite.ID + " does not"
	}
	return result
}

// Broken lists the criteria that were asked and did not pass.
func (s *Suites) Broken() (ids []string) {
	for i := range s.results {
		if !s.results[i].Status.Satisfied() {
			ids = append(ids, s.results[i].ID)
		}
	}
	return ids
}
