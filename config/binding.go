package config

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// branchMark ends the id of a branch's criterion where the base has that id for another.
const branchMark = copyMark + "branch"

func (v value) rules() (ofBase bool) {
	text := strings.ToLower(strings.TrimSpace(v.string()))
	if choices := []string{"base", "tree"}; !slices.Contains(choices, text) {
		v.fail(fmt.Sprintf("cannot be %q", text), words.Suggest(text, choices))
	}
	return text == "base"
}

// WithBranch returns these rules with those that a branch adds. Nothing of the branch's takes one away.
func (c *Config) WithBranch(branch *Config) *Config {
	merged := *c
	// These decide how a run goes, and not what passes.
	merged.Autofix, merged.FailFast = branch.Autofix, branch.FailFast
	merged.Hooks, merged.Include = branch.Hooks, branch.Include

	merged.EachCommit = c.EachCommit || branch.EachCommit
	merged.Gate.Prove = c.Gate.Prove || branch.Gate.Prove
	merged.ReuseFor = min(c.ReuseFor, branch.ReuseFor)
	merged.Plans.Files = union(c.Plans.Files, branch.Plans.Files)
	merged.GatePRDs = union(c.GatePRDs, branch.GatePRDs)
	merged.Criteria = slices.Concat(c.Criteria, c.added(branch.Criteria))
	merged.MessageCriteria = slices.Concat(c.MessageCriteria, c.added(branch.MessageCriteria))
	merged.Setups = extended(c.Setups, branch.Setups, func(setup Setup) bool { return c.Setup(setup.Name) != nil })
	merged.Reviews = extended(c.Reviews, branch.Reviews, func(review Review) bool {
		return c.Review(review.Name) != nil || review.Waive != ""
	})
	merged.Checks = map[preflight.Check]Check{}
	for _, id := range append(preflight.Checks(), preflight.Vacuous) {
		merged.Checks[id] = stricter(id, c.Checks[id], branch.Checks[id])
	}
	return &merged
}

// extended is the base's items, and then those of the branch's that are not left out.
func extended[T any](base, branch []T, isLeftOut func(T) bool) []T {
	return slices.Concat(base, slices.DeleteFunc(slices.Clone(branch), isLeftOut))
}

// union puts the base's items last, where globs decide.
func union(base, branch []string) []string {
	inBase := func(item string) bool { return slices.Contains(base, item) }
	return slices.Concat(slices.DeleteFunc(slices.Clone(branch), inBase), base)
}

// added returns the criteria of a branch that the base lacks. One that it has changed runs beside the base's.
func (c *Config) added(branch []Criterion) []Criterion {
	base := slices.Concat(c.Criteria, c.MessageCriteria)
	taken, differs := map[string]bool{}, map[string]bool{}
	for _, id := range preflight.Checks() {
		taken[string(id)] = true
	}
	for i := range base {
		taken[strings.ToLower(claimid.Whole(base[i].ID))] = true
	}
	for _, criterion := range branch {
		same := func(other Criterion) bool {
			// A new set-up is no new rule.
			other.Setups = criterion.Setups
			return other.ID == criterion.ID && reflect.DeepEqual(other, criterion)
		}
		whole := claimid.Whole(criterion.ID)
		differs[whole] = differs[whole] || !slices.ContainsFunc(base, same)
	}
	rename := func(id string) string {
		whole := claimid.Whole(id)
		if differs[whole] && taken[strings.ToLower(whole)] {
			return whole + branchMark + id[len(whole):]
		}
		return id
	}
	var added []Criterion
	for _, criterion := range branch {
		if !differs[claimid.Whole(criterion.ID)] {
			continue
		}
		if id := rename(criterion.ID); id != criterion.ID {
			criterion.ID, criterion.Title = id, criterion.Title+", as this branch has it"
		}
		criterion.Needs = slices.Clone(criterion.Needs)
		for i, need := range criterion.Needs {
			criterion.Needs[i] = rename(need)
		}
		added = append(added, criterion)
	}
	return added
}

// stricter keeps the base's exceptions, and takes all that either looks for.
func stricter(id preflight.Check, base, branch Check) Check {
	merged := base
	merged.Levels = maps.Clone(base.Levels)
	for stage, level := range branch.Levels {
		if merged.Levels == nil {
			merged.Levels = Levels{}
		}
		merged.Levels[stage] = min(level, base.Levels.At(stage, id.DefaultLevel(stage)))
	}
	merged.Markers = union(base.Markers, branch.Markers)
	merged.Patterns = extended(base.Patterns, branch.Patterns, func(pattern Pattern) bool {
		return slices.ContainsFunc(base.Patterns, func(other Pattern) bool {
			return other.Glob == pattern.Glob && other.Regexp.String() == pattern.Regexp.String()
		})
	})
	merged.IncludeTests = base.IncludeTests || branch.IncludeTests
	merged.MaxSize = min(base.MaxSize, branch.MaxSize)
	return merged
}
