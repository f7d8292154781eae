package scan

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/preflight/preflight/internal/lex"
)

// Without a colon, a comment that opens with the word in lower case may be a
// note, a sentence about a to-do list, or Spanish or Portuguese for "all".
const (
	// nounUses follow the word when it names a thing.
	nounUses = "is are was has holds represents contains stores returns defines describes " +
		"list lists item items app application model models entry entries comment comments marker markers " +
		"component service controller struct class type api routes schema id title state store"
	// iberianWords are common in Spanish or Portuguese, and are not English.
	iberianWords = "el la lo los las un una que de del en es esto este esta eso ese aquello aquel y por para con " +
		"se su sus bien listo mundo funciona correcto tipo junto menos queda va sale ha debe puede " +
		"um uma da dos das em isso isto esse essa aquele com bem certo pronto deve pode ao seu " +
		"arquivo archivo usuario dia processo proceso valor objeto elemento"
	// iberianArticles make even capitals a sentence when they come next.
	iberianArticles = "EL LO O ESTO ESTE ESO ESSE ISSO AQUELLO BIEN"
	iberianLetters  = "áéíóúñãõçâêô¿¡"
)

// isBareNote judges a word that opens a comment with no colon after it.
func (s *source) isBareNote(start, end int) bool {
	rest := s.restOfLine(end)
	for n := range len(rest) {
		if s.kind(end+n) != s.kind(start) {
			rest = rest[:n]
			break
		}
	}
	word := strings.ToLower(string(s.text[start:end]))
	note := strings.TrimLeft(rest, " \t")
	if strings.Trim(note, " \t*/->}#!?.") == "" {
		return !s.wrapsOnto(start) && !s.namedBelow(start, end)
	}
	first, _ := utf8.DecodeRuneInString(note)
	if first >= utf8.RuneSelf && !joins(first) && unicode.IsLetter(first) {
		return true // a note in a script that needs no space
	}
	if note == rest && !strings.HasPrefix(rest, ", ") && !strings.HasPrefix(rest, "! ") || oneOf(note[0], "=:.&|+<{[") {
		return false // commented-out code
	}
	words := strings.FieldsFunc(strings.ToLower(note), func(r rune) bool { return !joins(r) })
	mayBeAWord := word == "todo" && len(words) > 0
	if mayBeAWord && (lex.Listed(words[0], nounUses) || isIberian(note, words) || s.wrapsOnto(start)) {
		return false
	}
	return !s.namedBelow(start, end)
}

func isIberian(note string, words []string) bool {
	if lex.Listed(words[0], "o ok") || strings.ContainsAny(strings.ToLower(note), iberianLetters) {
		return true
	}
	// One stray match further on may be a variable's name, such as el or y.
	score := 0
	for i, word := range words {
		if lex.Listed(word, iberianWords) {
			score++
			if i == 0 || len(word) > 3 {
				score++
			}
		}
	}
	return score >= 2
}

// isShoutedTodo reports whether the word is Spanish or Portuguese in capitals.
func (s *source) isShoutedTodo(start, end int) bool {
	next := s.wordAt(end + 1)
	return s.has(start, "TODO ") && lex.Listed(next, iberianArticles) && !oneOf(s.at(end+1+len(next)), "(-_")
}

// wrapsOnto reports whether the word opens its line only because a sentence
// in the comment above was wrapped there: that line ends in a word that
// cannot end a sentence, or is Spanish or Portuguese.
func (s *source) wrapsOnto(start int) bool {
	if !s.continuesSentence(start) {
		return false
	}
	lines := strings.Split(strings.ToLower(string(s.text[max(0, start-maxContext):start])), "\n")
	if strings.Trim(lines[len(lines)-1], decoration) != "" {
		return false
	}
	above := lines[len(lines)-2]
	words := strings.FieldsFunc(above, func(r rune) bool { return !joins(r) })
	const unfinished = "a an the each every this that new of to its one"
	return len(words) > 0 && (isIberian(above, words) || lex.Listed(words[len(words)-1], unfinished))
}

// namedBelow reports whether the next code declares the very word, as under
// a Go doc comment, which opens with the name that it describes.
func (s *source) namedBelow(start, end int) bool {
	limit := min(end+2*maxContext, len(s.text))
	i := end
	for i < limit && (s.kind(i) == lex.Comment || oneOf(s.text[i], " \t\r\n")) {
		i++
	}
	if i == limit {
		return false
	}
	words := strings.FieldsFunc(s.restOfLine(i), func(r rune) bool { return !joins(r) })
	name := string(s.text[start:end])
	for n, word := range words {
		if word == name {
			const keywords = "type func var class struct interface enum model"
			return n == 0 && s.speaks("go") || n > 0 && lex.Listed(words[n-1], keywords)
		}
	}
	return false
}
