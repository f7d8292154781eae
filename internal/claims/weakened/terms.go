package weakened

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/preflight/preflight/internal/testcode/outline"
)

type wordSet map[string]bool

func setOf(words []outline.Word) wordSet {
	set := wordSet{}
	for _, word := range words {
		set[word.Text] = true
	}
	return set
}

// termsOf splits a literal into its runs of letters and digits, so that an edit leaves most of it the same.
func termsOf(word outline.Word) []string {
	if word.IsLiteral {
		terms := strings.FieldsFunc(word.Text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		if len(terms) > 0 {
			return terms
		}
	}
	return []string{word.Text}
}

// asTerms makes a word of each term.
func asTerms(words []outline.Word) (terms []outline.Word) {
	for _, word := range words {
		for _, term := range termsOf(word) {
			word.Text = term
			terms = append(terms, word)
		}
	}
	return terms
}

func wordsOf(pieces []outline.Piece) (words []outline.Word) {
	for _, piece := range pieces {
		words = append(words, piece.Words...)
	}
	return words
}

// termSet holds the terms of some words, and each literal whole as well.
func termSet(words []outline.Word) wordSet {
	return setOf(slices.Concat(words, asTerms(words)))
}

// telling keeps the words that say what is tested.
func telling(words []outline.Word) []outline.Word {
	return slices.DeleteFunc(slices.Clone(words), func(word outline.Word) bool { return word.IsOwn || word.IsWording })
}

// substance measures how much some assertions or cases say.
func substance(pieces []outline.Piece) (terms int) {
	for _, piece := range pieces {
		for _, word := range telling(piece.Words) {
			terms += len(termsOf(word)) * piece.Weight
		}
	}
	return terms
}

func wordsWithout(words, others []outline.Word) []outline.Word {
	return outline.Without(words, others, func(word outline.Word) string { return word.Text })
}

// spread counts the units of a file that have a term.
type spread map[string]int

func spreadOf(file *outline.Unit) spread {
	counts := spread{}
	for _, unit := range file.All() {
		for term := range termSet(unit.Words) {
			counts[term]++
		}
	}
	return counts
}

// signature is what sets some code apart from the rest of its file: its terms, of which the rare ones weigh most.
type signature struct {
	terms   []string
	weights []float64
	total   float64
}

func (s spread) signatureOf(words []outline.Word) signature {
	sign := signature{terms: slices.Sorted(maps.Keys(termSet(telling(words))))}
	for _, term := range sign.terms {
		weight := 1 / float64(max(s[term], 1))
		sign.weights = append(sign.weights, weight)
		sign.total += weight
	}
	return sign
}

// shareIn says how much of a signature is among some terms, from 0 to 1.
func (s signature) shareIn(terms wordSet) (share float64) {
	for i, term := range s.terms {
		if terms[term] {
			share += s.weights[i] / s.total
		}
	}
	return share
}

// titleOf is the words of a unit's name, however they are joined.
func titleOf(unit *outline.Unit) fingerprint {
	var spaced strings.Builder
	previous := ' '
	for _, r := range unit.Name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	title := strings.TrimPrefix(strings.TrimPrefix(spaced.String(), "test"), "should")
	return fingerprintOf([]outline.Word{{Text: title, IsLiteral: true}})
}
