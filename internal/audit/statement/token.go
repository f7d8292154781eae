package statement

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type token struct {
	text, lower string
	apart       bool
}

func isWordy(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || r == '_'
}
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func wordyAt(text string, i int) bool {
	r, _ := utf8.DecodeRuneInString(text[min(i, len(text)):])
	return isWordy(r)
}

// tokenize cuts a text into words, names and signs. No sign but punctuation is dropped, since any may carry meaning.
func tokenize(text string, room []token) []token {
	tokens, apart := room[:0], false
	add := func(word string) {
		tokens, apart = append(tokens, token{word, strings.ToLower(word), apart}), false
	}
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		starts := i == 0 || text[i-1] == ' ' || text[i-1] == '('
		switch rest := text[i:]; {
		case r == ' ' || !isWordy(r) && strings.ContainsRune("\"“”'‘’`\ufe0f", r):
		case isWordy(r) || starts && strings.ContainsRune("/.-#", r) && (wordyAt(text, i+1) || strings.HasPrefix(rest, "--") && wordyAt(text, i+2)):
			size = wordEnd(rest, size)
			splitWord(rest[:size], add)
		case len(rest) > 1 && among(rest[:2], "<= >= -> => !="):
			size = 2
			add(rest[:2])
		case strings.ContainsRune(",;:.()[]—–-|?·。、，：", r) || r == '!' && !wordyAt(text, i+1):
			apart = true
		default:
			add(rest[:size])
		}
		i += size
	}
	return tokens
}

// wordEnd keeps together what has no space in it: a path, a version, a range, 1,000 and can't.
func wordEnd(text string, i int) int {
	for i < len(text) {
		r, size := utf8.DecodeRuneInString(text[i:])
		switch {
		case isWordy(r):
		case strings.ContainsRune("./-–'’@:", r) && (wordyAt(text, i+size) || r != '.' && strings.HasPrefix(text[i+size:], "/")):
		case r == '-' && i == 1:
		case r == ',' && isDigit(text[i-1]) && i+1 < len(text) && isDigit(text[i+1]):
		default:
			return i
		}
		i += size
	}
	return i
}

// splitWord takes apart "read-only", "30-day", "200ms", "req/s" and "isn't", and leaves names whole.
func splitWord(word string, add func(string)) {
	if isLetters(word) {
		add(word)
		return
	}
	word = strings.ReplaceAll(word, "’", "'")
	number := word[:len(word)-len(strings.TrimLeft(word, "0123456789.,"))]
	rest := strings.TrimPrefix(word[len(number):], "-")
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
	case rate && counted != "" && isPeriod(period):
		splitWord(counted, add)
		add("per")
		add(period)
	case number != "" && isDigit(number[0]) && (isUnit(rest) || rest == "k" || rest != "" && word[len(number)] == '-' && isLetters(rest)):
		add(number)
		add(rest)
	case word[0] != '-' && isLetters(strings.ReplaceAll(word, "-", "")):
		for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return r == '-' }) {
			add(part)
		}
	default:
		add(word)
	}
}

func isLetters(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) })
}

// among reports whether a word is one of those in a list that spaces divide.
func among(word, list string) bool {
	for candidate := range strings.SplitSeq(list, " ") {
		if candidate == word {
			return true
		}
	}
	return false
}
