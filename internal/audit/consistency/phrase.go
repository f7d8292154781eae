package consistency

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/words"
)

// token is a word in lower case, or one of the marks , : ( and ).
type token struct{ text, stem string }

// tokens cuts at hyphens, underscores and the humps of camelCase too, so that a name matches however it is joined.
func tokens(text string) []token {
	all := make([]token, 0, len(text)/5+1)
	start, previous := -1, ' '
	end := func(i int) {
		if start < 0 {
			return
		}
		word := strings.ToLower(text[start:i])
		if word == "t" && len(all) > 0 && (strings.HasSuffix(text[:start], "n'") || strings.HasSuffix(text[:start], "n’")) {
			word = "not"
		}
		if last := len(all) - 1; word == "out" && last >= 0 && all[last].stem == "tim" {
			all, word = all[:last], "timeout"
		}
		all, start = append(all, token{word, stem(word)}), -1
	}
	for i, r := range text {
		inWord := unicode.IsLetter(r) || unicode.IsDigit(r)
		if !inWord || unicode.IsUpper(r) && unicode.IsLower(previous) {
			end(i)
		}
		switch previous = r; {
		case inWord && start < 0:
			start = i
		case r == ',' || r == ':' || r == '(' || r == ')':
			all = append(all, token{text[i : i+1], text[i : i+1]})
		case r == '=' || r == '—':
			all = append(all, token{":", ":"})
		}
	}
	end(len(text))
	return all
}

// stem drops the common English endings. It need only be the same for the forms of one word.
func stem(word string) string {
	switch n := len(word); {
	case word == "directory" || word == "directories":
		return "dir"
	case word == "maximum":
		return "max"
	case n < 4:
		return word
	case n > 4 && (strings.HasSuffix(word, "ies") || strings.HasSuffix(word, "ied")):
		return word[:n-3] + "y"
	case word[n-1] == 's' && word[n-2] != 's' && word != "status":
		word = word[:n-1]
	}
	for _, ending := range [...]string{"ing", "ed", "ion", "e"} {
		// "note" must not become "not".
		if cut, ok := strings.CutSuffix(word, ending); ok && len(cut) >= 3 {
			if word = cut; cut == "not" || cut == "non" {
				return cut + "e"
			}
			break
		}
	}
	if n := len(word); n > 3 && word[n-1] == word[n-2] && word[n-1] >= 'a' && word[n-1] <= 'z' {
		return word[:n-1]
	}
	return word
}

func stems(all []token) []string {
	list := make([]string, len(all))
	for i, t := range all {
		list[i] = t.stem
	}
	return list
}

// phrases finds any of some phrases at the cost of at most one look-up a word, which a regular expression cannot.
type phrases func() *phraseTable

type phraseTable struct {
	byFirst map[string][][]string
	// lengths has a bit for the length of each first word, by its first byte.
	lengths [256]uint16
}

func lengthBit(stem string) uint16 { return 1 << min(len(stem), 15) }

// anyOf takes phrases separated by |, and prepares them on first use.
func anyOf(list string) phrases {
	return sync.OnceValue(func() *phraseTable {
		table := &phraseTable{byFirst: map[string][][]string{}}
		for phrase := range strings.SplitSeq(list, "|") {
			if parts := stems(tokens(phrase)); len(parts) > 0 {
				table.byFirst[parts[0]] = append(table.byFirst[parts[0]], parts)
				table.lengths[parts[0][0]] |= lengthBit(parts[0])
			}
		}
		return table
	})
}

func (t *phraseTable) at(all []token) (length int) {
	if len(all) == 0 || t.lengths[all[0].stem[0]]&lengthBit(all[0].stem) == 0 {
		return 0
	}
	for _, phrase := range t.byFirst[all[0].stem] {
		if len(phrase) > length && startsWith(all, phrase) {
			length = len(phrase)
		}
	}
	return length
}

// at returns the length of the longest phrase that the tokens start with, or 0.
func (p phrases) at(all []token) int { return p().at(all) }

func startsWith(all []token, phrase []string) bool {
	return len(all) >= len(phrase) && slices.EqualFunc(all[:len(phrase)], phrase, func(t token, stem string) bool { return t.stem == stem })
}

// find returns where the first phrase starts and ends; to is 0 if there is none.
func (p phrases) find(all []token) (from, to int) {
	table := p()
	for i := range all {
		if length := table.at(all[i:]); length > 0 {
			return i, i + length
		}
	}
	return 0, 0
}

func (p phrases) in(all []token) bool {
	_, to := p.find(all)
	return to > 0
}

func (p phrases) is(all []token) bool { return len(all) > 0 && p.at(all) == len(all) }

func (p phrases) has(t token) bool { return p.at([]token{t}) > 0 }

var (
	filler = anyOf("a|an|the|and|or|of|to|in|on|at|by|for|from|with|as|via|into|per|is|are|be|been|was|were|it|its|this|that|these|those|" +
		"their|they|them|we|our|you|your|each|every|all|any|can|may|must|shall|should|will|would|has|have|do|does|when|then|given|if|so|" +
		"than|also|only|still|not|no|but|which|who|there|,|:|(|)")
	aside = words.Pattern(`\s*\([^()]*\)`)
)

// terms returns the stems that carry a text's meaning, each once, without its ids.
func terms(text string) []string {
	// Enough to know any name or criterion by, and a bound on the search for repeats.
	const most = 200
	var list []string
	for _, t := range tokens(withoutIDs(text)) {
		if len(list) == most {
			break
		}
		if (len(t.text) > 1 || isDigit(t.text[0])) && !filler.has(t) && !slices.Contains(list, t.stem) {
			list = append(list, t.stem)
		}
	}
	return list
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func withoutIDs(text string) string {
	var kept strings.Builder
	end := 0
	for _, mention := range spec.Mentions(text) {
		kept.WriteString(text[end:mention.From])
		end = mention.To
	}
	if end == 0 {
		return text
	}
	return kept.String() + text[end:]
}

func withoutAsides(text string) string {
	if !strings.Contains(text, "(") {
		return text
	}
	return strings.TrimSpace(aside().ReplaceAllString(text, ""))
}

// shortName cuts a title before its explanation.
func shortName(title string) string {
	title = withoutAsides(title)
	for _, mark := range [...]string{" — ", " – ", " - ", ": ", ". ", "; "} {
		title, _, _ = strings.Cut(title, mark)
	}
	return strings.Trim(title, " .:")
}

// shared counts the terms of a that b has too.
func shared(a, b []string) (count int) {
	for _, term := range a {
		if slices.Contains(b, term) {
			count++
		}
	}
	return count
}

// bag is the same for the same terms in any order.
func bag(list []string) string { return strings.Join(slices.Sorted(slices.Values(list)), " ") }

func quote(text string) string { return `"` + strings.TrimRight(text, ".;: ") + `"` }
