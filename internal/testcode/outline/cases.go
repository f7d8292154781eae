package outline

import "strings"

// findCases finds the rows of the tables that tests are run for.
func (s *source) findCases() {
	iterated, tables := s.iteratedNames(), map[string]bool{}
	for i, unit := range s.owner {
		if s.dead[i] || s.at(i).kind != name || s.is(i+1, ", )") {
			continue
		}
		var rows []span
		switch {
		case s.is(i, "parametrize") && s.is(i+1, "("):
			if arguments := s.cut(s.within(i+1), ","); len(arguments) > 1 {
				rows = s.rows(arguments[1])
			}
		case s.is(i, "each for") && s.isDot(i-1) && s.is(i+1, "("):
			rows = s.rows(s.within(i + 1))
		case s.is(i, "each for") && s.isDot(i-1) && s.at(i+1).kind == quoted:
			rows = s.cutLines(span{i + 1, s.find(s.statement(i), "(")})
		case s.is(i, "ValueSource CsvSource") && s.is(i+1, "("):
			if brace := s.find(s.within(i+1), "{ ["); brace >= 0 {
				rows = s.cut(s.within(brace), ",")
			}
		case s.is(i, "case test_case InlineData TestCase DataRow") && s.is(i-1, "[") &&
			s.is(i+1, "( ::") && i < unit.body.start:
			rows = []span{s.within(i - 1)}
		case s.is(i, "range in of") && s.is(i+1, "[ ( map"):
			rows = s.rows(s.statement(i + 1))
		case iterated[s.at(i).text] && s.is(i+1, "= :=") && !s.isDot(i-1):
			rows = s.rows(s.statement(i + 2))
			tables[s.at(i).text] = len(rows) > 0
		case tables[s.at(i).text] && s.is(i-1, "range in of , (") && s.isSliced(i):
			unit.Marks = append(unit.Marks, Mark{MaySkip, s.at(i).line, "only a part of " + s.at(i).text + " is run"})
		}
		for _, row := range rows {
			unit.Cases = append(unit.Cases, s.piece(row))
		}
	}
}

func (s *source) isSliced(i int) bool {
	return s.is(i+1, "[") && s.find(s.within(i+1), ":") >= 0 || s.is(i+1, ".") && s.is(i+2, "slice filter")
}

// iteratedNames holds the variables that a loop or a parametrised test goes through.
func (s *source) iteratedNames() map[string]bool {
	names := map[string]bool{}
	for i, t := range s.tokens {
		if t.kind != name {
			continue
		}
		isArgument := s.is(i-1, "( ,") && s.is(t.inside-1, "each parametrize")
		isLooped := s.is(i-1, "range of") ||
			s.is(i-1, "in") && s.is(i+1, ": { [") ||
			s.is(i+1, ".") && s.is(i+2, "forEach each")
		if isArgument || isLooped {
			names[t.text] = true
		}
	}
	return names
}

// rows splits the list that a span starts with.
func (s *source) rows(in span) []span {
	open := in.start
	if strings.HasSuffix(s.file, ".go") {
		if !s.is(open, "[ map") {
			return nil
		}
		open = s.find(in, "{")
		if s.is(open-1, "struct interface") {
			open = s.next(open)
		}
	}
	if s.is(open, "vec") {
		open += 2
	}
	if !s.opens(open) || s.find(s.within(open), "for") >= 0 {
		return nil
	}
	return s.cut(s.within(open), ",")
}

// cutLines splits a table in a template literal, without its heading.
func (s *source) cutLines(in span) []span {
	var rows []span
	for i := in.start; i < in.end; i++ {
		switch {
		case s.at(i).line == s.at(in.start).line:
		case len(rows) == 0 || s.at(i).line > s.at(i-1).line:
			rows = append(rows, span{i, i + 1})
		default:
			rows[len(rows)-1].end++
		}
	}
	return rows
}
