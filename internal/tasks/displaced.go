package tasks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
)

// displace keeps the boxes that would be tasks, were the plan's headings not.
func (c *checklist) displace(p *Plan) {
	c.link()
	p.aside = &c.Plan
	var keys []string
	headings := indexHeadings(p.Tasks)
	for i := range c.Tasks {
		box := &c.Tasks[i]
		hasID := c.isStory || box.HasID && (c.byTool || toolID().MatchString(box.Number) && box.Number[0] == 'T')
		// A heading takes the commands of the boxes below it, but without a status no hook would run them.
		above := headings.byLine[box.Line]
		hasCommand := box.Command != "" && (above == nil || !above.HasStatus())
		if !hasID && !hasCommand || headings.cover(box) {
			continue
		}
		box.Displaced = true
		if headings.byNumber[strings.ToLower(box.Number)] != nil {
			box.Key += "@box"
		}
		p.Displaced, keys = append(p.Displaced, box), append(keys, box.Key)
	}
	if len(keys) > 0 {
		const format = "the checkboxes are not taken for tasks, since headings such as that of task %s are; " +
			"sweep leaves out %s"
		p.Unread = fmt.Sprintf(format, p.Tasks[0].Number, words.List(keys))
	}
	if len(keys) > 0 && !c.byTool && !slices.ContainsFunc(p.Tasks, func(t Task) bool { return t.HasStatus() }) {
		p.Unread += "; boxes with ids such as T001 would be the tasks"
	}
}

// headingIndex finds the tasks of a plan of headings.
type headingIndex struct {
	byLine   map[int]*Task
	byNumber map[string]*Task
}

func indexHeadings(list []Task) headingIndex {
	x := headingIndex{byLine: map[int]*Task{}, byNumber: map[string]*Task{}}
	for i := range list {
		x.byNumber[strings.ToLower(list[i].Number)] = &list[i]
		for block := range markdown.Walk(list[i].body) {
			for _, line := range block.Source {
				x.byLine[line.Line] = &list[i]
			}
		}
	}
	return x
}

// cover reports whether a box only repeats a heading, as in a summary, or is a step of the one above it.
func (x headingIndex) cover(item *Task) bool {
	twin := x.byNumber[strings.ToLower(item.Number)]
	if twin != nil && (strings.EqualFold(twin.Title, item.Title) || item.HasID && toolID().MatchString(item.Number)) {
		return true
	}
	above := x.byLine[item.Line]
	if above == nil {
		return false
	}
	isStatus := slices.ContainsFunc(above.boxes, func(b box) bool { return b.Line == item.Line })
	return isStatus || above.Runs() && strings.HasPrefix(item.Number, above.Number+".")
}
