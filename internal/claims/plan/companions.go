package plan

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/tasks"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

var (
	genericName = words.Pattern(`(?i)^(?:tasks|plan|todo|story|readme|index)$`)
	tasksTable  = words.Pattern(`(?im)^\s*(?:\[\s*"?tasks"?\s*[.\]]|tasks\s*[.=])`)
)

// slugsOf gives the names that a plan goes by: its file's, and before that its folder's if the file's is like tasks.md.
func slugsOf(plan string) []string {
	name := strings.TrimSuffix(path.Base(plan), path.Ext(plan))
	folder := claimid.FileName(path.Base(path.Dir(plan)))
	if genericName().MatchString(name) && folder != "" && folder != name {
		return []string{folder, name}
	}
	return []string{claimid.FileName(name)}
}

// mapsOf lists the maps that may lie beside a plan. An entry in a later one replaces that of an earlier.
func mapsOf(plan string) []string {
	var maps []string
	for _, slug := range slugsOf(plan) {
		maps = append(maps, path.Join(path.Dir(plan), slug+claimid.MapSuffix))
	}
	return maps
}

// isCompanion reports whether a file may bear on how a plan is read.
func isCompanion(file, plan string) bool {
	return path.Dir(file) == path.Dir(plan) && (file == tasks.SummaryOf(plan) || slices.Contains(mapsOf(plan), file))
}

// readFile reads a file that need not exist.
type readFile func(name string) (data []byte, found bool, err error)

// readCompanions takes in the files beside a plan. A fault in one of them is a [*preflight.Error].
func (p *Plan) readCompanions(plan string, read readFile) error {
	if summary := tasks.SummaryOf(plan); summary != "" && p.Format == tasks.GSD {
		_, found, err := read(summary)
		if err != nil {
			return err
		}
		if found {
			p.Summarize()
		}
	}
	for _, name := range mapsOf(plan) {
		data, found, err := read(name)
		if err == nil && found && len(p.Tasks) > 0 {
			err = p.readMap(path.Base(name), data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) readMap(name string, data []byte) error {
	// A PRD's map has the same name, and need not be TOML.
	if text := string(textfile.Decode(data)); !tasksTable().MatchString(text) {
		if !strings.Contains(text, "criteria") {
			p.noteOfMap("%s has no [tasks] table, so it gives no task a command", name)
		}
		return nil
	}
	checks, err := config.ParseTaskMap(data)
	if fault, ok := errors.AsType[*config.Error](err); ok {
		hint := fault.Hint
		if strings.HasPrefix(hint, "fix the TOML") {
			hint = `fix the TOML; an entry reads "1.2" = "make test", with both sides in quotes`
		}
		return &preflight.Error{Message: fmt.Sprintf("%s:%d: %s", name, fault.Line, fault.Message), Hint: hint}
	}
	named := p.byName()
	// One task may have several entries, as by its id and by its title, and all of them count.
	commands, tests := map[*Task][]string{}, map[*Task][]string{}
	for _, check := range checks {
		switch found := named[fold(check.Task)]; {
		case len(found) > 1:
			p.noteOfMap("%s: %q names several tasks; write one of them as %q", name, check.Task, found[0].Key)
		case len(found) == 0:
			p.noteOfMap("%s: no task has the id or the title %q", name, words.Clip(check.Task, quotedCommand))
		case len(check.Run)+len(check.Tests) > 0:
			t := found[0]
			commands[t], tests[t] = append(commands[t], check.Run...), append(tests[t], check.Tests...)
			t.Assign(commands[t], tests[t])
		}
	}
	return nil
}

// byName indexes the tasks by what a map may call them.
// A task's place is no name, since it shifts when another is added.
func (p *Plan) byName() map[string][]*Task {
	named := map[string][]*Task{}
	for _, entry := range p.watchedEntries("") {
		t := entry.Task
		names := []string{fold(t.Title)}
		if t.HasID {
			names = append(names, fold(t.Number), fold(t.Key), fold("task "+t.Key))
		}
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			named[name] = append(named[name], t)
		}
	}
	return named
}

func fold(name string) string {
	return strings.ToLower(markdown.Squeeze(strings.ReplaceAll(name, "`", "")))
}

// noteOfMap adds a note that has no line in the plan.
func (p *Plan) noteOfMap(format string, args ...any) {
	p.Notes = append(p.Notes, preflight.Finding{Message: fmt.Sprintf(format, args...)})
}

// MapNotes says which entries of the plan's maps give no task a command.
func (p *Plan) MapNotes() (notes []string) {
	for _, note := range p.Notes {
		if note.Line == 0 {
			notes = append(notes, note.Message)
		}
	}
	return notes
}
