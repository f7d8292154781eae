package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/preflight/preflight/internal/words"
)

// quits finds the command with which a sed script sets an exit status.
var quits = words.Pattern(`[qQ]\s*[1-9]`)

// known says how a program may end. A filter that is given no file passes on whatever it reads.
func (f *flow) known(program string, args []string, last endings) endings {
	if dir := path.Dir(program); dir == "/bin" || dir == "/usr/bin" {
		program = path.Base(program)
	}
	switch program {
	case "true", ":", "echo", "printf", "pwd", "date", "whoami", "unset", "tee", "tr":
		return succeeds
	case "false":
		return fails
	case "set":
		f.set(args)
		return succeeds
	case "exit":
		return exit(args, last)
	case "return": // it leaves only its function, but a failure there must not be overlooked
		return exit(args, last)&exitsBadly | succeeds
	case "wait", "ls":
		if len(Operands(args)) == 0 {
			return succeeds
		}
	case "cat", "head", "tail", "wc", "sort", "uniq", "cut", "less", "more", "nl", "column":
		if len(Operands(args)) == 0 && (program != "sort" || !slices.ContainsFunc(args, checksOrder)) {
			return succeeds
		}
	case "find": // it succeeds whether or not it finds anything
		if len(args) > 0 && args[0] == "." && (len(args) == 1 || strings.HasPrefix(args[1], "-")) && !slices.Contains(args, "+") && !slices.Contains(args, "-delete") {
			return succeeds
		}
	case "git":
		if len(args) > 0 && onlyShows(args[0], args[1:]) {
			return succeeds
		}
	case "sed", "awk":
		if rest := Operands(args); len(rest) == 1 && !strings.Contains(rest[0], "exit") && !quits().MatchString(rest[0]) {
			return succeeds
		}
	}
	return either
}

// onlyShows reports whether a call of git prints the state of any repository, and judges nothing.
func onlyShows(verb string, args []string) bool {
	return slices.Contains([]string{"status", "diff", "log"}, verb) && len(Operands(args)) == 0 &&
		!slices.ContainsFunc(args, func(arg string) bool { return arg == "--exit-code" || arg == "--quiet" || arg == "--check" })
}

// OnlyWrites reports whether a command is nothing but an echo or a printf into a file of the tree.
func OnlyWrites(command string) bool {
	file, err := parse(command)
	if err != nil || len(file.Stmts) != 1 || file.Stmts[0].Background {
		return false
	}
	call, ok := file.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 || call.Args[0].Lit() != "echo" && call.Args[0].Lit() != "printf" {
		return false
	}
	return slices.ContainsFunc(file.Stmts[0].Redirs, func(r *syntax.Redirect) bool {
		name := literal(r.Word.Parts)
		return (r.Op == syntax.RdrOut || r.Op == syntax.AppOut) && name != "" && !strings.ContainsAny(name[:1], "/~$")
	})
}

func checksOrder(flag string) bool {
	return flag == "-c" || flag == "-C" || strings.HasPrefix(flag, "--check")
}

func exit(args []string, last endings) endings {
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

func (f *flow) set(args []string) {
	on := true
	for _, arg := range args {
		switch {
		case arg == "pipefail":
			f.pipefail = on
		case arg == "errexit":
			f.errexit = on
		case strings.HasPrefix(arg, "--"):
		case strings.HasPrefix(arg, "-"), strings.HasPrefix(arg, "+"):
			if on = arg[0] == '-'; strings.Contains(arg, "e") {
				f.errexit = on
			}
		}
	}
}

// Operands returns the arguments that are neither flags nor the counts and separators that flags take.
func Operands(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
		return strings.HasPrefix(arg, "-") || strings.Trim(arg, "0123456789+,: ") == ""
	})
}

func wordsOf(call *syntax.CallExpr) []string {
	list := make([]string, len(call.Args))
	for i, arg := range call.Args {
		list[i] = literal(arg.Parts)
	}
	return list
}

// wrapped returns the command that env and its like run, or nil if there is none or flags obscure it.
func wrapped(call []string) []string {
	switch path.Base(call[0]) {
	case "env", "command", "builtin", "exec", "nice", "nohup", "time", "timeout":
		for i, word := range call[1:] {
			if word == "" || word[0] == '-' {
				break
			}
			if !strings.Contains(word, "=") && (word[0] < '0' || word[0] > '9') {
				return call[i+1:]
			}
		}
	}
	return nil
}

// inlineScript returns the script of a call such as sh -c SCRIPT.
func inlineScript(call []string) (string, bool) {
	script := call[len(call)-1]
	if len(call) < 3 || strings.Contains(script, Expansion) || !slices.Contains([]string{"sh", "bash", "dash", "zsh", "ksh"}, path.Base(call[0])) {
		return "", false
	}
	flag := call[len(call)-2]
	if flag == "--" {
		flag = call[len(call)-3]
	}
	return script, strings.HasPrefix(flag, "-") && !strings.HasPrefix(flag, "--") && strings.Contains(flag, "c")
}

// IsBuiltin reports whether the shell itself provides a command.
func IsBuiltin(name string) bool {
	return slices.Contains(strings.Fields(`. : [ alias break builtin cd command continue declare echo eval exec exit export false getopts
		hash kill let local mapfile popd printf pushd pwd read readonly return set shift shopt source test times trap true type
		ulimit umask unalias unset wait`), name)
}
