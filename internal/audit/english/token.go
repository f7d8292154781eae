// Package english cuts the audit's prose into words, and knows their stems, units and numbers.
package english

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Token is a word, a name or a sign.
type Token struct {
	Text, Lower, Stem string
	// Apart is set after punctuation.
	Apart bool
}

// Tokens cuts a text for comparing claims, and reuses a buffer. Names stay whole,
// and no sign but punctuation is dropped, since any may carry meaning.
func Tokens(text string, buffer []Token) []Token {
	tokens, apart := buffer[:0], false
	if buffer == nil {
		tokens = make([]Token, 0, strings.Count(text, " ")+2)
	}
	add := func(word string) {
		lower := strings.ToLower(word)
		if last := len(tokens) - 1; lower == "out" && last >= 0 && tokens[last].Stem == "tim" && !apart {
			tokens[last].Text += " " + word
			tokens[last].Lower, tokens[last].Stem = "timeout", "timeout"
			return
		}
		tokens = append(tokens, Token{word, lower, Stem(lower), apart})
		apart = false
	}
	var size int
	for at := 0; at < len(text); at += size {
		size = nameLength(text, at)
		if size > 0 {
			splitWord(text[at:at+size], add)
			continue
		}
		_, size = utf8.DecodeRuneInString(text[at:])
		switch sign := text[at : at+size]; {
		case sign == " " || strings.ContainsAny(sign, "\"“”'‘’`\t\n"):
		case strings.ContainsAny(sign, ",;:.()[]—–-|?·。、，：") || sign == "!" && !wordyAt(text, at+1):
			apart = true
		default:
			add(sign)
		}
	}
	return tokens
}

// Terms returns the stems of a text's words, in order and without fillers.
func Terms(text string) (terms []string) {
	var buffer [32]Token
	for _, token := range Tokens(text, buffer[:]) {
		if wordyAt(token.Text, 0) && !IsFiller(token.Lower) || len(token.Text) > 2 && token.Text[0] == '-' {
			terms = append(terms, token.Stem)
		}
	}
	return terms
}

// Parts is like [Tokens], but also cuts names at their signs and humps, so that a name matches however it is joined.
func Parts(text string) []Token {
	var spaced strings.Builder
	previous := ' '
	for _, r := range text {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		previous = r
		if strings.ContainsRune("_/.-@", r) {
			r = ' '
		}
		spaced.WriteRune(r)
	}
	return Tokens(spaced.String(), nil)
}

// Sentences cuts a plain text after each full stop that a capital follows.
func Sentences(text string) (all []string) {
	start := 0
	for i := 1; i+2 < len(text); i++ {
		if text[i+1] != ' ' || text[i] != '.' && text[i] != '!' && text[i] != '?' {
			continue
		}
		next, _ := utf8.DecodeRuneInString(text[i+2:])
		if unicode.IsUpper(next) && !EndsIn(text[:i], "e.g", "i.e", " vs") {
			all, start = append(all, text[start:i+1]), i+2
		}
	}
	return append(all, text[start:])
}

// nameLength keeps together what has no space in it: a path, a flag, a version, a range, 1,000, can't and <=.
func nameLength(text string, at int) int {
	rest := text[at:]
	if rest[0] == ' ' {
		return 0
	}
	first, i := utf8.DecodeRuneInString(rest)
	opens := (at == 0 || text[at-1] == ' ' || text[at-1] == '(') && strings.ContainsRune("/.-#", first)
	switch {
	case IsWordRune(first), opens && (wordyAt(rest, 1) || strings.HasPrefix(rest, "--") && wordyAt(rest, 2)):
		return wordEnd(rest, i)
	case slices.Contains([]string{"<=", ">=", "->", "=>", "!="}, rest[:min(len(rest), 2)]):
		return 2
	}
	return 0
}

func wordEnd(text string, i int) int {
	for i < len(text) {
		r, size := utf8.DecodeRuneInString(text[i:])
		switch {
		case IsWordRune(r):
		case strings.ContainsRune("./-–'’@:", r) && wordyAt(text, i+size):
		case strings.ContainsRune("/-–'’@:", r) && strings.HasPrefix(text[i+size:], "/"):
		case r == '-' && i == 1:
		case r == ',' && IsDigit(text[i-1]) && i+1 < len(text) && IsDigit(text[i+1]):
		default:
			return i
		}
		i += size
	}
	return i
}

// splitWord takes apart "read-only", "30-day", "200ms", "req/s" and "isn't", and leaves names whole.
func splitWord(word string, add func(string)) {
	if IsLetters(word) {
		add(word)
		return
	}
	word = strings.ReplaceAll(word, "’", "'")
	number := word[:len(word)-len(strings.TrimLeft(word, "0123456789.,"))]
	rest := strings.TrimPrefix(word[len(number):], "-")
	isUnitOrNoun := IsUnit(rest) || rest == "k" || rest != "" && word[len(number)] == '-' && IsLetters(rest)
	counted, period, rate := strings.Cut(word, "/")
	switch lower := strings.ToLower(word); {
	case lower == "can't":
		add("cannot")
	case lower == "won't":
		add("will")
		add("not")
	case strings.HasSuffix(lower, "n't") && len(word) > 3:
		add(word[:len(word)-3])
		add("not")
	case strings.HasSuffix(lower, "'s") && len(word) > 2:
		add(word[:len(word)-2])
	case rate && counted != "" && IsPeriod(period):
		splitWord(counted, add)
		add("per")
		add(period)
	case number != "" && IsDigit(number[0]) && isUnitOrNoun:
		add(number)
		add(rest)
	case word[0] != '-' && IsLetters(strings.ReplaceAll(word, "-", "")):
		for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return r == '-' }) {
			add(part)
		}
	default:
		add(word)
	}
}

// IsLetters reports whether a word has nothing but letters.
func IsLetters(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) })
}

// IsWordRune reports whether a character can stand anywhere in a word.
func IsWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z' || IsDigit(byte(r)) || r == '_'
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

func wordyAt(text string, i int) bool {
	r, _ := utf8.DecodeRuneInString(text[min(i, len(text)):])
	return IsWordRune(r)
}

// IsDigit reports whether a byte is an ASCII digit.
func IsDigit(c byte) bool { return '0' <= c && c <= '9' }
