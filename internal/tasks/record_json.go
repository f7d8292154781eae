package tasks

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

// recordsIn reads a list of tasks, an object that holds such lists, or one task to a line.
func recordsIn(text []byte) (list List, err error) {
	values, err := jsonValues(text)
	for _, value := range values {
		more, known := tasksIn(value, unstated, 0)
		if !known {
			return nil, errors.New(`it holds no list of tasks, such as {"tasks": [{"title": "...", "status": "open"}]}`)
		}
		list = append(list, more...)
	}
	return list, err
}

// listFields are the names of the members that hold tasks.
const listFields = "tasks opentasks todos items stories userstories features phases 任务列表"

func tasksIn(value node, status Status, depth int) (list List, known bool) {
	if depth > maxNesting || value.kind == 'n' {
		return nil, false
	}
	descend := func(inner node, status Status) {
		more, ok := tasksIn(inner, status, depth+1)
		list = append(list, more...)
		known = known || ok
	}
	members := value.children
	if value.kind == '[' {
		for _, item := range members {
			if item.kind != '"' {
				descend(item, status)
				continue
			}
			task := readTitle(item.oneLine())
			task.Status = cmp.Or(task.Status, status, Pending)
			task.Paths = pathsIn(task.Title, false)
			list = append(list, task)
			known = true
		}
		return slices.DeleteFunc(list, func(task Todo) bool { return task.Title == "" }), known || len(members) == 0
	}
	f := record{}
	for _, member := range members {
		name := fieldName(member.name)
		inner := statusOfHeading(strings.ReplaceAll(strings.TrimSpace(member.name), "_", " "))
		holdsTasks := slices.Contains(strings.Fields(listFields), name)
		if holdsTasks || inner != unstated && member.kind == '[' {
			descend(member, cmp.Or(inner, status))
		}
		f[name] = member.oneLine()
	}
	if known {
		return list, true
	}
	if task := f.todo(); task.Title != "" {
		task.Status = cmp.Or(task.Status, status, Pending)
		return List{task}, true
	}
	// Tasks by their ids, or a wrapper around the list.
	for _, member := range members {
		if member.kind == '{' {
			descend(member, status)
		}
	}
	return list, known || value.kind == '{' && len(members) == 0
}
