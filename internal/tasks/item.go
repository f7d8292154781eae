package tasks

import (
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
)

var (
	// verifyInLine finds the label where it follows a task's words on the same line.
	verifyInLine = words.Pattern(`(?:[.;,—–]|\s-)\s+([*_]*[Vv]erify[*_]*:)|\s([*_]*Verify[*_]*:)`)
	labelStart   = words.Pattern(`^[\pL ]{1,24}[:：]`)
	dunderFile   = words.Pattern(`(^|[\s/])__(\w+?)__\.`)
	htmlStrike   = words.Pattern(`</?(?:s|del)>`)
)

// item is a list item, a line that is written like one, or a table. Any of them may turn out to be a task.
type item struct {
	// box is nil unless it opens with a checkbox in brackets.
	box *box
	// body is its own blocks. The first of them starts after the box.
	body  []markdown.Block
	below []*item
	// group is the status that a label above it names, as "Blocked:" does.
	group Status
}

// itemsIn returns the items among some blocks, each with those below it.
func itemsIn(blocks []markdown.Block) (items []*item) {
	group, hasMembers := unstated, false
	for _, block := range withLooseItems(withoutLegend(blocks)) {
		var found []*item
		switch block.Kind {
		case markdown.Item:
			found = slices.DeleteFunc(readItem(block), (*item).showsSign)
		case markdown.Indented:
			found = itemsIn(block.Children)
		case markdown.Table:
			found = []*item{{body: []markdown.Block{block}}}
		case markdown.Paragraph:
			// Any other label ends a group that is not open work, unless it only heads the group's first part.
			status, isLabel := statusOfLabel(block.Lines[0])
			if status != unstated || isLabel && hasMembers && group >= Blocked {
				group, hasMembers = status, false
			}
		}
		for _, it := range found {
			it.group = group
		}
		items, hasMembers = append(items, found...), hasMembers || len(found) > 0
	}
	return items
}

// statusOfLabel reads a line that is bold or ends in a colon.
func statusOfLabel(line markdown.Line) (status Status, isLabel bool) {
	label := strings.TrimRight(line.Text, ":：")
	if label == line.Text && line.Bold != line.Text {
		return unstated, false
	}
	return statusOfHeading(label), true
}

// withLooseItems cuts each paragraph into its lines, and makes an item of each that only Markdown takes for prose.
func withLooseItems(blocks []markdown.Block) (cut []markdown.Block) {
	opensItem := func(line markdown.Block) bool {
		sign, _ := cutSign(line.Lines[0].Text)
		return startsWithBox(line) || sign != unstated || looseBullet().MatchString(line.Lines[0].Text)
	}
	for _, block := range blocks {
		if block.Kind == markdown.Paragraph {
			cut = append(cut, looseItems(block, opensItem)...)
		} else {
			cut = append(cut, block)
		}
	}
	return cut
}

// looseItems returns a paragraph's items, and each line outside them as a paragraph of its own.
func looseItems(paragraph markdown.Block, opensItem func(line markdown.Block) bool) (blocks []markdown.Block) {
	opened := 0
	for i := range paragraph.Source {
		line := linesOf(paragraph, i, i+1)
		status, _ := statusOfLabel(line.Lines[0])
		switch last := len(blocks) - 1; {
		case opensItem(line):
			opened = i
			blocks = append(blocks, markdown.Block{Kind: markdown.Item, Children: []markdown.Block{line}})
		case last >= 0 && blocks[last].Kind == markdown.Item && status == unstated:
			// Its title is its first line, and the others are one paragraph below that.
			blocks[last].Children = append(blocks[last].Children[:1], linesOf(paragraph, opened+1, i+1))
		default:
			blocks = append(blocks, line)
		}
	}
	return blocks
}

// linesOf returns a part of a paragraph.
func linesOf(paragraph markdown.Block, from, to int) markdown.Block {
	source := paragraph.Source[from:to:to]
	part := markdown.Block{Line: source[0].Line, Depth: paragraph.Depth, Source: source}
	byNumber := func(line markdown.Line, number int) int { return line.Number - number }
	first, _ := slices.BinarySearchFunc(paragraph.Lines, part.Line, byNumber)
	end, _ := slices.BinarySearchFunc(paragraph.Lines, source[len(source)-1].Line+1, byNumber)
	part.Lines = paragraph.Lines[first:end]
	if first == end { // it lies in a comment or a code span
		part.Lines = []markdown.Line{{Number: part.Line, Text: markdown.Plain(joinLines(source))}}
	}
	return part
}

func startsWithBox(paragraph markdown.Block) bool {
	return len(paragraph.Source) > 0 && isBoxLine(paragraph.Source[0])
}

func isBoxLine(line markdown.Span) bool {
	_, _, found := boxAt(line)
	return found
}

// readItem returns an item, and one more for each later line with a box in its first paragraph.
func readItem(block markdown.Block) []*item {
	if len(block.Children) == 0 || len(block.Children[0].Source) == 0 {
		return itemsIn(block.Children)
	}
	first, rest := block.Children[0], block.Children[1:]
	if at := 1 + slices.IndexFunc(first.Source[1:], isBoxLine); at > 0 {
		block.Children = []markdown.Block{linesOf(first, 0, at)}
		later := looseItems(linesOf(first, at, len(first.Source)), startsWithBox)
		if last := len(later) - 1; last >= 0 && later[last].Kind == markdown.Item {
			later[last].Children, rest = append(later[last].Children, rest...), nil
		}
		return append(readItem(block), itemsIn(append(later, rest...))...)
	}
	b, title, hasBox := boxAt(first.Source[0])
	if !hasBox {
		return []*item{{body: block.Children, below: itemsIn(rest)}}
	}
	own, below := splitItem(block.Children)
	own[0].Source = slices.Concat([]markdown.Span{title}, first.Source[1:])
	return []*item{{box: &b, body: own, below: itemsIn(below)}}
}

// splitItem parts what belongs to an item from the items with boxes below it.
// A box that only gives the command, as in "[ ] Verify: `make`", is no task of its own.
func splitItem(blocks []markdown.Block) (own, below []markdown.Block) {
	// listsCommands is set after a label that leads in to its commands.
	listsCommands := false
	for _, block := range blocks {
		hasBox := block.Kind == markdown.Item && len(block.Children) > 0 && startsWithBox(block.Children[0])
		switch {
		case hasBox && !listsCommands && !givesCommand(block.Children[0]):
			below = append(below, block)
		case block.Kind == markdown.Item, block.Kind == markdown.Indented:
			moreOwn, moreBelow := splitItem(block.Children)
			own, below = append(own, moreOwn...), append(below, moreBelow...)
		case block.Kind != markdown.Comment:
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

// titleMarkup joins the lines that a title was wrapped over, up to its first label.
func titleMarkup(lines []markdown.Span) markdown.Span {
	isLabelled := func(i int) bool {
		if slices.ContainsFunc(fieldsOn(lines[i]), (*field).known) {
			return true
		}
		inCode := lines[i].Markup[0] == '`' || endsInCode(lines[:i]) && strings.Contains(lines[i].Markup, "`")
		return !inCode && labelStart().MatchString(markdown.Plain(lines[i].Markup))
	}
	end := min(1, len(lines))
	for end < len(lines) && !isLabelled(end) {
		end++
	}
	return markdown.Span{Markup: joinLines(lines[:end])}
}

func (it *item) title() string { return plainTitle(titleMarkup(it.body[0].Source)) }

// plainTitle keeps what is struck through, and the underscores of a name such as __init__.py.
func plainTitle(title markdown.Span) string {
	markup := dunderFile().ReplaceAllString(title.Markup, `${1}\_\_${2}\_\_.`)
	return strings.ReplaceAll(markdown.Plain(markup), `\_`, "_")
}

// cutVerify cuts a line before a label "Verify:" that follows other words and leads to code.
func cutVerify(line markdown.Span) (before, verify markdown.Span) {
	if !strings.Contains(line.Markup, "erify") { // the pattern is slow, and most lines have no such label
		return line, markdown.Span{}
	}
	at := verifyInLine().FindStringSubmatchIndex(maskCode(line.Markup))
	if at == nil || !strings.HasPrefix(strings.TrimLeft(line.Markup[at[1]:], "*_ "), "`") {
		return line, markdown.Span{}
	}
	return part(line, 0, at[0]), from(line, max(at[2], at[4]))
}

// fields reads the labels in the item's own blocks, also a "Verify:" that ends a line of prose.
func (it *item) fields() []*field {
	blocks := slices.Clone(it.body)
	for i, block := range it.body {
		blocks[i].Source = slices.Clone(block.Source)
		for k, line := range block.Source {
			// A title such as "Test: `parse` rejects x" is no label.
			isTitle := i == 0 && k == 0 && !givesCommand(block)
			_, verify := cutVerify(line)
			if isTitle || verify.Markup != "" && !slices.ContainsFunc(fieldsOn(line), (*field).known) {
				blocks[i].Source[k] = verify
			}
		}
	}
	return fieldsOf(entriesOf(blocks), false)
}

// struck reports whether the item's title opens struck through, and returns what follows that part.
func (it *item) struck() (after string, isIt bool) {
	markup := htmlStrike().ReplaceAllString(strings.TrimLeft(titleMarkup(it.body[0].Source).Markup, "_"), "~~")
	if !isStruck(markup) {
		return "", false
	}
	return markup[strings.LastIndex(markup, "~~")+len("~~"):], true
}

// said reads the item's box, the remarks in a title, and its lines that open with a status or a reason.
func (it *item) said(title string) Todo {
	sign, rest := cutSign(title)
	if it.box != nil {
		sign, rest = it.box.status, title
	}
	todo := readRemarks(sign, rest)
	todo.readReason(todo.Title)
	for _, block := range it.body {
		for _, line := range block.Lines {
			if startsWith(statusField(), line.Text) || startsWith(reasonField(), line.Text) {
				todo.readStatus(line.Text)
			}
		}
	}
	return todo
}
