package doctor

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// lookedUp lists the programs that a command surely asks the shell for. Unlike
// shell.Inspect it names too little in doubt, since each name may become a warning.
func lookedUp(command string) []string {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return nil
	}
	var programs, functions []string
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.FuncDecl:
			if node.Name != nil {
				functions = append(functions, node.Name.Value)
			}
		case *syntax.CallExpr:
			words := make([]string, len(node.Args))
			for i, arg := range node.Args {
				words[i] = fixedText(arg.Parts)
			}
			programs = append(programs, programsOf(words)...)
		}
		return true
	})
	slices.Sort(programs)
	return slices.DeleteFunc(slices.Compact(programs), func(name string) bool { return slices.Contains(functions, name) })
}

func programsOf(words []string) []string {
	// After a wrapper's flag, a program cannot be told from the flag's value.
	if len(words) == 0 || words[0] == "" || words[0][0] == '-' {
		return nil
	}
	programs, rest := []string{words[0]}, words[1:]
	switch path.Base(words[0]) {
	case "env", "exec", "command", "nice", "nohup", "time", "timeout", "xargs":
		for len(rest) > 0 && rest[0] != "" && (strings.ContainsAny(rest[0][:1], "0123456789") || rest[0][0] != '-' && strings.Contains(rest[0], "=")) {
			rest = rest[1:]
		}
		return append(programs, programsOf(rest)...)
	case "sh", "bash", "dash", "zsh", "ksh":
		if len(rest) > 1 && (rest[0] == "-c" || rest[0] == "-ec") {
			return append(programs, lookedUp(rest[1])...)
		}
	}
	return programs
}

// fixedText returns a word without its quotes, or "" if any of it is computed.
func fixedText(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		var piece string
		switch part := part.(type) {
		case *syntax.Lit:
			piece = strings.TrimPrefix(part.Value, `\`)
		case *syntax.SglQuoted:
			piece = part.Value
		case *syntax.DblQuoted:
			piece = fixedText(part.Parts)
		}
		if piece == "" {
			return ""
		}
		text.WriteString(piece)
	}
	return text.String()
}
