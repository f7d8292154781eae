package markdown

import (
	"errors"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

func decode(data []byte) (string, error) {
	decoded, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(data))
	if err != nil || strings.ContainsRune(decoded, 0) {
		return "", errors.New("it is not text in UTF-8, or in UTF-16 with a byte order mark")
	}
	// Word processors put no-break spaces after "#" and "-", where Markdown needs a plain one.
	return strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\u00a0", " ", "\u3000", " ", "\ufeff", "", "\u200b", "").Replace(decoded), nil
}

// The first line must be a key, or a document that opens with a rule would lose its first section.
var frontMatter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\A\s*(?:---|\+\+\+)[ \t]*\n((?:#.*\n)*[ \t]*[\w"-]+[ \t]*[:=](?s:.*?))\n[ \t]*(?:---|\+\+\+|\.\.\.)[ \t]*(?:\n|\z)`)
})

// cutFrontMatter leaves empty lines in its place, so that line numbers hold.
func cutFrontMatter(document string) (front, body string) {
	match := frontMatter().FindStringSubmatch(document)
	if match == nil || strings.Contains(match[1], "\n\n##") {
		return "", document
	}
	return match[1], strings.Repeat("\n", strings.Count(match[0], "\n")) + document[len(match[0]):]
}
