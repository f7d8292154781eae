package spec

import (
	"regexp"
	"strings"

	"github.com/preflight/preflight/internal/audit/english"
	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
)

const retiredWord = `(?:superseded|deprecated|obsolete|retired|withdrawn|cancell?ed|` +
	`dropped|removed|replaced by|merged into)`

var (
	// A status stands at the start of a cell, or apart from a title, unlike the verb in "Admin routes removed".
	retiredStatus = words.Pattern(`(?i)^[^\pL]*` + retiredWord + `\b`)
	retiredCell   = words.Pattern(`(?i)^[^\pL]*` + retiredWord +
		`(?:$| ?[(\[;,.:—–]| (?:by|in|on|since|see) |\b.{0,5}\d)`)
	retiredTitle = words.Pattern(`(?i)(?:[(\[—–] ?| - |[.;] |status: )` + retiredWord +
		`(?:$| ?[)\](;,.:—–]| (?:by|since|see) | in v?\d|\b.{0,5}\d)|^[^\pL]*(?-i:REMOVED|DEPRECATED):`)
	statusLabel = words.Pattern(`(?i)^(?:status|state)\b[^:]{0,12}(?:: ?|$)`)
)

// Status returns what a row's status cell, or a line such as "Status: Done", says.
func (p *Passage) Status() string {
	for i := range min(len(p.Header), len(p.Cells)) {
		if statusLabel().MatchString(p.Header[i].Text) {
			return CellText(p.Cells[i])
		}
	}
	if (p.Form == Item || p.Form == Prose) && strings.EqualFold(p.Text[:min(len(p.Text), 4)], "stat") {
		if label := statusLabel().FindString(p.Text); strings.Contains(label, ":") {
			return WithoutDenied(p.Text[len(label):])
		}
	}
	return ""
}

// RetiredStatus reports whether a status says that its item is superseded or deprecated.
func RetiredStatus(status string) bool { return status != "" && retiredStatus().MatchString(status) }

// Retired reports whether a passage says of its own subject that it is superseded or deprecated, or strikes it out.
func (p *Passage) Retired() bool {
	if !p.Struck && !mayRetire(p.Text) {
		return false
	}
	if RetiredStatus(p.Status()) {
		return true
	}
	if p.Form != Row {
		return p.Struck && len(p.Source) > 0 && struckOut(p.Source[0].Markup) || retires(retiredTitle, p.Standing())
	}
	for i, cell := range p.Cells {
		titleEnded := i < 2 && (cell.Struck && struckOut(cell.Source.Markup) || retires(retiredTitle, cell.Text))
		if titleEnded || retires(retiredCell, CellText(cell)) {
			return true
		}
	}
	return false
}

// retires runs the slow pattern only on a text that has one of its words.
func retires(pattern func() *regexp.Regexp, text string) bool {
	return mayRetire(text) && pattern().MatchString(text)
}

func mayRetire(text string) bool {
	return english.ContainsAny(strings.ToLower(text),
		"supersed", "deprecat", "obsolet", "retired", "withdrawn", "cancel", "dropped", "removed", "replaced", "merged")
}

// CellText returns a cell's text without what is struck through or was denied.
func CellText(cell markdown.Line) string {
	if cell.Struck {
		cell.Text = Unstruck(cell.Source.Markup)
	}
	return WithoutDenied(cell.Text)
}

// struckOut tells a text that is withdrawn from one that is corrected, as in "F1: ~~Login~~ Sign-in".
func struckOut(markup string) bool {
	left := Unstruck(markup)
	if ids, _ := leadingIDs(markdown.Plain(markup)); len(ids) > 0 {
		kept, rest := leadingIDs(left)
		if len(kept) == 0 {
			return true
		}
		left = rest
	}
	return strings.Trim(left, " :—–-.") == ""
}

// Unstruck returns the plain text of some markup, without what is struck through.
func Unstruck(markup string) string {
	var texts []string
	for _, piece := range markdown.Pieces(markup) {
		texts = append(texts, piece.Text)
	}
	return strings.Join(texts, " ")
}

// DenialMark is in each note that takes the place of a denied claim.
const DenialMark = "Denied in audit ("

// Undenied returns where each part of a text starts and ends that is no note of a denial. A part may be empty.
func Undenied(text string) (parts [][2]int) {
	// A formatter may have wrapped the note.
	text = strings.ReplaceAll(text, "\n", " ")
	for from, at := 0, 0; ; {
		mark := strings.Index(text[at:], DenialMark)
		if mark < 0 {
			return append(parts, [2]int{from, len(text)})
		}
		before := strings.TrimRight(text[from:at+mark], " \ufe0f")
		before, warns := strings.CutSuffix(before, "⚠")
		at += mark + len(DenialMark)
		if length, closed := denialEnd(text[at:]); warns || closed {
			parts = append(parts, [2]int{from, from + len(before)})
			at += length
			from = at
		}
	}
}

// denialEnd finds the quotation mark that ends the feedback. Both it and the text after it may hold others.
func denialEnd(note string) (end int, closed bool) {
	const lead = `User: "`
	if next := strings.Index(note, DenialMark); next >= 0 {
		note = note[:next]
	}
	start := strings.LastIndex(note, "— "+lead)
	if start < 0 {
		start = strings.LastIndex(note, lead)
		if start < 0 {
			return len(strings.TrimRight(note, " ⚠\ufe0f")), false
		}
	}
	start += strings.Index(note[start:], lead) + len(lead)
	left := strings.Count(note[start:], `"`)
	for i := start; i < len(note); i++ {
		if note[i] != '"' {
			continue
		}
		left--
		next := strings.IndexByte(note[i+1:], '"') + i + 1
		closes := left > 0 && left%2 == 0 && note[i-1] != '\\' && note[i+1] == ' ' &&
			strings.ContainsRune(" (`*", rune(note[next-1]))
		if left == 0 || closes {
			return i + 1, true
		}
	}
	return len(note), true
}

// WithoutDenied removes from a plain text the claims that were denied in an audit.
func WithoutDenied(text string) string {
	if !strings.Contains(text, DenialMark) {
		return text
	}
	var kept strings.Builder
	for _, part := range Undenied(text) {
		kept.WriteString(text[part[0]:part[1]])
	}
	return strings.TrimSpace(kept.String())
}

// Standing returns the text of a passage without any claim
// that was denied in an audit. A row that starts with such a claim is withdrawn as a whole.
func (p *Passage) Standing() string {
	if p.Form == Code || !strings.Contains(p.Text, DenialMark) {
		return p.Text
	}
	if p.Form == Row && Undenied(p.Text)[0][1] == 0 {
		return ""
	}
	return WithoutDenied(p.Text)
}
