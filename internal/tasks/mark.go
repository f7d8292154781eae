package tasks

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
)

var statusWord = words.Pattern(`(?i)^(?:` + markWords + `)`)

// A word for cancelled may open a sentence, as in "Skipped tests remain". It is a status only if a connective follows.
var (
	nextWord   = words.Pattern(`^ +\pL`)
	connective = words.Pattern(`(?i)^ +(?:by|in|as|for|because|due|per|since|on|at|after|with|from|see|upstream|` +
		`entirely|intentionally|permanently|not|no)\b`)
)

// iconAt returns the checkbox or sign that a text starts with, if any.
func iconAt(text string) (string, Status) {
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case len(text) >= 3 && r == '[' && text[2] == ']' && strings.ContainsAny(text[1:2], "xX ~-"):
		r, size = rune(text[1]), 3
	case r <= unicode.MaxLatin1, r == '□', r == '☒', statusOfSign(r) == unstated:
		return "", Pending
	case strings.HasPrefix(text[size:], "\ufe0f"):
		size += len("\ufe0f")
	}
	return text[:size], cmp.Or(statusOfSign(r), Pending)
}

// mark is a status as it is written. Word or icon may be empty; both are if we do not know it.
type mark struct {
	status     Status
	word, icon markdown.Span
	// rest is what follows it.
	rest markdown.Span
}

func (m *mark) known() bool { return m != nil && m.word.Markup+m.icon.Markup != "" }

// swept is the status as a sweep counts it. Work in progress is pending, and only a word can cancel
// a heading: there, and in Kiro's plans, [-] is in use for "in progress".
func (m *mark) swept() Status {
	if m == nil || m.status <= Active || m.status == Cancelled && m.word.Markup == "" {
		return Pending
	}
	return m.status
}

// isUnclear reports whether a sign stands beside words that we do not know, as in "🟢 On track".
// Only a tick or a stop sign is clear there.
func (m *mark) isUnclear() bool {
	return m.word.Markup == "" && hasWord(m.rest.Markup) && (m.swept() == Pending || m.icon.Markup == "🟢")
}

// said is the status as a reader would take it, also from a word that a sweep leaves alone, such as "archived".
func (m *mark) said() Status {
	if m == nil {
		return unstated
	}
	remark, _ := statusIn(statusValue(), fromFirstWord(m.rest.Markup))
	switch {
	case m.word.Markup != "":
	case remark != unstated && remark != Cancelled: // that one opens a sentence
		return remark
	case m.status == Complete && m.isUnclear(), m.status == Pending:
		return unstated
	}
	return m.status
}

func part(span markdown.Span, from, to int) markdown.Span {
	return markdown.Span{Position: span.At(from), Markup: span.Markup[from:to]}
}

func from(span markdown.Span, offset int) markdown.Span { return part(span, offset, len(span.Markup)) }

// readMark reads the status that a span starts with.
func readMark(span markdown.Span) *mark {
	m := &mark{status: Pending, rest: span}
	text, at := span.Markup, 0
	for at < len(text) {
		r, size := utf8.DecodeRuneInString(text[at:])
		if icon, status := iconAt(text[at:]); icon != "" && m.icon.Markup == "" {
			size = len(icon)
			m.status = status
			m.icon, m.rest = part(span, at, at+size), from(span, at+size)
		} else if struck, ok := strings.CutPrefix(text[at:], "~~"); ok && strings.Contains(struck, "~~") {
			size = strings.Index(struck, "~~") + len("~~~~")
		} else if isWordRune(r) {
			break
		}
		at += size
	}
	status, word := statusIn(statusWord(), text[at:])
	end := at + len(word)
	next, _ := utf8.DecodeRuneInString(text[end:])
	opensSentence := status == Cancelled && nextWord().MatchString(text[end:]) && !connective().MatchString(text[end:])
	if status == unstated || isWordRune(next) || opensSentence {
		return m
	}
	m.status = status
	m.word, m.rest = part(span, at, end), from(span, end)
	end = len(text) - len(strings.TrimLeft(text[end:], " *_"))
	if icon, _ := iconAt(text[end:]); icon != "" && m.icon.Markup == "" {
		m.icon, m.rest = part(span, end, end+len(icon)), from(span, end+len(icon))
	}
	return m
}
