package plan

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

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
	if err := w.addDrafts(ctx, changed); err != nil {
		return nil, nil, err
	}
	// The tasks of a plan that cannot be read only seem to be gone.
	changed.gone = slices.DeleteFunc(changed.gone, func(was Entry) bool { return changed.faults[was.File] != nil })
	if err := changed.noticeWeakening(ctx, scope); err != nil {
		return nil, nil, err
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
