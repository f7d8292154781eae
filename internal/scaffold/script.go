package scaffold

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
)

// The reasons for which a project's own command is no criterion.
const (
	cannotFail  = "it cannot fail"
	alwaysFails = "it always fails"
	rewrites    = "it rewrites files"
	neverEnds   = "it waits for changes"
)

var (
	rewriting = words.Pattern(`(^|\s)--(fix|write|apply|update|updateSnapshot|update-snapshots?|in-place)(\s|$|=true)|` +
		`\b(prettier|gofmt|gofumpt|goimports|shfmt)\b[^&|;\n]* -w\b|\b(jest|vitest|ava)\b[^&|;\n]* -u\b|\b(sed|clang-format)\b[^&|;\n]* -i\b|\bgo (fmt|mod tidy)\b`)
	// formatter rewrites files unless it is told only to check.
	formatter = words.Pattern(`(^|[\s@/])(black|isort|ruff format|cargo fmt)(\s[^&|;\n]*|$)`)
	watching  = words.Pattern(`(^|\s)--watch(All)?(\s|$|=true)|\bnodemon\b|\bvitest (watch|dev)\b|\b(tsc|mocha|rollup|webpack)\b[^&|;\n]* -w\b|\bcypress open\b`)
)

// sideEffect says why a command may not run in a gate, or "".
func sideEffect(command string) string {
	for _, call := range formatter().FindAllString(command, -1) {
		if !strings.Contains(call, "--check") && !strings.Contains(call, "--diff") {
			return rewrites
		}
	}
	switch {
	case rewriting().MatchString(command):
		return rewrites
	case watching().MatchString(command):
		return neverEnds
	}
	return ""
}

// outcomes says how a command may end.
type outcomes struct{ passes, fails bool }

// flaw says why a command with these outcomes proves nothing, or "".
func (o outcomes) flaw() string {
	switch {
	case !o.fails:
		return cannotFail
	case !o.passes:
		return alwaysFails
	}
	return ""
}

// and is the outcomes of o && next.
func (o outcomes) and(next outcomes) outcomes {
	return outcomes{o.passes && next.passes, o.fails || o.passes && next.fails}
}

var (
	passing = outcomes{passes: true}
	either  = outcomes{true, true}
)

// outcomesOf reads a shell command. For each call that is no builtin it asks resolve.
func outcomesOf(command string, resolve func(words []string) outcomes) outcomes {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return either
	}
	if len(file.Stmts) == 0 {
		return passing
	}
	if facts := shell.Inspect(command); len(file.Stmts) > 1 && (facts.Calls("set") || slices.ContainsFunc(file.Stmts[:len(file.Stmts)-1], mayExit)) {
		return either // an earlier statement may end it
	}
	return statementOutcomes(file.Stmts[len(file.Stmts)-1], resolve)
}

func mayExit(statement *syntax.Stmt) (found bool) {
	syntax.Walk(statement, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && call.Args[0].Lit() == "exit" {
			found = true
		}
		return !found
	})
	return found
}

func statementOutcomes(statement *syntax.Stmt, resolve func([]string) outcomes) outcomes {
	if statement.Negated {
		return either
	}
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		first, second := statementOutcomes(command.X, resolve), statementOutcomes(command.Y, resolve)
		switch command.Op {
		case syntax.AndStmt:
			return first.and(second)
		case syntax.OrStmt:
			return outcomes{first.passes || second.passes, first.fails && second.fails}
		}
		return second // a pipe ends as its last command does
	case *syntax.CallExpr:
		words := make([]string, len(command.Args))
		for i, arg := range command.Args {
			words[i] = arg.Lit()
		}
		switch line := strings.Join(words, " "); {
		case len(words) == 0, line == "exit 0", slices.Contains([]string{"echo", "printf", "true", ":", "tee"}, path.Base(words[0])):
			return passing
		case line == "false", words[0] == "exit" && len(words) == 2 && words[1] != "":
			return outcomes{fails: true}
		}
		return resolve(words)
	}
	return either
}
