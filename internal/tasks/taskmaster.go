package tasks

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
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

// node is a JSON value, and where in the text it starts.
type node struct {
	name   string
	raw    []byte
	offset int
}

// children lists an object's members or a list's items, in their order.
func (n node) children() []node {
	decoder := json.NewDecoder(bytes.NewReader(n.raw))
	opening, _ := decoder.Token()
	var children []node
	for _, holdsMore := opening.(json.Delim); holdsMore && decoder.More(); {
		var child node
		if opening == json.Delim('{') {
			token, _ := decoder.Token()
			child.name, _ = token.(string)
		}
		var raw json.RawMessage
		if decoder.Decode(&raw) != nil {
			break
		}
		child.raw, child.offset = raw, n.offset+int(decoder.InputOffset())-len(raw)
		children = append(children, child)
	}
	return children
}

// members returns an object's members by name. Of two with one name the last counts, as in JavaScript.
func (n node) members() map[string]node {
	members := map[string]node{}
	for _, child := range n.children() {
		members[child.name] = child
	}
	return members
}

// text returns a string or a number, and "" for anything else.
func (n node) text() string {
	var text string
	var number json.Number
	if json.Unmarshal(n.raw, &text) != nil && json.Unmarshal(n.raw, &number) == nil {
		return number.String()
	}
	return text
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
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
		message := fmt.Sprintf("line %d is not JSON: %v", r.position(int(syntax.Offset)-1).Line, syntax)
		return &preflight.Error{Message: message, Hint: "fix the JSON"}
	}
	for _, member := range (node{raw: text}).children() {
		switch member.name {
		case "tasks":
			r.readTasks(member, "", 0)
		case "master":
			r.readTasks(member.members()["tasks"], "", 0)
		default:
			r.readTasks(member.members()["tasks"], markdown.Squeeze(member.name)+"/", 0)
		}
	}
	return nil
}

func (r taskmaster) position(offset int) markdown.Position {
	offset = max(offset, 0)
	line, _ := slices.BinarySearch(r.starts, offset+1)
	return markdown.Position{Line: line, Column: offset - r.starts[line-1]}
}

func (r taskmaster) readTasks(list node, prefix string, depth int) {
	for i, item := range list.children() {
		members := item.members()
		title := markdown.Squeeze(members["title"].text())
		if title == "" && members["id"].raw == nil {
			continue
		}
		id := markdown.Squeeze(members["id"].text())
		t := Task{Title: title, label: title, Line: r.position(item.offset).Line, Status: Pending, HasID: id != "", depth: depth}
		t.Number = prefix + strings.TrimPrefix(cmp.Or(id, strconv.Itoa(i+1)), prefix)
		r.readStatus(&t, members["status"])
		// Taskmaster appends a log of the work to the details.
		details, _, _ := strings.Cut(members["details"].text(), "<info added on")
		t.notes = members["description"].text() + "\n\n" + details
		strategy := members["testStrategy"].text()
		t.Criteria = !isPlaceholder(strategy)
		t.Command, t.Problem = commandOfText(strategy)
		r.byTool = r.byTool || members["testStrategy"].raw != nil || members["subtasks"].raw != nil && members["dependencies"].raw != nil
		r.Tasks = append(r.Tasks, t)
		if depth < maxNesting {
			r.readTasks(members["subtasks"], t.Number+".", depth+1)
		}
	}
}

func (r taskmaster) readStatus(t *Task, value node) {
	if len(value.raw) < 2 || value.raw[0] != '"' {
		return
	}
	text := strings.TrimRight(string(value.raw[1:len(value.raw)-1]), " .")
	word := from(markdown.Span{Position: r.position(value.offset + 1), Markup: text}, len(text)-len(strings.TrimLeft(text, " ")))
	t.mark = &mark{rest: word}
	if status, match := statusIn(statusWord(), word.Markup); match == word.Markup && status != unstated {
		t.Status, t.active = status, status == Active
		if t.active {
			t.Status = Pending
		}
		t.mark = &mark{status: t.Status, word: word}
	}
}
