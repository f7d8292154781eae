package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Script is the outline of a command line.
type Script struct {
	// Calls and Steps are in the order in which they are written.
	Calls []Call
	Steps []Step
	// Bash is set if a plain sh would refuse it, or would read it as something else.
	Bash bool
	// Placeholder is a word such as <name>, which a shell would take for two redirections.
	Placeholder string

	// found holds every call, the doubtful ones too, by its certainty.
	found                       [possible + 1][]Call
	words, variables, functions []string
	index                       IndexUse
	// values are those that it gives to variables, or has as their defaults. called are the variables that it may start.
	values []assignment
	called []string
}

// Call is one call of a program, be it behind a wrapper or in an inline script.
type Call struct {
	// Words are the program and its arguments, without env or timeout before them.
	Words []string
	// Masked is set where the script may pass although this call failed, or could not start.
	Masked bool
	// Piped is set where its output goes to a later stage, which alone decides the status.
	Piped bool
	// Function is set if the script itself defines the program.
	Function bool
}

// certainty is how sure the reader is that a script makes a call.
type certainty int

const (
	certain  certainty = iota
	indirect           // the program is started, but its status is not the script's, as under xargs
	possible           // the word may be something else, such as a flag's value
)

func (s *Script) add(call Call, sure certainty) {
	s.found[sure] = append(s.found[sure], call)
	switch {
	case s.index != IgnoresIndex:
	case call.readsStaged():
		s.index = ReadsStaged
	case call.isGit("add", "update-index"):
		s.index = Stages
	}
}

type assignment struct{ name, value string }

// noteVariables follows a program into a variable, as in ${LINTER:-ruff} or LINTER=ruff; $LINTER.
func (s *Script) noteVariables(command syntax.Command) {
	syntax.Walk(command, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Assign:
			if n.Name != nil && n.Value != nil {
				s.values = append(s.values, assignment{n.Name.Value, literal(n.Value.Parts)})
			}
		case *syntax.ParamExp:
			if n.Param != nil && n.Exp != nil && n.Exp.Word != nil {
				s.values = append(s.values, assignment{n.Param.Value, literal(n.Exp.Word.Parts)})
			}
		case *syntax.CmdSubst:
			return false
		}
		return true
	})
	call, isCall := command.(*syntax.CallExpr)
	if !isCall || len(call.Args) == 0 {
		return
	}
	words := wordsOf(call)
	inner, _ := wrapped(words)
	for _, started := range append(inner, words) {
		syntax.Walk(call.Args[len(words)-len(started)], func(node syntax.Node) bool {
			if n, isVariable := node.(*syntax.ParamExp); isVariable && n.Param != nil && started[0] == Expansion {
				s.called = append(s.called, n.Param.Value)
			}
			return true
		})
	}
}

// Step is a simple command as it is written, with the text around it.
type Step struct {
	Text   string
	Offset int
	// Statement is the top-level statement that holds it, Before is all the text
	// above that, and Next is the statement that follows, if any.
	Before, Statement, Next string
	// OnFailure is what its failure does to Statement, and Fallback is the command after its ||.
	OnFailure Failure
	Fallback  string
	// Piped is set if it feeds a pipe without pipefail.
	Piped, Background bool
	// Exits is set for exit and exec, and Unreachable below one at the top level.
	Exits, Unreachable bool
}

// Failure is what a statement makes of the failure of a command in it.
type Failure int

// The kinds of Failure.
const (
	Propagated Failure = iota // the statement fails too
	Unchecked                 // it fails too, but sh -e goes on, as after "a && b"
	Handled                   // a || or a compound command decides
)

// Outline reads a command as [Args] would run it. It fails if no shell could.
func Outline(command string) (Script, error) {
	var script Script
	if _, err := (reader{script: &script}).read(command, isMultiline(command), scope{}); err != nil {
		return Script{}, err
	}
	_, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(command), "")
	script.Bash = script.Bash || err != nil
	script.Calls = script.found[certain]
	return script, nil
}

// LookedUp lists the programs that a command surely asks the shell for. Unlike
// [Inspect] it names too little in doubt.
func LookedUp(command string) []string {
	var script Script
	_, _ = reader{script: &script}.read(command, false, scope{})
	var names []string
	for _, call := range slices.Concat(script.found[certain], script.found[indirect]) {
		name := strings.TrimPrefix(call.Words[0], `\`)
		if !strings.Contains(name, Expansion) && !strings.HasPrefix(name, "-") && !slices.Contains(script.functions, name) {
			names = append(names, name)
		}
	}
	return sortedSet(names)
}

// Facts is what can be read off a command without running it. Each list is sorted.
type Facts struct {
	// Programs are the programs and scripts that it calls.
	Programs []string
	// Words are all its literal words, and the values of its --flag=value words.
	Words []string
	// Variables are the names that it expands.
	Variables []string
	// Folders are those that it changes to.
	Folders []string
	// Index is the first thing that it does with git's index.
	Index IndexUse
}

// IndexUse is what a command does with git's index.
type IndexUse int

// The kinds of IndexUse.
const (
	IgnoresIndex IndexUse = iota
	ReadsStaged
	Stages
)

// Calls reports whether the command calls a program, by any path.
func (f Facts) Calls(program string) bool {
	return slices.ContainsFunc(f.Programs, func(name string) bool { return path.Base(name) == program })
}

// Inspect reads a command or a script. Where it cannot tell, it names too much rather than too little.
func Inspect(command string) Facts {
	var script Script
	_, _ = reader{script: &script}.read(command, false, scope{})
	var programs, folders []string
	for _, call := range slices.Concat(script.found[:]...) {
		programs = append(programs, call.Words[0])
		if name := path.Base(call.Words[0]); name == "cd" || name == "pushd" {
			folders = append(folders, call.Words[1:]...)
		}
	}
	for _, given := range script.values {
		if fields := strings.Fields(given.value); len(fields) > 0 && slices.Contains(script.called, given.name) {
			programs = append(programs, fields[0])
		}
	}
	return Facts{
		Programs: sortedSet(programs), Words: sortedSet(script.words),
		Variables: sortedSet(script.variables), Folders: sortedSet(folders), Index: script.index,
	}
}

func (c Call) has(words ...string) bool {
	return slices.ContainsFunc(c.Words, func(word string) bool { return slices.Contains(words, word) })
}

func (c Call) isGit(verbs ...string) bool { return path.Base(c.Words[0]) == "git" && c.has(verbs...) }

func (c Call) readsStaged() bool {
	switch program := path.Base(c.Words[0]); {
	case program == "git":
		return c.isGit("diff", "diff-index") && c.has("--cached", "--staged")
	case IsBuiltin(program):
		return false
	default:
		return program == "lint-staged" || c.has("--staged", "lint-staged")
	}
}

func sortedSet(words []string) []string {
	slices.Sort(words)
	return slices.DeleteFunc(slices.Compact(words), func(word string) bool { return word == "" })
}

// OnlyWrites reports whether a command is nothing but an echo or a printf into a file of the tree.
func OnlyWrites(command string) bool {
	file, err := parse(command)
	if err != nil || len(file.Stmts) != 1 || file.Stmts[0].Background {
		return false
	}
	call, ok := file.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 || call.Args[0].Lit() != "echo" && call.Args[0].Lit() != "printf" {
		return false
	}
	return slices.ContainsFunc(file.Stmts[0].Redirs, func(r *syntax.Redirect) bool {
		name := literal(r.Word.Parts)
		return (r.Op == syntax.RdrOut || r.Op == syntax.AppOut) && name != "" && !strings.ContainsAny(name[:1], "/~$")
	})
}
