package tasks

import (
	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
)

const (
	anySign     = `(?:\[.?\]|` + boxIcon + `)`
	statusWords = `(?:tasks? (?:is )?)?(?:` + listWords + `|(?:needs |in )review|optional)(?: tasks?| yet)?`
)

var (
	legendName = words.Pattern(`(?i)^[^\pL\d]*(?:(?:(?:task |status |progress |checkbox |priority )+)?(?:legend|key)|` +
		`(?:task |status )+(?:symbols|markers|indicators|icons)|图例|状态说明)\s*(?:\(.*\))?[:：]?$`)
	legendLabel = words.Pattern(`(?i)^[^\pL\d]*(?:(?:task |status )*legend|图例)\s*[:：]`)
	// signMeaning is what follows a sign in a legend: only a status, or "= ...", or a status and the next sign.
	signMeaning = words.Pattern(`(?i)^(?:=\s|means\s|[\s:：=—–-]*` + statusWords +
		`(?:\s*[/,]\s*` + statusWords + `)*(?:[.\s]*$|\s*\(.*\)$|[\s,;·|/•—–-]*` + anySign + `))`)
)

// explainsSign reports whether the text after a box says what the box means, as in "[x] = done".
func explainsSign(title string) bool {
	return signMeaning().MatchString(title) || legendLabel().MatchString(title)
}

// withoutLegend drops a label such as "Legend:", and the list right below it.
func withoutLegend(blocks []markdown.Block) []markdown.Block {
	var kept []markdown.Block
	// next is the line on which the legend would go on. A gap ends it, since the tasks may follow.
	next, gap := 0, 0
	for _, block := range blocks {
		lines := firstLines(block)
		isLabel := len(lines) > 0 && legendName().MatchString(lines[0].Text)
		switch {
		case isLabel && block.Kind == markdown.Paragraph && len(lines) == 1:
			next, gap = block.Line+1, 1
		case isLabel && block.Kind != markdown.Heading:
		case block.Kind == markdown.Item && next > 0 && block.Line <= next+gap:
			next, gap = block.Line+1, 0
		default:
			next = 0
			kept = append(kept, block)
		}
	}
	return kept
}
