package tasks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
)

var bareNumber = words.Pattern(`^\d+(?:\.\d+)?$`)

// record is a row of a table or a JSON object, by names in small letters and without separators.
type record map[string]string

func fieldName(name string) string {
	return strings.NewReplacer(" ", "", "_", "", "-", "", "\t", "").Replace(strings.ToLower(name))
}

// get returns the first of some fields that has a value.
func (f record) get(names string) string {
	for name := range strings.FieldsSeq(names) {
		if value := f[name]; !isPlaceholder(value) {
			return value
		}
	}
	return ""
}

const titleFields = "title task name subject summary content text item action description 标题 任务 名称 事项 描述"

func (f record) todo() Todo {
	task := readTitle(f.get(titleFields))
	status := cmp.Or(f["status"], f["state"], f["状态"])
	if status != "" {
		task.Status = cmp.Or(statusOf(status), Pending)
		task.readLine(status)
	}
	for name := range strings.FieldsSeq("done completed complete finished checked passes isdone iscompleted") {
		value := strings.ToLower(f[name])
		if slices.Contains([]string{"true", "yes", "y", "1", "x"}, value) || statusOf(value) == Complete {
			task.Status = Complete
		}
	}
	task.Criteria = task.Criteria || f.get("teststrategy donecriteria successcriteria expectedoutcome") != ""
	for name, value := range f {
		namesCriteria := criteriaName().MatchString(name) || name == "definitionofdone"
		task.Criteria = task.Criteria || namesCriteria && !isPlaceholder(value)
	}
	task.readLine(f.get("description details notes 描述"))
	task.Reason = cmp.Or(f.get("blockedreason blockreason blocker blockedby 阻塞原因"), task.Reason)
	task.Estimate = cmp.Or(f.get("eta estimate estimatedtime est effort duration 预计 预估"), task.Estimate)
	minutes := f.get("etamin etaminutes estimatemin estimateminutes estimatedminutes")
	hours := f.get("etahours estimatehours estimatedhours")
	switch {
	case bareNumber().MatchString(minutes):
		task.Estimate = minutes + "m"
	case bareNumber().MatchString(hours):
		task.Estimate = hours + "h"
	case bareNumber().MatchString(task.Estimate): // it may be story points
		task.Estimate = ""
	}
	prose := []string{task.Title, f.get("description 描述"), f["details"], f.get("acceptancecriteria acceptance verify")}
	files := f.get("files file paths path artifacts artifact outputs output deliverables deliverable 文件")
	task.Paths = slices.Concat(pathsIn(strings.Join(prose, " "), false), pathsIn(files, true))
	return task
}

// rowsOf reads a table that has a column of tasks.
func rowsOf(table markdown.Block) []Todo {
	var tasks []Todo
	for _, row := range table.Rows[1:] {
		f, struck := record{}, false
		for i, cell := range row[:min(len(row), len(table.Rows[0]))] {
			name := fieldName(table.Rows[0][i].Text)
			f[name] = cell.Text
			struck = struck || cell.Struck && slices.Contains(strings.Fields(titleFields), name)
		}
		// A description alone makes a table one of tasks only beside a status.
		if task := f.todo(); f.get("title task action 任务 事项") != "" || task.Title != "" && task.Status != unstated {
			if struck {
				task.Status = Complete
			}
			tasks = append(tasks, task)
		}
	}
	return tasks
}
