package cli

import (
	"github.com/spf13/cobra"

	"github.com/preflight/preflight/internal/app"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/gate"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/render"
)

func (a *program) gateCommand() *cobra.Command {
	var options engine.Options
	cmd := &cobra.Command{
		Use:   "gate",
		Short: "Say whether HEAD is ready for a pull request",
		Long: `Runs the check on HEAD, and writes it beside the review in
quality-gate-status.json. The answer is YES only if both pass, nothing was
skipped, and the review is of this code and has not expired.
With bd on PATH, a YES resolves the beads gate.`,
		Example: `  preflight gate
  preflight gate --format markdown   a block for the description`,
		Args: app.Exactly(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.Judge(cmd.Context(), &options, func(repo *git.Repo) (render.View, error) {
				answer, err := gate.Run(cmd.Context(), repo, options)
				if err != nil {
					return render.View{}, err
				}
				return answer.View(), nil
			})
		},
	}
	a.AddCheckFlags(cmd, &options)
	return cmd
}
