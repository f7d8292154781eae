package outline

import (
	"bytes"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/lex"
)

type tokenKind uint8

const (
	symbol tokenKind = iota
	name
	number
	quoted
)

// token is a piece of code. Comments have none.
type token struct {
	text string
	kind tokenKind
	// first is set if nothing comes before it on its line, and indent is that line's.
	first  bool
	indent int32
	line   int
	// inside is the bracket that is open here, or -1. pair is a bracket's partner, and otherwise the token itself.
	inside, pair int
}

// span is a range of tokens, without its end.
type span struct{ start, end int }

// maxPiece bounds how many tokens are read of one statement or header, which keeps the work linear.
const maxPiece = 600

// source is a file that is being read.
type source struct {
	file    string
	text    string
	dialect *dialect
	tokens  []token
	// These have an entry for each token. A guarded one is in the body of an if.
	owner         []*Unit
	dead, guarded []bool
	// words holds those of all tokens, and wordsBefore how many of them come before each token and before the end.
	words       []Word
	wordsBefore []int32
	// aliases are the names that the file gives to marks.
	aliases map[string]Effect
}

func newSource(file string, text []byte) *source {
	language := lex.Detect(file, nil)
	if language == nil || dialectOf(language.Name) == nil {
		return nil
	}
	s := &source{file: file, text: string(text), dialect: dialectOf(language.Name), aliases: map[string]Effect{}}
	s.split(text, language.Kinds(text))
	s.pairBrackets()
	return s
}

func (s *source) split(text []byte, kinds []lex.Kind) {
	count := 0
	for i := 0; i < len(text); i, _ = tokenEnd(text, kinds, i) {
		if !isFiller(text, kinds, i) {
			count++
		}
	}
	// Fresh memory costs more than counting does.
	s.tokens = make([]token, 0, count)
	line, indent, first := 1, 0, true
	for i := 0; i < len(text); {
		end, kind := tokenEnd(text, kinds, i)
		if !isFiller(text, kinds, i) {
			s.tokens = append(s.tokens, token{text: s.text[i:end], kind: kind, line: line, indent: int32(indent), first: first})
			first = false
		}
		if kind == quoted || text[i] == '\n' {
			line += bytes.Count(text[i:end], []byte("\n"))
		}
		if text[end-1] == '\n' {
			first = true
			indent = len(text[end:]) - len(bytes.TrimLeft(text[end:], " \t"))
		}
		i = end
	}
}

func isFiller(text []byte, kinds []lex.Kind, i int) bool {
	return kinds[i] == lex.Comment || kinds[i] == lex.Code && text[i] <= ' '
}

func tokenEnd(text []byte, kinds []lex.Kind, start int) (int, tokenKind) {
	end := start + 1
	switch c := text[start]; {
	case kinds[start] != lex.Code:
		for end < len(text) && kinds[end] == kinds[start] {
			end++
		}
		return end, quoted
	case isNameByte(c):
		for end < len(text) && kinds[end] == lex.Code && isNameByte(text[end]) {
			end++
		}
		if c >= '0' && c <= '9' {
			return end, number
		}
		return end, name
	case c > ' ' && strings.IndexByte("=!&|:-<>", c) >= 0:
		for _, operator := range []string{"===", "!==", "==", "!=", "&&", "||", "=>", ":=", "::", "->", "<=", ">="} {
			if bytes.HasPrefix(text[start:], []byte(operator)) {
				return start + len(operator), symbol
			}
		}
	}
	return end, symbol
}

func isNameByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

func (s *source) pairBrackets() {
	open := -1
	for i := range s.tokens {
		t := &s.tokens[i]
		t.inside, t.pair = open, i
		switch {
		case s.opens(i):
			open, t.pair = i, len(s.tokens)
		case s.closes(i) && open >= 0:
			t.pair, s.tokens[open].pair = open, i
			open = s.tokens[open].inside
			t.inside = open
		}
	}
}

var noToken = token{inside: -1, first: true}

// at returns an empty token for an index that is out of range.
func (s *source) at(i int) *token {
	if i < 0 || i >= len(s.tokens) {
		return &noToken
	}
	return &s.tokens[i]
}

// is reports whether a token is code, and one of a list that is separated by spaces.
func (s *source) is(i int, list string) bool {
	t := s.at(i)
	return t.kind != quoted && lex.Listed(t.text, list)
}

func (s *source) opens(i int) bool {
	t := s.at(i)
	return t.kind == symbol && (t.text == "(" || t.text == "[" || t.text == "{")
}

func (s *source) closes(i int) bool {
	t := s.at(i)
	return t.kind == symbol && (t.text == ")" || t.text == "]" || t.text == "}")
}

// next steps over a token, or over a pair of brackets.
func (s *source) next(i int) int { return max(i, s.at(i).pair) + 1 }

// within returns what is between a bracket and its partner.
func (s *source) within(open int) span { return span{open + 1, max(open+1, s.at(open).pair)} }

// find returns the first of the listed tokens in a span that is outside its brackets, or -1.
func (s *source) find(in span, list string) int {
	for i, steps := in.start, 0; i < min(in.end, len(s.tokens)) && steps < maxPiece; i, steps = s.next(i), steps+1 {
		if s.is(i, list) {
			return i
		}
	}
	return -1
}

// cut splits a span at the listed tokens outside its brackets, and drops the empty parts.
func (s *source) cut(in span, list string) []span {
	var parts []span
	start := in.start
	for i := in.start; start < in.end; i = s.next(i) {
		if i >= in.end || s.is(i, list) {
			if i > start {
				parts = append(parts, span{start, min(i, in.end)})
			}
			start = i + 1
		}
	}
	return parts
}

// statement returns the span from a token to the end of its statement.
func (s *source) statement(start int) span {
	end := s.next(start)
	for steps := 0; end < len(s.tokens) && steps < maxPiece && !s.closes(end) && !s.is(end, ";"); steps++ {
		if s.at(end).first && !s.is(end, ". && || ?") && !s.is(end-1, `. , \ && || == = + =>`) {
			break
		}
		end = s.next(end)
	}
	return span{start, min(end, len(s.tokens))}
}

// indented returns the end of the block that a token's line opens.
func (s *source) indented(head int) int {
	end := s.next(head)
	for ; end < len(s.tokens) && !s.closes(end); end = s.next(end) {
		if t := s.at(end); t.first && t.kind != quoted && t.indent <= s.at(head).indent {
			break
		}
	}
	return min(end, len(s.tokens))
}

// chain reads a name such as pytest.mark.skip, and returns its parts and its end.
func (s *source) chain(i int) (parts []string, end int) {
	const maxParts = 12
	for s.at(i).kind == name {
		parts = append(parts, s.at(i).text)
		if !s.isDot(i+1) || s.at(i+2).kind != name || len(parts) == maxParts {
			return parts, i + 1
		}
		i += 2
	}
	return nil, i
}

func (s *source) isDot(i int) bool {
	t := s.at(i)
	return t.kind == symbol && (t.text == "." || t.text == "::" || t.text == "->")
}

// startsChain reports whether a token is a name that does not go on from another name.
func (s *source) startsChain(i int) bool {
	return s.at(i).kind == name && (!s.isDot(i-1) || s.at(i-2).kind != name)
}

// join returns a span's text without white space.
func (s *source) join(in span) string {
	var text strings.Builder
	for i := in.start; i < min(in.end, in.start+maxPiece); i++ {
		text.WriteString(s.at(i).text)
	}
	return text.String()
}

func (s *source) word(i int) Word {
	t := s.at(i)
	switch t.kind {
	case quoted:
		isReported := s.is(i-1, "(") && s.is(i-2, "Errorf Fatalf Error Fatal fail panic Logf")
		isMessage := isReported && !s.is(i-3, "new") && !s.is(i-4, "fmt")
		return Word{Text: unquote(t.text), IsLiteral: true, IsWording: isMessage}
	case number:
		return Word{Text: t.text, IsLiteral: true}
	}
	isOwn := !s.isDot(i-1) && !s.is(i-1, ":") && !s.is(i+1, "( { : :: !") && !s.isKeywordArgument(i)
	return Word{Text: t.text, IsOwn: isOwn, IsWording: !isOwn && s.isFrameworks(i)}
}

func (s *source) isKeywordArgument(i int) bool {
	return s.is(i+1, "=") && s.is(i-1, "( ,") && s.is(s.at(i).inside, "(")
}

// readWords reads each word once, for all the pieces and units that have it.
func (s *source) readWords() {
	s.wordsBefore = make([]int32, len(s.tokens)+1)
	for i := range s.tokens {
		s.wordsBefore[i+1] = s.wordsBefore[i]
		if s.tokens[i].kind != symbol {
			s.wordsBefore[i+1]++
		}
	}
	s.words = make([]Word, 0, s.wordsBefore[len(s.tokens)])
	for i := range s.tokens {
		if s.tokens[i].kind != symbol {
			s.words = append(s.words, s.word(i))
		}
	}
}

func (s *source) wordsIn(in span) []Word {
	end := max(0, min(in.end, len(s.tokens)))
	return slices.Clip(s.words[s.wordsBefore[max(0, min(in.start, end))]:s.wordsBefore[end]])
}

func (s *source) piece(in span) Piece {
	in.end = min(in.end, in.start+maxPiece)
	return Piece{Line: s.at(in.start).line, Words: s.wordsIn(in), Weight: 1}
}

// unquote makes the same of a literal however it is quoted or indented.
func unquote(literal string) string {
	if quote := strings.IndexAny(literal, "\"'`"); quote > 0 && quote <= 2 {
		literal = literal[quote:] // a prefix, as in r"..."
	}
	if literal != "" && strings.IndexByte("\"'`", literal[0]) >= 0 {
		literal = strings.Trim(literal, literal[:1])
	}
	if !strings.ContainsAny(literal, "\\ \t\r\n") {
		return literal
	}
	literal = strings.ReplaceAll(literal, `\"`, `"`)
	return strings.Join(strings.Fields(strings.ReplaceAll(literal, `\'`, `'`)), " ")
}

func last(parts []string) string {
	if len(parts) == 0 {
		return ""
	}
	return parts[len(parts)-1]
}
