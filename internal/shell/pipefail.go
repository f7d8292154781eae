package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// pipefail opens a subshell. 141 is SIGPIPE, by which "yes | x" and "x | head" end when all is well.
const pipefail = `(set -o pipefail; trap '[ $? != 141 ] || exit 0' EXIT; `

// WithPipefail rewrites a command so that a pipeline fails if any stage does. The result may need bash.
//
// It spares a pipeline that is negated or ends in a test of the text, as in
// "app --bad 2>&1 | grep usage", and one whose output is substituted. There a failure may be expected.
func WithPipefail(command string) string {
	file, err := parse(command)
	if err != nil {
		return command
	}
	var insertions []insertion
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Word, *syntax.Assign:
			return false
		case *syntax.Stmt:
			return !n.Negated
		case *syntax.BinaryCmd:
			if n.Op != syntax.Pipe && n.Op != syntax.PipeAll {
				return true
			}
			if !testsItsInput(n.Y) {
				insertions = append(insertions, insertAt(spanOf(n).start, pipefail), insertAt(spanOf(n).end, ")"))
			}
			return false
		}
		return true
	})
	return insert(command, insertions)
}

// testsItsInput is also true for a stage with a here-document, after which no bracket can go.
func testsItsInput(stage *syntax.Stmt) bool {
	if hasDocument(stage) {
		return true
	}
	call, isCall := stage.Cmd.(*syntax.CallExpr)
	if !isCall || len(call.Args) == 0 {
		return false
	}
	return slices.Contains([]string{"grep", "egrep", "fgrep", "rg", "diff", "cmp"}, systemName(call.Args[0].Lit()))
}
