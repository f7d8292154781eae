package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Simple is a call of one program.
type Simple struct {
	// Text is the call as it is written, and Words are its words without their quotes.
	Text  string
	Words []string
}

// Sequence splits a script for sh -e into its calls, if it is no more than calls
// that run in turn until one fails. An echo of fixed text, and set -e, are left out.
func Sequence(script string) (calls []Simple, ok bool) {
	file, err := parse(script)
	if err != nil {
		return nil, false
	}
	var add func(stmt *syntax.Stmt, isLast bool) bool
	add = func(stmt *syntax.Stmt, isLast bool) bool {
		if stmt.Negated || stmt.Background || len(stmt.Redirs) > 0 {
			return false
		}
		// Elsewhere, sh -e overlooks a failure before &&.
		if list, isList := stmt.Cmd.(*syntax.BinaryCmd); isList && list.Op == syntax.AndStmt && isLast {
			return add(list.X, true) && add(list.Y, true)
		}
		call, isCall := stmt.Cmd.(*syntax.CallExpr)
		if !isCall || len(call.Args) == 0 {
			return false
		}
		simple := Simple{Text: spanOf(call).of(script), Words: wordsOf(call)}
		if !IsBuiltin(simple.Words[0]) {
			calls = append(calls, simple)
			return true
		}
		return simple.Text == "set -e" || simple.Words[0] == "echo" && !strings.ContainsAny(simple.Text, "$`")
	}
	for i, stmt := range file.Stmts {
		if !add(stmt, i == len(file.Stmts)-1) {
			return nil, false
		}
	}
	return calls, true
}

// WithParameter puts a parameter such as $1 in the place of a mark, quoted to suit the text around it.
func WithParameter(command, mark, parameter string) string {
	// A word of the same length stands in for the mark, whose braces may mean something.
	file, err := parse(strings.ReplaceAll(command, mark, strings.Repeat("x", len(mark))))
	var out strings.Builder
	for offset := 0; ; {
		before, _, found := strings.Cut(command[offset:], mark)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		offset += len(before)
		quotes := [2]string{`"`, `"`}
		if err == nil {
			quotes = quotesAt(file, uint(offset))
		}
		out.WriteString(quotes[0] + parameter + quotes[1])
		offset += len(mark)
	}
}

// quotesAt returns what must stand before and after a parameter at an offset, for it to be one word.
func quotesAt(file *syntax.File, offset uint) [2]string {
	quotes := [2]string{`"`, `"`}
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil || offset < node.Pos().Offset() || offset >= node.End().Offset() {
			return false
		}
		switch node.(type) {
		case *syntax.SglQuoted:
			quotes = [2]string{`'"`, `"'`}
		case *syntax.DblQuoted:
			quotes = [2]string{}
		case *syntax.CmdSubst:
			quotes = [2]string{`"`, `"`}
		}
		return true
	})
	return quotes
}
