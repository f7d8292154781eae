package outline

import (
	"go/build/constraint"
	"path"
	"strings"
	"unicode"

	"github.com/preflight/preflight/internal/lex"
)

func goUnits(s *source) []*Unit {
	var units []*Unit
	for i := range s.tokens {
		var unit *Unit
		switch {
		case s.at(i).kind != name:
		case s.is(i, "func") && s.at(i).inside < 0 && s.at(i).first:
			unit = goFunction(s, i)
		case !s.is(i+1, "(") || s.at(i+2).kind != quoted || !s.is(i+3, ","):
		case s.is(i, "Run") && s.is(i-1, "."):
			unit = s.called(Test, i-2, i+1)
		case s.at(i).kind == name && lex.Listed(strings.TrimLeft(s.at(i).text, "FPX"), "It Specify Entry"):
			unit = s.called(Test, i, i+1)
		case s.at(i).kind == name && lex.Listed(strings.TrimLeft(s.at(i).text, "FPX"), "Describe Context When DescribeTable"):
			unit = s.called(Suite, i, i+1)
		}
		if unit != nil {
			units = append(units, unit)
		}
	}
	return units
}

// called makes a unit of a call whose first argument is its title.
func (s *source) called(kind Kind, start, paren int) *Unit {
	title := span{paren + 1, s.find(s.within(paren), ",")}
	if title.end < 0 {
		title.end = s.at(paren).pair
	}
	return &Unit{
		Kind: kind, Name: unquote(s.join(title)), nameAt: paren + 1,
		whole: span{max(start, 0), s.next(paren)}, body: s.callback(paren),
	}
}

func goFunction(s *source, start int) *Unit {
	nameAt := start + 1
	isMethod := s.is(nameAt, "(")
	if isMethod {
		nameAt = s.next(nameAt)
	}
	brace := s.find(s.statement(start), "{")
	for brace >= 0 && s.is(brace-1, "struct interface") {
		brace = s.find(span{s.next(brace), s.statement(start).end}, "{")
	}
	if brace < 0 || s.at(nameAt).kind != name {
		return nil
	}
	unit := s.braced(Helper, start, nameAt, brace)
	for _, prefix := range []string{"Test", "Fuzz"} {
		rest, ok := strings.CutPrefix(unit.Name, prefix)
		isCollected := ok && (rest == "" || !unicode.IsLower([]rune(rest)[0]))
		if isCollected && (isMethod || !strings.HasSuffix(s.join(s.within(nameAt+1)), ".M")) {
			unit.Kind = Test
		}
	}
	return unit
}

// goSettle marks the file by its build constraints, and a TestMain that runs no test.
func goSettle(s *source, root *Unit) {
	for _, unit := range root.Children {
		if unit.Name == "TestMain" && unit.Kind == Helper && !s.uses(unit.body, s.at(unit.nameAt+2).text) {
			unit.Marks = append(unit.Marks, Mark{Silences, unit.Line, "a TestMain that does not call Run"})
		}
	}
	const platforms = "aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd plan9 " +
		"solaris wasip1 windows zos 386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x wasm"
	stem := strings.Split(strings.TrimSuffix(path.Base(s.file), "_test.go"), "_")
	if len(stem) > 1 && lex.Listed(last(stem), platforms) {
		root.Marks = append(root.Marks, Mark{MaySkip, 1, "_" + last(stem) + " in the file's name"})
		return
	}
	number := 0
	for line := range strings.Lines(s.text) {
		number++
		if number >= s.at(0).line {
			return
		}
		line = strings.TrimSpace(line)
		if expression, err := constraint.Parse(line); err == nil {
			root.Marks = append(root.Marks, Mark{constraintEffect(expression), number, line})
			return
		}
	}
}

func constraintEffect(expression constraint.Expr) Effect {
	isUsual := func(tag string) bool { return !lex.Listed(tag, "ignore never skip disabled") }
	holdsWithout := expression.Eval(func(string) bool { return false })
	if !holdsWithout && !expression.Eval(isUsual) && expression.Eval(func(string) bool { return true }) {
		return Skips
	}
	return MaySkip
}

// uses reports whether a span has a token.
func (s *source) uses(in span, word string) bool {
	for i := in.start; i < in.end; i++ {
		if s.at(i).text == word {
			return true
		}
	}
	return false
}

func goMark(s *source, m mention) Effect {
	called := last(m.parts)
	switch {
	case !s.is(m.end, "("):
	case lex.Listed(called, "FIt FSpecify FEntry FDescribe FContext FWhen FDescribeTable"):
		return Silences
	case lex.Listed(called, "XIt XSpecify XEntry XDescribe XContext XWhen PIt PSpecify PEntry PDescribe PContext PWhen"):
		return Skips
	case lex.Listed(called, "Skip Skipf SkipNow") && (len(m.parts) == 1 || isTester(m.parts[0])):
		return Skips
	case strings.Contains(strings.ToLower(called), "skip") && s.is(m.end+1, "t tb"):
		return MaySkip
	}
	return 0
}

// isTester reports whether a name is one that tests give to their testing.T, suite or asserter.
func isTester(word string) bool {
	return lex.Listed(word, "t tb tt t1 t2 st f c s ts suite is a r g")
}

func goAsserts(s *source, m mention) bool {
	const testify = "Equal NotEqual Exactly True False Nil NotNil NoErr Error EqualError Empty NotEmpty Len " +
		"Contains NotContains Zero NotZero Panics NotPanics Greater Less InDelta IsType Same Regexp " +
		"JSONEq ElementsMatch Eventually"
	called := last(m.parts)
	switch {
	case !s.is(m.end, "("):
		return false
	case len(m.parts) == 1:
		return lex.Listed(called, "panic So Ω Eventually Consistently")
	case lex.Listed(m.parts[0], "require must should"):
		return true
	}
	hasArguments := !s.is(m.end+1, ")")
	isFailure := lex.Listed(called, "Errorf Fatal Fatalf Fail FailNow")
	isTestifys := lex.HasListedPrefix(called, testify)
	return isTester(m.parts[0]) && (isFailure || hasArguments && isTestifys)
}
