// Package criteria makes claims of the [criteria] in preflight.toml.
package criteria

import (
	"context"
	"slices"
	"strings"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// Source is the criteria of a target's configuration.
func Source() engine.Source {
	ids := func(settings *config.Config) []string { return IDs(settings.Criteria) }
	return engine.Source{Claims: claims, IDs: ids, Gather: gather, Replay: replay}
}

// IDs lists the ids by which a user names some criteria.
func IDs(criteria []config.Criterion) (ids []string) {
	for i := range criteria {
		ids = append(ids, claimid.Whole(criteria[i].ID))
	}
	return ids
}

// ClaimsOf makes a claim that blocks of each criterion. The list must hold all that they need.
func ClaimsOf(criteria []config.Criterion) []*engine.Claim {
	list := make([]*engine.Claim, len(criteria))
	byID := map[string]*engine.Claim{}
	for i := range criteria {
		criterion := &criteria[i]
		list[i] = &engine.Claim{
			ID:           criterion.ID,
			Title:        criterion.Title,
			Kind:         preflight.KindCriterion,
			Command:      criterion.Command,
			Setups:       criterion.Setups,
			Exclusive:    criterion.Exclusive || criterion.Staged || len(criterion.JUnit) > 0,
			JUnit:        criterion.JUnit,
			Vacuous:      preflight.Warn,
			Staged:       criterion.Staged,
			NeverStaged:  criterion.NeverStaged,
			Reuse:        engine.RememberFailures,
			Paths:        criterion.Paths,
			DependsOnGit: criterion.DependsOnGit || criterion.Staged,
			Files:        engine.FileList{Globs: criterion.Files, Binary: criterion.Binary},
			Edits:        criterion.Fixes,
		}
		if criterion.Cache {
			list[i].Reuse = engine.ReusePasses
		}
		byID[criterion.ID] = list[i]
	}
	for i, claim := range list {
		for _, id := range criteria[i].Needs {
			claim.Needs = append(claim.Needs, byID[id])
		}
	}
	return list
}

// Strict makes a claim of each criterion that has a command. All but an aside have to prove something.
func Strict(configured []config.Criterion) []*engine.Claim {
	hasNoCommand := func(c config.Criterion) bool { return c.Run == "" }
	configured = slices.DeleteFunc(slices.Clone(configured), hasNoCommand)
	list := ClaimsOf(configured)
	for i, claim := range list {
		claim.Vacuous = preflight.Block
		if IsAside(configured, i) {
			claim.Vacuous = preflight.Off
		}
	}
	return list
}

// GatherOne is [engine.Scope.Gather] for a single claim.
func GatherOne(ctx context.Context, scope *engine.Scope, claim *engine.Claim) (preflight.Result, error) {
	results, err := scope.Gather(ctx, []*engine.Claim{claim}, scope.Options.Jobs)
	if err != nil {
		return preflight.Result{}, err
	}
	return results[0], nil
}

// Find returns the claim of one among some criteria, or nil.
func Find(criteria []config.Criterion, id string) *engine.Claim {
	for _, claim := range ClaimsOf(criteria) {
		if claim.ID == id {
			return claim
		}
	}
	return nil
}

// SetAsideReason says why a criterion has no command.
func SetAsideReason(criterion *config.Criterion) string {
	if criterion.Struck {
		return "struck: " + criterion.SetAside
	}
	return "left to evaluation: " + criterion.SetAside
}

func claims(ctx context.Context, scope *engine.Scope) ([]*engine.Claim, error) {
	target := scope.Target
	list := ClaimsOf(target.Config.Criteria)
	if err := limitToChanges(ctx, scope, list); err != nil {
		return nil, err
	}
	affected, err := affectedClaims(ctx, scope, list)
	if err != nil {
		return nil, err
	}
	barredBy := barredClaims(scope, list)
	for i, claim := range list {
		criterion := &target.Config.Criteria[i]
		claim.Level = scope.Selection.Level(claim.ID, levelOf(criterion, target))
		claim.Final = true
		claim.OfBase = target.Config.IsOfBase(claim.ID)
		claim.Vacuous = vacuousLevel(target, i)
		claim.Decide(decide(ctx, scope, criterion, claim, barredBy[claim], affected[claim]))
		inputs, err := scope.Inputs(claim)
		if err != nil {
			return nil, err
		}
		claim.Rerun = scope.Rerun(claimid.Whole(claim.ID))
		// A manual check would find another base than the push did.
		pinsBase := target.Stage == preflight.Push && target.Base != "" && scope.Options.Subject.Base == ""
		if pinsBase && inputs.GetsGitVariables {
			claim.Rerun += " --base " + git.Short(target.Base)
		}
		amends := target.Stage == preflight.Commit && target.Prior != "" && target.Prior != target.Base
		if amends && len(criterion.Files) > 0 {
			claim.Rerun += " --base " + git.Short(target.Prior)
		}
		if claim.Result().Status != preflight.Skipped {
			noticeUnmatched(scope, claim, inputs.Unmatched)
			err = noticeDeadFiles(ctx, scope, claim)
		}
		if err != nil {
			return nil, err
		}
	}
	return list, nil
}

func levelOf(criterion *config.Criterion, target *subject.Target) preflight.Level {
	var levels []preflight.Level
	for _, stage := range target.StandsFor {
		if criterion.RunsAt(stage) {
			levels = append(levels, criterion.Levels.At(stage, preflight.Block))
		}
	}
	if len(levels) == 0 {
		return criterion.Levels.At(target.Stage, preflight.Block)
	}
	return slices.Min(levels)
}

// barredClaims maps each claim that may not run to the cause: itself, or a claim that it needs.
func barredClaims(scope *engine.Scope, list []*engine.Claim) map[*engine.Claim]*engine.Claim {
	barredBy := map[*engine.Claim]*engine.Claim{}
	for _, claim := range engine.InOrder(list) {
		if scope.Selection.RuledOut(claim.ID) != "" || scope.Encloses(claim) {
			barredBy[claim] = claim
		}
		for _, need := range claim.Needs {
			if barredBy[claim] == nil {
				barredBy[claim] = barredBy[need]
			}
		}
	}
	return barredBy
}

// decide gives a status to a criterion that needs no evidence, and leaves any other as not run.
func decide(
	ctx context.Context, scope *engine.Scope, criterion *config.Criterion, claim, barredBy *engine.Claim, affected bool,
) (preflight.Status, string) {
	switch skipped := scope.Selection.Skipped(claim.ID); {
	case criterion.SetAside != "":
		return preflight.SetAside, SetAsideReason(criterion)
	case claim.Level == preflight.Off:
		return preflight.NotApplicable, engine.LevelOff
	case !criterion.RunsAt(scope.Target.Stage):
		return preflight.NotApplicable, "it does not run at " + scope.Target.Stage.String()
	case waitsToBeAsked(scope, criterion):
		return preflight.NotApplicable, "it runs only by hand"
	case skipped != "":
		return preflight.Skipped, skipped
	case barredBy != nil && scope.Encloses(barredBy):
		return preflight.NotApplicable, "this run was started by " + barredBy.ID
	case barredBy != nil:
		return preflight.Skipped, "it needs " + barredBy.ID + ", which is skipped"
	case affected && criterion.Run == "":
		return preflight.Unmapped, awaitsReports
	case affected:
		return preflight.NotRun, ""
	case len(claim.Files.Globs) > 0 && earlierCommand(ctx, scope, claim.ID) != nil:
		return preflight.NotApplicable, untried
	case len(claim.Files.Globs) > 0:
		return preflight.NotApplicable, "no file to judge in " + words.List(claim.Files.Globs)
	case len(criterion.Triggers()) > 0:
		return preflight.NotApplicable, "nothing changed in " + words.List(criterion.Triggers())
	}
	return preflight.NotApplicable, "nothing changed"
}

// waitsToBeAsked reports whether a criterion runs only by hand, and this run is not one.
func waitsToBeAsked(scope *engine.Scope, criterion *config.Criterion) bool {
	return scope.Target.Unasked && !criterion.RunsAt(preflight.Commit) && !criterion.RunsAt(preflight.Push)
}

func noticeUnmatched(scope *engine.Scope, claim *engine.Claim, globs []string) {
	included, _ := claim.Paths.Split()
	switch list := strings.Join(globs, ", "); len(globs) {
	case 0:
	case len(included):
		scope.Notice(claim.ID, "its paths match no file: %s; so the whole tree counts", list)
	default:
		scope.Notice(claim.ID, "some of its paths match no file: %s", list)
	}
}

func replay(scope *engine.Scope, recorded *preflight.Evidence) (*engine.Claim, error) {
	settings := scope.Target.Config
	if recorded.Kind == preflight.KindSetup {
		return replaySetup(scope, recorded), nil
	}
	if recorded.Kind != preflight.KindCriterion {
		return nil, nil
	}
	return Find(settings.Criteria, recorded.Check), nil
}

// replaySetup runs a set-up as a criterion, so that what it installs is not taken for done.
func replaySetup(scope *engine.Scope, recorded *preflight.Evidence) *engine.Claim {
	settings := *scope.Target.Config.Config
	claim := &engine.Claim{ID: recorded.Check, Title: recorded.Title, Kind: preflight.KindCriterion}
	for i, setup := range settings.Setups {
		if engine.SetupPrefix+setup.Name != recorded.Check {
			continue
		}
		// Without it in the configuration, what it made before is cleaned away.
		claim.Command = setup.Command
		settings.Setups = slices.Delete(slices.Clone(settings.Setups), i, i+1)
		scope.Target.Config.Config = &settings
		return claim
	}
	return nil
}
