package outline

import (
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/lex"
)

func (s *source) findMarks() {
	for i, unit := range s.owner {
		switch {
		case i != unit.whole.start || unit.Kind == File || unit.Kind == Helper:
		case s.dead[i]:
			unit.Marks = append(unit.Marks, Mark{Skips, unit.Line, "it is in code that cannot run"})
		case s.guarded[i] && !s.guarded[unit.Parent.whole.start]:
			unit.Marks = append(unit.Marks, Mark{MaySkip, unit.Line, "it is under a condition"})
		}
		if s.dead[i] || !s.startsChain(i) || i == unit.nameAt {
			continue
		}
		m := s.mention(i)
		effect := s.dialect.mark(s, m)
		if effect == 0 {
			continue
		}
		if effect == Skips && s.isConditional(i) {
			effect = MaySkip
		}
		if unit.IsFixture() {
			unit = unit.Parent
		}
		unit.Marks = append(unit.Marks, Mark{effect, s.at(i).line, strings.Join(m.parts, ".")})
	}
}

// isConditional reports whether a token may be passed over when its unit runs.
func (s *source) isConditional(i int) bool {
	unit := s.owner[i]
	if i < unit.body.start {
		return s.dialect.colons && s.at(i).inside >= 0 // the mark of one case
	}
	if s.dialect.indents {
		return s.at(i).indent > s.at(unit.body.start).indent || s.isGuarded(i)
	}
	if s.is(i-1, "[ :") || s.is(i+1, ":") { // an attribute or an option
		return false
	}
	return s.at(i).inside != unit.body.start-1 || s.is(i-1, ") && ||") && !s.startsStatement(i)
}

// isGuarded reports whether a token's line has a condition.
func (s *source) isGuarded(i int) bool {
	for !s.at(i).first {
		i--
	}
	return s.find(s.statement(i), "if unless") >= 0
}

// markEarlyExits marks a test that may leave before an assertion, which is a skip that no runner counts.
func (s *source) markEarlyExits() {
	for i, test := range s.owner {
		if test.Kind != Test || s.dead[i] || s.at(i).kind != name || !s.is(i, "if unless") {
			continue
		}
		b, isBranch := s.branchAt(i)
		if s.dialect.indents && s.is(i-1, "return next") {
			b = branch{condition: s.statement(i), body: span{i - 1, i}}
		} else if !isBranch || !s.exits(b.body) {
			continue
		}
		from, to := s.at(i).line, s.at(max(b.body.end-1, i)).line
		isInside := func(piece Piece) bool { return piece.Line >= from && piece.Line <= to }
		isLater := func(piece Piece) bool { return piece.Line > to }
		isMarked := func(mark Mark) bool { return mark.Line >= from && mark.Line <= to }
		if s.isSkipCondition(test, i, b.condition) && slices.ContainsFunc(test.Assertions, isLater) &&
			!slices.ContainsFunc(test.Assertions, isInside) && !slices.ContainsFunc(test.Marks, isMarked) {
			test.Marks = append(test.Marks, Mark{MaySkip, from, "an early return"})
		}
	}
}

// isSkipCondition tells a skip from the branches of a test's own logic. It stands
// directly in the test and is not about an error, or it picks a case by its name.
func (s *source) isSkipCondition(test *Unit, i int, condition span) bool {
	isDirect := s.at(i).inside == s.at(test.body.start).inside
	if s.dialect.indents {
		isDirect = s.at(i).indent == s.at(test.body.start).indent
	}
	words := s.piece(condition).Words
	if isDirect {
		return !slices.ContainsFunc(words, func(word Word) bool { return lex.Listed(word.Text, "err error ok success") })
	}
	isName := func(word Word) bool { return lex.Listed(word.Text, "name Name title desc") && !word.IsOwn }
	return slices.ContainsFunc(words, isName) && slices.ContainsFunc(words, func(word Word) bool { return word.IsLiteral })
}
