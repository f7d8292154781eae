package tasks

import (
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
)

const (
	noCommand  = "it has no verify command"
	cannotFail = "its command cannot fail, so it proves nothing"
	ambiguous  = "its command is ambiguous: "
)

// commandFields returns the fields with the most specific label. "Tests" often
// heads mere prose, so it and its like count only where code follows.
func commandFields(all []*field) []*field {
	for _, wanted := range []role{verifyRole, verificationRole, testsRole} {
		var fields []*field
		for _, f := range all {
			if f.role == wanted && (wanted == verifyRole || f.hasCode()) {
				fields = append(fields, f)
			}
		}
		if len(fields) > 0 {
			return fields
		}
	}
	return nil
}

// commandOf makes one command of a task's fields, or says why there is none to run.
func commandOf(fields []*field) (command, problem string) {
	var commands []string
	for _, f := range fields {
		parts := f.parts()
		if len(parts) == 0 {
			parts = []source{{}}
		}
		for _, part := range parts {
			command, problem := part.command()
			if problem == noCommand && len(fields)+len(parts) > 2 {
				problem = ambiguous + "a part of its verification is prose"
			}
			if problem != "" {
				return "", problem
			}
			commands = append(commands, command)
		}
	}
	return oneCommand(commands)
}

// oneCommand makes a command that passes if each of some does.
func oneCommand(commands []string) (command, problem string) {
	if len(commands) == 0 {
		return "", noCommand
	}
	command = join(commands)
	// A task runs with pipefail, so make | tail can fail.
	if !shell.CanFail(shell.WithPipefail(command)) && !shell.OnlyWrites(command) {
		problem = cannotFail
	}
	return command, problem
}

// join keeps a cd or an exit in one command from reaching the next.
func join(commands []string) string {
	if len(commands) == 1 {
		return commands[0]
	}
	for i, command := range commands {
		script, _ := shell.Outline(command)
		if slices.ContainsFunc(script.Calls, func(call shell.Call) bool {
			return slices.Contains([]string{"cd", "exit", "exec", "set", ".", "source"}, call.Words[0])
		}) {
			strict := shell.WithPipefail(command)
			commands[i] = InShell(strict, script.Bash || strict != command)
		}
	}
	return strings.Join(commands, "\n")
}

// InShell returns a command that runs another in a shell of its own.
func InShell(command string, bash bool) string {
	program := "sh"
	if bash {
		program = "bash"
	}
	return program + " " + shell.Join(shell.Args(command)...)
}

// source is text that should hold one command: a fence, or else inline markup.
type source struct {
	fence  *markdown.Block
	markup string
	// ambiguity says why no command can be taken from it.
	ambiguity string
}

var tickBox = words.Pattern(`^\[[ xX]\]\s*`)

// parts lists what a label introduces: its own line, or the fences or list items below it.
func (f *field) parts() []source {
	var parts []source
	markup := f.markup()
	leadsIn := markup == "" || strings.HasSuffix(strings.TrimRight(markup, "*_"), ":") && !strings.Contains(markup, "`")
	if !leadsIn {
		parts = append(parts, source{markup: markup})
	}
	interrupted := false
	for i, e := range f.after {
		labelled := slices.ContainsFunc(e.fields, func(other *field) bool {
			boldSibling := e.Depth <= f.depth && strings.Contains(other.label.Markup, "**")
			return other.role != remarkRole && (other.known() || boldSibling)
		})
		nested := e.Kind == markdown.Paragraph && e.Depth > f.depth && !interrupted
		nextItem := e.Kind == markdown.Paragraph && e.Depth > 0 && e.Depth <= f.depth
		valueBelow := i == 0 && e.Kind == markdown.Paragraph && markup == ""
		switch {
		case labelled, nextItem, e.Kind == markdown.Rule, !leadsIn && !nested:
			return f.orProse(parts)
		case e.Kind == markdown.Fence && (len(parts) == 0 || isShell(e.Info) && e.Info != "" && !interrupted):
			parts = append(parts, source{fence: &f.after[i].Block})
		case e.Kind == markdown.Fence && isShell(e.Info) && e.Info != "":
			return []source{{ambiguity: "it has several blocks with words between them"}}
		case len(e.fields) > 0 && e.fields[0].role == remarkRole && expectsFailure(markdown.Join(e.Lines).Text):
			return []source{{ambiguity: expectsFailureNote}}
		case nested && (leadsIn || strings.HasPrefix(e.Source[0].Markup, "`")), valueBelow:
			item := joinLines(e.Source)
			if next := f.after[i+1:]; len(next) == 0 || next[0].Kind != markdown.Fence || strings.Contains(item, "`") {
				parts = append(parts, source{markup: tickBox().ReplaceAllString(item, "")})
			}
		case !nested:
			interrupted = true
		}
	}
	return f.orProse(parts)
}

func (f *field) orProse(parts []source) []source {
	if len(parts) == 0 && len(f.value) > 0 {
		return []source{{markup: f.markup()}}
	}
	return parts
}

func (f *field) hasCode() bool {
	return slices.ContainsFunc(f.parts(), func(s source) bool {
		return s.fence != nil && isShell(s.fence.Info) || s.ambiguity != "" || strings.Contains(s.markup, "`")
	})
}

func isShell(info string) bool {
	language, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(info)), " ")
	const shells = "sh bash shell zsh console shell-session shellscript terminal"
	return language == "" || slices.Contains(strings.Fields(shells), language)
}

func (s source) command() (command, problem string) {
	ambiguity := s.ambiguity
	switch {
	case ambiguity != "":
	case s.fence == nil:
		command, ambiguity = inlineCommand(s.markup)
	case !isShell(s.fence.Info):
		ambiguity = "its block is " + words.Clip(s.fence.Info, 20) + ", not shell"
	default:
		command = fencedCommand(s.fence.Code)
		remarks := expectation().FindAllString(command, -1)
		if slices.ContainsFunc(remarks, func(remark string) bool { return contradicts(remark, command) }) {
			ambiguity = expectsFailureNote
		}
	}
	if ambiguity == "" && command != "" {
		ambiguity = whyNotRunnable(command)
	}
	switch {
	case ambiguity != "":
		return "", ambiguous + ambiguity
	case command == "":
		return "", noCommand
	}
	return command, ""
}

// fencedCommand drops the prompts and the output of a transcript.
func fencedCommand(code string) string {
	lines := strings.Split(strings.TrimSpace(code), "\n")
	var prompted []string
	for i, line := range lines {
		if !strings.Contains(code, "<<") {
			lines[i] = strings.TrimRight(line, " \t")
		}
		if command, ok := strings.CutPrefix(strings.TrimSpace(line), "$ "); ok {
			prompted = append(prompted, command)
		} else if last := len(prompted) - 1; last >= 0 && strings.HasSuffix(prompted[last], `\`) {
			prompted = append(prompted, strings.TrimPrefix(lines[i], "> "))
		}
	}
	first := slices.IndexFunc(lines, func(line string) bool { return !strings.HasPrefix(line, "#") })
	if first >= 0 && strings.HasPrefix(lines[first], "$ ") {
		lines = prompted
	}
	return strings.Join(lines, "\n")
}
