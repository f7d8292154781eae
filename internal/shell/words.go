package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Expansion stands in a word for a part that is computed.
const Expansion = "${_}"

// literal returns a word without its quotes. What is computed becomes Expansion.
func literal(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(part.Value)
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(literal(part.Parts))
		default:
			text.WriteString(Expansion)
		}
	}
	return text.String()
}

// Operands returns the arguments that are neither flags nor the counts and separators that flags take.
func Operands(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
		return strings.HasPrefix(arg, "-") || strings.Trim(arg, "0123456789+,: ") == ""
	})
}

// wrapped returns the commands that a call of env or its like may run: its first
// word that is no flag, number or assignment. One after a flag may be that flag's value.
func wrapped(call []string) (commands [][]string, sure certainty) {
	switch path.Base(call[0]) {
	case "env", "command", "builtin", "exec", "nice", "nohup", "time", "timeout":
	case "xargs":
		sure = indirect
	case "sudo", "stdbuf":
		sure = possible
	case "find":
		for i, word := range call[:len(call)-1] {
			if word == "-exec" || word == "-execdir" {
				commands = append(commands, call[i+1:])
			}
		}
		return commands, possible
	default:
		return nil, possible
	}
	for i, word := range call[1:] {
		if word == "" || word[0] == '-' {
			sure = possible
		} else if !strings.Contains(word, "=") && (word[0] < '0' || word[0] > '9') {
			commands = append(commands, call[i+1:])
			if !strings.HasPrefix(call[i], "-") {
				break
			}
		}
	}
	return commands, sure
}

// endsInScript reports whether a shell's arguments end in -c and a script with no computed part.
func endsInScript(args []string) bool {
	n := len(args)
	if n < 2 || strings.Contains(args[n-1], Expansion) {
		return false
	}
	flag := args[n-2]
	if flag == "--" && n > 2 {
		flag = args[n-3]
	}
	return strings.HasPrefix(flag, "-") && !strings.HasPrefix(flag, "--") && strings.Contains(flag, "c")
}

func isShell(program string) bool {
	return slices.Contains([]string{"sh", "bash", "dash", "zsh", "ksh"}, program)
}

// IsLookup reports whether a command asks the shell if it has a program.
func IsLookup(name string) bool {
	return slices.Contains([]string{"command", "type", "which", "hash"}, name)
}

func isLastStatus(word *syntax.Word) bool {
	param, ok := word.Parts[0].(*syntax.ParamExp)
	return ok && param.Param != nil && param.Param.Value == "?"
}

// endsScript reports whether a command is an exit, or an exec of a program.
func endsScript(command syntax.Command) bool {
	call, ok := command.(*syntax.CallExpr)
	return ok && len(call.Args) > 0 && (call.Args[0].Lit() == "exit" || call.Args[0].Lit() == "exec" && len(call.Args) > 1)
}

func isBashBuiltin(call []string) bool {
	if call[0] == "[" || call[0] == "test" {
		return slices.Contains(call, "==")
	}
	return slices.Contains([]string{"source", "pushd", "popd", "shopt", "mapfile"}, call[0])
}

// IsBuiltin reports whether the shell itself provides a command.
func IsBuiltin(name string) bool {
	const builtins = `. : [ alias break builtin cd command continue declare echo eval exec exit export false getopts
		hash kill let local mapfile popd printf pushd pwd read readonly return set shift shopt source test times trap
		true type ulimit umask unalias unset wait`
	return slices.Contains(strings.Fields(builtins), name)
}
