package lex

import "bytes"

// maxDepth bounds recursion through code in strings in code.
const maxDepth = 64

// lexer is a position in the source. Bytes are Code until marked otherwise.
type lexer struct {
	src   []byte
	kinds []Kind
	pos   int
	depth int
}

// run reads the rest of the source as lang.
func (l *lexer) run(lang *Language) {
	l.code(lang, 0)
}

// code reads lang up to an unmatched closer, or to the end if closer is 0.
func (l *lexer) code(lang *Language, closer byte) {
	for l.pos < len(l.src) {
		if !lang.stops[l.src[l.pos]] || !l.token(lang) {
			l.pos++
		}
	}
}

func (l *lexer) token(lang *Language) bool {
	for _, b := range lang.blocks {
		if l.has(b.open) {
			l.mark(Comment, l.after(l.pos+len(b.open), b.close))
			return true
		}
	}
	for _, open := range lang.lines {
		if l.has(open) {
			l.mark(Comment, l.after(l.pos, "\n"))
			return true
		}
	}
	for _, q := range lang.quotes {
		if l.has(q) {
			i := l.pos + len(q)
			for i < len(l.src) && !bytes.HasPrefix(l.src[i:], []byte(q)) {
				if l.src[i] == '\\' && q != "`" {
					i++
				}
				i++
			}
			l.mark(String, i+len(q))
			return true
		}
	}
	return false
}

func (l *lexer) has(s string) bool { return bytes.HasPrefix(l.src[l.pos:], []byte(s)) }

func (l *lexer) after(i int, s string) int {
	if n := bytes.Index(l.src[i:], []byte(s)); n >= 0 {
		return i + n + len(s)
	}
	return len(l.src)
}

func (l *lexer) mark(k Kind, end int) {
	for end = min(end, len(l.src)); l.pos < end; l.pos++ {
		l.kinds[l.pos] = k
	}
}
