package outline

import (
	"path"
	"strings"

	"github.com/preflight/preflight/internal/lex"
)

const (
	testAnnotations = "Test ParameterizedTest RepeatedTest TestFactory TestTemplate " +
		"Theory Property Fact TestMethod DataTestMethod TestCase"
	classKeywords = "class object struct interface"
)

// classUnits reads JUnit, TestNG, xUnit, NUnit, MSTest, PHPUnit and XCTest, whose tests are methods.
func classUnits(s *source) []*Unit {
	var units []*Unit
	// Where annotations make the tests, a name that starts with "test" does not.
	byName := lex.Listed(path.Ext(s.file), ".php .swift") || strings.Contains(s.text, "junit.framework.TestCase")
	for i := range s.tokens {
		switch {
		case s.is(i, classKeywords) && s.at(i+1).kind == name && !s.isDot(i-1):
			if brace := s.bodyAfter(i + 2); brace >= 0 {
				units = append(units, s.braced(Suite, memberStart(s, i), i+1, brace))
			}
		case s.is(i+1, "(") && isMethodName(s, i):
			brace := s.find(span{i + 1, len(s.tokens)}, "{ ; } ) fun func")
			isExpression := s.find(span{i + 1, brace}, "=") >= 0 && !s.is(i-1, "fun")
			if !s.is(brace, "{") || isExpression {
				continue
			}
			unit := s.braced(Helper, memberStart(s, i), i, brace)
			head := span{unit.whole.start, i}
			hasNoArguments := s.is(i+2, ")") || path.Ext(s.file) == ".php" // PHPUnit passes a provider's data
			isNamed := byName && strings.HasPrefix(unit.Name, "test") && hasNoArguments
			if (isAnnotatedTest(s, head) || isNamed) && s.find(head, "private") < 0 {
				unit.Kind = Test
			}
			units = append(units, unit)
		}
	}
	return units
}

func isMethodName(s *source, i int) bool {
	if s.at(i).kind == quoted {
		return s.is(i-1, "fun")
	}
	followsType := s.at(i-1).kind == name && !s.is(i-1, "new return else throw await") || s.is(i-1, "> ]")
	return s.at(i).kind == name && followsType && !s.is(i, "if for while switch catch try") && !s.is(i-1, classKeywords)
}

// memberStart goes back over a declaration's modifiers and annotations.
func memberStart(s *source, i int) int {
	for steps := 0; i > 0 && steps < maxPiece && !s.is(i-1, "; { } ("); steps++ {
		i = min(i-1, s.at(i-1).pair)
	}
	return i
}

func isAnnotatedTest(s *source, head span) bool {
	for i := head.start; i < min(head.end, head.start+maxPiece); i++ {
		if s.is(i-1, "@ [ ,") && lex.Listed(last(s.mention(i).parts), testAnnotations) {
			return true
		}
	}
	return false
}

func classMark(s *source, m mention) Effect {
	word := last(m.parts)
	inHead := m.start < s.owner[m.start].body.start
	isCall := !inHead && s.is(m.end, "(")
	switch {
	case inHead && (lex.Listed(word, "Disabled Ignore Explicit") || word == "Skip" && s.is(m.end, "=")):
		return Skips
	case inHead && word == "enabled" && s.is(m.end+1, "false"):
		return Skips
	case inHead && s.is(m.start-1, "@") && lex.HasListedPrefix(word, "Disabled Enabled"):
		return MaySkip
	case isCall && lex.Listed(word, "markTestSkipped markTestIncomplete XCTSkip"):
		return Skips
	case isCall && m.parts[0] == "Assert" && lex.Listed(word, "Ignore Inconclusive Skip Pass"):
		return Skips
	case isCall && (word == "assumeTrue" && s.is(m.end+1, "false") || word == "assumeFalse" && s.is(m.end+1, "true")):
		return Skips
	case isCall && lex.HasListedPrefix(word, "assume XCTSkip"):
		return MaySkip
	}
	return 0
}

func classAsserts(s *source, m mention) bool {
	word := last(m.parts)
	isExpected := lex.Listed(word, "expected expectedExceptions") && s.isKeywordArgument(m.start)
	isCall := lex.HasListedPrefix(word, "XCTAssert XCTFail XCTUnwrap Should AssertionError") && s.is(m.end, "(")
	return isExpected || isCall || word == "shouldBe"
}
