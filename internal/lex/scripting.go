package lex

import (
	"bytes"
	"strings"
)

// python reads every string, since its prefix decides whether it holds code.
// Even in a raw string a backslash keeps the next quote from closing it.
func python(l *lexer, lang *Language) bool {
	delimiter := `"""`
	if l.src[l.pos] == '\'' {
		delimiter = "'''"
	}
	q := quote{close: delimiter, multiline: true}
	if !l.has(delimiter) {
		q = quote{close: delimiter[:1]}
	}
	if prefix := l.wordBefore(l.pos); len(prefix) > 0 && Listed(bytes.ToLower(prefix), "f fr rf t tr rt") {
		q.code, q.fields = "{", true
	}
	l.literal(lang, &q, len(q.close))
	return true
}

// elixir reads sigils, and characters such as ?" and ?#.
func elixir(l *lexer, lang *Language) bool {
	if l.src[l.pos] == '?' {
		return !isWord(l.at(l.pos-1)) && l.character()
	}
	i := l.wordEnd(l.pos + 1)
	if !isLetter(l.at(l.pos+1)) || !oneOf(l.at(i), `/|"'([{<`) {
		return false
	}
	q := quote{close: string(closerOf(l.src[i])), multiline: true}
	if l.hasAt(i, `"""`) || l.hasAt(i, "'''") {
		q.close = string(l.src[i : i+3])
	}
	if l.src[l.pos+1] >= 'a' {
		q.code = "#{"
	}
	l.literal(lang, &q, i-l.pos+len(q.close))
	return true
}

// character reads a "?" and the punctuation or escape that it quotes.
func (l *lexer) character() bool {
	switch c := l.at(l.pos + 1); {
	case c == '\\' && !l.atLineEnd(l.pos+2):
		l.mark(String, l.pos+3)
	case c == 0 || isSpace(c) || isWord(c):
		return false
	default:
		l.mark(String, l.pos+2)
	}
	return true
}

// lua reads long brackets, [==[ … ]==], which after "--" are a comment.
func lua(l *lexer, _ *Language) bool {
	i := l.pos
	if l.has("--") {
		i += 2
	}
	if l.at(i) != '[' {
		return false
	}
	level := l.skipSet(i+1, "=") - i - 1
	body := i + level + 2
	if l.at(body-1) != '[' {
		return false
	}
	closer := "]" + strings.Repeat("=", level) + "]"
	if i > l.pos {
		l.mark(Comment, l.find(body, closer)+len(closer))
	} else {
		l.verbatim(body, closer)
	}
	return true
}

// sql reads what differs between dialects, without being told the dialect.
func sql(l *lexer, lang *Language) bool {
	switch l.src[l.pos] {
	case '$':
		return l.dollarQuote(lang)
	case '#':
		// MySQL's comment, but not a temporary table or an operator.
		next := l.at(l.pos + 1)
		p := l.pos - l.runBefore(" \t")
		if (isSpace(next) || next == '#') && (l.atLineStart(p) || oneOf(l.at(p-1), ",;")) {
			l.lineComment()
			return true
		}
		return false
	}
	escapes := Listed(l.wordBefore(l.pos), "E e")
	for i := l.pos + 1; i < len(l.src); i++ {
		switch l.src[i] {
		case '\'':
			l.mark(String, i+1)
			return true
		case '\\':
			// MySQL escapes a quote with this; standard SQL does not, and
			// then what follows is what may follow a string.
			if escapes || l.at(i+1) != '\'' || !l.atLineEnd(i+2) && !oneOf(l.at(i+2), " ,);|") {
				i++
			}
		}
	}
	l.mark(Unknown, len(l.src))
	return true
}

// dollarQuote reads PostgreSQL's $tag$ … $tag$. A function's body is code.
func (l *lexer) dollarQuote(lang *Language) bool {
	body := l.wordEnd(l.pos+1) + 1
	if l.at(body-1) != '$' || isWord(l.at(l.pos-1)) || isDigit(l.at(l.pos+1)) || body-l.pos > maxWord {
		return false
	}
	tag := string(l.src[l.pos:body])
	switch keyword := bytes.ToLower(l.wordBefore(l.previous(l.pos) + 1)); {
	case Listed(keyword, "delimiter end") || l.at(l.previous(l.pos)) == ';':
		l.pos = body // MySQL's statement delimiter
	case Listed(keyword, "as do plpgsql"):
		l.pos = body
		l.embed(lang, l.find(body, tag))
		l.skip(len(tag))
	default:
		l.verbatim(body, tag)
	}
	return true
}

// cssURL reads url(…), where "//" and quotes are part of the address, and
// steps over an escaped character in a selector.
func cssURL(l *lexer, _ *Language) bool {
	if l.src[l.pos] == '\\' {
		l.skip(2)
		return true
	}
	if !l.hasFoldAt(l.pos-3, "url") || oneOf(l.at(l.skipSet(l.pos+1, " \t\r\n")), `"'$@`) {
		return false
	}
	l.skip(1)
	l.mark(String, l.skipTo(l.pos, ")\r\n"))
	return true
}
