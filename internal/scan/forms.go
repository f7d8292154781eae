package scan

import (
	"bytes"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/lex"
)

// Each form reports whether the name at text[start:end] is used as a debug
// call, by what surrounds it.

func anyUse(*source, int, int) bool { return true }

func called(s *source, _, end int) bool { return s.at(s.next(end)) == '(' }

func macro(s *source, _, end int) bool { return oneOf(s.at(s.next(end)), "([{") }

func calledOrPiped(s *source, start, end int) bool {
	return s.at(end) == '(' || s.has(s.previous(start)-1, "|>") && s.at(end) != '.'
}

// arguments returns the text between the parentheses that follow end, without
// white space or comments, and cut short if it is long.
func (s *source) arguments(end int) (args string, ok bool) {
	i := s.next(end)
	if s.at(i) != '(' {
		return "", false
	}
	var b strings.Builder
	limit := min(i+maxContext, len(s.text))
	for open := 0; i < limit; i++ {
		c := s.text[i]
		switch {
		case s.isFiller(i):
			continue
		case !s.inCode(i):
			c = '"'
		case c == '(':
			open++
		case c == ')':
			open--
			if open == 0 {
				return b.String()[1:], true
			}
		}
		b.WriteByte(c)
	}
	return b.String()[1:] + "…", true
}

func withoutArguments(s *source, _, end int) bool {
	args, ok := s.arguments(end)
	return ok && args == ""
}

// toStandardStream leaves out a stack trace that goes to a writer or a log.
func toStandardStream(s *source, start, end int) bool {
	if s.has(start-2, "::") {
		return true
	}
	args, ok := s.arguments(end)
	return ok && (args == "" || lex.Listed(args, "System.err System.out"))
}

// printsResult leaves out print_r($x, true), which only returns a string.
func printsResult(s *source, _, end int) bool {
	args, ok := s.arguments(end)
	return ok && !lex.HasListedSuffix(strings.ToLower(args), ",true ,1 ,return:true")
}

// prettyPrint leaves out a call that names a stream other than the terminal.
func prettyPrint(s *source, _, end int) bool {
	args, ok := s.arguments(end)
	return ok && (!strings.Contains(args, ",stream=") || strings.Contains(args, ",stream=sys."))
}

// swiftOutput leaves out a call that writes to a stream of the caller's.
func swiftOutput(s *source, _, end int) bool {
	args, ok := s.arguments(end)
	return ok && args != "" && !strings.Contains(args, ",to:&")
}

// cCall leaves out a macro's definition, which is how a project wraps a trap.
func cCall(s *source, start, end int) bool {
	before := string(s.text[max(0, start-maxContext):start])
	line := strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:])
	return called(s, start, end) && !strings.HasPrefix(line, "#")
}

// kotlinCall leaves out an enum's entry, which takes arguments just the same.
func kotlinCall(s *source, start, end int) bool {
	before := s.text[max(0, start-2*maxContext):start]
	enum := bytes.LastIndex(before, []byte("enum class "))
	isEntry := enum >= 0 && !bytes.ContainsAny(before[enum:], ";}") && oneOf(s.at(s.previous(start)), "{,")
	return !isEntry && called(s, start, end)
}

// consoleUse accepts a call, and the method handed over as a callback. Saving,
// replacing or testing it prints nothing.
func consoleUse(s *source, start, end int) bool {
	next := s.next(end)
	if s.at(next) == '(' || s.has(next, "?.(") || s.has(next, ".apply(") || s.has(next, ".call(") {
		return true
	}
	p := s.previous(start)
	isArgument := s.at(p) == '(' && oneOf(s.at(next), ",)")
	return isArgument && lex.Listed(s.wordEndingAt(p-1), "then catch finally forEach map subscribe tap")
}

// startsStatement reports whether a statement can start at start.
func (s *source) startsStatement(start int) bool {
	p := s.previous(start)
	if p < 0 || s.kind(p) == lex.Text {
		return true
	}
	if !s.sameLine(p, start) {
		return !oneOf(s.at(p), ",([=")
	}
	opensIsland := s.has(p-1, "%=") || s.has(p-1, "%-") || s.at(p) == '-' && s.kind(p) == lex.Unknown
	return oneOf(s.at(p), ";{})|&:%") || opensIsland || lex.Listed(s.wordEndingAt(p), "else then do begin and or")
}

// statement accepts a word that is a whole statement, as debugger is.
func statement(s *source, start, end int) bool {
	if !s.startsStatement(start) {
		return false
	}
	next, ruby := s.next(end), s.speaks("ruby")
	switch {
	case !s.sameLine(end, next):
		return s.at(next) != '.'
	case s.kind(next) == lex.Text || oneOf(s.at(next), ";}") || s.has(next, "%>") || s.has(next, "-%>"):
		return true
	}
	return ruby && (s.at(end) == '(' || lex.Listed(s.wordAt(next), "if unless end"))
}

// templateTag accepts the first word of a tag, as in {% debug %} and {{log user}}.
func templateTag(opener string) func(*source, int, int) bool {
	return func(s *source, start, end int) bool {
		before := bytes.TrimRight(s.text[max(0, start-maxContext):start], " -~")
		return bytes.HasSuffix(before, []byte(opener)) && !oneOf(s.at(end), ".-")
	}
}

// handlebarsLog leaves out a variable of that name, which takes no argument.
func handlebarsLog(s *source, start, end int) bool {
	return templateTag("{{")(s, start, end) && !oneOf(s.at(s.next(end)), "}~")
}

// rubyCommand accepts a call with an argument, with or without parentheses.
func rubyCommand(s *source, start, end int) bool {
	next := s.skipBlanks(end)
	argument := isWordByte(s.at(next)) || oneOf(s.at(next), `@$:"'[(`)
	isKeyword := lex.Listed(s.wordAt(next), "if unless end and or")
	return s.startsStatement(start) && (s.at(end) == '(' || next > end && argument && !isKeyword)
}

// goCall leaves out a method, whether declared or listed in an interface.
func goCall(s *source, start, end int) bool {
	if p := s.previous(start); !called(s, start, end) || s.at(p) == ')' && s.sameLine(p, start) {
		return false
	}
	if s.interfaces == nil {
		s.interfaces = s.goInterfaces()
	}
	edgesBefore, _ := slices.BinarySearch(s.interfaces, start)
	return edgesBefore%2 == 0
}

// goInterfaces returns the offsets of the braces of each outermost interface
// type that has a body, in order. It is never nil.
func (s *source) goInterfaces() []int {
	const keyword = "interface"
	edges := []int{}
	for i := s.index(0, keyword); i >= 0; i = s.index(i, keyword) {
		start := i
		i += len(keyword)
		if !s.inCode(start) || !s.wholeWord(start, i) {
			continue
		}
		i = s.next(i)
		if s.at(i) != '{' || s.at(i+1) == '}' {
			continue
		}
		edges = append(edges, i)
		for open := 0; i < len(s.text); i++ {
			if c := s.text[i]; c == '{' && s.inCode(i) {
				open++
			} else if c == '}' && s.inCode(i) {
				open--
				if open == 0 {
					break
				}
			}
		}
		edges = append(edges, i)
	}
	return edges
}
