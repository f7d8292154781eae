package scan

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/preflight/preflight/internal/lex"
)

// sniffLen is how much of a file decides whether it is text, so that its
// first 8 KB get the same answer as the whole.
const sniffLen = 8000

// Decode returns a file as UTF-8 without a byte order mark, keeping its line
// numbers; ok is false for a binary. Plain UTF-8 is not copied. The first
// 8 KB of a file are enough to decide ok.
func Decode(path string, data []byte) (text []byte, ok bool) {
	if enc, body := wideEncoding(data); enc.width != 0 {
		// Random bytes decode to characters too, but to many broken ones.
		head := enc.decode(body[:min(len(body), sniffLen)])
		if bytes.Count(head, []byte("\ufffd")) <= 1+len(head)/200 && !looksBinary(path, head) {
			return enc.decode(body), true
		}
	}
	data = bytes.TrimPrefix(data, []byte("\xef\xbb\xbf"))
	if looksBinary(path, data[:min(len(data), sniffLen)]) {
		return nil, false
	}
	if utf8.Valid(data) {
		return data, true
	}
	return decodeMixed(data), true
}

// looksBinary judges the start of a file. Git calls any file with a NUL
// binary; here that takes more, or one stray byte would switch the checks off.
func looksBinary(path string, head []byte) bool {
	known := lex.Detect(path, head) != nil
	if !known && bytes.HasPrefix(head, []byte("%PDF-")) {
		return true
	}
	if bytes.IndexByte(head, 0) < 0 {
		return false
	}
	controls := 0
	for i, c := range head {
		padding := known && c == 0 && i > 0 && head[i-1] == 0
		if c < ' ' && !oneOf(c, "\t\n\v\f\r\x1b") && !padding {
			controls++
		}
	}
	if known {
		// Random bytes are one tenth controls. A video named .ts is binary;
		// a source file with a few raw controls in a literal is not.
		return controls > 8+len(head)/20
	}
	return controls > 1+len(head)/200
}

// wide is UTF-16 or UTF-32. Its zero value is neither.
type wide struct {
	width int
	order binary.ByteOrder
}

// wideEncoding recognises a byte order mark, or failing that the zero bytes
// of wide ASCII, and returns the data that follows the mark.
func wideEncoding(data []byte) (wide, []byte) {
	for _, bom := range []struct {
		mark  string
		order binary.ByteOrder
	}{
		{"\xff\xfe\x00\x00", binary.LittleEndian},
		{"\x00\x00\xfe\xff", binary.BigEndian},
		{"\xff\xfe", binary.LittleEndian},
		{"\xfe\xff", binary.BigEndian},
	} {
		if body, found := bytes.CutPrefix(data, []byte(bom.mark)); found {
			return wide{len(bom.mark), bom.order}, body
		}
	}
	head := data[:min(len(data), sniffLen)]
	if bytes.IndexByte(head, 0) < 0 {
		return wide{}, data
	}
	for _, w := range []wide{{2, binary.LittleEndian}, {2, binary.BigEndian}, {4, binary.LittleEndian}, {4, binary.BigEndian}} {
		// Source code in any script opens with ASCII.
		opening := w.decode(head[:min(len(head), 2*w.width)])
		if len(opening) == 2 && isASCIIText(opening[0]) && isASCIIText(opening[1]) {
			return w, data
		}
	}
	// Prose may not, but it has ASCII spaces and line ends.
	var little, big int
	for i := 0; i+1 < len(head); i += 2 {
		switch a, b := head[i], head[i+1]; {
		case b == 0 && isASCIIText(a):
			little++
		case a == 0 && isASCIIText(b):
			big++
		}
	}
	enough := max(2, len(head)/40)
	switch {
	case little >= enough && little > 4*big:
		return wide{2, binary.LittleEndian}, data
	case big >= enough && big > 4*little:
		return wide{2, binary.BigEndian}, data
	}
	return wide{}, data
}

func isASCIIText(c byte) bool { return ' ' <= c && c <= '~' || oneOf(c, "\t\r\n") }

// decode drops an incomplete last unit, as a cut-off file has.
func (w wide) decode(data []byte) []byte {
	text := make([]byte, 0, len(data)/w.width)
	for ; len(data) >= w.width; data = data[w.width:] {
		r := rune(w.order.Uint16(data))
		if w.width == 4 {
			r = rune(min(w.order.Uint32(data), utf8.MaxRune+1))
		} else if utf16.IsSurrogate(r) && len(data) >= 4 {
			if r = utf16.DecodeRune(r, rune(w.order.Uint16(data[2:]))); r != utf8.RuneError {
				data = data[2:]
			}
		}
		text = utf8.AppendRune(text, r)
	}
	return text
}

// decodeMixed keeps what is valid UTF-8 and reads every other byte as
// Windows-1252. For another 8-bit encoding the letters come out wrong, but
// ASCII, which is all that the syntax uses, stays where it was.
func decodeMixed(data []byte) []byte {
	size := 0
	for rest := data; len(rest) > 0; {
		r, n := nextRune(rest)
		size, rest = size+utf8.RuneLen(r), rest[n:]
	}
	text := make([]byte, 0, size)
	for len(data) > 0 {
		r, n := nextRune(data)
		text, data = utf8.AppendRune(text, r), data[n:]
	}
	return text
}

func nextRune(data []byte) (r rune, size int) {
	if r, size = utf8.DecodeRune(data); r == utf8.RuneError && size == 1 {
		r = charmap.Windows1252.DecodeByte(data[0])
	}
	return r, size
}
