package prd

import (
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
)

type kind int

const (
	prose   kind = iota
	heading      // owns what follows, up to a heading of its level
	label        // a line that is bold or ends in a colon; owns what follows, up to the next
	field        // "**Name:** text" on a line of its own
	entry        // a line with an ID or a checkbox but no bullet
	item         // of a list, or a table's row
	steps        // of one Given/When/Then scenario
	code
	rule
)

// node is a part of a PRD, with the parts that stand under it.
type node struct {
	marks
	kind     kind
	line     int
	indent   int
	level    int // of a heading
	struck   bool
	quoted   bool
	read     bool // it is the head of a section that was read
	children []*node
}

// name is what a node is called when it heads others.
func (n *node) name() string {
	if name, _ := n.label(); name != "" && n.kind != heading {
		return name
	}
	return trimColon(n.text)
}

// caption is the node's whole line, with its ID.
func (n *node) caption() string { return trimColon(join(": ", n.id, n.text)) }

// walk visits the nodes below n in order, and enters those for which visit returns true.
func (n *node) walk(visit func(*node) bool) {
	for _, child := range n.children {
		if visit(child) {
			child.walk(visit)
		}
	}
}

// has reports whether any node below n passes the test.
func (n *node) has(test func(*node) bool) bool {
	return slices.ContainsFunc(n.children, func(child *node) bool { return test(child) || child.has(test) })
}

// hasList reports whether a list item or an entry is below n.
func (n *node) hasList() bool {
	return n.has(func(c *node) bool { return c.kind == item || c.kind == entry })
}

// join joins the parts that are not empty.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// outline turns blocks into nodes. Only list items have children yet.
func (r *reader) outline(blocks []markdown.Block) []*node {
	var nodes []*node
	for _, b := range blocks {
		if b.Unclosed {
			r.unclosed = b.Line
			r.note(b.Line, "a code fence or comment is never closed, so the rest of the file was not read")
		}
		switch b.Kind {
		case markdown.Heading:
			nodes = append(nodes, headingNodes(b)...)
		case markdown.Paragraph:
			nodes = append(nodes, paragraphNodes(b.Lines)...)
		case markdown.Item:
			nodes = append(nodes, r.itemNodes(b)...)
		case markdown.Table:
			nodes = append(nodes, tableNodes(b.Rows)...)
		case markdown.Quote:
			for _, n := range r.outline(b.Children) {
				n.quoted = true
				nodes = append(nodes, n)
			}
		case markdown.Indented:
			inner := r.outline(b.Children)
			if len(inner) == 0 || inner[0].kind == prose {
				inner = []*node{{kind: code, line: b.Line}}
			}
			nodes = append(nodes, inner...)
		case markdown.Fence:
			nodes = append(nodes, &node{kind: code, line: b.Line})
		case markdown.Rule:
			nodes = append(nodes, &node{kind: rule, line: b.Line})
		}
	}
	return nodes
}

func newNode(k kind, line markdown.Line) *node {
	n := &node{marks: readMarks(line), kind: k, line: line.Number, indent: line.Indent, struck: line.Struck}
	if n.bold == "" {
		n.bold = plainLabel().FindString(n.text)
	}
	return n
}

func headingNodes(b markdown.Block) []*node {
	n := newNode(heading, markdown.Join(b.Lines))
	n.line, n.level = b.Line, b.Level
	if !b.Underlined {
		return []*node{n}
	}
	// A rule straight after a paragraph makes a heading of it, which its author did not mean.
	nodes := paragraphNodes(b.Lines)
	last := len(b.Lines) - 1
	if last > 0 && isCriteriaName(b.Lines[last].Text) {
		n = newNode(heading, b.Lines[last])
		n.level = b.Level
		return append(paragraphNodes(b.Lines[:last]), n)
	}
	if last > 0 || n.marked() || nodes[0].kind == field || strings.HasSuffix(n.text, ".") {
		return append(nodes, &node{kind: rule, line: nodes[len(nodes)-1].line})
	}
	return []*node{n}
}

// paragraphNodes splits a paragraph at each line that starts something, and joins the wrapped ones.
func paragraphNodes(lines []markdown.Line) []*node {
	if nodes := looseRows(lines); nodes != nil {
		return nodes
	}
	var nodes []*node
	for start, end := 0, 1; start < len(lines); start, end = end, end+1 {
		for end < len(lines) && !breaksBetween(lines[start], lines[end-1], lines[end]) {
			end++
		}
		n := newNode(prose, markdown.Join(lines[start:end]))
		name, rest := n.label()
		if tight := tightBullet().FindStringSubmatchIndex(n.text); tight != nil && !n.marked() && !lines[start].Code {
			n.marks = readMarks(markdown.Line{Text: "- " + n.text[tight[2]:]})
		}
		switch {
		case n.id != "" || n.box && n.bold != n.text && !n.bullet:
			n.kind = entry
		case name != "" && rest == "":
			n.kind = label
		case n.bullet:
			n.kind = item
		case name != "":
			n.kind = field
		case endsInColon(n.text) || isScenario(n.text) || isCriteriaName(n.text) && len(strings.Fields(n.text)) < 6:
			n.kind = label
		}
		nodes = append(nodes, n)
	}
	return nodes
}

// breaksBetween reports whether next starts something new, in a run of lines that began with first.
func breaksBetween(first, last, next markdown.Line) bool {
	m := readMarks(next)
	name, rest := m.label()
	switch {
	case m.bullet && !m.marked() && numberedStart().MatchString(next.Text):
		// A wrap may also put "404." or "a)" first.
		introduced := endsInColon(last.Text) || last.Bold == last.Text
		return introduced || readMarks(first).bullet || listOpening().MatchString(next.Text)
	case m.bullet, m.box, m.setOff, isScenario(next.Text) && !startsInLowerCase(next.Text):
		return true
	case m.id != "":
		hasID := isCriterionID(m.id) || readMarks(first).id != ""
		return hasID && !startsInLowerCase(m.text) && first.Indent >= next.Indent
	case tightBullet().MatchString(next.Text) && !next.Code:
		return tightBullet().MatchString(first.Text) || endsInColon(last.Text)
	case stepWord(next.Text) != "" && !startsInLowerCase(next.Text) && (m.bold != "" || stepWord(next.Text) == "given"):
		return true
	case name != "" && (rest != "" || endsInColon(next.Text)):
		return !startsInLowerCase(name) || next.Indent <= first.Indent
	case name != "":
		// Bold words may also be the end of a wrapped sentence.
		return next.Indent <= first.Indent && !strings.HasSuffix(next.Text, ".")
	case plainLabel().MatchString(next.Text) && !startsInLowerCase(next.Text):
		return true
	}
	before := readMarks(last)
	name, rest = before.label()
	afterLabel := first.Number == last.Number && !before.marked() && name != "" && rest == ""
	return afterLabel && (!startsInLowerCase(next.Text) || isCriteriaName(name))
}

var (
	// plainLabel is the one label that counts without being bold.
	plainLabel     = words.Pattern(`(?i)^` + criteriaWords + ` ?[:：]`)
	lowerCaseStart = words.Pattern(`^\p{Ll}`)
	numberedStart  = words.Pattern(`^\(?\w`)
	listOpening    = words.Pattern(`^\(?(?:1\D|a\.)`)
)

func startsInLowerCase(text string) bool { return lowerCaseStart().MatchString(text) }

// itemNodes gives a list item, and after it the lines that Markdown counts to the
// item only because no empty line came first.
func (r *reader) itemNodes(b markdown.Block) []*node {
	inner := r.outline(b.Children)
	if len(inner) == 0 {
		return nil
	}
	head := inner[0]
	if head.kind == code || head.kind == rule || head.kind == item && b.Children[0].Kind != markdown.Paragraph {
		return inner
	}
	end := 1
	for end < len(inner) && (inner[end].indent > b.Indent || inner[end].kind >= item) {
		end++
	}
	head.kind = item
	head.indent = b.Indent
	head.children = nest(inner[1:end])
	return append([]*node{head}, inner[end:]...)
}

// nest puts each node under the heading, label or entry that it follows.
func nest(nodes []*node) []*node {
	root := &node{kind: heading}
	open := []*node{root}
	for _, n := range foldSteps(nodes) {
		for len(open) > 1 && !owns(open[len(open)-1], n) {
			open = open[:len(open)-1]
		}
		parent := open[len(open)-1]
		parent.children = append(parent.children, n)
		if n.kind == heading || n.kind == label || n.kind == entry || n.kind == field {
			open = append(open, n)
		}
	}
	return root.children
}

// owns reports whether n belongs under a parent that is still open.
func owns(parent, n *node) bool {
	switch {
	case parent.kind == heading:
		// "## AC-1" after "## Acceptance Criteria" is a slip of one level.
		return n.kind != heading || n.level > parent.level ||
			n.level == parent.level && isCriterionID(n.id) && isCriteriaName(parent.text)
	case n.kind == heading, n.kind == rule, parent.quoted && !n.quoted:
		return false
	case parent.kind == label && n.kind == label:
		// A label straight after that of the criteria opens the first of its groups.
		grouped := len(parent.children) == 0 || parent.children[0].kind == label
		opensGroup := isScenario(n.text) || grouped && !isAside(n.name())
		return opensGroup && isCriteriaName(parent.name()) && !isCriteriaName(n.name())
	case parent.kind == label && isAside(parent.name()):
		// An aside is one paragraph or one list, and the criteria may go on after it.
		inAside := len(parent.children) == 0 || n.kind == item && parent.children[0].kind == item
		return inAside && n.kind != entry && n.kind != field && !isCriterionID(n.id)
	case parent.kind == label:
		if n.kind != field || isScenario(n.text) {
			return true
		}
		// After a list, a field is the next topic. After other fields it is one more of them.
		return !isCriteriaName(n.name()) && (len(parent.children) == 0 || parent.children[0].kind == field)
	case parent.kind == entry:
		// After a whole sentence, a list that is not indented holds further criteria.
		titled := parent.bold == parent.text
		detail := titled || endsInColon(parent.text) || n.indent > parent.indent
		return n.kind == item && detail && (n.id == "" || strings.HasPrefix(n.id, parent.id+".")) ||
			n.kind == steps && n.id == "" || n.kind == code || n.kind == field && isRemark(n.name()) ||
			n.kind == prose && titled && len(parent.children) == 0
	}
	// A field owns a list only if it announces one, or names a scenario or the criteria.
	return n.kind == steps && isScenario(parent.text) ||
		n.kind == item && (endsInColon(parent.text) || isCriteriaName(parent.name()))
}
