package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/words"
)

// Ending is the set of ways in which a script, or a piece of one, may end.
type Ending uint8

// A piece of a script may also exit the shell. A whole script only succeeds or fails.
const (
	Succeeds Ending = 1 << iota
	Fails
	exitsWell
	exitsBadly

	Either = Succeeds | Fails
)

// And is the ending of "e && next".
func (e Ending) And(next Ending) Ending {
	if e&Succeeds == 0 {
		return e
	}
	return e&^Succeeds | next
}

func (e Ending) exits() Ending { return e &^ Either }

// contained is how the ending of a subshell looks from outside.
func (e Ending) contained() Ending { return (e | e>>2) & Either }

func (e Ending) negated() Ending { return e.exits() | e&Succeeds<<1 | e&Fails>>1 }

// CanFail reports whether a command, run with [Args], has any way to end in
// failure. A program that it does not know may fail; writing output does not.
func CanFail(command string) bool {
	script := &Script{}
	e, _ := reader{script: script, program: wellKnown}.read(command, isMultiline(command), scope{})
	overrules := func(call Call) bool {
		return len(call.Words) > 2 && call.Words[0] == "trap" && call.Words[1] == "exit 0" &&
			(slices.Contains(call.Words[2:], "EXIT") || slices.Contains(call.Words[2:], "0"))
	}
	return e&Fails != 0 && !slices.ContainsFunc(script.found[certain], overrules)
}

// Predict says how a script may end under a plain sh -c. It asks program about
// each call but those of echo, exit and the like.
func Predict(script string, program func(words []string) Ending) Ending {
	e, _ := reader{script: &Script{}, program: program}.read(script, false, scope{})
	return e
}

func (r *reader) builtin(call []string, last Ending) Ending {
	switch systemName(call[0]) {
	case "true", ":", "echo", "printf", "tee":
		return Succeeds
	case "false":
		return Fails
	case "set":
		r.set(call[1:])
		return Succeeds
	case "exit":
		return exit(call[1:], last)
	case "return": // it leaves only its function, but a failure there must not be overlooked
		return exit(call[1:], last)&exitsBadly | Succeeds
	}
	if r.program == nil {
		return Either
	}
	return r.program(call)
}

func systemName(program string) string {
	if dir := path.Dir(program); dir == "/bin" || dir == "/usr/bin" {
		return path.Base(program)
	}
	return program
}

func exit(args []string, last Ending) Ending {
	switch {
	case len(args) == 0:
		return last << 2
	case args[0] == "0":
		return exitsWell
	case strings.Contains(args[0], Expansion):
		return exitsWell | exitsBadly
	}
	return exitsBadly
}

func (r *reader) set(args []string) {
	on := true
	for _, arg := range args {
		switch {
		case arg == "pipefail":
			r.pipefail = on
		case arg == "errexit":
			r.errexit = on
		case strings.HasPrefix(arg, "--"):
		case strings.HasPrefix(arg, "-"), strings.HasPrefix(arg, "+"):
			on = arg[0] == '-'
			if strings.Contains(arg, "e") {
				r.errexit = on
			}
		}
	}
}

// setsStatus finds the command with which a sed or awk script sets an exit status.
var setsStatus = words.Pattern(`exit|[qQ]\s*[1-9]`)

// wellKnown says how a common program may end. A filter that is given no file passes on whatever it reads.
func wellKnown(call []string) Ending {
	args, operands := call[1:], Operands(call[1:])
	has := func(flags ...string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(flags, arg) })
	}
	succeeds := false
	switch systemName(call[0]) {
	case "pwd", "date", "whoami", "unset", "tr":
		succeeds = true
	case "wait", "ls", "cat", "head", "tail", "wc", "uniq", "cut", "less", "more", "nl", "column":
		succeeds = len(operands) == 0
	case "sort":
		checks := slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--check") })
		succeeds = len(operands) == 0 && !checks && !has("-c", "-C")
	case "find": // it succeeds whether or not it finds anything
		searchesHere := len(args) > 0 && args[0] == "." && (len(args) == 1 || strings.HasPrefix(args[1], "-"))
		succeeds = searchesHere && !has("+", "-delete")
	case "git":
		shows := len(operands) == 1 && slices.Contains([]string{"status", "diff", "log"}, args[0])
		lists := len(args) > 0 && args[0] == "ls-files"
		succeeds = (shows || lists) && !has("--exit-code", "--quiet", "--check", "--error-unmatch")
	case "sed", "awk":
		succeeds = len(operands) == 1 && !setsStatus().MatchString(operands[0])
	}
	if succeeds {
		return Succeeds
	}
	return Either
}
