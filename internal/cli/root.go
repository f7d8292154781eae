// Package cli is the command line of preflight: flags and wiring, a file per command.
package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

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
	var run, version bool
	root := &cobra.Command{
		Use:   "preflight",
		Short: "Judge the exact tree that is committed or pushed",
		Long: `preflight runs hygiene checks and the criteria of preflight.toml on the exact
tree that is committed or pushed, and keeps evidence that anyone can replay.
On its own it lists what would be checked, and runs nothing.

Exit codes: 0 pass, 1 blocked, 2 could not judge, 130 interrupted.`,
		Example: `  preflight init             write a preflight.toml for this project
  preflight install          gate every commit and push from now on
  preflight --check          judge HEAD against the base branch
  preflight --check --json   the same, as one line of JSON`,
		Args: unknownCommand,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if version && a.NeedsReport() {
				return app.UsageError(cmd, "--format %s needs --check", a.Format())
			}
			if version {
				return a.Show(versionView())
			}
			if run {
				return a.check(cmd, &flags)
			}
			return a.list(cmd, &flags)
		},
	}
	a.AddCommonFlags(root)
	root.Flags().BoolVar(&run, "check", false, "run the checks, as preflight check does")
	root.Flags().BoolVar(&version, "version", false, "print the version")
	a.addAllCheckFlags(root, &flags)
	a.addGroup(root, "Setting up:", a.setupCommands()...)
	a.addGroup(root, "Judging code:", a.checkCommand(), a.fixCommand(), a.hookCommand(), a.proveCommand(), a.reviewCommand(), a.gateCommand())
	a.addGroup(root, "Judging what documents claim:", a.verifyCommand(), a.sweepCommand(), a.progressCommand(), a.auditCommand())
	a.addGroup(root, "Sharing the work:", a.attestCommand(), a.joinCommand(), a.timesCommand())
	a.addGroup(root, "Evidence:", a.logCommand(), a.showCommand(), a.replayCommand(), a.pruneCommand())
	a.addCompletion(root)
	return root
}

func versionView() render.View {
	text := func(w io.Writer, _ render.Style) error {
		_, err := fmt.Fprintln(w, "preflight", preflight.Version)
		return err
	}
	inJSON := struct {
		Schema  int    `json:"schema"`
		Version string `json:"version"`
	}{render.Schema, preflight.Version}
	return render.View{
		Verdict: preflight.VerdictPass,
		Text:    text,
		JSON:    func(w io.Writer) error { return render.JSONLine(w, inJSON) },
	}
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
	return &preflight.Error{Message: fmt.Sprintf("unknown command %q", args[0]), Hint: words.Suggest(args[0], known)}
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
	return a.Open(cmd.Context(), func(repo *git.Repo) error {
		report := check.List(cmd.Context(), repo, check.Request{Options: flags.options, Resolve: resolve})
		if report.Error != nil {
			return report.Error
		}
		text := func(w io.Writer, style render.Style) error { return render.List(w, report, style) }
		return a.Show(render.View{Verdict: preflight.VerdictPass, Report: report, Text: text})
	})
}
