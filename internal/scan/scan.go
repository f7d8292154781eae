// Package scan finds unfinished-work markers and debug calls in one file.
//
// Every function is pure: it takes a slash-separated path relative to the
// repository root and the file's bytes, and touches nothing else.
package scan

import (
	"bytes"
	"slices"

	"github.com/preflight/preflight/internal/lex"
)

// waiver, in a comment, sets aside the hit on its line.
const waiver = "preflight:allow"

// MaxHits bounds the memory of a search, which stops at one hit more than this.
const MaxHits = 50_000

// Hit is one finding.
type Hit struct {
	Line   int    // 1-based
	What   string // the marker as configured, or the call, such as "console.log"
	Waived bool   // the line carries a waiver
}

// Finder returns the hits in a whole file, as Decode returned it: in line order,
// and at most one for a line. It is safe for concurrent use.
type Finder func(path string, text []byte) []Hit

// source is a file that is lexed only once something asks for a kind, so a
// file without a candidate costs no more than the search for one.
type source struct {
	text  []byte
	lang  *lex.Language // nil for unknown text
	kinds []lex.Kind
	// languages holds lang's name, and those of the languages that a template is written in.
	languages []string

	interfaces []int // in Go, where interface types open and close
}

func newSource(path string, text []byte) *source {
	s := &source{text: text, lang: lex.Detect(path, text)}
	if s.lang != nil {
		s.languages = s.lang.Names()
	}
	return s
}

// speaks reports whether one of the file's languages is in a list.
func (s *source) speaks(list string) bool {
	return slices.ContainsFunc(s.languages, func(name string) bool { return lex.Listed(name, list) })
}

// calls gathers the calls that a table has for the file's languages.
func (s *source) calls(table func(language string) []call) []call {
	var calls []call
	for _, name := range s.languages {
		calls = append(calls, table(name)...)
	}
	return calls
}

func (s *source) kind(i int) lex.Kind {
	if s.lang == nil {
		return lex.Unknown
	}
	if s.kinds == nil {
		s.kinds = s.lang.Kinds(s.text)
	}
	return s.kinds[i]
}

// inCode and inComment both hold for text that the lexer could not place.
func (s *source) inCode(i int) bool {
	k := s.kind(i)
	return k == lex.Code || k == lex.Unknown
}

func (s *source) inComment(i int) bool {
	k := s.kind(i)
	return k == lex.Comment || k == lex.Unknown
}

// at returns the byte at i, or 0 outside the text.
func (s *source) at(i int) byte {
	if i < 0 || i >= len(s.text) {
		return 0
	}
	return s.text[i]
}

func (s *source) has(i int, prefix string) bool {
	return i >= 0 && i+len(prefix) <= len(s.text) && string(s.text[i:i+len(prefix)]) == prefix
}

// index returns the first occurrence of word at or after from, or -1.
func (s *source) index(from int, word string) int {
	if n := bytes.Index(s.text[from:], []byte(word)); n >= 0 {
		return from + n
	}
	return -1
}

// lineEnd returns the offset of the next newline, or the length of the text.
func (s *source) lineEnd(i int) int {
	if n := bytes.IndexByte(s.text[i:], '\n'); n >= 0 {
		return i + n
	}
	return len(s.text)
}

// A search returns its first match at or after from, which is the start of a
// line, or a negative offset if there is none.
type search func(from int) (offset int, what string)

// collect merges searches into hits, keeping the leftmost match of each line.
func (s *source) collect(searches []search) []Hit {
	type match struct {
		offset int
		what   string
	}
	next := make([]match, len(searches))
	for i, find := range searches {
		next[i].offset, next[i].what = find(0)
	}
	var hits []Hit
	for from, line := 0, 1; from < len(s.text) && len(hits) <= MaxHits; line++ {
		first := match{offset: len(s.text)}
		for i := range next {
			m := &next[i]
			if m.offset >= 0 && m.offset < from {
				m.offset, m.what = searches[i](from)
			}
			if m.offset >= 0 && m.offset < first.offset {
				first = *m
			}
		}
		if first.offset == len(s.text) {
			break
		}
		skipped := s.text[from:first.offset]
		line += bytes.Count(skipped, []byte("\n"))
		start, end := from+bytes.LastIndexByte(skipped, '\n')+1, s.lineEnd(first.offset)
		hits = append(hits, Hit{Line: line, What: first.what, Waived: s.waived(start, end)})
		from = end + 1
	}
	return hits
}

func (s *source) waived(start, end int) bool {
	for {
		n := bytes.Index(s.text[start:end], []byte(waiver))
		if n < 0 {
			return false
		}
		at := start + n
		start = at + len(waiver)
		if s.inComment(at) && s.wholeWord(at, start) {
			return true
		}
	}
}
