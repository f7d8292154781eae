package tasks

import (
	"cmp"
	"slices"

	"github.com/preflight/preflight/internal/markdown"
)

// section is a heading, what stands directly below it, and its sub-headings.
type section struct {
	heading  markdown.Block
	title    string
	blocks   []markdown.Block
	children []*section
}

func outline(blocks []markdown.Block) *section {
	open := []*section{{}}
	for _, block := range blocks {
		switch {
		case block.Kind == markdown.Indented: // a list that is indented by a slip
			open[len(open)-1].blocks = append(open[len(open)-1].blocks, block.Children...)
		case block.Kind != markdown.Heading:
			open[len(open)-1].blocks = append(open[len(open)-1].blocks, block)
		default:
			for open[len(open)-1].heading.Level >= block.Level {
				open = open[:len(open)-1]
			}
			s := &section{heading: block, title: markdown.Join(block.Lines).Text}
			open[len(open)-1].children = append(open[len(open)-1].children, s)
			open = append(open, s)
		}
	}
	return open[0]
}

// sureness says how plainly something is a task. A file's tasks are its surest entries.
type sureness int

const (
	bareHeading sureness = iota
	bareEntry
	marked
)

type found struct {
	Task
	sure sureness
	// telling is set if the way it is marked shows how the file writes its open tasks.
	telling bool
}

func parseMarkdown(document *markdown.Document) List {
	entries := outline(document.Blocks).tasks(unstated)
	surest := bareHeading
	for _, entry := range entries {
		if entry.telling || entry.sure == marked && !entry.Finished() || entry.sure == bareEntry {
			surest = max(surest, entry.sure)
		}
	}
	if surest == bareHeading && slices.ContainsFunc(entries, func(entry found) bool { return entry.sure == marked }) {
		surest = marked
	}
	var list List
	for _, entry := range entries {
		if entry.State = cmp.Or(entry.State, Open); entry.sure >= surest && !blank(entry.Title) {
			list = append(list, entry.Task)
		}
	}
	return list
}

// tasks reads a section, whose tasks are in the state given unless they name another.
func (s *section) tasks(state State) []found {
	if notTasks().MatchString(fromFirstWord(s.title)) && s.heading.Level > 1 {
		return nil
	}
	task, _ := readTitle(s.title)
	named := stateOfMatch(stateHeading().FindStringSubmatch(fromFirstWord(s.title)))
	if markdown.Join(s.heading.Lines).Struck {
		task.State = Done
	}
	// "Open tasks" as the file's title does not make every bullet in it one.
	if inner := cmp.Or(named, task.State); inner != unstated && (inner != Open || s.heading.Level > 1) {
		state = inner
	}
	var below []found
	for _, child := range s.children {
		if !criteriaName().MatchString(child.title) {
			below = append(below, child.tasks(state)...)
		}
	}
	own := entriesIn(s.blocks, state)
	if named == unstated && s.isTask(task, own, below) {
		task.read(s.all())
		task.State = cmp.Or(task.State, s.stateOfBoxes(), state)
		return []found{{task, marked, state != Done}}
	}
	if len(own)+len(below) == 0 && s.heading.Level > 1 && named == unstated {
		task.read(s.blocks)
		task.State = cmp.Or(task.State, state)
		return []found{{Task: task}}
	}
	return append(own, below...)
}

// isTask tells a heading that is a task from one that only groups tasks.
func (s *section) isTask(task Task, own, below []found) bool {
	isMarked := func(entry found) bool { return entry.sure == marked }
	status, accepted := false, slices.ContainsFunc(s.children, func(child *section) bool { return criteriaName().MatchString(child.title) })
	boxes := false
	for _, block := range s.blocks {
		for _, line := range firstLines(block) {
			_, boxed := readTitle(line.Text)
			boxes = boxes || boxed && !accepted
			status = status || !boxed && startsWith(statusField().FindStringIndex(line.Text))
			accepted = accepted || !boxes && startsWith(criteria().FindStringIndex(line.Text))
		}
	}
	numbered := identifier().MatchString(s.title)
	switch {
	case s.heading.Level == 0, s.heading.Level == 1 && !numbered, boxes:
		return false
	case slices.ContainsFunc(below, isMarked) && !accepted:
		return false
	case status, accepted:
		return true
	}
	return (numbered || task.State != unstated) && (len(own) == 0 || !groupName().MatchString(s.title) && !slices.ContainsFunc(s.blocks, isTaskTable))
}

func startsWith(match []int) bool { return match != nil && match[0] == 0 }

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

// stateOfBoxes makes a task done whose criteria are all ticked.
func (s *section) stateOfBoxes() State {
	state := unstated
	for _, block := range s.all()[1:] {
		for _, line := range firstLines(block) {
			if task, boxed := readTitle(line.Text); boxed && !task.Finished() {
				return unstated
			} else if boxed {
				state = Done
			}
		}
	}
	return state
}
