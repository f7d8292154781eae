package tasks

import (
	"slices"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
)

const (
	anySign     = `(?:\[.?\]|` + boxIcon + `)`
	statusWords = `(?:tasks? (?:is )?)?(?:` + remarkWords + `|(?:needs |in )review|optional)(?: tasks?| yet)?`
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

// showsSign reports whether an item only shows what its box means, or is nothing but a box.
func (it *item) showsSign() bool {
	isAlone := it.box != nil && len(it.body) == 1 && len(it.below) == 0
	return isAlone && (it.title() == "" || explainsSign(it.title())) && !it.isWork()
}

func (s *section) isLegend() bool { return s.heading.Level > 1 && legendName().MatchString(s.text) }

// isWork reports whether an item, or one below it, has an id or a command. No legend has those.
func (it *item) isWork() bool {
	namesCommand := func(f *field) bool { return f.role.namesCommand() }
	return it.box != nil && (idOfItem(it.title()).number != "" || slices.ContainsFunc(it.fields(), namesCommand)) ||
		slices.ContainsFunc(it.below, (*item).isWork)
}

// withoutLegend drops a label such as "Legend:", and the list right below it.
func withoutLegend(blocks []markdown.Block) []markdown.Block {
	var kept []markdown.Block
	// next is the line on which the legend would go on. A gap ends it, since the tasks may follow.
	next, gap := 0, 0
	for _, block := range blocks {
		lines := firstLines(block)
		isLabel := len(lines) > 0 && legendName().MatchString(lines[0].Text) && !isBoxText(lines[0].Text)
		inLegend := block.Kind == markdown.Item && next > 0 && block.Line <= next+gap
		switch {
		case (isLabel || inLegend) && slices.ContainsFunc(readItem(block), (*item).isWork):
			next = 0
			kept = append(kept, block)
		case isLabel && block.Kind == markdown.Paragraph && len(lines) == 1:
			next, gap = block.Line+1, 1
		case isLabel && block.Kind != markdown.Heading:
		case inLegend:
			next, gap = block.Line+1, 0
		default:
			next = 0
			kept = append(kept, block)
		}
	}
	return kept
}
