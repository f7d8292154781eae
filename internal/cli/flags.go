package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// choice is a flag with a fixed set of values, of which the first is the default.
type choice struct {
	value   string
	allowed []string
}

func newChoice(allowed ...string) choice { return choice{allowed[0], allowed} }

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return "string" }

func (c *choice) Set(text string) error {
	if text = strings.ToLower(text); !slices.Contains(c.allowed, text) {
		return errors.New("choose from " + strings.Join(c.allowed, ", "))
	}
	c.value = text
	return nil
}

func (c *choice) addTo(cmd *cobra.Command, flags *pflag.FlagSet, name, usage string) {
	flags.Var(c, name, usage+": "+strings.Join(c.allowed, ", "))
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(c.allowed, cobra.ShellCompDirectiveNoFileComp))
}

// addCommonFlags gives a program the flags that all its commands have.
func (a *app) addCommonFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVarP(&a.dir, "directory", "C", ".", "run as if started in `DIR`")
	flags.BoolVar(&a.json, "json", false, "print one line of JSON and nothing else")
	a.color.addTo(root, flags, "color", "`WHEN` to use colour")
	flags.BoolVarP(&a.quiet, "quiet", "q", false, "print only what blocks")
	flags.BoolVarP(&a.verbose, "verbose", "v", false, "stream commands' output, and say what was left out")
}

// addRunFlags gives a command the flags of every run of the gate.
func (a *app) addRunFlags(cmd *cobra.Command, options *engine.Options) {
	flags := cmd.Flags()
	a.format.addTo(cmd, flags, "format", "the report's `FORMAT`")
	flags.StringVar(&options.Base, "base", "", "compare with `REF` instead of the base branch")
	flags.StringVar(&options.ConfigFrom, "config-from", "", "take preflight.toml from `REV`, not from the judged tree")
	flags.StringSliceVar(&options.Only, "only", nil, "judge only these `IDS`, separated by commas")
	flags.StringSliceVar(&options.Skip, "skip", nil, "skip these `IDS`; PREFLIGHT_SKIP does the same")
	flags.BoolVar(&options.NoCache, "no-cache", false, "run criteria even if a pass could be reused")
	flags.IntVar(&options.Repeat, "repeat", 1, "run each criterion `N` times; mixed results block")
	flags.IntVarP(&options.Jobs, "jobs", "j", 0, "run up to `N` criteria at once (default: one per core)")
	flags.BoolVar(&options.Fetch, "fetch", false, "fetch the base branch first")
	flags.BoolVar(&options.EachCommit, "each-commit", false, "judge every commit of the range, not only its tip")
}

// checkFlags refuses values that would quietly mean something else.
func checkFlags(cmd *cobra.Command, options *engine.Options) error {
	var err error
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		// An unset variable in a CI script must not fall back to a default.
		if value := flag.Value.String(); (value == "" || value == "[]") && flag.Name != "skip" {
			err = usageError(cmd, "--%s is empty", flag.Name)
		}
	})
	switch {
	case options.Repeat < 1:
		return usageError(cmd, "--repeat must be 1 or more")
	case cmd.Flags().Changed("jobs") && options.Jobs < 1:
		return usageError(cmd, "--jobs must be 1 or more")
	}
	return err
}

func usageError(cmd *cobra.Command, format string, args ...any) *preflight.Error {
	return &preflight.Error{Message: fmt.Sprintf(format, args...), Hint: cmd.CommandPath() + " --help shows how to call it"}
}

func flagError(cmd *cobra.Command, err error) error {
	usage := usageError(cmd, "%v", err)
	if name, unknown := strings.CutPrefix(err.Error(), "unknown flag: "); unknown {
		var known []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { known = append(known, "--"+flag.Name) })
		if hint := words.Suggest(name, known); strings.HasSuffix(hint, "?") {
			usage.Hint = hint
		}
	}
	return usage
}

// exactly checks the arguments of a command, which are named in its usage line.
func exactly(count int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) > count:
			return usageError(cmd, "unexpected argument %q", args[count])
		case len(args) < count:
			return usageError(cmd, "an argument is missing: %s", strings.TrimSuffix(cmd.UseLine(), " [flags]"))
		}
		return nil
	}
}
