package render

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/preflight/preflight/preflight"
)

// Markdown writes the report for a pull request's comment or a job's summary.
// It has lists and no table: readers disagree on how a cell escapes \ and |.
func Markdown(w io.Writer, report *preflight.Report) error {
	var out strings.Builder
	fmt.Fprintf(&out, "## preflight: %s\n", report.Verdict())
	if fault := runFault(report); fault != nil {
		fmt.Fprintf(&out, "\nCould not judge: %s\n", inline(fault.Message))
		if fault.Hint != "" {
			fmt.Fprintf(&out, "\nHint: %s\n", inline(fault.Hint))
		}
	}
	if commit := report.FirstBadCommit(); commit != "" {
		fmt.Fprintf(&out, "\nFirst bad commit: %s\n", inline(commit))
	}
	subject := -1
	for i := range report.Results {
		r := &report.Results[i]
		if r.Subject != subject {
			subject = r.Subject
			fmt.Fprintf(&out, "\n### Judged: %s\n\n", inline(report.Subjects[subject].Compared))
		}
		out.WriteString(markdownResult(r))
	}
	if len(report.Notices) > 0 {
		out.WriteString("\n### Notices\n\n")
	}
	for _, p := range problems(report) {
		if p.id == noticeID {
			fmt.Fprintf(&out, "- note: %s\n", inline(p.text()))
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func markdownResult(r *preflight.Result) string {
	word, _ := Word(r)
	if r.Blocks() {
		word = "**" + word + "**"
	}
	item := "- " + word + ": " + inline(strings.TrimPrefix(r.Label+": "+r.Title, ": "))
	if remark := remarkOn(r); remark != "" {
		item += " (" + inline(remark) + ")"
	}
	if lines := account(r, shownFindings); !r.Status.Satisfied() && len(lines) > 0 {
		block := safeBlock(lines)
		fence := backticksFor(block, 3)
		item += strings.ReplaceAll("\n"+fence+"text\n"+block+"\n"+fence, "\n", "\n  ")
	}
	return item + "\n"
}

// inline is for text within a line. All but plain words go in a code span,
// since GitHub acts on @mentions, #references and :emoji: even if they are escaped.
func inline(text string) string {
	text = Safe(text)
	marked := strings.ContainsFunc(strings.ReplaceAll(text, ": ", " "), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(" ,.;'()-/%=", r)
	})
	if !marked && !strings.Contains(strings.ToLower(text), "www.") && strings.TrimSpace(text) == text {
		return text
	}
	// A reader drops one space from each end of a span, unless that is all there is.
	if strings.Trim(text, " `") != text && strings.Trim(text, " ") != "" {
		text = " " + text + " "
	}
	ticks := backticksFor(text, 1)
	return ticks + text + ticks
}

// backticksFor returns a run of backticks that is longer than any in the text.
func backticksFor(text string, least int) string {
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}
