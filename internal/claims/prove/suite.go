package prove

import (
	"reflect"
	"slices"
	"strings"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/claims/criteria"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// suite is a criterion's command that runs tests, with its runs.
type suite struct {
	id string
	// ordinal tells apart the commands of one criterion.
	ordinal string
	level   preflight.Level
	// oldRules defines it for the base's tests, and newRules for the new ones. The second is nil if the change drops it.
	oldRules, newRules *subject.Source

	base, head *run
	// oldOnNew and newOnOld have a further run for each time that broken files were left out.
	oldOnNew, newOnOld runs
	// repeated holds a second run of each in oldOnNew that had a new failure.
	repeated runs
}

// callsRunner matches a command that starts a test runner, and namesTests an id that says so.
var (
	callsRunner = words.Pattern(`\b(py\.?test|unittest|jest|vitest|mocha|ava|rspec|phpunit|ctest|` +
		`tox|nox|bats|nextest|gotestsum)\b|` +
		`\b(go|npm|pnpm|yarn|bun|deno|node|cargo|make|just|task|mvnw?|gradlew?|dotnet|mix|swift|rake|rails) (run )?(--)?test`)
	namesTests = words.Pattern(`(?i)(^|[^a-z])(tests?|specs?|suite)([^a-z]|$)`)
)

// proof says how much a criterion can tell of its tests.
type proof uint8

const (
	noTests proof = iota
	byExitCode
	byReport
)

func (c *comparison) proofOf(target *subject.Target, rules *subject.Source, criterionID string) proof {
	index := slices.IndexFunc(rules.Criteria, func(criterion config.Criterion) bool { return criterion.ID == criterionID })
	if index < 0 {
		return noTests
	}
	criterion := &rules.Criteria[index]
	switch {
	case criterion.Run == "" || criterion.Fixes,
		c.levelOf(criterion) == preflight.Off,
		criteria.IsAside(rules.Criteria, index):
		return noTests
	case c.scopeOf(target, rules).MayReportTests(criteria.Find(rules.Criteria, criterionID)):
		return byReport
	case callsRunner().MatchString(criterion.Run):
		return byExitCode
	}
	// Of a list of commands, the last is the one that the name is about.
	isLast := index+1 == len(rules.Criteria) || claimid.Whole(rules.Criteria[index+1].ID) != claimid.Whole(criterionID)
	if isLast && (namesTests().MatchString(criterionID) || len(criterion.Tests) > 0) {
		return byExitCode
	}
	return noTests
}

func (c *comparison) levelOf(criterion *config.Criterion) preflight.Level {
	return c.scope.Selection.Level(criterion.ID, criterion.Levels.At(preflight.Manual, preflight.Block))
}

// suites lists the commands that run tests, under either configuration.
func (c *comparison) suites() []*suite {
	var list []*suite
	current := &c.head.Config
	for _, criterion := range slices.Concat(current.Criteria, c.rules.Criteria) {
		if slices.ContainsFunc(list, func(s *suite) bool { return s.id == criterion.ID }) {
			continue
		}
		then, now := c.proofOf(c.base, &c.rules, criterion.ID), c.proofOf(c.head, current, criterion.ID)
		if then == noTests && now == noTests {
			continue
		}
		s := &suite{id: criterion.ID, oldRules: current}
		s.ordinal = strings.Replace(strings.TrimPrefix(s.id, claimid.Whole(s.id)), "#", ":", 1)
		if then != noTests {
			s.oldRules = &c.rules
		}
		if now != noTests {
			s.newRules = current
		}
		s.level = c.levelOf(s.oldRules.Criterion(s.id))
		if now != noTests && !reflect.DeepEqual(s.oldRules.Criterion(s.id).Command, current.Criterion(s.id).Command) {
			c.scope.Notice(id, "the change edits the command of %s; the base's tests run with the base's", s.id)
		}
		list = append(list, s)
	}
	return list
}
