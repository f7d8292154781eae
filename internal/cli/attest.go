package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/preflight/preflight/internal/app"
	"github.com/preflight/preflight/internal/check"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/preflight"
)

func (a *program) attestCommand() *cobra.Command {
	var flags targetFlags
	var remote string
	attest := func(ctx context.Context, repo *git.Repo, options engine.Options, tree engine.Resolve) *preflight.Report {
		return check.Attest(ctx, repo, options, tree, remote)
	}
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
		RunE: a.judgeTarget(&flags, attest),
	}
	a.addCheckFlags(cmd, &flags)
	cmd.Flags().StringVar(&remote, "push", "", "then publish all that this clone has signed to `REMOTE`")
	return cmd
}
