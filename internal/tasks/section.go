package tasks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/preflight"
)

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
	s.gatherFields(body, last)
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

func (s *section) gatherFields(body []entry, last bool) {
	footer := false
	for i, e := range body {
		footer = footer || last && i > 0 && e.Kind == markdown.Rule
		for k, f := range e.fields {
			f.depth = e.Depth
			if k == len(e.fields)-1 {
				f.after = body[i+1:]
			}
			if f.known() && f.role != remarkRole && (!footer || f.role != statusRole) {
				s.fields = append(s.fields, f)
			}
		}
	}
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
