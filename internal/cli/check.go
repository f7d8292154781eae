package cli

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/preflight/preflight/internal/app"
	"github.com/preflight/preflight/internal/check"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/hooks"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/shard"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/preflight"
)

// targetFlags say which tree a manual run judges, and how.
type targetFlags struct {
	options          engine.Options
	staged, worktree bool
	tracked          bool
	paths            []string
	rev              string
	// dir is the folder that -C names.
	dir *string
}

func (a *program) addCheckFlags(cmd *cobra.Command, flags *targetFlags) {
	a.addTargetFlags(cmd, flags)
	a.AddCheckFlags(cmd, &flags.options)
}

// checkFlags are those of preflight check and preflight --check.
type checkFlags struct {
	targetFlags
	attested string
	shard    shard.Part
}

func (a *program) addAllCheckFlags(cmd *cobra.Command, flags *checkFlags) {
	a.addCheckFlags(cmd, &flags.targetFlags)
	cmd.Flags().StringVar(&flags.attested, "attested", "",
		"accept the passes that members have signed and pushed to `REMOTE`")
	cmd.Flags().Var(&flags.shard, "shard", "judge only shard `K/N` of the criteria; preflight join gives the verdict")
}

func (a *program) addTargetFlags(cmd *cobra.Command, flags *targetFlags) {
	cmd.Flags().BoolVar(&flags.staged, "staged", false, "judge what is staged, against HEAD")
	cmd.Flags().BoolVar(&flags.worktree, "worktree", false, "judge the files on disk that are not ignored")
	cmd.Flags().BoolVar(&flags.tracked, "tracked", false, "judge what git commit -a would record")
	cmd.Flags().StringArrayVar(&flags.paths, "path", nil,
		"judge what git commit `PATH` would record; with --staged, git commit -i")
	flags.dir = &a.Dir
	cmd.Flags().StringVar(&flags.rev, "rev", "", "judge `REV` instead of HEAD")
}

func countTrue(conditions ...bool) int {
	return len(slices.DeleteFunc(conditions, func(holds bool) bool { return !holds }))
}

func (f *targetFlags) resolve(cmd *cobra.Command) (engine.Resolve, error) {
	if countTrue(f.staged || len(f.paths) > 0, f.worktree, f.tracked, f.rev != "") > 1 {
		return nil, app.UsageError(cmd, "choose one of --staged, --worktree, --tracked, --path and --rev")
	}
	return engine.One(func(r *subject.Resolver, ctx context.Context) (*subject.Target, error) {
		switch {
		case f.tracked || len(f.paths) > 0:
			here, _ := filepath.Abs(*f.dir)
			prefix, _ := fsutil.Within(r.Repo.Root, fsutil.Real(here))
			return r.FromDisk(ctx, subject.Partial{Paths: subject.Pathspecs(prefix, f.paths), Include: f.staged})
		case f.staged:
			return r.Staged(ctx, preflight.Manual)
		case f.worktree:
			return r.Worktree(ctx)
		case f.rev != "":
			return r.Rev(ctx, f.rev)
		}
		return r.Head(ctx)
	}), nil
}

type judgment func(context.Context, *git.Repo, engine.Options, engine.Resolve) *preflight.Report

// judgeTarget is the work of a command that gives a report on the tree that its flags name.
func (a *program) judgeTarget(flags *targetFlags, run judgment) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		resolve, err := flags.resolve(cmd)
		if err != nil {
			return err
		}
		return a.Judge(cmd.Context(), &flags.options, func(repo *git.Repo) (render.View, error) {
			return render.ViewOf(run(cmd.Context(), repo, flags.options, resolve)), nil
		})
	}
}

func (a *program) checkCommand() *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Judge HEAD against its merge base with the base branch",
		Long: `Runs the built-in checks and every criterion on HEAD's tree, under the
preflight.toml in that tree. Your files, index and refs are left as they are.`,
		Example: `  preflight check
  preflight check --staged --only todo,debug
  preflight check --base origin/main --config-from origin/main
  preflight check --each-commit
  preflight check --attested origin --shard 2/4 --json`,
		Args: app.Exactly(0),
		RunE: func(cmd *cobra.Command, _ []string) error { return a.check(cmd, &flags) },
	}
	a.addAllCheckFlags(cmd, &flags)
	return cmd
}

func (a *program) check(cmd *cobra.Command, flags *checkFlags) error {
	resolve, err := flags.resolve(cmd)
	if err != nil {
		return err
	}
	request := check.Request{Options: flags.options, Resolve: resolve, Also: []engine.Source{hooks.NoticeMissing()}}
	request.Attested = flags.attested
	return a.Judge(cmd.Context(), &request.Options, func(repo *git.Repo) (render.View, error) {
		if flags.shard.Count > 0 {
			return shard.Run(cmd.Context(), repo, request, flags.shard), nil
		}
		return render.ViewOf(check.Run(cmd.Context(), repo, request)), nil
	})
}
