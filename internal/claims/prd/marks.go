package prd

import (
	"regexp"
	"strings"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
)

const (
	boxes      = `\[[ xX~/✓✔-]?\]|[☐☑☒✅✓✔❌⬜□🔲]\x{FE0F}?`
	idTail     = `\d+[a-zA-Z]?(?:[.\-‑_][A-Z]{0,3}\d+[a-z]?)*(?:\.[a-z]\b)?`
	separators = `[:：]|[.)|—–-](?:\s|$)|[—–·、]`
)

var (
	checkbox  = words.Pattern(`^(?:(?:` + boxes + `)\s*)+`)
	boxNumber = words.Pattern(`^(?:#\d{1,2}|\d{1,2}[.)])\s+`)
	// Bullets that Markdown does not take for one, or not in the middle of a paragraph.
	looseBullet = words.Pattern(`^(?:[•◦▪‣●○■・]\s*|[-*+–]\s+|(?:\d{1,3}[.)]|[a-z][.)]|\(\d{1,3}\)|` +
		`\d{1,2}(?:\.\d{1,2})+\.)\s+|\d{1,3}[、．）]\s*|（\d{1,3}）\s*|[①-⑳]\s*)`)
	tightBullet = words.Pattern(`^(?:-|\d{1,2}\.)([\pL\[])`)
	usualID     = words.Pattern(`^[\[(]?((?i:SC|AC|FR|NFR|` +
		`REQ)(?:[-‑–_.](?:[A-Za-z][A-Za-z0-9]*[-_.])*[A-Z]{0,4}| ?#?)` + idTail + `)\b[\])]?`)
	otherID = words.Pattern(`^[\[(]?((?:[A-Z][A-Z0-9]{0,9}[-_.])*[A-Z]{1,6}[-_.]?` + idTail + `)\b[\])]?`)
	notAnID = words.Pattern(`^(?:P(?:\d|[5-9]\d+(?:\.\d+)?)|(?:UTF|SHA|MD|AES|RSA|ISO|RFC|CVE|CWE|HTTP|HTML|CSS|` +
		`TLS|WCAG|IE|ES|EC|SOC|MP|X|V|Q|H)[-.]?\d[\d.-]*|F1|E2E|K8S|A11Y|I18N|L10N|B2[BC]|P2P)$`)
	separator  = words.Pattern(`^\s*(?:` + separators + `)\s*`)
	remarkOnly = words.Pattern(`^\s*[(（][^()]*[)）]\s*[:：]?$`)
)

// marks is a line taken apart.
type marks struct {
	bullet, box bool
	id          string
	setOff      bool   // the ID is bold or has a colon, so it is not a mention that a wrap put first
	text, bold  string // what follows the marks, and its bold start
}

// marked reports whether the author singled the line out as a criterion.
func (m marks) marked() bool { return m.id != "" || m.box }

func readMarks(line markdown.Line) marks {
	m := marks{text: line.Text}
	if !line.Code {
		if bullet := looseBullet().FindString(m.text); bullet != "" {
			m.bullet = true
			m.text = m.text[len(bullet):]
		}
		if box := checkbox().FindString(m.text); box != "" {
			m.box = true
			m.text = trimMatch(m.text[len(box):], boxNumber())
		}
	}
	boldLeft := func() int { return max(len(line.Bold)-(len(line.Text)-len(m.text)), 0) }
	match := usualID().FindStringSubmatch(m.text)
	usual := match != nil
	if !usual {
		match = otherID().FindStringSubmatch(m.text)
	}
	if match != nil && !notAnID().MatchString(match[1]) {
		rest := m.text[len(match[0]):]
		gap := separator().FindString(rest)
		setOff := gap != "" || boldLeft() == len(match[0]) || strings.HasSuffix(match[0], "]")
		// "SC-001's limit" and "AC-1, AC-2 hold" speak about criteria.
		if setOff || usual && (rest == "" || rest[0] == ' ' || strings.HasPrefix(rest, "（") || rest[0] == '(') {
			m.id = match[1]
			m.setOff = setOff || boldLeft() > 0
			m.text = trimMatch(strings.TrimSpace(rest[len(gap):]), checkbox())
		}
	}
	m.bold = m.text[:boldLeft()]
	return m
}

// label splits "**Name:** rest", "**Name**: rest" and "**Name**". Without bold, or if the
// bold words merely begin a sentence, the name is empty.
func (m marks) label() (name, rest string) {
	name, rest = trimColon(m.bold), m.text[len(m.bold):]
	if name == "" {
		return "", m.text
	}
	if remark := remarkOnly().FindString(rest); remark != "" {
		return name + trimColon(remark), ""
	}
	gap := separator().FindString(rest)
	if gap == "" && rest != "" && name == m.bold {
		return "", m.text
	}
	return name, strings.TrimSpace(rest[len(gap):])
}

// trimMatch removes what a pattern, anchored with ^, matches.
func trimMatch(text string, start *regexp.Regexp) string { return text[len(start.FindString(text)):] }

func trimColon(text string) string { return strings.TrimRight(text, ":： ") }

func endsInColon(text string) bool { return strings.TrimRight(text, ":：") != text }
