package progress

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/progress/changes"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/tasks"
	"github.com/preflight/preflight/preflight"
)

// Run makes one report, with the executor's help if there is one, and returns how to show it.
func Run(ctx context.Context, options Options) (render.View, error) {
	began := time.Now()
	before, err := check(ctx, options, time.Time{})
	if err != nil {
		return render.View{}, err
	}
	result := &outcome{before: before, after: before, executor: options.Executor, began: began}
	if options.Executor.IsSet() && !before.Detected() {
		err = result.trigger(ctx, options)
	} else {
		err = publish(ctx, options, result, nil)
	}
	if err != nil {
		return render.View{}, err
	}
	lines := threeLines(result.after, options.chinese())
	if options.WriteStatus {
		err = writeStatus(ctx, options, lines)
	}
	return result.view(lines), err
}

// Watch shows a report at every interval, and returns nil once the context ends. Only an error
// of the first report ends it: that one shows whether the set-up works, and later ones may pass.
func Watch(ctx context.Context, interval time.Duration, report func() error, showError func(error)) error {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	if err := report(); err != nil {
		return err
	}
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		if err := report(); err != nil && ctx.Err() == nil {
			showError(err)
		}
	}
}

// facts is what one check has learnt.
type facts struct {
	found  *changes.Found
	start  time.Time
	list   tasks.List
	status tasks.StatusFile
	// listName is the name of the task list, or empty if there is none.
	listName string
	// first is set if there was no checkpoint, and noCommit if there is no commit either.
	first, noCommit bool
}

// check compares the project with its checkpoint. A check that follows the executor passes the first one's start.
func check(ctx context.Context, options Options, start time.Time) (*Report, error) {
	p, err := open(ctx, options)
	if err != nil {
		return nil, err
	}
	defer p.close()
	lock, err := p.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer lock.Release()

	r := &Report{Time: time.Now(), ProjectDir: p.dir, Window: options.Window}
	f := facts{start: cmp.Or(start, r.Time.Add(-options.Window))}
	if err := p.readTasks(&f); err != nil && start.IsZero() {
		return nil, err
	} else if err != nil { // the executor may be writing it
		r.risk(Unreadable, verbatim(err.Error()))
	}
	p.readStatus(&f, r)
	c, damaged, err := p.load()
	if err != nil {
		return nil, err
	}
	if damaged {
		r.risk(Unreadable, phrase("the checkpoint was damaged, and is started anew", "检查点已损坏，已重新建立"))
	}
	last := c.Last
	f.first = last == 0
	f.found, err = changes.Find(ctx, changes.Query{
		Project: p.dir, Roots: p.roots, Start: f.start, Bookkeeping: p.bookkeeping(), Outputs: options.Outputs,
	}, &c.Ledger, r.Time)
	if err != nil {
		return nil, err
	}
	f.noCommit = c.Uncommitted()
	r.Deltas, r.Commits, r.TestResults = f.found.Deltas, f.found.Commits, f.found.TestResults
	ticked := p.noteTicks(&c.Tasks, &f, last, r.Time.UnixNano())
	r.describe(&f, c.Tasks.pace())
	r.addRisks(&f, ticked)
	return r, p.save(c)
}

func (p *project) readTasks(f *facts) error {
	path := p.tasksFile()
	data, err := readDocument(path)
	if errors.Is(err, fs.ErrNotExist) {
		if p.options.Tasks == "" || p.options.Tasks == DefaultTasks {
			return nil
		}
		const hint = "give --open-tasks a Markdown or JSON file, by its path from the project folder"
		return &preflight.Error{Message: "there is no task list " + path, Hint: hint}
	}
	if err == nil {
		summary := tasks.SummaryOf(path)
		f.list, err = listOf(path, data, summary != "" && fsutil.Exists(summary))
	}
	if err != nil {
		const hint = "fix it, or name another with --open-tasks"
		return &preflight.Error{Message: fmt.Sprintf("cannot read the task list %s: %v", path, err), Hint: hint}
	}
	f.listName = filepath.Base(path)
	return nil
}

func listOf(name string, data []byte, hasSummary bool) (tasks.List, error) {
	plan, err := tasks.Read(name, data)
	if err != nil {
		return nil, err
	}
	if hasSummary {
		plan.Summarize()
	}
	return plan.List()
}

// readStatus never fails a check: a status file holds only claims.
func (p *project) readStatus(f *facts, r *Report) {
	path := p.statusFile()
	data, err := readDocument(path)
	if err == nil {
		f.status, err = tasks.ReadStatusFile(data)
	}
	if errors.Is(err, fs.ErrNotExist) && p.options.Status != "" {
		r.risk(Unreadable, phrase("there is no status file %s", "状态文件 %s 不存在", verbatim(path)))
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.risk(Unreadable, phrase("cannot read %s: %s", "无法读取 %s：%s",
			verbatim(filepath.Base(path)), verbatim(err.Error())))
	}
}
