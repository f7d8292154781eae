package shell

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// This file adds to a command what makes its run tell more. That changes neither how it ends, nor any line.

// insertion puts a text in the place of a span, which is mostly empty.
type insertion struct {
	span
	text string
}

func insertAt(offset int, text string) insertion { return insertion{span{offset, offset}, text} }

func insert(command string, insertions []insertion) string {
	slices.SortStableFunc(insertions, func(a, b insertion) int { return a.start - b.start })
	for _, one := range slices.Backward(insertions) {
		command = command[:one.start] + one.text + command[one.end:]
	}
	return command
}

func wordsOf(call *syntax.CallExpr) []string {
	words := make([]string, len(call.Args))
	for i, arg := range call.Args {
		words[i] = literal(arg.Parts)
	}
	return words
}

// Watched makes a command tell of the failures that its exit code would hide. It ends as it did before.
func Watched(command string) string {
	return withNegationsWatched(withLossesWatched(withInnerScriptsWatched(command)))
}

// withInnerScriptsWatched watches the script of each statement that only hands one to a shell.
func withInnerScriptsWatched(command string) string {
	if !strings.Contains(command, "sh ") {
		return command
	}
	file, err := parse(command)
	if err != nil {
		return command
	}
	var insertions []insertion
	for _, stmt := range file.Stmts {
		call, isCall := stmt.Cmd.(*syntax.CallExpr)
		if !isCall || stmt.Negated || !isShell(programOf(stmt)) || !endsInScript(wordsOf(call)[1:]) {
			continue
		}
		at := spanOf(call.Args[len(call.Args)-1])
		script, err := Fields(at.of(command), func(string) string { return "" })
		if err != nil || len(script) != 1 {
			continue
		}
		if watched := Watched(script[0]); watched != script[0] {
			insertions = append(insertions, insertion{at, Quote(watched)})
		}
	}
	return insert(command, insertions)
}

// WithGoEvents adds -json to each go test whose output nothing else reads. A plain one does not say what it skips.
func WithGoEvents(command string) string {
	if !strings.Contains(command, "go") {
		return command
	}
	file, err := parse(command)
	if err != nil {
		return command
	}
	var insertions []insertion
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Stmt:
			return !slices.ContainsFunc(n.Redirs, func(r *syntax.Redirect) bool { return r.N == nil || r.N.Value != "2" })
		case *syntax.BinaryCmd:
			return n.Op == syntax.AndStmt || n.Op == syntax.OrStmt
		case *syntax.CallExpr:
			if runsGoTests(wordsOf(n)) {
				insertions = append(insertions, withJSONFlag(n))
			}
			return false
		case *syntax.FuncDecl, *syntax.Word:
			return false
		}
		return true
	})
	return insert(command, insertions)
}

// withJSONFlag takes the place of a -v, beside which go test cannot tell results from a test's own output.
func withJSONFlag(call *syntax.CallExpr) insertion {
	words := wordsOf(call)
	if i := slices.Index(words, "-v"); i > 0 && !slices.Contains(words[:i], "-args") {
		return insertion{spanOf(call.Args[i]), "-json"}
	}
	return insertAt(int(call.Args[1].End().Offset()), " -json")
}

// otherModes are the flags with which go test gives events already, or runs no test.
var otherModes = strings.Fields("json c C n list bench fuzz")

func runsGoTests(words []string) bool {
	isOtherMode := func(word string) bool {
		flag, _, _ := strings.Cut(strings.TrimLeft(word, "-"), "=")
		return strings.HasPrefix(word, "-") && slices.Contains(otherModes, flag)
	}
	isGoTest := len(words) > 1 && path.Base(words[0]) == "go" && words[1] == "test"
	return isGoTest && !slices.ContainsFunc(words, isOtherMode)
}

// MarksOutput goes before a command, so that a [GoWrapper] can tell the command's own output from any other.
// npm and Python do not hand the descriptor down, so on Linux a variable leads to it too.
const MarksOutput = "exec 9>&1; export " + OutputVariable + "=/proc/$$/fd/9; "

// OutputVariable is the variable that [MarksOutput] sets.
const OutputVariable = "PREFLIGHT_OUTPUT"

// GoWrapper is a go for a folder at the front of PATH. It does what [WithGoEvents] does, for a go test
// that make or a script starts. With -v, go test says what it skips anyway.
func GoWrapper(dir string) []byte {
	const script = `#!/bin/sh
own=%s: PATH=$PATH:
while [ "${PATH#*"$own"}" != "$PATH" ]; do PATH=${PATH%%%%"$own"*}${PATH#*"$own"}; done
PATH=${PATH%%:}
if [ "$1" = -C ] && [ "$3" = test ]; then CDPATH= cd -- "$2" && shift 2 || exit; fi
[ "$1" = test ] || exec go "$@"
[ /dev/fd/1 -ef /dev/fd/9 ] || [ /dev/fd/1 -ef "$` + OutputVariable + `" ] || exec go "$@"
for word; do
	case ${word%%%%=*} in -v|--v|-%s|--%s) exec go "$@" ;; esac
done
shift
exec go test -json "$@"
`
	return fmt.Appendf(nil, script, Quote(dir), strings.Join(otherModes, "|-"), strings.Join(otherModes, "|--"))
}
