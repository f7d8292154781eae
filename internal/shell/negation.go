package shell

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// NoAnswer starts the line that a command under [Watched] prints.
const NoAnswer = "[preflight: no answer from "

// watcher gets an exit code, the lowest that means an error, a program, and a script that has to exist.
const watcher = `preflight_watch() { ` +
	`if [ "$1" = 126 ] || [ "$1" = 127 ] || { [ "$1" -ge "$2" ] && [ "$1" != 141 ]; } || [ ! -e "$4" ]; ` +
	`then printf '\n%s%s, which failed with exit code %s]\n' '` + NoAnswer + `' "$3" "$1" >&2; fi; return "$1"; }; `

var (
	// Searchers answer no with 1, and report an error with more.
	searchers = strings.Fields("grep egrep fgrep zgrep rg ag ack diff cmp test [")
	// feeders maps a program whose output is searched to its lowest exit code for an error.
	feeders = map[string]int{
		"cat": 1, "head": 1, "tail": 1, "cut": 1, "find": 1, "sed": 1, "awk": 1, "sort": 2, "git": 2, "gofmt": 2,
	}
	interpreters = strings.Fields("sh bash python python3 node ruby perl php")
)

// noError stands for the lowest exit code for an error, where every code is an answer.
const noError = 256

// Negated is a call whose failure a script takes for a no.
type Negated struct {
	Program string
	Args    []string

	at span
	// lowest is the lowest exit code that means an error, and script is a file that has to exist.
	lowest int
	script string
}

// NeedsItsFiles reports whether a missing file keeps the call from answering. For ls, that is the answer.
func (n Negated) NeedsItsFiles() bool { return n.lowest != noError }

// Negations lists the negated calls of a script. It finds none in a text that is no script.
func Negations(script string) []Negated {
	mayNegate := func(sign string) bool { return strings.Contains(script, sign) }
	if !slices.ContainsFunc([]string{"!", "$(", "exit", "false"}, mayNegate) {
		return nil
	}
	file, err := parse(script)
	if err != nil {
		return nil
	}
	w := &negations{command: script}
	w.find(file)
	return w.calls
}

// withNegationsWatched makes a command say so if a negated call has failed for another reason than a no.
func withNegationsWatched(command string) string {
	var insertions []insertion
	for _, call := range Negations(command) {
		program := strings.Join(strings.Fields(call.Program), " ")
		tail := fmt.Sprintf(" || preflight_watch $? %d %s; }", call.lowest, Join(program, call.script))
		insertions = append(insertions, insertAt(call.at.start, " { "), insertAt(call.at.end, tail))
	}
	if len(insertions) == 0 {
		return command
	}
	return watcher + insert(command, insertions)
}

type negations struct {
	command string
	calls   []Negated
}

// find looks for the ways to claim that something is absent:
// "! x", "test -z $(x)", "x && exit 1" and "if x; then exit 1; fi".
func (w *negations) find(root syntax.Node) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Stmt:
			if n.Negated {
				w.watch(n, false)
			}
			return !n.Negated
		case *syntax.IfClause:
			if len(n.Cond) == 1 && !n.Cond[0].Negated && endsInFailure(n.Then) {
				w.watch(n.Cond[0], false)
			}
			// In any other condition, the script deals with a failure itself.
			w.find(&syntax.File{Stmts: n.Then})
			if n.Else != nil {
				w.find(n.Else)
			}
			return false
		case *syntax.BinaryCmd:
			if n.Op == syntax.AndStmt && !n.X.Negated && endsInFailure([]*syntax.Stmt{n.Y}) {
				w.watch(n.X, false)
				return false
			}
		case *syntax.WhileClause:
			w.find(&syntax.File{Stmts: n.Do})
			return false
		case *syntax.CallExpr:
			w.findEmptyTest(n)
			return false
		}
		return true
	})
}

func endsInFailure(stmts []*syntax.Stmt) bool {
	if len(stmts) == 0 {
		return false
	}
	call, isCall := stmts[len(stmts)-1].Cmd.(*syntax.CallExpr)
	if !isCall || len(call.Args) == 0 {
		return false
	}
	words := wordsOf(call)
	return words[0] == "false" || words[0] == "exit" && len(words) == 2 && words[1] != "0"
}

func (w *negations) findEmptyTest(call *syntax.CallExpr) {
	words := wordsOf(call)
	isTest := len(words) > 0 && (words[0] == "test" || words[0] == "[") && Call{Words: words}.has("-z", "0")
	isTestedLater := len(words) == 0 && len(call.Assigns) == 1 && call.Assigns[0].Name != nil &&
		strings.Contains(w.command, `-z "$`+call.Assigns[0].Name.Value+`"`)
	if !isTest && !isTestedLater {
		return
	}
	syntax.Walk(call, func(node syntax.Node) bool {
		inner, isSubstitution := node.(*syntax.CmdSubst)
		if isSubstitution && !inner.Backquotes {
			for _, stmt := range inner.Stmts {
				w.watch(stmt, true)
			}
		}
		return !isSubstitution
	})
}

// watch notes each call in a statement. With feeds, it is the output that is looked at.
func (w *negations) watch(stmt *syntax.Stmt, feeds bool) {
	if stmt.Background || hasDocument(stmt) {
		return
	}
	var inner []*syntax.Stmt
	switch c := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		w.add(stmt, c, feeds)
	case *syntax.BinaryCmd:
		if c.Op != syntax.OrStmt {
			w.watch(c.X, feeds || c.Op != syntax.AndStmt)
		}
		w.watch(c.Y, feeds)
	case *syntax.Subshell:
		inner = c.Stmts
	case *syntax.Block:
		inner = c.Stmts
	}
	for _, one := range inner {
		w.watch(one, feeds)
	}
}

func (w *negations) add(stmt *syntax.Stmt, call *syntax.CallExpr, feeds bool) {
	words := wordsOf(call)
	if len(words) == 0 || IsLookup(words[0]) {
		return
	}
	if inner, sure := wrapped(words); len(inner) > 0 && sure == certain {
		words = inner[0]
	}
	found := Negated{Program: path.Base(words[0]), Args: words[1:], at: spanOf(call), lowest: noError, script: "."}
	namesFile := len(words) > 1 && !strings.ContainsAny(words[1], "$~*") && path.Ext(words[1]) != ""
	switch program := found.Program; {
	case slices.Contains(searchers, program), program == "git" && slices.Contains(words, "grep"):
		found.lowest = 2
	case program == "cd":
		found.lowest = 1
	case feeds && feeders[program] > 0:
		found.lowest = feeders[program]
	case slices.Contains(interpreters, program) && namesFile:
		found.script = words[1]
	}
	for _, redirect := range stmt.Redirs {
		found.at = span{min(found.at.start, spanOf(redirect).start), max(found.at.end, spanOf(redirect).end)}
	}
	w.calls = append(w.calls, found)
}

// hasDocument reports whether a statement has a here-document, after which nothing can go on its line.
func hasDocument(stmt *syntax.Stmt) bool {
	isDocument := func(r *syntax.Redirect) bool { return r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc }
	return slices.ContainsFunc(stmt.Redirs, isDocument)
}
