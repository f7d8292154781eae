package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/gate"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/preflight"
)

func (a *app) reviewCommand() *cobra.Command {
	options := engine.Options{Repeat: 1}
	var file string
	cmd := &cobra.Command{
		Use:   "review",
		Short: "Run the reviewers on the branch, and record what they find",
		Long: `Runs every reviewer of preflight.toml on what HEAD adds to the base branch,
and writes the findings to quality-gate-status.json for preflight gate.
A critical or high finding blocks, and so does having no reviewer.`,
		Example: `  preflight review
  preflight review --import findings.sarif
  preflight review --base origin/main`,
		Args: exactly(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := checkFlags(cmd, &options); err != nil {
				return err
			}
			if file != "" && options.Fetch {
				return usageError(cmd, "--import compares nothing, so it takes no --fetch")
			}
			return a.open(cmd.Context(), func(repo *git.Repo) error { return a.review(cmd.Context(), repo, options, file) })
		},
	}
	flags := cmd.Flags()
	a.format.addTo(cmd, flags, "format", "the report's `FORMAT`")
	flags.StringVar(&file, "import", "", "run nothing, and take the review from `FILE` (SARIF or JSON; - is standard input)")
	flags.StringVar(&options.Base, "base", "", "compare with `REF` instead of the base branch")
	flags.StringVar(&options.ConfigFrom, "config-from", "", "take preflight.toml from `REV`, not from the judged tree")
	flags.IntVarP(&options.Jobs, "jobs", "j", 0, "run up to `N` reviewers at once (default: one per core)")
	flags.BoolVar(&options.Fetch, "fetch", false, "fetch the base branch first")
	return cmd
}

func (a *app) review(ctx context.Context, repo *git.Repo, options engine.Options, file string) (err error) {
	var recorded *gate.Recorded
	switch file {
	case "":
		options.Own = a.redirections()
		stop := a.observe(&options)
		recorded, err = gate.Review(ctx, repo, options)
		stop()
	case "-":
		recorded, err = gate.Import(ctx, repo, options.Options, "", a.stdin)
	default:
		recorded, err = gate.Import(ctx, repo, options.Options, a.path(file), nil)
	}
	if err != nil {
		return err
	}
	defer engine.Upkeep(repo)
	if recorded.Status != preflight.Pass {
		a.exit = exitBlocked
	}
	switch {
	case a.wantsJSON():
		return render.ReviewJSON(a.stdout, recorded)
	case a.format.value == formatText:
		return render.Review(a.stdout, recorded, a.style(a.stdout))
	}
	return a.show(recorded.Report, a.stdout)
}
