package outline

import (
	"strings"

	"github.com/preflight/preflight/internal/lex"
)

func pythonUnits(s *source) []*Unit {
	var units []*Unit
	decorated := -1
	for i := range s.tokens {
		if !s.at(i).first || s.at(i).inside >= 0 || s.closes(i) {
			continue
		}
		if decorated < 0 {
			decorated = i
		}
		keyword := i
		if s.is(i, "async") {
			keyword++
		}
		if s.is(keyword, "def class") {
			end := s.indented(i)
			colon := max(keyword, s.find(span{keyword, end}, ":"))
			unit := &Unit{Kind: Helper, Name: s.at(keyword + 1).text, nameAt: keyword + 1}
			unit.whole, unit.body = span{decorated, end}, span{colon + 1, end}
			if s.is(keyword, "class") {
				unit.Kind = Suite
			} else if strings.HasPrefix(unit.Name, "test") && !s.uses(span{decorated, i}, "fixture") {
				unit.Kind = Test
			}
			if len(units) == 0 || !isInFunction(units[len(units)-1], i) {
				units = append(units, unit)
			}
		}
		if !s.is(i, "@") {
			decorated = -1
		}
	}
	return units
}

func isInFunction(unit *Unit, i int) bool { return unit.Kind != Suite && i < unit.whole.end }

// pythonSettle makes helpers of the tests that no runner collects: one that a
// later one of its name replaces, and those of a class that is no test class.
func pythonSettle(s *source, root *Unit) {
	mentions := map[string]int{}
	for _, t := range s.tokens {
		mentions[t.text]++
	}
	for _, parent := range root.All() {
		hasBases := s.is(parent.nameAt+1, "(") && !s.is(parent.nameAt+2, ") object")
		isNamedAsBase := strings.Contains(parent.Name, "Mixin") || strings.Contains(parent.Name, "Base")
		isInherited := mentions[parent.Name] > 1 || isNamedAsBase
		collects := parent.Kind == File || strings.HasPrefix(parent.Name, "Test") || hasBases || isInherited
		earlier := map[string]*Unit{}
		for _, unit := range parent.Children {
			replaced := earlier[unit.Name]
			if replaced != nil && s.at(replaced.nameAt).indent == s.at(unit.nameAt).indent {
				replaced.Kind = Helper
			}
			if unit.Kind == Test && !collects {
				unit.Kind = Helper
			} else if unit.Kind == Test {
				earlier[unit.Name] = unit
			}
		}
	}
}

func pythonMark(s *source, m mention) Effect {
	called := last(m.parts)
	isDecorator := s.is(m.start-1, "@")
	isOurs := isDecorator || lex.Listed(m.parts[0], "pytest unittest mark self") || s.at(m.start).first && s.is(m.end, "(")
	switch {
	case s.is(m.end, "= .") && lex.Listed(m.parts[0], "collect_ignore collect_ignore_glob"):
		return Silences
	case called == "__test__" && s.is(m.end+1, "False"), called == "SkipTest" && s.is(m.start-1, "raise"):
		return Skips
	case called == "importorskip":
		return MaySkip
	case isDecorator && len(m.parts) == 1 && s.aliases[called] != 0:
		return s.aliases[called]
	case s.is(m.start-1, "=") && !s.is(m.start-2, "pytestmark marks"):
		s.aliases[s.at(m.start-2).text] = pythonEffect(s, m)
	case isOurs:
		return pythonEffect(s, m)
	}
	return 0
}

func pythonEffect(s *source, m mention) Effect {
	switch called := last(m.parts); {
	case lex.Listed(called, "skip skipTest") && (m.parts[0] != "self" || called == "skipTest"):
		return Skips
	case lex.Listed(called, "skipif skipIf") && s.is(m.end+1, "True 1"),
		called == "skipUnless" && s.is(m.end+1, "False 0"):
		return Skips
	case lex.Listed(called, "xfail expectedFailure"):
		return MayFail
	case lex.Listed(called, "skipif skipIf skipUnless"),
		s.is(m.start-1, "@") && lex.HasListedPrefix(called, "skip require needs_"):
		return MaySkip
	}
	return 0
}

func pythonAsserts(s *source, m mention) bool {
	isRaised := m.parts[0] == "AssertionError" && s.is(m.start-1, "raise")
	isCalled := lex.Listed(last(m.parts), "raises warns deprecated_call fnmatch_lines") && s.is(m.end, "(")
	return m.parts[0] == "assert" || isRaised || isCalled
}
