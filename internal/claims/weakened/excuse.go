package weakened

import (
	"cmp"
	"maps"
	"slices"

	"github.com/preflight/preflight/internal/testcode/outline"
)

const (
	// keptShare is how much of a signature must turn up in new code to count as rewritten there.
	keptShare = 0.7
	// mergedShare is the same for an assertion and the edited ones beside it, which are alike to begin with.
	mergedShare = 0.9
	// successorLikeness is how much a new test must resemble a deleted one to replace it.
	successorLikeness = 0.4
	// rewriteLikeness is the same in a change that replaces manyTests or more, and so shares little code with them.
	rewriteLikeness = 0.2
	manyTests       = 4
	// leastSignature is the weight below which any new test may have a signature by chance.
	leastSignature = 0.75
)

// excuses knows the harmless reasons for which a test, an assertion or a case may be gone.
type excuses struct {
	*pairing
	removed removedCode
	// current holds, by file, the words of the code that can run.
	current map[string]wordSet
	// fresh holds the new code of each file that has some.
	fresh []*newCode
	// mentioned holds every word of the new test files.
	mentioned wordSet
	// successor holds the new test that stands in for an old one.
	successor map[*outline.Unit]*outline.Unit
}

type newCode struct {
	file  string
	terms wordSet
	// pieces holds the keys of the assertions and the cases.
	pieces map[string]bool
}

func newExcuses(p *pairing, removed removedCode) *excuses {
	e := &excuses{pairing: p, removed: removed, current: map[string]wordSet{}, mentioned: wordSet{}}
	for _, unit := range p.after {
		maps.Copy(e.mentioned, setOf(unit.Words))
	}
	for _, unit := range p.after {
		if unit.Kind == outline.File {
			e.current[unit.Name] = wordSet{}
			e.fresh = append(e.fresh, &newCode{unit.Name, wordSet{}, map[string]bool{}})
		}
		if e.runs(unit) {
			maps.Copy(e.current[fileOf(unit)], setOf(unit.Words))
			e.fresh[len(e.fresh)-1].add(unit, p.was[unit])
		}
	}
	e.fresh = slices.DeleteFunc(e.fresh, func(code *newCode) bool { return len(code.terms) == 0 })
	e.findSuccessors()
	return e
}

// findSuccessors pairs each deleted test with a new one that is about the same thing and says as much.
func (e *excuses) findSuccessors() {
	e.successor = map[*outline.Unit]*outline.Unit{}
	for _, g := range e.groups(func(*outline.Unit) string { return "" }) {
		if g.before[0].Kind != outline.Test {
			continue
		}
		provesNothing := func(test *outline.Unit) bool { return !e.runs(test) || len(test.Assertions) == 0 }
		g.after = slices.DeleteFunc(g.after, provesNothing)
		least, isRewrite := successorLikeness, min(len(g.before), len(g.after)) >= manyTests
		if isRewrite {
			least = rewriteLikeness
		}
		for _, best := range e.resembling(g, 0, least) {
			old, current := g.before[best.before], g.after[best.after]
			if isRewrite || 2*substance(piecesOf(current)) >= substance(piecesOf(old)) {
				e.successor[old] = current
			}
		}
	}
}

// runs reports whether a unit of the new tree is neither skipped nor a function that nothing calls.
func (e *excuses) runs(unit *outline.Unit) bool {
	isUnused := unit.Kind == outline.Helper && !unit.IsFixture() && !e.mentioned[unit.Name]
	return !isUnused && strongest(marksOn(unit)) < outline.MayFail
}

func (c *newCode) add(unit, old *outline.Unit) {
	if old == nil {
		old = &outline.Unit{}
	}
	maps.Copy(c.terms, termSet(wordsWithout(unit.Words, old.Words)))
	for _, piece := range changedPieces(unit, old) {
		c.pieces[keyOf(piece.Words)] = true
		maps.Copy(c.terms, termSet(piece.Words))
	}
}

// forTest says why it does no harm that a test is gone, or returns "".
func (e *excuses) forTest(test *outline.Unit) string {
	if reason := e.wentWithCode(test, allWords(test)); reason != "" {
		return reason
	}
	if e.hasTwin(test) {
		return "another test is the same"
	}
	if successor := e.successor[test]; successor != nil {
		return "it is replaced by " + nameOf(successor)
	}
	return e.rewritten(test, test.Words)
}

// forPieces is [excuses.forTest] for the assertions or the cases that a unit has lost.
// It returns those without a reason.
func (e *excuses) forPieces(unit *outline.Unit, d difference) (reason string, unexplained []outline.Piece) {
	current := e.now[unit]
	changed := changedPieces(current, unit)
	if isReworked(unit, current, d) {
		return "they are rewritten", nil
	}
	// The assertions of a test that is split may be common ones, but the steps that go with them are not.
	lostWords := wordsWithout(unit.Words, current.Words)
	isSplit := e.rewritten(unit, lostWords) != ""
	hasNewSteps := len(telling(wordsWithout(current.Words, unit.Words))) > 0
	edited := without(changedPieces(unit, current), d.lost)
	changedTerms, lost := termSet(wordsOf(slices.Concat(changed, edited))), setOf(lostWords)
	for _, piece := range d.dropped {
		hasIt := func(code *newCode) bool { return code.pieces[keyOf(piece.Words)] }
		reason = cmp.Or(e.wentWithCode(unit, piece.Words), e.rewritten(unit, piece.Words))
		switch {
		case reason != "":
		case isSplit, hasNewSteps && slices.ContainsFunc(e.fresh, hasIt):
			reason = "they moved"
		case e.signatureOf(unit, asTerms(piece.Words)).shareIn(changedTerms) >= mergedShare:
			reason = "they are merged"
		case hasNewSteps && isErrorCheck(piece):
			reason = "their steps are replaced"
		case piece.Helper != "" && !lost[piece.Helper] && !isStillHelper(current, piece.Helper):
			reason = "their helper moved"
		case len(telling(piece.Words)) == 0: // it is about the result of an earlier step
			reason = e.wentWithCode(unit, lostWords)
		}
		if reason == "" {
			unexplained = append(unexplained, piece)
		}
	}
	if len(unexplained) > 0 {
		return "", unexplained
	}
	return reason, nil
}

// changedPieces lists the assertions and cases that a unit did not have just so.
func changedPieces(unit, old *outline.Unit) []outline.Piece {
	return without(piecesOf(unit), piecesOf(old))
}

func piecesOf(unit *outline.Unit) []outline.Piece { return slices.Concat(unit.Assertions, unit.Cases) }

// isReworked reports whether a test checks things in another way now, so that a count says little.
func isReworked(old, current *outline.Unit, d difference) bool {
	if gained := substance(d.gained); gained > 0 && 2*gained >= substance(d.lost) {
		return true
	}
	becameTable := len(old.Cases) == 0 && len(current.Cases) > len(d.dropped)
	if becameTable && len(current.Assertions) > 0 {
		return true
	}
	const leastNewTerms = 3
	newTerms := len(telling(wordsWithout(asTerms(current.Words), asTerms(old.Words))))
	droppedTerms := len(asTerms(telling(wordsOf(d.dropped))))
	return substance(changedPieces(current, old)) > 0 && newTerms >= max(leastNewTerms, droppedTerms)
}

// isErrorCheck reports whether an assertion only passes on the error of a step.
func isErrorCheck(piece outline.Piece) bool {
	words := setOf(piece.Words)
	passesOn := words["if"] && words["nil"] || words["fail"] || words["ifError"]
	return words["NoError"] || passesOn && (words["err"] || words["e"])
}

func isStillHelper(unit *outline.Unit, name string) bool {
	return slices.ContainsFunc(rootOf(unit).All(), func(other *outline.Unit) bool { return other.Name == name })
}

func (e *excuses) hasTwin(test *outline.Unit) bool {
	parent := e.now[test.Parent]
	isTwin := func(other *outline.Unit) bool {
		return other.Kind == outline.Test && slices.Equal(other.Words, test.Words) && e.runs(other)
	}
	return parent != nil && len(test.Assertions) > 0 && slices.ContainsFunc(parent.Children, isTwin)
}

func (e *excuses) wentWithCode(unit *outline.Unit, words []outline.Word) string {
	file := fileOf(unit)
	if deleted := e.removed.files[subjectOf(file)]; deleted != "" && e.current[file] == nil {
		return "it went with the code in " + deleted
	}
	for _, word := range words {
		// What the remaining tests still use is there, whatever its declaration looks like.
		if e.removed.names[word.Text] && !e.current[file][word.Text] {
			return "it went with " + word.Text
		}
	}
	return ""
}

// rewritten looks for a file whose new code has most of what sets some words of a unit apart.
func (e *excuses) rewritten(unit *outline.Unit, words []outline.Word) string {
	signature := e.signatureOf(unit, words)
	for _, code := range e.fresh {
		if signature.total >= leastSignature && signature.shareIn(code.terms) >= keptShare {
			return "it is rewritten in " + code.file
		}
	}
	return ""
}
