package lex

// proseDocument reads plain text, in which only HTML comments stand out.
func proseDocument(l *lexer, lang *Language) {
	for l.pos < len(l.src) {
		if !l.comment(lang) {
			l.mark(Text, l.skipTo(l.pos+1, "<"))
		}
	}
}

// markdownDocument reads prose in which quoted code is a String: an example
// of a comment is not a comment.
func markdownDocument(l *lexer, lang *Language) {
	for l.pos < len(l.src) {
		switch c := l.src[l.pos]; {
		case l.atLineStart(l.pos) && l.markdownBlock():
		case l.comment(lang):
		case c == '`':
			l.codeSpan()
		case c == '\n':
			l.mark(Text, l.pos+1)
		default:
			l.mark(Text, l.skipTo(l.pos+1, "\n`<{"))
		}
	}
}

// markdownBlock reads a fenced code block, or a comment in a link definition.
func (l *lexer) markdownBlock() bool {
	if l.has("[//]:") || l.has("[comment]:") {
		l.lineComment()
		return true
	}
	i := l.skipSet(l.pos, " \t>-*+.0123456789")
	if !l.hasAt(i, "```") && !l.hasAt(i, "~~~") {
		return false
	}
	fence := string(l.src[i])
	width := l.skipSet(i, fence) - i
	if fence == "`" && l.at(l.skipTo(i+width, "`\n")) == '`' {
		return false
	}
	for line := l.nextLine(i); line < len(l.src); line = l.nextLine(line) {
		start := l.skipSet(line, " \t>")
		if end := l.skipSet(start, fence); end-start >= width && l.atLineEnd(l.skipSet(end, " \t")) {
			l.mark(String, end)
			return true
		}
	}
	l.mark(Unknown, len(l.src))
	return true
}

// codeSpan reads `code` that closes on its line, or else just the backticks.
func (l *lexer) codeSpan() {
	body := l.skipSet(l.pos, "`")
	for i := body; l.budget > 0 && !l.atLineEnd(i); {
		start := l.skipTo(i, "`\r\n")
		end := l.skipSet(start, "`")
		if end-start == body-l.pos {
			l.mark(String, end)
			return
		}
		l.budget -= end - i
		i = end
	}
	l.mark(Text, body)
}
