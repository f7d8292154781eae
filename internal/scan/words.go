package scan

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/preflight/preflight/internal/lex"
)

// joins reports whether r continues a word. Scripts without letter case do
// not: Chinese and Japanese put no space between a marker and its note.
func joins(r rune) bool {
	if r < utf8.RuneSelf {
		return isWordByte(byte(r))
	}
	return unicode.IsLower(r) || unicode.IsUpper(r) || unicode.Is(unicode.Mn, r)
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' }

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

// oneOf reports whether c is one of the bytes of set.
func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// wholeWord reports whether text[start:end] is not part of a longer word.
func (s *source) wholeWord(start, end int) bool {
	first, _ := utf8.DecodeRune(s.text[start:end])
	before, size := utf8.DecodeLastRune(s.text[:start])
	if sameWord(first, before, s.at(start-size-1)) {
		return false
	}
	last, _ := utf8.DecodeLastRune(s.text[start:end])
	after, size := utf8.DecodeRune(s.text[end:])
	return !sameWord(last, after, s.at(end+size))
}

// sameWord reports whether a word's edge runs on into its neighbour. One
// accented letter does, as in "método". Two in a row next to ASCII are another
// script, or Chinese in a legacy encoding that was read as Latin letters.
func sameWord(edge, neighbour rune, beyond byte) bool {
	if edge < utf8.RuneSelf && neighbour >= utf8.RuneSelf && beyond >= utf8.RuneSelf {
		return false
	}
	return joins(edge) && joins(neighbour)
}

// maxWord is longer than any word that is looked up.
const maxWord = 32

// wordAt returns the ASCII word that starts at i.
func (s *source) wordAt(i int) string {
	end := i
	for end-i < maxWord && isWordByte(s.at(end)) {
		end++
	}
	if end == i { // i may be past the end
		return ""
	}
	return string(s.text[i:end])
}

// wordEndingAt returns the ASCII word whose last byte is at i.
func (s *source) wordEndingAt(i int) string {
	start := i + 1
	for i-start < maxWord && isWordByte(s.at(start-1)) {
		start--
	}
	return string(s.text[start : i+1])
}

func (s *source) skipBlanks(i int) int {
	for isBlank(s.at(i)) {
		i++
	}
	return i
}

func (s *source) isFiller(i int) bool {
	return oneOf(s.text[i], " \t\r\n") || s.kind(i) == lex.Comment
}

// next returns the first offset from i on that is not white space or comment.
func (s *source) next(i int) int {
	for i < len(s.text) && s.isFiller(i) {
		i++
	}
	return i
}

// previous returns the last such offset before i, or -1.
func (s *source) previous(i int) int {
	for i--; i >= 0 && s.isFiller(i); {
		i--
	}
	return i
}

// sameLine reports whether no line ends between two offsets.
func (s *source) sameLine(from, to int) bool {
	return from >= 0 && to < len(s.text) && !bytes.ContainsAny(s.text[from:to], "\r\n")
}
