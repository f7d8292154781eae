// Package plan judges the tasks of a plan by their commands, tests and files, and records the
// result in the plan's file. docs/plans.md describes the format.
package plan

import (
	"github.com/preflight/preflight/internal/tasks"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// MaxSize is the size, in bytes, of the largest plan that is read.
const MaxSize = 16 << 20

type (
	// Task is one task of a plan.
	Task = tasks.Task
	// Status is how far a task has come.
	Status = tasks.Status
	// Move gives a task another status.
	Move = tasks.Move
)

// The statuses that a plan's task can have.
const (
	Pending   = tasks.Pending
	Blocked   = tasks.Blocked
	Complete  = tasks.Complete
	Cancelled = tasks.Cancelled
)

// Plan is a parsed plan.
type Plan struct{ *tasks.Plan }

// Parse reads a plan. Every error is a [*preflight.Error].
func Parse(data []byte) (*Plan, error) { return parseBlob(data, int64(len(data))) }

// parseBlob is [Parse] for a file of which, past the limit, only the start was read.
func parseBlob(data []byte, size int64) (*Plan, error) {
	if size > MaxSize {
		message := "it is larger than the limit of " + words.Size(MaxSize)
		return nil, &preflight.Error{Message: message, Hint: "split the plan"}
	}
	parsed, err := tasks.ParsePlan(data)
	return &Plan{parsed}, err
}
