package lex

import "bytes"

// phpDocument reads a page with islands of PHP.
func phpDocument(l *lexer, lang *Language) {
	// A fragment with neither an opening tag nor markup is taken for code.
	if l.at(l.skipSet(l.pos, whiteSpace)) == '<' || min(l.find(0, "<?"), l.find(0, "</"), l.find(0, "{{")) < len(l.src) {
		l.inlineHTML()
	}
	l.code(lang, "")
	l.markupAround()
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

// erbDocument reads a page with islands of Ruby.
func erbDocument(l *lexer, _ *Language) {
	for l.pos < len(l.src) {
		l.mark(Text, l.find(l.pos, "<%"))
		end := l.find(l.pos+len("<%"), "%>")
		if l.has("<%#") {
			l.mark(Comment, end+len("%>"))
			continue
		}
		l.skip(len("<%"))
		l.embed(byExtension("rb"), end)
		l.skip(len("%>"))
	}
	l.markupAround()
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
	l.markupAround()
}

// markupAround reads what is marked Text as one HTML page. The islands of
// code run first on the server and may sit anywhere, even inside a tag or a
// script's string, so the page is read with a plain word in place of each.
func (l *lexer) markupAround() {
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
	html := newLexer(page)
	html.run(byExtension("html"))
	for i, k := range l.kinds {
		if k == Text {
			l.kinds[i] = html.kinds[i]
		}
	}
}
