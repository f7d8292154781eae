package tasks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/markdown"
)

// itemsIn reads list items, lines with a box, and the rows of tables.
func itemsIn(blocks []markdown.Block, status Status) []candidate {
	var entries []candidate
	add := func(task Task, boxed bool) {
		if explainsSign(task.Title) {
			return
		}
		entry := candidate{task, bareItem, boxed && status != Complete}
		// In a list where only what is done has a mark, the rest is open.
		afterDone := len(entries) > 0 && entries[0].Finished()
		if boxed || task.Status != unstated || status != unstated || afterDone {
			entry.confidence = marked
		}
		// An empty box under "In progress" or "Blocked" is that, but under "Done" it is still open.
		if task.Status == unstated || task.Status == Pending && status != unstated && status != Complete {
			entry.Status = status
		}
		entries = append(entries, entry)
	}
	for _, block := range withoutLegend(blocks) {
		lines := firstLines(block)
		switch {
		case block.Kind == markdown.Table:
			for _, task := range rowsOf(block) {
				add(task, false)
			}
		case block.Kind == markdown.Paragraph:
			for _, line := range lines {
				if task, boxed := readTitle(line.Text); boxed || looseBullet().MatchString(line.Text) {
					task.Paths = pathsIn(line.Text, false)
					add(task, boxed)
				} else if label := strings.TrimRight(line.Text, ":："); label != line.Text || line.Bold == line.Text {
					status = cmp.Or(statusOfHeading(fromFirstWord(label)), status)
				}
			}
		case block.Kind == markdown.Item && len(lines) > 0:
			task, boxed := readTitle(titleOf(block.Children[0].Lines))
			hasBoxes := slices.ContainsFunc(block.Children[1:], hasBox)
			if !boxed && hasBoxes {
				entries = append(entries, itemsIn(block.Children[1:], cmp.Or(task.Status, status))...)
				continue
			}
			task.read(block.Children)
			if struckWhole(block.Children[0]) {
				task.Status = Complete
			}
			// The boxes below a task are its checklist.
			task.Criteria = task.Criteria || hasBoxes && len(itemsIn(block.Children[1:], unstated)) > 0
			add(task, boxed)
		}
	}
	return entries
}

func hasBox(block markdown.Block) bool {
	opensWithBox := func(line markdown.Line) bool { return leadingBox().MatchString(line.Text) }
	return slices.ContainsFunc(firstLines(block), opensWithBox)
}

func struckWhole(block markdown.Block) bool {
	return len(block.Source) > 0 && block.Lines[0].Struck && struckStart().MatchString(block.Source[0].Markup)
}

// titleOf joins the lines that a title was wrapped over, up to its first field.
func titleOf(lines []markdown.Line) string {
	end := slices.IndexFunc(lines[1:], func(line markdown.Line) bool { return labelStart().MatchString(line.Text) })
	if end >= 0 {
		lines = lines[:end+1]
	}
	return markdown.Join(lines).Text
}

// read takes from a task's blocks what they say about it.
func (t *Task) read(blocks []markdown.Block) {
	labelled := false
	for block := range markdown.Walk(blocks) {
		// A label alone is no criterion; what follows it is.
		t.Criteria = t.Criteria || labelled && block.Kind == markdown.Fence
		for _, line := range block.Lines {
			if labelled && block.Kind != markdown.Heading {
				t.Criteria = t.Criteria || !isPlaceholder(line.Text) && !statusField().MatchString(line.Text)
			}
			labelled = criteriaName().MatchString(line.Text)
			t.readLine(line.Text)
		}
		for _, span := range block.Source {
			t.addPaths(span.Markup)
		}
	}
}

func (t *Task) addPaths(markup string) {
	for _, piece := range markdown.Pieces(markup) {
		for _, path := range pathsIn(piece.Text, piece.Code) {
			if !slices.Contains(t.Paths, path) {
				t.Paths = append(t.Paths, path)
			}
		}
	}
}
