package tasks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/preflight"
)

// section is a heading, the blocks directly below it, and its sub-headings.
type section struct {
	heading markdown.Block
	// text is the whole heading, without markup.
	text     string
	blocks   []markdown.Block
	children []*section
	// items are those among its blocks, once [readOutline] has read them.
	items []*item

	// The next fields are filled in by [section.readFields].
	id
	// mark is the status in the heading, if it has one.
	mark   *mark
	fields []*field
	// isTitle is set for the heading of the whole document.
	isTitle bool
	// isTaken is set once it is known to be a task.
	isTaken bool
}

// outline returns the sections in the order of the file. The first is the root, which has no heading.
func outline(blocks []markdown.Block) []*section {
	all := []*section{{isTitle: true}}
	open := []*section{all[0]}
	for _, block := range blocks {
		current := all[len(all)-1]
		switch block.Kind {
		case markdown.Heading:
			for open[len(open)-1].heading.Level >= block.Level {
				open = open[:len(open)-1]
			}
			parent := open[len(open)-1]
			s := &section{heading: block, text: markdown.Join(block.Lines).Text}
			parent.children = append(parent.children, s)
			open = append(open, s)
			all = append(all, s)
		case markdown.Indented: // usually a list that is indented by mistake
			current.blocks = append(current.blocks, block.Children...)
		default:
			current.blocks = append(current.blocks, block)
		}
	}
	return all
}

// readOutline is [outline] with the items of each section.
func readOutline(blocks []markdown.Block) []*section {
	all := outline(blocks)
	for _, s := range all {
		s.items = itemsIn(s.blocks)
	}
	return all
}

// entry is a block that holds no others, with the fields in it.
type entry struct {
	markdown.Block
	fields []*field
}

func hasHeading(blocks []markdown.Block) bool {
	isHeading := func(b markdown.Block) bool { return b.Kind == markdown.Heading && !b.Underlined }
	return slices.ContainsFunc(blocks, isHeading)
}

// flatten appends the blocks that hold no others. A quote with a heading is an example, and is not opened.
func flatten(flat, blocks []markdown.Block) ([]markdown.Block, error) {
	isConflict := func(line markdown.Span) bool { return strings.HasPrefix(line.Markup, "<<<<<<< ") }
	isFilled := func(f *field) bool { return f.known() && len(f.value) > 0 }
	var err error
	for _, b := range blocks {
		switch {
		case b.Unclosed && (b.Kind == markdown.Comment || strings.Contains("\n"+b.Code, "\n#")):
			return nil, unclosed(b)
		case slices.ContainsFunc(b.Source, isConflict):
			message := fmt.Sprintf("it has a merge conflict near line %d", b.Line)
			return nil, &preflight.Error{Message: message, Hint: "resolve the conflict first"}
		case b.Kind == markdown.Item, b.Kind == markdown.Indented, b.Kind == markdown.Quote && !hasHeading(b.Children):
			flat, err = flatten(flat, b.Children)
		case b.Underlined && slices.ContainsFunc(fieldsIn(b.Source), isFilled):
			// Dashes right under fields are meant as a rule, though Markdown makes a heading of both.
			b.Kind = markdown.Paragraph
			flat = append(flat, b, markdown.Block{Kind: markdown.Rule})
		case b.Kind != markdown.Comment:
			flat = append(flat, b)
		}
		if err != nil {
			return nil, err
		}
	}
	return flat, nil
}

// readFields reads the heading and gathers the fields. In the last section, a rule opens the document's footer.
func (s *section) readFields(last bool) {
	body := entriesOf(s.blocks)
	s.id, s.mark = readHeading(s.heading)
	if s.number == "" {
		s.readLabel(body)
	}
	s.fields = append(s.fields, fieldsOf(body, last)...)
}

func entriesOf(blocks []markdown.Block) []entry {
	body := make([]entry, len(blocks))
	for i, block := range blocks {
		body[i].Block = block
		switch block.Kind {
		case markdown.Paragraph:
			body[i].fields = fieldsIn(block.Source)
		case markdown.Table:
			body[i].fields = fieldsOfTable(block.Rows)
		}
	}
	return body
}

// fieldsOf returns the fields whose labels we know, each with the blocks that follow it.
func fieldsOf(body []entry, last bool) (fields []*field) {
	footer := false
	for i, e := range body {
		footer = footer || last && i > 0 && e.Kind == markdown.Rule
		for k, f := range e.fields {
			f.depth = e.Depth
			if k == len(e.fields)-1 {
				f.after = body[i+1:]
			}
			if f.known() && f.role != remarkRole && (!footer || f.role != statusRole) {
				fields = append(fields, f)
			}
		}
	}
	return fields
}

// readLabel reads a heading such as "Verify" or "Status: done" as a field.
func (s *section) readLabel(body []entry) {
	f := &field{role: roleOf(s.title), name: s.title, line: s.heading.Line}
	if fields := fieldsIn(s.heading.Source); len(fields) > 0 {
		f = fields[0]
	}
	if f.role != statusRole && !f.role.namesCommand() {
		return
	}
	f.after = body
	f.label = markdown.Span{}
	if f.role == verifyRole && len(f.value) == 0 {
		f.role = verificationRole
	}
	// If the body opens with a label of its own, that one counts instead.
	if len(f.value) > 0 || len(body) > 0 && !slices.ContainsFunc(body[0].fields, (*field).known) {
		s.fields = append(s.fields, f)
	}
}
