// Package edit works out how a verdict changes a document, so that nothing else in it changes.
package edit

import (
	"slices"
	"strings"
	"unicode"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
)

// Text is a document's decoded text, in which a place is an offset.
type Text struct {
	String string
	starts []int
}

// TextOf decodes a document. Every line ends in "\n", whatever the file has.
func TextOf(d *markdown.Document) *Text {
	t := &Text{String: d.Text()}
	for line, start := 1, 0; line <= d.End().Line; line++ {
		t.starts = append(t.starts, start)
		start = start + len(d.Source(line)) + 1
	}
	return t
}

// Offset returns where a position lies in the text.
func (t *Text) Offset(p markdown.Position) int { return t.starts[p.Line-1] + p.Column }

// Position is the reverse of Offset.
func (t *Text) Position(offset int) markdown.Position {
	line, _ := slices.BinarySearch(t.starts, offset+1)
	return markdown.Position{Line: line, Column: offset - t.starts[line-1]}
}

// lineStart gives the end of the text for a line past it.
func (t *Text) lineStart(line int) int {
	if line > len(t.starts) {
		return len(t.String)
	}
	return t.starts[line-1]
}

func (t *Text) blank(line int) bool {
	return strings.Trim(t.String[t.lineStart(line):t.lineStart(line+1)], " \t\n>") == ""
}

// Splice puts markup in place of what lies between two offsets.
type Splice struct {
	From   int    `json:"from"`
	To     int    `json:"to"`
	Markup string `json:"markup"`
}

// Apply returns the file with the splices made.
func Apply(d *markdown.Document, splices []Splice) ([]byte, error) {
	t := TextOf(d)
	var edits []markdown.Edit
	for _, s := range splices {
		from, to := t.Position(max(s.From, 0)), t.Position(max(s.To, 0))
		edits = append(edits, markdown.Edit{From: from, To: to, Markup: s.Markup})
	}
	return d.Apply(edits...)
}

// Trace is what it takes to undo a splice after other edits: what stood there, and the text on either side.
type Trace struct {
	File   string `json:"file"`
	Before string `json:"before"`
	Was    string `json:"was"`
	Now    string `json:"now"`
	After  string `json:"after"`
}

// Traces records splices as if they were made one by one. They are undone from the last to the first.
func Traces(file string, old *Text, splices []Splice) []Trace {
	const context = 80
	var traces []Trace
	text := old.String
	for _, s := range slices.Backward(splices) {
		traces = append(traces, Trace{
			File: file, Was: text[s.From:s.To], Now: s.Markup,
			Before: strings.ToValidUTF8(text[max(0, s.From-context):s.From], ""),
			After:  strings.ToValidUTF8(text[s.To:min(len(text), s.To+context)], ""),
		})
		text = text[:s.From] + s.Markup + text[s.To:]
	}
	return traces
}

// Undo returns the splice that brings the old text back, if its place is still beyond doubt.
func (trace Trace) Undo(t *Text) (Splice, bool) {
	sides := [][2]string{{trace.Before, trace.After}, {trace.Before, ""}, {"", trace.After}}
	if strings.Contains(trace.Now, markerStart) {
		sides = append(sides, [2]string{})
	}
	for _, side := range sides {
		sought := side[0] + trace.Now + side[1]
		if at := strings.Index(t.String, sought); at >= 0 && at == strings.LastIndex(t.String, sought) {
			return Splice{at + len(side[0]), at + len(side[0]) + len(trace.Now), trace.Was}, true
		}
	}
	return Splice{}, false
}

var (
	terminalCode = words.Pattern(`\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))`)
	// opensBlock ends before the character that would start a heading, list, quote, fence, rule or link definition.
	opensBlock = words.Pattern(`^(?:\d{1,9}([.)])(?: |$)|([#>|])|([-+*])(?: |$)|([-=_*:])[-=_*:| ]*$|(~)~~|(\[)[^\]]*\]:)`)
	autolink   = words.Pattern(`^<[a-zA-Z][a-zA-Z\d+.-]+://[^\s<>|]*>`)
)

// Clean puts a person's text on one line, without what a terminal would obey.
func Clean(text string) string {
	text = terminalCode().ReplaceAllString(strings.ToValidUTF8(text, "\ufffd"), "")
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' || unicode.In(r, unicode.Cc, unicode.Bidi_Control)
	}), " ")
}

// inline leaves emphasis, links and code as they were written, and disarms what would reach past the text's end.
func inline(text string) string {
	var out strings.Builder
	for text != "" {
		size := 1
		switch c := text[0]; {
		case text == `\`, text == `\\`: // even doubled, it would escape the bar that ends a cell
			return out.String() + "&#92;"
		case c == '\\':
			size = 2
		case c == '`':
			size = len(text) - len(strings.TrimLeft(text, "`"))
			end := closingTicks(text, size)
			if end < 0 {
				out.WriteString(strings.Repeat("\\`", size))
				text = text[size:]
				continue
			}
			size = end
		case c == '<' && autolink().MatchString(text):
			size = strings.IndexByte(text, '>') + 1
		case c == '<' && len(text) > 1 && (strings.IndexByte("!/?", text[1]) >= 0 || unicode.IsLetter(rune(text[1]))):
			out.WriteString("&lt;")
			text = text[1:]
			continue
		}
		out.WriteString(text[:size])
		text = text[size:]
	}
	return out.String()
}

// closingTicks returns the end of the code span that a run of backticks opens, or -1.
func closingTicks(text string, run int) int {
	for at := run; at < len(text); {
		length := len(text[at:]) - len(strings.TrimLeft(text[at:], "`"))
		at += max(length, 1)
		if length == run {
			return at
		}
	}
	return -1
}

// paragraph keeps text that opens a line from being read as another block.
func paragraph(text string) string {
	if strings.HasPrefix(text, "```") && !strings.Contains(strings.TrimLeft(text, "`"), "`") {
		return `\` + text
	}
	match := opensBlock().FindStringSubmatchIndex(text)
	for group := 2; group < len(match); group += 2 {
		if at := match[group]; at >= 0 {
			return text[:at] + `\` + text[at:]
		}
	}
	return text
}

// cells cuts markup at the bars that would end a table's cell.
func cells(markup string) []string {
	var parts []string
	start := 0
	for i := range len(markup) {
		if markup[i] == '|' && (i == 0 || markup[i-1] != '\\') {
			parts = append(parts, markup[start:i])
			start = i + 1
		}
	}
	return append(parts, markup[start:])
}
