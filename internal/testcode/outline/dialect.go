package outline

import (
	"path"
	"strings"

	"github.com/preflight/preflight/internal/lex"
)

// dialect is how the test frameworks of one language write things.
type dialect struct {
	// indents is set where indentation, and not a bracket, shows the end of a block.
	indents bool
	// colons is set where a colon ends the head of a block.
	colons bool
	// units finds the suites, tests and helpers, in any order.
	units func(*source) []*Unit
	// settle, if set, corrects what depends on where a unit stands.
	settle func(*source, *Unit)
	// mark says what a name does to the unit that it stands in, if anything.
	mark func(*source, mention) Effect
	// asserts, if set, recognises assertions besides those that all languages share.
	asserts func(*source, mention) bool
}

// mention is a dotted name in the code.
type mention struct {
	span
	parts []string
}

// isOneOf reports whether it is a single name, and a listed one.
func (m mention) isOneOf(list string) bool { return len(m.parts) == 1 && lex.Listed(m.parts[0], list) }

func (s *source) mention(i int) mention {
	parts, end := s.chain(i)
	return mention{span{i, end}, parts}
}

func dialectOf(language string) *dialect {
	switch language {
	case "go":
		return &dialect{units: goUnits, settle: goSettle, mark: goMark, asserts: goAsserts}
	case "python":
		return &dialect{
			indents: true, colons: true,
			units: pythonUnits, settle: pythonSettle, mark: pythonMark, asserts: pythonAsserts,
		}
	case "javascript":
		return &dialect{units: scriptUnits, mark: scriptMark, asserts: scriptAsserts}
	case "ruby", "elixir":
		return &dialect{indents: true, units: rubyUnits, mark: rubyMark, asserts: rubyAsserts}
	case "rust":
		return &dialect{units: rustUnits, mark: rustMark, asserts: rustAsserts}
	case "java", "kotlin", "csharp", "php", "swift":
		return &dialect{units: classUnits, mark: classMark, asserts: classAsserts}
	}
	return nil
}

// Knows reports whether [Read] knows a file's language.
func Knows(file string) bool {
	language := lex.Detect(file, nil)
	return language != nil && dialectOf(language.Name) != nil
}

// MayHoldTests reports whether a file's language keeps tests beside the code that they test.
func MayHoldTests(file string) bool { return path.Ext(file) == ".rs" }

// HasTestName reports whether a file has a name that its language's runners look for by default.
func HasTestName(file string) bool {
	name := path.Base(file)
	stem := strings.TrimSuffix(name, path.Ext(name))
	switch path.Ext(name) {
	case ".go":
		return strings.HasSuffix(stem, "_test") && !strings.Contains("/"+file, "/_") && !strings.Contains("/"+file, "/.")
	case ".py":
		return strings.HasPrefix(stem, "test") || strings.HasSuffix(stem, "_test")
	case ".rb", ".exs":
		return strings.HasPrefix(stem, "test_") || strings.HasSuffix(stem, "_test") || strings.HasSuffix(stem, "_spec")
	case ".java", ".php":
		return strings.HasPrefix(stem, "Test") || lex.HasListedSuffix(stem, "Test Tests TestCase IT")
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return lex.HasListedSuffix(stem, ".test .spec _test -test -spec .cy") || strings.Contains(file, "__tests__/")
	}
	return true
}

// braced makes a unit that ends with the body in these braces.
func (s *source) braced(kind Kind, start, nameAt, brace int) *Unit {
	return &Unit{
		Kind: kind, Name: unquote(s.at(nameAt).text), nameAt: nameAt,
		whole: span{start, s.next(brace)}, body: s.within(brace),
	}
}

// bodyAfter returns the brace that opens the body of a declaration, or -1 if it has none.
func (s *source) bodyAfter(i int) int {
	at := s.find(span{i, len(s.tokens)}, "{ ; } ) = func fn fun function")
	if !s.is(at, "{") {
		return -1
	}
	return at
}

// callback returns the body of the last function among a call's arguments, or else the arguments.
func (s *source) callback(paren int) span {
	body := s.within(paren)
	for i := paren + 1; i < s.at(paren).pair; i = s.next(i) {
		if s.is(i, "{") && s.is(i-1, ") =>") {
			body = s.within(i)
		}
	}
	return body
}
