package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// confirmations is how many passes in a row outweigh a failure on the same inputs.
const confirmations = 3

func (j *judgment) judgeCriteria(ctx context.Context) ([]preflight.Result, error) {
	d, err := j.docketOf(j.target.Config.Criteria)
	if err != nil {
		return nil, err
	}
	if err := d.decide(ctx); err != nil {
		return nil, err
	}
	results, err := d.gather(ctx)
	if err != nil {
		return nil, err
	}
	// The tasks of plans come after, since they use the same snapshot.
	tasks, err := j.judgePlans(ctx)
	if results = append(results, tasks...); j.CriteriaOnly && len(results) == 0 && err == nil {
		return []preflight.Result{{ID: "criteria", Title: "Criteria", Status: preflight.NotApplicable, Reason: "this tree has none"}}, nil
	}
	return results, err
}

// gather finds evidence for each claim that is still undecided.
func (d *docket) gather(ctx context.Context) ([]preflight.Result, error) {
	for _, c := range d.ordered {
		if c.result.Status != preflight.NotRun {
			continue
		}
		if err := d.computeKey(ctx, c); err != nil {
			return nil, err
		}
		c.due = !d.reuse(c)
	}
	// Each round starts from a clean snapshot, so that one run of a command cannot sway the next.
	for {
		round := d.withNeeds(func(c *claim) bool { return c.due && len(c.attempts) < d.runsWanted(c) && !c.hopeless() })
		if len(round) == 0 {
			break
		}
		if err := d.runRound(ctx, round); err != nil {
			return nil, err
		}
	}
	results := make([]preflight.Result, len(d.claims))
	for i, c := range d.claims {
		if c.due {
			if err := d.conclude(ctx, c); err != nil {
				return nil, err
			}
		}
		if c.result.Status == preflight.Pass && c.history.Failure != "" && !d.replaying {
			d.notice(c.ID, "it failed on these same inputs before (evidence %s), and has since passed %d times in a row", c.history.Failure, confirmations)
		}
		results[i] = c.result
	}
	return results, nil
}

// withNeeds lists the chosen claims and all that they need, each after its needs.
func (d *docket) withNeeds(chosen func(*claim) bool) []*claim {
	needed := map[*claim]bool{}
	for _, c := range slices.Backward(d.ordered) {
		if needed[c] = needed[c] || chosen(c); needed[c] {
			c.due = true
			for _, need := range c.needs {
				needed[need] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(d.ordered), func(c *claim) bool { return !needed[c] })
}

func (d *docket) runsWanted(c *claim) int {
	unproven := c.history.Failure != "" && !c.history.Settled && !d.replaying
	if unproven && !slices.ContainsFunc(c.attempts, (*attempt).failed) {
		return max(d.Repeat, confirmations)
	}
	return d.Repeat
}

// hopeless reports whether the claim could not even be started.
func (c *claim) hopeless() bool {
	return slices.ContainsFunc(c.attempts, func(a *attempt) bool { return !a.ran })
}

// conclude turns a claim's attempts into its result.
func (d *docket) conclude(ctx context.Context, c *claim) error {
	deciding, passes, runs := c.attempts[len(c.attempts)-1], 0, 0
	for _, a := range slices.Backward(c.attempts) {
		if a.failed() {
			deciding = a
		} else {
			passes++
		}
		if a.ran {
			runs++
		}
	}
	result := &c.result
	result.Cached, result.Hints = false, deciding.hints
	if result.Status, result.Reason = preflight.NotRun, deciding.unmet; deciding.evidence != nil {
		d.cite(result, deciding.evidence)
	}
	switch {
	case deciding.ran && deciding.failed() && passes > 0:
		result.Status, result.Reason = preflight.Flaky, fmt.Sprintf("passed %d of %d runs on the same inputs; this one: %s", passes, runs, result.Reason)
	case !deciding.failed() && runs > 1:
		result.Reason = fmt.Sprintf("passed all %d runs", runs)
	}
	if deciding.answer != nil {
		c.hearing.report(c, deciding.answer)
	} else if deciding.failed() && deciding.evidence != nil {
		result.Command, result.Excerpt = deciding.evidence.Command, deciding.excerpt
		result.Hints = append(result.Hints, d.untrackedHints(ctx, deciding)...)
		if lacking := d.lackingCopies(); len(lacking) > 0 {
			result.Hints = append(result.Hints, "snapshot.copy names "+words.List(lacking)+", which this working tree lacks")
		}
	}
	if deciding.ran {
		d.settled[c.key] = *result
	}
	return d.remember(c, deciding)
}
