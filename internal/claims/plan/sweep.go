package plan

import (
	"slices"
	"time"

	"github.com/preflight/preflight/internal/tasks"
	"github.com/preflight/preflight/preflight"
)

// Outcome is what a sweep makes of a task.
type Outcome struct {
	*Task
	// After is the status that the evidence bears out.
	After Status
	// Reason is why it is blocked afterwards, if it is and that is known.
	Reason     string
	Result     preflight.Result
	Regression bool
	// Missing holds the files of a false "done".
	Missing []string
}

// Attention says why no command can settle the task as it is written, or "" if one can.
func (o *Outcome) Attention() string {
	switch {
	case o.Result.Status == preflight.Unmapped:
		return o.Result.Reason
	case len(o.Missing) > 0 && !o.HasProof():
		return o.Problem
	}
	return ""
}

// Sweep is a plan beside the evidence for its tasks.
type Sweep struct {
	// Name is the plan's file, as reports cite it.
	Name     string
	At       time.Time
	Outcomes []Outcome
	Warnings []preflight.Issue
	// Displaced are the plan's boxes that are not swept, since its headings are.
	Displaced []*Task
	// Moves bring the file up to date; Written says that they were made.
	Moves   []Move
	Written bool
	// Partial is set if only one task was asked for.
	Partial bool
}

// Evidence is what was found for some tasks.
type Evidence struct {
	// Tasks are those that were asked for, as they were before their commands ran.
	Tasks []*Task
	// Partial is set if the user chose among the tasks.
	Partial bool
	// Results holds a result for each of them that a command, a test or a missing file settles.
	Results map[*Task]preflight.Result
	// Missing holds the files that a task names and the tree never had, if it is complete or passes.
	Missing map[*Task][]string
}

// isFalseDone reports whether a task fails for its missing files.
func (e Evidence) isFalseDone(t *Task) bool {
	return len(e.Missing[t]) > 0 && e.Results[t].Status != preflight.Pass
}

// List reports the tasks as the plan has them, with no evidence.
func (p *Plan) List(name string) *Sweep {
	s := &Sweep{Name: name, At: time.Now(), Displaced: p.Displaced}
	notes := p.Notes
	if p.Unread != "" {
		notes = slices.Concat([]preflight.Finding{{Message: p.Unread}}, notes)
	}
	for _, note := range notes {
		note.File = name
		s.Warnings = append(s.Warnings, preflight.Issue{Check: "sweep", Finding: note})
	}
	for i := range p.Tasks {
		t := &p.Tasks[i]
		result := preflight.Result{Reason: "it was not run"}
		if t.Status == Cancelled {
			result.Status, result.Reason = preflight.SetAside, "it is cancelled"
		} else if !t.HasProof() {
			result.Status, result.Reason = preflight.Unmapped, t.Problem
		}
		outcome := Outcome{Task: t, After: t.Status, Reason: t.Reason, Result: t.Result(result, name)}
		s.Outcomes = append(s.Outcomes, outcome)
	}
	return s
}

// Doubt warns of each command that proves little.
func (s *Sweep) Doubt() {
	doubts := map[string]string{}
	for i := range s.Outcomes {
		if o := &s.Outcomes[i]; o.Runs() && o.Result.Status != preflight.Skipped {
			if _, known := doubts[o.Command]; !known {
				doubts[o.Command] = Doubt(o.Command)
			}
			if doubt := doubts[o.Command]; doubt != "" {
				s.warn(o.Task, "%s", doubt)
			}
		}
	}
	slices.SortStableFunc(s.Warnings, func(a, b preflight.Issue) int { return a.Line - b.Line })
}

func (s *Sweep) warn(t *Task, format string, args ...any) {
	s.Warnings = append(s.Warnings, preflight.Issue{Check: t.ID(), Finding: t.Finding(s.Name, format, args...)})
}

// Sweep weighs the evidence. The plan may have been edited since it was gathered:
// a result counts only for a task that is still there with the same command.
func (p *Plan) Sweep(name string, evidence Evidence) *Sweep {
	s := p.List(name)
	s.Partial = evidence.Partial
	then := make([]Entry, len(evidence.Tasks))
	for i, t := range evidence.Tasks {
		then[i].Task = t
	}
	m := newMatching(then, p.Entries(""))
	m.pair(func(e Entry) string { return joinKey(e.Key, e.Title, e.Proof()) })
	m.pair(func(e Entry) string { return joinKey(e.Title, e.Proof()) })
	for i := range s.Outcomes {
		o, was := &s.Outcomes[i], m.was[i]
		isJudged := false
		if was != nil {
			_, isJudged = evidence.Results[was.Task]
		}
		switch {
		case was == nil && evidence.Partial:
			o.Result = o.Task.Result(preflight.Result{Status: preflight.Skipped, Reason: "not in --task"}, name)
		case o.Status == Cancelled:
		case !o.HasProof() && !isJudged:
			if o.Status == Complete {
				o.After = Pending
			}
		case !isJudged || was.Status != o.Status && o.Status != Complete:
			const edited = "it was edited while the commands ran; sweep again"
			o.Result = o.Task.Result(preflight.Result{Reason: edited}, name)
		case evidence.isFalseDone(was.Task):
			o.After, o.Missing = Pending, evidence.Missing[was.Task]
			o.Result = o.Task.Result(evidence.Results[was.Task], name)
		default:
			s.weigh(o, evidence.Results[was.Task])
			if files := evidence.Missing[was.Task]; len(files) > 0 {
				s.warn(o.Task, "it passes, but %s", neverHad(files))
			}
		}
	}
	s.settleParents()
	s.Doubt()
	return s
}

// settleParents lets the subtasks prove a ticked task that has no proof of its own.
// An open one is left to its author, since it may ask for more than they do.
func (s *Sweep) settleParents() {
	statuses := map[*Task]preflight.Status{}
	for i := range slices.Backward(s.Outcomes) {
		o := &s.Outcomes[i]
		passed, open := false, false
		for _, subtask := range o.Subtasks {
			passed = passed || statuses[subtask] == preflight.Pass
			open = open || statuses[subtask] != preflight.Pass && subtask.Status != Cancelled
		}
		if o.Result.Status == preflight.Unmapped && passed && !open {
			const leftOpen = "its subtasks pass; mark it complete if it asks for no more"
			result := preflight.Result{Status: preflight.Unmapped, Reason: leftOpen}
			if o.Status == Complete {
				o.After, result = Complete, preflight.Result{Status: preflight.Pass, Reason: "its subtasks pass"}
			}
			o.Result = o.Task.Result(result, s.Name)
		}
		statuses[o.Task] = o.Result.Status
	}
}

func (s *Sweep) weigh(o *Outcome, ran preflight.Result) {
	o.Result = o.Task.Result(ran, s.Name)
	failed := ran.Status == preflight.Fail || ran.Status == preflight.Flaky
	if failed && timedOut(&o.Result) {
		s.warn(o.Task, "its command %s; --timeout allows more", ran.Reason)
	}
	why := o.Unwritable()
	switch {
	case o.Status == Complete:
		o.Regression = failed
		if failed {
			s.warn(o.Task, "regression: it is marked complete, but %s", whatFails(o.Task))
		}
	case ran.Status != preflight.Pass:
	case why == "":
		o.After, o.Reason = Complete, ""
		s.Moves = append(s.Moves, Move{Task: o.Task, To: Complete})
	case !o.HasStatus():
		o.After = Complete
		if o.Format != tasks.GSD {
			s.warn(o.Task, "it passes, but has no status to record that in")
		}
	default:
		// Words such as "awaiting sign-off" may mean more than a command can settle.
		ran.Status, ran.Reason = preflight.Unmapped, "its command passes, but "+why
		o.Result = o.Task.Result(ran, s.Name)
	}
}

func whatFails(t *Task) string {
	if t.Runs() {
		return "its command fails"
	}
	return "its tests do not pass"
}

// Report holds the results. It passes only if every task that was
// asked for is complete and verified, and there is at least one.
func (s *Sweep) Report() *preflight.Report {
	report, verified := &preflight.Report{Notices: s.Warnings}, false
	for i := range s.Outcomes {
		result := s.Outcomes[i].Result
		report.Results = append(report.Results, result)
		verified = verified || result.Status == preflight.Pass || result.Blocks()
	}
	if !verified {
		report.Results = append(report.Results, preflight.Result{
			ID: "verified", Title: "Something was verified",
			Reason: "every task that was asked for is cancelled or gone",
		})
	}
	return report
}

// Summary counts a plan's tasks. Total leaves out those that are cancelled.
type Summary struct {
	Total       int `json:"total"`
	Complete    int `json:"complete"`
	Pending     int `json:"pending"`
	Blocked     int `json:"blocked"`
	Cancelled   int `json:"cancelled"`
	Regressions int `json:"regressions"`
	// Attention counts the tasks that no command can settle as they are written.
	Attention int `json:"needs_attention"`
	// FalseDone counts the complete tasks whose files are missing.
	FalseDone int `json:"false_done"`
}

// Summary counts the tasks by how they stand after the sweep.
func (s *Sweep) Summary() Summary {
	var sum Summary
	counts := [...]*int{
		Pending: &sum.Pending, Blocked: &sum.Blocked, Complete: &sum.Complete, Cancelled: &sum.Cancelled,
	}
	for i := range s.Outcomes {
		o := &s.Outcomes[i]
		*counts[o.After]++
		if o.Regression {
			sum.Regressions++
		}
		if o.Attention() != "" {
			sum.Attention++
		}
		if len(o.Missing) > 0 {
			sum.FalseDone++
		}
	}
	sum.Total = len(s.Outcomes) - sum.Cancelled
	return sum
}

// Next returns the first pending task, or else the first regression, or nil.
// Most ticks have no command, so one that nothing contradicts comes last.
func (s *Sweep) Next() *Outcome {
	at := slices.IndexFunc(s.Outcomes, func(o Outcome) bool {
		isBareTick := o.Format != tasks.Headings && o.Status == Complete && len(o.Missing) == 0
		return o.After == Pending && !isBareTick
	})
	if at < 0 {
		at = slices.IndexFunc(s.Outcomes, func(o Outcome) bool { return o.Regression })
	}
	if at < 0 {
		at = slices.IndexFunc(s.Outcomes, func(o Outcome) bool { return o.After == Pending })
	}
	if at < 0 {
		return nil
	}
	return &s.Outcomes[at]
}
