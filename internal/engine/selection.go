package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

const skipVariable = "PREFLIGHT_SKIP"

// LevelOff is the reason of a claim that is not applicable because of its level.
const LevelOff = "its level is off"

// Selection is the claims that the user asked for, and those that they ruled out.
type Selection struct{ only, skip, skipByEnv []string }

// NewSelection reads the choice from the options and from PREFLIGHT_SKIP.
func NewSelection(options Options, env proc.Env) Selection {
	byEnv := strings.FieldsFunc(env.Get(skipVariable), func(r rune) bool { return r == ',' || r == ' ' })
	return Selection{only: options.Only, skip: options.Skip, skipByEnv: byEnv}
}

func hasID(ids []string, id string) bool {
	return slices.ContainsFunc(ids, func(other string) bool { return strings.EqualFold(strings.TrimSpace(other), id) })
}

// RuledOut says how the user ruled a claim out, or "" if they did not.
func (s Selection) RuledOut(id string) string {
	switch id := claimid.Whole(id); {
	case hasID(s.skip, id):
		return "by --skip"
	case hasID(s.skipByEnv, id):
		return "by " + skipVariable
	}
	return ""
}

// Skipped is like [Selection.RuledOut], but also holds for a claim that was only not asked for.
func (s Selection) Skipped(id string) string {
	why := s.RuledOut(id)
	if why == "" && len(s.only) > 0 && !hasID(s.only, claimid.Whole(id)) {
		return words.NotInOnly
	}
	return why
}

// Level turns on a claim that is off but asked for by name. Otherwise asking would run nothing, and pass.
func (s Selection) Level(id string, configured preflight.Level) preflight.Level {
	if configured == preflight.Off && hasID(s.only, claimid.Whole(id)) {
		return preflight.Block
	}
	return configured
}

// Validate refuses a misspelt id: with --only it would run nothing, and pass.
func (s Selection) Validate(known []string) error {
	for _, id := range slices.Concat(s.only, s.skip) {
		if !hasID(known, strings.TrimSpace(id)) {
			return &preflight.Error{Message: unknownID(id), Hint: words.Suggest(id, known)}
		}
	}
	return nil
}

func unknownID(id string) string { return fmt.Sprintf("there is no check or criterion %q", id) }

// validateFor takes the ids from the sources. An unknown id in the variable is
// only a warning, since the variable may be set for many repositories.
func (s Selection) validateFor(targets []*subject.Target, sources []Source) ([]preflight.Issue, error) {
	if len(s.only)+len(s.skip)+len(s.skipByEnv) == 0 {
		return nil, nil
	}
	var configs []*config.Config
	for _, target := range targets {
		if settings := target.Config.Config; settings != nil && !slices.Contains(configs, settings) {
			configs = append(configs, settings)
		}
	}
	if len(configs) == 0 { // such as a push that only deletes
		return nil, s.Validate(knownIDs(sources, config.Default()))
	}
	known := knownIDs(sources, configs...)
	if err := s.Validate(known); err != nil {
		return nil, err
	}
	var notices []preflight.Issue
	for _, id := range s.skipByEnv {
		if !hasID(known, id) {
			finding := preflight.Finding{Message: unknownID(id) + "; " + words.Suggest(id, known)}
			notices = append(notices, preflight.Issue{Check: skipVariable, Finding: finding})
		}
	}
	return addNotices(nil, notices, 0), nil
}

func knownIDs(sources []Source, configs ...*config.Config) []string {
	var known []string
	for _, settings := range configs {
		for _, source := range sources {
			if source.IDs != nil {
				known = append(known, source.IDs(settings)...)
			}
		}
	}
	return known
}

// RefuseSkips adds a result that blocks if the user skipped any of the others.
func RefuseSkips(results []preflight.Result) []preflight.Result {
	var skipped []string
	for i := range results {
		if results[i].Status == preflight.Skipped {
			skipped = append(skipped, results[i].ID)
		}
	}
	if len(skipped) == 0 {
		return results
	}
	return append(results, preflight.Result{
		ID:     "complete",
		Title:  "Nothing was skipped",
		Reason: "skipped: " + words.List(skipped),
		Hints:  []string{"run it without --skip, --only and " + skipVariable},
	})
}
