// Package cli is the command line of preflight: flags and wiring, a file per command.
package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/preflight/preflight/internal/app"
	"github.com/preflight/preflight/internal/check"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// program gives an app the commands of preflight.
type program struct{ *app.App }

func newProgram() *program { return &program{app.New()} }

// Main runs the preflight command and returns its exit code.
func Main(args []string) int {
	a := newProgram()
	return a.Execute(a.rootCommand(), args[1:])
}

func (a *program) rootCommand() *cobra.Command {
	var flags checkFlags
	var run bool
	root := &cobra.Command{
		Use:   "preflight",
		Short: "Judge the exact tree that is committed or pushed",
		Long: `preflight runs hygiene checks and the criteria of preflight.toml on the exact
tree that is committed or pushed, and keeps evidence that anyone can replay.
On its own it lists what would be checked, and runs nothing.

` + app.ExitCodes,
		Example: `  preflight init             write a preflight.toml for this project
  preflight install          gate every commit and push from now on
  preflight --check          judge HEAD against the base branch
  preflight --check --json   the same, as one line of JSON`,
		Args: unknownCommand,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if run {
				return a.check(cmd, &flags)
			}
			return a.list(cmd, &flags)
		},
	}
	a.AddCommonFlags(root)
	root.Flags().BoolVar(&run, "check", false, "run the checks, as preflight check does")
	a.addAllCheckFlags(root, &flags)
	a.addGroup(root, "Setting up:",
		a.initCommand(), a.installCommand(), a.uninstallCommand(), a.doctorCommand(),
		a.statusCommand(), a.aheadCommand())
	a.addGroup(root, "Judging code:",
		a.checkCommand(), a.fixCommand(), a.hookCommand(), a.proveCommand(), a.reviewCommand(), a.gateCommand())
	a.addGroup(root, "Judging what documents claim:",
		a.verifyCommand(), a.sweepCommand(), a.progressCommand(), a.auditCommand())
	a.addGroup(root, "Sharing the work:", a.attestCommand(), a.joinCommand(), a.timesCommand())
	a.addGroup(root, "Evidence:", a.logCommand(), a.showCommand(), a.replayCommand(), a.pruneCommand())
	a.addCompletion(root)
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	// On its own, cobra answers an unknown command with the help text and exit code 0.
	help.Args = func(_ *cobra.Command, args []string) error {
		if found, rest, _ := root.Find(args); found == root {
			return unknownCommand(root, rest)
		}
		return nil
	}
	return root
}

// inRepo is the work of a command that needs a repository.
func (a *program) inRepo(run func(context.Context, *git.Repo, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		return a.Open(cmd.Context(), func(repo *git.Repo) error { return run(cmd.Context(), repo, args) })
	}
}

// treeOf finds the tree of the revision that a flag names.
func treeOf(repo *git.Repo, flag, rev, hint string) (string, error) {
	tree, err := repo.Resolve(rev + "^{tree}")
	if err == nil && tree == "" {
		err = &preflight.Error{Message: fmt.Sprintf("%s: there is no revision %q here", flag, rev), Hint: hint}
	}
	return tree, err
}

// synonym has a command take the name that other commands have for one of its flags.
func synonym(cmd *cobra.Command, usual, own string) {
	cmd.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if name == usual {
			name = own
		}
		return pflag.NormalizedName(name)
	})
}

func (a *program) addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		if command.Flags().Lookup("format") == nil {
			a.AddPlainFormatFlag(command)
		}
		root.AddCommand(command)
	}
}

func unknownCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var known []string
	for _, command := range cmd.Commands() {
		if command.IsAvailableCommand() {
			known = append(known, command.Name())
		}
	}
	return unknown("command", args[0], known)
}

func unknown(what, name string, known []string) error {
	return &preflight.Error{Message: fmt.Sprintf("unknown %s %q", what, name), Hint: words.Suggest(name, known)}
}

func (a *program) list(cmd *cobra.Command, flags *checkFlags) error {
	resolve, err := flags.resolve(cmd)
	if err != nil {
		return err
	}
	// A SARIF or JUnit file of checks that never ran would read as a result.
	if a.NeedsReport() {
		return app.UsageError(cmd, "--format %s needs --check", a.Format())
	}
	if flags.attested != "" || flags.shard.Count > 0 {
		return app.UsageError(cmd, "--attested and --shard need --check")
	}
	a.WarnIgnored(cmd, "without --check", "no-cache", "repeat", "jobs", "fail-fast")
	return a.Open(cmd.Context(), func(repo *git.Repo) error {
		report := check.List(cmd.Context(), repo, check.Request{Options: flags.options, Resolve: resolve})
		if report.Error != nil {
			return report.Error
		}
		text := func(w io.Writer, style render.Style) error { return render.List(w, report, style) }
		return a.Show(render.View{Verdict: preflight.VerdictPass, Report: report, Text: text})
	})
}
