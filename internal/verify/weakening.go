package verify

import (
	"context"
	"slices"

	"github.com/preflight/preflight/internal/claims/prd"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/preflight"
)

// compareWithBase reports what a branch takes out of the base's PRDs and maps. Where the
// base's rules hold, it also returns the results of those criteria as the base has them.
func compareWithBase(ctx context.Context, scope *engine.Scope) (held []preflight.Result, err error) {
	target := scope.Target
	if target.Base == "" {
		return nil, nil
	}
	files, err := scope.Repo.Files(ctx, target.Base)
	if err != nil {
		return nil, err
	}
	for _, file := range prdsAmong(scope, files) {
		before, items := itemsIn(scope, target.Base, file.Path)
		_, now := itemsIn(scope, target.Tree, file.Path)
		var weakened []prd.Criterion
		for _, weakening := range prd.Weakenings(items, now) {
			scope.Notice(file.Path, "this change %s", weakening.How)
			weakened = append(weakened, weakening.Was.Criterion)
		}
		if len(weakened) == 0 || target.Config.Bound.Commit == "" {
			continue
		}
		before.read = &prd.Document{Criteria: weakened}
		ofBase := new(*target)
		ofBase.Config = target.Config.WithBaseSetups()
		results, _, err := before.judge(ctx, scope.For(ofBase))
		if err != nil {
			return nil, err
		}
		// What the base could not prove either is no rule yet.
		hasNoBearing := func(r preflight.Result) bool { return r.EvidenceID == "" && r.Status != preflight.Fail }
		for _, result := range slices.DeleteFunc(results, hasNoBearing) {
			result.ID += "@base"
			result.Title += ", as " + target.Config.Bound.Name + " has it"
			held = append(held, result)
		}
	}
	return held, nil
}

// noticeDrafts reports what a branch takes out of the criteria that it has itself mapped. The base knows none of those.
func noticeDrafts(ctx context.Context, scope *engine.Scope, now committed) error {
	name := now.input.PRD.Name
	drafts, err := scope.Target.Drafts(ctx, name, now.input.Beside.Name)
	if err != nil || len(drafts) == 0 {
		return err
	}
	seen := map[string]bool{}
	newlyMapped := func(tree string) []prd.Item {
		_, items := itemsIn(scope, tree, name)
		items = slices.DeleteFunc(items, func(item prd.Item) bool { return seen[item.Key] || len(item.Entries) == 0 })
		for _, item := range items {
			seen[item.Key] = true
		}
		return items
	}
	newlyMapped(scope.Target.Base)
	_, current := itemsIn(scope, scope.Target.Tree, name)
	for _, commit := range drafts {
		for _, weakening := range prd.Weakenings(newlyMapped(commit), current) {
			scope.Notice(name, "this change %s", weakening.How)
		}
	}
	return nil
}

// itemsIn returns no items for a PRD that is gone or cannot be read.
func itemsIn(scope *engine.Scope, tree, name string) (committed, []prd.Item) {
	c, err := readCommitted(scope.Repo, tree, name)
	if err != nil {
		return c, nil
	}
	mapping, err := c.input.Map(c.read.Criteria, scope.Target.Config.Config)
	if err != nil {
		return c, nil
	}
	return c, mapping.Items
}
