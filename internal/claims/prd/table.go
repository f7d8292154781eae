package prd

import (
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
)

var (
	idHeader        = words.Pattern(`(?i)^(?:#|no\.?|n[or°º]\.?|№|ref\.?|key|ac|sc|(?:\w+ )?(?:id|#))$`)
	criterionHeader = words.Pattern(`(?i)^(?:(?:success|acceptance) )?criteri(?:on|a)$`)
	subjectHeader   = words.Pattern(`(?i)\b(?:criteri(?:on|a)|metrics?|kpis?|indicator|requirement|description|` +
		`statement|outcome|scenario|condition)\b`)
	targetHeader = words.Pattern(`(?i)\b(?:targets?|threshold|expected|goal|` +
		`pass(?:es)? (?:if|when|condition|criteria))\b`)
	remarkHeader = words.Pattern(`(?i)\b(?:status|state|priority|owner|notes?|comments?|evidence|baseline|` +
		`current|actual|done|met|verif\w+|validation|measured|measurement|method|how|source|type|category|area|date)\b`)
	listNumber = words.Pattern(`^#?[\d.]*$`)
)

// columns says where a table keeps what.
type columns struct {
	id   int // -1 if there is none
	text []int
	join string
}

// tableNodes makes an item of each row.
func tableNodes(rows [][]markdown.Line) []*node {
	header, body := rows[0], rows[1:]
	if isCriterionID(readMarks(header[0]).id) {
		header, body = make([]markdown.Line, len(header)), rows
	}
	layout := findColumns(header, body)
	var nodes []*node
	for _, row := range body {
		if n := layout.read(row); n.id != "" || n.text != "" {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// looseRows reads a paragraph that is the rest of a table, cut off by an empty line or a comment.
func looseRows(lines []markdown.Line) []*node {
	var nodes []*node
	for i, line := range lines {
		cells := strings.Split(strings.Trim(line.Text, "| "), " | ")
		if !strings.HasPrefix(line.Text, "|") || line.Code {
			return nil
		}
		// A delimiter row that does not fit its header makes no table either.
		if isDelimiter(line) || i+1 < len(lines) && isDelimiter(lines[i+1]) {
			continue
		}
		if listNumber().MatchString(cells[0]) {
			cells = cells[1:]
		}
		line.Text, line.Bold = strings.Join(cells, ": "), ""
		nodes = append(nodes, newNode(item, line))
	}
	return nodes
}

func isDelimiter(line markdown.Line) bool { return strings.Trim(line.Text, "|-: ") == "" }

func findColumns(header []markdown.Line, body [][]markdown.Line) columns {
	c := columns{id: -1, join: ": "}
	var worded, stepped []int
	for i, cell := range header {
		ids, words := 0, 0
		for _, row := range body {
			if m := cellMarks(row[i]); m.id != "" && m.text == "" {
				ids++
			} else if !listNumber().MatchString(m.text) || i > 0 && m.text != "" {
				words++
			}
		}
		namedIDs := idHeader().MatchString(cell.Text) && (ids > 0 || words > 0 && len(header) > 1 && isTerse(body, i))
		switch {
		case c.id < 0 && (namedIDs || ids > words && len(worded) == 0):
			c.id = i
		case words > 0 && stepWord(cell.Text) != "":
			stepped = append(stepped, i)
		case words > 0:
			worded = append(worded, i)
		}
	}
	find := func(test func(string) bool) []int {
		return slices.DeleteFunc(slices.Clone(worded), func(i int) bool { return !test(header[i].Text) })
	}
	subjects := append(find(criterionHeader().MatchString), find(subjectHeader().MatchString)...)
	targets := find(targetHeader().MatchString)
	others := find(func(name string) bool { return !remarkHeader().MatchString(name) })
	switch {
	case len(subjects) > 0:
		// In "Criterion | Description" the first is only a name.
		c.text = slices.DeleteFunc(worded, func(i int) bool {
			describes := slices.Contains(subjects, i) && slices.Contains(others, i)
			return i != subjects[0] && !describes && !slices.Contains(targets, i)
		})
		targetFirst := len(targets) > 0 && c.text[0] == targets[0]
		if targetFirst && !strings.EqualFold(header[targets[0]].Text, "goal") {
			c.text = append(c.text[1:], targets[0])
		}
	case len(stepped) > 0:
		c.text = slices.Sorted(slices.Values(slices.Concat(others, stepped)))
		c.join = "; "
	case len(others) > 1 || len(others) == 1 && others[0] == worded[0]:
		c.text = others
	default:
		c.text = worded
	}
	return c
}

// isTerse reports whether no cell of a column has more than one word.
func isTerse(body [][]markdown.Line, column int) bool {
	return !slices.ContainsFunc(body, func(row []markdown.Line) bool { return strings.Contains(row[column].Text, " ") })
}

// cellMarks reads a cell, whose border sets an ID off as a colon would.
func cellMarks(cell markdown.Line) marks {
	if !strings.Contains(cell.Text, " ") {
		cell.Bold = cell.Text
	}
	return readMarks(cell)
}

func (c columns) read(row []markdown.Line) *node {
	var texts []string
	for _, i := range c.text {
		if strings.Trim(row[i].Text, "-–— ") != "" {
			texts = append(texts, strings.TrimRight(row[i].Text, ":："))
		}
	}
	line := markdown.Join(row)
	n := &node{kind: item, line: line.Number, struck: line.Struck}
	if len(texts) == 0 {
		// The row does not follow the header, so take all that it has.
		n.marks = readMarks(markdown.Line{Text: strings.Join(strings.Fields(line.Text), " ")})
		if listNumber().MatchString(n.text) || strings.Trim(n.text, "-–— ") == "" {
			n.text = ""
		}
		return n
	}
	if len(texts) > 1 && c.join == ": " {
		texts = []string{texts[0] + ": " + strings.Join(texts[1:], "; ")}
	}
	n.marks = readMarks(markdown.Line{Text: strings.Join(texts, c.join)})
	if c.id >= 0 && !listNumber().MatchString(row[c.id].Text) {
		m := cellMarks(row[c.id])
		n.text = join(": ", n.id, n.text)
		n.id = m.id
		if m.id == "" && !strings.Contains(m.text, " ") {
			n.id = strings.Trim(m.text, "-–—")
		} else {
			n.text = join(": ", m.text, n.text)
		}
	}
	return n
}
