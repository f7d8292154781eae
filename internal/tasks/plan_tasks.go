package tasks

import (
	"slices"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
)

var (
	// proseTitle names the sections that are about the work, and no part of it.
	proseTitle = words.Pattern(`(?i)^(?:(?:current|executive|project|document|overall|plan) )?(?:overview|summary|` +
		`introduction|background|context|` +
		`purpose|goals?|non-goals|scope|status|progress|risks?|notes?|references?|appendix|glossary|open questions|` +
		`assumptions|changelog)$`)
	taskList = words.Pattern(`(?i)^(?:\w+ )?(?:tasks|steps|task list|task breakdown|work items)$`)
)

// tasksOf returns the sections that are tasks, in the order of the file.
func (p *Plan) tasksOf(root *section) []*section {
	if top := root.children; len(top) > 0 && top[0].heading.Level == 1 {
		top[0].isTitle = !slices.ContainsFunc(top[1:], func(s *section) bool { return s.shape() == top[0].shape() })
	}
	tasks := p.resolve(root)
	for _, s := range tasks {
		s.isTaken = true
	}
	p.noteOrphans(root)
	slices.SortStableFunc(tasks, func(a, b *section) int { return a.heading.Line - b.heading.Line })
	return tasks
}

// resolve finds the tasks in a section. What stands under a sub-heading that is no task becomes the section's own.
func (p *Plan) resolve(s *section) []*section {
	var inner, others []*section
	series := map[string]bool{}
	for _, child := range s.children {
		found := p.resolve(child)
		inner = append(inner, found...)
		switch {
		case len(found) == 0:
			others = append(others, child)
		case slices.Contains(found, child):
			series[child.shape()] = true
		default:
			p.noteOrphans(child)
		}
	}
	for _, child := range others {
		if series[child.shape()] && p.belongs(child, s) {
			inner = append(inner, child)
		} else {
			s.fields = append(s.fields, child.fields...)
		}
	}
	if s.absorbs(inner) {
		for _, part := range inner {
			s.fields = append(s.fields, part.fields...)
		}
		return []*section{s}
	}
	if s.isTask(len(inner) > 0) {
		return append(inner, s)
	}
	return inner
}

// belongs reports whether a section with no command is a task, as its neighbours of the same shape are.
func (p *Plan) belongs(s, parent *section) bool {
	switch {
	case proseTitle().MatchString(s.title):
		return false
	case s.number == "":
		return s.hasStatus()
	case s.shape() != "1" || s.statusField() != nil || taskList().MatchString(parent.title):
		return true
	}
	const format = "%q is not taken for a task, since it has neither a status nor a command"
	p.note(s.heading.Line, format, s.number+". "+s.title)
	return false
}

// absorbs reports whether what looked like tasks are the steps or the details of this one.
func (s *section) absorbs(inner []*section) bool {
	if s.number == "" || s.isTitle || len(inner) == 0 {
		return false
	}
	if s.statusField() == nil {
		hasOneDetail := len(inner) == 1 && inner[0].number == ""
		return hasOneDetail && (s.word == "" || s.word == "task") && !taskList().MatchString(s.title)
	}
	return !slices.ContainsFunc(inner, func(part *section) bool {
		return part.statusField() != nil || part.word == "task" && len(commandFields(s.fields)) == 0
	})
}

func (s *section) isTask(isGroup bool) bool {
	fields := commandFields(s.fields)
	verified := len(fields) > 0
	// Prose about tests does not make a task.
	if verified && fields[0].role != verifyRole && s.statusField() == nil {
		command, _ := commandOf(fields)
		verified = command != ""
	}
	switch {
	case s.number == "":
		return !s.isTitle && !isGroup && verified && s.statusField() != nil && !proseTitle().MatchString(s.title)
	case s.isTitle:
		return !isGroup && verified
	case isGroup:
		return verified && s.statusField() != nil
	}
	return verified || s.word == "task" || s.hasStatus() && !proseTitle().MatchString(s.title)
}

func (p *Plan) noteOrphans(s *section) {
	for _, f := range s.fields {
		if f.role == verifyRole {
			p.note(f.line, "this %s belongs to no task, so it is not run", f.name)
		}
	}
}

// noteSecondStatus points at what is often a task whose heading is malformed.
func (p *Plan) noteSecondStatus(s *section, t *Task) {
	for _, f := range s.fields {
		if f.role == statusRole && f != t.status && len(f.value) > 0 && readMark(f.value[0]).known() {
			const format = "this is a second status under task %s, and is ignored; a task needs a heading of its own"
			p.note(f.line, format, t.Number)
			return
		}
	}
}

func (s *section) statusField() *field {
	for _, f := range s.fields {
		if f.role == statusRole {
			return f
		}
	}
	return nil
}

func (s *section) statusMark() *mark {
	f := s.statusField()
	switch {
	case f == nil:
		return s.mark
	case len(f.value) > 0:
		if m := readMark(f.value[0]); !m.isUnclear() {
			return m
		}
		return &mark{rest: f.value[0]}
	case len(f.after) > 0 && len(f.after[0].fields) == 0 && len(f.after[0].Source) > 0:
		if m := readMark(f.after[0].Source[0]); m.known() {
			return m
		}
	}
	return &mark{}
}

func (s *section) hasStatus() bool {
	m := s.statusMark()
	return m.known() || m != nil && m.status == Complete
}

// ownBlocks are those below a heading, but for the tasks among its sub-headings.
func (s *section) ownBlocks() []markdown.Block {
	blocks := slices.Clip(s.blocks)
	for _, child := range s.children {
		if !child.isTaken {
			blocks = append(append(blocks, child.heading), child.ownBlocks()...)
		}
	}
	return blocks
}

func (s *section) task() Task {
	t := Task{Number: s.number, Title: s.title, Line: s.heading.Line, label: s.text, body: s.ownBlocks()}
	t.mark, t.status = s.statusMark(), s.statusField()
	t.Status = t.mark.swept()
	t.Command, t.Problem = commandOf(commandFields(s.fields))
	if t.Status != Blocked {
		return t
	}
	for _, f := range s.fields {
		if f.role == reasonRole && len(f.value) > 0 {
			t.reasons = append(t.reasons, f)
		}
	}
	_, t.Reason = t.inlineReason()
	if t.Reason == "" && len(t.reasons) > 0 {
		t.Reason = markdown.Plain(t.reasons[0].markup())
	}
	return t
}
