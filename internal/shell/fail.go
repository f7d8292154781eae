package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// endings is the set of ways in which a piece of a script may end.
type endings uint8

const (
	succeeds endings = 1 << iota
	fails
	exitsWell
	exitsBadly

	either = succeeds | fails
)

func (e endings) exits() endings { return e &^ either }

// contained is how the ending of a subshell looks from outside.
func (e endings) contained() endings { return (e | e>>2) & either }

func (e endings) negated() endings { return e.exits() | e&succeeds<<1 | e&fails>>1 }

// CanFail reports whether a command, run with [Args], has any way to end in
// failure. A program that it does not know may fail; writing output does not.
func CanFail(command string) bool {
	return (&flow{}).script(command, strings.Contains(command, "\n"))&fails != 0
}

// maxCalls bounds functions within functions, on which the work grows by powers.
const maxCalls = 2

// flow follows exit statuses through a script.
type flow struct {
	errexit, pipefail bool
	// tested is above zero in a condition, where set -e does not act.
	tested    int
	depth     int
	functions map[string]*syntax.Stmt
}

func parse(command string) (*syntax.File, error) {
	return syntax.NewParser().Parse(strings.NewReader(command), "")
}

func (f *flow) script(command string, byLine bool) endings {
	if f.errexit = f.errexit || byLine; byLine {
		command = strict(command)
	}
	file, err := parse(command)
	if err != nil {
		return either
	}
	return f.list(file.Stmts, succeeds).contained()
}

// list and the methods below take the possible statuses of the command before.
func (f *flow) list(stmts []*syntax.Stmt, last endings) endings {
	for _, stmt := range stmts {
		if last&either != 0 {
			last = last.exits() | f.stmt(stmt, last&either)
		}
	}
	return last
}

func (f *flow) test(last endings, stmts ...*syntax.Stmt) endings {
	f.tested++
	defer func() { f.tested-- }()
	return f.list(stmts, last)
}

func (f *flow) subshell(last endings, stmts ...*syntax.Stmt) endings {
	inner := *f
	return inner.list(stmts, last).contained()
}

func (f *flow) checked(e endings) endings {
	if f.errexit && f.tested == 0 && e&fails != 0 {
		return e&^fails | exitsBadly
	}
	return e
}

func (f *flow) stmt(stmt *syntax.Stmt, last endings) endings {
	switch {
	case stmt.Background:
		return succeeds
	case stmt.Negated:
		return f.test(last, &syntax.Stmt{Cmd: stmt.Cmd, Redirs: stmt.Redirs}).negated()
	}
	e := f.command(stmt.Cmd, last)
	if slices.ContainsFunc(stmt.Redirs, func(r *syntax.Redirect) bool { return r.Op == syntax.RdrIn }) {
		e |= f.checked(fails)
	}
	return e
}

func (f *flow) command(command syntax.Command, last endings) endings {
	switch c := command.(type) {
	case nil:
		return succeeds
	case *syntax.CallExpr:
		return f.checked(f.simple(c, last))
	case *syntax.BinaryCmd:
		return f.binary(c, last)
	case *syntax.Block:
		return f.list(c.Stmts, last)
	case *syntax.Subshell:
		return f.checked(f.subshell(last, c.Stmts...))
	case *syntax.IfClause:
		return f.branch(c, last)
	case *syntax.ForClause:
		return succeeds | f.list(c.Do, either)
	case *syntax.WhileClause:
		return succeeds | f.test(last, c.Cond...).exits() | f.list(c.Do, either)
	case *syntax.CaseClause:
		e := succeeds
		for _, item := range c.Items {
			e |= f.list(item.Stmts, succeeds)
		}
		return e
	case *syntax.FuncDecl:
		if f.functions == nil {
			f.functions = map[string]*syntax.Stmt{}
		}
		if c.Name != nil {
			f.functions[c.Name.Value] = c.Body
		}
		return succeeds
	case *syntax.TimeClause:
		if c.Stmt != nil {
			return f.stmt(c.Stmt, last)
		}
		return succeeds
	case *syntax.DeclClause:
		return succeeds
	}
	return f.checked(either)
}

func (f *flow) binary(c *syntax.BinaryCmd, last endings) endings {
	if c.Op == syntax.Pipe || c.Op == syntax.PipeAll {
		e := f.subshell(last, c.Y)
		if f.pipefail {
			e |= f.subshell(last, c.X) & fails
		}
		return f.checked(e)
	}
	left, goesOn := f.test(last, c.X), succeeds
	if c.Op == syntax.OrStmt {
		goesOn = fails
	}
	if left&goesOn == 0 {
		return left
	}
	return left&^goesOn | f.stmt(c.Y, goesOn)
}

func (f *flow) branch(c *syntax.IfClause, last endings) endings {
	if len(c.Cond) == 0 {
		return f.list(c.Then, last)
	}
	condition := f.test(last, c.Cond...)
	e := condition.exits()
	if condition&succeeds != 0 {
		e |= f.list(c.Then, succeeds)
	}
	if condition&fails != 0 && c.Else != nil {
		e |= f.branch(c.Else, fails)
	} else if condition&fails != 0 {
		e |= succeeds
	}
	return e
}

func (f *flow) simple(c *syntax.CallExpr, last endings) endings {
	var insists endings
	substituted := succeeds
	syntax.Walk(c, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			substituted = f.subshell(last, node.Stmts...)
			return false
		case *syntax.ParamExp:
			if node.Exp != nil && (node.Exp.Op == syntax.ErrorUnset || node.Exp.Op == syntax.ErrorUnsetOrNull) {
				insists = exitsBadly
			}
		}
		return true
	})
	if len(c.Args) == 0 {
		return insists | substituted
	}
	words := wordsOf(c)
	if len(words) == 2 && words[0] == "exit" && isLastStatus(c.Args[1]) {
		words = words[:1]
	}
	return insists | f.call(words, last)
}

func isLastStatus(word *syntax.Word) bool {
	param, ok := word.Parts[0].(*syntax.ParamExp)
	return ok && param.Param != nil && param.Param.Value == "?"
}

func (f *flow) call(words []string, last endings) endings {
	if body := f.functions[words[0]]; body != nil && f.depth >= maxCalls {
		return either
	} else if body != nil {
		f.depth++
		defer func() { f.depth-- }()
		return f.stmt(body, last)
	}
	if inner := wrapped(words); inner != nil {
		return f.call(inner, last)
	}
	if script, ok := inlineScript(words); ok && f.depth < maxNesting {
		inner := flow{depth: f.depth + 1}
		inner.set(words[1 : len(words)-1])
		return inner.script(script, false)
	}
	return f.known(words[0], words[1:], last)
}
