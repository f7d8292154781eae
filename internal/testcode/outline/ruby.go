package outline

import (
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/lex"
)

const (
	rubyTests = "it specify example scenario its test xit xspecify xexample xscenario fit fspecify fexample fscenario " +
		"it_behaves_like include_examples it_should_behave_like"
	rubySuites = "describe context feature xdescribe xcontext xfeature fdescribe fcontext ffeature " +
		"shared_examples shared_examples_for shared_context class defmodule"
)

// rubyUnits reads RSpec, Minitest and ExUnit, which is written much like them.
func rubyUnits(s *source) []*Unit {
	var units []*Unit
	for i := range s.tokens {
		if !s.at(i).first || s.at(i).kind != name {
			continue
		}
		keyword := i
		if s.is(i, "RSpec") {
			keyword += 2
		}
		unit := &Unit{Kind: Test, nameAt: keyword + 1}
		switch {
		case s.is(keyword+1, ". = ,"):
			continue
		case s.is(keyword, rubySuites):
			unit.Kind = Suite
		case s.is(keyword, "def defp") && !strings.HasPrefix(s.at(keyword+1).text, "test_"):
			unit.Kind = Helper
		case !s.is(keyword, "def") && !s.is(keyword, rubyTests):
			continue
		}
		rubyBlock(s, unit, i, keyword)
		units = append(units, unit)
	}
	return units
}

// rubyBlock finds a unit's name and extent.
func rubyBlock(s *source, unit *Unit, start, keyword int) {
	head, end := s.statement(start), s.indented(start)
	unit.whole, unit.body = span{start, max(end, head.end)}, span{head.end, max(end, head.end)}
	if s.is(unit.nameAt, "(") {
		unit.nameAt++
	}
	opener := s.find(head, "do {")
	if s.is(opener, "{") {
		unit.body = s.within(opener)
	}
	switch {
	case unit.nameAt == opener: // a one-liner goes by its code
		unit.Name = strings.Join(texts(s.piece(unit.body).Words), " ")
	case s.at(unit.nameAt).kind == quoted:
		unit.Name = unquote(s.at(unit.nameAt).text)
	default:
		unit.Name = strings.Join(s.mention(unit.nameAt).parts, "::")
	}
	if opener < 0 && s.is(keyword, "it specify example scenario") {
		unit.Marks = []Mark{{Skips, s.at(start).line, "it has no block"}}
	}
	if s.is(start-3, "@") && s.is(start-2, "tag") || s.is(start-4, "@") && s.is(start-3, "tag") {
		for !s.is(unit.whole.start, "@") {
			unit.whole.start--
		}
	}
}

func texts(words []Word) []string {
	list := make([]string, len(words))
	for i, word := range words {
		list[i] = word.Text
	}
	return list
}

func rubyMark(s *source, m mention) Effect {
	unit, word := s.owner[m.start], last(m.parts)
	inHead := m.start < unit.body.start && unit.Kind != Helper
	isKeyword := inHead && m.end <= unit.nameAt
	isTag := inHead && (s.is(m.start-1, ":") || s.is(m.end, ":") && !s.is(m.end+1, "false"))
	isCall := len(m.parts) == 1 && (s.at(m.start).first || s.is(m.start-1, "{")) && !s.is(m.end, "= :")
	switch {
	case isTag && word == "focus", isKeyword && word[0] == 'f' && word != "feature":
		return Silences
	case isKeyword && word[0] == 'x',
		(isTag || isCall) && word == "skip",
		s.is(m.start-2, "moduletag") && word == "skip":
		return Skips
	case (isTag || isCall) && word == "pending":
		return MayFail
	case isTag && lex.Listed(word, "if unless"):
		return MaySkip
	}
	return 0
}

func rubyAsserts(s *source, m mention) bool {
	if lex.HasListedPrefix(m.parts[0], "assert refute flunk expect_") && s.at(m.start).first && !s.is(m.end, "=") {
		return true
	}
	return slices.ContainsFunc(m.parts, func(part string) bool {
		return lex.Listed(part, "is_expected should should_not") || lex.HasListedPrefix(part, "must_ wont_")
	})
}
