// Package shell quotes and inspects shell commands. It runs none: the real sh does.
package shell

import (
	"strings"

	"mvdan.cc/sh/v3/shell"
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

// Fields splits a command line into its words, and expands the variables in them.
func Fields(line string, env func(name string) string) ([]string, error) {
	return shell.Fields(line, env)
}

func isMultiline(command string) bool { return strings.Contains(command, "\n") }

// Args returns the arguments with which sh runs a command; the last is its text. One of
// several lines stops at the first that fails, or only the last would count.
func Args(command string) []string {
	if isMultiline(command) {
		return []string{"-e", "-c", "--", strict(command)}
	}
	return []string{"-c", "--", command}
}

// strict also stops after a line such as "a && b" or "! a", whose failure sh -e overlooks.
func strict(command string) string {
	file, err := parse(command)
	if err != nil {
		return command
	}
	for i := len(file.Stmts) - 1; i > 0; i-- {
		if escapesErrexit(file.Stmts[i-1]) {
			// In front of the next statement it is clear of here-documents, and moves no line.
			at := file.Stmts[i].Pos().Offset()
			command = command[:at] + "(exit $?); " + command[at:]
		}
	}
	return command
}

// escapesErrexit reports whether sh -e overlooks the failure of a statement.
func escapesErrexit(stmt *syntax.Stmt) bool {
	_, isList := stmt.Cmd.(*syntax.BinaryCmd)
	return isList || stmt.Negated
}
