package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// LostFailure starts the line that a command under [Watched] prints if it goes on after a failure.
const LostFailure = "[preflight: went on after the failure of "

// lossWatcher gets an exit code and a command's text. 141 is SIGPIPE, by which "x | head" ends when all is well.
const lossWatcher = `preflight_lost() { ` +
	`case $1 in 0|141) ;; *) printf '\n%s%s]\n' '` + LostFailure + `' "$2" >&2;; esac; return "$1"; }; `

var (
	// cleaners fail where there is nothing to do.
	cleaners   = strings.Fields("rm rmdir mkdir kill pkill killall")
	assertions = strings.Fields("test [ false grep egrep fgrep rg diff cmp")
)

// withLossesWatched makes a command say so if a failure is lost before a ";" or in a loop.
// A command of several lines stops at a failure by itself.
func withLossesWatched(command string) string {
	if isMultiline(command) || !strings.Contains(command, ";") {
		return command
	}
	file, err := parse(command)
	if err != nil {
		return command
	}
	w := &losses{command: command}
	w.list(file.Stmts, false)
	if len(w.insertions) == 0 {
		return command
	}
	return lossWatcher + insert(command, w.insertions)
}

type losses struct {
	command    string
	insertions []insertion
}

// list and stmt are told whether the script goes on, whatever their status.
func (w *losses) list(stmts []*syntax.Stmt, isLost bool) {
	for i, stmt := range stmts {
		if i == len(stmts)-1 {
			w.stmt(stmt, isLost)
			break
		}
		isExamined := strings.Contains(spanOf(stmts[i+1]).of(w.command), "$?")
		w.stmt(stmt, !isExamined)
	}
}

func (w *losses) stmt(stmt *syntax.Stmt, isLost bool) {
	if stmt.Background || w.isOutputRead(stmt) {
		return
	}
	if stmt.Negated {
		w.add(stmt, isLost)
		return
	}
	switch c := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		name := programOf(stmt)
		isStep := name != "" && !IsBuiltin(name) && !slices.Contains(cleaners, name)
		w.add(stmt, isLost && (isStep || name == "cd" || slices.Contains(assertions, name)))
	case *syntax.TestClause:
		w.add(stmt, isLost)
	case *syntax.BinaryCmd:
		w.binary(stmt, c, isLost)
	case *syntax.Block:
		w.list(c.Stmts, isLost)
	case *syntax.Subshell:
		w.list(c.Stmts, isLost)
	case *syntax.IfClause:
		for ; c != nil; c = c.Else {
			w.list(c.Then, isLost)
		}
	case *syntax.ForClause:
		w.list(c.Do, true)
	case *syntax.WhileClause:
		w.list(c.Do, true)
	}
}

func (w *losses) binary(stmt *syntax.Stmt, c *syntax.BinaryCmd, isLost bool) {
	switch {
	case c.Op == syntax.OrStmt, c.Op == syntax.AndStmt && isGuard(c):
		w.stmt(c.Y, isLost)
	case c.Op == syntax.AndStmt:
		w.stmt(c.X, false)
		w.stmt(c.Y, false)
		w.add(stmt, isLost)
	default:
		// In "find . | while read f; do ...; done", the last stage may lose failures of its own.
		w.stmt(c.Y, false)
		w.add(stmt, isLost)
	}
}

// isGuard reports whether "x && y" stands for an if, as in "test -f .env && . ./.env" or "curl $url && break".
func isGuard(c *syntax.BinaryCmd) bool {
	first, then := programOf(c.X), programOf(c.Y)
	if slices.Contains([]string{"break", "continue", "exit", "return"}, then) {
		return true
	}
	_, isTest := c.X.Cmd.(*syntax.TestClause)
	asks := isTest || slices.Contains(assertions, first) || IsLookup(first)
	return asks && then != "echo" && !slices.Contains(assertions, then)
}

// isOutputRead reports whether a statement writes to a file that is named again, as in "app --bad 2> log; grep x log".
func (w *losses) isOutputRead(stmt *syntax.Stmt) bool {
	return slices.ContainsFunc(stmt.Redirs, func(r *syntax.Redirect) bool {
		file := spanOf(r.Word).of(w.command)
		writes := slices.Contains([]syntax.RedirOperator{syntax.RdrOut, syntax.AppOut, syntax.RdrAll}, r.Op)
		return writes && file != "/dev/null" && strings.Contains(w.command[spanOf(r).end:], file)
	})
}

func (w *losses) add(stmt *syntax.Stmt, isLost bool) {
	if !isLost {
		return
	}
	at := spanOf(stmt)
	if stmt.Semicolon.IsValid() {
		at.end = int(stmt.Semicolon.Offset())
	}
	// A list of files cannot go into quoted text.
	text, _, _ := strings.Cut(at.of(w.command), FilesMark)
	// "&& :" keeps the status, and keeps set -e from acting on it where it did not before.
	tail := "; preflight_lost $? " + Join(strings.TrimSpace(text)) + " && :; }"
	w.insertions = slices.Insert(w.insertions, 0, insertAt(at.start, "{ "))
	w.insertions = append(w.insertions, insertAt(at.end, tail))
}

// programOf returns "" unless the statement is a plain call.
func programOf(stmt *syntax.Stmt) string {
	call, isCall := stmt.Cmd.(*syntax.CallExpr)
	if !isCall || len(call.Args) == 0 {
		return ""
	}
	return systemName(literal(call.Args[0].Parts))
}
