package plan

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/claims/criteria"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/testreport"
	"github.com/preflight/preflight/preflight"
)

// Prove gathers what evidence there is for some tasks: their commands, their tests and their files.
func (r *Runner) Prove(ctx context.Context, entries []Entry) (evidence Evidence, err error) {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.Status == Cancelled })
	hasNoCommand := func(e Entry) bool { return !e.Runs() }
	evidence.Results, err = r.run(ctx, slices.DeleteFunc(slices.Clone(entries), hasNoCommand))
	if err != nil {
		return evidence, err
	}
	suites := criteria.NewSuites(r.Scope, r.suitesFor(entries))
	if err := requireTests(ctx, suites, entries, evidence.Results); err != nil {
		return evidence, err
	}
	if err := r.findTestsByID(ctx, suites, entries, evidence.Results); err != nil {
		return evidence, err
	}
	named := map[*Task][]string{}
	for _, e := range entries {
		result, isJudged := evidence.Results[e.Task]
		if !isJudged && e.Status == Complete || result.Status == preflight.Pass {
			if files := e.Files(); len(files) > 0 {
				named[e.Task] = files
			}
		}
	}
	evidence.Missing, err = findMissing(ctx, r.Scope, named)
	if err != nil {
		return evidence, err
	}
	return evidence, evidence.addFalseDone(ctx, r.Scope)
}

// suitesFor keeps a commit from running the slow suites of a push on the chance that a test has a task's id.
func (r *Runner) suitesFor(entries []Entry) []config.Criterion {
	all := r.Scope.Target.Config.Criteria
	namesTests := func(e Entry) bool { return len(e.Tests) > 0 }
	if r.Scope.Target.LevelStage != preflight.Commit || slices.ContainsFunc(entries, namesTests) {
		return all
	}
	needed := map[string]bool{}
	for i := range all {
		for _, id := range all[i].Needs {
			needed[id] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(c config.Criterion) bool {
		return !slices.Contains(c.Stages, preflight.Commit) && !needed[c.ID]
	})
}

// requireTests holds each task to the tests that its map names: in its own run if that names any,
// and else in the suites.
func requireTests(
	ctx context.Context, suites *criteria.Suites, entries []Entry, results map[*Task]preflight.Result,
) (err error) {
	for _, e := range entries {
		result, ran := results[e.Task]
		switch {
		case len(e.Tests) == 0, ran && result.Status != preflight.Pass:
			continue
		case result.Tests != nil:
			found, faults := testreport.Require(result.Tests.Cases, e.Tests)
			criteria.RestOn(&result, found, faults)
		default:
			if result, err = suites.Require(ctx, e.Tests); err != nil {
				return err
			}
		}
		results[e.Task] = result
	}
	return nil
}

// findTestsByID judges each task that has no other proof by the tests with its id in their name.
func (r *Runner) findTestsByID(
	ctx context.Context, suites *criteria.Suites, entries []Entry, results map[*Task]preflight.Result,
) error {
	open := slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool {
		return e.HasProof() || !e.HasID || !testreport.IsTelling(e.Number)
	})
	if len(open) == 0 {
		return nil
	}
	tests, err := suites.Tests(ctx, nil)
	if err != nil || len(tests) == 0 {
		return err
	}
	byPlan := map[string]map[string][]preflight.Test{}
	for _, e := range open {
		file := cmp.Or(e.File, r.Plan)
		if byPlan[file] == nil {
			byPlan[file] = testreport.ByID(tests, idsOf(e.Siblings()))
		}
		found := byPlan[file][e.Number]
		// Where an id repeats in a plan, a test cannot say which task it means.
		if len(found) == 0 || e.Key != e.Number {
			continue
		}
		rivals, err := r.rivalsOf(ctx, e.Task, file)
		if err != nil {
			return err
		}
		// Every plan has a T001, so the test must say whose it means.
		found = slices.DeleteFunc(slices.Clone(found), func(test preflight.Test) bool {
			names := func(plan string) bool { return testreport.NamesFeature(test, slugsOf(plan)[0]) }
			return len(rivals) > 0 && (!names(file) || slices.ContainsFunc(rivals, names))
		})
		if len(found) > 0 {
			results[e.Task] = suites.ResultOf(found, testreport.Faults(found))
		} else {
			const note = "a test has the id %s, but so has or had a task in %s; name it with tests = [...] in %s"
			r.Scope.Notice(claimID(e), note, e.Number, rivals[0], mapsOf(file)[0])
		}
	}
	return nil
}

func idsOf(list []Task) (ids []string) {
	for i := range list {
		ids = append(ids, list[i].Number)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// rivalsOf lists the plans that have a task's id for another task. They are the watched ones and those of the
// same name, and their earlier versions if that task was complete: its test outlives it.
func (r *Runner) rivalsOf(ctx context.Context, task *Task, file string) (rivals []string, err error) {
	files, err := r.Scope.Target.Files(ctx)
	if err != nil {
		return nil, err
	}
	past, err := r.pastFiles(ctx, path.Ext(file))
	if err != nil {
		return nil, err
	}
	for i, other := range slices.Concat(files, past) {
		isPast := i >= len(files)
		isPlan := path.Base(other.Path) == path.Base(file) || isWatched(other.Path, r.Scope.Target.Config.Plans.Files)
		if !isPlan || other.Path == file && !isPast || !other.IsFile() {
			continue
		}
		theirs, err := r.otherPlan(other, files)
		if err != nil {
			return nil, err
		}
		isRival := func(t Task) bool {
			// A title often gains a remark once its task is done.
			isSelf := strings.Contains(task.Title, t.Title) || strings.Contains(t.Title, task.Title)
			mayHaveTest := !isPast || t.Status == Complete && !isSelf
			return strings.EqualFold(t.Number, task.Number) && t.Title != task.Title && mayHaveTest
		}
		if slices.ContainsFunc(theirs, isRival) {
			rivals = append(rivals, other.Path)
		}
	}
	return rivals, nil
}

// pastFiles walks the history once for each ending.
func (r *Runner) pastFiles(ctx context.Context, ending string) (files git.Files, err error) {
	if r.past == nil {
		r.past = map[string]git.Files{}
	}
	if _, known := r.past[ending]; !known {
		r.past[ending], err = r.Scope.Repo.PastFiles(ctx, r.Scope.Target.Tips(), []string{ending})
	}
	return r.past[ending], err
}

// otherPlan reads a plan once. One that cannot be read has no tasks.
func (r *Runner) otherPlan(file git.Entry, files git.Files) ([]Task, error) {
	if r.others == nil {
		r.others = map[string][]Task{}
	}
	if _, known := r.others[file.ID]; !known {
		p, _, err := ReadIn(r.Scope.Repo, file, Among(files))
		if err != nil {
			return nil, err
		}
		r.others[file.ID] = nil
		if p != nil {
			r.others[file.ID] = p.Tasks
		}
	}
	return r.others[file.ID], nil
}
