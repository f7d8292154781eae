package tasks

import (
	"bytes"
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/scan"
	"github.com/preflight/preflight/internal/words"
)

// List is tasks in the order of their file.
type List []Task

var opensJSON = words.Pattern(`^\s*(?:\{\s*["}]|\[\s*(?:\{|"|\]\s*$))`)

// ParseList reads a planning tool's file as [ParsePlan] does. In any other it reads
// checkboxes, bullets, tables and headings, or JSON if the name or the text says so.
func ParseList(name string, data []byte) (List, error) {
	text, ok := scan.Decode("tasks.txt", data)
	if !ok {
		return nil, errors.New("it is not text")
	}
	ext := strings.ToLower(path.Ext(name))
	inJSON := ext == ".json" || ext == ".jsonl" || opensJSON().Match(text)
	if plan, err := ParsePlan(text); err == nil && plan.byTool && inJSON == (plan.Format == Taskmaster) {
		return plan.list(), nil
	}
	if inJSON {
		return parseJSON(bytes.TrimSpace(text))
	}
	document, err := markdown.Parse(text)
	if err != nil {
		return nil, err
	}
	return mostConfident(outline(document.Blocks)[0].candidates(unstated)), nil
}

// list adds to a plan's tasks what a list says of each.
func (p *Plan) list() List {
	list := make(List, len(p.Tasks))
	for i := range p.Tasks {
		t := &p.Tasks[i]
		item, _ := readTitle(t.label)
		item.Title, item.Reason = cmp.Or(item.Title, t.Name()), cmp.Or(t.Reason, item.Reason)
		item.Format, item.Paths = t.Format, slices.Clone(t.listed)
		item.read(t.blocks())
		item.addPaths(t.label)
		item.Criteria = item.Criteria || t.Criteria || t.Command != "" || len(t.Subtasks)+len(t.boxes) > 1
		item.Status = t.Status
		if t.active && t.Status == Pending {
			item.Status = Active
		}
		list[i] = item
	}
	return list
}

// First returns the first task with one of some statuses, or nil.
func (l List) First(statuses ...Status) *Task {
	if i := slices.IndexFunc(l, func(t Task) bool { return slices.Contains(statuses, t.Status) }); i >= 0 {
		return &l[i]
	}
	return nil
}

// Next returns the first open task, or the first blocked one if only such are left.
func (l List) Next() *Task { return cmp.Or(l.First(Pending, Active), l.First(Blocked)) }

// confidence says how clearly something is a task. A file's tasks are its most confident candidates.
type confidence int

const (
	bareHeading confidence = iota
	bareItem
	marked
)

// candidate is a heading, an item or a row that may be a task.
type candidate struct {
	Task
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
			list = append(list, entry.Task)
		}
	}
	return list
}

// candidates reads a section, whose tasks have the status given unless they name another.
func (s *section) candidates(status Status) []candidate {
	if (notTasks().MatchString(fromFirstWord(s.text)) || legendName().MatchString(s.text)) && s.heading.Level > 1 {
		return nil
	}
	task, _ := readTitle(s.text)
	named := statusOfHeading(fromFirstWord(s.text))
	if markdown.Join(s.heading.Lines).Struck {
		task.Status = Complete
	}
	// "Open tasks" as the file's title does not make every bullet in it one.
	if inner := cmp.Or(named, task.Status); inner != unstated && (inner != Pending || s.heading.Level > 1) {
		status = inner
	}
	var below []candidate
	for _, child := range s.children {
		if !child.isCriteria() {
			below = append(below, child.candidates(status)...)
		}
	}
	own := itemsIn(s.blocks, status)
	if named == unstated && s.isListTask(task, own, below) {
		task.read(s.all())
		task.Status = cmp.Or(task.Status, s.statusOfBoxes(), status)
		return []candidate{{task, marked, status != Complete}}
	}
	if len(own)+len(below) == 0 && s.heading.Level > 1 && named == unstated {
		task.read(s.blocks)
		task.Status = cmp.Or(task.Status, status)
		return []candidate{{Task: task}}
	}
	return append(own, below...)
}

// isListTask tells a heading that is a task from one that only groups tasks.
func (s *section) isListTask(task Task, own, below []candidate) bool {
	hasCriteria := slices.ContainsFunc(s.children, (*section).isCriteria)
	status, boxes := false, false
	for _, block := range s.blocks {
		for _, line := range firstLines(block) {
			_, boxed := readTitle(line.Text)
			boxes = boxes || boxed && !hasCriteria
			status = status || !boxed && startsWith(statusField().FindStringIndex(line.Text))
			hasCriteria = hasCriteria || !boxes && startsWith(criteria().FindStringIndex(line.Text))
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
	isGroup := len(own) > 0 && (groupName().MatchString(s.text) || slices.ContainsFunc(s.blocks, isTaskTable))
	return (numbered || task.Status != unstated) && !isGroup
}

func (s *section) isCriteria() bool { return criteriaName().MatchString(s.text) }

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

// statusOfBoxes makes a task done whose criteria are all ticked.
func (s *section) statusOfBoxes() Status {
	status := unstated
	for _, block := range s.all()[1:] {
		for _, line := range firstLines(block) {
			if task, boxed := readTitle(line.Text); boxed && !task.Finished() {
				return unstated
			} else if boxed {
				status = Complete
			}
		}
	}
	return status
}
