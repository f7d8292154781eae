package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/preflight"
)

// These stand where a result's id would. No criterion's id has a colon.
const (
	runID    = "preflight:run"
	noticeID = "preflight:notice"
)

// problem is one thing that a CI format must bring to its reader. Its text is not yet safe.
type problem struct {
	preflight.Finding
	id, title string
	blocks    bool
	// subject is empty unless the report has several.
	subject string
	// help says how to see the cause, or fix it.
	help []string
	// rank is its place among the problems of its result.
	rank int
}

// problems lists all that blocks or warns. One of them blocks unless the verdict is a pass.
func problems(report *preflight.Report) []problem {
	var list []problem
	if fault := runFault(report); fault != nil {
		list = append(list, problem{
			Finding: preflight.Finding{Message: fault.Message}, id: runID, title: "preflight could not judge",
			blocks: true, help: labelledLines("hint", fault.Hint),
		})
	}
	for i := range report.Results {
		r := &report.Results[i]
		subject := subjectLabel(report, r.Subject)
		for rank, issue := range r.Issues() {
			if len(r.Findings)+r.Omitted == 0 {
				issue.Message = r.Title + ": " + Standing(r)
			}
			list = append(list, problem{
				Finding: issue.Finding, id: r.ID, title: r.Title, blocks: r.Blocks(), subject: subject,
				help: append(transcript(r), advice(r)...), rank: rank,
			})
		}
		for rank, finding := range r.Advice {
			finding.Message = finding.Text()
			list = append(list, problem{Finding: finding, id: r.ID, title: r.Title, subject: subject, rank: rank})
		}
	}
	for _, notice := range report.Notices {
		notice.Message = notice.Check + ": " + notice.Message
		subject := subjectLabel(report, notice.Subject)
		list = append(list, problem{Finding: notice.Finding, id: noticeID, title: "preflight notice", subject: subject})
	}
	return list
}

// text is the message and its help as safe lines.
func (p problem) text() string {
	message := p.Message
	if p.subject != "" {
		message += " (in " + p.subject + ")"
	}
	return SafeBlock(append([]string{message}, p.help...))
}

// severity is the word that SARIF and GitHub both have for the problem's weight.
func (p problem) severity() string {
	if p.blocks {
		return "error"
	}
	return "warning"
}

// runFault is why a report does not pass, where no result says so.
func runFault(report *preflight.Report) *preflight.Error {
	if report.Error == nil && len(report.Results) == 0 {
		return &preflight.Error{Message: "nothing was judged"}
	}
	return report.Error
}

// subjectLabel tells a subject from the report's others, if there are any.
func subjectLabel(report *preflight.Report, index int) string {
	if len(report.Subjects) < 2 {
		return ""
	}
	subject := report.Subjects[index]
	if subject.Commit == "" {
		return subject.Compared
	}
	return subject.Ref + " at " + git.Short(subject.Commit)
}

// Standing gives a result's status and reason, where no status word stands beside it.
func Standing(r *preflight.Result) string {
	if r.Status == preflight.Fail && r.Reason != "" {
		return r.Reason
	}
	return strings.TrimSuffix(strings.ReplaceAll(r.Status.String(), "_", " ")+": "+r.Reason, ": ")
}

// transcript is the command that ran and the telling part of its output.
func transcript(r *preflight.Result) []string {
	var lines []string
	if r.Kind != preflight.KindCheck && r.EvidenceID != "" {
		lines = strings.Split("$ "+strings.ReplaceAll(r.Command, "\n", "\n> "), "\n")
	}
	for _, line := range r.Excerpt {
		lines = append(lines, "| "+line)
	}
	return lines
}

func advice(r *preflight.Result) []string {
	return append(labelledLines("hint", r.Hints...), labelledLines("rerun", r.Rerun)...)
}

// Account is all that a result which is not satisfied has to show, with at most limit findings.
func Account(r *preflight.Result, limit int) []string {
	var lines []string
	shown := r.Findings[:min(limit, len(r.Findings))]
	for _, finding := range shown {
		lines = append(lines, Placed(finding, finding.Text()))
	}
	if more := len(r.Findings) - len(shown) + r.Omitted; more > 0 && r.Log == "" {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	} else if more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more, in the log", more))
	}
	if r.Tests != nil { // a failure names its tests first
		lines = append(lines, transcript(r)...)
	} else {
		lines = append(transcript(r), lines...)
	}
	return slices.Concat(lines, advice(r), labelledLines("log", r.Log))
}

// TestLines names up to limit of the tests that a result rests on, each after its status.
func TestLines(r *preflight.Result, limit int) (lines []string) {
	if r.Tests == nil {
		return nil
	}
	shown := r.Tests.Cases[:min(limit, len(r.Tests.Cases))]
	for _, test := range shown {
		lines = append(lines, test.Status.String()+": "+test.String())
	}
	if more := r.Tests.Passed + r.Tests.Failed + r.Tests.Skipped - len(shown); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more, in the log", more))
	}
	return lines
}

// Placed puts a finding's place before a text.
func Placed(finding preflight.Finding, text string) string {
	if finding.File == "" {
		return text
	}
	return finding.Place() + ": " + text
}

func labelledLines(label string, texts ...string) []string {
	var lines []string
	for _, text := range texts {
		if len(lines) > 0 && strings.HasPrefix(text, " ") { // it goes on from the one before
			lines = append(lines, strings.Repeat(" ", len(label))+text)
		} else if text != "" {
			lines = append(lines, label+": "+text)
		}
	}
	return lines
}

// SafeBlock joins lines, none of which can then pass for two.
func SafeBlock(lines []string) string {
	safe := make([]string, len(lines))
	for i, line := range lines {
		safe[i] = Safe(line)
	}
	return strings.Join(safe, "\n")
}
