package consistency

import (
	"cmp"
	"iter"
	"slices"
	"strings"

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
	// about is sorted. So many of its words are from the heading above.
	about       []string
	fromHeading int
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

// boundOf takes a stem, such as "mor" for "more".
func boundOf(stem string) bound {
	switch stem {
	case "<", "<=", "≤", "max", "most", "up", "under", "within", "les", "below", "limit", "cap":
		return atMost
	case ">", ">=", "≥", "+", "min", "least", "mor", "over", "abov", "exceed", "larger", "longer":
		return atLeast
	case "~", "≈", "about", "approximately", "roughly", "around":
		return roughly
	}
	return exactly
}

// reach is how many words on each side of an amount say what it measures.
const reach = 4

var (
	// A comma inside a number has no space after it.
	betweenClauses = words.Pattern(`[,;] | [|/] `)
	constant       = words.Pattern(`\b[A-Z]+_[A-Z_]+\b`)
	incidental     = words.Pattern(`(?i)^given\b.*\b(?:when|then)\b|e\.g\.,? \d|` +
		`\b(?:estimate|estimated \w+|effort|timeline|progress):|\([\d.]+ ?(?:h|min|d)\)$`)
	aboutTests = words.Pattern(`(?i)\btest(?:s|ing)?\b`)
)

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
		f.addWord(word)
	}
	slices.Sort(f.about)
	return f
}

func readFigures(nodes []*node) (all []*figure) {
	var tokens []english.Token
	for _, n := range nodes {
		if n.Form == spec.Row {
			if settings := n.settings(); settings != nil {
				all = append(all, settings[0].figure())
				continue
			}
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
			if found != nil && n.isIncidental(sentence) {
				found = filter(found, func(f *figure) bool { return f.bound != exactly })
			}
			for _, f := range found {
				// A figure with few words borrows those of its row's first cell, its sentence or its label.
				if len(f.about) < 2 {
					f.addWords(slices.All(others))
				}
				if own := len(f.about); own < 2 {
					f.addWords(slices.All(n.subject()))
					f.fromHeading = len(f.about) - own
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

// isIncidental reports whether a sentence's plain amounts are an example's, or about the work and not the product.
func (n *node) isIncidental(sentence string) bool {
	return n.Form == spec.Heading || incidental().MatchString(sentence) || n.Task && aboutTests().MatchString(sentence)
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
		if f.bound == atLeast && forbids(tokens, at) {
			f.bound = atMost
		}
		// "+5 lines" is a change, and "Phase 1D" no duration.
		if at > 0 && tokens[at-1].Text == "+" || length == 2 && tokens[at+1].Text == "D" {
			continue
		}
		if end < len(tokens) && tokens[end].Text == "+" {
			f.bound, end = atLeast, end+1
		}
		if amount.Unit == "" {
			// What is counted is a plural, perhaps after an adjective or two.
			noun := slices.IndexFunc(tokens[end:min(end+3, len(tokens))], func(t english.Token) bool {
				return t.Apart || !isWord(t) || strings.HasSuffix(t.Lower, "s") && t.Stem != t.Lower
			})
			if noun < 0 || tokens[end+noun].Apart || !isWord(tokens[end+noun]) {
				continue
			}
			f.addWords(slices.All(tokens[end : end+noun]))
			end += noun + 1
			// Any other count is most often an example's.
			f.Unit = tokens[end-1].Stem
			isRate := end < len(tokens) && tokens[end].Lower == "per"
			if f.bound == exactly && f.Unit != "tim" && f.Unit != "attempt" && !isRate {
				continue
			}
		}
		if end+1 < len(tokens) && tokens[end].Lower == "per" && english.IsPeriod(tokens[end+1].Lower) {
			f.Unit, end = f.Unit+" per "+tokens[end+1].Lower[:1], end+2
			f.addWord("rat")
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

// forbids reports whether a clause rules out what is over an amount, as "must not hold more than" and "rejects" do.
func forbids(tokens []english.Token, at int) bool {
	negates := func(t english.Token) bool { return english.IsNegation(t.Lower) }
	refuses := func(t english.Token) bool { return t.Stem == "reject" || t.Stem == "refus" }
	exceeds := !slices.ContainsFunc(tokens[max(at-3, 0):at], func(t english.Token) bool {
		return t.Lower == "least" || t.Stem == "min"
	})
	return exceeds && (slices.ContainsFunc(tokens[max(at-5, 0):at], negates) || slices.ContainsFunc(tokens, refuses))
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
		if isWord(t) && boundOf(t.Stem) == exactly && !slices.Contains(idle, t.Stem) {
			taken++
			for _, part := range english.Parts(t.Text) {
				f.addWord(part.Stem)
			}
		}
	}
}

var (
	// idle stems add nothing to what a figure's unit and bound say.
	idle = strings.Fields("than not system spec specificat siz length limit max min string allow use after " +
		"each per enforc constraint if when them add implement")
	// synonyms has the stems that say when something ends, and those that say how long it is kept.
	synonyms = [][]string{
		strings.Fields("timeout ttl expir expiry expirat lifetim"), strings.Fields("keep kept retain retent"),
	}
)

func (f *figure) addWord(stem string) {
	for _, same := range synonyms {
		if slices.Contains(same, stem) {
			stem = same[0]
		}
	}
	if !slices.Contains(idle, stem) {
		f.about = append(f.about, root(stem))
	}
}
