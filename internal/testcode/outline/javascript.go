package outline

import (
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/lex"
)

const (
	scriptTests     = "it test specify xit xtest xspecify fit"
	scriptSuites    = "describe context suite xdescribe xcontext fdescribe"
	scriptModifiers = "skip only todo fixme fail fails failing each for concurrent sequential serial parallel shuffle " +
		"skipIf runIf if describe"
)

// scriptKind says whether a name such as it.skip.each starts a suite or a test.
func scriptKind(parts []string) (Kind, bool) {
	if len(parts) > 1 && lex.Listed(parts[0], "t tap Deno QUnit") {
		parts = parts[1:]
	}
	if slices.ContainsFunc(parts[1:], func(part string) bool { return !lex.Listed(part, scriptModifiers) }) {
		return 0, false
	}
	if lex.Listed(parts[0], scriptSuites) || slices.Contains(parts, "describe") {
		return Suite, true
	}
	return Test, lex.Listed(parts[0], scriptTests)
}

func scriptUnits(s *source) []*Unit {
	var units []*Unit
	for i := range s.tokens {
		if s.at(i).kind != name || s.isDot(i-1) {
			continue
		}
		if unit := scriptTest(s, i); unit != nil {
			units = append(units, unit)
		} else if unit := scriptFunction(s, i); unit != nil {
			units = append(units, unit)
		}
	}
	return units
}

func scriptTest(s *source, i int) *Unit {
	m := s.mention(i)
	kind, ok := scriptKind(m.parts)
	if !ok || s.is(i-1, "function") {
		return nil
	}
	paren := m.end
	if lex.Listed(last(m.parts), "each for skipIf runIf if") { // these return the function that takes the title
		limit := s.statement(i).end
		for paren = s.next(paren); paren < limit && !s.is(paren, "("); {
			paren = s.next(paren)
		}
	}
	hasFunction := s.find(s.within(paren), "=> function") >= 0
	if !s.is(paren, "(") || s.at(paren+1).kind != quoted && !hasFunction {
		return nil
	}
	unit := s.called(kind, i, paren)
	if len(s.cut(s.within(paren), ",")) == 1 && !hasFunction {
		if !lex.Listed(m.parts[0], "it xit") && last(m.parts) != "todo" {
			return nil
		}
		unit.Marks = []Mark{{Skips, s.at(i).line, "it has no function"}}
	}
	return unit
}

func scriptFunction(s *source, i int) *Unit {
	paren := i + 1
	if s.is(paren, "[") {
		paren = s.next(paren)
	}
	switch {
	case s.is(i, "function") && s.at(i+1).kind == name && !s.is(i-1, "( , = :"):
		if brace := s.bodyAfter(i + 2); brace >= 0 {
			return s.braced(Helper, i, i+1, brace)
		}
	case s.at(i).first && !s.is(i, "before beforeEach after afterEach") && isTitled(s, paren):
		// A project's own way to define a test is known by its name alone.
		kind, word := Helper, strings.ToLower(s.at(i).text)
		if !s.is(i+1, "[") && (strings.Contains(word, "test") || strings.HasPrefix(word, "it")) {
			kind = Test
		} else if strings.Contains(word, "describe") {
			kind = Suite
		}
		return s.called(kind, i, paren)
	case s.is(i, "const let var") && s.at(i+1).kind == name && s.is(i+2, "="):
		whole := s.statement(i)
		if s.find(whole, "=> function") >= 0 && s.is(whole.end-1, "}") {
			return s.braced(Helper, i, i+1, s.at(whole.end-1).pair)
		}
	}
	return nil
}

// isTitled reports whether a call takes a title and a function.
func isTitled(s *source, paren int) bool {
	hasTitle := s.is(paren, "(") && s.at(paren+1).kind == quoted && s.is(paren+2, ",")
	return hasTitle && s.find(s.within(paren), "=> function") >= 0
}

func scriptMark(s *source, m mention) Effect {
	unit := s.owner[m.start]
	has := func(list string) bool {
		return slices.ContainsFunc(m.parts, func(part string) bool { return lex.Listed(part, list) })
	}
	// node:test and vitest take options after the title.
	options := s.at(m.start).inside
	inOptions := s.is(options-1, ",") && s.at(options).inside == unit.nameAt-1
	isOption := s.is(m.end, ":") && !s.is(m.end+1, "false") && inOptions
	isHead := m.start == unit.whole.start && (unit.Kind == Test || unit.Kind == Suite)
	switch {
	case isOption && unit.Kind != File && unit.Kind != Helper, isHead:
	case len(m.parts) == 2 && lex.Listed(m.parts[0], "this t ctx context test") &&
		has("skip todo fixme") && s.is(m.end, "("):
		if s.is(m.end+1, ")") || s.at(m.end+1).kind == quoted {
			return Skips
		}
		return MaySkip
	case m.isOneOf("pending skip") && s.at(m.start).first && s.is(m.end, "("):
		return Skips
	default:
		return 0
	}
	isConstant := s.is(m.end+1, "true") || s.at(m.end+1).kind == quoted
	switch {
	case has("only fit fdescribe"):
		return Silences
	case has("fail fails failing"):
		return MayFail
	case has("skipIf") && isConstant, has("runIf if") && s.is(m.end+1, "false"):
		return Skips
	case has("skipIf runIf if"), isOption && has("skip todo") && !isConstant:
		return MaySkip
	case has("skip todo fixme"), isHead && strings.HasPrefix(m.parts[0], "x"):
		return Skips
	}
	return 0
}

func scriptAsserts(s *source, m mention) bool {
	const tap = "is not ok notOk true false truthy falsy equal notEqual deepEqual notDeepEqual strictEqual same " +
		"strictSame match notMatch has like regex throws throwsAsync notThrows doesNotThrow rejects resolves " +
		"error ifError type snapshot"
	if slices.Contains(m.parts[1:], "should") || m.parts[0] == "should" && (s.isDot(m.start-1) || s.is(m.end, "(")) {
		return true
	}
	isTap := len(m.parts) == 2 && m.parts[0] == "t" && lex.Listed(m.parts[1], tap)
	isImported := m.isOneOf("ok equal strictEqual deepEqual deepStrictEqual throws rejects")
	return (isTap || isImported) && s.is(m.end, "(")
}
