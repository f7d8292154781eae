package cli

import (
	"github.com/spf13/cobra"

	"github.com/preflight/preflight/internal/app"
	"github.com/preflight/preflight/internal/check"
)

func (a *program) proveCommand() *cobra.Command {
	var flags targetFlags
	cmd := &cobra.Command{
		Use:   "prove",
		Short: "Run the base's tests on the new code, and the reverse",
		Long: `A test that passed on the base and fails on the new code blocks, however it
has been edited since. So does one that cannot be tried. A commit trailer,
Changes-test: NAME: reason, accepts that. A new test that fails on the base's
code is listed as proof of the change.`,
		Example: `  preflight prove
  preflight prove --worktree --only unit
  preflight prove --base origin/main --format markdown`,
		Args: app.Exactly(0),
		RunE: a.judgeTarget(&flags, check.Prove),
	}
	a.addTargetFlags(cmd, &flags)
	a.AddRunFlags(cmd, &flags.options)
	return cmd
}
