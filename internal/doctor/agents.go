package doctor

import (
	"context"

	"github.com/preflight/preflight/internal/agents"
)

// checkAgents says nothing of a tool in whose settings we have no hook.
func (e *exam) checkAgents(context.Context) {
	for _, setup := range agents.Inspect(e.repo) {
		if len(setup.Problems) == 0 {
			e.ok("the stop hook for %s is in %s", setup.Title, setup.File)
		}
		for _, problem := range setup.Problems {
			status := Fault
			if problem.Minor {
				status = Warning
			}
			e.add(status, setup.File+": "+problem.Message, problem.Fix)
		}
	}
}
