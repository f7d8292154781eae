package plan

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/tasks"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// plansID is what --only and --skip call the watch on plans.
const plansID = "plans"

// quotedCommand is how much of a command a message shows.
const quotedCommand = 60

// Source watches the plans under [plans]. It holds each task that a change turns complete to its command,
// its tests or its files. A manual check and a push judge every complete task.
func Source() engine.Source {
	return engine.Source{Claims: claims, IDs: ids, Gather: gather, Replay: replay}
}

func ids(settings *config.Config) []string {
	if len(settings.Plans.Files) == 0 {
		return nil
	}
	return []string{plansID}
}

// claims returns one claim for the watch as a whole. Its tasks are found when it is gathered.
func claims(_ context.Context, scope *engine.Scope) ([]*engine.Claim, error) {
	files := scope.Target.Config.Plans.Files
	if len(files) == 0 {
		return nil, nil
	}
	claim := &engine.Claim{ID: plansID, Kind: preflight.KindTask, Title: "Complete tasks pass in " + words.List(files)}
	if why := scope.Selection.Skipped(plansID); why != "" {
		claim.Decide(preflight.Skipped, why)
	}
	return []*engine.Claim{claim}, nil
}

func gather(ctx context.Context, scope *engine.Scope, claims []*engine.Claim) ([]preflight.Result, error) {
	whole := claims[0].Result()
	if !claims[0].Open() {
		return []preflight.Result{whole}, nil
	}
	ticks, results, err := findTicks(ctx, scope)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(ticks))
	for i, t := range ticks {
		entries[i] = t.entry
	}
	runner := Runner{Scope: scope, Timeout: scope.Target.Config.Plans.TaskTimeout(), Jobs: 1}
	evidence, err := runner.Prove(ctx, entries)
	if err != nil {
		return nil, err
	}
	evidence.failVacuous(entries)
	fails := func(t tick) bool {
		ran, isJudged := evidence.Results[t.entry.Task]
		return isJudged && ran.Status != preflight.Pass
	}
	if err := findEarlierOpen(ctx, scope, ticks, fails); err != nil {
		return nil, err
	}
	stillPassing := 0
	var unproved []Entry
	for _, t := range ticks {
		ran, isJudged := evidence.Results[t.entry.Task]
		result := t.result(evidence)
		// No flags of a manual check name a push's comparison.
		if result.Blocks() && scope.Target.Staged {
			result.Rerun = scope.Rerun(plansID)
		}
		files := evidence.Missing[t.entry.Task]
		if len(files) > 0 && ran.Status == preflight.Pass && t.history != unchanged {
			scope.Notice(claimID(t.entry), "it passes, but %s", neverHad(files))
		}
		switch {
		case t.history == unchanged && !isJudged:
		case t.history == unchanged && result.Status == preflight.Pass:
			stillPassing++
		case !isJudged && !t.hadCommand() && t.entry.Format != tasks.Headings:
			unproved = append(unproved, t.entry)
		default:
			results = append(results, result)
		}
	}
	results = append(results, unprovedResults(unproved)...)
	switch {
	case stillPassing > 0:
		whole.Status, whole.Reason = preflight.Pass, "no regression in "+words.Count(stillPassing, "task")
	case len(results) == 0:
		whole.Status, whole.Reason = preflight.NotApplicable, "no task turns complete"
		whole.Level = preflight.Off
	default:
		return results, nil
	}
	return append(results, whole), nil
}

// failVacuous fails each complete task that rests on a command that cannot fail.
func (e Evidence) failVacuous(complete []Entry) {
	const hint = "give it a command that fails while the work is missing, or set its status back"
	for _, entry := range complete {
		if _, isJudged := e.Results[entry.Task]; !isJudged && entry.CannotFail() {
			failed := preflight.Result{Status: preflight.Fail, Reason: entry.Problem, Hints: []string{hint}}
			e.Results[entry.Task] = failed
		}
	}
}

// unprovedResults warns once for each plan, since most tasks in a list of checkboxes have no command.
func unprovedResults(entries []Entry) (results []preflight.Result) {
	keys, label := map[string][]string{}, map[string]string{}
	for _, entry := range entries {
		label[entry.File] = "a Verify: line"
		if entry.Format == tasks.GSD {
			label[entry.File] = "<verify><automated>"
		}
		keys[entry.File] = append(keys[entry.File], entry.Key)
	}
	for _, file := range slices.Sorted(maps.Keys(keys)) {
		message := "marked complete with no command or test to prove it: " + words.List(keys[file])
		results = append(results, preflight.Result{
			ID: file + ":unproved", Kind: preflight.KindTask,
			Title:  words.Count(len(keys[file]), "task") + " in " + file,
			Reason: "nothing to run", Level: preflight.Warn,
			Findings: []preflight.Finding{{File: file, Message: message}},
			Hints:    []string{"give a task " + label[file] + ", or an entry under [tasks] in " + mapsOf(file)[0]},
		})
	}
	return results
}

func (t tick) hadCommand() bool { return t.was != nil && t.was.HasProof() }

// result gives a complete task's result the weight that its history calls for.
func (t tick) result(evidence Evidence) preflight.Result {
	task := t.entry.Task
	ran, isJudged := evidence.Results[task]
	if !isJudged {
		ran = preflight.Result{Reason: task.Problem}
	}
	isFalse := evidence.isFalseDone(task)
	result := task.Result(ran, t.entry.File)
	result.ID = claimID(t.entry)
	result.Level = preflight.Warn
	// An imported task's command may fail on this machine alone, but a missing file is missing anywhere.
	if t.history == completed && isJudged || t.history == added && isFalse {
		result.Level = preflight.Block
	}
	if len(result.Findings) > 0 {
		result.Findings[0].Message = "Task " + task.Key + ": " + t.complaint(&result, isJudged, isFalse)
	}
	result.Hints = slices.Clip(result.Hints)
	switch {
	case result.Status != preflight.Fail, isFalse, isVacuous(task, &result):
	case timedOut(&result):
		result.Hints = append(result.Hints, "timeout under [plans] in "+config.FileName+" allows more")
	case result.Blocks():
		result.Hints = append(result.Hints, "commit the task's work along with the plan, or set its status back")
	}
	return result
}

// isVacuous reports whether a result is that of [Evidence.failVacuous].
func isVacuous(task *Task, result *preflight.Result) bool {
	return task.CannotFail() && result.Reason == task.Problem
}

// timedOut tells a command that gave no exit code from a failure that is not a command's.
func timedOut(failed *preflight.Result) bool {
	return failed.ExitCode == nil && failed.Command != "" && failed.Tests == nil && failed.EvidenceID != ""
}

func (t tick) complaint(result *preflight.Result, isJudged, isFalse bool) string {
	what := t.history.String()
	switch {
	case isFalse:
		return `false "done": ` + result.Reason
	case isVacuous(t.entry.Task, result):
		return "it is marked complete, but " + result.Reason
	case !isJudged && t.hadCommand():
		const takenAway = "%s, and this change takes away its command %q"
		return fmt.Sprintf(takenAway, what, words.Clip(t.was.Proof(), quotedCommand))
	case !isJudged:
		return what + ", but " + t.entry.Problem
	case result.Status == preflight.Errored:
		return "it is marked complete, but cannot be verified: " + result.Reason
	}
	return what + ", but " + whatFails(t.entry.Task) + ": " + result.Reason
}
