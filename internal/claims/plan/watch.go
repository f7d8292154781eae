package plan

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/tasks"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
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

// watch compares the plans of a target with those of the commits beneath it.
type watch struct {
	scope *engine.Scope
	// files are the target's, and plans the watched ones among them.
	files, plans git.Files
	// current holds each plan of the target that was read.
	current map[string]parsedBlob
}

func newWatch(ctx context.Context, scope *engine.Scope) (*watch, error) {
	files, err := scope.Target.Files(ctx)
	plans := Watched(files, scope.Target.Config.Plans.Files)
	return &watch{scope: scope, files: files, plans: plans, current: map[string]parsedBlob{}}, err
}

type parsedBlob struct {
	plan *Plan
	// fault says why it is no plan.
	fault error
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

// findTicks returns the complete tasks to verify, and a result for each plan that cannot be read.
func findTicks(ctx context.Context, scope *engine.Scope) (ticks []tick, unreadable []preflight.Result, err error) {
	if scope.Target.BaseErr != nil {
		return nil, nil, scope.Target.BaseErr
	}
	w, err := newWatch(ctx, scope)
	if err != nil {
		return nil, nil, err
	}
	if len(w.plans) == 0 {
		scope.Notice(plansID, "its files match nothing: %s", words.List(scope.Target.Config.Plans.Files))
	}
	defer w.noticeUnread()
	changed, err := w.compareWithParents(ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, file := range slices.Sorted(maps.Keys(changed.faults)) {
		if fault := changed.faults[file]; fault != nil {
			unreadable = append(unreadable, unreadableResult(file, fault, changed.mayHideTasks(file)))
		}
	}
	if len(unreadable) == 0 {
		if err := changed.noticeWeakening(ctx, scope); err != nil {
			return nil, nil, err
		}
	}
	if !looksForRegressions(scope) {
		return slices.DeleteFunc(changed.ticks, func(t tick) bool { return t.history == unchanged }), unreadable, nil
	}
	ticks = changed.ticks
	for _, file := range w.plans {
		if _, isChanged := changed.faults[file.Path]; isChanged {
			continue
		}
		entries, fault, err := w.read(file)
		if err != nil {
			return nil, nil, err
		}
		w.noticeLink(file)
		if fault != nil {
			unreadable = append(unreadable, unreadableResult(file.Path, fault, false))
		}
		for _, entry := range entries {
			if !entry.IsOpen() {
				ticks = append(ticks, tick{entry: entry, history: unchanged})
			}
		}
	}
	return ticks, unreadable, nil
}

// looksForRegressions is false for a commit, and for a range's commits below its tip.
func looksForRegressions(scope *engine.Scope) bool {
	target := scope.Target
	hasNews := target.NothingNew == "" || target.Stage == preflight.Manual
	return hasNews && target.LevelStage != preflight.Commit && !scope.BelowTip
}

// read returns the tasks of one of the target's files. A symlink, like anything that is no file, has none.
func (w *watch) read(file git.Entry) (entries []Entry, fault, err error) {
	if !file.IsFile() {
		return nil, nil, nil
	}
	parsed, known := w.current[file.Path]
	if !known {
		if parsed.plan, parsed.fault, err = ReadIn(w.scope.Repo, file, Among(w.files)); err != nil {
			return nil, nil, err
		}
		w.current[file.Path] = parsed
	}
	if parsed.fault != nil {
		return nil, parsed.fault, nil
	}
	return parsed.plan.watchedEntries(file.Path), nil, nil
}

// readAt is read for a file of an earlier commit.
func (w *watch) readAt(commit string, file git.Entry) (entries []Entry, fault, err error) {
	if !file.IsFile() {
		return nil, nil, nil
	}
	find := func(name string) (git.Entry, error) { return w.scope.Repo.Lookup(commit, name) }
	p, fault, err := ReadIn(w.scope.Repo, file, find)
	if fault != nil || err != nil {
		return nil, fault, err
	}
	return p.watchedEntries(file.Path), nil, nil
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
	if len(sought) == 0 || len(scope.Target.Tips()) == 0 {
		return nil
	}
	own, err := scope.Repo.Ranges(ctx, scope.Target.Tips(), scope.Target.Known)
	if err != nil {
		return err
	}
	w, err := newWatch(ctx, scope)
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
		since, err := w.compare(ctx, commit)
		if err != nil {
			return err
		}
		for _, t := range since.ticks {
			if id := claimID(t.entry); t.history == completed && sought[id] != nil {
				sought[id].history, sought[id].was = t.history, t.was
				delete(sought, id)
			}
		}
		if len(sought) == 0 {
			break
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

// unreadableResult blocks if the fault may hide that a task turned complete.
func unreadableResult(file string, cause error, mayHideTasks bool) preflight.Result {
	fault := engine.Explain(cause)
	result := preflight.Result{
		ID: file, Kind: preflight.KindTask, Title: "The plan " + file,
		Status: preflight.Errored, Reason: "it cannot be read", Level: preflight.Warn,
		Findings: []preflight.Finding{{File: file, Message: fault.Message}},
		Hints:    []string{fault.Hint},
	}
	if mayHideTasks {
		result.Level = preflight.Block
	}
	return result
}

// noticeUnread says which of the plans that were read have no task or displaced boxes,
// and which entries of their maps fit no task.
func (w *watch) noticeUnread() {
	var empty []string
	for _, file := range slices.Sorted(maps.Keys(w.current)) {
		parsed := w.current[file]
		if parsed.fault != nil {
			continue
		}
		if len(parsed.plan.Tasks) == 0 {
			empty = append(empty, file)
		}
		if note := parsed.plan.Unread; note != "" {
			w.scope.Notice(plansID, "%s: %s", file, note)
		}
		for _, note := range parsed.plan.MapNotes() {
			w.scope.Notice(plansID, "%s", note)
		}
	}
	if len(empty) > 0 {
		w.scope.Notice(plansID, "no task was found in %s, so nothing there is watched", words.List(empty))
	}
}

func (w *watch) noticeLink(file git.Entry) {
	if !file.IsSymlink() {
		return
	}
	link, _ := w.scope.Repo.Read(file.ID, 0)
	target := path.Join(path.Dir(file.Path), string(link.Data))
	if !w.scope.Target.Config.Plans.Files.Match(target) {
		const isLink = "%s is a symlink, which is not followed; add the file that it leads to under [plans]"
		w.scope.Notice(plansID, isLink, file.Path)
	}
}
