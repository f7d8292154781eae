package engine

import (
	"context"
	"slices"

	"github.com/preflight/preflight/preflight"
)

// Partner lets two processes share the running of commands. It can spare a run, but cannot
// give a pass: that comes only from the store, which is asked again after Meet.
type Partner interface {
	// Meet is told which commands are due. It may wait, and returns the outcomes that stand in for some of them.
	Meet(ctx context.Context, due []Due) []Outcome
	// Starting is told which commands are about to run after all, and Ended how they ended.
	Starting(ctx context.Context, due []Due)
	Ended(outcomes []Outcome)
}

// Due is a command that no pass on record stands in for.
type Due struct {
	Key, Tree string
	// Result is how its claim stands without evidence.
	Result preflight.Result
	// Reusable is set if another process's pass would stand in for it.
	Reusable bool
	// FailedBefore is set if it, or what it needs, last failed on these same inputs.
	FailedBefore bool
}

// Outcome is how a command with some key ended on a tree.
type Outcome struct {
	Key    string           `json:"key"`
	Tree   string           `json:"tree"`
	Result preflight.Result `json:"result"`
	// Edited is the tree that a fix made of that one.
	Edited string `json:"edited,omitempty"`
	// Disturbed is set if it failed since tracked files changed, which another program may have done.
	Disturbed bool `json:"disturbed,omitempty"`
}

// meetPartner settles the due jobs that the run's partner can answer for.
func (s *Scope) meetPartner(ctx context.Context, cache *cache, open []*job) {
	partner := s.Options.Partner
	if partner == nil {
		return
	}
	due := s.dueAmong(open)
	if len(due) == 0 {
		return
	}
	outcomes := map[string]Outcome{}
	for _, outcome := range partner.Meet(ctx, due) {
		outcomes[outcome.Key] = outcome
	}
	for _, j := range open {
		if !j.isDueCommand() {
			continue
		}
		if cache.knows(j) {
			*j.history = s.Store.History(j.keyID)
			j.due = j.history.Pass == nil || !cache.reuse(ctx, j)
		}
		if outcome, ok := outcomes[j.keyID]; ok && j.due {
			s.adopt(j, outcome)
		}
	}
	if due := s.dueAmong(open); len(due) > 0 && !s.halt.isOn() {
		partner.Starting(ctx, due)
	}
}

func (j *job) isDueCommand() bool { return j.due && j.claim.Func == nil }

func (s *Scope) dueAmong(jobs []*job) (due []Due) {
	mayReuse := !s.Options.NoCache && s.Options.Repeat <= 1
	for _, j := range jobs {
		if j.isDueCommand() {
			due = append(due, Due{
				Key: j.keyID, Tree: s.Target.Tree, Result: j.claim.Result(),
				Reusable: mayReuse && reusable(j.claim), FailedBefore: j.failedBefore(),
			})
		}
	}
	return due
}

func (j *job) failedBefore() bool {
	return j.history.Unsettled() || slices.ContainsFunc(j.needs, (*job).failedBefore)
}

// adopt makes an outcome a job's result, unless it would pass, or is a fix of another tree.
func (s *Scope) adopt(j *job, outcome Outcome) {
	if outcome.Result.Status.Satisfied() || outcome.Edited != "" && outcome.Tree != s.Target.Tree {
		return
	}
	j.takeResult(outcome.Result)
	j.due, j.claim.edited = false, outcome.Edited
	if j.claim.Final {
		s.halt.after(j.result)
	}
}

// tellPartner hands on the results of the commands that this run took upon itself.
func (s *Scope) tellPartner(open []*job) {
	if s.Options.Partner == nil || !slices.ContainsFunc(open, (*job).isDueCommand) {
		return
	}
	var outcomes []Outcome
	for _, j := range open {
		// A command that another's failure stopped has no result of its own.
		if j.isDueCommand() && !j.deciding().stopped && !j.claim.awaitsStaging() {
			outcomes = append(outcomes, Outcome{
				Key: j.keyID, Tree: s.Target.Tree, Result: j.result,
				Edited: j.claim.edited, Disturbed: j.deciding().disturbed,
			})
		}
	}
	s.Options.Partner.Ended(outcomes)
}
