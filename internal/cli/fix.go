package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/preflight/preflight/internal/app"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/fix"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/preflight"
)

func (a *program) fixCommand() *cobra.Command {
	target := targetFlags{dir: &a.Dir}
	options := &target.options
	run := func(ctx context.Context, repo *git.Repo, options engine.Options, onDisk engine.Resolve) *preflight.Report {
		if !target.worktree && !target.tracked && len(target.paths) == 0 {
			onDisk = nil
		}
		return fix.Run(ctx, repo, options, onDisk)
	}
	cmd := &cobra.Command{
		Use:   "fix",
		Short: "Apply the criteria's fixes to the index and the working tree",
		Long: `Runs each fix on what is staged, or on the branch's work if nothing is. The index
gets the result, and each file on disk a three-way merge, so unstaged edits stay
unstaged. A file whose edits overlap the fix is left alone.`,
		Example: `  preflight fix
  preflight fix --tracked
  preflight fix --all-files --only format`,
		Args: app.Exactly(0),
		RunE: a.judgeTarget(&target, run),
	}
	a.AddFormatFlag(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&target.tracked, "tracked", false, "fix on disk what git commit -a would record")
	flags.StringArrayVar(&target.paths, "path", nil, "fix on disk what git commit `PATH` would record")
	flags.BoolVar(&target.worktree, "worktree", false, "fix on disk all that differs from HEAD, untracked files too")
	flags.BoolVar(&options.AllFiles, "all-files", false, "fix every matching file, not only the changed ones")
	flags.StringVar(&options.Subject.Base, "base", "", "fix the files that changed since `REF`")
	flags.StringSliceVar(&options.Only, "only", nil, "run only the fixes of these `IDS`, separated by commas")
	flags.StringSliceVar(&options.Skip, "skip", nil, "skip these `IDS`; PREFLIGHT_SKIP does the same")
	flags.BoolVar(&options.NoCache, "no-cache", false, "run fixes even if a pass could be reused")
	return cmd
}
