package cli

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func eachFlag(visit func(*cobra.Command, *pflag.Flag)) {
	for _, cmd := range visibleCommands(newProgram().rootCommand()) {
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) { visit(cmd, flag) })
	}
}

func TestAFlagIsWrittenTheSameWayInEveryCommand(t *testing.T) {
	// It was released with another meaning than log gives it.
	const exception = "preflight audit --commit"
	first, shorthands := map[string]string{}, map[string]string{}
	eachFlag(func(cmd *cobra.Command, flag *pflag.Flag) {
		where := cmd.CommandPath() + " --" + flag.Name
		value, _ := pflag.UnquoteUsage(flag)
		syntax := fmt.Sprintf("%q %q", flag.Shorthand, value)
		if where == exception || flag.Hidden {
			return
		}
		if value != strings.ToUpper(value) {
			t.Errorf("%s does not name its value", where)
		}
		if other, seen := first[flag.Name]; seen && other != syntax {
			t.Errorf("%s has the shorthand and value %s, and elsewhere %s", where, syntax, other)
		}
		if other, seen := shorthands[flag.Shorthand]; seen && flag.Shorthand != "" && other != flag.Name {
			t.Errorf("-%s stands for %s, and elsewhere for --%s", flag.Shorthand, where, other)
		}
		first[flag.Name], shorthands[flag.Shorthand] = syntax, flag.Name
	})
}

func TestEveryLengthOfTimeIsReadAsInTheConfiguration(t *testing.T) {
	found := 0
	eachFlag(func(cmd *cobra.Command, flag *pflag.Flag) {
		if value, _ := pflag.UnquoteUsage(flag); value != "TIME" {
			return
		}
		found++
		// To prune, a number alone could as well mean days.
		valid := map[string]bool{
			"90s": true, "1h 30M": true, "7d": true, "90": flag.Name == "timeout", "-1s": false, "soon": false, "": false,
		}
		for text, want := range valid {
			if err := flag.Value.Set(text); (err == nil) != want {
				t.Errorf("%s --%s %q: %v", cmd.CommandPath(), flag.Name, text, err)
			}
		}
	})
	if found == 0 {
		t.Error("no flag takes a TIME")
	}
}

func TestNoFlagFallsBackOnItsDefaultWhenEmpty(t *testing.T) {
	eachFlag(func(cmd *cobra.Command, flag *pflag.Flag) {
		// A release has accepted these.
		mayBeEmpty := slices.Contains([]string{"skip", "text", "directory"}, flag.Name) ||
			cmd.Name() == "log" && (flag.Name == "commit" || flag.Name == "criterion")
		root := newProgram().rootCommand()
		fresh, _, err := root.Find(strings.Fields(cmd.CommandPath())[1:])
		if err != nil {
			t.Fatal(err)
		}
		takes := fresh.ParseFlags([]string{"--" + flag.Name + "="}) == nil && root.PersistentPreRunE(fresh, nil) == nil
		if takes != mayBeEmpty {
			t.Errorf("%s takes an empty --%s: %t", cmd.CommandPath(), flag.Name, takes)
		}
	})
}
