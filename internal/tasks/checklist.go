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
	// verifyInLine finds the label where it follows a task's words on the same line.
	verifyInLine = words.Pattern(`(?:[.;,—–]|\s-)\s+([*_]*[Vv]erify[*_]*:)|\s([*_]*Verify[*_]*:)`)
	// givenUp is a remark on a ticked task that says it was not done.
	givenUp = words.Pattern(`(?:[(\[—–→]|\s-|^)\s*(?:(?i:skipped|cancell?ed|dropped|deferred|descoped|` +
		`obsolete|superseded|not needed|not applicable|n/a)` +
		`(?:\s*[)\]:;.(—–]| -|$| (?:by|to|as|per|for|because)\b))`)
)

// checklist is a document read as checkbox tasks.
type checklist struct {
	Plan
	// isKiro is set if "[-]" means in progress, and not cancelled.
	isKiro bool
	// isStory is set for a story of BMAD.
	isStory bool
	// inItems holds each line of text that lies in a task's item, and inToolItems those of
	// an item that has an id, or is a part of another or of a story.
	inItems, inToolItems map[int]bool
	// topLevel counts the tasks that are in no other, and withToolID those of them that have a tool's id.
	topLevel, withToolID int
	// fault is set if the text may hide tasks.
	fault error
}

// place is what an item takes from its surroundings.
type place struct {
	// status is that of a heading such as "Blocked" above it.
	status Status
	depth  int
	// prefix is the number of the task around it, and a dot. siblings counts the tasks so far in that one.
	prefix   string
	siblings *int
}

func readChecklist(document *markdown.Document) *checklist {
	c := &checklist{Plan: Plan{Format: Checkboxes, document: document}}
	c.inItems, c.inToolItems = map[int]bool{}, map[int]bool{}
	c.isKiro = kiroTrace().MatchString(document.Text())
	for block := range markdown.Walk(document.Blocks) {
		if block.Unclosed && hiddenBox().MatchString(block.Code) {
			c.fault = unclosed(block)
		}
	}
	sections := outline(document.Blocks)
	top := place{siblings: &c.topLevel}
	// In a BMAD story, the other boxes are acceptance criteria and the reviewers' checklists.
	if i := slices.IndexFunc(sections, func(s *section) bool { return storyTasks().MatchString(s.text) }); i >= 0 {
		c.isStory = true
		c.readSection(sections[i], top)
		c.isStory = len(c.Tasks) > 0
		c.byTool = c.isStory
	}
	if !c.isStory {
		c.readSection(sections[0], top)
		c.byTool = len(c.Tasks) > 0 && (c.isKiro || 2*c.withToolID > c.topLevel || c.withToolID >= 5)
	}
	c.noteStrays(sections)
	return c
}

func (c *checklist) readSection(s *section, at place) {
	if legendName().MatchString(s.text) && s.heading.Level > 1 {
		return
	}
	if status := statusOfHeading(fromFirstWord(s.text)); status != unstated && s.heading.Level > 1 {
		at.status = status
	}
	c.readBlocks(s.blocks, at)
	for _, child := range s.children {
		c.readSection(child, at)
	}
}

func (c *checklist) readBlocks(blocks []markdown.Block, at place) {
	for _, block := range withoutLegend(blocks) {
		switch {
		case isBoxItem(block):
			c.readItem(block, at)
		case block.Kind == markdown.Item, block.Kind == markdown.Indented:
			c.readBlocks(block.Children, at)
		case block.Kind == markdown.Paragraph:
			c.readBlocks(looseItems(block), at)
		}
	}
}

func isBoxItem(block markdown.Block) bool {
	if block.Kind != markdown.Item || len(block.Children) == 0 || len(block.Children[0].Source) == 0 {
		return false
	}
	_, _, found := boxAt(block.Children[0].Source[0])
	return found
}

// looseItems makes an item of each line with a box that Markdown takes for prose, such as "-[ ] x".
func looseItems(paragraph markdown.Block) []markdown.Block {
	var items []markdown.Block
	for _, line := range paragraph.Source {
		if _, _, found := boxAt(line); found {
			text := markdown.Block{Line: line.Line, Depth: paragraph.Depth}
			item := markdown.Block{Kind: markdown.Item, Line: line.Line, Children: []markdown.Block{text}}
			items = append(items, item)
		}
		if len(items) > 0 {
			text := &items[len(items)-1].Children[0]
			text.Source = append(text.Source, line)
			text.Lines = append(text.Lines, markdown.Line{Number: line.Line, Text: markdown.Plain(line.Markup)})
		}
	}
	return items
}

// splitItem parts what belongs to an item from the items with boxes below it.
// A box that only gives the command, as in "[ ] Verify: `make`", is no task of its own.
func splitItem(blocks []markdown.Block) (own, below []markdown.Block) {
	// listsCommands is set after a label that leads in to its commands.
	listsCommands := false
	for _, block := range blocks {
		switch {
		case isBoxItem(block) && !listsCommands && !givesCommand(block.Children[0]):
			below = append(below, block)
		case block.Kind == markdown.Item, block.Kind == markdown.Indented:
			moreOwn, moreBelow := splitItem(block.Children)
			own, below = append(own, moreOwn...), append(below, moreBelow...)
		case block.Kind != markdown.Comment && block.Kind != markdown.Quote:
			listsCommands = len(block.Source) > 0 && leadsToCommands(block.Source[len(block.Source)-1])
			own = append(own, block)
		}
	}
	return own, below
}

func givesCommand(paragraph markdown.Block) bool {
	fields := fieldsOn(paragraph.Source[0])
	return len(fields) > 0 && fields[0].role == verifyRole && strings.HasPrefix(fields[0].markup(), "`")
}

func leadsToCommands(line markdown.Span) bool {
	fields := fieldsOn(line)
	return len(fields) == 1 && fields[0].role == verifyRole && len(fields[0].value) == 0 &&
		!strings.HasPrefix(line.Markup, "[")
}

func (c *checklist) readItem(item markdown.Block, at place) {
	first := item.Children[0]
	// Lines with boxes that follow each other in one paragraph are tasks of their own.
	if loose := looseItems(first); len(loose) > 1 {
		last := &loose[len(loose)-1]
		last.Children = append(last.Children, item.Children[1:]...)
		c.readBlocks(loose, at)
		return
	}
	own, below := splitItem(item.Children)
	b, rest, _ := boxAt(first.Source[0])
	own[0].Source = slices.Concat([]markdown.Span{rest}, first.Source[1:])
	t := Task{Line: first.Line, boxes: []box{b}, depth: at.depth, body: own}
	t.label = titleOfItem(own[0].Source)
	if len(item.Children) == 1 && (t.label == "" || explainsSign(t.label)) {
		return
	}
	*at.siblings++
	c.name(&t, at)
	for _, block := range own {
		for _, line := range block.Source {
			c.inItems[line.Line], c.inToolItems[line.Line] = true, t.HasID || at.depth > 0 || c.isStory
		}
	}
	fields := fieldsOfItem(own)
	t.Command, t.Problem = commandOfItem(fields, own)
	c.readStatus(&t, at.status)
	t.blockBy(fields)
	c.Tasks = append(c.Tasks, t)
	c.readBlocks(below, place{status: at.status, depth: at.depth + 1, prefix: t.Number + ".", siblings: new(int)})
}

// titleOfItem joins the lines that a title was wrapped over, up to its first label. It keeps what is struck through.
func titleOfItem(lines []markdown.Span) string {
	var title []string
	for i, line := range lines {
		if i > 0 && len(fieldsOn(line)) > 0 {
			break
		}
		before, _ := cutVerify(line)
		title = append(title, before.Markup)
	}
	// A name such as __init__.py is not meant to be bold.
	markup := dunderFile().ReplaceAllString(strings.Join(title, " "), "${1}\\_\\_${2}\\_\\_.")
	return strings.ReplaceAll(markdown.Plain(markup), `\_`, "_")
}

var dunderFile = words.Pattern(`(^|[\s/])__(\w+?)__\.`)

// cutVerify cuts a line before a label "Verify:" that follows other words and leads to code.
func cutVerify(line markdown.Span) (before, verify markdown.Span) {
	at := verifyInLine().FindStringSubmatchIndex(maskCode(line.Markup))
	if at == nil || !strings.HasPrefix(strings.TrimLeft(line.Markup[at[1]:], "*_ "), "`") {
		return line, markdown.Span{}
	}
	return part(line, 0, at[0]), from(line, max(at[2], at[4]))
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
	if at.depth == 0 && toolID().MatchString(own.number) {
		c.withToolID++
	}
}

// readStatus lets words refine an empty box. Only a tick closes it.
func (c *checklist) readStatus(t *Task, ofSection Status) {
	b := &t.boxes[0]
	if c.isKiro && b.status == Cancelled {
		b.status = Active
	}
	t.Status = b.status
	// A label such as "Done:" would be no tick, so what is said counts only if it leaves the task undone.
	said, _ := readTitle(t.Title)
	for _, block := range t.body {
		for _, line := range block.Lines {
			if startsWith(statusField().FindStringIndex(line.Text)) ||
				startsWith(reasonField().FindStringIndex(line.Text)) {
				said.readLine(line.Text)
			}
		}
	}
	struck := isStruck(t.body[0].Source[0].Markup)
	switch {
	case b.status == Complete && t.Problem != "" && (struck || givenUp().MatchString(t.Title)):
		t.Status = Cancelled
	case b.status != Pending:
	case struck:
		t.Status = Cancelled
	case said.Status != unstated && said.Status != Complete:
		t.Status = said.Status
	case ofSection != unstated && ofSection != Complete:
		t.Status = ofSection
	}
	if t.Status == Active {
		t.Status, t.active = Pending, true
	}
	if t.Status == Blocked {
		t.Reason = said.Reason
	}
}

// fieldsOfItem reads the labels in an item's own blocks.
func fieldsOfItem(own []markdown.Block) []*field {
	blocks := slices.Clone(own)
	lines := slices.Clone(blocks[0].Source)
	// A title such as "Test: `parse` rejects x" is no label.
	_, verify := cutVerify(lines[0])
	if !givesCommand(blocks[0]) {
		lines[0] = verify
	}
	blocks[0].Source = lines
	var s section
	s.gatherFields(entriesOf(blocks), false)
	return s.fields
}

// commandOfItem takes only "Verify" and its like: below an item, "Test" says what to test.
func commandOfItem(fields []*field, own []markdown.Block) (command, problem string) {
	s := section{fields: slices.DeleteFunc(slices.Clone(fields), func(f *field) bool { return f.role == testsRole })}
	command, problem = commandOf(s.commandFields())
	if problem == noCommand {
		command, problem = commandOfSteps(own)
	}
	return staysInTree(command, problem)
}

// areGroups reports whether some headings only group a tool's boxes: none is "Task 3", or has
// a status, or a command other than those of the boxes below it.
func (c *checklist) areGroups(sections []*section, headings []Task) bool {
	for i, s := range sections {
		t := &headings[i]
		hasOwnFields := slices.ContainsFunc(s.commandFields(), func(f *field) bool { return !c.inToolItems[f.line] })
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
