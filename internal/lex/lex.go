// Package lex tells code from comments and strings in a source file.
//
// It accepts any bytes, in time and memory linear in their number. What it
// cannot make sense of it calls Unknown rather than String, so that a broken
// literal does not hide the text that follows it.
package lex

import "bytes"

// Kind says what a byte of source belongs to.
type Kind uint8

// The kinds of source text. Comments and strings include their delimiters,
// but a line comment does not include its line ending.
const (
	Code    Kind = iota
	Comment      // line, block and documentation comments
	String       // string, character and regular expression literals, and here-documents
	Text         // markup and prose: neither run nor a comment
	Unknown      // an unterminated literal, or all that follows too deep a nesting
)

// Kinds returns the kind of each byte of src. A span is a run of equal kinds.
// Code inside a string, and a script inside markup, are Code.
func (lang *Language) Kinds(src []byte) []Kind {
	if bytes.IndexByte(src, '\n') < 0 && bytes.IndexByte(src, '\r') >= 0 {
		// With classic Mac line endings the first comment would never end.
		src = bytes.ReplaceAll(src, []byte("\r"), []byte("\n"))
	}
	l := newLexer(src)
	if l.has("#!") && !l.has("#![") {
		l.lineComment()
	}
	l.run(lang)
	return l.kinds
}
