package tasks

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

var (
	// toolID is an id as spec-kit, Kiro, OpenSpec and BMAD write it.
	toolID     = words.Pattern(`^(?:T-?\d+|\d+\.\d)`)
	storyTasks = words.Pattern(`(?i)^\W*tasks ?(?:/|&|and) ?sub-?tasks\W*$`)
	kiroTrace  = words.Pattern(`(?m)^\s*- [_*]+Requirements?:`)
	ordinal    = words.Pattern(`(\d+)[.)]\s+$`)
	hiddenBox  = words.Pattern(`(?m)^\s*[-*+] \[.\] `)
	// givenUp is a remark on a ticked task that says it was not done.
	givenUp = words.Pattern(`(?:[(\[—–→]|\s-|^)\s*(?:(?i:skipped|cancell?ed|dropped|deferred|descoped|` +
		`obsolete|superseded|not needed|not applicable|n/a)` +
		`(?:\s*[)\]:;.(—–]| -|$| (?:by|to|as|per|for|because)\b))`)
)

// checklist takes for tasks the items with a box, at any depth.
type checklist struct {
	Plan
	// isKiro is set if "[-]" means in progress, and not cancelled.
	isKiro bool
	// isStory is set for a story of BMAD.
	isStory bool
	// inItems holds each line of text that lies in a task's item, and inToolItems those of
	// an item that has an id, or is a part of another or of a story.
	inItems, inToolItems map[int]bool
	// These count the tasks that are in no other.
	withToolID, withoutToolID int
}

// place is what an item takes from its surroundings.
type place struct {
	// status is that of a heading such as "Blocked" above it.
	status Status
	depth  int
	// inLegend is set under a heading such as "Legend", where only what is clearly work is a task.
	inLegend bool
	// prefix is the number of the task around it, and a dot. siblings counts the tasks so far in that one.
	prefix   string
	siblings *int
}

func readChecklist(document *markdown.Document, sections []*section) *checklist {
	c := &checklist{Plan: Plan{Format: Checkboxes, document: document}}
	c.inItems, c.inToolItems = map[int]bool{}, map[int]bool{}
	c.isKiro = kiroTrace().MatchString(document.Text())
	for block := range markdown.Walk(document.Blocks) {
		if block.Unclosed && hiddenBox().MatchString(block.Code) {
			c.fault = unclosed(block)
		}
	}
	top := place{siblings: new(int)}
	// In a BMAD story, the other boxes are acceptance criteria and the reviewers' checklists.
	if i := slices.IndexFunc(sections, func(s *section) bool { return storyTasks().MatchString(s.text) }); i >= 0 {
		c.isStory = true
		c.readSection(sections[i], top)
		c.isStory = len(c.Tasks) > 0
		c.byTool = c.isStory
	}
	if !c.isStory {
		c.readSection(sections[0], top)
		c.byTool = len(c.Tasks) > 0 && (c.isKiro || c.withToolID > c.withoutToolID || c.withToolID >= 5)
	}
	c.noteStrays(sections)
	return c
}

func (c *checklist) readSection(s *section, at place) {
	if s.heading.Level > 1 {
		at.status = cmp.Or(statusOfHeading(s.text), at.status)
	}
	at.inLegend = at.inLegend || s.isLegend()
	c.readItems(s.items, at)
	for _, child := range s.children {
		c.readSection(child, at)
	}
}

func (c *checklist) readItems(items []*item, around place) {
	for _, it := range items {
		if around.inLegend && !it.isWork() {
			continue
		}
		at := around
		at.status = cmp.Or(it.group, at.status)
		if it.box != nil {
			t := c.taskOf(it, at)
			c.Tasks = append(c.Tasks, t)
			at = place{status: at.status, depth: at.depth + 1, prefix: t.Number + ".", siblings: new(int)}
		}
		c.readItems(it.below, at)
	}
}

func (c *checklist) taskOf(it *item, at place) Task {
	title, _ := cutVerify(titleMarkup(it.body[0].Source))
	t := Task{Line: it.box.Line, boxes: []box{*it.box}, depth: at.depth, body: it.body, label: plainTitle(title)}
	*at.siblings++
	c.name(&t, at)
	for _, block := range it.body {
		for _, line := range block.Source {
			c.inItems[line.Line], c.inToolItems[line.Line] = true, t.HasID || at.depth > 0 || c.isStory
		}
	}
	fields := it.fields()
	t.Command, t.Problem = commandOfItem(fields, it.body)
	c.readStatus(&t, it, at.status)
	t.blockBy(fields)
	return t
}

// name gives a task its own id, the number of its item in an ordered list, or else its place.
func (c *checklist) name(t *Task, at place) {
	own := idOfItem(t.label)
	match := ordinal().FindStringSubmatch(c.document.Source(t.Line)[:t.boxes[0].Column])
	if own.number == "" && match != nil && at.depth == 0 {
		own.number = match[1]
	}
	t.Title, t.HasID = own.title, own.number != ""
	t.Number = cmp.Or(own.number, at.prefix+strconv.Itoa(*at.siblings))
	switch {
	case at.depth > 0, at.inLegend:
	case toolID().MatchString(own.number):
		c.withToolID++
	default:
		c.withoutToolID++
	}
}

// readStatus lets words refine an empty box. Only a tick closes it.
func (c *checklist) readStatus(t *Task, it *item, ofGroup Status) {
	b := &t.boxes[0]
	if c.isKiro && b.status == Cancelled {
		b.status = Active
	}
	t.Status = b.status
	said := it.said(t.Title)
	after, struck := it.struck()
	switch {
	case b.status == Complete && t.Problem != "" && (struck || givenUp().MatchString(t.Title)):
		t.Status = Cancelled
	case b.status != Pending:
	case struck && !isRewording(after):
		t.Status = Cancelled
	case said.Status != Pending && said.Status != Complete:
		t.Status = said.Status
	case ofGroup != unstated && ofGroup != Complete:
		t.Status = ofGroup
	}
	if t.Status == Active {
		t.Status, t.active = Pending, true
	}
	if t.Status == Blocked {
		t.Reason = said.Reason
	}
}

// isRewording tells "~~Use Redis~~ Use Postgres", which is still to do, from "~~Use Redis~~ (too costly)".
func isRewording(afterStrike string) bool {
	rest := strings.TrimLeft(afterStrike, " *_`")
	return rest != "" && fromFirstWord(rest) == rest && statusOf(rest) <= Pending && !givenUp().MatchString(rest)
}

// commandOfItem takes only "Verify" and its like: below an item, "Test" says what to test.
func commandOfItem(fields []*field, own []markdown.Block) (command, problem string) {
	fields = slices.DeleteFunc(slices.Clone(fields), func(f *field) bool { return f.role == testsRole })
	command, problem = commandOf(commandFields(fields))
	if problem == noCommand {
		command, problem = commandOfSteps(own)
	}
	return staysInTree(command, problem)
}

// areGroups reports whether some headings only group a tool's boxes: none is "Task 3", or has
// a status, or a command other than those of the boxes below it.
func (c *checklist) areGroups(sections []*section, headings []Task) bool {
	isOwn := func(f *field) bool { return !c.inToolItems[f.line] }
	for i, s := range sections {
		t := &headings[i]
		hasOwnFields := slices.ContainsFunc(commandFields(s.fields), isOwn)
		// A story always has a status, and only its boxes' commands make its title look like a task.
		if s.isTitle && c.isStory && !hasOwnFields {
			continue
		}
		if s.word == "task" || t.HasStatus() || t.Command != "" && hasOwnFields {
			return false
		}
	}
	return true
}

// noteStrays points at each command that lies in no task's item.
func (c *checklist) noteStrays(sections []*section) {
	for _, s := range sections {
		for block := range markdown.Walk(s.blocks) {
			if block.Kind != markdown.Paragraph || len(c.Tasks) == 0 {
				continue
			}
			for _, f := range fieldsIn(block.Source) {
				if f.role == verifyRole && !c.inItems[f.line] {
					c.note(f.line, "this %s belongs to no task, so it is not run; indent it below its item", f.name)
				}
			}
		}
	}
}

func unclosed(block markdown.Block) error {
	const format = "the fence or comment that opens on line %d is never closed, and may hide tasks"
	return &preflight.Error{Message: fmt.Sprintf(format, block.Line), Hint: "close it"}
}
