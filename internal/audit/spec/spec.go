// Package spec reads a project's planning documents into passages, and finds the ids in them.
package spec

import (
	"cmp"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/markdown"
)

// Document is one file of the set.
type Document struct {
	Markdown *markdown.Document
	// Path is relative to the project's root, with slashes.
	Path string
	Role Role
	// Number is its place among the audited documents, from 1; 0 for a source.
	Number int
	// Folder is the feature folder whose ids it shares, or "" if it has those of the whole set.
	Folder   string
	Passages []*Passage
}

// Read parses a document.
func Read(path string, role Role, data []byte) (*Document, error) {
	parsed, err := markdown.Parse(data)
	if err != nil {
		return nil, err
	}
	d := &Document{Markdown: parsed, Path: path, Role: role}
	(&flattener{document: d}).add(parsed.Blocks, nil)
	d.readNumbers(data)
	return d, nil
}

// Citation is a place in a document.
type Citation struct {
	File  string `json:"file"`
	Line  int    `json:"line"`
	Quote string `json:"quote"`
}

// Quote returns what is written between two positions.
func (d *Document) Quote(from, to markdown.Position) string {
	var lines []string
	for line := from.Line; line <= to.Line; line++ {
		lines = append(lines, d.Markdown.Source(line))
	}
	lines[len(lines)-1] = lines[len(lines)-1][:to.Column]
	lines[0] = lines[0][from.Column:]
	return strings.Join(lines, "\n")
}

// ComparePositions orders two positions in one document.
func ComparePositions(a, b markdown.Position) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) }

// Form is the shape of a passage.
type Form int

// The forms. An Item is the first paragraph of a list item.
const (
	Prose Form = iota
	Heading
	Item
	Row
	Code
)

// Passage is a heading, a paragraph, a table's row or a fenced block.
type Passage struct {
	Document *Document
	Form     Form
	Line     int
	// Text has no markup. That of a Row is its cells, joined by " | ".
	Text string
	// Bold is the start of Text, as far as it is bold.
	Bold   string
	Struck bool
	// Task is set for a task of a plan.
	Task bool
	// Source is the markup of each line, or of each cell that is not empty. Code has none.
	Source []markdown.Span
	// Header and Cells are set for a Row, and Level for a Heading.
	Header, Cells []markdown.Line
	Level         int
	// Under is the heading that it stands under, and Lead the item or paragraph that introduces its list.
	Under, Lead *Passage

	// number is the id that its place in a list gives it.
	number ID
}

// Section returns the headings above a passage, the outermost first.
func (p *Passage) Section() []string {
	var titles []string
	for heading := p.Under; heading != nil; heading = heading.Under {
		titles = append(titles, heading.Text)
	}
	slices.Reverse(titles)
	return titles
}

// flattener lists a document's passages in order.
type flattener struct {
	document *Document
	under    *Passage
}

func (f *flattener) add(blocks []markdown.Block, lead *Passage) {
	listLead := lead
	for i := range blocks {
		switch b := &blocks[i]; b.Kind {
		case markdown.Heading:
			for f.under != nil && f.under.Level >= b.Level {
				f.under = f.under.Under
			}
			f.under, listLead = f.text(b, Heading, nil), lead
		case markdown.Paragraph:
			listLead = f.text(b, Prose, lead)
		case markdown.Item:
			children, inner := b.Children, listLead
			if len(children) > 0 && children[0].Kind == markdown.Paragraph {
				children, inner = children[1:], f.text(&children[0], Item, listLead)
			}
			f.add(children, inner)
		case markdown.Quote:
			f.add(b.Children, lead)
		case markdown.Table:
			for _, cells := range b.Rows[1:] {
				f.row(b.Rows[0], cells, listLead)
			}
		case markdown.Fence:
			f.keep(&Passage{Form: Code, Line: b.Line, Text: b.Code, Lead: listLead})
		case markdown.Rule:
			listLead = lead
		}
	}
}

func (f *flattener) keep(p *Passage) *Passage {
	p.Document, p.Under = f.document, f.under
	f.document.Passages = append(f.document.Passages, p)
	return p
}

func (f *flattener) text(b *markdown.Block, form Form, lead *Passage) *Passage {
	line := markdown.Join(b.Lines)
	return f.keep(&Passage{
		Form: form, Line: b.Line, Source: b.Source, Level: b.Level, Lead: lead,
		Text: line.Text, Bold: line.Bold, Struck: line.Struck,
	})
}

func (f *flattener) row(header, cells []markdown.Line, lead *Passage) {
	p := &Passage{Form: Row, Line: cells[0].Number, Bold: cells[0].Bold, Header: header, Cells: cells, Lead: lead}
	for i := range cells {
		if i > 0 {
			p.Text += " | "
		}
		p.Text, p.Struck = p.Text+cells[i].Text, p.Struck || cells[i].Struck
		if cells[i].Source.Markup != "" {
			p.Source = append(p.Source, cells[i].Source)
		}
	}
	f.keep(p)
}
