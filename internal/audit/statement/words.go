package statement

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/preflight/preflight/internal/audit/english"
	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/words"
)

// vocabulary is a set of stems, which is built on first use.
type vocabulary func() map[string]bool

func anyOf(list string) vocabulary {
	return sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for word := range strings.FieldsSeq(list) {
			set[english.Stem(word)] = true
		}
		return set
	})
}

func (v vocabulary) has(stem string) bool   { return v()[stem] }
func (v vocabulary) in(stems []string) bool { return slices.ContainsFunc(stems, v.has) }

var (
	// generic words name a part of any plan or of any log, and no subject.
	generic = anyOf(`what where when how who long many much often approach answer question architecture behavior
		behaviour choice constraint criteria decision description design detail feature functional general goal
		implementation note other overview summary performance policy product project purpose requirement rule scope
		security solution spec specification strategy system app target technical topic acceptance key core main
		interview round meeting owner confirmed accepted recorded final story scenario success measurable outcome`)
	// aspects say what is asked of a thing, and parts name things that most products have.
	aspects = anyOf(`max min size limit value big large access availability capacity cleanup compatibility component
		config configuration cost data dependency deployment duration encryption error expiry format framework frequency
		handle hosting infrastructure language latency license lifetime lockout order permission platform price privacy
		protocol provider quota rate reliability retention retry role runtime scale schedule speed stack storage store keep
		support throughput timeout timing topology transport validation time response use user`)
	parts = anyOf(`account authentication auth backup billing cache database email log login mail monitoring
		notification search session sync upload web`)
)

// terms returns the distinct stems of a text's content words, in order.
func terms(text string) (all []string) {
	for _, term := range english.Terms(text[:min(len(text), 4000)]) {
		if !slices.Contains(all, term) {
			all = append(all, term)
		}
	}
	return all
}

func shared(a, b []string) (count int) {
	for _, term := range a {
		if slices.Contains(b, term) {
			count++
		}
	}
	return count
}

// foreign returns the stems of a title that are neither generic nor known, and so may narrow what stands under it.
// The numbers of "Round 2" and of a date narrow nothing.
func foreign(title string, known []string) (all []string) {
	counts := false
	for _, token := range english.Tokens(title, nil) {
		isNumber := english.IsDigit(token.Text[0])
		isSign := !strings.ContainsFunc(token.Text, english.IsWordRune)
		isPlain := isSign || english.IsFiller(token.Lower) || generic.has(token.Stem)
		if !isPlain && (!isNumber || counts && !token.Apart) && !slices.Contains(known, token.Stem) {
			all = append(all, token.Stem)
		}
		counts = !isPlain && token.Lower != "session"
	}
	return all
}

var (
	silent    = []string{"a", "an", "the", "is", "are", "be", "do", "does", "will", "must", "shall"}
	appendage = words.Pattern(` ?\((?:see |per )?[^()]*\)|,? (?:per|see) [A-Z]\S+$`)
	synonyms  = strings.NewReplacer(
		"| at || most |", "| ≤ |", "| up || to |", "| ≤ |", "| no || more || than |", "| ≤ |", "| limited || to |", "| ≤ |",
		"| <= |", "| ≤ |", "| less || than |", "| < |", "| under || #", "| < || #", "| below || #", "| < || #",
		"| cannot |", "| can || not |", "| may |", "| can |", "| non || goal |", "| out || of || scope |",
		"| & |", "| and |")
)

// uncited drops each aside that holds nothing but ids, as in "(REQ-001)".
func uncited(text string) string {
	if !strings.ContainsAny(text, "0123456789") {
		return text
	}
	if !english.ContainsAny(text, "(", " per ", " see ") {
		return strings.TrimSuffix(text, ".")
	}
	return appendage().ReplaceAllStringFunc(strings.TrimSuffix(text, "."), func(aside string) string {
		rest := aside
		for _, mention := range slices.Backward(spec.Mentions(aside)) {
			rest = rest[:mention.From] + rest[mention.To:]
		}
		if bare := strings.Trim(rest, " (),;/+"); rest != aside && (bare == "" || bare == "see" || bare == "per") {
			return ""
		}
		return aside
	})
}

// wording is the same for two texts that have the same words, amounts and negations in the same order.
// Articles, plurals, "is" and "must" do not count. Any other word or ending does, since it may carry the meaning.
func wording(text string) string {
	var out strings.Builder
	var buffer [32]english.Token
	out.Grow(2 * len(text))
	tokens := english.Tokens(uncited(text), buffer[:])
	for i := 0; i < len(tokens); i++ {
		token, word := tokens[i], tokens[i].Lower
		amount, length := english.AmountAt(tokens[i:])
		switch {
		case length > 0 && (length > 1 || !strings.Contains(word, ".")): // 3.1 is not 3.10
			word = fmt.Sprint("#", amount.Value, amount.Unit)
			i += length - 1
		case !english.IsLetters(word), token.Text == "A" && i > 0 && !token.Apart:
			word = token.Text
		case slices.Contains(silent, word):
			continue
		case english.IsNegation(word) && i+1 < len(tokens) && tokens[i+1].Apart:
			word += "," // "No, guests can" is not "No guests can"
		case strings.HasSuffix(word, "s") && english.Stem(word[:len(word)-1]) == token.Stem:
			word = word[:len(word)-1]
		}
		out.WriteString("| " + word + " |")
	}
	return synonyms.Replace(out.String())
}

// split takes a wording apart into its amounts, whether it says no, and the rest.
func split(wording string) (rest string, amounts []string, negated bool) {
	var kept []string
	for _, word := range strings.Fields(strings.ReplaceAll(wording, "|", "")) {
		switch {
		case english.IsNegation(word):
			negated = !negated
		case word[0] == '#' || english.IsDigit(word[0]):
			amounts = append(amounts, word)
		default:
			kept = append(kept, word)
		}
	}
	return strings.Join(kept, " "), amounts, negated
}

// index finds the texts that share most words with another.
type index struct {
	size   int
	byTerm map[string][]int
}

// add numbers a text after those added before, from 0.
func (x *index) add(text string) {
	if x.byTerm == nil {
		x.byTerm = map[string][]int{}
	}
	for _, term := range terms(text) {
		x.byTerm[term] = append(x.byTerm[term], x.size)
	}
	x.size++
}

// near returns the texts that have two or more of a text's words and at least a share of them, the nearest first.
func (x *index) near(text string, share float64) (near []int) {
	const common = 200 // a word in more texts than this tells nothing
	if x.size == 0 {
		return nil
	}
	counts, wanted := map[int]int{}, terms(text)
	for _, term := range wanted {
		if len(x.byTerm[term]) <= common {
			for _, i := range x.byTerm[term] {
				counts[i]++
			}
		}
	}
	for i, count := range counts {
		if count >= 2 && float64(count) >= share*float64(len(wanted)) {
			near = append(near, i)
		}
	}
	slices.SortFunc(near, func(a, b int) int { return cmp.Or(counts[b]-counts[a], b-a) })
	return near
}

// Passages can be searched by their words.
type Passages struct {
	index
	all []*spec.Passage
}

// Add takes in the passages of those documents that are not nil.
func (x *Passages) Add(documents ...*spec.Document) {
	for _, d := range documents {
		for i := 0; d != nil && i < len(d.Passages); i++ {
			x.add(d.Passages[i].Text)
			x.all = append(x.all, d.Passages[i])
		}
	}
}

// Related returns the passages of other documents that share most words with one, up to a limit.
func (x *Passages) Related(p *spec.Passage, limit int) (related []*spec.Passage) {
	for _, i := range x.near(p.Text, 0.2) {
		if len(related) < limit && x.all[i].Document != p.Document && x.all[i].Form != spec.Heading {
			related = append(related, x.all[i])
		}
	}
	return related
}

// nearest cites the passage that has most of a text's words, if it has half.
func (x *Passages) nearest(text string) (spec.Citation, bool) {
	near := x.near(text, 0.5)
	if len(near) == 0 {
		return spec.Citation{}, false
	}
	p := x.all[near[0]]
	return spec.Citation{File: p.Document.Path, Line: p.Line, Quote: p.Text}, true
}
