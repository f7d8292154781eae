package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Call is one simple command of a script.
type Call struct {
	// Words are the program and its arguments, without env or timeout before them.
	Words []string
	// Masked is set where the script may pass although this call failed, or could not start.
	Masked bool
	// Piped is set where its output goes to a later stage, which alone decides the status.
	Piped bool
	// Overruled is set where a later command runs whatever became of this one, and alone decides the status.
	Overruled bool
	// Function is set if the script itself defines the program.
	Function bool
}

// Script is the outline of a command line.
type Script struct {
	// Calls are in the order in which they are written.
	Calls []Call
	// Bash is set if a plain sh would refuse it, or would read it as something else.
	Bash bool
	// Placeholder is a word such as <name>, which a shell would take for two redirections.
	Placeholder string
}

// Outline reads a command as [Args] would run it. It fails if no shell could.
func Outline(command string) (Script, error) {
	file, err := parse(command)
	if err != nil {
		return Script{}, err
	}
	o := outliner{text: command, errexit: strings.Contains(command, "\n")}
	o.list(file.Stmts, Call{})
	_, err = syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(command), "")
	o.Bash = o.Bash || err != nil
	return o.Script, nil
}

type outliner struct {
	Script
	text              string
	errexit, pipefail bool
	functions         []string
}

func (o *outliner) list(stmts []*syntax.Stmt, in Call) {
	for i, stmt := range stmts {
		here := in
		if i < len(stmts)-1 && !o.errexit {
			here.Masked, here.Overruled = true, !stmt.Background
		}
		o.stmt(stmt, here)
	}
}

func (o *outliner) stmt(stmt *syntax.Stmt, in Call) {
	in.Masked = in.Masked || stmt.Negated || stmt.Background
	masked := Call{Masked: true}
	syntax.Walk(stmt, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Stmt:
			if n != stmt {
				o.stmt(n, in)
			}
			return n == stmt
		case *syntax.BinaryCmd:
			piped := (n.Op == syntax.Pipe || n.Op == syntax.PipeAll) && !o.pipefail
			o.stmt(n.X, Call{Masked: in.Masked || piped || n.Op == syntax.OrStmt, Piped: in.Piped || piped, Overruled: in.Overruled && n.Op != syntax.OrStmt})
			o.stmt(n.Y, in)
		case *syntax.Block:
			o.list(n.Stmts, in)
		case *syntax.Subshell:
			o.list(n.Stmts, in)
		case *syntax.CmdSubst:
			o.list(n.Stmts, masked)
		case *syntax.ProcSubst:
			o.list(n.Stmts, masked)
		case *syntax.IfClause:
			for ; n != nil; n = n.Else {
				o.list(n.Cond, masked)
				o.list(n.Then, in)
			}
		case *syntax.ForClause:
			syntax.Walk(n.Loop, func(node syntax.Node) bool {
				if inner, ok := node.(*syntax.Stmt); ok {
					o.stmt(inner, masked)
					return false
				}
				o.note(node, in)
				return true
			})
			body := in
			body.Overruled = in.Overruled || !o.errexit
			o.list(n.Do, body)
		case *syntax.WhileClause:
			o.list(n.Cond, masked)
			o.list(n.Do, masked)
		default:
			o.note(node, in)
			return true
		}
		return false
	})
}

func (o *outliner) note(node syntax.Node, in Call) {
	switch n := node.(type) {
	case *syntax.CallExpr:
		if len(n.Args) > 0 {
			o.call(wordsOf(n), in)
		}
	case *syntax.FuncDecl:
		if n.Name != nil {
			o.functions = append(o.functions, n.Name.Value)
		}
	case *syntax.TestClause, *syntax.ArithmCmd, *syntax.LetClause, *syntax.TimeClause:
		o.Bash = true
	case *syntax.DeclClause:
		o.Bash = o.Bash || n.Variant.Value == "declare"
	case *syntax.SglQuoted:
		o.Bash = o.Bash || n.Dollar
	case *syntax.Word:
		o.Bash = o.Bash || hasBraceList(n)
	case *syntax.Redirect:
		o.Bash = o.Bash || n.Op == syntax.RdrAll || n.Op == syntax.AppAll
		start, end := int(n.OpPos.Offset()), int(n.End().Offset())
		if n.Op == syntax.RdrIn && end < len(o.text) && o.text[end] == '>' && o.text[start+1] != ' ' {
			o.Placeholder = o.text[start : end+1]
		}
	}
}

// hasBraceList finds {a,b}, which sh leaves as it is.
func hasBraceList(word *syntax.Word) bool {
	split := &syntax.Word{Parts: slices.Clone(word.Parts)}
	syntax.SplitBraces(split)
	return slices.ContainsFunc(split.Parts, func(part syntax.WordPart) bool {
		_, isList := part.(*syntax.BraceExp)
		return isList
	})
}

func (o *outliner) call(words []string, in Call) {
	for inner := wrapped(words); inner != nil; inner = wrapped(words) {
		// Such a wrapper is itself missing on some systems.
		in.Words = words[:1]
		o.Calls, words = append(o.Calls, in), inner
	}
	in.Words, in.Function = words, slices.Contains(o.functions, words[0])
	o.Calls = append(o.Calls, in)
	switch words[0] {
	case "source", "pushd", "popd", "shopt", "mapfile":
		o.Bash = true
	case "[", "test":
		o.Bash = o.Bash || slices.Contains(words, "==")
	case "set":
		options := flow{errexit: o.errexit, pipefail: o.pipefail}
		options.set(words[1:])
		o.errexit, o.pipefail, o.Bash = options.errexit, options.pipefail, o.Bash || options.pipefail
	}
	if script, ok := inlineScript(words); ok {
		if file, err := parse(script); err == nil {
			var options flow
			options.set(words[1 : len(words)-1])
			inner := outliner{text: script, errexit: options.errexit, pipefail: options.pipefail}
			inner.list(file.Stmts, Call{Masked: in.Masked, Piped: in.Piped})
			o.Calls = append(o.Calls, inner.Calls...)
		}
	}
}
