// Package hooks is the per-hook programs: the entries of .pre-commit-hooks.yaml,
// each of which also works when it is linked as a git hook.
package hooks

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/preflight/preflight/internal/app"
	"github.com/preflight/preflight/internal/check"
	"github.com/preflight/preflight/internal/hooks"
	"github.com/preflight/preflight/preflight"
)

// Gate runs every check and criterion, for the stage that it is called at, and returns the exit code.
func Gate() int { return run("Runs every check and criterion.", check.Request{}) }

// Check runs one built-in check, which blocks unless the configuration says otherwise.
func Check(one preflight.Check) int {
	return run("Runs the check "+string(one)+" alone: "+one.Title()+".", check.Request{OneCheck: one})
}

// Criteria runs the criteria alone.
func Criteria() int { return run("Runs the criteria alone.", check.Request{CriteriaOnly: true}) }

func run(purpose string, request check.Request) int {
	a := app.New()
	cmd := &cobra.Command{
		Use: filepath.Base(os.Args[0]),
		Long: purpose + `

It works as a hook of pre-commit or prek, or when it is linked as
.git/hooks/pre-commit, pre-merge-commit, commit-msg or pre-push. Started any
other way, it judges what is staged, or else HEAD, against the base branch.
preflight-commit-msg judges the message in the file that it is given.

` + app.ExitCodes,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			start := invocation{program: os.Args[0], args: args, env: a.Env, stdin: a.Stdin}
			if start.isAboutMessage() {
				return hooks.JudgeMessage(cmd.Context(), a, request, args)
			}
			if err := start.complete(&request); err != nil {
				return err
			}
			return hooks.Judge(cmd.Context(), a, request)
		},
	}
	a.AddCommonFlags(cmd)
	a.AddCheckFlags(cmd, &request.Options)
	return a.Execute(cmd, os.Args[1:])
}
