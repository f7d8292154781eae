package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/preflight/preflight/internal/app"
	"github.com/preflight/preflight/internal/claims/plan"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/sweep"
)

type sweepFlags struct {
	target                       targetFlags
	task, block, unblock, reason string
	timeout                      time.Duration
	list, dryRun                 bool
}

func (a *program) sweepCommand() *cobra.Command {
	f := sweepFlags{target: targetFlags{options: engine.Options{Repeat: 1}}}
	cmd := &cobra.Command{
		Use:   "sweep PLAN",
		Short: "Run each task's verify command, and bring the plan's statuses up to date",
		Long: `Reads the plan from disk, runs the command of each task on HEAD's tree, and
marks complete each task whose command passes. Only the status changes.
It exits 0 if every task that is not cancelled is complete and verified.
The commands are code and run with your rights; --list shows them first.`,
		Example: `  preflight sweep plans/login.md --list
  preflight sweep plans/login.md
  preflight sweep plans/login.md --task 3 --worktree
  preflight sweep plans/login.md --block 4 --reason "waits for the API key"`,
		Args: app.Exactly(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			app.LimitMemory()
			return a.sweep(cmd, &f, args[0])
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.list, "list", false, "show the tasks that were read, and run nothing")
	flags.BoolVar(&f.dryRun, "dry-run", false, "leave the plan as it is")
	flags.StringVar(&f.task, "task", "", "sweep only the task with the number `N`")
	flags.StringVar(&f.block, "block", "", "mark task `N` blocked, and run nothing")
	flags.StringVar(&f.reason, "reason", "", "with --block, the `TEXT` that says why")
	flags.StringVar(&f.unblock, "unblock", "", "mark the blocked task `N` pending, and run nothing")
	flags.Var(app.Timeout(&f.timeout, "", time.Millisecond), "timeout",
		"fail a command after `TIME`, such as 90s or 2m (default: 30s, or plans.timeout)")
	flags.BoolVar(&f.target.worktree, "worktree", false, "run on the files on disk that are not ignored")
	flags.StringVar(&f.target.rev, "rev", "", "run on `REV` instead of HEAD; needs --dry-run")
	a.AddFormatFlag(cmd)
	flags.BoolVar(&f.target.options.NoCache, "no-cache", false, "run commands even if a pass could be reused")
	flags.Var(app.Count(&f.target.options.Repeat, 1), "repeat", "run each command `N` times; mixed results block")
	flags.VarP(app.Count(&f.target.options.Jobs, 1), "jobs", "j",
		"run up to `N` commands at once (default: one, in the plan's order)")
	return cmd
}

func (f *sweepFlags) check(cmd *cobra.Command) error {
	switch {
	case countTrue(f.list, f.task != "", f.block != "", f.unblock != "") > 1:
		return app.UsageError(cmd, "choose one of --list, --task, --block and --unblock")
	case f.block != "" && f.reason == "":
		return app.UsageError(cmd, "--block needs --reason")
	case f.block == "" && f.reason != "":
		return app.UsageError(cmd, "--reason needs --block")
	case f.target.rev != "" && f.target.worktree:
		return app.UsageError(cmd, "choose one of --worktree and --rev")
	case f.target.rev != "" && !f.dryRun:
		return app.UsageError(cmd,
			"--rev needs --dry-run, since the plan on disk speaks of the work that is checked out")
	}
	return nil
}

func (a *program) sweep(cmd *cobra.Command, f *sweepFlags, name string) error {
	if err := f.check(cmd); err != nil {
		return err
	}
	resolve, err := f.target.resolve(cmd)
	if err != nil {
		return err
	}
	request := sweep.Request{Options: f.target.options, Resolve: resolve, DryRun: f.dryRun, Timeout: f.timeout}
	runs := !f.list && f.block+f.unblock == ""
	if !runs && a.NeedsReport() {
		return app.UsageError(cmd, "--format %s is for a run, not for --list, --block or --unblock", a.Format())
	}
	if !runs {
		a.WarnIgnored(cmd, "where nothing is run", "no-cache", "repeat", "jobs", "timeout", "worktree", "rev")
	}
	request.File, err = plan.Load(a.Path(name), name)
	switch {
	case err != nil:
		return err
	case f.list:
		return a.Show(sweep.List(request.File))
	case !runs:
		return a.moveTask(cmd.Context(), request.File, f)
	case f.task != "":
		if request.Only, err = request.File.Find(f.task); err != nil {
			return err
		}
	}
	return a.Judge(cmd.Context(), &request.Options, func(repo *git.Repo) (render.View, error) {
		return sweep.Run(cmd.Context(), repo, request)
	})
}

// moveTask serves --block and --unblock, which need no repository.
func (a *program) moveTask(ctx context.Context, file *plan.File, f *sweepFlags) error {
	move := plan.Move{To: plan.Pending}
	if f.block != "" {
		move = plan.Move{To: plan.Blocked, Reason: f.reason}
	}
	repo, err := git.Open(ctx, a.Dir, a.Env)
	if err != nil {
		repo = nil
	} else {
		defer repo.Close()
	}
	return a.ShowOrFail(sweep.Move(ctx, repo, file, f.block+f.unblock, move, f.dryRun))
}
