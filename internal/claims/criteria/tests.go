package criteria

import (
	"regexp"
	"slices"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/internal/testreport"
	"github.com/preflight/preflight/preflight"
)

// vacuousLevel is the weight, in a hook or a check, of a criterion's pass that proves nothing.
func vacuousLevel(target *subject.Target, index int) preflight.Level {
	criterion := &target.Config.Criteria[index]
	settings := target.Config.Checks[preflight.Vacuous]
	allows := func(allow *regexp.Regexp) bool { return allow.MatchString(claimid.Whole(criterion.ID)) }
	switch {
	case IsAside(target.Config.Criteria, index):
		return preflight.Off
	case len(criterion.Tests) > 0:
		return preflight.Block
	case slices.ContainsFunc(settings.Allow, allows):
		return preflight.Off
	}
	return settings.Levels.At(target.Stage, preflight.Vacuous.DefaultLevel(target.Stage))
}

// IsAside reports whether a command cannot fail, but another of the same criterion can, as in ["make test",
// "echo done"].
func IsAside(all []config.Criterion, index int) bool {
	whole := claimid.Whole(all[index].ID)
	for _, step := range []int{-1, 1} {
		for i := index + step; i >= 0 && i < len(all) && claimid.Whole(all[i].ID) == whole; i += step {
			if !all[i].Fixes && shell.CanFail(all[i].Run) {
				return !shell.CanFail(all[index].Run)
			}
		}
	}
	return false
}

// RequireTests holds each criterion that has commands to its tests. The results are in
// the order of the criteria. That of its last command answers for the reports of all.
func RequireTests(all []config.Criterion, results []preflight.Result) {
	var reported []preflight.Test
	for i := range all {
		if results[i].Tests != nil {
			reported = append(reported, results[i].Tests.Cases...)
		}
		if i+1 < len(all) && claimid.Whole(all[i+1].ID) == claimid.Whole(all[i].ID) {
			continue
		}
		if len(all[i].Tests) > 0 && all[i].Run != "" && results[i].Status == preflight.Pass {
			found, faults := testreport.Require(reported, all[i].Tests)
			RestOn(&results[i], found, faults)
			if len(reported) == 0 {
				results[i].Hints = []string{NoReportHint}
			}
		}
		reported = nil
	}
}

// NoReportHint says how a command comes to name its tests.
const NoReportHint = `no run named any test; use go test -json, ` +
	`or have the runner write a report and add junit = "report.xml"`

// RestOn makes a result that of some tests. It fails if there is a fault.
func RestOn(result *preflight.Result, tests []preflight.Test, faults []string) {
	result.Tests = testreport.Summarize(tests)
	result.Status, result.Reason = preflight.Pass, ""
	result.Findings, result.Vacuous = nil, ""
	for _, fault := range faults {
		result.Findings = append(result.Findings, preflight.Finding{Message: fault})
	}
	if len(faults) > 0 {
		result.Status, result.Reason = preflight.Fail, faults[0]
		return
	}
	result.Excerpt, result.Hints = nil, nil
}
