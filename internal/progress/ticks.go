package progress

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/progress/changes"
	"github.com/preflight/preflight/internal/tasks"
)

// maxTicks bounds the ticks that are remembered, and maxWorked the changed paths.
const (
	maxTicks  = 50
	maxWorked = 1000
)

// taskLog is what the checkpoint knows of the task list. Times are in Unix nanoseconds.
type taskLog struct {
	// Open holds a digest of the title of each task that was not finished.
	Open  []string `json:"open"`
	Ticks []tick   `json:"ticks"`
	// Worked holds the paths that were last seen to make progress, newest first.
	Worked []worked `json:"worked"`
}

// tick is the moment at which a task turned done.
type tick struct {
	Task   string `json:"task"`
	At     int64  `json:"at"`
	Backed bool   `json:"backed"`
	// Gone is set if the task was taken off the list, which is how some lists are ticked.
	Gone bool `json:"gone,omitempty"`
}

type worked struct {
	Path string `json:"path"`
	At   int64  `json:"at"`
}

// tickedTask is a task that was ticked off in the window. One that has left the list has no title.
type tickedTask struct {
	task   *tasks.Todo
	backed bool
}

func taskKey(task *tasks.Todo) string { return fsutil.NewDigest(task.Title).String()[:12] }

func openKeys(list tasks.List) []string {
	var keys []string
	for i := range list {
		if !list[i].Finished() {
			keys = append(keys, taskKey(&list[i]))
		}
	}
	return keys
}

// noteTicks compares the task list with the one that the last check saw, or on a first run with git's.
func (p *project) noteTicks(log *taskLog, f *facts, last, now int64) []tickedTask {
	log.noteWork(f.found.Deltas, now)
	if f.listName == "" {
		return nil
	}
	if f.first {
		log.Open = openKeys(p.committedTasks(f.found.Base))
	}
	at := now
	if info, err := os.Stat(p.tasksFile()); err == nil {
		at = min(max(info.ModTime().UnixNano(), last), now)
	}
	open := openKeys(f.list)
	log.noteGone(f.list, open, at)
	var ticked []tickedTask
	report := func(t *tick, task *tasks.Todo) {
		if t.At >= f.start.UnixNano() && t.At <= now {
			t.Backed = t.Backed || log.backs(task, t.At)
			ticked = append(ticked, tickedTask{task, t.Backed})
		}
	}
	for i := range log.Ticks {
		if log.Ticks[i].Gone {
			report(&log.Ticks[i], new(tasks.Todo))
		}
	}
	for i := range f.list {
		task := &f.list[i]
		key := taskKey(task)
		if task.Status != tasks.Complete || slices.Contains(open, key) {
			continue
		}
		isIt := func(t tick) bool { return t.Task == key }
		if slices.Contains(log.Open, key) {
			log.Ticks = append(slices.DeleteFunc(log.Ticks, isIt), tick{Task: key, At: at})
		}
		if n := slices.IndexFunc(log.Ticks, isIt); n >= 0 {
			report(&log.Ticks[n], task)
		}
	}
	log.Open = open
	log.Ticks = log.Ticks[max(0, len(log.Ticks)-maxTicks):]
	return ticked
}

// noteGone ticks the open tasks that have left the list, unless new ones came: those may be the same ones, reworded.
func (log *taskLog) noteGone(list tasks.List, open []string, at int64) {
	listed := map[string]bool{}
	for i := range list {
		listed[taskKey(&list[i])] = true
	}
	log.Ticks = slices.DeleteFunc(log.Ticks, func(t tick) bool { return t.Gone && listed[t.Task] })
	if slices.ContainsFunc(open, func(key string) bool { return !slices.Contains(log.Open, key) }) {
		return
	}
	for _, key := range log.Open {
		if !listed[key] {
			log.Ticks = append(log.Ticks, tick{Task: key, At: at, Gone: true})
		}
	}
}

func (log *taskLog) noteWork(deltas []changes.Delta, now int64) {
	var list []worked
	seen := map[string]bool{}
	for _, delta := range deltas {
		if !delta.Blank {
			list = append(list, worked{delta.Path, cmp.Or(delta.At, now)})
			seen[delta.Path] = true
		}
	}
	list = append(list, slices.DeleteFunc(log.Worked, func(w worked) bool { return seen[w.Path] })...)
	log.Worked = list[:min(len(list), maxWorked)]
}

// backs reports whether there is work behind a tick: on what the task names, or
// if it names nothing, on anything since the tick before.
func (log *taskLog) backs(task *tasks.Todo, at int64) bool {
	var before int64
	for _, t := range log.Ticks {
		if t.At < at {
			before = max(before, t.At)
		}
	}
	return slices.ContainsFunc(log.Worked, func(w worked) bool {
		return task.Names(w.Path) || len(task.Paths) == 0 && w.At > before
	})
}

// pace is the median time between the last few ticks that had work behind them.
func (log *taskLog) pace() time.Duration {
	const considered = 10
	var gaps []int64
	var before int64
	for _, t := range log.Ticks {
		if !t.Backed {
			continue
		}
		if before > 0 && t.At > before {
			gaps = append(gaps, t.At-before)
		}
		before = t.At
	}
	gaps = gaps[max(0, len(gaps)-considered):]
	if len(gaps) == 0 {
		return 0
	}
	slices.Sort(gaps)
	return time.Duration(gaps[len(gaps)/2])
}

// committedTasks reads the task list as a commit has it. It returns nil on any error.
func (p *project) committedTasks(commit string) tasks.List {
	if p.repo == nil || commit == "" {
		return nil
	}
	path, _ := fsutil.Within(p.repo.Root, p.tasksFile())
	entry, err := p.repo.Lookup(commit, filepath.ToSlash(path))
	if err != nil || !entry.IsFile() {
		return nil
	}
	object, _ := p.repo.Read(entry.ID, maxDocument)
	list, _ := listOf(path, object.Data, false)
	return list
}
