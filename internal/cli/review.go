package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/preflight/preflight/internal/app"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/gate"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/render"
)

func (a *program) reviewCommand() *cobra.Command {
	var options engine.Options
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
		Args: app.Exactly(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if file != "" && options.Subject.Fetch {
				return app.UsageError(cmd, "--import compares nothing, so it takes no --fetch")
			}
			if file != "" {
				a.WarnIgnored(cmd, "with --import", "jobs")
			}
			return a.Judge(cmd.Context(), &options, func(repo *git.Repo) (render.View, error) {
				recorded, err := a.review(cmd.Context(), repo, options, file)
				if err != nil {
					return render.View{}, err
				}
				return recorded.View(), nil
			})
		},
	}
	flags := cmd.Flags()
	a.AddFormatFlag(cmd)
	flags.StringVar(&file, "import", "",
		"run nothing, and take the review from `FILE` (SARIF or JSON; - is standard input)")
	flags.VarP(app.Count(&options.Jobs, 1), "jobs", "j",
		"run up to `N` reviewers at once (default: one per core, at least 2)")
	app.AddBaseFlags(cmd, &options.Subject)
	return cmd
}

func (a *program) review(
	ctx context.Context, repo *git.Repo, options engine.Options, file string,
) (*gate.Recorded, error) {
	switch file {
	case "":
		return gate.Review(ctx, repo, options)
	case "-":
		return gate.Import(ctx, repo, options.Subject, "", a.Stdin)
	}
	return gate.Import(ctx, repo, options.Subject, a.Path(file), nil)
}
