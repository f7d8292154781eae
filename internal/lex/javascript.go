package lex

// javascript reads regular expressions and JSX. Both start with what is an
// operator when it follows a value.
func javascript(l *lexer, lang *Language) bool {
	next := l.at(l.pos + 1)
	if l.src[l.pos] == '<' {
		return (isWord(next) || next == '>' || next == '$') && l.expectsValue() && l.tryJSX(lang)
	}
	if next == '/' || next == '*' || !l.expectsValue() {
		return false
	}
	end, closed := l.regexpEnd()
	if closed {
		l.mark(String, end)
	} else {
		l.mark(Unknown, end)
	}
	return true
}

// expectsValue reports whether an expression can start here.
func (l *lexer) expectsValue() bool {
	p := l.previous(l.pos)
	if p < 0 || l.kinds[p] == Text {
		return true
	}
	switch c := l.src[p]; {
	case l.kinds[p] != Code:
		return c == '{' // "${", or the end of a literal
	case isWord(c):
		word := l.wordBefore(p + 1)
		return !oneOf(l.at(p-len(word)), ".$#") &&
			Listed(word, "return typeof case default in of do else void yield await throw delete instanceof")
	case c == ')':
		return l.closesCondition(p)
	case c == '+' || c == '-':
		return l.at(p-1) != c
	case c == '!':
		// Directly after a value, this is TypeScript's non-null assertion.
		return !isWord(l.at(p-1)) && !oneOf(l.at(p-1), ")]") || l.hasAt(p-6, "return")
	default:
		return !oneOf(c, "]<$")
	}
}

// closesCondition reports whether the parenthesis at p ends "if (…)" or the
// like, after which a statement starts.
func (l *lexer) closesCondition(p int) bool {
	for open := 0; p >= 0 && l.budget > 0; p-- {
		l.budget--
		switch {
		case l.kinds[p] != Code:
		case l.src[p] == ')':
			open++
		case l.src[p] == '(':
			open--
			if open == 0 {
				return Listed(l.wordBefore(l.previous(p)+1), "if while for with")
			}
		}
	}
	return false
}

// regexpEnd returns the end of the /…/ that starts here, or of its line.
func (l *lexer) regexpEnd() (end int, closed bool) {
	inClass := false
	for end = l.pos + 1; !l.atLineEnd(end); end++ {
		switch c := l.src[end]; {
		case c == '\\' && !l.atLineEnd(end+1):
			end++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			return end + 1, true
		}
	}
	return end, false
}

// tryJSX reads an element, or backs out of what proves to be something else,
// such as the type parameters in "<T,>(x: T) => x".
func (l *lexer) tryJSX(lang *Language) bool {
	start := l.pos
	if l.jsxElement(lang) {
		return true
	}
	l.budget -= l.pos - start
	if l.budget < 0 {
		l.pos = start
		l.mark(Unknown, len(l.src))
		return true
	}
	clear(l.kinds[start:l.pos])
	l.pos = start
	return false
}

func (l *lexer) jsxElement(lang *Language) bool {
	for open := 0; l.pos < len(l.src); {
		switch l.src[l.pos] {
		case '<':
			closing := l.at(l.pos+1) == '/'
			if !l.jsxTag(lang) {
				return false
			}
			if closing {
				open--
			} else if l.src[l.pos-2] != '/' || l.kinds[l.pos-2] != Text {
				open++
			}
			if open <= 0 {
				return true
			}
		case '{':
			l.braces(lang)
		case '}':
			return false
		default:
			l.mark(Text, l.skipTo(l.pos, "<{}"))
		}
	}
	return false
}

// jsxTag reads from "<" to ">", and reports whether that was a tag.
func (l *lexer) jsxTag(lang *Language) bool {
	l.mark(Text, l.pos+1)
	for typeArguments := 0; l.pos < len(l.src); {
		switch c := l.src[l.pos]; {
		case c == '/' && l.comment(lang):
		case c == '{':
			l.braces(lang)
		case c == '"' || c == '\'':
			l.verbatim(l.pos+1, string(c))
		case c == '<':
			typeArguments++
			l.mark(Text, l.pos+1)
		case c == '>':
			l.mark(Text, l.pos+1)
			if typeArguments == 0 {
				return true
			}
			typeArguments--
		case typeArguments > 0 || isWord(c) || isSpace(c) || oneOf(c, "/=-.:$"):
			l.mark(Text, l.pos+1)
		default:
			return false
		}
	}
	return false
}

// braces reads "{", an expression and "}" inside markup.
func (l *lexer) braces(lang *Language) {
	l.skip(1)
	l.code(lang, "}")
	l.skip(1)
}
