package engine

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/preflight"
)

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
		if file, found := env.LookPath(name, ""); found && filepath.IsAbs(file) {
			programs[variable] = preflight.Program{Name: name, SHA256: s.Store.ProgramSHA256(file)}
		}
	}
	return programs
}
