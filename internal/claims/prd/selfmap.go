package prd

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/preflight/preflight/internal/claims/criteria"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/testreport"
	"github.com/preflight/preflight/preflight"
)

// testsByID finds the tests that have the id of an unmapped item in their name.
func testsByID(
	ctx context.Context, scope *engine.Scope, input *Input, items []Item, suites *criteria.Suites,
) (map[*Item][]preflight.Test, error) {
	var ids []string
	var open []*Item
	for i := range items {
		item := &items[i]
		ids = append(ids, item.ID)
		if item.ID != "" && len(item.Entries) == 0 && scope.Selection.Skipped(item.Key) == "" {
			open = append(open, item)
		}
	}
	if len(open) == 0 {
		return nil, nil
	}
	tests, err := suites.Tests(ctx, nil)
	if err != nil {
		return nil, err
	}
	byID := testreport.ByID(tests, ids)
	open = slices.DeleteFunc(open, func(item *Item) bool { return len(byID[item.ID]) == 0 })
	rivals, err := rivalsFor(ctx, scope, input, open)
	feature := Slug(filepath.ToSlash(input.PRD.Path))
	found := map[*Item][]preflight.Test{}
	for _, item := range open {
		found[item] = byID[item.ID]
		if rivals[item] == "" {
			continue
		}
		// Every PRD has an SC-001, so the test must say whose it means.
		found[item] = slices.DeleteFunc(found[item], func(test preflight.Test) bool {
			return !testreport.NamesFeature(test, feature) || testreport.NamesFeature(test, Slug(rivals[item]))
		})
		if len(found[item]) == 0 {
			const note = "a test has the id %s, but so has %s; name it with tests = [...] in %s"
			scope.Notice(NoticeID, note, item.ID, rivals[item], input.MapFile().Name)
		}
	}
	return found, err
}
