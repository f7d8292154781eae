package prove

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/claims/criteria"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/testcode"
	"github.com/preflight/preflight/internal/testreport"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// judgeOld says what became of the tests that passed on the base.
func (c *comparison) judgeOld(s *suite) []preflight.Result {
	hasTestFiles := slices.ContainsFunc(c.baseFiles, func(file git.Entry) bool { return c.isTest(file.Path) })
	switch base := s.base; {
	case base == nil, len(s.oldOnNew) == 0 && (base.Vacuous != "" || !hasTestFiles && len(base.order) == 0):
		return []preflight.Result{s.result(oldTests, preflight.NotApplicable, "the base has no test that runs")}
	case len(s.oldOnNew) == 0, base.ExitCode == nil:
		reason := "not comparable, since they do not pass on the base: " + base.Reason
		return c.judgeWhole(s, base, preflight.NotRun, reason)
	case base.Tests == nil:
		return c.judgeByExitCode(s)
	case base.Tests.Passed+base.Tests.Failed+base.Tests.Skipped > len(base.Tests.Cases):
		return c.judgeWhole(s, base, preflight.NotRun, "not comparable, since there are more tests than a report keeps")
	case base.Status != preflight.Pass:
		const note = "%s does not pass on the base, so only the %s that passed there are compared; see preflight show %s"
		c.scope.Notice(id, note, s.id, words.Count(base.Tests.Passed, "test"), base.EvidenceID)
	}
	return c.judgeEach(s)
}

func (c *comparison) judgeByExitCode(s *suite) []preflight.Result {
	c.scope.Notice(id, "%s is compared as a whole, by its exit code: %s", s.id, criteria.NoReportHint)
	switch r := s.oldOnNew[0]; {
	case r.Status == preflight.Fail || r.Status == preflight.Flaky:
		return c.judgeWhole(s, r, r.Status, "they passed on the base, and now fail or do not compile")
	case r.Status != preflight.Pass:
		return c.judgeWhole(s, r, preflight.NotRun, "not comparable: "+r.Reason)
	case c.sites.editsSourceTests():
		const reason = "not comparable, since the change edits tests that live inside source files"
		return c.judgeWhole(s, r, preflight.NotRun, reason)
	default:
		return []preflight.Result{citing(r, s.result(oldTests, preflight.Pass, ""))}
	}
}

// judgeWhole is for a suite whose tests cannot be told apart. Only a trailer with the criterion's id accepts that.
func (c *comparison) judgeWhole(s *suite, r *run, status preflight.Status, reason string) []preflight.Result {
	result := citing(r, s.result(oldTests, status, reason))
	result.Hints = []string{trailerHint(claimid.Whole(s.id))}
	if acceptance, ok := c.trailers.Accepts(claimid.Whole(s.id)); ok {
		result.Status, result.Hints, result.Cached = preflight.SetAside, nil, false
		c.noteAccepted(acceptance, []string{"all of " + s.id})
	}
	return []preflight.Result{result}
}

// citing makes a result rest on a run.
func citing(r *run, result preflight.Result) preflight.Result {
	result.Command, result.ExitCode, result.Duration, result.RanAt = r.Command, r.ExitCode, r.Duration, r.RanAt
	result.EvidenceID, result.Log, result.Rerun = r.EvidenceID, r.Log, r.Rerun
	result.Cached = r.Cached && result.Status == preflight.Pass
	if !result.Status.Satisfied() {
		result.Excerpt = r.Excerpt
	}
	return result
}

// outcome is what became of an old test on the new code.
type outcome uint8

const (
	holds outcome = iota
	breaks
	flakes
	isMissing
	isSkipped
	isInSource
)

var outcomeTexts = map[outcome]string{
	breaks:     "passed on the base, and fails on the new code",
	flakes:     "passed on the base, and is flaky on the new code",
	isMissing:  "not comparable: did not run with the new code: it is filtered out, or does not compile or load",
	isSkipped:  "not comparable: skipped with the new code",
	isInSource: "not comparable: edited inside a source file",
}

func (c *comparison) outcomeOf(s *suite, t test) outcome {
	switch status, r := s.oldOnNew.find(t); {
	case c.sites.editsSourceTests() && c.sites.old(t).inSource && c.sites.old(t).edited:
		return isInSource
	case status == preflight.Pass:
		return holds
	case status == preflight.Fail && (r.Status == preflight.Flaky || s.repeated.status(t) == preflight.Pass):
		return flakes
	case status == preflight.Fail:
		return breaks
	case status == preflight.Skipped:
		return isSkipped
	}
	return isMissing
}

// wanted lists the tests that passed on the base. An old test may also take its cases from
// the code, so in a suite that passed, a failure under a new name counts as well.
func (s *suite) wanted() []test {
	wanted := s.base.passed()
	if s.base.Status != preflight.Pass {
		return wanted
	}
	first := s.oldOnNew[0]
	// Where tests are absent, such a name is that of a file that did not load.
	didNotRun := func(t test) bool { return first.statuses[t] == preflight.NotRun && len(t.parents()) == 0 }
	if slices.ContainsFunc(wanted, didNotRun) {
		return wanted
	}
	for _, t := range first.order {
		if first.statuses[t] == preflight.Fail && s.base.statuses[t] == preflight.NotRun {
			wanted = append(wanted, t)
		}
	}
	return wanted
}

func (c *comparison) judgeEach(s *suite) []preflight.Result {
	wanted := s.wanted()
	outcomes := map[test]outcome{}
	for _, t := range wanted {
		outcomes[t] = c.outcomeOf(s, t)
	}
	var compared []preflight.Test
	var failed, uncompared []test
	var acceptances []testcode.Acceptance
	accepted := map[testcode.Acceptance][]string{}
	for _, t := range telling(wanted, outcomes) {
		if outcomes[t] == holds {
			compared = append(compared, preflight.Test{Suite: t.suite, Name: t.name, Status: preflight.Pass})
			continue
		}
		switch acceptance, ok := c.acceptanceOf(s, t); {
		case ok:
			if accepted[acceptance] == nil {
				acceptances = append(acceptances, acceptance)
			}
			accepted[acceptance] = append(accepted[acceptance], t.String())
		case outcomes[t] == breaks || outcomes[t] == flakes:
			failed = append(failed, t)
			compared = append(compared, preflight.Test{Suite: t.suite, Name: t.name, Status: preflight.Fail})
		default:
			uncompared = append(uncompared, t)
		}
	}
	for _, acceptance := range acceptances {
		c.noteAccepted(acceptance, accepted[acceptance])
	}
	c.noteDropped(s, wanted, outcomes)

	eachPasses := len(compared) == len(wanted) && len(failed) == 0
	if r := s.oldOnNew[0]; eachPasses && s.base.Status == preflight.Pass && r.Status != preflight.Pass {
		const note = "each test of the base passes on the new code, but %s as a whole does not; see preflight show %s"
		c.scope.Notice(id, note, s.id, r.EvidenceID)
	}

	result := c.comparedResult(s, failed, outcomes)
	result.Tests = testreport.Summarize(compared)
	switch {
	case len(compared) == 0 && len(uncompared) > 0:
		return []preflight.Result{c.uncomparedResult(s, uncompared, outcomes)}
	case len(uncompared) > 0:
		return []preflight.Result{result, c.uncomparedResult(s, uncompared, outcomes)}
	case len(compared) == 0 && len(accepted) > 0:
		result.Status, result.Reason = preflight.SetAside, "trailers accept the change to each of them"
	case len(compared) == 0:
		result.Status, result.Reason = preflight.NotApplicable, "the base has no test that runs"
	}
	return []preflight.Result{result}
}

func (c *comparison) comparedResult(s *suite, failed []test, outcomes map[test]outcome) preflight.Result {
	if len(failed) == 0 {
		return citing(s.oldOnNew[len(s.oldOnNew)-1], s.result(oldTests, preflight.Pass, ""))
	}
	status, reason := preflight.Flaky, "they failed once, and passed once"
	if i := slices.IndexFunc(failed, func(t test) bool { return outcomes[t] == breaks }); i >= 0 {
		status, reason = preflight.Fail, "the change alters tested behaviour"
	}
	_, r := s.oldOnNew.find(failed[0])
	result := citing(r, s.result(oldTests, status, reason))
	for _, t := range failed {
		result.Findings = append(result.Findings, c.findingOf(t, outcomes[t]))
	}
	result.Hints = []string{trailerHint(failed[0].name)}
	return result
}

func (c *comparison) uncomparedResult(s *suite, tests []test, outcomes map[test]outcome) preflight.Result {
	reason := words.Count(len(tests), "test") + " of the base cannot be tried on the new code"
	result := citing(s.oldOnNew[0], s.result(notComparable, preflight.NotRun, reason))
	for _, t := range tests {
		result.Findings = append(result.Findings, c.findingOf(t, outcomes[t]))
	}
	first := c.sites.old(tests[0])
	name := tests[0].name
	if len(tests) > 1 && c.sites.old(tests[1]).file == first.file {
		name = cmp.Or(first.file, tests[0].suite, name)
	}
	result.Hints = []string{trailerHint(name)}
	if outcomes[tests[0]] == isInSource {
		result.Hints = append(result.Hints, "if "+first.file+" holds only tests, list it under [prove] tests")
	}
	return result
}

// findingOf points at the test as it is now, or else at its file if that is still there.
func (c *comparison) findingOf(t test, o outcome) preflight.Finding {
	finding := preflight.Finding{Message: t.String() + ": " + outcomeTexts[o], File: c.sites.old(t).file}
	if now := c.sites.current(t); now.file == finding.File {
		finding.Line = now.line
	}
	return finding
}

// parents lists the tests that a Go subtest belongs to.
func (t test) parents() (parents []test) {
	for _, name := range testreport.Parents(t.name) {
		parents = append(parents, test{t.suite, name})
	}
	return parents
}

// telling leaves out a Go test that only fails with its subtests, and a subtest that is absent with its parent.
// A parent that passes also speaks for an absent subtest, since a name may come from the code or the clock.
func telling(tests []test, outcomes map[test]outcome) []test {
	isFailure := func(o outcome) bool { return o == breaks || o == flakes }
	hasFailedPart := map[test]bool{}
	for _, t := range tests {
		for _, parent := range t.parents() {
			hasFailedPart[parent] = hasFailedPart[parent] || isFailure(outcomes[t])
		}
	}
	return slices.DeleteFunc(slices.Clone(tests), func(t test) bool {
		isSpokenFor := func(parent test) bool {
			o, known := outcomes[parent]
			missing := outcomes[t] == isMissing && !hasFailedPart[parent]
			skipped := outcomes[t] == isSkipped && o == isSkipped
			return known && (missing || skipped)
		}
		return isFailure(outcomes[t]) && hasFailedPart[t] || slices.ContainsFunc(t.parents(), isSpokenFor)
	})
}

// innermost leaves out the Go tests that fail with a subtest in a run.
func innermost(r *run, tests []test) []test {
	outcomes := map[test]outcome{}
	for _, t := range tests {
		outcomes[t] = holds
		if r.statuses[t] == preflight.Fail {
			outcomes[t] = breaks
		}
	}
	return telling(tests, outcomes)
}

func (c *comparison) acceptanceOf(s *suite, t test) (testcode.Acceptance, bool) {
	if len(c.trailers) == 0 {
		return testcode.Acceptance{}, false
	}
	found := c.sites.old(t)
	for _, name := range [][]string{{t.suite, t.name}, found.path, {found.file, t.name}, {claimid.Whole(s.id)}} {
		if acceptance, ok := c.trailers.Accepts(name...); ok {
			return acceptance, true
		}
	}
	return testcode.Acceptance{}, false
}

func (c *comparison) isAccepted(s *suite, t test) bool {
	_, ok := c.acceptanceOf(s, t)
	return ok
}

func (c *comparison) noteAccepted(acceptance testcode.Acceptance, tests []string) {
	const note = "%s accepts the change to %s: %s"
	c.scope.Notice(testcode.TrailerKey, note, git.Short(acceptance.Commit), words.List(tests), acceptance.Reason)
}

// noteDropped names the tests that would still pass, but that the judged tree no longer runs.
func (c *comparison) noteDropped(s *suite, wanted []test, outcomes map[test]outcome) {
	if s.head == nil {
		c.scope.Notice(id, "the change no longer runs tests with %s", s.id)
		return
	}
	var dropped []string
	for _, t := range wanted {
		status := s.head.statuses[t]
		isGone := status == preflight.Skipped || status == preflight.NotRun && len(t.parents()) == 0
		reported := s.head.Status == preflight.Pass && s.head.Tests != nil
		if isGone && reported && outcomes[t] == holds && !c.isAccepted(s, t) {
			dropped = append(dropped, t.String())
		}
	}
	if len(dropped) > 0 {
		c.scope.Notice(id, "skipped, deleted or renamed, though still passing: %s", words.List(dropped))
	}
}

func trailerHint(name string) string {
	const maxName = 200
	const hint = "if the change is meant, end a commit message with: %s: %s: REASON"
	return fmt.Sprintf(hint, testcode.TrailerKey, words.Clip(name, maxName))
}
