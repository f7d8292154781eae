package lex

import (
	"bytes"
	"strings"
)

// maxWord is longer than any keyword, and bounds each look backwards.
const maxWord = 64

// at returns the byte at i, or 0 outside the source.
func (l *lexer) at(i int) byte {
	if i < 0 || i >= len(l.src) {
		return 0
	}
	return l.src[i]
}

func (l *lexer) has(s string) bool { return l.hasAt(l.pos, s) }

func (l *lexer) hasAt(i int, s string) bool {
	return i >= 0 && i+len(s) <= len(l.src) && l.src[i] == s[0] && string(l.src[i:i+len(s)]) == s
}

// hasFoldAt is hasAt in any letter case.
func (l *lexer) hasFoldAt(i int, s string) bool {
	return i >= 0 && i+len(s) <= len(l.src) && bytes.EqualFold(l.src[i:i+len(s)], []byte(s))
}

// find returns the offset of the next s, or the length of the source.
func (l *lexer) find(from int, s string) int {
	if from < len(l.src) {
		if n := bytes.Index(l.src[from:], []byte(s)); n >= 0 {
			return from + n
		}
	}
	return len(l.src)
}

// lineEnd returns the offset of the next LF or CRLF, or the source's length.
func (l *lexer) lineEnd(from int) int {
	end := l.find(from, "\n")
	if end > from && l.src[end-1] == '\r' {
		end--
	}
	return end
}

// nextLine returns the start of the following line, or the source's length.
func (l *lexer) nextLine(from int) int { return min(l.find(from, "\n")+1, len(l.src)) }

func (l *lexer) atLineStart(i int) bool { return i == 0 || l.at(i-1) == '\n' }

func (l *lexer) atLineEnd(i int) bool { return i >= len(l.src) || l.src[i] == '\n' || l.src[i] == '\r' }

// skipSet returns the first offset from i on whose byte is not in set.
func (l *lexer) skipSet(i int, set string) int {
	for i < len(l.src) && oneOf(l.src[i], set) {
		i++
	}
	return i
}

// skipTo returns the first offset from i on whose byte is in set.
func (l *lexer) skipTo(i int, set string) int {
	for i < len(l.src) && !oneOf(l.src[i], set) {
		i++
	}
	return i
}

func (l *lexer) wordEnd(i int) int {
	for isWord(l.at(i)) {
		i++
	}
	return i
}

// wordBefore returns the identifier or number that ends just before end.
func (l *lexer) wordBefore(end int) []byte {
	start := end
	for end-start < maxWord && isWord(l.at(start-1)) {
		start--
	}
	return l.src[start:end]
}

// previous returns the offset of the last byte before i that is neither white
// space nor comment, or -1.
func (l *lexer) previous(i int) int {
	for i--; i >= 0 && (isSpace(l.src[i]) || l.kinds[i] == Comment); {
		i--
	}
	return i
}

// isWord counts every non-ASCII byte, as identifiers may be in any script.
func isWord(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' || c >= 0x80 }

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// closerOf returns the bracket that pairs with c, or c if it is no bracket.
func closerOf(c byte) byte {
	if i := strings.IndexByte("([{<", c); i >= 0 {
		return ")]}>"[i]
	}
	return c
}
