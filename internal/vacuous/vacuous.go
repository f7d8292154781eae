// Package vacuous is the one rule for a run that exits with 0 and proves nothing.
package vacuous

import (
	"bytes"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/testreport"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// CannotFail is the reason that needs no run.
const CannotFail = "its command cannot fail"

// Run is a run that has exited with 0.
type Run struct {
	Command, Dir string
	Output       []byte
	// Scripts are the texts of the scripts and Makefiles that the command reaches.
	Scripts []string
	// Tests is nil if it made no report.
	Tests *preflight.Tests
	// Complete is set if that report is the one that the user has named, and so speaks for the whole run.
	Complete bool
}

// Why says why a run proves nothing, or "" if we see no reason.
func Why(run Run) string {
	tests := run.Tests
	lost, wentOn := marked(run.Output, shell.LostFailure)
	switch {
	case !shell.CanFail(run.Command):
		return CannotFail
	case tests != nil && tests.Failed > 0 && !expectsFailure(run):
		return "its exit code hides " + words.Count(tests.Failed, "failed test")
	case tests != nil && bytes.Contains(run.Output, []byte(" [build failed]\n")) && !expectsFailure(run):
		return "its exit code hides tests that do not compile"
	case wentOn:
		return "its exit code hides the failure of `" + lost + "`"
	case !provesNoTest(run):
		return unanswered(run)
	case tests == nil:
		return "it found no test to run, or skipped all"
	case tests.Skipped > 0:
		return "all its tests were skipped"
	}
	return "it found no test to run"
}

// Hints says how to mend the command of a run that proves nothing, where that is not plain.
func Hints(output []byte) []string {
	if _, wentOn := marked(output, shell.LostFailure); wentOn {
		return []string{"if that command is meant to fail, add || true to it"}
	}
	return nil
}

// expectsFailure reports whether the command negates anything, or one of its scripts negates a go test.
func expectsFailure(run Run) bool {
	isGoTest := func(call shell.Negated) bool {
		return (call.Program == "go" || call.Program == shell.Expansion) && slices.Contains(call.Args, "test")
	}
	return strings.Contains(run.Command, "! ") || slices.ContainsFunc(negations(run), isGoTest)
}

// negations lists the negated calls of a command, and of the scripts and Makefiles that it reaches.
func negations(run Run) (calls []shell.Negated) {
	for _, text := range append([]string{run.Command}, run.Scripts...) {
		for _, script := range slices.Concat([]string{text}, recipes(text), shell.Inspect(text).Words) {
			calls = append(calls, shell.Negations(script)...)
		}
	}
	return calls
}

func provesNoTest(run Run) bool {
	if run.Tests != nil && run.Tests.Passed+run.Tests.Failed > 0 {
		return false
	}
	// Beside Go's events there may be another runner's summary.
	passes, summed := testreport.SummedPasses(run.Output, run.Dir)
	return run.Complete || passes <= 0 && (summed || run.Tests != nil)
}

// complaint matches what a program says of a missing file, and what a shell or make says of a missing program.
var complaint = words.Pattern(`(?m)^(?:\S*/)?(?P<program>[\w-]+): (?:can't read )?['‘]?(?P<file>.+?)['’]?: ` +
	`(?:IO error.*: )?No such file or directory|: (?P<missing>[\w.-]+): (?:command )?not found`)

// unwatched finds a negated call in a script or an inner shell, where none is watched, by the complaint about it.
func unwatched(run Run) string {
	if !bytes.Contains(run.Output, []byte("No such file")) && !bytes.Contains(run.Output, []byte("not found")) {
		return ""
	}
	calls := negations(run)
	for _, match := range complaint().FindAllStringSubmatch(string(run.Output), -1) {
		program, file, missing := match[1], match[2], match[3]
		mayName := func(arg string) bool {
			start, _, isComputed := strings.Cut(arg, shell.Expansion)
			return arg == file || isComputed && strings.HasPrefix(file, start)
		}
		for _, call := range calls {
			switch {
			case call.Program == missing:
				return "it negates " + missing + ", which is not installed"
			case call.Program == program && call.NeedsItsFiles() && slices.ContainsFunc(call.Args, mayName):
				return "it searched " + words.Clip(file, 60) + ", which is not there"
			}
		}
	}
	return ""
}

// recipes returns the commands of a Makefile as the shell gets them.
func recipes(makefile string) (commands []string) {
	for line := range strings.Lines(strings.NewReplacer("\\\n", " ", "$$", "$").Replace(makefile)) {
		if strings.HasPrefix(line, "\t") {
			commands = append(commands, strings.TrimLeft(line, "\t @+"))
		}
	}
	return commands
}

// unanswered finds a negated command that failed for another reason.
func unanswered(run Run) string {
	if why := unwatched(run); why != "" {
		return why
	}
	fault, found := marked(run.Output, shell.NoAnswer)
	if !found {
		return ""
	}
	return "it negates " + fault + ", and so gave no answer"
}

// marked returns what the first line of a watcher says.
func marked(output []byte, start string) (text string, found bool) {
	_, rest, found := bytes.Cut(output, []byte("\n"+start))
	said, _, _ := bytes.Cut(rest, []byte("]\n"))
	return words.Clip(string(said), 100), found
}
