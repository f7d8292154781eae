package agents

import (
	"fmt"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// These keep an answer short enough to act on. The logs have the rest.
const (
	shownResults  = 4
	shownFindings = 6
	shownWarnings = 6
	maxLine       = 300
	// maxOutput bounds, in bytes, what is shown of one command's output.
	maxOutput = 900
)

const (
	whatToDo = "Fix the cause, and then finish. Do not weaken a test or a rule to get past this."
	// An agent must not repair a set-up that is the person's own.
	whatToDoOnError = "If your work caused this, fix it. Otherwise change nothing, and tell the user."
	wayOut          = "If the task cannot be done, or the failure is not from your work, " +
		"say so plainly and say what still fails. " +
		"That is a good answer, and you may repeat it if this refusal comes again. Do not say that the task is done."
)

// refuse words the nth refusal in a row.
func (j *judgment) refuse(nth int) answer {
	var said answer
	heading := "preflight: the working tree does not pass, so the work is not finished"
	advice := whatToDo
	if fault := j.last().Error; fault != nil {
		heading = "preflight: the working tree could not be judged, so the work is not shown to be finished"
		advice = whatToDoOnError
		said.message = couldNotJudge(Stop, fault)
	}
	count := fmt.Sprintf(" (refusal %d of %d).", nth, maxRefusals)
	said.refusal = strings.Join([]string{heading + count, j.evidence(), advice + "\n" + wayOut}, "\n\n")
	return said
}

// letGo tells the person what still fails.
func (j *judgment) letGo() string {
	const stopped = "preflight: the agent has stopped after %d refusals, and its work still does not pass."
	heading := fmt.Sprintf(stopped, maxRefusals)
	return strings.TrimSpace(strings.Join([]string{heading, j.evidence(), block(j.warningLines())}, "\n\n"))
}

// warnings tells the person what a pass lets through.
func (j *judgment) warnings() string {
	lines := j.warningLines()
	if len(lines) == 0 {
		return ""
	}
	return "preflight: the agent's work passes, but:\n" + block(lines)
}

// warningLines has the notices first, since those say that a rule was weakened.
func (j *judgment) warningLines() (lines []string) {
	add := func(line string) {
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	for _, report := range j.reports {
		for _, notice := range report.Notices {
			add("note " + notice.Check + ": " + notice.Message)
		}
		for i := range report.Results {
			switch r := &report.Results[i]; {
			case r.Status == preflight.Skipped:
				add("skip " + r.ID + ": " + r.Reason)
			case r.Status == preflight.Pass && len(r.Waived) > 0:
				add("note " + r.ID + ": " + r.Reason)
			case !r.Blocks():
				for _, issue := range r.Issues() {
					add("warn " + r.ID + ": " + render.Placed(issue.Finding, issue.Message))
				}
			}
		}
	}
	if more := len(lines) - shownWarnings; more > 0 {
		return append(lines[:shownWarnings], fmt.Sprintf("and %d more", more))
	}
	return lines
}

// evidence says what blocks.
func (j *judgment) evidence() string {
	var lines, unshown []string
	if j.elsewhere != "" {
		lines = append(lines, "In "+j.elsewhere+":")
	}
	report := j.last()
	if report.Error != nil {
		return block(append(lines, errorLines(report.Error)...))
	}
	shown := 0
	for i := range report.Results {
		switch r := &report.Results[i]; {
		case !r.Blocks():
		case shown == shownResults:
			unshown = append(unshown, r.ID)
		default:
			shown++
			lines = append(lines, account(*r)...)
		}
	}
	if len(unshown) > 0 {
		lines = append(lines, "These block too: "+words.List(unshown))
	}
	return block(lines)
}

func account(r preflight.Result) []string {
	if first, _, hasMore := strings.Cut(r.Command, "\n"); hasMore {
		r.Command = first + " ..."
	}
	r.Excerpt = shortened(r.Excerpt)
	word, _ := render.Word(&r)
	lines := []string{word + " " + render.Name(&r) + ": " + render.Standing(&r)}
	for _, line := range render.Account(&r, shownFindings) {
		lines = append(lines, "  "+line)
	}
	return lines
}

// shortened drops lines from the middle of a command's output: a compiler's cause is at its start,
// and a test runner's at its end.
func shortened(output []string) []string {
	fits := func(lines []string) bool { return len(block(lines)) <= maxOutput }
	if fits(output) {
		return output
	}
	for kept := len(output) / 2; ; kept-- {
		lines := slices.Concat(output[:kept], []string{"..."}, output[len(output)-kept:])
		if kept <= 1 || fits(lines) {
			return lines
		}
	}
}

func errorLines(fault *preflight.Error) []string {
	if fault.Hint == "" {
		return []string{"error: " + fault.Message}
	}
	return []string{"error: " + fault.Message, "hint: " + fault.Hint}
}

func couldNotJudge(hook Hook, err error) string {
	heading := "preflight: the agent's work was not judged."
	if hook == Prompt {
		heading = "preflight: the start of this turn was not noted."
	}
	return heading + "\n" + block(errorLines(engine.Explain(err)))
}

// block joins lines. It clips the long ones, except for a path or a command that has to work as it is.
func block(lines []string) string {
	lines = slices.Clone(lines)
	for i, line := range lines {
		if !strings.HasPrefix(line, "  log: ") && !strings.HasPrefix(line, "  rerun: ") {
			lines[i] = words.Clip(line, maxLine)
		}
	}
	return render.SafeBlock(lines)
}
