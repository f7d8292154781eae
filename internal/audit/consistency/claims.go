package consistency

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/words"
)

const (
	// alike is the likeness from which two figures may speak of one thing.
	alike = 0.55
	// These are enough within a feature, which has few figures, and anywhere else.
	alikeInFeature, muchAlike = 0.7, 0.85
	// crowd bounds the comparisons: a word that more figures share finds none of them.
	crowd = 200
	// fewDocuments is the most that a set can have, and still be about one subject.
	fewDocuments = 12
)

func (p *plan) checkClaims(r *report) {
	for _, folder := range p.folders {
		nodes := filter(folder, (*node).decides)
		p.compareFigures(r, readFigures(nodes))
		p.compareNegations(r, nodes)
		p.compareTwins(r, nodes, bareNumber)
	}
}

var (
	variant = words.Pattern(`(?i)\b(?:\w+ tier|phase \d+|staging|production|` +
		`development|mobile|desktop|example)\b`)
	platform = words.Pattern(`(?i)\b(?:web|mobile|desktop|ios|android|frontend|backend|client|server)\b`)
)

// variantOf returns the case that a sentence, or the label above it, limits itself to.
func variantOf(at place) string {
	text := at.quote
	if at.parent != nil && !at.parent.isTitle() && at.role() != spec.Tasks {
		text += " " + at.parent.label()
	}
	return strings.ToLower(variant().FindString(text))
}

// areApart reports whether two places are each for a case of its own, and so may differ:
// a story, a scenario, a contract, a platform, a tier or a phase.
func areApart(a, b place) bool {
	both := func(is func(*node) bool) bool { return is(a.node) && is(b.node) }
	isStory := func(n *node) bool { return n.role() == spec.Tasks }
	isContract := func(n *node) bool { return path.Base(path.Dir(n.Document.Path)) == "contracts" }
	own, other := platform().FindString(a.file()), platform().FindString(b.file())
	twoPlatforms := own != "" && other != "" && own != other
	return both(isStory) || both((*node).isScenario) || both(isContract) || twoPlatforms || variantOf(a) != variantOf(b)
}

// isOneSubject reports whether like words in two passages most likely mean one thing.
// In a large collection they do not, since each of its parts has a "response time" of its own.
func (p *plan) isOneSubject(a, b *node) bool {
	return isOneFeature(a, b) || len(p.set.Audited) <= fewDocuments
}

// figures can be searched by unit and word.
type figures struct {
	plan   *plan
	byWord map[[2]string][]*figure
	weight map[string]float64
}

func (p *plan) indexFigures(all []*figure) figures {
	x := figures{p, map[[2]string][]*figure{}, map[string]float64{}}
	count := map[string]int{}
	for _, f := range all {
		for _, word := range f.about {
			x.byWord[[2]string{f.Unit, word}] = append(x.byWord[[2]string{f.Unit, word}], f)
			count[word]++
		}
	}
	for word, n := range count {
		x.weight[word] = math.Log(1 + float64(len(all)+20)/float64(max(n, 3)))
	}
	return x
}

// related returns the figures that share the unit and a word with one.
func (x figures) related(f *figure) (all []*figure) {
	for _, word := range f.about {
		if list := x.byWord[[2]string{f.Unit, word}]; len(list) <= crowd {
			all = append(all, list...)
		}
	}
	return all
}

func (f *figure) shared(other *figure) []string {
	return filter(f.about, func(word string) bool { return slices.Contains(other.about, word) })
}

// likeness is the share of their words that two figures have in common. One word is seldom a match.
// The shorter counts for more, since a summary leaves words out.
func (x figures) likeness(a, b *figure) float64 {
	total := func(about []string) (sum float64) {
		for _, word := range about {
			sum += x.weight[word]
		}
		return sum
	}
	shared := a.shared(b)
	if len(shared) == 1 && a.isOneLimitWith(b, x.plan.isOneSubject(a.node, b.node)) {
		return 1
	}
	if len(shared) < 2 {
		return 0
	}
	own, other := total(a.about), total(b.about)
	return total(shared) / (0.7*min(own, other) + 0.3*max(own, other))
}

// rivalOf returns the figure of another document that is most like one and has another amount, and their likeness.
// It also returns that of the best one with the same amount.
func (x figures) rivalOf(f *figure) (rival *figure, differs, agrees float64) {
	differs = alike
	for _, other := range x.related(f) {
		switch score := x.likeness(f, other); {
		case other.Document == f.Document, f.name != other.name && f.name != "" && other.name != "":
		case other.Near(f.Amount):
			agrees = max(agrees, score)
		case score > differs && f.isOfKind(other) && !areApart(f.place, other.place):
			rival, differs = other, score
		}
	}
	return rival, differs, agrees
}

// hasCases reports whether the documents of two figures tell several cases apart: one has both values side by side,
// or a third value in the same words.
func (x figures) hasCases(f, rival *figure) bool {
	return slices.ContainsFunc(x.related(f), func(o *figure) bool {
		if o.Document != f.Document && o.Document != rival.Document {
			return false
		}
		if !o.Near(f.Amount) && !o.Near(rival.Amount) {
			sameWords := slices.Equal(o.about, f.about) || slices.Equal(o.about, rival.about)
			return sameWords && !areApart(o.place, f.place)
		}
		isPair := o.parent == f.parent || !o.isScenario() && shape(o.quote) == shape(f.quote)
		return isPair && o.Document == f.Document && o.Value == rival.Value
	})
}

// isOutnumbered reports whether a figure stands alone, where several passages in like words have its rival's amount.
func (x figures) isOutnumbered(f, rival *figure) bool {
	against := map[*node]bool{}
	for _, o := range x.related(f) {
		switch {
		case o == f || x.likeness(f, o) <= alike:
		case o.Near(rival.Amount):
			against[o.node] = true
		default:
			return false
		}
	}
	return len(against) > 1 && f.Unit != "px"
}

// compareFigures reports the odd one out: a figure that no other document bears out, and that one gives otherwise.
func (p *plan) compareFigures(r *report, all []*figure) {
	x := p.indexFigures(all)
	byDocument := map[*spec.Document][]*figure{}
	for _, f := range all {
		byDocument[f.Document] = append(byDocument[f.Document], f)
	}
	// Of two that differ, the later document follows from the earlier, and is the likelier to be wrong.
	for _, f := range slices.Backward(all) {
		rival, differs, agrees := x.rivalOf(f)
		if rival != nil || agrees > alike {
			r.Read++
		}
		if rival == nil || agrees > differs*0.6 || p.reported[[2]*node{f.node, rival.node}] {
			continue
		}
		// If the rival's document has this amount too, it most likely has it for this thing.
		isOurs := func(o *figure) bool { return o.Amount == f.Amount }
		isTheirs := func(o *figure) bool { return o.node == f.node && o.Amount == rival.Amount }
		if slices.ContainsFunc(byDocument[rival.Document], isOurs) || slices.ContainsFunc(byDocument[f.Document], isTheirs) {
			continue
		}
		isLikely := p.isOneThing(f, rival, differs) && !x.hasCases(f, rival)
		if !isLikely && !x.isOutnumbered(f, rival) {
			continue
		}
		// A document that has both amounts may mean this one for another case.
		hasBoth := slices.ContainsFunc(x.related(f), func(o *figure) bool {
			return o.Document == f.Document && o.Amount == rival.Amount && x.likeness(f, o) > 0
		})
		isUnsure := !isLikely || hasBoth || !f.isPlainly(rival) || p.areLoose(f.place, rival.place)
		if f.bound == byDefault {
			f, rival = rival, f
		}
		p.noteReported(f.node, rival.node)
		r.add(fault{
			cause: fmt.Sprint(rival.Document.Path, rival.Line, rival.Value, f.Value), severity: High,
			subject: f.file() + " says " + f.written, tail: ", but " + rival.file() + " says " + rival.written,
			places: []place{f.place, rival.place}, question: isUnsure,
		})
	}
}

// isOneThing decides whether two figures of some likeness measure the same thing.
func (p *plan) isOneThing(f, rival *figure, likeness float64) bool {
	sameWords, sameSentence := slices.Equal(f.about, rival.about), shape(f.quote) == shape(rival.quote)
	switch {
	// Two pages of a large reference each have a "name" and a "TTL" of their own.
	case !p.isOneSubject(f.node, rival.node) && f.role() == rival.role():
		return sameSentence && strings.HasSuffix(f.quote, ".")
	case sameSentence, f.isLinked(rival):
		return true
	case f.Unit == "px", !sameWords && (f.isBudgetOf(rival) || rival.isBudgetOf(f)):
		return false
	case !p.isOneSubject(f.node, rival.node):
		return sameWords && (f.bound != exactly || rival.bound != exactly)
	case f.bound == byDefault, rival.bound == byDefault:
		return true
	case f.Unit != "%" && isOneFeature(f.node, rival.node):
		return likeness >= alikeInFeature
	}
	return likeness >= muchAlike && (sameWords || len(f.about) > 2 || f.Unit == "s" || f.Unit == "B")
}

// areLoose reports whether two places are notes in a pile of documents whose parts we do not know, such as backlogs.
func (p *plan) areLoose(a, b place) bool {
	isNote := func(at place) bool { return at.role() == spec.Further && !strings.HasSuffix(at.quote, ".") }
	const few = 4
	return isNote(a) && isNote(b) && len(p.set.Audited) > few
}

// isPlainly reports whether two figures are of one thing beyond doubt. They have the same words. Or one
// is a requirement, or only leaves words out, and their amounts are not too far apart for a change.
func (f *figure) isPlainly(other *figure) bool {
	if slices.Equal(f.about, other.about) || shape(f.quote) == shape(other.quote) {
		return true
	}
	isAbridged := len(f.shared(other)) == min(len(f.about), len(other.about))
	isRequired := f.role() == spec.Requirements || other.role() == spec.Requirements
	low, high := min(f.Value, other.Value), max(f.Value, other.Value)
	return isRequired && high <= 1000*low || isAbridged && high <= 10*low
}

// isBudgetOf reports whether a time limit is so far below another that it is most likely that of a part.
func (f *figure) isBudgetOf(whole *figure) bool {
	return f.Unit == "s" && f.bound == atMost && whole.bound == atMost && 4*f.Value < whole.Value && f.Value < 1
}

// shape is a sentence without its digits.
func shape(sentence string) string {
	return strings.Join(strings.FieldsFunc(sentence, unicode.IsDigit), "")
}

// isOneLimitWith reports whether one shared word is enough: it is all that two limits say, or one cites the other.
func (f *figure) isOneLimitWith(other *figure, oneSubject bool) bool {
	isLimit := f.bound != exactly && other.bound != exactly
	// A heading over just one of them tells nothing apart.
	areBare := len(f.about)+len(other.about)-max(f.fromHeading, other.fromHeading) == 2
	saysNoMore := areBare && (isLimit || shape(f.quote) == shape(other.quote))
	// A subject has many times, but few sizes and counts. So "photo" is enough, unless the other is a thumbnail's size.
	areClose := shape(f.written) == shape(other.written) && max(f.Value, other.Value) <= 5*min(f.Value, other.Value)
	isTerse := isLimit && areClose && min(len(f.about), len(other.about)) == 1 && f.Unit != "s" && f.Unit != "%"
	return (saysNoMore || isTerse) && oneSubject || isLimit && f.isLinked(other)
}

// isLinked reports whether one figure is in a requirement, and the other in a sentence that cites only that.
func (f *figure) isLinked(other *figure) bool {
	cites := func(a, b *figure) bool {
		if b.role() != spec.Requirements || len(b.defines) != 1 || a.role() == spec.Requirements {
			return false
		}
		id := b.defines[0].ID
		ids := filter(spec.Cited(a.quote), func(cited spec.ID) bool { return cited.Series() == id.Series() })
		return len(ids) == 1 && ids[0].Key() == id.Key() && !chore().MatchString(a.quote)
	}
	return cites(f, other) || cites(other, f)
}

// isOfKind reports whether two figures are both values, or both limits on the same side.
func (f *figure) isOfKind(other *figure) bool {
	// "Reject what is over 10 MB" is the limit "at most 10 MB".
	areLinkedLimits := f.bound != exactly && other.bound != exactly && f.isLinked(other)
	return f.bound == other.bound || f.bound == byDefault || other.bound == byDefault || areLinkedLimits
}
