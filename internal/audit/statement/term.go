package statement

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/preflight/preflight/internal/audit/spec"
)

// term is a word, a name or a quantity, in the form in which it is compared.
type term struct {
	key string
	// word is how it was written.
	word  string
	class class
	// link is the kind of preposition before it.
	link link
	// unit is set for a quantity that has one, and bound for one that is a limit.
	unit  dimension
	bound bounds
	form  inflection
	// apart is set after punctuation, and determined after an article or a pronoun.
	apart, determined bool
	// framing is set for the words of a label or a header, which are no part of the sentence.
	framing bool
}

func (t *term) is(c class) bool { return t.class&c != 0 }

// telling reports whether a term says what a text is about.
func (t *term) telling() bool { return !t.is(helper | light | operator | aspect | figure) }

func classes(terms []term) (all class) {
	for i := range terms {
		all |= terms[i].class
	}
	return all
}

func count(terms []term, c class) (n int) {
	for i := range terms {
		if terms[i].is(c) {
			n++
		}
	}
	return n
}

func has(terms []term, key string) bool {
	for i := range terms {
		if terms[i].key == key {
			return true
		}
	}
	return false
}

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
		case len(rest) > 1 && strings.Contains(" <= >= -> => != ", " "+rest[:2]+" "):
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

var tokenRoom = sync.Pool{New: func() any { return new([]token) }}

// read turns a plain text into terms.
func read(text string) []term {
	room := tokenRoom.Get().(*[]token)
	defer tokenRoom.Put(room)
	tokens := tokenize(text, *room)
	*room = tokens
	terms := make([]term, 0, len(tokens))
	var next term
	add := func(t term) {
		t.link, t.apart, t.determined = next.link, next.apart, next.determined
		terms, next = append(terms, t), term{}
	}
	for i := 0; i < len(tokens); {
		t := tokens[i]
		next.apart = next.apart || t.apart
		if amount, n := quantity(tokens[i:]); n > 0 {
			add(amount)
			i += n
			continue
		}
		keys, n := idiom(tokens[i:])
		switch link := readLink(t.lower); {
		case n > 0 && !isName(tokens, i):
			next.determined = next.determined || keys == ""
			for key := range strings.FieldsSeq(keys) {
				add(idiomTerm(key, tokens[i:i+n]))
			}
			i += n - 1
		case link != noLink && i+1 < len(tokens) && !tokens[i+1].apart && next.link == noLink:
			next.link = link
		default:
			add(wordTerm(t))
		}
		i++
	}
	return terms
}

// isName tells the A of "plan A" and of "A calls B" from the article.
func isName(tokens []token, i int) bool {
	if tokens[i].text != "A" {
		return tokens[i].text == "IT" || tokens[i].text == "May" && i > 0
	}
	if i > 0 && !tokens[i].apart || i+1 == len(tokens) {
		return true
	}
	following := tokens[i+1].lower
	_, form := stem(following)
	keys, known := idioms()[following]
	return form == endsInS || isOperator(following) || known && keys != unfinished
}

// idiom finds the longest idiom that the tokens start with.
func idiom(tokens []token) (keys string, n int) {
	phrase := tokens[0].lower
	for i := 1; ; i++ {
		found, known := idioms()[phrase]
		if known && found != unfinished {
			keys, n = found, i
		}
		if !known || i == len(tokens) || tokens[i].apart {
			return keys, n
		}
		phrase += " " + tokens[i].lower
	}
}

func idiomTerm(key string, tokens []token) term {
	t := term{key: key, word: tokens[0].text, class: operator}
	for _, more := range tokens[1:] {
		t.word += " " + more.text
	}
	switch key {
	case "be", "do":
		t.class = helper
	case "must":
		t.class = helper | firm
	case can, should, past:
		t.class |= helper
	case "login", "logout", "timeout", "default":
		t.class = lexicon()[key] | verb
	}
	return t
}

func wordTerm(from token) term {
	t := term{key: from.lower, word: from.text}
	switch word := from.text; {
	case isOperator(from.lower):
		t.class = operator | lexicon()[trimE(from.lower)]
	case !isLetters(word):
		switch {
		case word[0] == '#' && len(word) > 1 || isReference(word):
			t.class = reference
		case !strings.ContainsFunc(word, isWordy):
			t.class = operator
		case strings.ContainsAny(word, "_/.") || word[0] == '-':
			t.key, t.class = word, code
		default:
			t.class = lexicon()[t.key]
		}
	case len(word) > 1 && word == strings.ToUpper(word):
		// The last letter of HTTPS is no ending.
		t.key = trimE(t.key)
		if same, ok := variants()[t.key]; ok {
			t.key = same
		}
		t.class = lexicon()[t.key]
	case len(word) > 2 && word[len(word)-1] == 's' && word[:len(word)-1] == strings.ToUpper(word[:len(word)-1]):
		t.key, t.form = trimE(t.key[:len(t.key)-1]), endsInS
		t.class = lexicon()[t.key]
	default:
		t.key, t.form = stem(from.lower)
		if t.class = lexicon()[t.key]; strings.HasPrefix(from.lower, "remov") {
			t.class |= change
		} else if from.lower == "documented" || from.lower == "filed" || from.lower == "deferred" {
			t.class |= paperwork
		}
	}
	return t
}

// isReference is true of an id, and of a letter with three digits or more, such as T012.
func isReference(word string) bool {
	if word[0] < 'A' || word[0] > 'Z' {
		return false
	}
	if len(word) > 3 && strings.Trim(word[1:], "0123456789") == "" {
		return true
	}
	mentions := spec.Mentions(word)
	return len(mentions) > 0 && mentions[0].From == 0
}
