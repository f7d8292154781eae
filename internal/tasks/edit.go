package tasks

import (
	"cmp"
	"fmt"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// Move gives a task another status. Reason is for a task that becomes blocked.
type Move struct {
	Task   *Task
	To     Status
	Reason string
}

// HasStatus reports whether the plan gives the task a status, even one that we do not know.
func (t *Task) HasStatus() bool { return t.mark != nil || len(t.boxes) > 0 }

// Unwritable says why a task's status cannot be changed, or "" if it can.
func (t *Task) Unwritable() string {
	switch {
	case t.mark.known(), len(t.boxes) > 0:
		return ""
	case t.Format == GSD:
		return "GSD keeps no status in a plan"
	case t.mark != nil && t.mark.rest.Markup != "":
		status := words.Clip(markdown.Plain(t.mark.rest.Markup), 40)
		return fmt.Sprintf("its status %q is not one that preflight knows", status)
	}
	return "it has no status to change"
}

// statusHints says, for each format, how a task gets a status that can be rewritten.
var statusHints = [...]string{
	Headings:   "give the task a line of its own that reads **Status**: pending",
	Checkboxes: "give the task an empty box, as in - [ ], and no status in words",
	GSD:        "a GSD plan is complete once its SUMMARY.md is there",
	Taskmaster: `give the task "status": "pending"`,
}

// Apply returns the plan's bytes with the moves made, and nothing else changed.
func (p *Plan) Apply(moves ...Move) ([]byte, error) {
	var edits []markdown.Edit
	vocabularies, wanted := map[Status]vocabulary{}, map[*Task]Status{}
	for _, move := range moves {
		t := move.Task
		if why := t.Unwritable(); why != "" {
			return nil, &preflight.Error{Message: t.Name() + ": " + why, Hint: statusHints[p.Format]}
		}
		if p.Format == Taskmaster && move.Reason != "" {
			const hint = "set its status to blocked with Taskmaster, and say why in its details"
			return nil, &preflight.Error{Message: t.Name() + ": Taskmaster has no field for the reason", Hint: hint}
		}
		if _, ok := vocabularies[move.To]; !ok {
			vocabularies[move.To] = p.vocabularyFor(move.To)
		}
		wanted[t] = move.To
		switch {
		case t.Status == move.To:
		case len(t.boxes) > 0:
			edits = append(edits, t.rewriteBoxes(move.To, vocabularies[move.To].tick)...)
		default:
			edits = append(edits, t.mark.rewrite(vocabularies[move.To])...)
		}
		edits = append(edits, p.clearReasons(t)...)
		if move.Reason != "" {
			edits = append(edits, p.writeReason(t, move.Reason))
		}
	}
	data, err := p.document.Apply(edits...)
	if err != nil || !p.becomes(data, wanted) {
		return nil, &preflight.Error{
			Message: "the status cannot be rewritten without changing what else the plan says",
			Hint:    statusHints[p.Format],
		}
	}
	return data, nil
}

// becomes reports whether edited bytes read as the same tasks, with the statuses that were meant.
func (p *Plan) becomes(data []byte, wanted map[*Task]Status) bool {
	edited, err := ParsePlan(data)
	if err == nil && p.isAside {
		edited = edited.aside
	}
	if edited == nil || len(edited.Tasks) != len(p.Tasks) {
		return false
	}
	for i := range p.Tasks {
		before, after := &p.Tasks[i], &edited.Tasks[i]
		status := cmp.Or(wanted[before], before.ownStatus)
		if after.Status != status || after.Key != before.Key || after.Command != before.ownCommand {
			return false
		}
	}
	return true
}

func replace(span markdown.Span, markup string) markdown.Edit {
	return markdown.Edit{From: span.Position, To: span.End(), Markup: markup}
}

func (m *mark) rewrite(v vocabulary) []markdown.Edit {
	var edits []markdown.Edit
	if m.word.Markup != "" {
		edits = append(edits, replace(m.word, v.wordFor(m.word.Markup)))
	}
	if m.icon.Markup != "" {
		edits = append(edits, replace(m.icon, v.iconFor(m.icon.Markup)))
	}
	return edits
}
