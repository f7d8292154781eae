package tasks

import (
	"errors"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
)

// The comments around the block that we keep in a status file.
const (
	blockStart = "<!-- preflight progress: start -->"
	blockEnd   = "<!-- preflight progress: end -->"
)

// StatusFile is what a status file claims. It never decides whether there is progress.
type StatusFile struct{ Current, Blocker, Next string }

var statusLabel = words.Pattern(`(?i)^(?:(in progress|current(?: (?:step|task|focus|work))?|` +
	`(?:currently )?working on|now|doing|进行中|当前(?:步骤|任务|工作))` +
	`|((?:current )?blockers?|blocked(?: by| on)?|阻塞(?:项|原因|点)?|卡点)` +
	`|((?:recommended )?next(?: steps?| actions?| task| up)?|up next|` +
	`下一步(?:计划)?)(?: ?\+ ?eta)?)\s*(?:[:：]\s*(.*))?$`)

// ReadStatusFile takes the first value of each label, on the label's line or below it. Our own block is left out.
func ReadStatusFile(data []byte) (StatusFile, error) {
	var status StatusFile
	document, err := markdown.Parse(data)
	if err != nil {
		return status, err
	}
	first, last, _ := findBlock(document)
	var awaited *string
	stated := map[*string]bool{}
	take := func(into *string, value string) {
		if task := readTitle(value); !stated[into] && !task.Finished() {
			_, value = cutBox(value)
			if !isPlaceholder(value) {
				*into = value
			}
			stated[into] = true
			awaited = nil
		}
	}
	for block := range markdown.Walk(document.Blocks) {
		for _, line := range block.Lines {
			match := statusLabel().FindStringSubmatch(fromFirstWord(line.Text))
			switch {
			case line.Number >= first && line.Number <= last:
			case match != nil:
				awaited = &status.Next
				if match[1] != "" {
					awaited = &status.Current
				} else if match[2] != "" {
					awaited = &status.Blocker
				}
				if match[4] != "" {
					take(awaited, match[4])
				}
			case block.Kind == markdown.Heading:
				awaited = nil
			case awaited != nil:
				at := slices.IndexFunc(block.Source, func(span markdown.Span) bool { return span.Line == line.Number })
				take(awaited, plainTitle(titleMarkup(block.Source[max(at, 0):])))
			}
		}
	}
	return status, nil
}

// findBlock returns the lines of our two comments, or zeros. One in a fence is an example.
func findBlock(document *markdown.Document) (first, last int, err error) {
	for _, block := range document.Blocks {
		text := strings.ToLower(strings.Join(strings.Fields(document.Source(block.Line)), " "))
		switch {
		case text == blockStart && first == 0:
			first = block.Line
		case text == blockEnd && first > 0:
			return first, block.Line, nil
		case text == blockStart, text == blockEnd:
			return 0, 0, errors.New("its preflight progress comments do not pair up")
		}
	}
	if first > 0 {
		return 0, 0, errors.New("it lacks the line " + blockEnd)
	}
	return 0, 0, nil
}

// WithBlock returns a status file with some lines in its marked block, which is added at the end if there is none.
func WithBlock(data []byte, lines []string) ([]byte, error) {
	document, err := markdown.Parse(data)
	if err != nil {
		return nil, err
	}
	first, last, err := findBlock(document)
	if err != nil {
		return nil, err
	}
	// A fence keeps the lines apart and free of markup. None starts with a backtick, so none closes it.
	body := "```text\n" + strings.Join(lines, "\n") + "\n```\n"
	if first > 0 {
		from, to := markdown.Position{Line: first + 1}, markdown.Position{Line: last}
		return document.Apply(markdown.Edit{From: from, To: to, Markup: body})
	}
	end, gap := document.End(), ""
	if end.Column > 0 {
		gap = "\n\n"
	} else if strings.TrimSpace(document.Source(end.Line-1)) != "" {
		gap = "\n"
	}
	block := gap + blockStart + "\n" + body + blockEnd + "\n"
	edited, err := document.Apply(markdown.Edit{From: end, To: end, Markup: block})
	if err == nil {
		document, err = markdown.Parse(edited)
	}
	if err != nil {
		return nil, err
	}
	// A block that could not be found again would be added at every run.
	if start, _, _ := findBlock(document); start == 0 {
		return nil, errors.New("it ends inside a code fence or a comment")
	}
	return edited, nil
}
