package tasks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/markdown"
)

// entriesIn reads list items, lines with a box, and the rows of tables.
func entriesIn(blocks []markdown.Block, state State) []found {
	var entries []found
	add := func(task Task, boxed bool) {
		entry := found{task, bareEntry, boxed && state != Done}
		// In a list where only what is done has a mark, the rest is open.
		afterDone := len(entries) > 0 && entries[0].Finished()
		if boxed || task.State != unstated || state != unstated || afterDone {
			entry.sure = marked
		}
		// An empty box under "In progress" or "Blocked" is that, but under "Done" it is still open.
		if task.State == unstated || task.State == Open && state != unstated && state != Done {
			entry.State = state
		}
		entries = append(entries, entry)
	}
	for _, block := range blocks {
		switch lines := firstLines(block); {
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
					state = cmp.Or(stateOfMatch(stateHeading().FindStringSubmatch(fromFirstWord(label))), state)
				}
			}
		case block.Kind == markdown.Item && len(lines) > 0:
			task, boxed := readTitle(titleOf(block.Children[0].Lines))
			inner := entriesIn(block.Children[1:], unstated)
			if !boxed && slices.ContainsFunc(block.Children[1:], hasBox) {
				entries = append(entries, entriesIn(block.Children[1:], cmp.Or(task.State, state))...)
				continue
			}
			if task.read(block.Children); struckWhole(block.Children[0]) {
				task.State = Done
			}
			// The boxes below a task are its checklist.
			task.Criteria = task.Criteria || len(inner) > 0 && slices.ContainsFunc(block.Children[1:], hasBox)
			add(task, boxed)
		}
	}
	return entries
}

func hasBox(block markdown.Block) bool {
	return slices.ContainsFunc(firstLines(block), func(line markdown.Line) bool { return box().MatchString(line.Text) })
}

func struckWhole(block markdown.Block) bool {
	return len(block.Source) > 0 && block.Lines[0].Struck && struckStart().MatchString(block.Source[0].Markup)
}

// titleOf joins the lines that a title was wrapped over, up to its first field.
func titleOf(lines []markdown.Line) string {
	end := slices.IndexFunc(lines[1:], func(line markdown.Line) bool { return field().MatchString(line.Text) })
	if end >= 0 {
		lines = lines[:end+1]
	}
	return markdown.Join(lines).Text
}

// read takes from a task's blocks what they say about it.
func (t *Task) read(blocks []markdown.Block) {
	labelled := false
	var visit func([]markdown.Block)
	visit = func(blocks []markdown.Block) {
		for _, block := range blocks {
			// A label alone is no criterion; what follows it is.
			t.Criteria = t.Criteria || labelled && block.Kind == markdown.Fence
			for _, line := range block.Lines {
				t.Criteria = t.Criteria || labelled && !blank(line.Text) && block.Kind != markdown.Heading && !statusField().MatchString(line.Text)
				labelled = criteriaName().MatchString(line.Text)
				t.absorb(line.Text)
			}
			for _, span := range block.Source {
				t.addPaths(span.Markup)
			}
			visit(block.Children)
		}
	}
	visit(blocks)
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
