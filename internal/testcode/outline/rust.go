package outline

import (
	"strings"

	"github.com/preflight/preflight/internal/lex"
)

func rustUnits(s *source) []*Unit {
	var units []*Unit
	for i := range s.tokens {
		switch {
		case s.is(i, "fn mod") && s.at(i+1).kind == name:
			start, isTest := rustAttributes(s, i)
			brace := s.find(span{i + 2, len(s.tokens)}, "{ ; }")
			if !s.is(brace, "{") {
				continue
			}
			unit := s.braced(Helper, start, i+1, brace)
			if s.is(i, "mod") {
				unit.Kind = Suite
			} else if isTest {
				unit.Kind = Test
			}
			units = append(units, unit)
		case s.is(i+1, "!") && s.is(i+2, "(") && s.is(i+4, ",") && strings.Contains(s.at(i).text, "test"):
			// A project's own macro, as in parser_test!(name, ...).
			start, _ := rustAttributes(s, i)
			units = append(units, s.called(Test, start, i+2))
		}
	}
	return units
}

// rustAttributes returns where an item starts, and whether an attribute makes it a test.
func rustAttributes(s *source, keyword int) (start int, isTest bool) {
	for start = keyword; ; {
		open := s.at(start - 1).pair
		switch {
		case s.is(start-1, "pub async unsafe const"):
			start--
		case s.is(start-1, ")") && s.is(open-1, "pub"):
			start = open
		case s.is(start-1, "]") && s.is(open-1, "#"):
			attribute := last(s.mention(open + 1).parts)
			isTest = isTest || strings.HasSuffix(attribute, "test") || lex.Listed(attribute, "test_case quickcheck")
			start = open - 1
		default:
			return start, isTest
		}
	}
}

func rustMark(s *source, m mention) Effect {
	isOuter := s.is(m.start-2, "#") && m.start < s.owner[m.start].body.start
	isInner := s.is(m.start-2, "!") && s.is(m.start-3, "#")
	if !s.is(m.start-1, "[") || !isOuter && !isInner {
		return 0
	}
	switch word, condition := m.parts[0], s.join(s.within(m.end)); {
	case word == "ignore", word == "cfg" && lex.Listed(condition, "any() false FALSE not(test) never ignore"):
		return Skips
	case word == "should_panic":
		return MayFail
	case word == "cfg" && condition != "test", word == "cfg_attr" && s.find(s.within(m.end), "ignore") >= 0:
		return MaySkip
	}
	return 0
}

func rustAsserts(s *source, m mention) bool {
	word := last(m.parts)
	isFailure := lex.Listed(word, "panic unreachable") || strings.Contains(word, "assert") || strings.HasPrefix(word, "eq")
	return isFailure && s.is(m.end, "!") || lex.Listed(word, "should_panic unwrap_err expect_err")
}
