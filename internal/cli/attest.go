package cli

import (
	"github.com/spf13/cobra"

	"github.com/preflight/preflight/internal/app"
	"github.com/preflight/preflight/internal/check"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/render"
)

func (a *program) attestCommand() *cobra.Command {
	var flags targetFlags
	var remote string
	cmd := &cobra.Command{
		Use:   "attest",
		Short: "Sign the passes of HEAD, so that others need not run them",
		Long: `Signs the passes of the criteria that have share = true, with the SSH key that
user.signingKey names, and keeps them in the notes ref refs/notes/preflight.
A criterion that has no pass yet runs first. preflight check --attested accepts
them, if the base branch lists your key.`,
		Example: `  preflight attest
  preflight attest --push origin`,
		Args: app.Exactly(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			resolve, err := flags.resolve(cmd)
			if err != nil {
				return err
			}
			return a.Judge(cmd.Context(), &flags.options, func(repo *git.Repo) (render.View, error) {
				return render.ViewOf(check.Attest(cmd.Context(), repo, flags.options, resolve, remote)), nil
			})
		},
	}
	a.addCheckFlags(cmd, &flags)
	cmd.Flags().StringVar(&remote, "push", "", "then publish all that this clone has signed to `REMOTE`")
	return cmd
}
