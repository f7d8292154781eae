package tasks

import (
	"cmp"
	"slices"
	"strings"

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

// entriesIn reads list items, lines with a box, and the rows of tables.
func entriesIn(blocks []markdown.Block, state State) []found {
	var entries []found
	add := func(task Task, boxed bool) {
		entry := found{task, bareEntry, boxed && state != Done}
		// In a list where only what is done has a mark, the rest is open.
		afterDone := len(entries) > 0 && entries[0].Finished()
		if boxed || task.State != unstated || state != unstated || afterDone {
			entry.sure = marked
		}
		// An empty box under "In progress" or "Blocked" is that, but under "Done" it is still open.
		if task.State == unstated || task.State == Open && state != unstated && state != Done {
			entry.State = state
		}
		entries = append(entries, entry)
	}
	for _, block := range blocks {
		switch lines := firstLines(block); {
		case block.Kind == markdown.Table:
			for _, task := range rowsOf(block) {
				add(task, false)
			}
		case block.Kind == markdown.Paragraph:
			for _, line := range lines {
				if task, boxed := readTitle(line.Text); boxed || looseBullet().MatchString(line.Text) {
					task.Paths = pathsIn(line.Text, false)
					add(task, boxed)
				} else if label := strings.TrimRight(line.Text, ":："); label != line.Text || line.Bold == line.Text {
					state = cmp.Or(stateOfMatch(stateHeading().FindStringSubmatch(fromFirstWord(label))), state)
				}
			}
		case block.Kind == markdown.Item && len(lines) > 0:
			task, boxed := readTitle(titleOf(block.Children[0].Lines))
			inner := entriesIn(block.Children[1:], unstated)
			if !boxed && slices.ContainsFunc(block.Children[1:], hasBox) {
				entries = append(entries, entriesIn(block.Children[1:], cmp.Or(task.State, state))...)
				continue
			}
			if task.read(block.Children); struckWhole(block.Children[0]) {
				task.State = Done
			}
			// The boxes below a task are its checklist.
			task.Criteria = task.Criteria || len(inner) > 0 && slices.ContainsFunc(block.Children[1:], hasBox)
			add(task, boxed)
		}
	}
	return entries
}

func hasBox(block markdown.Block) bool {
	return slices.ContainsFunc(firstLines(block), func(line markdown.Line) bool { return box().MatchString(line.Text) })
}

func struckWhole(block markdown.Block) bool {
	return len(block.Source) > 0 && block.Lines[0].Struck && struckStart().MatchString(block.Source[0].Markup)
}

// titleOf joins the lines that a title was wrapped over, up to its first field.
func titleOf(lines []markdown.Line) string {
	end := slices.IndexFunc(lines[1:], func(line markdown.Line) bool { return field().MatchString(line.Text) })
	if end >= 0 {
		lines = lines[:end+1]
	}
	return markdown.Join(lines).Text
}

// read takes from a task's blocks what they say about it.
func (t *Task) read(blocks []markdown.Block) {
	labelled := false
	var visit func([]markdown.Block)
	visit = func(blocks []markdown.Block) {
		for _, block := range blocks {
			// A label alone is no criterion; what follows it is.
			t.Criteria = t.Criteria || labelled && block.Kind == markdown.Fence
			for _, line := range block.Lines {
				t.Criteria = t.Criteria || labelled && !blank(line.Text) && block.Kind != markdown.Heading && !statusField().MatchString(line.Text)
				labelled = criteriaName().MatchString(line.Text)
				t.absorb(line.Text)
			}
			for _, span := range block.Source {
				t.addPaths(span.Markup)
			}
			visit(block.Children)
		}
	}
	visit(blocks)
}

func (t *Task) addPaths(markup string) {
	for _, piece := range markdown.Pieces(markup) {
		for _, path := range pathsIn(piece.Text, piece.Code) {
			if !slices.Contains(t.Paths, path) {
				t.Paths = append(t.Paths, path)
			}
		}
	}
}
