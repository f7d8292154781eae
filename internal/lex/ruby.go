package lex

import "strings"

// ruby reads the literals whose first byte is also an operator, and the parts
// of a file that are not code.
func ruby(l *lexer, lang *Language) bool {
	switch l.src[l.pos] {
	case '$':
		l.skip(2) // $" and $' are variables
		return true
	case '`':
		if !l.namesMethod() {
			return false
		}
		l.skip(1)
		return true
	case '=':
		return l.rubyBlockComment()
	case '_':
		if !l.atLineStart(l.pos) || !l.has("__END__") || !l.atLineEnd(l.pos+len("__END__")) {
			return false
		}
		l.mark(Text, len(l.src))
		return true
	case '?':
		return !isWord(l.at(l.pos-1)) && l.rubyExpectsValue() && l.character()
	case '<':
		return l.rubyHeredoc(lang)
	case '%':
		return l.percentLiteral(lang)
	}
	if !l.rubyExpectsValue() {
		return false
	}
	l.literal(lang, &quote{close: "/", multiline: true, code: "#{"}, 1)
	return true
}

// namesMethod reports whether an operator here is a method's name.
func (l *lexer) namesMethod() bool {
	before := l.at(l.pos - 1)
	if before == ':' {
		return !isWord(l.at(l.pos-2)) && !oneOf(l.at(l.pos-2), `"'`)
	}
	return before == '.' && l.at(l.pos-2) != '.' || before == ' ' && Listed(l.wordBefore(l.pos-1), "def")
}

// rubyExpectsValue reports whether an expression can start here.
func (l *lexer) rubyExpectsValue() bool {
	p := l.pos - 1
	for l.at(p) == ' ' || l.at(p) == '\t' {
		p--
	}
	c := l.at(p)
	switch {
	case p < 0 || c == '\n' || l.kinds[p] == Text:
		return true
	case l.kinds[p] != Code:
		return c == '{' && l.at(p-1) == '#'
	case l.namesMethod() || l.at(p-1) == '$' && !isWord(c):
		return false
	case oneOf(c, "?!") && isWord(l.at(p-1)):
		p--
	case !isWord(c):
		return !oneOf(c, ")]}")
	}
	word := l.wordBefore(p + 1)
	sigil := l.at(p - len(word))
	const keywords = "if elsif unless while until when in and or not then else do case return yield"
	if !oneOf(sigil, ".@$:") && Listed(word, keywords) {
		return true
	}
	// As Ruby does, take "puts /x/" for an argument and "a / b" for a division.
	next := l.at(l.pos + 1)
	return isSpace(l.at(l.pos-1)) && !isSpace(next) && next != '=' &&
		!isDigit(word[0]) && !oneOf(sigil, "@$") && !Listed(word, "end self class")
}

func (l *lexer) rubyBlockComment() bool {
	if !l.atLineStart(l.pos) || !l.has("=begin") || isWord(l.at(l.pos+len("=begin"))) {
		return false
	}
	l.mark(Comment, l.lineEnd(l.find(l.pos, "\n=end")+1))
	return true
}

func (l *lexer) rubyHeredoc(lang *Language) bool {
	if !l.has("<<") {
		return false
	}
	i, h := l.pos+2, heredoc{}
	if oneOf(l.at(i), "~-") {
		i, h.indent = i+1, " \t"
	}
	tag, end := l.heredocTag(i)
	// In "list <<item" a lower-case word is far more often a variable.
	appends := h.indent == "" && isWord(l.at(i)) && strings.ToUpper(tag) != tag && isWord(l.at(l.previous(l.pos)))
	if tag == "" || isDigit(l.at(i)) || appends || !l.rubyExpectsValue() {
		l.skip(2)
		return true
	}
	h.tag = tag
	if l.at(i) != '\'' {
		h.body = l.interpolatedBody(lang, "#{")
	}
	l.openHeredoc(h, end)
	return true
}

// percentLiteral reads %w(…), %r{…}, %q|…| and their kin.
func (l *lexer) percentLiteral(lang *Language) bool {
	i, q := l.pos+1, quote{multiline: true, code: "#{"}
	if oneOf(l.at(i), "qwis") {
		q.code = ""
	}
	if oneOf(l.at(i), "qwisQWIrx") {
		i++
	}
	open := l.at(i)
	if open == 0 || isWord(open) || isSpace(open) || !l.rubyExpectsValue() {
		return false
	}
	q.open, q.close, q.nests = string(open), string(closerOf(open)), closerOf(open) != open
	l.literal(lang, &q, i+1-l.pos)
	return true
}
