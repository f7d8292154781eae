package shell

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// maxNesting bounds scripts within scripts.
	maxNesting = 4
	// maxCalls bounds functions within functions, on which the work grows exponentially.
	maxCalls = 2
)

// reader is the one walk over a script. It records each call, and follows exit
// statuses. A copy of it is a subshell.
type reader struct {
	script            *Script
	text              string
	errexit, pipefail bool
	functions         map[string]*syntax.Stmt
	// program says how a program may end. If it is nil, every command may end
	// either way, so the walk leaves no branch out.
	program func(words []string) Ending
}

// scope is what the surrounding text means for a command.
type scope struct {
	call Call
	step Step
	// tested is set in a condition, where set -e does not act.
	tested    bool
	certainty certainty
	depth     int
}

func (s scope) masked() scope {
	s.call = Call{Masked: true}
	return s
}

func (s scope) condition() scope {
	s.tested = true
	return s
}

func parse(text string) (*syntax.File, error) {
	return syntax.NewParser().Parse(strings.NewReader(text), "")
}

// read walks a whole script. With byLine it stops at a failed line, as under [Args].
func (r reader) read(text string, byLine bool, in scope) (Ending, error) {
	file, err := parse(text)
	if err != nil || in.depth > maxNesting {
		r.script.addUnparsed(text)
		return Either, err
	}
	r.text = text
	r.errexit = r.errexit || byLine
	r.functions = map[string]*syntax.Stmt{}
	last := Succeeds
	for i, stmt := range file.Stmts {
		in.step.Before, in.step.Statement, in.step.Next = text[:stmt.Pos().Offset()], r.source(stmt), ""
		if i+1 < len(file.Stmts) {
			in.step.Next = r.source(file.Stmts[i+1])
		}
		last = r.next(stmt, in.step.Next != "", in, last)
		if byLine && escapesErrexit(stmt) {
			last = r.checked(last, in)
		}
		in.step.Unreachable = in.step.Unreachable || endsScript(stmt.Cmd)
	}
	return last.contained(), nil
}

// addUnparsed takes each word of a text for a program and for a variable.
func (s *Script) addUnparsed(text string) {
	isBreak := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`;&|()<>${}=", r) }
	for _, word := range strings.FieldsFunc(text, isBreak) {
		s.add(Call{Words: []string{word}}, possible)
		s.words = append(s.words, word)
		s.variables = append(s.variables, word)
	}
}

func (r *reader) source(node syntax.Node) string { return spanOf(node).of(r.text) }

// list and the methods below take the possible endings of the command before.
func (r *reader) list(stmts []*syntax.Stmt, in scope, last Ending) Ending {
	for i, stmt := range stmts {
		last = r.next(stmt, i+1 < len(stmts), in, last)
	}
	return last
}

// next reads one statement of a list, unless the script has surely exited.
func (r *reader) next(stmt *syntax.Stmt, followed bool, in scope, last Ending) Ending {
	if last&Either == 0 {
		return last
	}
	if followed && !r.errexit {
		in.call.Masked = true
	}
	return last.exits() | r.stmt(stmt, in, last&Either)
}

func (r reader) subshell(in scope, last Ending, stmts ...*syntax.Stmt) Ending {
	return r.list(stmts, in, last).contained()
}

// checked applies set -e.
func (r *reader) checked(e Ending, in scope) Ending {
	if r.errexit && !in.tested && e&Fails != 0 {
		return e&^Fails | exitsBadly
	}
	return e
}

func (r *reader) stmt(stmt *syntax.Stmt, in scope, last Ending) Ending {
	in.call.Masked = in.call.Masked || stmt.Negated || stmt.Background
	in.tested = in.tested || stmt.Negated
	runner := r
	if stmt.Background {
		in.step.Background = true
		runner = new(*r)
	}
	e := runner.command(stmt.Cmd, in, last)
	for _, redirect := range stmt.Redirs {
		r.expansions(redirect, in, last)
		if redirect.Op == syntax.RdrIn {
			e |= r.checked(Fails, in)
		}
	}
	switch {
	case r.program == nil:
		return Either
	case stmt.Background:
		return Succeeds
	case stmt.Negated:
		return e.negated()
	}
	return e
}

func (r *reader) command(command syntax.Command, in scope, last Ending) Ending {
	switch c := command.(type) {
	case nil:
		return Succeeds
	case *syntax.CallExpr:
		return r.checked(r.simple(c, in, last), in)
	case *syntax.BinaryCmd:
		return r.binary(c, in, last)
	}
	in.step.OnFailure, in.step.Fallback = Handled, ""
	r.expansions(command, in, last)
	switch c := command.(type) {
	case *syntax.Block:
		return r.list(c.Stmts, in, last)
	case *syntax.Subshell:
		return r.checked(r.subshell(in, last, c.Stmts...), in)
	case *syntax.IfClause:
		return r.branch(c, in, last)
	case *syntax.ForClause:
		return Succeeds | r.list(c.Do, in, Either)
	case *syntax.WhileClause:
		return Succeeds | r.list(c.Cond, in.masked().condition(), last).exits() | r.list(c.Do, in.masked(), Either)
	case *syntax.CaseClause:
		all := Succeeds
		for _, item := range c.Items {
			e := Succeeds
			for _, stmt := range item.Stmts {
				e = r.next(stmt, false, in, e)
			}
			all |= e
		}
		return all
	case *syntax.FuncDecl:
		if c.Name != nil {
			r.functions[c.Name.Value] = c.Body
			r.script.functions = append(r.script.functions, c.Name.Value)
		}
		if r.program == nil { // otherwise the body is read at each call
			r.stmt(c.Body, in, last)
		}
		return Succeeds
	case *syntax.TimeClause:
		if c.Stmt != nil {
			return r.stmt(c.Stmt, in, last)
		}
		return Succeeds
	case *syntax.CoprocClause:
		r.subshell(in, last, c.Stmt)
	case *syntax.DeclClause:
		r.script.noteVariables(c)
		return Succeeds
	}
	return r.checked(Either, in)
}

func (r *reader) binary(c *syntax.BinaryCmd, in scope, last Ending) Ending {
	left, goesOn := in, Succeeds
	switch c.Op {
	case syntax.AndStmt:
		if in.step.OnFailure == Propagated {
			left.step.OnFailure = Unchecked
		}
	case syntax.OrStmt:
		goesOn = Fails
		left.call.Masked = true
		left.step.OnFailure, left.step.Fallback = Handled, r.source(c.Y)
	default:
		return r.pipe(c, in, last)
	}
	e := r.stmt(c.X, left.condition(), last)
	if e&goesOn == 0 {
		return e
	}
	return e&^goesOn | r.stmt(c.Y, in, goesOn)
}

func (r *reader) pipe(c *syntax.BinaryCmd, in scope, last Ending) Ending {
	left, passedOn := in, Fails
	if !r.pipefail {
		passedOn = 0
		left.call.Masked, left.call.Piped = true, true
		left.step.Piped = true
	}
	e := r.subshell(left, last, c.X) & passedOn
	return r.checked(e|r.subshell(in, last, c.Y), in)
}

func (r *reader) branch(c *syntax.IfClause, in scope, last Ending) Ending {
	if len(c.Cond) == 0 {
		return r.list(c.Then, in, last)
	}
	condition := r.list(c.Cond, in.masked().condition(), last)
	e := condition.exits()
	if condition&Succeeds != 0 {
		e |= r.list(c.Then, in, Succeeds)
	}
	if condition&Fails != 0 && c.Else != nil {
		e |= r.branch(c.Else, in, Fails)
	} else if condition&Fails != 0 {
		e |= Succeeds
	}
	return e
}

// expansions reads the words of a node, but not the statements of its body. It
// returns the status of the last $(...), and whether a ${name:?} may exit.
func (r *reader) expansions(node syntax.Node, in scope, last Ending) Ending {
	status, exits := Succeeds, Ending(0)
	syntax.Walk(node, func(node syntax.Node) bool {
		if in.depth == 0 {
			r.noteDialect(node)
		}
		switch n := node.(type) {
		case *syntax.Stmt, *syntax.CaseItem: // a pattern of case names no file
			return false
		case *syntax.CmdSubst:
			status = r.subshell(in.masked(), last, n.Stmts...)
		case *syntax.ProcSubst:
			r.subshell(in.masked(), last, n.Stmts...)
		case *syntax.Word:
			word := literal(n.Parts)
			_, value, _ := strings.Cut(word, "=")
			r.script.words = append(r.script.words, word, value)
		case *syntax.ParamExp:
			if n.Param != nil {
				r.script.variables = append(r.script.variables, n.Param.Value)
			}
			if n.Exp != nil && (n.Exp.Op == syntax.ErrorUnset || n.Exp.Op == syntax.ErrorUnsetOrNull) {
				exits = exitsBadly
			}
		}
		return true
	})
	return status | exits
}

// noteDialect notes what only bash reads as it is meant, and a placeholder.
func (r *reader) noteDialect(node syntax.Node) {
	bash := false
	switch n := node.(type) {
	case *syntax.TestClause, *syntax.ArithmCmd, *syntax.LetClause, *syntax.TimeClause:
		bash = true
	case *syntax.DeclClause:
		bash = n.Variant.Value == "declare"
	case *syntax.SglQuoted:
		bash = n.Dollar
	case *syntax.Word:
		split := &syntax.Word{Parts: slices.Clone(n.Parts)}
		syntax.SplitBraces(split)
		bash = slices.ContainsFunc(split.Parts, func(part syntax.WordPart) bool {
			_, isList := part.(*syntax.BraceExp)
			return isList
		})
	case *syntax.Redirect:
		bash = n.Op == syntax.RdrAll || n.Op == syntax.AppAll
		start, end := int(n.OpPos.Offset()), int(n.End().Offset())
		if n.Op == syntax.RdrIn && end < len(r.text) && r.text[end] == '>' && r.text[start+1] != ' ' {
			r.script.Placeholder = r.text[start : end+1]
		}
	}
	r.script.Bash = r.script.Bash || bash
}

func (r *reader) simple(c *syntax.CallExpr, in scope, last Ending) Ending {
	if in.depth == 0 {
		step := in.step
		step.Text = r.source(c)
		step.Offset = int(c.Pos().Offset())
		step.Exits = endsScript(c)
		r.script.Steps = append(r.script.Steps, step)
	}
	r.script.noteVariables(c)
	if len(c.Args) == 0 {
		return r.expansions(c, in, last)
	}
	words := wordsOf(c)
	if len(words) == 2 && words[0] == "exit" && isLastStatus(c.Args[1]) {
		words = words[:1]
	}
	return r.call(words, in, last) | r.expansions(c, in, last).exits()
}

// call records a call, and follows it into a function, a wrapper or an inline script.
func (r *reader) call(words []string, in scope, last Ending) Ending {
	deeper := in
	deeper.depth++
	body := r.functions[words[0]]
	if body != nil && r.program != nil {
		if in.depth >= maxCalls {
			return Either
		}
		return r.stmt(body, deeper, last)
	}
	call := in.call
	commands, sure := wrapped(words)
	if len(commands) > 0 && sure == certain {
		call.Words = words[:1] // a wrapper is itself missing on some systems
		r.script.add(call, in.certainty)
		return r.call(commands[0], in, last)
	}
	call.Words, call.Function = words, body != nil
	r.script.add(call, in.certainty)
	if r.program == nil && in.depth <= maxNesting {
		deeper.certainty = max(in.certainty, sure)
		for _, command := range commands {
			new(*r).call(command, deeper, last)
		}
	}
	e, isInline := r.scriptArgument(words, in)
	if !isInline {
		e = r.builtin(words, last)
	}
	if in.depth == 0 && (isBashBuiltin(words) || words[0] == "set" && r.pipefail) {
		r.script.Bash = true
	}
	return e
}

// scriptArgument reads what a shell, eval or source is given to run, and reports whether it decides the status.
func (r *reader) scriptArgument(words []string, in scope) (e Ending, isInline bool) {
	program, args := path.Base(words[0]), words[1:]
	if !isShell(program) && program != "eval" && program != "." && program != "source" {
		return 0, false
	}
	inner := reader{script: r.script, program: r.program}
	in = scope{call: Call{Masked: in.call.Masked, Piped: in.call.Piped}, certainty: in.certainty, depth: in.depth + 1}
	isInline = isShell(program) && endsInScript(args)
	if isInline {
		script := args[len(args)-1]
		args = args[:len(args)-1]
		inner.set(args)
		e, _ = inner.read(script, false, in)
	}
	// Any other first operand is a file, or a script with arguments or computed parts.
	i := slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") && arg != "pipefail" })
	if i >= 0 && r.program == nil {
		sure := possible
		if isShell(program) && (args[0] == "-c" || args[0] == "-ec") && !strings.Contains(args[i], Expansion) {
			sure = indirect
		}
		in.certainty = max(in.certainty, sure)
		_, _ = inner.read(args[i], false, in)
	}
	return e, isInline
}
