package app

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// AddFormatFlag gives --format to a command that has a report.
func (a *App) AddFormatFlag(cmd *cobra.Command) {
	AddChoice(cmd, cmd.Flags(), &a.format, "format", "the report's `FORMAT`", render.Formats()...)
}

// AddPlainFormatFlag gives --format to a command that has only text and JSON.
func (a *App) AddPlainFormatFlag(cmd *cobra.Command) {
	AddChoice(cmd, cmd.Flags(), &a.format, "format", "the output's `FORMAT`", render.FormatText, render.FormatJSON)
}

// AddCommonFlags gives a program the flags that all its commands have.
func (a *App) AddCommonFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVarP(&a.Dir, "directory", "C", ".", "run as if started in `DIR`")
	flags.BoolVar(&a.json, "json", false, "print one line of JSON and nothing else, whatever --format says")
	AddChoice(root, flags, &a.color, "color", "`WHEN` to use colour", colorAuto, colorAlways, colorNever)
	flags.BoolVarP(&a.Quiet, "quiet", "q", false, "print only what blocks")
	flags.BoolVarP(&a.Verbose, "verbose", "v", false, "stream commands' output, and say what was left out")
	root.Flags().BoolVar(&a.version, "version", false, "print the version")
	root.PersistentPreRunE = refuseEmpty
}

// AddCheckFlags gives a command the flags of a run that judges a change.
func (a *App) AddCheckFlags(cmd *cobra.Command, options *engine.Options) {
	a.AddRunFlags(cmd, options)
	flags := cmd.Flags()
	flags.BoolVar(&options.AllFiles, "all-files", false,
		"give criteria and the stock checks every file, not only the changed ones")
	flags.BoolVar(&options.FailFast, "fail-fast", false, "stop at the first failure")
}

// AddRunFlags gives a command the flags of every run of criteria.
func (a *App) AddRunFlags(cmd *cobra.Command, options *engine.Options) {
	flags := cmd.Flags()
	a.AddFormatFlag(cmd)
	AddBaseFlags(cmd, &options.Subject)
	options.Repeat = 1
	flags.StringSliceVar(&options.Only, "only", nil, "judge only these `IDS`, separated by commas")
	flags.StringSliceVar(&options.Skip, "skip", nil, "skip these `IDS`; PREFLIGHT_SKIP does the same")
	flags.BoolVar(&options.NoCache, "no-cache", false, "run criteria even if a pass could be reused")
	flags.Var(Count(&options.Repeat, 1), "repeat", "run each criterion `N` times; mixed results block")
	flags.VarP(Count(&options.Jobs, 1), "jobs", "j",
		"run up to `N` criteria at once (default: one per core, at least 2)")
	flags.BoolVar(&options.Subject.EachCommit, "each-commit", false,
		"judge every commit of the range, not only its tip")
}

// AddBaseFlags gives a command the flags that say what a tree is compared with, and under which rules.
func AddBaseFlags(cmd *cobra.Command, options *subject.Options) {
	flags := cmd.Flags()
	flags.StringVar(&options.Base, "base", "", "compare with `REF` instead of the base branch")
	flags.StringVar(&options.ConfigFrom, "config-from", "", "take preflight.toml from `REV`, not from the judged tree")
	flags.BoolVar(&options.Fetch, "fetch", false, "fetch the base branch first")
}

// refuseEmpty keeps a variable that is unset, in a CI script or a crontab, from falling back to a default.
func refuseEmpty(cmd *cobra.Command, _ []string) (err error) {
	// These mean "none" when they are empty. An empty -C stays in the folder, as git's does.
	mayBeEmpty := []string{"skip", "text", "commit", "criterion", "directory"}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		value := strings.TrimSpace(flag.Value.String())
		if (value == "" || value == "[]") && !slices.Contains(mayBeEmpty, flag.Name) {
			err = UsageError(cmd, "--%s is empty", flag.Name)
		}
	})
	return err
}

// WarnIgnored warns of those among some flags that were given, although they have no effect
// in a mode such as "with --list". They are no error, since a release has accepted them.
func (a *App) WarnIgnored(cmd *cobra.Command, mode string, flags ...string) {
	for _, name := range flags {
		if cmd.Flags().Changed(name) {
			a.Warn("--" + name + " has no effect " + mode)
		}
	}
}

// UsageError is an error in how a command was called.
func UsageError(cmd *cobra.Command, format string, args ...any) *preflight.Error {
	return &preflight.Error{
		Message: fmt.Sprintf(format, args...), Hint: cmd.CommandPath() + " --help shows how to call it",
	}
}

func flagError(cmd *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		flag, wanted := invalid.GetFlag(), invalid.Unwrap().Error()
		if flag.Value.Type() == "bool" {
			wanted = "write true or false"
		}
		return UsageError(cmd, "--%s cannot be %q: %s", flag.Name, invalid.GetValue(), wanted)
	}
	usage := UsageError(cmd, "%v", err)
	if name, unknown := strings.CutPrefix(err.Error(), "unknown flag: "); unknown {
		var known []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { known = append(known, "--"+flag.Name) })
		if hint := words.Suggest(name, known); strings.HasSuffix(hint, "?") {
			usage.Hint = hint
		}
	}
	return usage
}

// Exactly checks the arguments of a command, which are named in its usage line.
func Exactly(count int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) > count:
			return UsageError(cmd, "unexpected argument %q", args[count])
		case len(args) < count:
			return UsageError(cmd, "an argument is missing: %s", strings.TrimSuffix(cmd.UseLine(), " [flags]"))
		}
		return nil
	}
}

// AtLeast is [Exactly] for a command that takes any number of further arguments.
func AtLeast(count int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error { return Exactly(max(count, len(args)))(cmd, args) }
}
