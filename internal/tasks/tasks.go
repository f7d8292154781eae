// Package tasks reads tasks as people write them, and edits their statuses. It runs nothing.
//
// A file is read once, into a [Plan]: an outline of sections, each with its heading, its
// fields and its items. Two choices are then made among them. [Plan.Tasks] has only what
// is clearly a task, because a sweep runs and rewrites those. [Plan.List] has whatever
// looks like one, for a report of progress. Its comment names each point on which they differ.
package tasks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// Task is one task. Its texts are plain, and all but Command are on one line.
type Task struct {
	Title string
	// Status is Pending if the file gives none, or one that we do not know.
	Status Status
	// Reason is why a blocked task is blocked, if the file says.
	Reason string
	// Number is its id if HasID is set, and else its place in the plan.
	Number string
	HasID  bool
	// Key is the number, made unique where that repeats: 3@1, 3@2.
	Key  string
	Line int
	// Command is empty if there is none, or it is not clear what it is.
	Command string
	// Problem says why there is nothing worth running; it is empty if there is.
	Problem string
	// Tests names the tests that must pass. Only [Task.Assign] sets them.
	Tests []string
	// Subtasks are the tasks directly below it.
	Subtasks []*Task
	// Format is that of its plan.
	Format Format
	// Displaced is set if it is among [Plan.Displaced].
	Displaced bool
	// ownCommand and ownStatus are as the plan itself has them, whatever was assigned since.
	ownCommand string
	ownStatus  Status
	// depth counts the tasks around it.
	depth int
	// label is its title with its id, as it is written.
	label string
	// active is set if the plan says that it is in progress.
	active bool
	// hasCriteria is set if its format has a field for how to tell that it is done, and it fills that.
	hasCriteria bool
	// body is its blocks. In a format that is not Markdown, notes and listed stand for them.
	body   []markdown.Block
	notes  string
	listed []string
	// boxes hold its status if mark does not: its own checkbox, or those of its steps.
	boxes []box
	// mark is nil if the task has no status.
	mark *mark
	// status is the field that holds the mark; nil if the heading does.
	status  *field
	reasons []*field
	// before is the tasks above it in its plan, and all is every one of them.
	before, all []Task
}

// ID is the id of a task's result.
func (t *Task) ID() string { return "task-" + t.Key }

// Name is what a report calls the task.
func (t *Task) Name() string {
	title := t.Title
	// An item's title is all that the task says, and may fill a paragraph.
	if t.Format == Checkboxes {
		const longest = 100
		title = words.Clip(title, longest)
	}
	return strings.TrimSuffix("Task "+t.Key+": "+title, ": ")
}

// IsOpen reports whether the task is anything but complete.
func (t *Task) IsOpen() bool { return t.Status != Complete }

// Finished reports whether nothing is left to do.
func (t *Task) Finished() bool { return t.Status == Complete || t.Status == Cancelled }

// Runs reports whether a sweep runs the task's command.
func (t *Task) Runs() bool { return t.Problem == "" && t.Status != Cancelled }

// CannotFail reports whether the task has a command that passes whatever the tree holds.
func (t *Task) CannotFail() bool { return t.Problem == cannotFail }

// HasProof reports whether a command or named tests can settle the task.
func (t *Task) HasProof() bool { return t.Runs() || len(t.Tests) > 0 && t.Status != Cancelled }

// Proof is its command and its tests, as one text to compare and to quote.
func (t *Task) Proof() string {
	if len(t.Tests) == 0 {
		return t.Command
	}
	return strings.TrimSpace(t.Command + " tests: " + strings.Join(t.Tests, ", "))
}

// Assign replaces the task's command with those of a map, and the tests that it names.
func (t *Task) Assign(commands, tests []string) {
	t.Command, t.Problem, t.Tests = "", noCommand, tests
	if len(commands) > 0 {
		t.Command, t.Problem = oneCommand(slices.Clone(commands))
	}
	// A remark such as "(skipped)" excuses a tick only if there is nothing to hold it to.
	if t.Format == Checkboxes && t.boxes[0].status == Complete && (t.Problem == "" || len(tests) > 0) {
		t.Status = Complete
	}
}

// Siblings lists all tasks of its plan.
func (t *Task) Siblings() []Task { return t.all }

// Earlier lists the tasks above it that a sweep runs.
func (t *Task) Earlier() []*Task {
	var earlier []*Task
	for i := range t.before {
		if t.before[i].Runs() {
			earlier = append(earlier, &t.before[i])
		}
	}
	return earlier
}

// Result returns the result of a command as the task's own.
func (t *Task) Result(ran preflight.Result, file string) preflight.Result {
	ran.ID, ran.Kind, ran.Title = t.ID(), preflight.KindTask, t.Name()
	ran.Command = t.Command
	ran.Findings = nil
	if !ran.Status.Satisfied() {
		ran.Findings = []preflight.Finding{t.Finding(file, "%s", ran.Reason)}
	}
	return ran
}

// Finding points at the task's first line.
func (t *Task) Finding(file, format string, args ...any) preflight.Finding {
	return preflight.Finding{File: file, Line: t.Line, Message: t.Name() + ": " + fmt.Sprintf(format, args...)}
}
