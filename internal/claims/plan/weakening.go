package plan

import (
	"context"
	"maps"
	"slices"

	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/words"
)

// edit is a task that a change keeps, with its earlier self.
type edit struct{ was, now Entry }

// weakens ends each notice of a change that asks less of a plan.
const weakens = ", which weakens the plan"

const takesOut = "takes %s out of the watched plans"

// noticeWeakening reports what a change stops asking. While a plan is still being
// written, it may freely drop the tasks that have no proof, and change commands.
func (c *planDiff) noticeWeakening(ctx context.Context, scope *engine.Scope) error {
	claimsDone := c.stillOpen == 0 || slices.ContainsFunc(c.ticks, func(t tick) bool { return t.history <= completed })
	counts := func(was Entry) bool { return !was.Finished() && (claimsDone || was.HasProof()) }
	c.noticeUndone(scope)
	var removed, cancelled, displaced []string
	for _, was := range c.gone {
		if counts(was) {
			removed = append(removed, claimID(was))
		}
	}
	unnamed := map[*Task][]string{}
	for _, e := range c.edits {
		from, to := words.Clip(e.was.Proof(), quotedCommand), words.Clip(e.now.Proof(), quotedCommand)
		swapped := e.was.HasProof() && e.was.Proof() != e.now.Proof()
		turnsComplete := e.was.IsOpen() && !e.now.IsOpen()
		if e.now.Displaced && !e.was.Displaced {
			displaced = append(displaced, claimID(e.now))
		}
		switch {
		case e.now.Status == Cancelled:
			if counts(e.was) {
				cancelled = append(cancelled, claimID(e.now))
			}
		case swapped && !e.now.HasProof() && (claimsDone || !e.now.IsOpen()):
			warnOf(scope, e.now, "it loses its command %q", from)
		case swapped && turnsComplete:
			warnOf(scope, e.now, "it turns complete while its command changes from %q to %q", from, to)
		case swapped && (claimsDone || !e.now.IsOpen()):
			warnOf(scope, e.now, "its command changes from %q to %q", from, to)
		case turnsComplete && !e.now.HasProof():
			if files := droppedFiles(e.was.Files(), e.now.Files()); len(files) > 0 {
				unnamed[e.now.Task] = files
			}
		}
	}
	warnOfAll(scope, takesOut, "open task", removed)
	warnOfAll(scope, "cancels %s", "open task", cancelled)
	warnOfAll(scope, "lets a heading hide %s from sweep", "task", displaced)
	missing, err := findMissing(ctx, scope, unnamed)
	for _, e := range c.edits {
		if files := missing[e.now.Task]; len(files) > 0 {
			warnOf(scope, e.now, "it turns complete and stops naming the missing %s", words.List(files))
		}
	}
	return err
}

// addDrafts takes in the tasks that got their proof on this branch, each as it first had one.
// The base knows nothing of a plan that the branch has itself written.
func (w *watch) addDrafts(ctx context.Context, c *planDiff) error {
	seen := map[string]bool{}
	isFirst := func(was, named Entry) bool {
		_, isChanged := c.faults[named.File]
		first := isChanged && was.HasProof() && !seen[claimID(named)]
		seen[claimID(named)] = seen[claimID(named)] || first
		return first
	}
	for _, was := range c.gone {
		seen[claimID(was)] = true
	}
	for _, e := range c.edits {
		isFirst(e.was, e.now)
	}
	for _, file := range slices.Sorted(maps.Keys(c.faults)) {
		drafts, err := w.scope.Target.Drafts(ctx, append(mapsOf(file), file)...)
		if err != nil {
			return err
		}
		for _, commit := range drafts {
			since, err := w.compare(ctx, commit)
			if err != nil {
				return err
			}
			for _, was := range since.gone {
				if was.File == file && isFirst(was, was) {
					c.gone = append(c.gone, was)
				}
			}
			for _, e := range since.edits {
				isWeakened := e.was.Proof() != e.now.Proof() || e.now.Status == Cancelled
				if e.now.File == file && isFirst(e.was, e.now) && isWeakened {
					c.edits = append(c.edits, e)
				}
			}
		}
	}
	return nil
}

// droppedFiles leaves out a file whose path was only corrected, as from a.js to a.ts.
func droppedFiles(before, after []string) []string {
	added := slices.DeleteFunc(slices.Clone(after), func(file string) bool { return slices.Contains(before, file) })
	return slices.DeleteFunc(before, func(file string) bool {
		isCorrection := func(other string) bool { return stemOf(other) == stemOf(file) }
		return slices.Contains(after, file) || slices.ContainsFunc(added, isCorrection)
	})
}

// noticeUndone reports the tasks that were complete and are no longer, since nothing will tell if they break.
func (c *planDiff) noticeUndone(scope *engine.Scope) {
	// A task with no command that is reworded seems to go, and to come back complete.
	arrived := map[string]bool{}
	for _, t := range c.ticks {
		if t.was == nil {
			arrived[claimID(t.entry)] = true
		}
	}
	var plans, removed, cancelled, reopened []string
	for _, was := range c.gone {
		switch {
		case was.IsOpen(), !was.HasProof() && arrived[claimID(was)]:
		case slices.Contains(c.retired, was.File):
			plans = append(plans, was.File)
		default:
			removed = append(removed, claimID(was))
		}
	}
	for _, e := range c.edits {
		switch {
		case e.was.IsOpen():
		case e.now.Status == Cancelled:
			cancelled = append(cancelled, claimID(e.now))
		case e.now.IsOpen():
			reopened = append(reopened, claimID(e.now))
		}
	}
	plans = slices.Compact(plans)
	if len(plans) > 0 {
		const retires = "this change stops watching %s: %s"
		scope.Notice(plansID, retires, words.Count(len(plans), "finished plan"), words.List(plans))
	}
	warnOfAll(scope, takesOut, "complete task", removed)
	warnOfAll(scope, "cancels %s", "complete task", cancelled)
	warnOfAll(scope, "reopens %s", "complete task", reopened)
}

// warnOfAll gives one notice for all the tasks that a change treats alike. Their count goes into does.
func warnOfAll(scope *engine.Scope, does, noun string, ids []string) {
	if len(ids) > 0 {
		scope.Notice(plansID, "this change "+does+": %s"+weakens, words.Count(len(ids), noun), words.List(ids))
	}
}

func warnOf(scope *engine.Scope, task Entry, format string, args ...any) {
	scope.Notice(claimID(task), format+weakens, args...)
}
