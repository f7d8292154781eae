package tasks

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/scan"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// Format is the way in which a plan marks its tasks.
type Format uint8

// The formats. Spec-kit, Kiro, OpenSpec and BMAD write Checkboxes, and superpowers Headings.
const (
	Headings Format = iota
	Checkboxes
	GSD
	Taskmaster
)

// Plan is a parsed plan.
type Plan struct {
	Format Format
	Tasks  []Task
	// Displaced are the boxes with an id or a command in a plan whose tasks are its headings.
	Displaced []*Task
	// Unread says which boxes a sweep leaves out, if any.
	Unread string
	// Notes say what looked like a task or a command, and was not taken for one.
	Notes []preflight.Finding

	document *markdown.Document
	// root is the outline of a Markdown file, and headings are those of its headings that could be swept.
	root     *section
	headings []Task
	// fault is set if the text may hide tasks, or is not in its format.
	fault error
	// byTool is set if it is laid out as one of the planning tools does it.
	byTool bool
	// aside is the file read the other way: as boxes if its headings are the tasks, and else as headings.
	aside *Plan
	// isAside is set in that one.
	isAside bool
}

// ParsePlan reads a plan as docs/plans.md describes, and refuses one that may hide tasks.
// Every error is a [*preflight.Error].
func ParsePlan(data []byte) (*Plan, error) {
	p, err := read(data, isJSON(data))
	if err != nil {
		return nil, &preflight.Error{Message: err.Error(), Hint: "save the plan as UTF-8"}
	}
	if p.fault != nil {
		return nil, p.fault
	}
	return p, nil
}

var opensJSON = words.Pattern(`^\s*(?:\{\s*["}]|\[\s*(?:\{|"|\]\s*$))`)

// Read is [ParsePlan] for a file that is only to be listed. It refuses nothing that is text.
func Read(name string, data []byte) (*Plan, error) {
	text, ok := scan.Decode("tasks.txt", data)
	if !ok {
		return nil, errors.New("it is not text")
	}
	ext := strings.ToLower(path.Ext(name))
	return read(text, ext == ".json" || ext == ".jsonl" || opensJSON().Match(text))
}

func read(data []byte, inJSON bool) (*Plan, error) {
	parse, readTasks := markdown.Parse, (*Plan).readMarkdown
	if inJSON {
		parse, readTasks = markdown.Decode, (*Plan).readTaskmaster
	}
	document, err := parse(data)
	if err != nil {
		return nil, err
	}
	p := &Plan{document: document}
	p.fault = readTasks(p)
	p.link()
	return p, nil
}

// With returns the reading of the file that has a task. Where the plan's own lacks
// it, that may be the one with a displaced box, or with a heading that groups boxes.
func (p *Plan) With(name string) *Plan {
	if _, err := p.Find(name); err == nil || p.aside == nil {
		return p
	}
	if t, err := p.aside.Find(name); err != nil || t.Format == Checkboxes && !t.Displaced {
		return p
	}
	p.aside.isAside = true
	return p.aside
}

// readMarkdown decides the format. Headings that state a status or a command are the tasks, whatever
// else the file holds: users rely on that reading. Otherwise they give way only to a tool's tasks.
func (p *Plan) readMarkdown() error {
	all := readOutline(p.document.Blocks)
	sections, err := p.readHeadings()
	p.root, p.headings = all[0], p.Tasks
	isStated := slices.ContainsFunc(p.Tasks, func(t Task) bool { return t.HasStatus() || t.Command != "" })
	if !isStated && hasTaskElement(p.document.Blocks) {
		p.giveWayTo(Plan{document: p.document})
		return p.readGSD()
	}
	if err != nil {
		return err
	}
	list := readChecklist(p.document, all)
	if len(sections) == 0 && len(list.Tasks) == 0 {
		return list.fault
	}
	if len(sections) == 0 || list.byTool && list.areGroups(sections, p.Tasks) {
		p.giveWayTo(list.Plan)
		return list.fault
	}
	for i, s := range sections {
		if !isStated {
			p.readSteps(s, &p.Tasks[i])
		} else if p.Unread == "" && hasUnreadSteps(s, &p.Tasks[i]) {
			p.Unread = fmt.Sprintf(unreadSteps, p.Tasks[i].Number)
		}
	}
	list.displace(p)
	return nil
}

// giveWayTo replaces a plan of headings, whose tasks can still be named.
func (p *Plan) giveWayTo(other Plan) {
	headings := *p
	headings.link()
	*p = other
	p.aside, p.root, p.headings = &headings, headings.root, headings.headings
}

// readHeadings returns the section of each task that it finds.
func (p *Plan) readHeadings() ([]*section, error) {
	blocks, err := flatten(nil, p.document.Blocks)
	if err != nil {
		return nil, err
	}
	all := outline(blocks)
	for i, s := range all {
		s.readFields(i == len(all)-1)
	}
	sections := p.tasksOf(all[0])
	for i, s := range sections {
		task := s.task()
		task.HasID = task.Number != ""
		task.Number = cmp.Or(task.Number, strconv.Itoa(i+1))
		p.noteSecondStatus(s, &task)
		p.Tasks = append(p.Tasks, task)
	}
	return sections, nil
}

// link gives each task its key, and tells it of the others.
func (p *Plan) link() {
	count, seen := map[string]int{}, map[string]int{}
	for i := range p.Tasks {
		count[strings.ToLower(p.Tasks[i].Number)]++
	}
	var around []*Task
	for i := range p.Tasks {
		task := &p.Tasks[i]
		task.Format, task.ownCommand, task.ownStatus = p.Format, task.Command, task.Status
		task.before, task.all = p.Tasks[:i], p.Tasks
		task.Key = task.Number
		number := strings.ToLower(task.Number)
		seen[number]++
		if count[number] > 1 {
			task.Key += "@" + strconv.Itoa(seen[number])
		}
		around = around[:task.depth]
		if task.depth > 0 {
			parent := around[task.depth-1]
			parent.Subtasks = append(parent.Subtasks, task)
		}
		around = append(around, task)
	}
}

func (p *Plan) note(line int, format string, args ...any) {
	p.Notes = append(p.Notes, preflight.Finding{Line: line, Message: fmt.Sprintf(format, args...)})
}

// Find returns the task that the user names by its number or key.
func (p *Plan) Find(name string) (*Task, error) {
	number := strings.Trim(name, " []#.")
	if id := idOf(number); id.word != "" {
		number = id.number
	}
	var keys, candidates []string
	for i := range p.Tasks {
		task := &p.Tasks[i]
		if strings.EqualFold(task.Key, number) {
			return task, nil
		}
		keys = append(keys, task.Key)
		if strings.EqualFold(task.Number, number) {
			candidates = append(candidates, fmt.Sprintf("%s (line %d)", task.Key, task.Line))
		}
	}
	if len(candidates) > 0 {
		message := fmt.Sprintf("%d tasks have the number %s", len(candidates), number)
		return nil, &preflight.Error{Message: message, Hint: "name one of " + words.List(candidates)}
	}
	return nil, &preflight.Error{Message: fmt.Sprintf("there is no task %q", name), Hint: words.Suggest("", keys)}
}
