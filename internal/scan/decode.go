package scan

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/preflight/preflight/internal/lex"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/internal/words"
)

// sniffLen is how much of a file decides whether it is text.
const sniffLen = 8000

// spacedOut matches letters with NULs between them, as in UTF-32 or in UTF-16
// without a byte order mark. No marker would be found in such text.
var spacedOut = words.Pattern(`[\t-~](\x00[\t-~]){3}|[\t-~](\x00{3}[\t-~]){3}`)

// signatures start binary formats that may have a source file's name, such as Info.plist or requirements-1.png.
var signatures = []string{
	"\x89PNG", "\xff\xd8\xff", "GIF8", "RIFF", "%PDF-", "PK\x03\x04", "\x1f\x8b", "BZh", "\xfd7zXZ", "\x28\xb5\x2f\xfd",
	"\x7fELF", "\xcf\xfa\xed\xfe", "\x1bLua", "bplist", "SQLite format", "\xd0\xcf\x11\xe0", "\x00\x05\x16\x07",
}

// Decode returns a file as UTF-8 without a byte order mark, keeping its line
// numbers. Of a notebook it returns the code cells. ok is false if it is not text,
// which the first 8 KB are enough to decide.
func Decode(file string, data []byte) (text []byte, ok bool) {
	if !isText(file, data[:min(len(data), sniffLen)]) {
		return nil, false
	}
	text = textfile.Decode(data)
	if IsNotebook(file) {
		text = codeCells(text)
	}
	if utf8.Valid(text) {
		return text, true
	}
	// A stray byte is read as Windows-1252, or the É of a Latin-1 MÉTODO would end the word.
	valid := make([]byte, 0, len(text))
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(text[0])
		}
		valid = utf8.AppendRune(valid, r)
		text = text[size:]
	}
	return valid, true
}

// isText judges the start of a file. Git calls any file with a NUL binary;
// here that takes more, or one stray byte would switch the checks off.
func isText(file string, raw []byte) bool {
	head := textfile.Decode(raw)
	known := lex.Detect(file, head) != nil
	// Random bytes after a byte order mark decode too, but to many broken characters.
	replacement := []byte(string(utf8.RuneError))
	broken := bytes.Count(head, replacement) - bytes.Count(raw, replacement)
	switch {
	case broken > 1+len(head)/200, !known && bytes.HasPrefix(head, []byte("%PDF-")):
		return false
	case bytes.IndexByte(head, 0) < 0:
		return true
	}
	controls := 0
	for i, c := range head {
		padding := known && c == 0 && i > 0 && head[i-1] == 0
		if c < ' ' && !oneOf(c, "\t\n\v\f\r\x1b") && !padding {
			controls++
		}
	}
	limit := 1 + len(head)/200
	if known {
		// Source may have a few raw controls in a literal. Random bytes are one tenth controls.
		limit = 8 + len(head)/20
	}
	return controls <= limit && !spacedOut().Match(head)
}

// IsSource reports whether a file that [Decode] refuses should have been text:
// its name or its #! line gives it a language, and it is of no known binary format.
func IsSource(file string, data []byte) bool {
	head := data[:min(len(data), sniffLen)]
	if slices.ContainsFunc(signatures, func(start string) bool { return bytes.HasPrefix(head, []byte(start)) }) {
		return false
	}
	// TypeScript shares its extensions with MPEG video, whose packets start with G unless they are encrypted.
	if lex.Listed(strings.ToLower(path.Ext(file)), ".ts .mts") {
		const packet = 188
		isVideo := len(head) > 2*packet && head[0] == 'G' && head[packet] == 'G' && head[2*packet] == 'G'
		return !isVideo && (spacedOut().Match(head) || utf8.Valid(head))
	}
	ascii := bytes.ToValidUTF8(bytes.ReplaceAll(head, []byte{0}, nil), nil)
	return lex.Detect(file, ascii) != nil
}
