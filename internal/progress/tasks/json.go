package tasks

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// parseJSON reads a list of tasks, an object that holds such lists, or one task to a line.
func parseJSON(text []byte) (List, error) {
	var list List
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; {
		var value json.RawMessage
		err := decoder.Decode(&value)
		if errors.Is(err, io.EOF) {
			return list, nil
		}
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, fmt.Errorf("line %d is not JSON: %w", 1+bytes.Count(text[:min(int(syntax.Offset), len(text))], []byte("\n")), err)
		} else if err != nil {
			return nil, fmt.Errorf("its JSON is cut short: %w", err)
		}
		more, known := tasksIn(value, unstated, 0)
		if !known {
			return nil, errors.New(`it holds no list of tasks, such as {"tasks": [{"title": "...", "status": "open"}]}`)
		}
		list = append(list, more...)
	}
}

// maxNesting is how far below the top a list of tasks is looked for.
const maxNesting = 4

func tasksIn(value json.RawMessage, state State, depth int) (list List, known bool) {
	var items []json.RawMessage
	if depth > maxNesting || string(value) == "null" {
		return nil, false
	}
	if json.Unmarshal(value, &items) == nil {
		for _, item := range items {
			more, ok := tasksIn(item, state, depth+1)
			if item[0] == '"' {
				task, _ := readTitle(flatten(item))
				task.State, task.Paths = cmp.Or(task.State, state, Open), pathsIn(task.Title, false)
				more, ok = List{task}, true
			}
			list, known = append(list, more...), known || ok
		}
		return slices.DeleteFunc(list, func(task Task) bool { return task.Title == "" }), known || len(items) == 0
	}
	members := membersOf(value)
	f := fields{}
	for _, member := range members {
		name := fieldName(member.name)
		inner := stateOfMatch(stateHeading().FindStringSubmatch(strings.ReplaceAll(strings.TrimSpace(member.name), "_", " ")))
		holdsTasks := slices.Contains(strings.Fields("tasks opentasks todos items stories userstories features phases 任务列表"), name)
		if holdsTasks || inner != unstated && member.value[0] == '[' {
			more, ok := tasksIn(member.value, cmp.Or(inner, state), depth+1)
			list, known = append(list, more...), known || ok
		}
		f[name] = flatten(member.value)
	}
	if known {
		return list, true
	}
	if task := f.task(); task.Title != "" {
		task.State = cmp.Or(task.State, state, Open)
		return List{task}, true
	}
	// Tasks by their ids, or a wrapper around the list.
	for _, member := range members {
		if member.value[0] == '{' {
			more, ok := tasksIn(member.value, state, depth+1)
			list, known = append(list, more...), known || ok
		}
	}
	return list, known || string(value) == "{}"
}

type member struct {
	name  string
	value json.RawMessage
}

// membersOf lists an object's members in their order, which a map would lose.
func membersOf(object json.RawMessage) []member {
	decoder := json.NewDecoder(bytes.NewReader(object))
	if token, _ := decoder.Token(); token != json.Delim('{') {
		return nil
	}
	var members []member
	for decoder.More() {
		token, err := decoder.Token()
		name, _ := token.(string)
		var value json.RawMessage
		if err != nil || decoder.Decode(&value) != nil {
			break
		}
		members = append(members, member{name, value})
	}
	return members
}

// flatten writes any value as one line of text.
func flatten(value json.RawMessage) string {
	var decoded any
	_ = json.Unmarshal(value, &decoded)
	var parts []string
	var visit func(any)
	visit = func(value any) {
		switch value := value.(type) {
		case nil:
		case []any:
			for _, item := range value {
				visit(item)
			}
		case map[string]any:
			for _, name := range slices.Sorted(maps.Keys(value)) {
				visit(value[name])
			}
		default:
			parts = append(parts, strings.Join(strings.Fields(fmt.Sprint(value)), " "))
		}
	}
	visit(decoded)
	return strings.Join(parts, "; ")
}
