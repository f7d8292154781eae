package outline

import (
	"slices"
	"strings"
	"unicode"

	"github.com/preflight/preflight/internal/lex"
)

// isAssertion goes by the words that all frameworks use, and then by the language's own.
func (s *source) isAssertion(m mention) bool {
	if s.is(m.start-1, "def func fn function import @") {
		return false
	}
	if s.dialect.asserts(s, m) {
		return true
	}
	if !s.is(m.end, "( { <") {
		return false
	}
	if last(m.parts) == "expect" && (len(m.parts) > 1 || s.isDot(m.start-1)) {
		return !MayHoldTests(s.file) // Rust's expect unwraps
	}
	isCall := s.is(m.end, "(") || m.isOneOf("expect expectTypeOf expectType assertFailsWith")
	isMatcher := m.parts[0] == "expect" && len(m.parts) > 1 && !lex.Listed(m.parts[1], "soft poll fail unreachable")
	return isCall && !isMatcher && (last(m.parts) == "fail" || slices.ContainsFunc(m.parts, isAssertingName))
}

// isFrameworks reports whether a name is an assertion's or a matcher's.
func (s *source) isFrameworks(i int) bool {
	word := s.at(i).text
	if s.isDot(i - 1) {
		isMatcher := lex.HasListedPrefix(word, "toBe toEqual toStrict toHave toMatch toContain isEqual isNot isTrue isFalse")
		if isMatcher || s.is(i-2, "t assert require should to be") || lex.Listed(word, "to not should") {
			return true
		}
	}
	return isAssertingName(word)
}

func isAssertingName(word string) bool {
	word = strings.TrimLeft(word, "_")
	for _, verb := range []string{"assert", "expect", "verify", "refute"} {
		if len(word) >= len(verb) && strings.EqualFold(word[:len(verb)], verb) {
			return len(word) == len(verb) || !unicode.IsLower(rune(word[len(verb)]))
		}
	}
	return false
}

// findAssertions gives each unit its own assertions, and its calls of the helpers that have some.
func (s *source) findAssertions(root *Unit) {
	helpers := map[string]*Unit{}
	// What stands beside a module of tests is the code that they test.
	isSuite := func(unit *Unit) bool { return unit.Kind == Suite }
	hasCode := MayHoldTests(s.file) && slices.ContainsFunc(root.Children, isSuite)
	for _, unit := range root.All() {
		if unit.Kind == Helper && (!hasCode || unit.Parent != root) {
			helpers[unit.Name] = unit
		}
	}
	calls := map[*Unit][]mention{}
	swallowedUntil := 0
	for i, unit := range s.owner {
		if s.at(i).kind != name {
			continue
		}
		if s.is(i, "try suppress") && i >= swallowedUntil {
			if body, swallows := s.isSwallowing(i); swallows {
				swallowedUntil = body.end
			}
		}
		if s.dead[i] || !s.startsChain(i) || i == unit.nameAt {
			continue
		}
		m := s.mention(i)
		isOwn := len(m.parts) == 1 || len(m.parts) == 2 && lex.Listed(m.parts[0], "self this $this s suite")
		switch {
		case isOwn && helpers[last(m.parts)] != nil && (s.is(m.end, "(") || s.dialect.indents && s.at(i).first):
			if i >= swallowedUntil {
				calls[unit] = append(calls[unit], m)
			}
		case !s.isAssertion(m):
		case i < swallowedUntil || s.cannotFail(m):
			s.kill(s.statement(i))
		default:
			unit.Assertions = append(unit.Assertions, s.piece(s.extent(m)))
		}
	}
	for _, unit := range root.All() {
		s.followCalls(unit, calls, helpers, 0)
	}
	s.markEarlyExits()
}

// followCalls gives a unit the assertions and the skips of the helpers that it calls.
func (s *source) followCalls(unit *Unit, calls map[*Unit][]mention, helpers map[string]*Unit, depth int) {
	const maxWeight = 1000
	own := calls[unit]
	delete(calls, unit)
	for _, call := range own {
		helper := helpers[last(call.parts)]
		if depth < maxNesting {
			s.followCalls(helper, calls, helpers, depth+1)
		}
		if weight := Weigh(helper.Assertions); weight > 0 && helper != unit {
			piece := s.piece(s.statement(call.start))
			piece.Weight, piece.Helper = min(weight, maxWeight), helper.Name
			unit.Assertions = append(unit.Assertions, piece)
		}
		isMarked := func(mark Mark) bool { return mark.Line == s.at(call.start).line }
		if len(helper.Marks) > 0 && !slices.ContainsFunc(unit.Marks, isMarked) && !MayHoldTests(s.file) {
			unit.Marks = append(unit.Marks, Mark{MaySkip, s.at(call.start).line, helper.Name})
		}
	}
}

// Weigh counts assertions, with all those of the helpers that are called.
func Weigh(pieces []Piece) (weight int) {
	for _, piece := range pieces {
		weight += piece.Weight
	}
	return weight
}

// extent is an assertion's statement. Where it only reports a failure, the condition before it belongs to it.
func (s *source) extent(m mention) span {
	whole := s.statement(m.start)
	if s.isDot(m.start-1) && s.is(m.end, "(") && s.is(s.next(m.end), ".") {
		whole.end = s.next(m.end)
	}
	if brace := m.start - 1; s.is(brace, "{") {
		head := brace
		for steps := 0; steps < maxPiece && !s.at(head).first && !s.is(head, "if"); steps++ {
			head = min(head-1, s.at(head-1).pair)
		}
		if s.is(head, "if") {
			whole.start = head
		}
	}
	return whole
}

// cannotFail recognises an assertion about a constant, or that compares a thing with itself.
func (s *source) cannotFail(m mention) bool {
	paren := m.end
	if s.is(paren, "!") && !s.dialect.indents {
		paren++
	}
	whole := s.statement(m.start)
	arguments := span{m.end, whole.end}
	isKeyword := s.dialect.colons && m.parts[0] == "assert"
	switch {
	case isKeyword:
		arguments.start = m.start + 1
		if s.is(m.end, "(") && s.next(m.end) == whole.end && len(s.cut(s.within(m.end), ",")) > 1 {
			return true // a tuple
		}
	case s.is(paren, "("):
		arguments = s.within(paren)
	}
	arguments.end = min(arguments.end, arguments.start+maxPiece)
	operands := s.cut(arguments, ",")
	if len(operands) > 1 && s.join(operands[0]) == "t" {
		operands = operands[1:]
	}
	if len(operands) == 0 {
		return false
	}
	verb := strings.ToLower(last(m.parts))
	if isKeyword {
		verb = "assert"
	}
	if lex.Listed(verb, "expect assertthat") && !s.isDot(m.start-1) && len(m.parts) == 1 && s.is(paren, "(") {
		return s.matcherCannotFail(operands[0], span{s.next(paren), whole.end}, s.at(m.start).first)
	}
	switch {
	case lex.HasListedSuffix(verb, "assert true ok truthy"):
		return s.truthOf(operands[0]) == always
	case lex.HasListedSuffix(verb, "false refute falsy nil null none") && !strings.Contains(verb, "not"):
		return s.truthOf(operands[0]) == never
	}
	compares := len(operands) > 1 && lex.HasListedSuffix(verb, "eq equal equals same is")
	return compares && s.join(operands[0]) == s.join(operands[1])
}

// matcherCannotFail is for an assertion in two parts, as in expect(subject).toBe(value).
func (s *source) matcherCannotFail(subject, matcher span, isStatement bool) bool {
	if matcher.start >= matcher.end {
		return isStatement && !strings.HasSuffix(s.file, ".java")
	}
	text := s.join(matcher)
	isSame := strings.HasSuffix(strings.TrimSuffix(text, ")"), "("+s.join(subject)) ||
		s.dialect.indents && lex.HasListedSuffix(text, "eq"+s.join(subject)+" be"+s.join(subject))
	isVariable := func(word Word) bool { return word.IsOwn && !lex.Listed(word.Text, "true be eq be_truthy") }
	hasVariable := slices.ContainsFunc(s.piece(matcher).Words, isVariable) || strings.Count(text, "(") > 1
	isConstant := s.truthOf(subject) == always && !hasVariable && !strings.Contains(strings.ToLower(text), "fals")
	isUncalled := isStatement && lex.HasListedPrefix(s.at(matcher.end-1).text, "toBe toEqual toHave toThrow toMatch")
	return isSame || isConstant || isUncalled || text == ".toEqual(expect.anything())"
}
