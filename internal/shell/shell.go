// Package shell quotes and inspects shell commands. It runs none: the real sh does.
package shell

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// Quote makes one word of any text, for a POSIX shell.
func Quote(word string) string {
	if quoted, err := syntax.Quote(word, syntax.LangPOSIX); err == nil {
		return quoted
	}
	// POSIX has no escapes for control characters, but single quotes hold them.
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Join makes a command line.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}

// Args returns the arguments with which sh runs a command. One of several
// lines stops at the first that fails, or only the last would count.
func Args(command string) []string {
	if strings.Contains(command, "\n") {
		return []string{"-e", "-c", "--", strict(command)}
	}
	return []string{"-c", "--", command}
}

// strict also stops after a line such as "a && b" or "! a", whose failure sh -e overlooks.
func strict(command string) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return command
	}
	for i := len(file.Stmts) - 1; i > 0; i-- {
		before, next := file.Stmts[i-1], file.Stmts[i]
		if _, isList := before.Cmd.(*syntax.BinaryCmd); isList || before.Negated {
			// In front of the next statement it is clear of here-documents, and moves no line.
			at := next.Pos().Offset()
			command = command[:at] + "(exit $?); " + command[at:]
		}
	}
	return command
}

// Expansion stands in a word for a part that is computed.
const Expansion = "${_}"

// Facts is what can be read off a command without running it. Each list is sorted.
type Facts struct {
	// Programs are the programs and scripts that it calls.
	Programs []string
	// Words are all its literal words, and the values of its --flag=value words.
	Words []string
	// Variables are the names that it expands.
	Variables []string
	// Folders are those that it changes to.
	Folders []string
}

// Calls reports whether the command calls a program, by any path.
func (f Facts) Calls(program string) bool {
	return slices.ContainsFunc(f.Programs, func(name string) bool { return path.Base(name) == program })
}

// Inspect reads a command or a script. Where it cannot tell, it names too much rather than too little.
func Inspect(command string) Facts {
	var facts Facts
	facts.read(command, 0)
	for _, list := range []*[]string{&facts.Programs, &facts.Words, &facts.Variables, &facts.Folders} {
		slices.Sort(*list)
		*list = slices.DeleteFunc(slices.Compact(*list), func(word string) bool { return word == "" })
	}
	return facts
}

const maxNesting = 4

func (f *Facts) read(command string, depth int) {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil || depth > maxNesting {
		words := strings.FieldsFunc(command, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`;&|()<>${}=", r) })
		f.Programs, f.Words, f.Variables = append(f.Programs, words...), append(f.Words, words...), append(f.Variables, words...)
		return
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CallExpr:
			words := make([]string, len(node.Args))
			for i, arg := range node.Args {
				words[i] = literal(arg.Parts)
			}
			f.readCall(words, depth)
		case *syntax.Word:
			word := literal(node.Parts)
			_, value, _ := strings.Cut(word, "=")
			f.Words = append(f.Words, word, value)
		case *syntax.ParamExp:
			if node.Param != nil {
				f.Variables = append(f.Variables, node.Param.Value)
			}
		}
		return true
	})
}

func (f *Facts) readCall(words []string, depth int) {
	if len(words) == 0 {
		return
	}
	f.Programs = append(f.Programs, words[0])
	switch rest := words[1:]; path.Base(words[0]) {
	case "cd", "pushd":
		f.Folders = append(f.Folders, rest...)
	case "env", "exec", "command", "nice", "nohup", "time", "timeout", "xargs", "sudo", "stdbuf":
		// It runs its first word that is no flag, number or assignment; one after a flag may be that flag's value.
		for i, word := range rest {
			if word == "" || strings.ContainsAny(word[:1], "-0123456789") || strings.Contains(word, "=") || depth > maxNesting {
				continue
			}
			if f.readCall(rest[i:], depth+1); i == 0 || !strings.HasPrefix(rest[i-1], "-") {
				break
			}
		}
	case "sh", "bash", "dash", "zsh", "ksh", "eval", ".", "source":
		if i := slices.IndexFunc(rest, func(word string) bool { return !strings.HasPrefix(word, "-") && word != "pipefail" }); i >= 0 {
			f.read(rest[i], depth+1)
		}
	}
}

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
