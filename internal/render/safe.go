// Package render turns a report into each output format. Text from users and
// their commands stays text in all of them.
package render

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Safe makes one line of any text, with nothing in it that a terminal would obey.
func Safe(text string) string { return escape(text, "\t") }

// SafeLines is as [Safe], but keeps line breaks.
func SafeLines(text string) string { return escape(strings.ReplaceAll(text, "\r\n", "\n"), "\t\n") }

func escape(text, spared string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02x`, text[0])
		case strings.ContainsRune(spared, r), !unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			out.WriteString(text[:size])
		case r == '\n':
			out.WriteString(`\n`)
		case r == '\r':
			out.WriteString(`\r`)
		case r < ' ':
			fmt.Fprintf(&out, `\x%02x`, r)
		default: // in a form that JSON reads too
			fmt.Fprintf(&out, `\u%04x`, r)
		}
		text = text[size:]
	}
	// CI runners obey ##[ anywhere in a line.
	return strings.ReplaceAll(out.String(), "##[", `#\u0023[`)
}
