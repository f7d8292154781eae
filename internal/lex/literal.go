package lex

import "strings"

// quote describes one form of string literal.
type quote struct {
	open, close string // an empty close runs to the end of the region
	multiline   bool
	raw         bool   // a backslash escapes nothing
	doubled     bool   // the closer written twice stands for itself
	greedy      bool   // quotes beyond the closer's count are content, as in """a""""
	nests       bool   // open and close are brackets that pair up inside
	code        string // opens embedded code, such as "${" or `\(`
	fields      bool   // code is a format field: it may end in ":spec", and "{{" is a brace
}

// literal reads a string whose opening delimiter is n bytes long.
func (l *lexer) literal(lang *Language, q *quote, n int) {
	start, open := l.pos, 0
	closer, opener, embed := firstByte(q.close), firstByte(q.open), firstByte(q.code)
	i := l.pos + n
	for i < len(l.src) && (q.multiline || l.src[i] != '\n') {
		switch c := l.src[i]; {
		case c != closer && c != opener && c != embed && c != '\\':
			i++
		case q.code != "" && l.hasAt(i, q.code):
			i = l.interpolation(lang, q, i)
		case c == '\\' && !q.raw:
			i = l.escapeEnd(q, i)
		case q.nests && c == opener:
			open, i = open+1, i+1
		case q.close == "" || !l.hasAt(i, q.close):
			i++
		case open > 0:
			open, i = open-1, i+1
		case q.doubled && l.at(i+1) == closer:
			i += 2
		case q.greedy:
			l.mark(String, l.skipSet(i, q.close))
			return
		default:
			l.mark(String, i+len(q.close))
			return
		}
	}
	l.mark(String, i)
	if q.close != "" {
		l.unterminated(start)
	}
}

func firstByte(s string) byte {
	if s == "" {
		return 0
	}
	return s[0]
}

// escapeEnd returns the offset after the backslash escape at i.
func (l *lexer) escapeEnd(q *quote, i int) int {
	switch {
	case l.hasAt(i+1, "\r\n"):
		return i + 3
	case q.fields && l.at(i+1) == '{':
		return i + 1
	}
	return i + 2
}

// unterminated takes back the claim that the text since start is a string.
func (l *lexer) unterminated(start int) {
	for i := start; i < l.pos; i++ {
		if l.kinds[i] == String {
			l.kinds[i] = Unknown
		}
	}
}

// interpolation reads the code that opens at i, and returns where the string
// goes on.
func (l *lexer) interpolation(lang *Language, q *quote, i int) int {
	ends := "}"
	switch {
	case q.fields && q.code == "{" && l.at(i+1) == '{':
		return i + 2
	case q.fields:
		ends = "}:"
	case strings.HasSuffix(q.code, "("):
		ends = ")"
	}
	l.mark(String, i+len(q.code))
	l.code(lang, ends)
	return min(l.pos+1, len(l.src))
}

// verbatim reads a string without escapes, from its body to the closer.
func (l *lexer) verbatim(body int, closer string) {
	if end := l.find(body, closer); end < len(l.src) {
		l.mark(String, end+len(closer))
	} else {
		l.mark(Unknown, end)
	}
}

// maxHeredocs bounds how many here-documents one line may open.
const maxHeredocs = 32

// heredoc is a here-document whose body has yet to be read.
type heredoc struct {
	tag    string
	indent string // the bytes that may precede the closing tag
	inline bool   // code may follow the closing tag on its line
	body   func() // reads a body that embeds code; nil if it is plain text
}

// openHeredoc notes a here-document whose opener ends at end.
func (l *lexer) openHeredoc(h heredoc, end int) {
	if len(l.heredocs) == maxHeredocs {
		l.mark(Unknown, len(l.src))
		return
	}
	l.heredocs = append(l.heredocs, h)
	l.mark(String, end)
}

// heredocTag reads a bare or quoted tag at i. It is empty if there is none.
func (l *lexer) heredocTag(i int) (tag string, end int) {
	q := l.at(i)
	if !oneOf(q, "'\"`") {
		end = l.wordEnd(i)
		return string(l.src[i:end]), end
	}
	end = l.skipTo(i+1, string(q)+"\n")
	if l.at(end) != q {
		return "", i
	}
	return string(l.src[i+1 : end]), end + 1
}

// heredocBodies reads the bodies that start after the newline at l.pos.
func (l *lexer) heredocBodies() {
	pending := l.heredocs
	l.heredocs = nil
	for _, h := range pending {
		l.pos = l.nextLine(l.pos)
		bodyEnd, tagEnd := l.heredocEnd(h)
		if tagEnd < 0 {
			l.mark(Unknown, len(l.src))
			return
		}
		if h.body != nil {
			l.region(bodyEnd, h.body)
		}
		l.mark(String, tagEnd)
	}
}

func (l *lexer) heredocEnd(h heredoc) (bodyEnd, tagEnd int) {
	for line := l.pos; line < len(l.src); line = l.nextLine(line) {
		i := l.skipSet(line, h.indent)
		end := i + len(h.tag)
		if l.hasAt(i, h.tag) && (l.atLineEnd(end) || h.inline && !isWord(l.at(end))) {
			return line, end
		}
	}
	return -1, -1
}

// interpolatedBody returns a reader for a here-document in which opener
// starts code.
func (l *lexer) interpolatedBody(lang *Language, opener string) func() {
	return func() { l.literal(lang, &quote{multiline: true, code: opener}, 0) }
}
