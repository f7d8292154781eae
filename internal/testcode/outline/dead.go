package outline

import (
	"slices"

	"github.com/preflight/preflight/internal/lex"
)

// branch is an if or a loop with its condition.
type branch struct{ condition, body span }

// branchAt reads the if or while at a token.
func (s *source) branchAt(i int) (branch, bool) {
	if !s.is(i, "if elif while unless") {
		return branch{}, false
	}
	head := s.statement(i)
	if s.dialect.indents {
		if colon := s.find(head, ":"); colon >= 0 && s.dialect.colons {
			head.end = colon
		}
		return branch{span{i + 1, head.end}, span{head.end, max(head.end, s.indented(i))}}, s.at(i).first
	}
	if after := s.next(i + 1); s.is(i+1, "(") && (s.at(after).kind == name || s.is(after, "{")) {
		if s.is(after, "{") {
			return branch{s.within(i + 1), s.within(after)}, true
		}
		return branch{s.within(i + 1), s.statement(after)}, true
	}
	brace := s.find(span{i, len(s.tokens)}, "{ }")
	condition := span{i + 1, brace}
	if semicolon := s.find(condition, ";"); semicolon >= 0 {
		condition.start = semicolon + 1
	}
	return branch{condition, s.within(brace)}, s.is(brace, "{")
}

// truth is what is known of a condition without running it.
type truth uint8

const (
	unknown truth = iota
	always
	never
)

func (t truth) not() truth { return [...]truth{unknown, never, always}[t] }

func (s *source) truthOf(in span) truth { return s.evaluate(in, 0) }

func (s *source) evaluate(in span, depth int) truth {
	if in.end <= in.start || in.end-in.start > maxPiece || depth > 8 {
		return unknown
	}
	for _, operator := range []struct {
		tokens  string
		decides truth
	}{{"|| or", always}, {"&& and", never}} {
		if parts := s.cut(in, operator.tokens); len(parts) > 1 {
			if slices.ContainsFunc(parts, func(part span) bool { return s.evaluate(part, depth+1) == operator.decides }) {
				return operator.decides
			}
			return unknown
		}
	}
	if sides := s.cut(in, "== === is <= >="); len(sides) == 2 && s.join(sides[0]) == s.join(sides[1]) {
		return always
	}
	if sides := s.cut(in, "!= !== < >"); len(sides) == 2 && s.join(sides[0]) == s.join(sides[1]) {
		return never
	}
	switch {
	case s.is(in.start, "! not"):
		return s.evaluate(span{in.start + 1, in.end}, depth+1).not()
	case s.next(in.start) != in.end:
	case s.is(in.start, "("):
		return s.evaluate(s.within(in.start), depth+1)
	case s.is(in.start, "false False 0 nil null None"):
		return never
	case s.is(in.start, "true True"), s.at(in.start).kind == number, s.at(in.start).kind == quoted && s.join(in) != `""`:
		return always
	}
	return unknown
}

// findDeadCode finds the code that cannot run, or whose failure is thrown away.
func (s *source) findDeadCode() {
	s.dead, s.guarded = make([]bool, len(s.tokens)), make([]bool, len(s.tokens))
	var guard span
	for i := range s.tokens {
		s.guarded[i] = i >= guard.start && i < guard.end || s.is(i-1, "&& ||")
		s.dead[i] = s.dead[i] || s.isDocstring(i)
		if s.dead[i] || s.at(i).kind != name {
			continue
		}
		var dead span
		switch b, isBranch := s.branchAt(i); {
		case isBranch && s.is(i, "unless"):
		case isBranch && s.truthOf(b.condition) == never:
			dead = b.body
		case isBranch && s.truthOf(b.condition) == always && s.is(i, "if") && s.exits(b.body):
			dead = span{b.body.end, s.blockEnd(i)}
		case isBranch && s.is(i, "if") && b.body.end > guard.end:
			guard = b.body
		case s.is(i, "else") && i >= guard.end && s.is(i+1, "{"):
			guard = s.within(i + 1)
		case s.is(i, "else") && i >= guard.end && s.dialect.indents && s.at(i).first:
			guard = span{i, s.indented(i)}
		case s.isExit(i) && s.startsStatement(i) && s.find(s.statement(i), "if unless") < 0:
			dead = span{s.statement(i).end, s.blockEnd(i)}
		}
		s.kill(dead)
	}
}

func (s *source) isDocstring(i int) bool {
	t := s.at(i)
	return s.dialect.colons && t.kind == quoted && t.first && t.inside < 0 && s.at(i+1).first && !s.is(i-1, `\`)
}

func (s *source) isExit(i int) bool {
	isRubys := s.dialect.indents && !s.dialect.colons && s.is(i, "next") && s.at(i+1).first
	return s.is(i, "return continue") || isRubys
}

// kill spares the functions that JavaScript hoists out of dead code.
func (s *source) kill(dead span) {
	for i := dead.start; i < min(dead.end, len(s.dead)); i++ {
		if s.is(i, "function") && s.at(i).first && s.at(i).inside == s.at(dead.start).inside && s.bodyAfter(i+1) > i {
			i = s.next(s.bodyAfter(i+1)) - 1
			continue
		}
		s.dead[i] = true
	}
}

func (s *source) startsStatement(i int) bool {
	if s.dialect.indents {
		return s.at(i).first
	}
	// A body without braces is on the next line, indented further.
	isBody := s.is(i-1, "else") || s.is(i-1, ")") && s.is(s.at(i-1).pair-1, "if while for")
	return s.is(i-1, "{ ;") || s.at(i).first && !isBody && !s.is(i-1, "=> =")
}

// blockEnd returns the end of the block that a statement stands in.
func (s *source) blockEnd(i int) int {
	end := s.next(i)
	for ; end < len(s.tokens) && !s.closes(end) && !s.is(end, "case default"); end = s.next(end) {
		if t := s.at(end); s.dialect.indents && t.first && t.kind != quoted && t.indent < s.at(i).indent {
			break
		}
	}
	return min(end, len(s.tokens))
}

// exits reports whether a block does nothing but leave, perhaps after a line of logging.
func (s *source) exits(body span) bool {
	at := s.find(body, "return continue")
	if at < 0 {
		return false
	}
	value := s.join(span{at + 1, min(body.end, s.statement(at).end)})
	return value == "" || lex.Listed(value, "None Ok(()) done()")
}

// isSwallowing reports whether a try block is followed by a handler that drops a failed assertion.
func (s *source) isSwallowing(try int) (body span, swallows bool) {
	if s.is(try, "suppress") && s.is(try+1, "(") {
		return span{try, s.indented(try)}, s.find(s.within(try+1), "AssertionError Exception BaseException") >= 0
	}
	var head, handler span
	if s.dialect.indents {
		body = span{try + 1, s.indented(try)}
		head = span{body.end, s.find(s.statement(body.end), ":")}
		handler = span{body.end + 1, s.indented(body.end)}
	} else {
		body = s.within(try + 1)
		head = span{body.end + 1, s.find(s.statement(body.end+1), "{")}
		handler = s.within(head.end)
	}
	if !s.is(try+1, ": {") || !s.is(head.start, "catch except") || head.end < 0 {
		return body, false
	}
	caught := s.piece(span{head.start + 1, head.end}).Words
	catchesAll := len(caught) == 0 || len(caught) == 1 && !s.dialect.indents
	for _, word := range caught {
		isWide := lex.Listed(word.Text, "AssertionError BaseException Throwable Error")
		catchesAll = catchesAll || isWide || word.Text == "Exception" && s.dialect.indents
	}
	for i := handler.start; i < min(handler.end, handler.start+maxPiece); i++ {
		isError := len(caught) > 0 && i > head.end && s.at(i).text == caught[len(caught)-1].Text
		usesError := isError && !s.is(s.at(i).inside-1, "print log warn error")
		if s.is(i, "throw raise") || usesError || s.startsChain(i) && s.isAssertion(s.mention(i)) {
			return body, false
		}
	}
	return body, catchesAll
}
