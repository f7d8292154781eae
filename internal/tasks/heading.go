package tasks

import (
	"cmp"
	"strings"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
)

// id is the start of a heading that numbers it.
type id struct {
	// word is "task" for "Task 3", and empty if the number stands alone.
	word, number string
	// title is the rest of the heading.
	title string
}

const (
	lettered  = `[A-Z][A-Za-z]{0,7}(?:-[A-Z]+)*-?\d[A-Za-z\d]*(?:[.-]\d[A-Za-z\d]*)*`
	digits    = `\d+(?:\.\d+)*[a-zA-Z]?`
	separator = `\s*[.):：、·|—–](?:\s*[—–])?\s*|\s+--?\s+`
)

var numbering = words.Pattern(`^[^\pL\d\[]*(?:` +
	`((?i:task|subtask|step|phase|stage|milestone|sprint|story|slice|item|part|wave|chunk|batch|ticket)|任务|` +
	`步骤|阶段)\s*#?` +
	`(` + lettered + `|\d+(?:[.-]\d+)*[a-zA-Z]?|\b[A-Z]\b|\b[IVX]+\b)(?:` + separator + `|\s+|$)|` +
	`\[(` + lettered + `|` + digits + `)\](?:` + separator + `|\s*)|` +
	`(` + digits + `|[A-Z]+(?:-[A-Z]+)*(?:-|\d+\.)\d[A-Za-z\d]*(?:\.\d+)*|[A-Z]\d{3,})(?:` + separator + `|\s+|$)|` +
	`(` + lettered + `)(?:` + separator + `|$))`)

func idOf(heading string) id {
	groups := numbering().FindStringSubmatch(heading)
	if groups == nil {
		return id{title: heading}
	}
	return id{strings.ToLower(groups[1]), cmp.Or(groups[2:]...), heading[len(groups[0]):]}
}

// shape is the same for ids of one series: "task" for Task 3, "a" for A1, "1" for a bare number.
func (i id) shape() string {
	switch {
	case i.word != "" || i.number == "":
		return i.word
	case i.number[0] <= '9':
		return "1"
	}
	return "a"
}

// readHeading takes the status out of a heading, as in "✅ 3. Title" and "3. Title [DONE]".
func readHeading(block markdown.Block) (id, *mark) {
	if len(block.Source) == 0 {
		return id{}, nil
	}
	span := block.Source[len(block.Source)-1]
	text := markdown.Join(block.Lines).Text
	m, leading := trailingMark(span), readMark(span)
	switch {
	case m != nil:
		if at := strings.LastIndex(text, m.word.Markup); at > 0 {
			text = strings.TrimRight(withoutIcons(text[:at]), " [(—–·|-")
		}
	case leading.word.Markup != "" && strings.HasPrefix(span.Markup, "["+leading.word.Markup+"]"):
		m = leading
		_, text, _ = strings.Cut(text, "]")
	default:
		m = firstIcon(span)
	}
	if first := block.Source[0].Markup; !m.known() && isStruck(first) {
		m = &mark{status: Complete}
	}
	return idOf(withoutIcons(text)), m
}

// isStruck reports whether a heading is struck through, its number and any remark aside.
func isStruck(markup string) bool {
	before, _, struck := strings.Cut(markup, "~~")
	return struck && strings.Trim(idOf(strings.Trim(before, " *")).title, " *") == "" && strings.Count(markup, "~~") > 1
}

func trailingMark(span markdown.Span) *mark {
	// No status is longer than this, and a heading may be.
	start := max(0, len(span.Markup)-64)
	for at, r := range span.Markup[start:] {
		at += start
		rest := span.Markup[at:]
		icon, _ := iconAt(rest)
		if at == 0 || icon == "" && !strings.ContainsRune("[(—–·|", r) && !strings.HasPrefix(rest, " - ") {
			continue
		}
		m := readMark(from(span, at))
		// "Phase 3 — Review" has a title and no status.
		titled := icon == "" && r != '[' && r != '(' && m.icon.Markup == "" && idOf(span.Markup[:at]).title == ""
		if m.word.Markup != "" && !titled && !hasWord(m.rest.Markup) {
			return m
		}
	}
	return nil
}

// firstIcon finds a tick or a box. Other signs in a heading are mostly ornament.
func firstIcon(span markdown.Span) *mark {
	text := maskCode(span.Markup)
	for at := range text {
		if icon, status := iconAt(text[at:]); icon != "" && (icon[0] == '[' || strings.ContainsAny(icon, "✅✔✓☑⬜☐⏳⛔")) {
			return &mark{status: status, icon: part(span, at, at+len(icon))}
		}
	}
	return nil
}

func withoutIcons(text string) string {
	var kept strings.Builder
	skip := 0
	for at, r := range text {
		if icon, _ := iconAt(text[at:]); icon != "" && (icon[0] != '[' || at == 0 || text[at-1] == ' ') {
			skip = at + len(icon)
		}
		if at >= skip {
			kept.WriteRune(r)
		}
	}
	return strings.Join(strings.Fields(kept.String()), " ")
}
