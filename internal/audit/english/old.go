package english

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// scan is the tokenizer. It yields each word and each other sign with its offset.
// wordLength says how long the word at an offset is, or 0 if none starts there.
func scan(text string, wordLength func(text string, at int) int, yield func(at int, piece string, isWord bool)) {
	for at := 0; at < len(text); {
		if text[at] == ' ' {
			at++
			continue
		}
		size := wordLength(text, at)
		isWord := size > 0
		if !isWord {
			_, size = utf8.DecodeRuneInString(text[at:])
		}
		yield(at, text[at:at+size], isWord)
		at += size
	}
}

// Word is a word in lower case, or one of the marks , : ( and ).
type Word struct{ Text, Stem string }

// Words cuts a text for searching. It cuts at hyphens, underscores and the humps
// of camelCase too, so that a name matches however it is joined.
func Words(text string) []Word {
	all := make([]Word, 0, len(text)/5+1)
	scan(text, partLength, func(at int, piece string, isWord bool) {
		switch {
		case piece == "," || piece == ":" || piece == "(" || piece == ")":
			all = append(all, Word{piece, piece})
		case piece == "=" || piece == "—":
			all = append(all, Word{":", ":"})
		case isWord:
			word, last := strings.ToLower(piece), len(all)-1
			if word == "t" && (strings.HasSuffix(text[:at], "n'") || strings.HasSuffix(text[:at], "n’")) {
				word = "not"
			} else if word == "out" && last >= 0 && all[last].Stem == "tim" {
				all, word = all[:last], "timeout"
			}
			all = append(all, Word{word, Stem(word)})
		}
	})
	return all
}

// partLength ends a word at any sign, and at a hump.
func partLength(text string, at int) int {
	previous := ' '
	for i, r := range text[at:] {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) || unicode.IsUpper(r) && unicode.IsLower(previous) {
			return i
		}
		previous = r
	}
	return len(text) - at
}

// Stems returns the stem of each word.
func Stems(all []Word) []string {
	list := make([]string, len(all))
	for i, t := range all {
		list[i] = t.Stem
	}
	return list
}

// Phrases finds any of some phrases at the cost of at most one look-up a word, which a regular expression cannot.
type Phrases func() *phraseTable

type phraseTable struct {
	byFirst map[string][][]string
	// lengths has a bit for the length of each first word, by its first byte.
	lengths [256]uint16
}

func lengthBit(stem string) uint16 { return 1 << min(len(stem), 15) }

// AnyOf takes phrases separated by |, and prepares them on first use.
func AnyOf(list string) Phrases {
	return sync.OnceValue(func() *phraseTable {
		table := &phraseTable{byFirst: map[string][][]string{}}
		for phrase := range strings.SplitSeq(list, "|") {
			if parts := Stems(Words(phrase)); len(parts) > 0 {
				table.byFirst[parts[0]] = append(table.byFirst[parts[0]], parts)
				table.lengths[parts[0][0]] |= lengthBit(parts[0])
			}
		}
		return table
	})
}

func (t *phraseTable) at(all []Word) (length int) {
	if len(all) == 0 || t.lengths[all[0].Stem[0]]&lengthBit(all[0].Stem) == 0 {
		return 0
	}
	for _, phrase := range t.byFirst[all[0].Stem] {
		if len(phrase) > length && StartsWith(all, phrase) {
			length = len(phrase)
		}
	}
	return length
}

// At returns the length of the longest phrase that the tokens start with, or 0.
func (p Phrases) At(all []Word) int { return p().at(all) }

// StartsWith reports whether the first words have the stems of a phrase.
func StartsWith(all []Word, phrase []string) bool {
	hasStem := func(t Word, stem string) bool { return t.Stem == stem }
	return len(all) >= len(phrase) && slices.EqualFunc(all[:len(phrase)], phrase, hasStem)
}

// Find returns where the first phrase starts and ends; to is 0 if there is none.
func (p Phrases) Find(all []Word) (from, to int) {
	table := p()
	for i := range all {
		if length := table.at(all[i:]); length > 0 {
			return i, i + length
		}
	}
	return 0, 0
}

// In reports whether a phrase stands anywhere in the words.
func (p Phrases) In(all []Word) bool {
	_, to := p.Find(all)
	return to > 0
}

// Is reports whether the words are one phrase and nothing more.
func (p Phrases) Is(all []Word) bool { return len(all) > 0 && p.At(all) == len(all) }

// HasStem is like Has, for a word of which only the stem is known.
func (p Phrases) HasStem(stem string) bool { return p.Has(Word{Stem: stem}) }

// Has reports whether a word is a phrase by itself.
func (p Phrases) Has(t Word) bool { return p.At([]Word{t}) > 0 }
