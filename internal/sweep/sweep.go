// Package sweep is the sweep command: it runs the commands of a plan's tasks,
// brings their statuses up to date, and shows how the plan stands.
package sweep

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/preflight/preflight/internal/claims/hygiene"
	"github.com/preflight/preflight/internal/claims/plan"
	"github.com/preflight/preflight/internal/claims/rules"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/store"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// noticeID is what a sweep's own notices go under.
const noticeID = "sweep"

// Request is the user's choices for a sweep.
type Request struct {
	Options engine.Options
	Resolve engine.Resolve
	File    *plan.File
	// Only, if set, is the one task to sweep.
	Only *plan.Task
	// Timeout is zero for that of the configuration.
	Timeout time.Duration
	DryRun  bool
}

// Run sweeps a plan. If it ends early, the file is as it was.
func Run(ctx context.Context, repo *git.Repo, request Request) (render.View, error) {
	if err := repo.NeedRoot(); err != nil {
		return render.View{}, err
	}
	request.File.CiteFrom(repo.Root)
	var swept *plan.Sweep
	work := func(scope *engine.Scope) ([]preflight.Result, error) {
		rules.NoticeDisk(scope)
		evidence, err := request.runTasks(ctx, scope)
		if err == nil && request.Only == nil {
			err = request.File.NoticeFalseBoxes(ctx, scope)
		}
		if err != nil {
			return nil, err
		}
		uncommitted := slices.DeleteFunc(hygiene.UncommittedWork(scope), func(name string) bool {
			return filepath.Join(repo.Root, name) == request.File.Path
		})
		swept, err = request.update(ctx, scope.Store, evidence)
		if swept == nil {
			return nil, err
		}
		found := swept.Report()
		scope.Warn(found.Notices...)
		if len(evidence.Results) > 0 {
			noticeUncommitted(scope, swept, uncommitted)
		}
		noticeSlowTasks(scope, swept)
		return found.Results, err
	}
	report := engine.Do(ctx, repo, request.Options, request.Resolve, work)
	view := render.ViewOf(report)
	if swept != nil {
		view.Text = func(w io.Writer, style render.Style) error { return writeText(w, report, swept, style) }
		view.JSON = func(w io.Writer) error { return writeJSON(w, report, swept) }
		view.Markdown = func(w io.Writer) error { return writeMarkdown(w, report, swept) }
	}
	return view, nil
}

func (r *Request) runTasks(ctx context.Context, scope *engine.Scope) (evidence plan.Evidence, err error) {
	var asked []*plan.Task
	var entries []plan.Entry
	for _, entry := range r.File.Entries("") {
		if r.Only == nil || r.Only == entry.Task {
			asked, entries = append(asked, entry.Task), append(entries, entry)
		}
	}
	runner := plan.Runner{
		Scope:   scope,
		Timeout: cmp.Or(r.Timeout, scope.Target.Config.Plans.TaskTimeout()),
		// Without --jobs, tasks run one at a time.
		Jobs: max(1, r.Options.Jobs),
		Plan: r.File.Name,
	}
	evidence, err = runner.Prove(ctx, entries)
	evidence.Tasks, evidence.Partial = asked, r.Only != nil
	return evidence, err
}

// update weighs the evidence against the plan as it is by now, and writes it.
func (r *Request) update(
	ctx context.Context, locks *store.Store, evidence plan.Evidence,
) (swept *plan.Sweep, err error) {
	if !r.DryRun {
		unlock, err := locks.LockStatus(ctx)
		if err != nil {
			return nil, err
		}
		defer unlock()
	}
	written, err := r.File.Update(func(now *plan.Plan) ([]plan.Move, error) {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		swept = now.Sweep(r.File.Name, evidence)
		if r.DryRun {
			return nil, nil
		}
		return swept.Moves, nil
	})
	if swept != nil {
		swept.Written = written
	}
	return swept, err
}

func noticeUncommitted(scope *engine.Scope, swept *plan.Sweep, files []string) {
	tree := "HEAD"
	if scope.Target.Staged {
		tree = "the staged tree"
	}
	switch list := words.List(files); {
	case len(files) == 0:
	case scope.Target.NoWorkspace == "":
		const ranWithout = "the commands ran on %s, without the uncommitted work in %s; --worktree includes it"
		scope.Notice(noticeID, ranWithout, tree, list)
	case len(swept.Moves) > 0:
		const mayRest = "what became complete may rest on the uncommitted work in %s; commit that with the plan"
		scope.Notice(noticeID, mayRest, list)
	}
}

func noticeSlowTasks(scope *engine.Scope, swept *plan.Sweep) {
	watched := scope.Target.Config.Plans
	tooSlow := func(o plan.Outcome) bool {
		return o.Status != plan.Complete && o.After == plan.Complete && o.Result.Duration > watched.TaskTimeout()
	}
	if len(watched.Files) > 0 && slices.ContainsFunc(swept.Outcomes, tooSlow) {
		const tooLong = "a command took longer than the hooks allow; raise timeout under [plans] before you commit"
		scope.Notice(noticeID, tooLong)
	}
}

// List shows the tasks that were read, and runs nothing.
func List(file *plan.File) render.View {
	listed := file.List(file.Name)
	listed.Doubt()
	return render.View{
		Verdict: preflight.VerdictPass,
		Text:    func(w io.Writer, style render.Style) error { return writeTasks(w, listed, style) },
		JSON:    func(w io.Writer) error { return writeJSON(w, listed.Report(), listed) },
	}
}

// Move blocks or unblocks the task that the user names. The repository is nil outside one.
func Move(
	ctx context.Context, repo *git.Repo, file *plan.File, task string, move plan.Move, dryRun bool,
) (render.View, error) {
	if repo != nil {
		unlock, err := store.For(repo).LockStatus(ctx)
		if err != nil {
			return render.View{}, err
		}
		defer unlock()
	}
	moved, err := file.Move(task, move, dryRun)
	if err != nil {
		return render.View{}, err
	}
	message := "%s is now %s"
	if dryRun {
		message = "%s would become %s; nothing was written"
	}
	return render.View{
		Verdict: preflight.VerdictPass,
		Text:    render.Lines(fmt.Sprintf(message, moved.Moves[0].Task.Name(), move.To)),
		JSON:    func(w io.Writer) error { return writeJSON(w, moved.Report(), moved) },
	}, nil
}
