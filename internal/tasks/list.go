package tasks

import (
	"cmp"
	"slices"

	"github.com/preflight/preflight/internal/markdown"
)

// List is tasks in the order of their file.
type List []Todo

// List returns what is to be done. For a planning tool's file these are the plan's tasks.
// Any other may be looser, and since nothing is run or rewritten, a list differs from them in these points:
//
//   - A bullet, a row, a JSON record or a heading is a task if nothing in the file is more clearly one.
//   - The boxes below a task are its checklist, not tasks of their own.
//   - A status is taken as it is said: "archived" is complete, [-] is cancelled on a heading too,
//     and work in progress is [Active]. See [mark.said] and [mark.swept].
//   - What is struck through is complete, and so is an empty box above "Status: done".
func (p *Plan) List() (List, error) {
	switch {
	case p.byTool && p.fault == nil:
		list := make(List, len(p.Tasks))
		for i := range p.Tasks {
			list[i] = p.Tasks[i].todo()
		}
		return list, nil
	case p.Format == Taskmaster:
		return recordsIn([]byte(p.document.Text()))
	}
	swept := map[int]*Task{}
	for i := range p.headings {
		swept[p.headings[i].Line] = &p.headings[i]
	}
	return mostConfident(p.root.candidates(unstated, swept)), nil
}

// First returns the first task with one of some statuses, or nil.
func (l List) First(statuses ...Status) *Todo {
	if i := slices.IndexFunc(l, func(t Todo) bool { return slices.Contains(statuses, t.Status) }); i >= 0 {
		return &l[i]
	}
	return nil
}

// Next returns the first open task, or the first blocked one if only such are left.
func (l List) Next() *Todo { return cmp.Or(l.First(Pending, Active), l.First(Blocked)) }

func (t *Task) todo() Todo {
	todo := readTitle(t.label)
	todo.Title, todo.Reason = cmp.Or(todo.Title, t.Name()), cmp.Or(t.Reason, todo.Reason)
	todo.add(t.listed)
	todo.read(t.blocks())
	todo.addPaths(t.label)
	if t.Format == Checkboxes {
		for _, subtask := range t.Subtasks {
			todo.addStep(subtask.todo())
		}
	}
	todo.Criteria = todo.Criteria || t.hasCriteria || t.Command != "" || len(t.Subtasks)+len(t.boxes) > 1
	todo.Status = t.Status
	if t.active && t.Status == Pending {
		todo.Status = Active
	}
	return todo
}

// todo takes the items below for the item's checklist.
func (it *item) todo() Todo {
	todo := it.said(it.title())
	todo.read(it.body)
	if _, struck := it.struck(); struck {
		todo.Status = Complete
	}
	opensWithBox := func(block markdown.Block) bool {
		return slices.ContainsFunc(firstLines(block), func(line markdown.Line) bool { return isBoxText(line.Text) })
	}
	todo.Criteria = todo.Criteria || slices.ContainsFunc(it.body[1:], opensWithBox)
	// Without a box, all that is below an item is in its body.
	if it.box != nil {
		for _, step := range it.below {
			todo.addStep(step.todo())
		}
	}
	return todo
}

func (t *Todo) addStep(step Todo) {
	t.Criteria, t.Estimate = true, cmp.Or(t.Estimate, step.Estimate)
	t.add(step.Paths)
}

func (it *item) isTable() bool { return it.body[0].Kind == markdown.Table }

// headsTasks reports whether an item has a sign right below it, or a box at any depth.
func (it *item) headsTasks() bool {
	return it.hasBox() || slices.ContainsFunc(it.below, func(sub *item) bool { return isBoxText(sub.title()) })
}

func (it *item) hasBox() bool { return it.box != nil || slices.ContainsFunc(it.below, (*item).hasBox) }

// confidence says how clearly something is a task. A file's tasks are its most confident candidates.
type confidence int

const (
	bareHeading confidence = iota
	bareItem
	marked
)

// candidate is a heading, an item or a row that may be a task.
type candidate struct {
	Todo
	confidence confidence
	// setsStyle is set if the way it is marked shows how the file writes its open tasks.
	setsStyle bool
}

func (c candidate) isMarked() bool { return c.confidence == marked }

func mostConfident(entries []candidate) List {
	highest := bareHeading
	for _, entry := range entries {
		if entry.setsStyle || entry.confidence == marked && !entry.Finished() || entry.confidence == bareItem {
			highest = max(highest, entry.confidence)
		}
	}
	if highest == bareHeading && slices.ContainsFunc(entries, candidate.isMarked) {
		highest = marked
	}
	var list List
	for _, entry := range entries {
		entry.Status = cmp.Or(entry.Status, Pending)
		if entry.confidence >= highest && !isPlaceholder(entry.Title) {
			list = append(list, entry.Todo)
		}
	}
	return list
}

// candidatesAmong reads some items, whose tasks have the status given unless they name another.
func candidatesAmong(items []*item, around Status) (entries []candidate) {
	add := func(todo Todo, status Status) {
		entry := candidate{todo, bareItem, todo.hasSign && status != Complete}
		// In a list where only what is done has a mark, the rest is open.
		afterDone := len(entries) > 0 && entries[0].Finished()
		if todo.Status != unstated || status != unstated || afterDone {
			entry.confidence = marked
		}
		// An empty box under "In progress" or "Blocked" is that, but under "Done" it is still open.
		if todo.Status == unstated || todo.Status == Pending && status != unstated && status != Complete {
			entry.Status = status
		}
		if !explainsSign(todo.Title) {
			entries = append(entries, entry)
		}
	}
	for _, it := range items {
		status := cmp.Or(it.group, around)
		switch said := it.said(it.title()); {
		case it.isTable():
			for _, row := range rowsOf(it.body[0]) {
				add(row, status)
			}
		case !said.hasSign && it.headsTasks():
			entries = append(entries, candidatesAmong(it.below, cmp.Or(said.Status, status))...)
		default:
			add(it.todo(), status)
		}
	}
	return entries
}

// candidates reads a section, whose tasks have the status given unless they name another.
// swept holds, by line, the headings that a sweep can take for tasks.
func (s *section) candidates(status Status, swept map[int]*Task) []candidate {
	isLegend := s.isLegend() && !slices.ContainsFunc(s.items, (*item).isWork)
	if isLegend || s.heading.Level > 1 && notTasks().MatchString(fromFirstWord(s.text)) {
		return nil
	}
	todo, named := readTitle(s.text), statusOfHeading(s.text)
	if markdown.Join(s.heading.Lines).Struck {
		todo.Status = Complete
	}
	// "Open tasks" as the file's title does not make every bullet in it one.
	if inner := cmp.Or(named, todo.Status); inner != unstated && (inner != Pending || s.heading.Level > 1) {
		status = inner
	}
	var below []candidate
	for _, child := range s.children {
		if !child.isCriteria() {
			below = append(below, child.candidates(status, swept)...)
		}
	}
	own := candidatesAmong(s.items, status)
	switch {
	case named != unstated:
	case s.isTodo(todo, own, below):
		todo.read(s.all())
		if t := swept[s.heading.Line]; t != nil && (t.status != nil || todo.Status == unstated) {
			todo.Status = cmp.Or(t.mark.said(), todo.Status)
		}
		todo.Status = cmp.Or(todo.Status, s.statusOfBoxes(), status)
		return []candidate{{todo, marked, status != Complete}}
	case len(own)+len(below) == 0 && s.heading.Level > 1:
		todo.read(s.blocks)
		todo.Status = cmp.Or(todo.Status, status)
		return []candidate{{Todo: todo}}
	}
	return append(own, below...)
}

// isTodo tells a heading that is a task from one that only groups tasks.
func (s *section) isTodo(todo Todo, own, below []candidate) bool {
	hasCriteria := slices.ContainsFunc(s.children, (*section).isCriteria)
	status, boxes := false, false
	for _, block := range s.blocks {
		for _, line := range firstLines(block) {
			sign, _ := cutSign(line.Text)
			boxes = boxes || sign != unstated && !hasCriteria
			status = status || sign == unstated && startsWith(statusField(), line.Text)
			hasCriteria = hasCriteria || !boxes && startsWith(criteria(), line.Text)
		}
	}
	numbered := identifier().MatchString(s.text)
	switch {
	case s.heading.Level == 0, s.heading.Level == 1 && !numbered, boxes:
		return false
	case slices.ContainsFunc(below, candidate.isMarked) && !hasCriteria:
		return false
	case status, hasCriteria:
		return true
	}
	hasRows := func(it *item) bool { return it.isTable() && len(rowsOf(it.body[0])) > 0 }
	isGroup := len(own) > 0 && (groupName().MatchString(s.text) || slices.ContainsFunc(s.items, hasRows))
	return (numbered || todo.Status != unstated) && !isGroup
}

func (s *section) isCriteria() bool { return criteriaName().MatchString(s.text) }

// firstLines are the lines of a paragraph, or those that open a list item.
func firstLines(block markdown.Block) []markdown.Line {
	if block.Kind == markdown.Item && len(block.Children) > 0 {
		return block.Children[0].Lines[:min(1, len(block.Children[0].Lines))]
	}
	return block.Lines
}

func (s *section) all() []markdown.Block {
	blocks := append([]markdown.Block{s.heading}, s.blocks...)
	for _, child := range s.children {
		blocks = append(blocks, child.all()...)
	}
	return blocks
}

// statusOfBoxes makes a task done whose criteria are all ticked.
func (s *section) statusOfBoxes() Status {
	status := unstated
	for _, block := range s.all()[1:] {
		for _, line := range firstLines(block) {
			if todo := readTitle(line.Text); todo.hasSign && !todo.Finished() {
				return unstated
			} else if todo.hasSign {
				status = Complete
			}
		}
	}
	return status
}
