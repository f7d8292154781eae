package attest

import (
	"context"
	"maps"
	"slices"

	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/key"
	"github.com/preflight/preflight/preflight"
)

// Recording returns the source of criteria, changed so that it notes what a shared criterion's versions print when it
// passes. They may tell of what no key sees, such as a server, and that may be another by the time the pass is signed.
func Recording(criteria engine.Source) engine.Source {
	gather := criteria.Gather
	criteria.Gather = func(
		ctx context.Context, scope *engine.Scope, claims []*engine.Claim,
	) ([]preflight.Result, error) {
		results, err := gather(ctx, scope, claims)
		if err != nil {
			return nil, err
		}
		var ran []*engine.Claim
		for i, claim := range claims {
			maySign := hasJustPassed(results[i]) && isShared(scope.Target.Config.Criterion(claim.ID))
			if maySign && namesVersions(scope, claim) {
				ran = append(ran, claim)
			}
		}
		if len(ran) == 0 {
			return results, nil
		}
		found, err := toolsOf(ctx, scope, ran)
		if err != nil {
			return nil, err
		}
		return results, record(scope, claims, results, found)
	}
	return criteria
}

func hasJustPassed(result preflight.Result) bool {
	return result.Status == preflight.Pass && !result.Cached && result.EvidenceID != ""
}

// namesVersions reports whether a claim's tools are told by commands of the user's. The key stands for any others.
func namesVersions(scope *engine.Scope, claim *engine.Claim) bool {
	if commands := scope.Target.Config.Criterion(claim.ID).Versions; commands != nil {
		return len(commands) > 0
	}
	return slices.ContainsFunc(claim.Needs, func(need *engine.Claim) bool { return namesVersions(scope, need) })
}

func recordName(evidence string) string { return "the versions of " + evidence }

// record notes the tools of each claim that has just passed, as far as they were found.
func record(
	scope *engine.Scope, claims []*engine.Claim, results []preflight.Result, found map[*engine.Claim]tools,
) error {
	for i, claim := range claims {
		used, isKnown := found[claim]
		if !isKnown || used.fault != "" || !hasJustPassed(results[i]) {
			continue
		}
		name := recordName(results[i].EvidenceID)
		if err := scope.Store.RememberRun(name, scope.Target.Tree, key.Key{Machine: used.versions}); err != nil {
			return err
		}
	}
	return nil
}

// ranWith reports whether a claim's pass is known to have had these tools.
func ranWith(scope *engine.Scope, claim *engine.Claim, pass *preflight.Evidence, now tools) bool {
	if !namesVersions(scope, claim) {
		return true
	}
	then := scope.Store.LastRun(recordName(pass.ID))
	return then != nil && maps.Equal(then.Key.Machine, now.versions)
}
