package spec

import "github.com/preflight/preflight/internal/words"

// ID names a feature, journey, test case or requirement, as in F7.g or UJ-DEV-002.
type ID string

var idPattern = words.Pattern(`\b(?:F\d+(?:\.[a-z]\b)?|[A-Z]{2,}(?:-[A-Z][A-Z\d]*)*-[A-Z]?\d+)`)

// Cited returns the ids in a plain text, with ranges and lists spelled out.
func Cited(text string) []ID {
	var ids []ID
	for _, id := range idPattern().FindAllString(text, -1) {
		ids = append(ids, ID(id))
	}
	return ids
}

// Definition is a passage that gives an id its meaning: a heading, or a row or item that starts with it.
type Definition struct {
	ID      ID
	Title   string
	Passage *Passage
	// Retired is set if it is superseded, deprecated or struck through.
	Retired bool
}

// Definitions returns a document's definitions in order.
func (d *Document) Definitions() []Definition {
	var all []Definition
	for _, p := range d.Passages {
		if at := idPattern().FindStringIndex(p.Text); p.Form != Code && at != nil && at[0] == 0 {
			all = append(all, Definition{ID(p.Text[:at[1]]), p.Text[at[1]:], p, p.Struck})
		}
	}
	return all
}
