package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// Selection narrows a run.
type Selection struct {
	// Only and Skip hold ids; what they leave out is reported as skipped.
	Only, Skip []string
	// OneCheck and CriteriaOnly make a hook of a part of the gate. The other
	// parts are not reported, and the one check blocks by default.
	OneCheck     preflight.Check
	CriteriaOnly bool
}

const skipVariable = "PREFLIGHT_SKIP"

func named(ids []string, id string) bool {
	return slices.ContainsFunc(ids, func(other string) bool { return strings.EqualFold(strings.TrimSpace(other), id) })
}

func (e *engine) skippedByEnv() []string {
	return strings.FieldsFunc(e.repo.Env.Get(skipVariable), func(r rune) bool { return r == ',' || r == ' ' })
}

// vetoed says how the user ruled a claim out, or "" if they did not.
func (e *engine) vetoed(id string) string {
	switch id = claimid.Whole(id); {
	case named(e.Skip, id):
		return "by --skip"
	case named(e.skippedByEnv(), id):
		return "by " + skipVariable
	}
	return ""
}

// skipped is as vetoed, but also holds for what was merely not asked for.
func (e *engine) skipped(id string) string {
	if why := e.vetoed(id); why != "" || len(e.Only) == 0 || named(e.Only, claimid.Whole(id)) {
		return why
	}
	return "not in --only"
}

// level turns on a claim that is off but asked for by name, or asking would run nothing and pass.
func (e *engine) level(id string, configured preflight.Level) preflight.Level {
	if configured == preflight.Off && named(e.Only, claimid.Whole(id)) {
		return preflight.Block
	}
	return configured
}

// checkSelection refuses a misspelt id: with --only it would run nothing and pass.
func (e *engine) checkSelection(targets []*subject.Target) error {
	if len(e.Only)+len(e.Skip)+len(e.skippedByEnv()) == 0 {
		return nil
	}
	var known []string
	for _, check := range preflight.Checks() {
		known = append(known, string(check))
	}
	seen := map[*config.Config]bool{nil: true}
	for _, t := range targets {
		if !seen[t.Config.Config] {
			seen[t.Config.Config] = true
			for i := range t.Config.Criteria {
				known = append(known, claimid.Whole(t.Config.Criteria[i].ID))
			}
			if len(t.Config.Plans.Files) > 0 {
				known = append(known, plansID)
			}
		}
	}
	return e.checkIDs(known, len(seen) > 1)
}

func (e *engine) checkIDs(known []string, warn bool) error {
	for _, id := range slices.Concat(e.Only, e.Skip) {
		if !named(known, strings.TrimSpace(id)) {
			return &preflight.Error{Message: fmt.Sprintf("there is no check or criterion %q", id), Hint: words.Suggest(id, known)}
		}
	}
	// The variable may be set for many repositories, so here a stray id only warns.
	for _, id := range e.skippedByEnv() {
		if !named(known, id) && warn {
			(&judgment{engine: e}).notice(skipVariable, "there is no check or criterion %q; %s", id, words.Suggest(id, known))
		}
	}
	return nil
}

// rerun is the command line that judges one claim about the same tree again.
func (j *judgment) rerun(id string) string {
	args := append([]string{"preflight", "check"}, j.target.Selector...)
	if j.Base != "" {
		args = append(args, "--base", j.Base)
	}
	if j.ConfigFrom != "" {
		args = append(args, "--config-from", j.ConfigFrom)
	}
	return shell.Join(append(args, "--only", id)...)
}

// replayOf is the command line that runs a result's evidence again, if it has any.
func replayOf(result *preflight.Result) string {
	if result.EvidenceID == "" {
		return ""
	}
	return "preflight replay " + result.EvidenceID
}
