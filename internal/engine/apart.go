package engine

import (
	"context"
	"path"
	"slices"
)

// maxLeft bounds the names that evidence keeps of what a task left.
const maxLeft = 100

// isCache reports whether a name is that of a tool's own cache, which changes no result.
func isCache(name string) bool {
	return slices.Contains([]string{"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".eslintcache"}, path.Base(name))
}

func (r *round) noteFixtures() error {
	if !r.apart {
		return nil
	}
	names, err := r.slot.Untracked()
	r.fixtures = map[string]bool{}
	for _, name := range names {
		r.fixtures[name] = true
	}
	return err
}

// littered lists what tasks have left in the snapshot.
func (r *round) littered() ([]string, error) {
	names, err := r.slot.Untracked()
	return slices.DeleteFunc(names, func(name string) bool { return r.fixtures[name] || isCache(name) }), err
}

// untidy reports whether tasks have left anything, or the snapshot cannot be read.
func (r *round) untidy() bool {
	if !r.apart {
		return false
	}
	left, err := r.littered()
	return err != nil || len(left) > 0
}

// tidyAfter cleans the snapshot again if a task has left files there, or may
// have changed its repository. A pass must not rest on what its key does not hold.
func (r *round) tidyAfter(ctx context.Context, c *claim) error {
	if r.untidy() || r.apart && (c.inputs.facts.Calls("git") || c.inputs.scripts.Calls("git")) {
		return r.refill(ctx)
	}
	return nil
}

// runEarlierTasks leaves the snapshot as a task finds it, and records nothing.
func (r *round) runEarlierTasks(ctx context.Context, c *claim) error {
	for _, need := range c.needs {
		a, err := r.attempt(ctx, need, "", true)
		if err != nil {
			return err
		}
		r.discard(a)
	}
	return nil
}
