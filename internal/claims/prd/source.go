package prd

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/claims/criteria"
	"github.com/preflight/preflight/internal/claims/hygiene"
	"github.com/preflight/preflight/internal/claims/review"
	"github.com/preflight/preflight/internal/claims/rules"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/own"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/testreport"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// NoticeID is what a verification's own notices go under.
const NoticeID = "verify"

// Source replays the criteria of maps. No check runs them: [Verify] does.
func Source() engine.Source { return engine.Source{Replay: replay} }

// Verify gathers evidence for each criterion of a PRD on a committed tree, and then asks the reviewers.
func Verify(ctx context.Context, scope *engine.Scope, input *Input, document *Document) ([]preflight.Result, error) {
	if scope.Target.Commit == "" {
		const hint = "commit the work first; only a committed tree is verified"
		return nil, &preflight.Error{Message: "there is no commit to verify", Hint: hint}
	}
	aboutConfig, err := scope.Judge(ctx, rules.Source())
	if err != nil {
		return nil, err
	}
	known := review.Names(scope.Target.Config.Config)
	for _, item := range Items(document.Criteria) {
		known = append(known, item.Key)
	}
	if err := scope.Selection.Validate(known); err != nil {
		return nil, err
	}
	items, byItem, err := prove(ctx, scope, input, document)
	if err != nil {
		return nil, err
	}
	reviews, err := runReviews(ctx, scope, items, byItem)
	if err != nil {
		return nil, err
	}
	noticeUnverified(scope, input)
	return engine.RefuseSkips(slices.Concat(aboutConfig, joined(byItem), reviews)), nil
}

// Criteria is like [Verify], but asks no reviewer. It adds the maps to the target's configuration.
func Criteria(ctx context.Context, scope *engine.Scope, input *Input, document *Document) ([]preflight.Result, error) {
	_, byItem, err := prove(ctx, scope, input, document)
	return joined(byItem), err
}

func prove(
	ctx context.Context, scope *engine.Scope, input *Input, document *Document,
) ([]Item, [][]preflight.Result, error) {
	mapping, err := input.Map(document.Criteria, scope.Target.Config.Config)
	if err != nil {
		return nil, nil, err
	}
	for _, note := range slices.Concat(document.Notes, mapping.Orphans) {
		scope.Notice(NoticeID, "%s", note)
	}
	if err := unmapSharedIDs(ctx, scope, input, mapping.Items); err != nil {
		return nil, nil, err
	}
	suites := criteria.NewSuites(scope, scope.Target.Config.Criteria)
	if err := putInForce(ctx, scope, mapping); err != nil {
		return nil, nil, err
	}
	byItem, err := runCommands(ctx, scope, input, mapping.Items, suites)
	if broken := suites.Broken(); len(broken) > 0 {
		scope.Notice(NoticeID, "tests were looked up in %s, which did not pass", words.List(broken))
	}
	return mapping.Items, byItem, err
}

// joined lists the items' results, and one more that blocks if all are set aside.
func joined(byItem [][]preflight.Result) []preflight.Result {
	results := slices.Concat(byItem...)
	if !slices.ContainsFunc(results, func(r preflight.Result) bool { return r.Status != preflight.SetAside }) {
		results = append(results, preflight.Result{
			ID: "verified", Title: "Something was verified",
			Reason: "every criterion is set aside, so nothing was verified",
			Hints:  []string{"give at least one criterion a command"},
		})
	}
	return results
}

// unmapSharedIDs takes away each command that the tree's configuration gives to a
// bare id, if another PRD has that id for another text. It may be that one's proof.
func unmapSharedIDs(ctx context.Context, scope *engine.Scope, input *Input, items []Item) error {
	var byID []*Item
	for i := range items {
		if item := &items[i]; item.ID != "" && !item.inMap && item.mappedByID() {
			byID = append(byID, item)
		}
	}
	rivals, err := rivalsFor(ctx, scope, input, byID)
	for _, item := range byID {
		if rival := rivals[item]; rival != "" {
			item.Entries = nil
			const note = "%s in %s may be meant for %s, which has that id too; move it to %s"
			scope.Notice(NoticeID, note, item.ID, config.FileName, rival, input.MapFile().Name)
		}
	}
	return err
}

// rivalsFor names, for each of some items, another PRD that has its id for another text.
func rivalsFor(ctx context.Context, scope *engine.Scope, input *Input, items []*Item) (map[*Item]string, error) {
	if len(items) == 0 {
		return nil, nil
	}
	byID := map[string][]*Item{}
	for _, item := range items {
		byID[Normalize(item.ID)] = append(byID[Normalize(item.ID)], item)
	}
	tracked, untracked, err := scope.Repo.VisibleFiles(ctx)
	if err != nil {
		return nil, err
	}
	rivals := map[*Item]string{}
	for _, name := range slices.Concat(tracked, untracked) {
		file := filepath.Join(scope.Repo.Root, name)
		isDocument := slices.Contains([]string{".md", ".markdown", filepath.Ext(input.PRD.Name)}, filepath.Ext(name))
		if !isDocument || fsutil.Real(file) == fsutil.Real(input.PRD.Path) {
			continue
		}
		text, _ := textfile.ReadStart(file, maxSize+1)
		other, err := Read(text)
		if err != nil || own.OnDisk(scope.Repo.Root, name) {
			continue
		}
		for _, theirs := range other.Criteria {
			for _, item := range byID[Normalize(theirs.ID)] {
				if rivals[item] == "" && Normalize(theirs.Text) != Normalize(item.Text) {
					rivals[item] = name
				}
			}
		}
	}
	return rivals, nil
}

// putInForce adds the maps to the target's configuration. They go into git's objects, so that evidence can name them.
func putInForce(ctx context.Context, scope *engine.Scope, mapping *Mapping) error {
	inForce := &scope.Target.Config
	inForce.Config = mapping.Config
	for _, table := range mapping.Maps {
		blob, err := scope.Repo.WriteBlob(ctx, table)
		if err != nil {
			return err
		}
		inForce.Maps = append(inForce.Maps, blob)
	}
	return nil
}

// runCommands returns the results of each item, one for each command. After
// them come the needs that failed, or what waited for those would show no cause.
func runCommands(
	ctx context.Context, scope *engine.Scope, input *Input, items []Item, suites *criteria.Suites,
) ([][]preflight.Result, error) {
	wanted := map[string]bool{}
	for _, item := range items {
		for _, entry := range item.Entries {
			wanted[entry.ID] = wanted[entry.ID] || scope.Selection.Skipped(item.Key) == ""
		}
	}
	ran, err := gather(ctx, scope, wanted)
	if err != nil {
		return nil, err
	}
	byID := map[string]preflight.Result{}
	var byItem, failedNeeds [][]preflight.Result
	for _, result := range ran {
		byID[result.ID] = result
		if !wanted[result.ID] && result.Blocks() {
			failedNeeds = append(failedNeeds, []preflight.Result{result})
		}
	}
	selfMapped, err := testsByID(ctx, scope, input, items, suites)
	if err != nil {
		return nil, err
	}
	for i := range items {
		item := &items[i]
		for _, entry := range item.Entries {
			if wanted[entry.ID] && entry.Run == "" && len(entry.Tests) > 0 {
				byID[entry.ID], err = suites.Require(ctx, entry.Tests)
			}
			if err != nil {
				return nil, err
			}
		}
		switch tests := selfMapped[item]; {
		case len(tests) > 0:
			byItem = append(byItem, []preflight.Result{item.named(suites.ResultOf(tests, testreport.Faults(tests)))})
		case len(item.Entries) == 0:
			byItem = append(byItem, []preflight.Result{item.unmapped(input)})
		default:
			byItem = append(byItem, item.results(byID, scope.Selection.Skipped(item.Key)))
		}
	}
	return append(byItem, failedNeeds...), nil
}

// gather runs the wanted criteria. Each blocks, and has to prove something, whatever its levels in the hooks.
func gather(ctx context.Context, scope *engine.Scope, wanted map[string]bool) ([]preflight.Result, error) {
	claims := criteria.Strict(scope.Target.Config.Criteria)
	for _, claim := range claims {
		if !wanted[claim.ID] {
			claim.Decide(preflight.NotApplicable, "")
		}
	}
	return scope.Gather(ctx, claims, scope.Options.Jobs)
}

// named puts a result under the item's id and words.
func (item *Item) named(result preflight.Result) preflight.Result {
	result.ID = item.Key
	result.Kind = preflight.KindCriterion
	result.Title = item.Text
	result.Label = item.ID
	return result
}

func (item *Item) unmapped(input *Input) preflight.Result {
	hints := []string{
		"write the check, in " + input.MapFile().Name + ";",
		"  or give a test its id, as in TestSC001_Lockout;",
		"  or reword the criterion so that a command can prove it;",
		`  or move it to evaluation there: { evaluation = "why" };`,
		`  or strike it there: { struck = "why" }`,
	}
	if input.MapFile().Text == nil {
		hints = append(hints, shell.Join("preflight", "verify", input.PRD.Name, "--init")+" starts that file")
	}
	finding := preflight.Finding{File: input.PRD.Name, Line: item.Line, Message: "no command proves: " + item.Label()}
	return item.named(preflight.Result{
		Status: preflight.Unmapped, Reason: "it has no command", Findings: []preflight.Finding{finding}, Hints: hints,
	})
}

func (item *Item) results(byID map[string]preflight.Result, skipped string) []preflight.Result {
	results := make([]preflight.Result, len(item.Entries))
	for i := range item.Entries {
		entry := &item.Entries[i]
		result := byID[entry.ID]
		switch {
		case entry.SetAside != "":
			result = preflight.Result{Status: preflight.SetAside, Reason: criteria.SetAsideReason(entry)}
		case skipped != "":
			result = preflight.Result{Status: preflight.Skipped, Reason: skipped, Command: entry.Run}
		case result.Status == preflight.NotRun && claimid.Whole(entry.ID) != entry.ID:
			result.Reason = "the command before it did not pass"
		}
		results[i] = item.named(result)
		if i > 0 {
			results[i].ID = claimid.Part(item.Key, i+1)
		}
	}
	criteria.RequireTests(item.Entries, results)
	return results
}

// noticeUnverified says when there is work on disk that the verdict does not cover.
func noticeUnverified(scope *engine.Scope, input *Input) {
	if scope.Target.NoWorkspace != "" {
		return
	}
	var inputs, others []string
	for _, name := range hygiene.UncommittedWork(scope) {
		if slices.ContainsFunc(input.Files(), func(file File) bool { return file.Name == name }) {
			inputs = append(inputs, name)
		} else {
			others = append(others, name)
		}
	}
	if len(inputs) > 0 {
		scope.Notice(NoticeID, "read from disk, and not as it is in the commit: %s", words.List(inputs))
	}
	if len(others) > 0 {
		scope.Notice(NoticeID, "only the commit was verified, not the uncommitted work in %s", words.List(others))
	}
}

func replay(scope *engine.Scope, recorded *preflight.Evidence) (*engine.Claim, error) {
	if recorded.Kind != preflight.KindCriterion || len(recorded.Maps) == 0 {
		return nil, nil
	}
	settings := scope.Target.Config.Config
	for _, blob := range recorded.Maps {
		object, err := scope.Repo.Read(blob, config.MaxSize)
		if err != nil {
			return withoutMap(scope.Target.Config.Config, recorded)
		}
		if settings, err = settings.WithMap(object.Data); err != nil {
			return nil, err
		}
	}
	return criteria.Find(settings.Criteria, recorded.Check), nil
}

// withoutMap rebuilds a claim whose map was never committed as it was read, so that the record is all there is.
func withoutMap(settings *config.Config, recorded *preflight.Evidence) (*engine.Claim, error) {
	if claim := criteria.Find(settings.Criteria, recorded.Check); claim != nil {
		return claim, nil
	}
	bare, err := mapOf([][2]string{{recorded.Title, recorded.Command}})
	if err != nil {
		return nil, err
	}
	if settings, err = settings.WithMap(bare); err != nil {
		return nil, err
	}
	criterion := settings.Criteria[len(settings.Criteria)-1]
	criterion.ID = recorded.Check
	criterion.Dir = recorded.Dir
	return criteria.ClaimsOf([]config.Criterion{criterion})[0], nil
}
