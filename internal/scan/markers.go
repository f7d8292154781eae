package scan

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/preflight/preflight/internal/lex"
	"github.com/preflight/preflight/internal/words"
)

const (
	// maxContext bounds each look around a candidate, so that a huge line
	// full of them costs no more than many short ones.
	maxContext = 200
	// decoration is what may stand between a comment's start and its text.
	decoration = " \t/*#!-<>=;%[]{}+.:_~@"
)

var opener = words.Pattern(`[/#]|<!--|\{\{!`)

// Markers returns a Finder for words that mark unfinished work. A word counts
// as written anywhere in a comment, and in any letter case where it opens one.
func Markers(words []string) Finder {
	return func(path string, text []byte) []Hit {
		s := newSource(path, text)
		var searches []search
		for _, word := range words {
			if word := strings.TrimSpace(word); word != "" {
				searches = append(searches, func(from int) (int, string) { return s.findMarker(word, from), word })
				if strings.EqualFold(word, "todo") {
					searches = append(searches, s.callSearches(s.calls(placeholderCalls))...)
				}
			}
		}
		return s.collect(searches)
	}
}

// findMarker returns the offset of the next marker, or -1. Letter case is
// ignored for ASCII only.
func (s *source) findMarker(word string, from int) int {
	first, last := word[0]|0x20, word[len(word)-1]|0x20
	for i, text := from, s.text; i+len(word) <= len(text); i++ {
		if text[i]|0x20 != first || text[i+len(word)-1]|0x20 != last {
			continue
		}
		end := i + len(word)
		if !bytes.EqualFold(text[i:end], []byte(word)) {
			continue
		}
		emphasised := s.speaks("prose") && s.at(i-1) == '_' && oneOf(s.at(end), ":_")
		if (s.wholeWord(i, end) || emphasised && s.kind(i) == lex.Text) && s.isMarker(i, end, s.has(i, word)) {
			return i
		}
	}
	return -1
}

// isMarker judges a whole word; exact says that its case is as configured.
func (s *source) isMarker(start, end int, exact bool) bool {
	switch {
	case s.lang == nil:
		return exact && !s.inBase64(start, end)
	case s.speaks("prose") && s.kind(start) != lex.Comment:
		return s.kind(start) != lex.String && s.opensProseLine(start, end, exact)
	case !s.inComment(start) || s.isName(start, end):
		return false
	case exact:
		return !s.isShoutedTodo(start, end)
	case oneOf(s.at(start-1), `@\`):
		return s.isTag(start-1, end)
	}
	opens, _ := s.opensComment(start)
	return opens && (s.hasMarkerForm(end) || s.isBareNote(start, end))
}

// inBase64 reports whether the word is a chance part of a line of encoded data.
func (s *source) inBase64(start, end int) bool {
	const shortestLine = 60
	isEncoded := func(c byte) bool { return c != '_' && c < utf8.RuneSelf && isWordByte(c) || oneOf(c, "+/") }
	if !isEncoded(s.at(start-1)) || !isEncoded(s.at(end)) {
		return false
	}
	for end-start < shortestLine && isEncoded(s.at(start-1)) {
		start--
	}
	for end-start < shortestLine && isEncoded(s.at(end)) {
		end++
	}
	return end-start == shortestLine
}

// isName reports whether the word is part of a qualified name, a file name or
// a URL, which a comment may well mention.
func (s *source) isName(start, end int) bool {
	if s.has(start-len("context."), "context.") && !s.has(end, ":") && (s.at(end) != '(' || s.has(end, "()")) {
		return true
	}
	if s.at(start-1) == '.' && isWordByte(s.at(start-2)) && s.has(end, "()") {
		return true
	}
	if s.at(end) == '.' && lex.Listed(strings.ToLower(s.wordAt(end+1)), "md txt rst org adoc html") {
		return true
	}
	token := s.text[max(0, start-maxContext):start]
	token = token[bytes.LastIndexAny(token, " \t\r\n\"')>")+1:]
	return bytes.Contains(token, []byte("://")) && s.at(end) != ':'
}

// isTag reports whether the "@" or backslash at i starts a documentation tag,
// and not an address, a path or a Ruby variable in commented-out code.
func (s *source) isTag(i, end int) bool {
	if i > 0 && !oneOf(s.at(i-1), decoration+"\n") {
		return false
	}
	next := s.skipBlanks(end)
	return !oneOf(s.at(end), `./\[`) && s.at(next) != '='
}

// opensComment reports whether only decoration precedes start on its line of
// the comment, and if so where that line of the comment begins.
func (s *source) opensComment(start int) (opens bool, begin int) {
	for begin = start; begin > 0 && s.text[begin-1] != '\n' && s.inComment(begin-1); begin-- {
		if !oneOf(s.text[begin-1], decoration) || start-begin > maxContext {
			return false, 0
		}
	}
	// Text that the lexer could not place has to show a comment's opener.
	return s.kind(start) == lex.Comment || opener().Match(s.text[begin:start]), begin
}

// hasMarkerForm reports whether the word that ends at end is followed by ":",
// a dash, or an owner in parentheses.
func (s *source) hasMarkerForm(end int) bool {
	next := s.skipBlanks(end)
	switch {
	case s.at(next) == ':':
		return !s.has(next, ":=") && (!s.has(next, "::") || !isWordByte(s.at(next+2)))
	case s.at(end) == '(':
		rest := s.restOfLine(end)
		owner := strings.IndexByte(rest, ')')
		return owner > 1 && !strings.HasPrefix(rest[owner+1:], ";") && !strings.HasPrefix(rest[owner+1:], ".")
	}
	isDash := s.has(next, "- ") || s.has(next, "-- ") || s.has(next, "–") || s.has(next, "—")
	return s.has(next, "：") || next > end && isDash
}

// opensProseLine reports whether a line of prose is a marker and its note,
// perhaps as a list item, a heading or in bold.
func (s *source) opensProseLine(start, end int, exact bool) bool {
	for i := start; i > 0 && s.text[i-1] != '\n'; i-- {
		if !oneOf(s.text[i-1], decoration+"0123456789)") || start-i > maxContext {
			return false
		}
	}
	for n := 0; n < 2 && oneOf(s.at(end), "*_"); n++ {
		end++
	}
	rest := s.restOfLine(end)
	if owner := strings.IndexByte(rest, ')'); strings.HasPrefix(rest, "(") && owner > 0 {
		rest = rest[owner+1:]
	}
	// Wrapped text may put any word first, but not in capitals.
	return (strings.HasPrefix(rest, ":") || strings.HasPrefix(rest, "：")) &&
		(exact || strings.HasPrefix(rest, "::") || !s.continuesSentence(start))
}

// restOfLine returns the text from i on, up to maxContext bytes of it.
func (s *source) restOfLine(i int) string {
	rest := s.text[i:min(i+maxContext, len(s.text))]
	if n := bytes.IndexAny(rest, "\r\n"); n >= 0 {
		rest = rest[:n]
	}
	return string(rest)
}

// continuesSentence reports whether the line above the one at i is of the
// same kind and breaks off after a word or a comma.
func (s *source) continuesSentence(i int) bool {
	floor := max(0, i-maxContext)
	n := bytes.LastIndexByte(s.text[floor:i], '\n')
	if n < 0 || bytes.ContainsAny(s.text[floor+n:i], "-+.") && s.kind(i) != lex.Comment {
		return false
	}
	above := bytes.TrimRight(s.text[floor:floor+n], " \t\r")
	last, _ := utf8.DecodeLastRune(above)
	if !joins(last) && last != ',' || s.kind(floor+len(above)-1) != s.kind(i) {
		return false
	}
	above = above[bytes.LastIndexByte(above, '\n')+1:]
	return s.kind(i) == lex.Comment || !bytes.HasPrefix(above, []byte("#"))
}
