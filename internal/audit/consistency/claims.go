package consistency

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/preflight/preflight/internal/audit/english"
	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/words"
)

// figure is an amount, with the words around it that say what it measures.
type figure struct {
	place
	english.Amount
	written string
	bound   bound
	// about is sorted.
	about []string
	// name is the constant or variable that its sentence names, if any.
	name string
}

// bound tells a limit from a value. "99% coverage" agrees with "at least 85%".
type bound uint8

const (
	exactly bound = iota
	atMost
	atLeast
	roughly
	// byDefault is a setting's value, which may be a limit of either kind.
	byDefault
)

func boundOf(word string) bound {
	switch word {
	case "<", "<=", "≤", "max", "most", "up", "under", "within", "less", "below", "limit", "cap":
		return atMost
	case ">", ">=", "≥", "+", "min", "least", "more", "over", "abov", "exceed":
		return atLeast
	case "~", "≈", "about", "approximately", "roughly", "around":
		return roughly
	}
	return exactly
}

const (
	// reach is how many words on each side of an amount say what it measures.
	reach = 4
	// alike is the likeness at which two figures speak of one thing, if something else suggests it too.
	alike = 0.55
	// muchAlike needs no more.
	muchAlike = 0.85
	// crowd bounds the comparisons: a word that more figures share finds none of them.
	crowd = 200
)

func (p *plan) checkClaims(r *report) {
	for _, folder := range p.folders {
		nodes := filter(folder, (*node).claims)
		p.compareFigures(r, readFigures(nodes))
		compareNegations(r, nodes)
		p.compareTwins(r, nodes, bareNumber)
	}
}

var (
	// A comma inside a number has no space after it.
	betweenClauses = words.Pattern(`[,;] | [|/] `)
	variant        = words.Pattern(`(?i)\b(?:\w+ tier|phase \d+|staging|production|` +
		`development|mobile|desktop|example)\b`)
	constant = words.Pattern(`\b[A-Z]+_[A-Z_]+\b`)
)

// variantOf returns the case that a sentence, or the label above it, limits itself to.
func variantOf(at place) string {
	text := at.quote
	if at.parent != nil && !at.parent.isTitle() && at.role() != spec.Tasks {
		text += " " + at.parent.label()
	}
	return strings.ToLower(variant().FindString(text))
}

var platform = words.Pattern(`(?i)\b(?:web|mobile|desktop|ios|android|frontend|backend|client|server)\b`)

// forTwoParts reports whether the paths of two documents say that each is for a platform or a contract of its own.
func forTwoParts(a, b *node) bool {
	isContract := func(n *node) bool { return path.Base(path.Dir(n.Document.Path)) == "contracts" }
	own := platform().FindString(a.file())
	return isContract(a) && isContract(b) || own != "" && !slices.Contains([]string{"", own}, platform().FindString(b.file()))
}

// general holds the words of headings that name a kind of section, and no subject.
var general = words.Pattern(`(?i)^(?:non|functional|requirements?|constraints?|limits?|design|overview|summary|` +
	`technical|context|details?|notes?|plan|tasks?|implementation|architecture|rules?|decisions?|approach|mandatory)$`)

// subject returns the words of the heading or the lead above a passage that say what it is about.
func (n *node) subject() []english.Token {
	if n.parent == nil || n.parent.isTitle() {
		return nil
	}
	return filter(english.Tokens(n.parent.text, nil), func(t english.Token) bool { return !general().MatchString(t.Text) })
}

// figure reads a default as an amount that its key is about.
func (s setting) figure() *figure {
	f := &figure{place: s.place, Amount: s.value.Rough(), written: s.written, bound: byDefault, name: s.name}
	for word := range strings.FieldsSeq(s.key) {
		f.about = append(f.about, root(word))
	}
	slices.Sort(f.about)
	return f
}

func readFigures(nodes []*node) (all []*figure) {
	var tokens []english.Token
	for _, n := range nodes {
		if n.Form == spec.Row && n.settings() != nil {
			all = append(all, n.settings()[0].figure())
			continue
		}
		for _, sentence := range n.sentences() {
			var found []*figure
			var others []english.Token
			for _, clause := range betweenClauses().Split(sentence, -1) {
				tokens = english.Tokens(clause, tokens)
				own := figuresIn(tokens)
				found = append(found, own...)
				if own == nil && len(others) == 0 {
					others = slices.Clone(tokens)
				}
			}
			for _, f := range found {
				// A figure with few words borrows those of its row's first cell, its sentence or its label.
				if len(f.about) < 2 {
					f.addWords(slices.All(others))
				}
				if len(f.about) < 2 {
					f.addWords(slices.All(n.subject()))
				}
				slices.Sort(f.about)
				f.name = constant().FindString(sentence)
				f.place, f.about = place{n, sentence}, slices.Compact(f.about)
			}
			all = append(all, found...)
		}
	}
	return all
}

// figuresIn reads each amount with a unit, and each limit on a count.
func figuresIn(tokens []english.Token) (all []*figure) {
	for at := range tokens {
		amount, length := english.AmountAt(tokens[at:])
		if length == 0 || tokens[at].Lower == "one" || tokens[at].Lower == "zero" {
			continue
		}
		f, end := &figure{Amount: amount.Rough()}, at+length
		for i := max(at-6, 0); i < at; i++ {
			// "The maximum file size is" names its bound early.
			if t := tokens[i]; i >= at-3 || t.Stem == "max" || t.Lower == "minimum" {
				f.bound = cmp.Or(boundOf(t.Stem), f.bound)
			} else if english.IsDigit(t.Text[0]) {
				f.bound = exactly
			}
		}
		// "+5 lines" is a change, and "Phase 1D" no duration.
		if at > 0 && tokens[at-1].Text == "+" || length == 2 && tokens[at+1].Text == "D" {
			continue
		}
		if end < len(tokens) && tokens[end].Text == "+" {
			f.bound, end = atLeast, end+1
		}
		if amount.Unit == "" {
			// What is counted is a plural, perhaps after an adjective.
			noun := slices.IndexFunc(tokens[end:min(end+2, len(tokens))], func(t english.Token) bool {
				return t.Apart || !isWord(t) || strings.HasSuffix(t.Lower, "s") && t.Stem != t.Lower
			})
			if noun < 0 || tokens[end+noun].Apart || !isWord(tokens[end+noun]) {
				continue
			}
			end += noun + 1
			// Any other count is most often an example's.
			f.Unit = tokens[end-1].Stem
			if f.bound == exactly && f.Unit != "tim" && f.Unit != "attempt" {
				continue
			}
		}
		if end+1 < len(tokens) && tokens[end].Lower == "per" && english.IsPeriod(tokens[end+1].Lower) {
			f.Unit, end = f.Unit+" per "+tokens[end+1].Lower[:1], end+2
		}
		// "5 minutes before it expires" is no lifetime.
		if end < len(tokens) && tokens[end].Lower == "before" && !tokens[end].Apart && f.Unit == "s" {
			f.Unit = "s before"
		}
		for _, t := range tokens[at:end] {
			f.written += " " + t.Text
		}
		f.written = strings.ReplaceAll(strings.ReplaceAll(f.written[1:], " %", "%"), " +", "+")
		f.addWords(slices.Backward(tokens[:at]))
		f.addWords(slices.All(tokens[end:]))
		if f.bound != roughly {
			all = append(all, f)
		}
	}
	return all
}

func isWord(t english.Token) bool {
	return len(t.Text) > 1 && english.IsWordRune(rune(t.Text[0])) && !english.IsDigit(t.Text[0]) &&
		!english.IsFiller(t.Lower) && !english.IsUnit(t.Text) && len(spec.Mentions(t.Text)) == 0
}

// addWords stops at the next amount, since the words beyond that are about it.
func (f *figure) addWords(tokens iter.Seq2[int, english.Token]) {
	taken := 0
	for _, t := range tokens {
		if taken == reach || english.IsDigit(t.Text[0]) && taken > 0 || t.Lower == "and" && taken == 0 {
			return
		}
		if isWord(t) && (boundOf(t.Stem) == exactly || t.Stem == "limit") && t.Stem != "than" && t.Stem != "system" {
			taken++
			for _, part := range english.Parts(t.Text) {
				f.about = append(f.about, root(part.Stem))
			}
		}
	}
}

// compareFigures reports the odd one out: a figure that no other document bears out, and that one gives otherwise.
func (p *plan) compareFigures(r *report, all []*figure) {
	type key struct{ unit, word string }
	index, count := map[key][]*figure{}, map[string]int{}
	type amountIn struct {
		english.Amount
		*spec.Document
	}
	given := map[amountIn]bool{}
	for _, f := range all {
		given[amountIn{f.Amount, f.Document}] = true
		for _, word := range f.about {
			index[key{f.Unit, word}] = append(index[key{f.Unit, word}], f)
			count[word]++
		}
	}
	weight := func(word string) float64 { return math.Log(1 + float64(len(all)+20)/float64(max(count[word], 3))) }
	// Of two that differ, the later document follows from the earlier, and is the likelier to be wrong.
	for _, f := range slices.Backward(all) {
		var rival *figure
		var related []*figure
		for _, word := range f.about {
			if list := index[key{f.Unit, word}]; len(list) <= crowd {
				related = append(related, list...)
			}
		}
		best, agrees := alike, 0.0
		for _, other := range related {
			switch score := likeness(f, other, weight); {
			case other.Document == f.Document, f.name != other.name && f.name != "" && other.name != "":
			case other.Near(f.Amount):
				agrees = max(agrees, score)
			case score > best && f.comparable(other):
				rival, best = other, score
			}
		}
		if rival != nil || agrees > alike {
			r.Read++
		}
		if rival == nil || agrees > best*0.6 || p.reported[[2]*node{f.node, rival.node}] {
			continue
		}
		sides := func(o *figure) bool {
			isThird := o.Document != rival.Document && o.Document != f.Document
			return isThird && o.Amount == rival.Amount && likeness(f, o, weight) > alike
		}
		seconded := slices.ContainsFunc(related, sides)
		// If the rival's document has this amount too, it most likely has it for this thing.
		if given[amountIn{f.Amount, rival.Document}] || !isOneThing(f, rival, best, seconded) {
			continue
		}
		// A list or a table that gives both values tells two cases apart.
		both := func(o *figure) bool {
			isPair := o.parent == f.parent || !o.isScenario() && shape(o.quote) == shape(f.quote)
			return isPair && o.Document == f.Document && o.Value == rival.Value ||
				o.node == rival.node && o.Value == f.Value
		}
		if !slices.ContainsFunc(related, both) {
			if f.bound == byDefault {
				f, rival = rival, f
			}
			p.reported[[2]*node{rival.node, f.node}], p.reported[[2]*node{f.node, rival.node}] = true, true
			r.add(fault{
				cause: fmt.Sprint(rival.Document.Path, rival.Line, rival.Value, f.Value), severity: High,
				subject: f.file() + " says " + f.written, tail: ", but " + rival.file() + " says " + rival.written,
				places: []place{f.place, rival.place},
			})
		}
	}
}

// isOneThing asks for great likeness, or for a third document that sides with the rival.
func isOneThing(f, rival *figure, score float64, seconded bool) bool {
	switch isMeasure := f.Unit == "s" || f.Unit == "B"; {
	case shape(f.quote) == shape(rival.quote), f.bound == byDefault, rival.bound == byDefault, f.isLinked(rival):
		return true
	case f.Unit == "px":
		return false
	case score >= muchAlike && (isMeasure || len(f.about) > 2 || slices.Equal(f.about, rival.about)):
		return true
	case isMeasure:
		// A feature has few times and sizes.
		return seconded || isOneFeature(f.node, rival.node) && score >= (alike+muchAlike)/2
	}
	// Targets for test coverage differ in one word.
	return seconded && f.bound != exactly && !slices.Contains(f.about, "cover")
}

// shape is a sentence without its digits.
func shape(sentence string) string {
	return strings.Join(strings.FieldsFunc(sentence, unicode.IsDigit), "")
}

// likeness is the share of their words that two figures have in common. One word is seldom a match.
// The shorter counts for more, since a summary leaves words out.
func likeness(a, b *figure, weight func(string) float64) float64 {
	total := func(about []string) (sum float64) {
		for _, word := range about {
			sum += weight(word)
		}
		return sum
	}
	shared := filter(a.about, func(word string) bool { return slices.Contains(b.about, word) })
	if len(shared) == 1 && a.isOneLimitWith(b) {
		return 1
	}
	if len(shared) < 2 {
		return 0
	}
	own, other := total(a.about), total(b.about)
	return total(shared) / (0.7*min(own, other) + 0.3*max(own, other))
}

// isOneLimitWith reports whether one shared word is enough: it is all that two limits say, or one cites the other.
func (f *figure) isOneLimitWith(other *figure) bool {
	isLimit := f.bound != exactly && other.bound != exactly
	saysNoMore := len(f.about) == 1 && len(other.about) == 1 && (isLimit || shape(f.quote) == shape(other.quote))
	return saysNoMore && isOneFeature(f.node, other.node) || isLimit && f.isLinked(other)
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

// comparable reports whether two figures are limits of one kind, for one case.
func (f *figure) comparable(other *figure) bool {
	sameKind := f.bound == other.bound || f.bound == byDefault || other.bound == byDefault ||
		// "Reject what is over 10 MB" is the limit "at most 10 MB".
		f.bound != exactly && other.bound != exactly && f.isLinked(other)
	// Two stories report what each has measured.
	areResults := f.Unit == "%" && f.bound == exactly && f.role() == spec.Tasks && other.role() == spec.Tasks &&
		!english.ContainsAny(f.quote+other.quote, "inimum", "arget")
	return sameKind && !areResults && !forTwoParts(f.node, other.node) &&
		(!f.isScenario() || !other.isScenario()) && variantOf(f.place) == variantOf(other.place)
}

// compareNegations reports a sentence that another document has too, but for one "not".
func compareNegations(r *report, nodes []*node) {
	type claim struct {
		place
		negated bool
	}
	first := map[string]claim{}
	var tokens []english.Token
	for _, n := range nodes {
		// Under "Don't:" a sentence means its opposite.
		inverted := n.parent != nil && slices.ContainsFunc(english.Terms(n.parent.label()), english.IsNegation)
		if inverted || n.Form == spec.Heading || n.isScenario() {
			continue
		}
		for _, sentence := range n.sentences() {
			var said []string
			now := claim{place: place{n, sentence}}
			tokens = english.Tokens(sentence, tokens)
			for _, t := range tokens {
				if t.Lower == "not" || t.Lower == "never" || t.Lower == "cannot" {
					now.negated = !now.negated
				} else if isWord(t) || english.IsDigit(t.Text[0]) && said != nil {
					said = append(said, t.Stem)
				}
			}
			// In "Members who are not signed in", the "not" picks a case.
			picks := now.negated && english.ContainsAny(strings.ToLower(sentence), " who ", "when ", "if ")
			isFragment := len(said) < 2 || len(said) < 4 && !strings.HasSuffix(sentence, ".")
			if isFragment || picks && !obliges().MatchString(sentence) {
				continue
			}
			key := strings.Join(said, " ")
			earlier, known := first[key]
			if !known {
				first[key] = now
			} else if earlier.Document != n.Document {
				r.Read++
				if earlier.negated != now.negated && variantOf(earlier.place) == variantOf(now.place) {
					r.add(fault{
						cause: n.Document.Folder + key, severity: High, places: []place{now.place, earlier.place},
						subject: n.file(), tail: " says the opposite of " + earlier.file() + ": " + quoted(sentence),
					})
				}
			}
		}
	}
}
