package spec

import (
	"strings"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
)

const retiredWord = `(?:superseded|deprecated|obsolete|retired|withdrawn|cancell?ed|dropped|removed|replaced by|merged into)`

var (
	denial = words.Pattern(`⚠\x{FE0F}? ?Denied in audit \(.*?(?:User: ["“].*["”]|$)`)
	// A status stands at the start of a cell, or apart from a title, unlike the verb in "Admin routes removed".
	retiredStatus = words.Pattern(`(?i)^[^\pL]*` + retiredWord + `\b`)
	retiredCell   = words.Pattern(`(?i)^[^\pL]*` + retiredWord + `(?:$| ?[(\[;,.:—–]| (?:by|in|on|since|see) |\b.{0,5}\d)`)
	retiredTitle  = words.Pattern(`(?i)(?:[(\[—–] ?| - |[.;] |status: )` + retiredWord + `(?:$| ?[)\](;,.:—–]| (?:by|since|see) | in v?\d|\b.{0,5}\d)`)
	statusLabel   = words.Pattern(`(?i)^(?:status|state)\b[^:]{0,12}(?:: ?|$)`)
)

// Standing returns the text of a passage without any claim
// that was denied in an audit. A row that starts with such a claim is withdrawn as a whole.
func (p *Passage) Standing() string {
	if p.Form == Code || !strings.Contains(p.Text, "Denied in audit (") {
		return p.Text
	}
	if at := denial().FindStringIndex(p.Text); p.Form == Row && at != nil && at[0] == 0 {
		return ""
	}
	return WithoutDenied(p.Text)
}

// WithoutDenied removes from a plain text the claims that were denied in an audit.
func WithoutDenied(text string) string {
	const mark = "Denied in audit ("
	var kept []string
	for strings.Contains(text, mark) {
		// One at a time: the feedback may hold quotation marks, so a denial ends at the last one before the next.
		end := len(text)
		first := strings.Index(text, mark) + len(mark)
		if next := strings.Index(text[first:], mark); next >= 0 {
			end = first + next
		}
		at := denial().FindStringIndex(text[:end])
		if at == nil {
			kept, text = append(kept, text[:first]), text[first:]
			continue
		}
		kept, text = append(kept, text[:at[0]]), text[at[1]:]
	}
	return strings.TrimSpace(strings.Join(append(kept, text), ""))
}

// Status returns what a row's status cell, or a line such as "Status: Done", says.
func (p *Passage) Status() string {
	for i := range min(len(p.Header), len(p.Cells)) {
		if statusLabel().MatchString(p.Header[i].Text) {
			return WithoutDenied(p.Cells[i].Text)
		}
	}
	if p.Form == Item || p.Form == Prose {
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
	if RetiredStatus(p.Status()) {
		return true
	}
	if p.Form != Row {
		return p.Struck && len(p.Source) > 0 && struckOut(p.Source[0].Markup) || retiredTitle().MatchString(p.Standing())
	}
	for i, cell := range p.Cells {
		if i < 2 && (cell.Struck && struckOut(cell.Source.Markup) || retiredTitle().MatchString(cell.Text)) || retiredCell().MatchString(cell.Text) {
			return true
		}
	}
	return false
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
