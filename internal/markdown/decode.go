package markdown

import (
	"bytes"
	"encoding/binary"
	"errors"
	"iter"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/preflight/preflight/internal/words"
)

// file is a document's bytes as they were saved.
type file struct {
	data []byte
	// order is set for UTF-16.
	order interface {
		binary.ByteOrder
		binary.AppendByteOrder
	}
}

func newFile(data []byte) file {
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		return file{data, binary.LittleEndian}
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		return file{data, binary.BigEndian}
	}
	return file{data: data}
}

// at decodes the character at an offset. Its size is 0 at the end of the file.
func (f file) at(offset int) (r rune, size int) {
	rest := f.data[offset:]
	if f.order == nil {
		return utf8.DecodeRune(rest)
	}
	if len(rest) < 2 {
		return utf8.RuneError, len(rest)
	}
	if r = rune(f.order.Uint16(rest)); !utf16.IsSurrogate(r) {
		return r, 2
	}
	if len(rest) >= 4 {
		if r = utf16.DecodeRune(r, rune(f.order.Uint16(rest[2:]))); r != utf8.RuneError {
			return r, 4
		}
	}
	return utf8.RuneError, 2
}

// character is one character of the text that is parsed, and the bytes that it stands for.
type character struct {
	value      rune
	start, end int
}

// characters gives every kind of line ending as "\n", and leaves out invisible marks.
func (f file) characters() iter.Seq[character] {
	return func(yield func(character) bool) {
		for offset := 0; offset < len(f.data); {
			r, size := f.at(offset)
			c := character{r, offset, offset + size}
			switch r {
			case '\r':
				c.value = '\n'
				if next, _ := f.at(c.end); next == '\n' {
					c.end += size
				} else if next == '\r' {
					if last, _ := f.at(c.end + size); last == '\n' {
						c.end += 2 * size
					}
				}
			// Word processors put no-break spaces after "#" and "-", where Markdown needs a plain one.
			case '\u00a0', '\u3000':
				c.value = ' '
			}
			if offset = c.end; r != '\ufeff' && r != '\u200b' && !yield(c) {
				return
			}
		}
	}
}

func (f file) decode() (string, error) {
	var text strings.Builder
	text.Grow(len(f.data))
	for c := range f.characters() {
		if c.value == 0 {
			return "", errors.New("it is not text in UTF-8, or in UTF-16 with a byte order mark")
		}
		text.WriteRune(c.value)
	}
	return text.String(), nil
}

func (f file) encode(text string) []byte {
	if f.order == nil {
		return []byte(text)
	}
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = f.order.AppendUint16(data, unit)
	}
	return data
}

// The first line must be a key, or a document that opens with a rule would lose its first section.
var frontMatter = words.Pattern(`\A\s*(?:---|\+\+\+)[ \t]*\n((?:#.*\n)*[ \t]*[\w"-]+[ \t]*[:=](?s:.*?))\n[ \t]*(?:---|\+\+\+|\.\.\.)[ \t]*(?:\n|\z)`)

// cutFrontMatter leaves empty lines in its place, so that line numbers hold.
func cutFrontMatter(document string) (front, body string) {
	match := frontMatter().FindStringSubmatch(document)
	if match == nil || strings.Contains(match[1], "\n\n##") {
		return "", document
	}
	return match[1], strings.Repeat("\n", strings.Count(match[0], "\n")) + document[len(match[0]):]
}
