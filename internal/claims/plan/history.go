package plan

import (
	"context"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/tasks"
)

// history is how a task came to be complete. Against several parents, the greatest counts.
type history uint8

const (
	// added was not there before.
	added history = iota
	// completed was there, and open.
	completed
	// newCommand was complete with another command.
	newCommand
	// mergedIn was complete in a parent other than the first.
	mergedIn
	// unchanged was complete, with the same command.
	unchanged
)

func (h history) String() string {
	return [...]string{
		added:      "it is new and already complete",
		completed:  "it turns complete",
		newCommand: "it is complete and has a new command",
		mergedIn:   "regression: it was complete on another branch",
		unchanged:  "regression: it is complete",
	}[h]
}

// tick is a task that is complete in the judged tree.
type tick struct {
	entry   Entry
	history history
	was     *Entry
}

// planDiff is the plans that differ between one commit and the target.
type planDiff struct {
	// ticks holds the complete tasks in them.
	ticks []tick
	// gone holds the tasks that the change removes, and edits those that it keeps.
	gone  []Entry
	edits []edit
	// retired holds the plans that it removes with nothing left to do.
	retired []string
	// stillOpen counts the tasks in them that are left to do.
	stillOpen int
	// faults holds, for each of them, why it cannot be read now, or nil.
	faults map[string]error
}

// changedPlans lists the plans that differ from a commit's, or whose companions do.
func (w *watch) changedPlans(ctx context.Context, commit string) ([]git.Change, error) {
	changes, err := w.scope.Target.Diff(ctx, commit)
	var plans []git.Change
	var others []string
	for _, change := range changes {
		if isWatched(change.Path, w.scope.Target.Config.Plans.Files) {
			plans = append(plans, change)
		}
		if strings.HasSuffix(change.Path, claimid.MapSuffix) || strings.HasSuffix(change.Path, tasks.SummarySuffix) {
			others = append(others, change.Path)
		}
	}
	for _, file := range w.plans {
		isAffected := slices.ContainsFunc(others, func(other string) bool { return isCompanion(other, file.Path) })
		if isAffected && !slices.ContainsFunc(plans, func(c git.Change) bool { return c.Path == file.Path }) {
			plans = append(plans, git.Change{Path: file.Path, Old: file, New: file})
		}
	}
	return plans, err
}

// compareWithParents compares with the first parent, and asks the others about the tasks that seem new.
func (w *watch) compareWithParents(ctx context.Context) (*planDiff, error) {
	parents := w.scope.Target.Known
	if len(parents) == 0 {
		parents = []string{""}
	}
	first, err := w.compare(ctx, parents[0])
	if err != nil {
		return nil, err
	}
	for _, parent := range parents[1:] {
		if !slices.ContainsFunc(first.ticks, func(t tick) bool { return t.history < mergedIn }) {
			break
		}
		other, err := w.compare(ctx, parent)
		if err != nil {
			return nil, err
		}
		first.merge(other)
	}
	return first, nil
}

func (w *watch) compare(ctx context.Context, commit string) (*planDiff, error) {
	changes, err := w.changedPlans(ctx, commit)
	if err != nil {
		return nil, err
	}
	c := &planDiff{faults: map[string]error{}}
	wasUnreadable := map[string]bool{}
	var before, after []Entry
	for _, change := range changes {
		then, oldFault, err := w.readAt(commit, change.Old)
		if err != nil {
			return nil, err
		}
		now, fault, err := w.read(change.New)
		if err != nil {
			return nil, err
		}
		w.noticeLink(change.New)
		before = append(before, then...)
		after = append(after, now...)
		isLeft := func(e Entry) bool { return !e.Finished() }
		if !change.New.IsFile() && len(then) > 0 && !slices.ContainsFunc(then, isLeft) {
			c.retired = append(c.retired, change.Path)
		}
		c.faults[change.Path] = fault
		wasUnreadable[change.Path] = oldFault != nil
	}
	var was []*Entry
	was, c.gone = Match(before, after)
	for i, entry := range after {
		t := tick{entry: entry, was: was[i], history: unchanged}
		if t.was != nil {
			c.edits = append(c.edits, edit{was: *t.was, now: entry})
		}
		if !entry.Finished() {
			c.stillOpen++
		}
		switch {
		case entry.IsOpen():
			continue
		case t.was == nil && !wasUnreadable[entry.File]:
			t.history = added
		case t.was == nil || t.was.IsOpen():
			t.history = completed
		case t.was.Proof() != entry.Proof():
			t.history = newCommand
		}
		c.ticks = append(c.ticks, t)
	}
	return c, nil
}

// findEarlierOpen looks through the target's own commits for the chosen tasks that
// seem to have arrived complete. One that was open in any of them has turned complete.
// So has one that was not complete when an agent began its turn.
func findEarlierOpen(ctx context.Context, scope *engine.Scope, ticks []tick, chosen func(tick) bool) error {
	sought := map[string]*tick{}
	// versions holds, for each of their plans, the blob that was last compared.
	versions := map[string]string{}
	for i, t := range ticks {
		if t.history == added && chosen(t) {
			sought[claimID(t.entry)] = &ticks[i]
			versions[t.entry.File] = "none yet"
			if summary := tasks.SummaryOf(t.entry.File); summary != "" {
				versions[summary] = "none yet"
			}
		}
	}
	if len(sought) == 0 {
		return nil
	}
	w, err := newWatch(ctx, scope)
	if err != nil {
		return err
	}
	// settle takes the sought tasks whose history since a tree is one of some.
	settle := func(tree string, histories ...history) error {
		since, err := w.compare(ctx, tree)
		if err != nil {
			return err
		}
		for _, t := range since.ticks {
			if id := claimID(t.entry); slices.Contains(histories, t.history) && sought[id] != nil {
				sought[id].history, sought[id].was = completed, t.was
				delete(sought, id)
			}
		}
		return nil
	}
	if scope.Target.Started != "" {
		err = settle(scope.Target.Started, added, completed)
	}
	if err != nil || len(scope.Target.Tips()) == 0 {
		return err
	}
	own, err := scope.Repo.Ranges(ctx, scope.Target.Tips(), scope.Target.Known)
	if err != nil {
		return err
	}
	for _, commit := range slices.Backward(own.Commits) {
		differs := false
		for file, last := range versions {
			entry, err := scope.Repo.Lookup(commit, file)
			if err != nil {
				return err
			}
			differs = differs || entry.ID != last
			versions[file] = entry.ID
		}
		if !differs {
			continue
		}
		if err := settle(commit, completed); err != nil || len(sought) == 0 {
			return err
		}
	}
	return nil
}

// merge takes in what another parent knows of the tasks.
func (c *planDiff) merge(other *planDiff) {
	theirs := map[string]tick{}
	for _, t := range other.ticks {
		theirs[claimID(t.entry)] = t
	}
	for i, ours := range c.ticks {
		t, differs := theirs[claimID(ours.entry)]
		if !differs || t.history == unchanged {
			t = tick{entry: ours.entry, history: mergedIn, was: ours.was}
		}
		if t.history > ours.history {
			c.ticks[i] = t
		}
	}
}

// mayHideTasks reports whether a file that cannot be read may hold tasks that were open, under this name or another.
func (c *planDiff) mayHideTasks(file string) bool {
	return slices.ContainsFunc(c.gone, func(entry Entry) bool {
		inOtherUnreadable := entry.File != file && c.faults[entry.File] != nil
		return !entry.Finished() && (entry.HasProof() || len(entry.Files()) > 0) && !inOtherUnreadable
	})
}
