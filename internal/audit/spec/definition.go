package spec

import (
	"bytes"
	"strings"

	"github.com/preflight/preflight/internal/audit/english"
	"github.com/preflight/preflight/internal/claims/prd"
	"github.com/preflight/preflight/internal/tasks"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/internal/words"
)

// Definition is a passage that gives an id its meaning: a heading, or a row or item that starts with it.
type Definition struct {
	ID      ID
	Title   string
	Passage *Passage
	// Retired is set if it is superseded, deprecated or struck through.
	Retired bool
	// Named is set if Title is the name of this one id, and not words about it, as in "F6 test cases".
	Named bool
}

var (
	beforeID = words.Pattern(`^(?:(?:- )?(?:\[[^\]]{1,12}\]\*? )+|[^\pL\d]*)(?:\d+(?:\.\d+)*[.)]? )?` +
		`(?:(?i:feature|(?:user )?journey|test(?: case)?|requirement|criterion):? )?[\[(]?$`)
	betweenIDs  = words.Pattern(`^ ?(?:[/+,&]|and|, and) ?$`)
	afterID     = words.Pattern(`^[\])]?(?: \([^()]*\))?(?: ?[:：—]| [-–·|](?: |$)|[.)] ) ?`)
	titleHeader = words.Pattern(`(?i)^(?:name|title|` +
		`(?:user )?(?:journey|feature|story|test|requirement)(?: case| name)?)$`)
	taskNumber = words.Pattern(`^(?:\[.\]\*? )?(?:Task )?(\d[\w.]*?)[.:]? `)
	startsAnew = words.Pattern(`^ [\[A-Z]`)
	checkbox   = words.Pattern(`^\[.\]`)
	listNumber = words.Pattern(`^(\d{1,3})[.)] `)
	// bugClause starts a paragraph of Kiro's bugfix.md.
	bugClause = words.Pattern(`^(\d+\.\d+) (?:WHEN|IF|WHILE|WHERE|THE) `)
	idHeader  = words.Pattern(`(?i)^(?:#|no\.?|(?:\w+ )?id)$`)
)

// Definitions returns a document's definitions in order.
func (d *Document) Definitions() []Definition {
	var all []Definition
	for _, p := range d.Passages {
		all = append(all, p.Defines()...)
	}
	return all
}

// readNumbers takes the tasks from the reader of plans, and the numbers of criteria from the reader of PRDs.
// A document that one of them refuses has none of its kind.
func (d *Document) readNumbers(data []byte) {
	if d.Role != Tasks && d.Role != Requirements {
		return
	}
	onLine := map[int]*Passage{}
	for _, p := range d.Passages {
		onLine[p.Line] = p
		p.Task = d.Role == Tasks && p.Form == Item && checkbox().MatchString(p.Text)
		if match := bugClause().FindStringSubmatch(p.Text); match != nil && d.Role == Requirements {
			p.number = ID("Requirement " + match[1])
		}
	}
	if d.Role == Tasks {
		if plan, err := tasks.ParsePlan(data); err == nil {
			markTasks(plan, onLine)
		}
	}
	if !bytes.Contains(bytes.ToLower(textfile.Decode(data)), []byte("acceptance criteria")) {
		return
	}
	read, err := prd.Read(data, "Acceptance Criteria")
	if err != nil {
		return
	}
	for _, criterion := range read.Criteria {
		p := onLine[criterion.Line]
		if p == nil || p.Task || p.Form != Item {
			continue
		}
		// A story's criterion may lead a list of its details.
		for d.Role == Tasks && p.Lead != nil && p.Lead.Form == Item && !p.Lead.Task {
			p = p.Lead
		}
		ordinal := listNumber().FindStringSubmatch(d.Markdown.Source(p.Line))
		switch {
		case criterion.Alias != "" && english.IsDigit(criterion.Alias[0]):
			p.number = ID("Requirement " + criterion.Alias)
		case d.Role == Tasks && ordinal != nil:
			p.number = ID("AC " + ordinal[1])
		}
	}
}

func markTasks(plan *tasks.Plan, onLine map[int]*Passage) {
	for i := range plan.Tasks {
		task := &plan.Tasks[i]
		p := onLine[task.Line]
		if p == nil {
			continue
		}
		p.Task = true
		if match := taskNumber().FindStringSubmatch(p.Text); task.HasID && match != nil && match[1] == task.Number {
			p.number = ID("Task " + task.Number)
		}
	}
}

// Defines returns the ids that a passage starts with, if it goes on to say what they are, or else its number in a list.
func (p *Passage) Defines() []Definition {
	text := p.Standing()
	if p.Form == Code || text == "" {
		return nil
	}
	if all := p.written(text); all != nil || p.number == "" {
		return all
	}
	return []Definition{{p.number, text, p, p.Retired(), false}}
}

func (p *Passage) written(text string) []Definition {
	cell := 0
	if p.Form == Row {
		for i := range min(len(p.Header), len(p.Cells)) {
			if idHeader().MatchString(p.Header[i].Text) && idAt(p.Cells[i].Text) != "" {
				cell = i
				break
			}
		}
		text = WithoutDenied(p.Cells[cell].Text)
	}
	ids, rest := leadingIDs(text)
	separator := ""
	if len(ids) > 0 {
		separator = afterID().FindString(rest)
	}
	title, named := strings.TrimSpace(rest[len(separator):]), separator != ""
	switch {
	case len(ids) > 0 && Continues(rest):
		return nil
	case len(ids) > 0 && p.Task && strings.HasPrefix(rest, ")"):
		// A task that starts with what it serves: "(AC: 1) Add the form".
		return nil
	case len(ids) == 0 && p.Form == Heading && p.number == "":
		ids, title = trailingID(text)
	case len(ids) == 0:
	case p.Form == Row && title == "":
		title, named = p.titleCell(cell)
	case p.Form == Item && p.Document.Role == Tasks && ids[0].Family() == "T" && startsAnew().MatchString(rest):
		// A task that has lost its box.
	case named || p.Task || p.Form == Heading || p.Form == Row:
	case strings.HasPrefix(rest, ", ") && strings.HasSuffix(p.Bold, ":"):
		// A label with a name in it: "**FR-1, Search:** ...".
		title, named = rest[len(", "):], true
	case len(p.Bold) < len(text)-len(rest) || p.Form == Prose && len(p.Bold) == len(text)-len(rest):
		// A sentence that starts with an id, such as "F1 needs a login".
		return nil
	}
	if len(ids) == 0 {
		return nil
	}
	// An id whose whole meaning was denied has none left.
	title = WithoutDenied(title)
	all := make([]Definition, len(ids))
	retired := p.Retired() || title == "" && strings.Contains(p.Text, DenialMark)
	for i, id := range ids {
		all[i] = Definition{id, title, p, retired, named && len(ids) == 1}
	}
	return all
}

func leadingIDs(text string) (ids []ID, rest string) {
	const reach = 200
	end := 0
	if !strings.ContainsAny(text[:min(len(text), 50)], "0123456789") {
		return nil, text
	}
	for i, mention := range References(text[:min(len(text), reach)]) {
		gap := text[end:mention.From]
		if i == 0 && gap != "" && !beforeID().MatchString(gap) || i > 0 && !betweenIDs().MatchString(gap) {
			break
		}
		ids = append(ids, mention.IDs...)
		end = mention.To
	}
	return ids, text[end:]
}

// trailingID reads a heading such as "Export (F3)".
func trailingID(text string) (ids []ID, title string) {
	title, rest, _ := strings.Cut(text, " (")
	if id := idAt(rest); id != "" && rest == string(id)+")" {
		return []ID{id}, title
	}
	return nil, ""
}

// titleCell finds an id's name in its row. The column "Component" beside F1 holds no name of F1.
func (p *Passage) titleCell(idCell int) (title string, named bool) {
	next := idCell + 1
	if idCell > 0 && next == len(p.Cells) {
		next = idCell - 1
	}
	if next >= min(len(p.Header), len(p.Cells)) {
		return "", false
	}
	title = p.Cells[next].Text
	return title, idAt(title) == "" && titleHeader().MatchString(p.Header[next].Text)
}
