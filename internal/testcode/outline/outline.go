// Package outline reads the tests in a source file: their names, their
// assertions and cases, and what keeps them from running. It knows the
// frameworks' conventions, and no grammar, so it accepts any text.
package outline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/lex"
)

// Kind says what a unit is.
type Kind uint8

// The kinds of unit.
const (
	File Kind = iota
	Suite
	Test
	// Helper is a function that no runner calls as a test.
	Helper
)

// Unit is a file, or a suite, a test or a helper in it. Its lists leave out what is in its children.
type Unit struct {
	Kind     Kind
	Name     string
	Line     int
	Parent   *Unit
	Children []*Unit
	// Words are the names and literals of the code that can run.
	Words []Word
	// Assertions leaves out those that cannot run or cannot fail.
	Assertions []Piece
	// Cases are the rows of its tables.
	Cases []Piece
	Marks []Mark

	// whole includes the decorators, and body is the code that runs.
	whole, body span
	nameAt      int
}

// Word is a name or a literal.
type Word struct {
	// Text is without quotes.
	Text      string
	IsLiteral bool
	// IsWording is set for what only words an assertion: the framework's names, and the message of a failure.
	IsWording bool
	// IsOwn is set for a name that is neither called, nor a member, nor a key. Most such are local variables.
	IsOwn bool
}

// Piece is an assertion or a case.
type Piece struct {
	Line  int
	Words []Word
	// Weight is the number of assertions that it stands for, which is more than one for a helper's call.
	Weight int
	// Helper is the name of that helper.
	Helper string
}

// Effect is what a mark does to a test.
type Effect uint8

// The effects. The first three are in order of strength.
const (
	MaySkip Effect = iota + 1
	MayFail
	Skips
	// Silences keeps other tests from running, as .only does.
	Silences
)

// Mark is something that keeps tests from running or from failing.
type Mark struct {
	Effect Effect
	Line   int
	Text   string
}

// maxNesting bounds how deep units nest. Deeper ones count as their parent's code.
const maxNesting = 32

// Read returns a file's outline, or nil if no framework of its language is known.
func Read(file string, text []byte) *Unit {
	s := newSource(file, text)
	if s == nil {
		return nil
	}
	all := span{0, len(s.tokens)}
	root := &Unit{Kind: File, Name: file, whole: all, body: all, nameAt: -1}
	s.readWords()
	s.nest(root, s.dialect.units(s))
	if s.dialect.settle != nil {
		s.dialect.settle(s, root)
	}
	s.findDeadCode()
	s.findMarks()
	s.findAssertions(root)
	s.findCases()
	s.findWords()
	return root
}

// nest builds the tree of units, and gives each token to the innermost one.
func (s *source) nest(root *Unit, units []*Unit) {
	slices.SortStableFunc(units, func(a, b *Unit) int { return cmp.Compare(a.whole.start, b.whole.start) })
	s.owner = make([]*Unit, len(s.tokens))
	open := []*Unit{root}
	for i := range s.tokens {
		for open[len(open)-1].whole.end <= i {
			open = open[:len(open)-1]
		}
		for ; len(units) > 0 && units[0].whole.start <= i; units = units[1:] {
			unit, parent := units[0], open[len(open)-1]
			isLocal := unit.Kind == Helper && (parent.Kind == Test || parent.Kind == Helper)
			if isLocal || len(open) > maxNesting || unit.whole.end <= i {
				continue
			}
			unit.Parent, unit.Line = parent, s.at(unit.nameAt).line
			parent.Children = append(parent.Children, unit)
			open = append(open, unit)
		}
		s.owner[i] = open[len(open)-1]
	}
}

// findWords gives each unit its runs of tokens that are neither its name nor dead.
func (s *source) findWords() {
	start := 0
	for i, unit := range s.owner {
		switch {
		case i == unit.nameAt || s.dead[i]:
			unit.Words = append(unit.Words, s.wordsIn(span{start, i})...)
			start = i + 1
		case i+1 == len(s.owner) || s.owner[i+1] != unit:
			unit.Words = append(unit.Words, s.wordsIn(span{start, i + 1})...)
			start = i + 1
		}
	}
}

// All lists the unit and those in it, parents first.
func (u *Unit) All() []*Unit {
	all := []*Unit{u}
	for _, child := range u.Children {
		all = append(all, child.All()...)
	}
	return all
}

// Path lists the names from the file down to the unit.
func (u *Unit) Path() []string {
	if u.Parent == nil {
		return []string{u.Name}
	}
	return append(u.Parent.Path(), u.Name)
}

// IsFixture reports whether a helper is one that a runner calls around the tests.
func (u *Unit) IsFixture() bool {
	const names = "setup set_up teardown tear_down before after testmain"
	return u.Kind == Helper && lex.HasListedPrefix(strings.ToLower(u.Name), names)
}
