package weakened

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/preflight/preflight/internal/testcode/outline"
	"github.com/preflight/preflight/internal/words"
)

// lossKind is a way in which a test is weakened.
type lossKind uint8

const (
	deleted lossKind = iota
	uncollected
	marked
	silencing
	fewerAssertions
	fewerCases
	unread
)

// loss is one test that is weaker than it was.
type loss struct {
	kind lossKind
	// test is in the old tree, unless it is new.
	test *outline.Unit
	// about is what a report names. Losses with the same one, place and problem are reported together.
	about   *outline.Unit
	file    string
	line    int
	problem string
	// cases are the rows that are gone, if that is the loss.
	cases []outline.Piece
	// excuse, if set, says why it does no harm.
	excuse string
}

// comparison is what a change does to the tests.
type comparison struct {
	losses []loss
	// files counts the test files that were read.
	files int
}

func (c *change) compare(ctx context.Context) (comparison, error) {
	files, err := c.readTests(ctx, true)
	// Most changes lose nothing. To tell a loss from a move or a rewrite takes the whole files.
	if err == nil && files.narrowed && !pairUp(files).isIntact() {
		files, err = c.readTests(ctx, false)
	}
	if err != nil {
		return comparison{}, err
	}
	return c.compareOutlines(ctx, files)
}

func (c *change) compareOutlines(ctx context.Context, files outlines) (comparison, error) {
	p := pairUp(files)
	losses := slices.Concat(p.losses(), p.silencers())
	for _, file := range files.unread {
		root := &outline.Unit{Name: file}
		problem := "is not checked: it is over the limit of " + words.Size(maxFileSize)
		losses = append(losses, loss{kind: unread, test: root, about: root, file: file, problem: problem})
	}
	losses = slices.DeleteFunc(losses, func(l loss) bool { return c.isExcluded(fileOf(l.test)) })
	if len(losses) == 0 {
		return comparison{files: files.count}, nil
	}
	removed, err := c.readRemovedCode(ctx)
	c.explain(losses, newExcuses(p, removed))
	return comparison{losses, files.count}, cmp.Or(err, ctx.Err())
}

func (c *change) explain(losses []loss, e *excuses) {
	for i := range losses {
		switch l := &losses[i]; l.kind {
		case deleted:
			c.explainDeletion(e, l)
		case fewerAssertions:
			l.excuse, _ = e.forPieces(l.test, differenceOf(l.test.Assertions, e.now[l.test].Assertions))
		case fewerCases:
			l.excuse, l.cases = e.forPieces(l.test, differenceOf(l.test.Cases, e.now[l.test].Cases))
		}
	}
}

// isIntact reports whether each unit is where it was, has no new mark, and has lost nothing.
func (p *pairing) isIntact() bool {
	differs := func(old *outline.Unit) bool {
		current := p.now[old]
		return current == nil || !slices.Equal(old.Path(), current.Path()) || len(current.Marks) > len(old.Marks)
	}
	return !slices.ContainsFunc(p.before, differs) && len(p.losses())+len(p.silencers()) == 0
}

func (p *pairing) losses() (losses []loss) {
	for _, old := range p.before {
		current := p.now[old]
		switch {
		case strongest(marksOn(old)) == outline.Skips: // it tested nothing
		case current == nil && old.Kind == outline.Test:
			losses = append(losses, loss{kind: deleted, test: old, about: old, file: fileOf(old), problem: "is deleted"})
		case current != nil:
			losses = append(losses, lossesOf(old, current)...)
		}
	}
	return losses
}

func lossesOf(old, current *outline.Unit) (losses []loss) {
	here := loss{test: old, about: current, file: fileOf(current), line: current.Line}
	if old.Kind == outline.Test {
		if isHiddenByMove(fileOf(old), here.file) {
			here.kind, here.about, here.line = uncollected, rootOf(old), 0
			here.problem = "is moved to a file that test runners do not look in"
			return []loss{here}
		}
		if mark, ok := newMark(old, current); ok {
			here.kind, here.about, here.line = marked, mark.on, mark.Line
			here.problem = describe(mark.Mark)
			return []loss{here}
		}
	}
	if len(current.Assertions) >= len(old.Assertions) && len(current.Cases) >= len(old.Cases) {
		return nil
	}
	// A helper that has gained something is reworked, and its tests answer for it.
	if old.Kind == outline.Helper && len(telling(wordsWithout(current.Words, old.Words))) > 0 {
		return nil
	}
	// A helper that is written out, or new, changes only one of the two counts.
	was, is := outline.Weigh(old.Assertions), outline.Weigh(current.Assertions)
	if is < was && len(current.Assertions) < len(old.Assertions) && !keepsCount(old, current) {
		here.kind, here.problem = fewerAssertions, fewer(len(old.Assertions), len(current.Assertions), "assertion")
		losses = append(losses, here)
	}
	// Without a table, and with more assertions, the cases are written out.
	isWrittenOut := len(current.Cases) == 0 && is > was
	if len(current.Cases) < len(old.Cases) && !isWrittenOut {
		here.kind, here.problem = fewerCases, fewer(len(old.Cases), len(current.Cases), "case")
		losses = append(losses, here)
	}
	return losses
}

// keepsCount reports whether a unit's assertions have only gone into new units inside it.
func keepsCount(old, current *outline.Unit) bool {
	count := func(unit *outline.Unit) (n int) {
		for _, inner := range unit.All() {
			n += outline.Weigh(inner.Assertions)
		}
		return n
	}
	return count(current) >= count(old)
}

func fewer(was, is int, noun string) string {
	if is == 0 {
		return fmt.Sprintf("had %s, and has none left", words.Count(was, noun))
	}
	return fmt.Sprintf("had %s, and has %d left", words.Count(was, noun), is)
}

// isHiddenByMove reports whether a file that runners collect has become one that they do not.
func isHiddenByMove(from, to string) bool {
	// mocha and node:test run every file in a folder named test.
	language := path.Ext(to)
	byFolder := language != ".go" && language != ".py" && language != ".rb" && path.Dir(from) != path.Dir(to)
	return outline.HasTestName(from) && !outline.HasTestName(to) && !byFolder
}

// placedMark is a mark with the unit that it stands on.
type placedMark struct {
	outline.Mark
	on *outline.Unit
}

// marksOn lists what keeps a unit from running or failing, with that of the units around it.
func marksOn(unit *outline.Unit) (marks []placedMark) {
	for ; unit != nil; unit = unit.Parent {
		for _, mark := range unit.Marks {
			if mark.Effect != outline.Silences {
				marks = append(marks, placedMark{mark, unit})
			}
		}
	}
	return marks
}

func strongest(marks []placedMark) (effect outline.Effect) {
	for _, mark := range marks {
		effect = max(effect, mark.Effect)
	}
	return effect
}

// newMark finds a mark that is stronger than all that a test had, or is one more.
func newMark(old, current *outline.Unit) (placedMark, bool) {
	before, after := marksOn(old), marksOn(current)
	if strongest(after) <= strongest(before) && len(after) <= len(before) {
		return placedMark{}, false
	}
	for _, had := range before {
		isSame := func(mark placedMark) bool { return mark.Text == had.Text && mark.Effect == had.Effect }
		if i := slices.IndexFunc(after, isSame); i >= 0 {
			after = slices.Delete(after, i, i+1)
		}
	}
	return slices.MaxFunc(after, func(a, b placedMark) int { return cmp.Compare(a.Effect, b.Effect) }), true
}

func describe(mark outline.Mark) string {
	switch mark.Effect {
	case outline.MaySkip:
		return "may now be skipped (" + mark.Text + ")"
	case outline.MayFail:
		return "is now expected to fail (" + mark.Text + ")"
	case outline.Skips:
		return "is now skipped (" + mark.Text + ")"
	}
	return "now keeps other tests from running (" + mark.Text + ")"
}

// silencers finds the new marks that keep other tests from running, on a new test too.
func (p *pairing) silencers() (losses []loss) {
	silences := func(mark outline.Mark) bool { return mark.Effect == outline.Silences }
	for _, unit := range p.after {
		i := slices.IndexFunc(unit.Marks, silences)
		if i < 0 || p.was[unit] != nil && slices.ContainsFunc(p.was[unit].Marks, silences) {
			continue
		}
		mark := unit.Marks[i]
		losses = append(losses, loss{
			kind: silencing, test: unit, about: unit, file: fileOf(unit), line: mark.Line, problem: describe(mark),
		})
	}
	return losses
}

// explainDeletion tells a test that is gone from one that is still there, where no runner finds it.
func (c *change) explainDeletion(e *excuses, l *loss) {
	if function := e.unusedCopyOf(l.test); function != nil {
		l.kind, l.file, l.line = uncollected, fileOf(function), function.Line
		l.problem = "is no longer collected as a test"
		return
	}
	if place := c.newPlaceOf(l.file); place != "" {
		l.kind, l.about, l.file = uncollected, rootOf(l.test), place
		l.problem = "is moved to a file that test runners do not look in"
		return
	}
	l.excuse = e.forTest(l.test)
	for l.about.Parent != nil && e.isAllGone(l.about.Parent) {
		l.about = l.about.Parent
	}
}

func (e *excuses) unusedCopyOf(test *outline.Unit) *outline.Unit {
	for _, unit := range e.after {
		if unit.Kind != outline.Helper || e.was[unit] != nil || e.runs(unit) || fileOf(unit) != fileOf(test) {
			continue
		}
		if unit.Name == test.Name || likeness(e.fingerprint(test), e.fingerprint(unit)) >= renamedLikeness {
			return unit
		}
	}
	return nil
}

func (p *pairing) isAllGone(unit *outline.Unit) bool {
	return p.now[unit] == nil && !slices.ContainsFunc(unit.Children, func(child *outline.Unit) bool {
		return child.Kind != outline.Helper && !p.isAllGone(child)
	})
}

func countTests(unit *outline.Unit) (n int) {
	for _, inner := range unit.All() {
		if inner.Kind == outline.Test {
			n++
		}
	}
	return n
}
