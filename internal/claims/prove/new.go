package prove

import (
	"fmt"
	"slices"

	"github.com/preflight/preflight/internal/testreport"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// mostListed is how many tests get a line of their own, unless the run is verbose.
const mostListed = 10

// judgeNew says which tests prove the change. Nothing here blocks: a refactoring has none.
func (c *comparison) judgeNew(s *suite) []preflight.Result {
	none := func(reason string) []preflight.Result {
		return []preflight.Result{s.result(newTests, preflight.NotApplicable, reason)}
	}
	switch {
	case s.head == nil:
		return nil
	case s.base == nil:
		return none("not comparable, since the base lacks their folder")
	case s.head.Tests == nil:
		return none("not comparable, since no report names them")
	}
	onBase := s.newOnOld
	switch c.newOnOld {
	case c.base:
		onBase = runs{s.base}
	case c.head:
		onBase = runs{s.head}
	}
	passing := s.head.passed()
	var proving []test
	var idle, uncompared []string
	hasProvingPart := map[test]bool{}
	isNew := func(t test) bool {
		if s.base.Tests == nil {
			return c.sites.current(t).edited
		}
		return s.base.statuses[t] == preflight.NotRun
	}
	for _, t := range passing {
		status, r := onBase.find(t)
		isInSource := c.sites.editsSourceTests() && c.sites.current(t).inSource && c.sites.current(t).edited
		switch {
		case status == preflight.Fail && r.Status != preflight.Flaky && !isInSource:
			proving = append(proving, t)
			for _, parent := range t.parents() {
				hasProvingPart[parent] = true
			}
		case !isNew(t) || slices.ContainsFunc(t.parents(), isNew):
		case status == preflight.Pass && !isInSource:
			idle = append(idle, t.String())
		default:
			uncompared = append(uncompared, t.String())
		}
	}
	proving = slices.DeleteFunc(proving, func(t test) bool { return hasProvingPart[t] })
	c.noteEach(idle, "proves nothing new, since it passes on the base's code too")
	c.noteEach(uncompared, "not comparable, since it lives in a source file, or did not run with the base's code")
	switch {
	case len(proving) > 0:
		return c.provingResults(s, onBase, proving)
	case len(idle)+len(uncompared) == 0 && c.newOnOld == c.base:
		return none("no test file changed")
	}
	return none("no test is known to fail without the change")
}

// provingResults has one result for all the tests, and then one for each of the first few.
func (c *comparison) provingResults(s *suite, onBase runs, proving []test) []preflight.Result {
	_, r := onBase.find(proving[0])
	reason := words.Count(len(proving), "test") + " would fail without the change"
	all := citing(r, s.result(newTests, preflight.Pass, reason))
	results := []preflight.Result{all}
	var cases []preflight.Test
	for i, t := range proving {
		cases = append(cases, preflight.Test{Suite: t.suite, Name: t.name, Status: preflight.Pass})
		if i < mostListed || c.scope.Options.Verbose {
			each := s.result(part{id: fmt.Sprint("proves-", i+1)}, preflight.Pass, "proves the change")
			each.Title = t.String()
			results = append(results, each)
		}
	}
	results[0].Tests = testreport.Summarize(cases)
	return results
}

func (c *comparison) noteEach(tests []string, what string) {
	for i, name := range tests {
		if i == mostListed && !c.scope.Options.Verbose {
			c.scope.Notice(newTests.id, "and %d more, which -v lists: each %s", len(tests)-i, what)
			return
		}
		c.scope.Notice(newTests.id, "%s: %s", name, what)
	}
}
