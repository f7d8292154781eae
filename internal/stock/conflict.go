package stock

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/preflight/preflight/internal/lex"
)

// MarkerSize is the length of git's conflict markers, unless conflict-marker-size sets another.
const MarkerSize = 7

// marker is a line that may be a conflict marker.
type marker struct {
	line, offset int
	text         []byte
	// sign is repeated size times, and labelled is set if words follow.
	sign     byte
	size     int
	labelled bool
	indented bool
}

// Conflicts finds the conflicts in a file, and the markers that are left of half-resolved ones.
// It calls earlier, for the file's earlier text, only if a document may be showing markers on purpose.
func Conflicts(file string, text []byte, size int, earlier func() []byte) []Fault {
	markers := findMarkers(text, size)
	if len(markers) == 0 {
		return nil
	}
	lang := lex.Detect(file, text)
	kinds := sync.OnceValue(func() []lex.Kind { return lang.Kinds(text) })
	// A formatter may have indented a marker. Only in code can it not be an example.
	markers = slices.DeleteFunc(markers, func(m marker) bool { return m.indented && !m.isInCode(lang, kinds) })
	if isASCIIDoc(file) || lang != nil && lang.Name == "prose" {
		markers = withoutExamples(markers, text, codeBlocks(file, text, kinds), earlier)
	}
	var faults []Fault
	for len(markers) > 0 && len(faults) < maxFaults {
		first, count := markers[0], conflictLength(markers, size)
		markers = markers[max(1, count):]
		switch {
		case count > 0:
			faults = append(faults, Fault{first.line, "an unresolved conflict starts here"})
		case first.size != size, first.indented && !first.labelled:
		case first.labelled && first.sign != '=', first.isStraySeparator(lang, kinds):
			faults = append(faults, Fault{first.line, "a conflict marker is left: " + string(first.text[:size])})
		}
	}
	return faults
}

func findMarkers(text []byte, size int) []marker {
	var markers []marker
	number, next := 0, 0
	for line := range bytes.Lines(text) {
		indent := 0
		for indent < len(line)-1 && (line[indent] == ' ' || line[indent] == '\t') {
			indent++
		}
		offset := next + indent
		number, next = number+1, next+len(line)
		if sign := line[indent]; sign != '<' && sign != '=' && sign != '>' && sign != '|' {
			continue
		}
		line = bytes.TrimRight(line[indent:], " \t\r\n")
		label := bytes.TrimLeft(line, string(line[:1]))
		run := len(line) - len(label)
		if run >= size && (len(label) == 0 || label[0] == ' ') {
			markers = append(markers, marker{number, offset, line, line[0], run, len(label) > 0, indent > 0})
		}
	}
	return markers
}

// conflictLength counts the markers of the whole conflict that the first one opens; 0 if it opens none.
// For a conflict in a renamed file git writes longer markers, always with labels.
func conflictLength(markers []marker, size int) int {
	open, separated := markers[0], false
	if open.sign != '<' || !open.labelled && open.size != size {
		return 0
	}
	for i, m := range markers[1:] {
		switch {
		case m.sign == '<' && m.size <= open.size:
			return 0
		case m.size != open.size:
		case m.sign == '=':
			separated = true
		case m.sign == '>' && separated:
			return i + 2
		}
	}
	return 0
}

// isStraySeparator reports whether the marker is a ======= where it cannot be a heading's underline.
func (m marker) isStraySeparator(lang *lex.Language, kinds func() []lex.Kind) bool {
	if m.sign != '=' || m.labelled || lang == nil {
		return false
	}
	return m.isInCode(lang, kinds) || kinds()[m.offset] == lex.Text && lang.Name == "yaml"
}

func (m marker) isInCode(lang *lex.Language, kinds func() []lex.Kind) bool {
	return lang != nil && kinds()[m.offset] == lex.Code
}

// span is a range of offsets.
type span struct{ start, end int }

// codeBlocks finds the fenced blocks of Markdown, and the listings of AsciiDoc.
func codeBlocks(file string, text []byte, kinds func() []lex.Kind) []span {
	asciiDoc := isASCIIDoc(file)
	var blocks []span
	var fence []byte
	start, offset := -1, 0
	for line := range bytes.Lines(text) {
		var inside bool
		if asciiDoc {
			trimmed := bytes.TrimSpace(line)
			if fence == nil && isDelimiter(trimmed) {
				fence = trimmed
			} else if fence != nil && bytes.Equal(fence, trimmed) {
				fence = nil
			}
			inside = fence != nil
		} else {
			// The ending of a block's last line is no part of it.
			inside = kinds()[offset+len(line)-1] == lex.String && line[len(line)-1] == '\n'
		}
		if inside && start < 0 {
			start = offset + len(line)
		} else if !inside && start >= 0 {
			blocks, start = append(blocks, span{start, offset}), -1
		}
		offset += len(line)
	}
	return blocks
}

func isASCIIDoc(file string) bool {
	return slices.Contains([]string{".adoc", ".asciidoc", ".asc"}, strings.ToLower(path.Ext(file)))
}

func isDelimiter(line []byte) bool {
	return len(line) >= 4 && (line[0] == '-' || line[0] == '.') && bytes.Count(line, line[:1]) == len(line)
}

// withoutExamples drops the markers that a document's code blocks show on purpose. git puts
// new markers among old lines, so a block is an example if its markers are old or all of it is new.
func withoutExamples(markers []marker, text []byte, blocks []span, earlier func() []byte) []marker {
	old := sync.OnceValue(func() map[string]int {
		counts := map[string]int{}
		for line := range bytes.Lines(earlier()) {
			counts[string(bytes.TrimSpace(line))]++
		}
		return counts
	})
	var kept []marker
	for _, block := range blocks {
		from := countBefore(markers, block.start)
		to := countBefore(markers, block.end)
		kept = append(kept, markers[:from]...)
		inside := markers[from:to]
		if len(inside) > 0 && !takeAll(old(), inside) && hasOldWords(old(), text[block.start:block.end]) {
			kept = append(kept, inside...)
		}
		markers = markers[to:]
	}
	return append(kept, markers...)
}

func countBefore(markers []marker, offset int) int {
	count, _ := slices.BinarySearchFunc(markers, offset, func(m marker, offset int) int { return m.offset - offset })
	return count
}

// takeAll reports whether each marker is among the old lines, of which each counts once.
func takeAll(old map[string]int, markers []marker) bool {
	all := true
	for _, m := range markers {
		if old[string(m.text)] == 0 {
			all = false
		} else {
			old[string(m.text)]--
		}
	}
	return all
}

func hasOldWords(old map[string]int, block []byte) bool {
	for line := range bytes.Lines(block) {
		line = bytes.TrimSpace(line)
		hasWord := bytes.ContainsFunc(line, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
		if hasWord && old[string(line)] > 0 && len(findMarkers(line, MarkerSize)) == 0 {
			return true
		}
	}
	return false
}
