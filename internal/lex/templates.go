package lex

import (
	"bytes"
	"cmp"
	"slices"
)

// phpDocument reads a page with islands of PHP.
func phpDocument(l *lexer, lang *Language) {
	// A fragment with neither an opening tag nor markup is taken for code.
	if l.at(l.skipSet(l.pos, whiteSpace)) == '<' || min(l.find(0, "<?"), l.find(0, "</"), l.find(0, "{{")) < len(l.src) {
		l.inlineHTML()
	}
	l.code(lang, "")
	l.hostAround(byExtension("html"))
}

// inlineHTML sets aside the text up to and including PHP's next opening tag.
func (l *lexer) inlineHTML() {
	open := l.find(l.pos, "<?")
	for l.hasAt(open, "<?xml") {
		open = l.find(open+2, "<?")
	}
	l.mark(Text, open)
	l.skip(len("<?"))
}

// php reads line comments, which "?>" also ends, here-documents and the way
// back to HTML.
func php(l *lexer, lang *Language) bool {
	switch {
	case l.has("?>"):
		l.skip(len("?>"))
		l.inlineHTML()
	case l.has("//") || l.has("#") && !l.has("#["):
		end := l.pos
		for !l.atLineEnd(end) && !l.hasAt(end, "?>") {
			end++
		}
		l.mark(Comment, end)
	case l.has("<<<"):
		i := l.skipSet(l.pos+len("<<<"), " \t")
		tag, end := l.heredocTag(i)
		if tag == "" {
			return false
		}
		h := heredoc{tag: tag, indent: " \t", inline: true}
		if l.at(i) != '\'' {
			h.body = l.interpolatedBody(lang, "{$")
		}
		l.openHeredoc(h, end)
	default:
		return false
	}
	return true
}

// island is a stretch of a template that its engine reads.
type island struct {
	open, close string
	// kind is Code, Comment, or Text for a stretch that the engine leaves to the host.
	kind Kind
}

// templateDocument reads the islands of a template, and then the text around them.
func templateDocument(l *lexer, lang *Language) {
	firstBytes := ""
	for _, is := range lang.islands {
		firstBytes += is.open[:1]
	}
	for l.pos < len(l.src) {
		if i := slices.IndexFunc(lang.islands, func(is island) bool { return l.has(is.open) }); i >= 0 {
			l.island(lang, lang.islands[i])
		} else {
			l.mark(Text, l.skipTo(l.pos+1, firstBytes))
		}
	}
	l.hostAround(lang.host)
}

func (l *lexer) island(lang *Language, is island) {
	end := l.find(l.pos+len(is.open), is.close)
	switch {
	case end == len(l.src):
		l.mark(Unknown, end)
	case is.kind != Code:
		l.mark(is.kind, end+len(is.close))
	case l.commentTag():
	default:
		l.skip(len(is.open))
		l.region(end, func() { l.code(cmp.Or(byExtension(lang.embeds), lang), "") })
		l.skip(len(is.close))
	}
}

// commentTag reads Django's and Liquid's {% comment %}, up to its {% endcomment %}.
func (l *lexer) commentTag() bool {
	if !l.has("{%") {
		return false
	}
	name := l.skipSet(l.pos+len("{%"), "- ")
	if !l.hasAt(name, "comment") || isWord(l.at(name+len("comment"))) {
		return false
	}
	l.pos = l.wordEnd(name)
	l.mark(Comment, l.find(l.pos, "endcomment"))
	return true
}

// unknownDocument is for a syntax in which any text may be code or a comment.
func unknownDocument(l *lexer, _ *Language) { l.mark(Unknown, len(l.src)) }

// astroDocument reads a script between two lines of dashes, and then a page.
func astroDocument(l *lexer, lang *Language) {
	if start := l.skipSet(l.pos, whiteSpace); l.hasAt(start, "---") {
		l.mark(Text, start+len("---"))
		l.embed(byExtension("ts"), l.find(l.pos, "\n---"))
	}
	markupDocument(l, lang)
}

// razorDocument reads a page with islands of C#.
func razorDocument(l *lexer, _ *Language) {
	for l.pos < len(l.src) {
		if !l.has("@") || isWord(l.at(l.pos-1)) && !l.has("@*") {
			l.mark(Text, l.skipTo(l.pos+1, "@"))
			continue
		}
		end := l.wordEnd(l.pos + 1)
		word, next := l.src[l.pos+1:end], l.at(l.skipSet(end, whiteSpace))
		switch {
		case l.has("@*"):
			l.blockComment(razorComment)
		case l.has("@{"), Listed(word, "code functions try do if for foreach while switch using lock") && oneOf(next, "({"):
			l.razorBlock()
		case l.has("@("):
			l.skip(len("@("))
			l.code(byExtension("cs"), ")")
		default:
			l.mark(Text, l.pos+1)
		}
	}
	l.hostAround(byExtension("html"))
}

var razorComment = block{open: "@*", close: "*@"}

// razorBlock reads C# up to its last closing brace. A statement that starts with a tag is markup.
func (l *lexer) razorBlock() {
	for depth := 0; l.pos < len(l.src); l.pos = l.skipSet(l.pos, whiteSpace) {
		switch {
		case l.has("@*"):
			l.blockComment(razorComment)
		case l.has("<"), l.has("@:"):
			end := l.pos + 1
			for !l.atLineEnd(end) && !oneOf(l.src[end], "{}") && !l.hasAt(end, "@*") {
				end++
			}
			l.mark(Text, l.skipSet(end, "\r\n"))
		case l.has("{"):
			depth++
			l.skip(1)
		case l.has("}"):
			depth--
			l.skip(1)
			next := l.skipSet(l.pos, whiteSpace)
			if depth <= 0 && !Listed(l.src[next:l.wordEnd(next)], "else catch finally") {
				return
			}
		default:
			l.code(byExtension("cs"), "{}\n")
		}
	}
}

// bladeDocument reads a page with Laravel's forms of PHP island.
func bladeDocument(l *lexer, _ *Language) {
	php := byExtension("php")
	island := func(opener, closer string) {
		l.skip(len(opener))
		l.region(l.find(l.pos, closer), func() { l.code(php, "") })
		l.skip(len(closer))
	}
	for l.pos < len(l.src) {
		switch directive := l.has("@") && !isWord(l.at(l.pos-1)); {
		case l.has("{{--"):
			l.blockComment(block{open: "{{--", close: "--}}"})
		case l.has("{{"):
			island("{{", "}}")
		case l.has("{!!"):
			island("{!!", "!!}")
		case l.has("<?php"):
			island("<?php", "?>")
		case directive && l.at(l.skipSet(l.wordEnd(l.pos+1), " ")) == '(':
			l.pos = l.find(l.pos, "(") + 1
			l.code(php, ")")
			l.skip(1)
		case directive && l.has("@php"):
			island("@php", "@endphp")
		default:
			l.mark(Text, l.skipTo(l.pos+1, "{<@"))
		}
	}
	l.hostAround(byExtension("html"))
}

// hostAround reads what is marked Text as one page in the host language, if that
// is known. The islands of code run first and may sit anywhere, even inside a tag
// or a script's string, so the page is read with a plain word in place of each.
func (l *lexer) hostAround(host *Language) {
	var page []byte
	for i, k := range l.kinds {
		if k == Text {
			if page == nil {
				page = bytes.Repeat([]byte("x"), len(l.src))
			}
			page[i] = l.src[i]
		}
	}
	if page == nil {
		return
	}
	around := newLexer(page)
	if host == nil {
		around.mark(Unknown, len(page))
	} else {
		around.run(host)
	}
	for i, k := range l.kinds {
		if k == Text {
			l.kinds[i] = around.kinds[i]
		}
	}
}
