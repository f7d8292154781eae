package lex

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// maxRawDelimiter is the longest delimiter of a C++ raw string.
const maxRawDelimiter = 16

// cFamily reads raw strings, digit separators and continued comments.
func cFamily(l *lexer, _ *Language) bool {
	switch l.src[l.pos] {
	case '/':
		if !l.has("//") {
			return false
		}
		l.mark(Comment, l.continuedLineEnd())
		return true
	case '\'':
		word := l.wordBefore(l.pos)
		if len(word) == 0 || !isDigit(word[0]) || !isWord(l.at(l.pos+1)) {
			return false
		}
		for l.at(l.pos) == '\'' && isWord(l.at(l.pos+1)) {
			l.pos = l.wordEnd(l.pos + 1)
		}
		return true
	}
	if !Listed(l.wordBefore(l.pos), "R LR uR UR u8R") {
		return false
	}
	head := l.src[l.pos+1 : min(l.pos+2+maxRawDelimiter, len(l.src))]
	delimiter, _, found := bytes.Cut(head, []byte("("))
	if !found || bytes.ContainsAny(delimiter, " \\)\r\n") {
		return false
	}
	l.verbatim(l.pos+len(delimiter)+2, ")"+string(delimiter)+`"`)
	return true
}

// maxFence bounds a run of "#", "$" or quotes that makes up a delimiter, and
// so the cost of looking for its closer. Rust has the same limit.
const maxFence = 255

// runBefore counts the bytes of set that directly precede l.pos.
func (l *lexer) runBefore(set string) int {
	n := 0
	for n < maxFence && oneOf(l.at(l.pos-n-1), set) {
		n++
	}
	return n
}

// rust reads raw strings, and tells a character from a lifetime.
func rust(l *lexer, lang *Language) bool {
	if l.src[l.pos] == '\'' {
		_, size := utf8.DecodeRune(l.src[l.pos+1:])
		if l.at(l.pos+1) != '\\' && l.at(l.pos+1+size) != '\'' {
			return false
		}
		l.literal(lang, &quote{close: "'"}, 1)
		return true
	}
	hashes := l.runBefore("#")
	if !Listed(l.wordBefore(l.pos-hashes), "r br cr") {
		return false
	}
	l.verbatim(l.pos+1, `"`+strings.Repeat("#", hashes))
	return true
}

// csharp reads strings, and directives whose text is free, as in "#region".
func csharp(l *lexer, lang *Language) bool {
	if l.src[l.pos] == '#' {
		if !Listed(l.src[l.pos+1:l.wordEnd(l.pos+1)], "region endregion warning error") {
			return false
		}
		l.lineComment()
		return true
	}
	prefix := l.src[l.pos-l.runBefore("$@") : l.pos]
	dollars := bytes.Count(prefix, []byte("$"))
	q := quote{close: `"`, fields: dollars > 0, code: strings.Repeat("{", dollars)}
	if dollars < len(prefix) {
		q.multiline, q.raw, q.doubled = true, true, true
	} else if l.has(`"""`) {
		n := len(`"""`)
		for n < maxFence && l.at(l.pos+n) == '"' {
			n++
		}
		q.close = strings.Repeat(`"`, n)
		q.multiline, q.raw = true, true
	}
	l.literal(lang, &q, len(q.close))
	return true
}

// swift reads strings and regular expressions, which "#" fences make raw.
func swift(l *lexer, lang *Language) bool {
	if l.src[l.pos] == '/' {
		return l.swiftRegexp()
	}
	i := l.skipSet(l.pos, "#")
	fence := strings.Repeat("#", min(i-l.pos, maxFence))
	switch l.at(i) {
	case '/':
		l.verbatim(i+1, "/"+fence)
	case '"':
		quotes := `"`
		if l.hasAt(i, `"""`) && l.atLineEnd(l.skipSet(i+3, " \t")) {
			quotes = `"""`
		}
		q := quote{close: quotes + fence, multiline: len(quotes) > 1, raw: fence != "", code: `\` + fence + "("}
		l.literal(lang, &q, i-l.pos+len(quotes))
	default:
		l.pos = i
	}
	return true
}

// swiftRegexp reads a bare /…/. Unlike the operator, as in "reduce(1, /)", it
// is closed on its line and does not start with a space.
func (l *lexer) swiftRegexp() bool {
	if oneOf(l.at(l.pos+1), "/* )") || l.budget <= 0 || !oneOf(l.at(l.previous(l.pos)), "=(,:[") {
		return false
	}
	end, closed := l.regexpEnd()
	l.budget -= end - l.pos
	closed = closed && !oneOf(l.at(end), "/*")
	if closed {
		l.mark(String, end)
	}
	return closed
}
