package markdown

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"
)

// Position is a place in a document. Column counts the bytes before it in [Document.Source].
type Position struct{ Line, Column int }

func (p Position) compare(other Position) int {
	return cmp.Or(cmp.Compare(p.Line, other.Line), cmp.Compare(p.Column, other.Column))
}

// Span is a stretch of one line, with its markup.
type Span struct {
	Position
	Markup string
}

// At returns the position of an offset in the markup.
func (s Span) At(offset int) Position { return Position{s.Line, s.Column + offset} }

// End returns the position after the span.
func (s Span) End() Position { return s.At(len(s.Markup)) }

// Source returns a line as it is written, without its ending. It is empty past the end.
func (d *Document) Source(line int) string {
	if line < 1 || line > len(d.lines) {
		return ""
	}
	return d.lines[line-1]
}

// Text returns the whole document as it is written, with "\n" for every line ending.
func (d *Document) Text() string { return d.text }

// End returns the position after the last character.
func (d *Document) End() Position { return Position{len(d.lines), len(d.Source(len(d.lines)))} }

// Edit replaces what lies between two positions.
type Edit struct {
	From, To Position
	Markup   string
}

// Apply returns the file with the edits made, and every other byte as it was.
// New text gets the file's encoding and line ending.
func (d *Document) Apply(edits ...Edit) ([]byte, error) {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Or(a.From.compare(b.From), a.To.compare(b.To)) })
	var wanted []Position
	for _, edit := range edits {
		wanted = append(wanted, edit.From, edit.To)
	}
	gaps, newline := d.file.locate(wanted)
	if len(gaps) < len(wanted) {
		return nil, errors.New("an edit overlaps another, or lies outside the text")
	}
	var out []byte
	done := 0
	for i, edit := range edits {
		// Invisible marks at either end, a BOM above all, stay.
		start := gaps[2*i].end
		out = append(out, d.file.data[done:start]...)
		for n, line := range strings.Split(edit.Markup, "\n") {
			if n > 0 {
				out = append(out, newline...)
			}
			out = append(out, d.file.encode(line)...)
		}
		done = max(start, gaps[2*i+1].start)
	}
	return append(out, d.file.data[done:]...), nil
}

// gap is the bytes between two characters: none, or invisible marks.
type gap struct{ start, end int }

// locate finds positions, as far as they are in order and exist, and the file's first line ending.
func (f file) locate(wanted []Position) (gaps []gap, newline []byte) {
	at, previous := Position{Line: 1}, 0
	take := func(next int) {
		for len(gaps) < len(wanted) && wanted[len(gaps)] == at {
			gaps = append(gaps, gap{previous, next})
		}
	}
	for c := range f.characters() {
		take(c.start)
		if at.Column, previous = at.Column+utf8.RuneLen(c.value), c.end; c.value == '\n' {
			if at = (Position{Line: at.Line + 1}); newline == nil {
				newline = f.data[c.start:c.end]
			}
		}
	}
	if take(len(f.data)); newline == nil {
		newline = f.encode("\n")
	}
	return gaps, newline
}

// span places a part of a source in the document. A source that was parsed again holds
// the ends of the document's lines, so the column is counted from there.
func (s *source) span(start, stop int) Span {
	raw := string(s.data[start:stop])
	markup := strings.TrimLeft(raw, " \t")
	start += len(raw) - len(markup)
	number, _ := s.locate(start)
	rest, _, _ := bytes.Cut(s.data[start:], []byte("\n"))
	column := len(strings.TrimRight(s.document.Source(number), " \t")) - len(bytes.TrimRight(rest, " \t"))
	return Span{Position{number, column}, strings.TrimRight(markup, " \t\n")}
}
