package scan

import (
	"strings"
	"unicode"
	"unicode/utf8"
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

func isWordByte(c byte) bool { return isLetter(c) || '0' <= c && c <= '9' || c == '_' }

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

// oneOf reports whether c is one of the bytes of set.
func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// listed reports whether word is in a list separated by single spaces.
func listed(word, list string) bool {
	for w := range strings.SplitSeq(list, " ") {
		if w == word {
			return word != ""
		}
	}
	return false
}

// wholeWord reports whether text[start:end] is not part of a longer word.
func (s *source) wholeWord(start, end int) bool {
	before, _ := utf8.DecodeLastRune(s.text[:start])
	first, _ := utf8.DecodeRune(s.text[start:end])
	if joins(before) && joins(first) {
		return false
	}
	last, _ := utf8.DecodeLastRune(s.text[start:end])
	after, _ := utf8.DecodeRune(s.text[end:])
	return !joins(last) || !joins(after)
}
