// Package prd reads the success criteria of a product requirements document.
//
// A criterion that is missed would let a feature pass without it, so a doubt is
// settled in favour of reading, and what is left out is named in a note.
package prd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/preflight"
)

// Criterion is one claim of a PRD.
type Criterion struct {
	ID    string // as written, such as "SC-001"; empty if it has none
	Text  string // on one line, without ID, checkbox or markup
	Line  int    // from 1, in the file as saved
	Group string // the sub-heading or label that it stands under, if any
	Alias string // a short name that its format gives it, such as Kiro's "1.2"; a map may use it
}

// Document is what was read from a PRD.
type Document struct {
	Title    string // the feature's name; empty if there is none
	Criteria []Criterion
	Notes    []string // doubts to tell the user, each starting with its line
}

// Add takes in the criteria of another reading of the same PRD.
func (d *Document) Add(other *Document) {
	for _, criterion := range other.Criteria {
		isSame := func(own Criterion) bool { return own.Line == criterion.Line && own.Text == criterion.Text }
		if !slices.ContainsFunc(d.Criteria, isSame) {
			d.Criteria = append(d.Criteria, criterion)
		}
	}
	slices.SortStableFunc(d.Criteria, func(a, b Criterion) int { return cmp.Compare(a.Line, b.Line) })
}

const maxSize = 1 << 20

// Read finds the criteria of a PRD. Sections that are not empty name the headings
// or labels to read instead of the usual ones. Every error is a [*preflight.Error].
func Read(data []byte, sections ...string) (*Document, error) {
	if len(data) > maxSize {
		return nil, &preflight.Error{
			Message: fmt.Sprintf("the PRD is larger than %d MiB", maxSize>>20),
			Hint:    "link images instead of embedding them, or move the criteria to a file of their own",
		}
	}
	parsed, err := markdown.Parse(withTagsAsHeadings(data))
	if err != nil {
		const hint = "save it as Markdown in UTF-8"
		return nil, &preflight.Error{Message: "cannot read the PRD: " + err.Error(), Hint: hint}
	}
	var r reader
	root := &node{children: nest(r.outline(parsed.Blocks))}
	sections = slices.DeleteFunc(slices.Clone(sections), func(section string) bool { return section == "" })
	if err := r.readAll(root, sections); err != nil {
		return nil, err
	}
	slices.SortStableFunc(r.criteria, func(a, b Criterion) int { return cmp.Compare(a.Line, b.Line) })
	if line := r.cutShortAt(parsed); line > 0 {
		return nil, &preflight.Error{
			Message: fmt.Sprintf("line %d: a code fence or comment among the criteria is never closed", line),
			Hint:    "close it; it hides the rest of the file, and any criteria there",
		}
	}
	r.criteria = splitAtIDs(r.criteria, string(textfile.Decode(data)))
	r.noteDoubts()
	return &Document{Title: title(parsed), Criteria: r.criteria, Notes: r.sortedNotes()}, nil
}

// reader gathers the criteria and the notes of one document.
type reader struct {
	criteria []Criterion
	notes    []note
	// unclosed is the line of a fence or comment that runs to the end of the file, if one does.
	unclosed int
}

func (r *reader) readAll(root *node, sections []string) error {
	if len(sections) == 0 {
		found := r.readSections(root, "")
		if len(r.criteria) == 0 {
			r.readRequirements(root)
		}
		if len(r.criteria) == 0 {
			return r.nothingRead(root, found, "")
		}
		r.noteOutside(root)
		r.noteRequirements(root, found)
		return nil
	}
	var all []Criterion
	var heads []*node
	taken := map[int]bool{}
	for _, section := range sections {
		r.criteria = nil
		found := r.readSections(root, section)
		if len(r.criteria) == 0 {
			return r.nothingRead(root, found, section)
		}
		// One section may lie within another.
		isTaken := func(c Criterion) bool { return taken[c.Line] }
		all = append(all, slices.DeleteFunc(slices.Clone(r.criteria), isTaken)...)
		for _, c := range r.criteria {
			taken[c.Line] = true
		}
		heads = append(heads, found...)
	}
	r.criteria = all
	r.noteRequirements(root, heads)
	return nil
}

// cutShortAt returns the line of an unclosed fence or comment, if it hides the end of the criteria's
// section, or what may be another such section.
func (r *reader) cutShortAt(document *markdown.Document) int {
	last := r.criteria[len(r.criteria)-1].Line
	if r.unclosed <= last {
		return 0
	}
	lines := strings.Split(strings.TrimRight(document.Text(), " \t\n"), "\n")
	hidden := lines[min(r.unclosed, len(lines)):]
	endsSection := func(b markdown.Block) bool { return b.Kind == markdown.Heading && b.Line > last }
	hidesEnd := len(hidden) > 0 && !slices.ContainsFunc(document.Blocks, endsSection)
	opensSection := func(line string) bool { return isCriteriaName(strings.ReplaceAll(line, "*", "")) }
	if hidesEnd || slices.ContainsFunc(hidden, opensSection) {
		return r.unclosed
	}
	return 0
}

type note struct {
	line int
	text string
}

func (r *reader) note(line int, format string, args ...any) {
	r.notes = append(r.notes, note{line, fmt.Sprintf(format, args...)})
}

func (r *reader) noteDoubts() {
	first := map[string]int{}
	for _, c := range r.criteria {
		id := strings.ToUpper(c.ID)
		if line, seen := first[id]; !seen {
			first[id] = c.Line
		} else if id != "" {
			r.note(c.Line, "the ID %s is also on line %d", c.ID, line)
		}
		if strings.ContainsRune(c.Text, '\uFFFD') {
			r.note(c.Line, "some characters are unreadable; save the PRD as UTF-8")
		}
	}
}

func (r *reader) sortedNotes() []string {
	slices.SortStableFunc(r.notes, func(a, b note) int { return cmp.Compare(a.line, b.line) })
	var texts []string
	for _, n := range r.notes {
		texts = append(texts, fmt.Sprintf("line %d: %s", n.line, n.text))
	}
	return slices.Compact(texts)
}

// quote shortens a text for a message.
func quote(text string) string {
	const most = 60
	if runes := []rune(text); len(runes) > most {
		text = strings.TrimSpace(string(runes[:most])) + "…"
	}
	return `"` + text + `"`
}
