// Package message makes claims of the criteria whose stage is commit-msg. They
// judge the message of the commit being made, or those of a target's new commits.
package message

import (
	"context"
	"slices"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/claims/criteria"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/preflight"
)

// variable names the file that holds the message.
const variable = "PREFLIGHT_MESSAGE"

// Pending is the message of the commit that is being made.
type Pending struct {
	// Text is what git will record.
	Text    string
	IsMerge bool
	// Abandoned is set if git will refuse the message for being empty.
	Abandoned bool
}

// Source judges the pending message, or without one those of the target's new commits.
func Source(pending *Pending) engine.Source {
	return engine.Source{
		Claims: func(_ context.Context, scope *engine.Scope) ([]*engine.Claim, error) {
			return claims(scope, pending), nil
		},
		Gather: func(ctx context.Context, scope *engine.Scope, list []*engine.Claim) ([]preflight.Result, error) {
			return gather(ctx, scope, list, pending)
		},
		IDs:    func(settings *config.Config) []string { return criteria.IDs(settings.MessageCriteria) },
		Replay: replay,
	}
}

// claims makes one claim of each criterion. [gather] repeats the open ones for each message.
func claims(scope *engine.Scope, pending *Pending) []*engine.Claim {
	if scope.BelowTip { // the tip answers for all messages of its range
		return nil
	}
	defined := scope.Target.Config.MessageCriteria
	list := criteria.ClaimsOf(defined)
	for i, claim := range list {
		claim.Level = scope.Selection.Level(claim.ID, defined[i].Levels.At(scope.Target.Stage, preflight.Block))
		claim.Decide(decide(scope, &defined[i], claim, pending))
	}
	return list
}

// decide gives a status to a criterion that needs no evidence, and leaves any other as not run.
func decide(
	scope *engine.Scope, criterion *config.Criterion, claim *engine.Claim, pending *Pending,
) (preflight.Status, string) {
	chain := engine.InOrder([]*engine.Claim{claim})
	ruledOut := slices.IndexFunc(chain, func(c *engine.Claim) bool { return scope.Selection.RuledOut(c.ID) != "" })
	switch skipped := scope.Selection.Skipped(claim.ID); {
	case criterion.SetAside != "":
		return preflight.SetAside, criteria.SetAsideReason(criterion)
	case claim.Level == preflight.Off:
		return preflight.NotApplicable, engine.LevelOff
	case pending == nil && scope.Target.Stage == preflight.Commit:
		return preflight.NotApplicable, "it runs in the commit-msg hook"
	case skipped != "":
		return preflight.Skipped, skipped
	case ruledOut >= 0:
		return preflight.Skipped, "it needs " + chain[ruledOut].ID + ", which is skipped"
	case slices.ContainsFunc(chain, scope.Encloses):
		return preflight.NotApplicable, "it started this run"
	}
	return preflight.NotRun, ""
}

// about makes a claim one about a message.
func about(claim *engine.Claim, text string) {
	claim.Notes = map[string]string{variable: text}
	claim.Annotate = func(evidence *preflight.Evidence) { evidence.Message = text }
}

func replay(scope *engine.Scope, recorded *preflight.Evidence) (*engine.Claim, error) {
	claim := criteria.Find(scope.Target.Config.MessageCriteria, recorded.Check)
	if claim == nil || recorded.Kind != preflight.KindCriterion {
		return nil, nil
	}
	for _, needed := range engine.InOrder([]*engine.Claim{claim}) {
		about(needed, recorded.Message)
	}
	return claim, nil
}
