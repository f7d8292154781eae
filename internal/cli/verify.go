package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/preflight/preflight/internal/app"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/verify"
)

type verifyFlags struct {
	target                targetFlags
	request               verify.Request
	list, skeleton, stale bool
}

func (a *program) verifyCommand() *cobra.Command {
	var f verifyFlags
	cmd := &cobra.Command{
		Use:   "verify PRD",
		Short: "Prove each success criterion of a PRD on the committed tree",
		Long: `Runs the command that is mapped to each criterion of the PRD, asks the
reviewers, and writes the logs and then SLUG-verification.md beside the PRD.
A criterion without a command, or a reviewer that applies and did not run, makes
the verdict PARTIAL, which blocks as FAIL does.`,
		Example: `  preflight verify docs/login.md --list
  preflight verify docs/login.md --init
  preflight verify docs/login.md
  preflight verify docs/login.md --stale`,
		Args: app.Exactly(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.verify(cmd, &f, args[0]) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.list, "list", false, "show the criteria that were read, and run nothing")
	flags.BoolVar(&f.skeleton, "init", false, "write a map with an empty command for each criterion")
	flags.BoolVar(&f.stale, "stale", false, "run nothing, and exit 1 if the document no longer holds")
	flags.StringVar(&f.request.Map, "map", "", "take commands from `FILE` first")
	flags.StringArrayVar(&f.request.Sections, "section", nil,
		"read the criteria under the heading `NAME`; it may repeat")
	flags.StringVar(&f.request.EvidenceDir, "evidence-dir", "", "put the logs in `DIR` (default: .verify/SLUG)")
	flags.StringVar(&f.target.rev, "rev", "", "verify `REV` instead of HEAD")
	a.AddRunFlags(cmd, &f.target.options)
	_ = flags.MarkHidden("each-commit")
	return cmd
}

func (a *program) verify(cmd *cobra.Command, f *verifyFlags, prd string) error {
	ctx, options := cmd.Context(), &f.target.options
	f.request.Dir = a.Dir
	f.request.PRD = prd
	resolve, err := f.target.resolve(cmd)
	onlyReads := f.list || f.skeleton
	switch {
	case err != nil:
		return err
	case countTrue(f.list, f.skeleton, f.stale) > 1:
		return app.UsageError(cmd, "choose one of --list, --init and --stale")
	case options.Subject.EachCommit:
		return app.UsageError(cmd, "--each-commit does not go with verify")
	case onlyReads && a.NeedsReport():
		return app.UsageError(cmd, "--format %s is for a run, not for --list or --init", a.Format())
	case onlyReads || f.stale:
		a.WarnIgnored(cmd, "where nothing is run",
			"no-cache", "repeat", "jobs", "only", "skip", "base", "config-from", "fetch")
	}
	if onlyReads {
		a.WarnIgnored(cmd, "with --list and --init", "rev", "evidence-dir")
		return a.ShowOrFail(verify.List(f.request, f.skeleton))
	}
	return a.Judge(ctx, options, func(repo *git.Repo) (render.View, error) {
		if f.stale {
			return verify.Stale(ctx, repo, f.request, cmp.Or(f.target.rev, "HEAD"))
		}
		return verify.Run(ctx, repo, f.request, *options, resolve)
	})
}
