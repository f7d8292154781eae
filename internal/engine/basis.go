package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/preflight"
)

// Basis is what a claim's result would depend on, for a source that compares it with a run on another machine.
type Basis struct {
	// Key is the id under which the store remembers its results.
	Key string
	// Content is the id of the portable part of its key, less Platform and preflight's version.
	Content  string
	Platform string
	// Reusable is false if no earlier pass may stand in for a run.
	Reusable bool
	// Borrowed names what its snapshot takes from the working tree.
	Borrowed []string
	// Variables names the inherited variables that it expands and that have a value.
	Variables []string
}

// Bases returns the basis of each open claim that has a command. It runs nothing.
func (s *Scope) Bases(ctx context.Context, claims []*Claim) (map[*Claim]Basis, error) {
	jobs, _, keys, err := s.keyedJobs(ctx, InOrder(claims))
	if err != nil {
		return nil, err
	}
	bases := map[*Claim]Basis{}
	for _, j := range jobs {
		if !j.claim.Open() || j.claim.Command.Run == "" {
			continue
		}

		borrowed := slices.Clone(keys.brought.Linked)
		for _, file := range keys.brought.Copied {
			borrowed = append(borrowed, file.Path)
		}
		bases[j.claim] = Basis{
			Key: j.keyID, Content: contentID(j.key), Platform: platform,
			Reusable: reusable(j.claim), Borrowed: borrowed, Variables: s.variablesOf(j),
		}
	}
	return bases, nil
}

func (s *Scope) variablesOf(j *job) (names []string) {
	for _, in := range j.allInputs(map[*job]bool{}) {
		for _, entry := range s.session.env.inKey(in, s.Target.Config.IgnoreEnv) {
			if name, value, _ := strings.Cut(entry, "="); value != "" && in.expands(name) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// ProgramsOutside lists the programs outside the snapshot that a command calls, and their interpreters, each by
// the name that starts it. implied gives the further programs that a word of the command or its scripts stands for.
func (s *Scope) ProgramsOutside(in *Inputs, implied func(word string) []string) (programs []preflight.Program) {
	env := s.session.env.forCommand(in.command, anySnapshot)
	names := in.programNames()
	for _, word := range slices.Concat(names, in.words) {
		names = append(names, implied(word)...)
	}
	seen := map[string]bool{"": true}
	for ; len(names) > 0; names = names[1:] {
		name := names[0]
		if seen[name] {
			continue
		}
		seen[name] = true
		if program := s.session.programs.called(name, env); program.SHA256 != "" {
			programs = append(programs, program.Program)
			names = append(names, program.interpreter)
		}
	}
	return programs
}

// ProgramsInRecipes lists the programs outside the snapshot that the task files of a command name as such.
func (s *Scope) ProgramsInRecipes(in *Inputs) (programs []preflight.Program) {
	env := s.session.env.forCommand(in.command, anySnapshot)
	var names []string
	for _, r := range in.recipes {
		for _, command := range r.commands() {
			names = append(names, shell.Inspect(command).Programs...)
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if program := s.session.programs.called(name, env); program.SHA256 != "" {
			programs = append(programs, program.Program)
		}
	}
	return programs
}

// ProgramsInVariables returns the programs outside the tree that a call such as "$PYTHON" may stand for,
// by the name of the variable that starts with each.
func (s *Scope) ProgramsInVariables(in *Inputs) map[string]preflight.Program {
	if !slices.Contains(in.programNames(), shell.Expansion) {
		return nil
	}
	env := s.session.env.forCommand(in.command, anySnapshot)
	programs := map[string]preflight.Program{}
	for _, variable := range slices.Concat(in.Facts.Variables, in.Scripts.Variables) {
		name, _, _ := strings.Cut(strings.TrimSpace(env.Get(variable)), " ")
		if program := s.session.programs.called(name, env); program.SHA256 != "" {
			programs[variable] = program.Program
		}
	}
	return programs
}
