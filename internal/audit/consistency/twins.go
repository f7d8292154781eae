package consistency

import (
	"slices"
	"strings"
	"unicode"

	"github.com/preflight/preflight/internal/audit/english"
	"github.com/preflight/preflight/internal/audit/spec"
)

// A slot picks the word of a sentence that is its value, and says how many other words make it one claim.
// It gives -1 for a sentence with no such word.
type slot func(at place, tokens []english.Token) (index, least int)

// only returns the index of the one token that passes a test, or -1.
func only(tokens []english.Token, wanted func(english.Token) bool) int {
	i := slices.IndexFunc(tokens, wanted)
	if i < 0 || slices.ContainsFunc(tokens[i+1:], wanted) {
		return -1
	}
	return i
}

// bareNumber picks what no figure reads: a port, a version, a count.
func bareNumber(at place, tokens []english.Token) (index, least int) {
	i := only(tokens, func(t english.Token) bool { return english.IsDigit(t.Text[0]) })
	if i < 1 || at.role() == spec.Tasks || at.isScenario() || spec.References(at.quote) != nil && at.defines == nil {
		return -1, 0
	}
	// In "Level 2 members" it picks a case.
	if i < 3 && i+1 < len(tokens) && !tokens[i+1].Apart && isWord(tokens[i+1]) {
		return -1, 0
	}
	if _, length := english.AmountAt(tokens[i:]); length != 1 || figuresIn(tokens) != nil || variantOf(at) != "" {
		return -1, 0
	}
	return i, 3
}

// codeName picks a flag, a type, or the name in a list of entities.
func codeName(at place, tokens []english.Token) (index, least int) {
	if at.Under != nil && len(tokens) > 1 && tokens[1].Apart && strings.Contains(at.Under.Text, "ntities") {
		return 0, 3
	}
	// One of several in brackets is an example.
	i := only(tokens, isFlagOrType)
	if i > 0 && strings.HasSuffix(at.quote, ", "+tokens[i].Text+")") {
		return -1, 0
	}
	return i, 3
}

// compareTwins reports a sentence that two documents have but for one value, where neither has it with another.
func (p *plan) compareTwins(r *report, nodes []*node, pick slot) {
	type twin struct {
		place
		key, value string
	}
	var all []twin
	var tokens []english.Token
	for _, n := range nodes {
		if n.Form == spec.Heading {
			continue
		}
		for _, sentence := range n.sentences() {
			tokens = english.Tokens(sentence, tokens)
			i, least := pick(place{n, sentence}, tokens)
			if i < 0 {
				continue
			}
			var said []string
			for k, t := range tokens {
				if k != i && isWord(t) {
					said = append(said, t.Stem)
				}
			}
			if len(said) >= least {
				all = append(all, twin{place{n, sentence}, strings.Join(said, " "), tokens[i].Text})
			}
		}
	}
	for _, same := range groups(all, func(t twin) string { return t.key }) {
		byValue := groups(same, func(t twin) string { return strings.ToLower(t.value) })
		documents := len(groups(same, func(t twin) *spec.Document { return t.Document }))
		if documents < 2 || documents < len(same) || len(byValue) > 2 {
			continue
		}
		r.Read++
		if len(byValue) == 1 {
			continue
		}
		usual, odd := byValue[0][0], byValue[1][0]
		// Two stories, or two pages of a reference, say like things of different subjects.
		areSiblings := odd.role() == usual.role() && len(p.set.Audited) > 2 && odd.Document.Folder == ""
		if areSiblings || p.reported[[2]*node{odd.node, usual.node}] || areApart(odd.place, usual.place) {
			continue
		}
		// A document that has both names speaks of two things.
		has := func(t twin, name string) bool {
			names := func(n *node) bool {
				return strings.Contains(n.text, name) &&
					slices.ContainsFunc(english.Tokens(n.text, nil), func(t english.Token) bool { return t.Text == name })
			}
			return !english.IsDigit(name[0]) && slices.ContainsFunc(p.scopes[t.Document.Path], names)
		}
		// CardProps is a part of Card.
		isPart := unicode.IsUpper(rune(odd.value[0])) &&
			(strings.HasPrefix(odd.value, usual.value) || strings.HasPrefix(usual.value, odd.value))
		if !has(odd, usual.value) && !has(usual, odd.value) {
			areAlike := odd.role() == usual.role() && len(p.set.Audited) > 2
			isUnsure := isPart || areAlike || !p.isOneSubject(odd.node, usual.node) && !strings.HasSuffix(odd.quote, ".")
			r.differ(odd.place, usual.place, odd.value, usual.value, isUnsure)
		}
	}
}

// compareNegations reports a sentence that another document has too, but for one "not".
func (p *plan) compareNegations(r *report, nodes []*node) {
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
				if earlier.negated != now.negated && !areApart(earlier.place, now.place) {
					r.add(fault{
						cause: n.Document.Folder + key, severity: High, places: []place{now.place, earlier.place},
						subject: n.file(), tail: " says the opposite of " + earlier.file() + ": " + quoted(sentence),
						question: p.areLoose(now.place, earlier.place) || strings.Contains(sentence+earlier.quote, " may be "),
					})
				}
			}
		}
	}
}
