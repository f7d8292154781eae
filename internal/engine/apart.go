package engine

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
)

// litter is what the tasks of a round leave in the snapshot. None may see
// another's, or its result would change with --task, in a hook and on replay.
type litter struct {
	// fixtures is what was untracked before any ran: copies, and the output of set-ups.
	fixtures map[string]bool
	// makers names, for each thing that was cleaned away, the claim that left it.
	makers map[string]string
}

// isCache reports whether a name is that of a tool's own cache, which changes no result.
func isCache(name string) bool {
	return slices.Contains([]string{"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".eslintcache"}, path.Base(name))
}

func (r *round) noteFixtures() error {
	if !r.apart {
		return nil
	}
	names, err := r.slot.Untracked()
	r.litter.fixtures = map[string]bool{}
	for _, name := range names {
		r.litter.fixtures[name] = true
	}
	return err
}

// littered lists what commands have left, and reports whether there is any or the snapshot cannot be read.
func (r *round) littered() ([]string, bool) {
	if !r.apart {
		return nil, false
	}
	names, err := r.slot.Untracked()
	names = slices.DeleteFunc(names, func(name string) bool { return r.litter.fixtures[name] || isCache(name) })
	return names, err != nil || len(names) > 0
}

// tidyAfter cleans the snapshot again if a task has left files there, or may have changed its repository.
func (r *round) tidyAfter(ctx context.Context, c *claim) error {
	left, dirty := r.littered()
	if !dirty && (!r.apart || !c.inputs.facts.Calls("git") && !c.inputs.scripts.Calls("git")) {
		return nil
	}
	if r.litter.makers == nil {
		r.litter.makers = map[string]string{}
	}
	for _, name := range left {
		r.litter.makers[name] = c.ID
	}
	return r.refill(ctx)
}

// litterHints explains the failure of a task that counted on an earlier one's output.
func (r *round) litterHints(c *claim) []string {
	for _, word := range c.inputs.facts.Words {
		for name := path.Clean(word); name != "." && !strings.HasPrefix(name, "/"); name = path.Dir(name) {
			if maker, made := r.litter.makers[name]; made {
				return []string{fmt.Sprintf("%s made %s, but each task starts from the clean tree; make it in this command too, or in a set-up", maker, name)}
			}
		}
	}
	return nil
}
