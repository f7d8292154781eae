package lex

import (
	"bytes"
	"strings"
)

const whiteSpace = " \t\r\n"

// markupDocument reads HTML and its relatives, with their scripts and styles.
func markupDocument(l *lexer, lang *Language) {
	for l.pos < len(l.src) {
		switch {
		case l.markupComment(lang):
		case l.has("<![CDATA["):
			l.mark(Text, l.find(l.pos, "]]>"))
		case l.has("<") && isLetter(l.at(l.pos+1)):
			l.element(lang)
		case lang.embeds != "" && l.has("{"):
			l.componentBraces(lang)
		case lang.Name == "vue" && l.has("{{"):
			l.skip(len("{{"))
			l.embed(byExtension("ts"), l.find(l.pos, "}}"))
		default:
			l.mark(Text, l.skipTo(l.pos+1, "<{"))
		}
	}
}

// markupComment reads a comment. Angular's "{{!open}}" is an expression.
func (l *lexer) markupComment(lang *Language) bool {
	if l.has("{{!") && !oneOf(l.at(l.pos+len("{{!")), "- ") {
		return false
	}
	return l.comment(lang) || lang.Name == "html" && l.commentTag()
}

func (l *lexer) componentBraces(lang *Language) {
	if l.has("{/") && isLetter(l.at(l.pos+2)) {
		l.mark(Text, l.pos+2) // {/if} is no regular expression
		return
	}
	l.braces(byExtension(lang.embeds))
}

// element reads a start tag, and the content too if that is not markup.
func (l *lexer) element(lang *Language) {
	end := l.skipTo(l.pos, whiteSpace+"/>")
	name := strings.ToLower(string(l.src[l.pos+1 : min(end, l.pos+maxWord)]))
	l.mark(Text, end)
	dialect := l.attributes(lang)
	selfClosing := l.at(l.pos-1) == '/'
	l.mark(Text, l.pos+1)
	isPug := name == "template" && Listed(dialect, "pug jade")
	if selfClosing || lang.Name == "xml" || !Listed(name, "script style textarea") && !isPug {
		return
	}
	end = l.find(l.pos, "</")
	for end < len(l.src) && !l.hasFoldAt(end+2, name) {
		end = l.find(end+2, "</")
	}
	switch {
	case isPug:
		l.mark(Unknown, end)
	case name == "textarea":
		l.mark(Text, end)
	case name == "style" && Listed(dialect, "scss sass less stylus"):
		l.embed(byExtension("scss"), end)
	case name == "style":
		l.embed(byExtension("css"), end)
	case Listed(dialect, "ts typescript text/typescript"):
		l.embed(byExtension("ts"), end)
	case !strings.Contains(dialect, "template") && !strings.Contains(dialect, "html"):
		l.embed(byExtension("js"), end)
	}
}

// attributes reads up to a tag's ">", and returns its lang or type attribute.
func (l *lexer) attributes(lang *Language) (dialect string) {
	var name []byte
	for l.pos < len(l.src) && l.src[l.pos] != '>' {
		switch c := l.src[l.pos]; {
		case c == '{' && lang.embeds != "":
			l.componentBraces(lang)
		case c == '{' && l.markupComment(lang):
		case c == '=':
			l.mark(Text, l.skipSet(l.pos+1, whiteSpace))
			value := l.attributeValue(lang, name)
			if Listed(name, "lang type") {
				dialect = strings.ToLower(strings.Trim(string(value), `"'`))
			}
			name = nil
		case isSpace(c):
			l.mark(Text, l.pos+1)
		default:
			end := l.skipTo(l.pos+1, whiteSpace+"=>{")
			name = l.src[l.pos:end]
			l.mark(Text, end)
		}
	}
	return dialect
}

func (l *lexer) attributeValue(lang *Language, name []byte) []byte {
	start, q := l.pos, l.at(l.pos)
	switch {
	case q != '"' && q != '\'':
		l.mark(Text, l.skipTo(l.pos, whiteSpace+">{"))
	case lang.Name == "svelte":
		l.literal(byExtension("ts"), &quote{close: string(q), multiline: true, raw: true, code: "{"}, 1)
	case lang.Name != "xml" && holdsScript(name):
		l.mark(Text, l.pos+1)
		l.embed(byExtension("ts"), l.find(l.pos, string(q)))
		l.mark(Text, l.pos+1)
	default:
		l.verbatim(l.pos+1, string(q))
	}
	return l.src[start:l.pos]
}

// holdsScript reports whether an attribute is an event handler or a binding.
func holdsScript(name []byte) bool {
	if len(name) < 2 {
		return false
	}
	return oneOf(name[0], "@:(") || bytes.EqualFold(name[:2], []byte("on")) || bytes.HasPrefix(name, []byte("v-"))
}
