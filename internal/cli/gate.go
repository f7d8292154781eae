package cli

import (
	"github.com/spf13/cobra"

	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/gate"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/render"
)

func (a *app) gateCommand() *cobra.Command {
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
		Args: exactly(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := checkFlags(cmd, &options); err != nil {
				return err
			}
			return a.open(cmd.Context(), func(repo *git.Repo) error {
				options.Own = a.redirections()
				stop := a.observe(&options)
				answer, err := gate.Run(cmd.Context(), repo, options)
				stop()
				if err != nil {
					return err
				}
				if !answer.Ready() {
					a.exit = exitBlocked
				}
				if answer.Check.RanAt != nil && cmd.Context().Err() == nil {
					defer engine.Upkeep(repo)
				}
				return a.showGate(answer)
			})
		},
	}
	a.addRunFlags(cmd, &options)
	return cmd
}

func (a *app) showGate(answer *gate.Answer) error {
	switch {
	case a.wantsJSON():
		return render.GateJSON(a.stdout, answer)
	case a.format.value == formatText:
		return render.Gate(a.stdout, answer, a.style(a.stdout))
	case a.format.value == "markdown":
		return render.GateMarkdown(a.stdout, answer)
	}
	return a.show(answer.Report, a.stdout)
}
