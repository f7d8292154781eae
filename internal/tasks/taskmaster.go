package tasks

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

var opensObject = words.Pattern(`^\s*\{\s*["}]`)

// isJSON reports whether a plan is read as JSON.
func isJSON(data []byte) bool {
	const enough = 1 << 10
	return opensObject().Match(textfile.Decode(data[:min(len(data), enough)]))
}

// taskmaster reads a tasks.json.
type taskmaster struct {
	*Plan
	// starts holds the offset of each line.
	starts []int
}

// readTaskmaster reads {"tasks": [...]}, or one such object for each tag.
func (p *Plan) readTaskmaster() error {
	p.Format = Taskmaster
	text := []byte(p.document.Text())
	r := taskmaster{Plan: p, starts: []int{0}}
	for i, c := range text {
		if c == '\n' {
			r.starts = append(r.starts, i+1)
		}
	}
	values, err := jsonValues(text)
	if err == nil && (len(values) != 1 || values[0].kind != '{') {
		err = errors.New("it is not one JSON object")
	}
	if err != nil {
		return &preflight.Error{Message: err.Error(), Hint: "fix the JSON"}
	}
	for _, member := range values[0].children {
		switch member.name {
		case "tasks":
			r.readTasks(member, "", 0)
		case "master":
			r.readTasks(member.member("tasks"), "", 0)
		default:
			r.readTasks(member.member("tasks"), markdown.Squeeze(member.name)+"/", 0)
		}
	}
	return nil
}

func (r taskmaster) position(offset int) markdown.Position {
	line, _ := slices.BinarySearch(r.starts, offset+1)
	return markdown.Position{Line: line, Column: offset - r.starts[line-1]}
}

func (r taskmaster) readTasks(list node, prefix string, depth int) {
	for i, item := range list.children {
		title := markdown.Squeeze(item.member("title").text())
		if title == "" && !item.has("id") {
			continue
		}
		id := markdown.Squeeze(item.member("id").text())
		t := Task{Title: title, label: title, Status: Pending, HasID: id != "", depth: depth}
		t.Line = r.position(item.offset).Line
		t.Number = prefix + strings.TrimPrefix(cmp.Or(id, strconv.Itoa(i+1)), prefix)
		r.readStatus(&t, item.member("status"))
		// Taskmaster appends a log of the work to the details.
		details, _, _ := strings.Cut(item.member("details").text(), "<info added on")
		t.notes = item.member("description").text() + "\n\n" + details
		strategy := item.member("testStrategy").text()
		t.hasCriteria = !isPlaceholder(strategy)
		t.Command, t.Problem = commandOfText(strategy)
		hasLinks := item.has("subtasks") && item.has("dependencies")
		r.byTool = r.byTool || item.has("testStrategy") || hasLinks
		r.Tasks = append(r.Tasks, t)
		if depth < maxNesting {
			r.readTasks(item.member("subtasks"), t.Number+".", depth+1)
		}
	}
}

func (r taskmaster) readStatus(t *Task, value node) {
	if value.kind != '"' {
		return
	}
	text := strings.TrimRight(string(value.literal[1:len(value.literal)-1]), " .")
	span := markdown.Span{Position: r.position(value.offset + 1), Markup: text}
	word := from(span, len(text)-len(strings.TrimLeft(text, " ")))
	t.mark = &mark{rest: word}
	if status, match := statusIn(statusWord(), word.Markup); match == word.Markup && status != unstated {
		t.mark = &mark{status: status, word: word}
		t.Status, t.active = t.mark.swept(), status == Active
	}
}
