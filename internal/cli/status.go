package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/preflight/preflight/internal/ahead"
	"github.com/preflight/preflight/internal/app"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/hooks"
)

func (a *program) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Show what runs in the background, and what is known of the staged tree",
		Long: `Shows the run that install --ahead has started, if there is one, and which
criteria have passed, have failed or have yet to run on the staged tree. With
nothing staged, it shows the same for the next push. It runs no criterion, and
exits 0 whatever they say.`,
		Example: "  preflight status\n  preflight status --json",
		Args:    app.Exactly(0),
		RunE: a.inRepo(func(ctx context.Context, repo *git.Repo, _ []string) error {
			folder, err := hooks.OpenFolder(ctx, repo)
			if err != nil {
				return err
			}
			return a.ShowAnswer(ahead.Status(ctx, repo, folder.IsAhead()))
		}),
	}
}

// aheadCommand is what the hooks of install --ahead start, with the index as its input. They outlive upgrades.
func (a *program) aheadCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "ahead STAGE ID",
		Short:  "Run the criteria in the background, as a hook has asked",
		Hidden: true,
		Args:   app.Exactly(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			request := ahead.Request{ID: args[1], Index: a.Stdin}
			if err := request.Stage.UnmarshalText([]byte(args[0])); err != nil {
				return app.UsageError(cmd, "%v", err)
			}
			return a.Open(cmd.Context(), func(repo *git.Repo) error { return ahead.Run(cmd.Context(), repo, request) })
		},
	}
}
