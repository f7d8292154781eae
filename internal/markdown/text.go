package markdown

import "strings"

// Text decodes a file as [Parse] does, for a caller that reads or edits its lines and needs no blocks.
func Text(data []byte) (*Document, error) {
	d := &Document{file: newFile(data)}
	decoded, err := d.file.decode()
	d.lines = strings.Split(decoded, "\n")
	return d, err
}
