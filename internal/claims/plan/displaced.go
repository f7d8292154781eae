package plan

import (
	"context"

	"github.com/preflight/preflight/internal/engine"
)

// UnreadHint says how a plan's boxes come to count.
const UnreadHint = "write every task as a box, or every task as a heading; sweep --task takes a box by its id"

// watchedEntries adds the displaced boxes to a plan's tasks, so that one heading cannot switch off the hooks.
func (p *Plan) watchedEntries(file string) []Entry {
	entries := p.Entries(file)
	for _, box := range p.Displaced {
		entries = append(entries, Entry{box, file})
	}
	return entries
}

// NoticeFalseBoxes warns of each displaced box that is a false "done".
func (p *Plan) NoticeFalseBoxes(ctx context.Context, scope *engine.Scope) error {
	named := map[*Task][]string{}
	for _, box := range p.Displaced {
		if files := box.Files(); box.Status == Complete && !box.HasProof() && len(files) > 0 {
			named[box] = files
		}
	}
	missing, err := findMissing(ctx, scope, named)
	for _, box := range p.Displaced {
		if files := missing[box]; len(files) > 0 {
			scope.Notice(box.ID(), `false "done": %s`, neverHad(files))
		}
	}
	return err
}

// OpenBoxes lists the displaced boxes that are left to do.
func (s *Sweep) OpenBoxes() (keys []string) {
	for _, box := range s.Displaced {
		if !box.Finished() {
			keys = append(keys, box.Key)
		}
	}
	return keys
}
