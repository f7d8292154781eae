package edit

import (
	"slices"
	"strings"
	"unicode"

	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
)

const markerStart = "⚠️ " + spec.DenialMark

// Place is where a claim is written.
type Place struct {
	Passage  *spec.Passage
	From, To markdown.Position
	// Claim is the claim in plain words. Shared is set if the passage holds another one.
	Claim  string
	Shared bool
}

// bounds returns where all of a passage starts and ends.
func bounds(p *spec.Passage) Place {
	return Place{From: p.Source[0].Position, To: p.Source[len(p.Source)-1].End()}
}

// Cells counts the cells that some markup would fill.
func Cells(markup string) int { return len(cells(markup)) }

// Quote returns the markup at a place.
func (t *Text) Quote(at Place) string { return t.String[t.Offset(at.From):t.Offset(at.To)] }

// Replace puts a person's clean text at a place.
func (t *Text) Replace(at Place, text string) Splice {
	markup, quote := inline(text), t.Quote(at)
	whole := bounds(at.Passage)
	switch {
	case at.Passage.Form == spec.Row:
		// Text with as many bars as the claim has is meant for its cells.
		if len(cells(markup)) != len(cells(quote)) {
			markup = oneCell(markup, quote)
		}
		return Splice{t.Offset(at.From), t.Offset(at.To), markup}
	case at.To != whole.To && endsSentence().MatchString(quote) && !endsSentence().MatchString(markup):
		markup += "." // or it would run into the next sentence
	case at.Passage.Form == spec.Heading && strings.HasSuffix(markup, " #"):
		markup = strings.TrimSuffix(markup, "#") + `\#`
	}
	if slices.ContainsFunc(at.Passage.Source, func(line markdown.Span) bool { return line.Position == at.From }) {
		markup = paragraph(markup)
	}
	return Splice{t.Offset(at.From), t.Offset(at.To), markup}
}

var endsSentence = words.Pattern(`[.!?。][)"'*_]*$`)

// oneCell keeps markup in the first of the cells that a quote spans, and leaves the others empty.
func oneCell(markup, quote string) string {
	return strings.Join(cells(markup), `\|`) + strings.Repeat(" |", len(cells(quote))-1)
}

// Mark leaves the note of a denial in place of a claim.
func (t *Text) Mark(at Place, id, feedback string) Splice {
	quote := t.Quote(at)
	markup := markerStart + id + "): " + quote + ` — User: "` + inline(feedback) + `"`
	if at.Passage.Form == spec.Row {
		markup = oneCell(markup, quote)
	}
	return Splice{t.Offset(at.From), t.Offset(at.To), markup}
}

// Remove takes a claim out, and its item, row or paragraph with it if that says nothing more.
// It fails for what other text hangs on: a heading, or an item with items below it.
func (t *Text) Remove(at Place) (Splice, bool) {
	p := at.Passage
	whole := bounds(p)
	from, to := t.Offset(at.From), t.Offset(at.To)
	before, after := t.String[t.Offset(whole.From):from], t.String[to:t.Offset(whole.To)]
	switch {
	case p.Form == spec.Heading:
		return Splice{}, false
	case !at.Shared && saysNoMore(before+" "+after, at.Claim+" "+p.Status()):
		isChild := func(other *spec.Passage) bool { return other.Lead == p }
		leads := p.Form == spec.Item && slices.ContainsFunc(p.Document.Passages, isChild)
		return t.removeLines(whole.From.Line, whole.To.Line), !leads
	case p.Form == spec.Row:
		return Splice{from, to, strings.TrimSpace(oneCell("", t.Quote(at)))}, true
	}
	// The gap on one side goes too, be it a space or a line's end with the next one's indentation.
	startsLine := slices.IndexFunc(p.Source, func(line markdown.Span) bool { return line.Position == at.From })
	endsLine := slices.IndexFunc(p.Source, func(line markdown.Span) bool { return line.End() == at.To })
	switch {
	case endsLine < 0:
		to += len(after) - len(strings.TrimLeft(after, " \t"))
	case startsLine < 0:
		from -= len(before) - len(strings.TrimRight(before, " \t"))
	case endsLine+1 < len(p.Source):
		to = t.Offset(p.Source[endsLine+1].Position)
	case startsLine > 0:
		from = t.Offset(p.Source[startsLine-1].End())
	}
	return Splice{from, to, ""}, true
}

// removeLines takes one of two blank lines too, where the lines stood between them.
func (t *Text) removeLines(first, last int) Splice {
	if first > 1 && t.blank(first-1) && t.blank(last+1) {
		first--
	}
	from, to := t.lineStart(first), t.lineStart(last+1)
	if !strings.HasSuffix(t.String[:to], "\n") && from > 0 {
		from-- // the file had no last line ending, and gets none
	}
	return Splice{from, to, ""}
}

// label is a checkbox, or the number of a row.
var label = words.Pattern(`^\s*(?:\[[ xX]\]|\d+\.?\s*\|)`)

// saysNoMore reports whether every word of the markup is part of the claim, or of an id that it cites.
func saysNoMore(markup, claim string) bool {
	split := func(text string) []string {
		isGap := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
		return strings.FieldsFunc(strings.ToLower(text), isGap)
	}
	known := append(split(claim), "assumed", "inferred")
	rest := markdown.Plain(label().ReplaceAllString(markup, ""))
	for _, mention := range spec.Mentions(rest) {
		known = append(known, split(rest[mention.From:mention.To])...)
	}
	isNew := func(word string) bool { return !slices.Contains(known, word) }
	return !strings.Contains(markup, "<!--") && !slices.ContainsFunc(split(rest), isNew)
}

// KeepsTheRest reports whether all passages but those at the places read as they did, and none was added.
func KeepsTheRest(old, changed *spec.Document, places []Place) bool {
	rest := changed.Passages
	for i, p := range old.Passages {
		if slices.ContainsFunc(places, func(at Place) bool { return at.Passage == p }) {
			// It is either gone, or still of its form.
			next := old.Passages[i+1:]
			isNext := len(rest) > 0 && len(rest) <= len(next) && same(next[0], rest[0])
			if len(rest) > 0 && rest[0].Form == p.Form && !isNext {
				rest = rest[1:]
			}
			continue
		}
		if len(rest) == 0 || !same(p, rest[0]) {
			return false
		}
		rest = rest[1:]
	}
	return len(rest) == 0
}

func same(a, b *spec.Passage) bool { return a.Form == b.Form && a.Text == b.Text }
