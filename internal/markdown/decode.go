package markdown

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/internal/words"
)

// Decode reads UTF-8, or UTF-16 with a byte order mark, with any line endings.
// The document has no blocks: it is for reading and editing lines.
func Decode(data []byte) (*Document, error) {
	raw := string(textfile.Decode(data))
	if strings.Contains(raw, "\x00") {
		return nil, errors.New("it is not text in UTF-8, or in UTF-16 with a byte order mark")
	}
	text := uniform(raw)
	return &Document{data: data, raw: raw, text: text, lines: strings.Split(text, "\n")}, nil
}

// uniform returns a text as it is parsed. Most need no change, and so no copy.
func uniform(raw string) string {
	if utf8.ValidString(raw) && !strings.ContainsAny(raw, "\r\u00a0\u3000\ufeff\u200b") {
		return raw
	}
	var text strings.Builder
	text.Grow(len(raw))
	for rest := raw; rest != ""; {
		char, size := nextChar(rest)
		text.WriteString(char)
		rest = rest[size:]
	}
	return text.String()
}

// nextChar returns the first character of a text as it is parsed, and the bytes that it takes there.
// Every line ending reads as "\n", and an invisible mark as nothing.
func nextChar(raw string) (char string, size int) {
	r, size := utf8.DecodeRuneInString(raw)
	switch r {
	case '\r':
		for _, ending := range []string{"\r\n", "\r\r\n"} {
			if strings.HasPrefix(raw, ending) {
				size = len(ending)
			}
		}
		return "\n", size
	case '\u00a0', '\u3000': // word processors put these after "#" and "-", where Markdown needs a plain space
		return " ", size
	case '\ufeff', '\u200b':
		return "", size
	case utf8.RuneError:
		if size > 0 {
			return "\ufffd", size
		}
	}
	return raw[:size], size
}

// The first line must be a key, or a document that opens with a rule would lose its first section.
var frontMatter = words.Pattern(`\A\s*(?:---|\+\+\+)[ \t]*\n((?:#.*\n)*[ \t]*[\w"-]+[ \t]*[:=](?s:.*?))` +
	`\n[ \t]*(?:---|\+\+\+|\.\.\.)[ \t]*(?:\n|\z)`)

// cutFrontMatter leaves empty lines in its place, so that line numbers hold.
func cutFrontMatter(document string) (front, body string) {
	match := frontMatter().FindStringSubmatch(document)
	if match == nil || strings.Contains(match[1], "\n\n##") {
		return "", document
	}
	return match[1], strings.Repeat("\n", strings.Count(match[0], "\n")) + document[len(match[0]):]
}
