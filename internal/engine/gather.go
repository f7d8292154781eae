package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/preflight/preflight/internal/key"
	"github.com/preflight/preflight/internal/store"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// confirmations is how many passes in a row outweigh a failure with the same key.
const confirmations = 3

// job is a claim on its way to a result.
type job struct {
	claim  *Claim
	result preflight.Result
	// needs holds the jobs of the claim's Needs, and then those of its After.
	needs  []*job
	setups []*setup

	key     key.Key
	keyID   string
	history *store.History
	// due is set once the claim has to run, and why then says what made it so.
	due      bool
	why      string
	attempts []*attempt
	// companions holds the keys of the jobs whose leftovers it may have seen.
	companions map[string]bool
}

func (s *Scope) gatherOnce(ctx context.Context, claims []*Claim, limit int) ([]preflight.Result, error) {
	jobs, byClaim, keys, err := s.keyedJobs(ctx, claims)
	if err != nil {
		return nil, err
	}
	var open []*job
	for _, claim := range claims {
		if claim.Open() {
			open = append(open, byClaim[claim])
		}
	}

	cache := s.newCache(jobs)
	for _, j := range open {
		j.due = !cache.reuse(ctx, j)
	}
	s.meetPartner(ctx, cache, open)
	if err := s.runFuncs(ctx, jobs); err != nil {
		return nil, err
	}
	if err := s.runCommands(ctx, jobs, keys, limit); err != nil {
		return nil, err
	}
	for _, j := range jobs {
		if !j.due {
			continue
		}
		s.conclude(ctx, j)
		deciding := j.deciding()
		// The files on disk may have changed between the key and the run.
		ranOnKey := j.claim.Func != nil || !deciding.ran || keys.brought.Equal(s.session.slot.slot.Brought)
		if err := cache.remember(j, deciding, ranOnKey); err != nil {
			return nil, err
		}
	}
	s.tellPartner(open)
	results := make([]preflight.Result, len(claims))
	for i, claim := range claims {
		results[i] = s.finish(byClaim[claim])
		if claim.Final {
			s.halt.after(results[i])
		}
	}
	return results, nil
}

// keyedJobs is [Scope.jobsFor], and gives a key to each open claim that has inputs, and to all that it needs.
func (s *Scope) keyedJobs(ctx context.Context, claims []*Claim) ([]*job, map[*Claim]*job, *keyBuilder, error) {
	jobs, byClaim, err := s.jobsFor(claims)
	keys := s.newKeyBuilder()
	if err == nil {
		err = keys.readBrought(ctx, jobs)
	}
	for _, claim := range claims {
		if err == nil && claim.Open() && claim.inputs != nil {
			err = keys.build(ctx, byClaim[claim])
		}
	}
	return jobs, byClaim, keys, err
}

// jobsFor makes a job of each claim and of all that they need. Each comes after its needs.
func (s *Scope) jobsFor(claims []*Claim) ([]*job, map[*Claim]*job, error) {
	var jobs []*job
	byClaim := map[*Claim]*job{}
	for _, claim := range InOrder(claims) {
		if claim.Open() && s.Encloses(claim) {
			claim.Decide(preflight.Errored, "its command started this very run")
		}
		if claim.Command.Run != "" || claim.Reuse != RememberNothing {
			inputs, err := s.Inputs(claim)
			if err != nil {
				return nil, nil, err
			}
			if claim.Open() && inputs.NoFiles && (inputs.Files != nil || len(claim.Paths) == 0) {
				globs := words.List(claim.Files.Globs)
				claim.Decide(preflight.Errored, "no file matches "+globs+", so nothing would run")
			}
		}
		j := &job{claim: claim, result: claim.Result()}
		for _, need := range slices.Concat(claim.Needs, claim.After) {
			j.needs = append(j.needs, byClaim[need])
		}
		for _, name := range claim.Setups {
			needed, err := s.setup(name)
			if err != nil {
				return nil, nil, err
			}
			j.setups = append(j.setups, needed)
		}
		byClaim[claim] = j
		jobs = append(jobs, j)
	}
	return jobs, byClaim, nil
}

// InOrder lists claims and all that they need, each once and after its needs.
func InOrder(claims []*Claim) []*Claim {
	var ordered []*Claim
	seen := map[*Claim]bool{}
	var visit func([]*Claim)
	visit = func(claims []*Claim) {
		for _, claim := range claims {
			if !seen[claim] {
				seen[claim] = true
				visit(claim.Needs)
				visit(claim.After)
				ordered = append(ordered, claim)
			}
		}
	}
	visit(claims)
	return ordered
}

// runFuncs runs the claims that are functions, side by side.
func (s *Scope) runFuncs(ctx context.Context, jobs []*job) error {
	records := s.recorder()
	group, ctx := errgroup.WithContext(ctx)
	for _, j := range jobs {
		if j.due && j.claim.Func != nil {
			group.Go(func() error {
				a, err := runFunc(ctx, j.claim, records, s.Repo.Env)
				j.attempts = []*attempt{a}
				return err
			})
		}
	}
	return group.Wait()
}

// runCommands runs the commands that are due, in rounds. Each round starts from
// a clean snapshot, so that one run of a command cannot sway the next.
func (s *Scope) runCommands(ctx context.Context, jobs []*job, keys *keyBuilder, limit int) error {
	for {
		next := withNeeds(jobs, func(j *job) bool {
			return j.due && j.claim.Func == nil && j.wantsAnotherRun(s.Options.Repeat)
		})
		if len(next) == 0 {
			return nil
		}
		for _, j := range next {
			if !j.due {
				j.due = true
				j.why = "another claim needs it"
			}
		}
		if s.halt.isOn() {
			for _, j := range next {
				j.attempts = append(j.attempts, s.halt.attempt())
			}
			return nil
		}
		rules := s.Target.Config
		ofBase := func(j *job) bool { return j.claim.OfBase && j.due && j.wantsAnotherRun(s.Options.Repeat) }
		if first := withNeeds(next, ofBase); len(first) > 0 {
			next, rules = first, rules.WithBaseSetups()
		}
		if err := runRound(ctx, s.newSandbox(next, keys, rules.Config), next, limit); err != nil {
			return err
		}
	}
}

// withNeeds lists the chosen jobs and all that they need, in their order.
func withNeeds(jobs []*job, chosen func(*job) bool) []*job {
	needed := map[*job]bool{}
	for _, j := range slices.Backward(jobs) {
		if needed[j] || chosen(j) {
			needed[j] = true
			for _, need := range j.needs {
				needed[need] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return !needed[j] })
}

func (j *job) wantsAnotherRun(repeat int) bool {
	if slices.ContainsFunc(j.attempts, func(a *attempt) bool { return !a.ran }) {
		return false
	}
	if j.history.Unsettled() && !slices.ContainsFunc(j.attempts, (*attempt).failed) {
		repeat = max(repeat, confirmations)
	}
	return len(j.attempts) < repeat
}

// deciding returns the first attempt that failed, or else the last.
func (j *job) deciding() *attempt {
	if i := slices.IndexFunc(j.attempts, (*attempt).failed); i >= 0 {
		return j.attempts[i]
	}
	return j.attempts[len(j.attempts)-1]
}

// conclude turns a job's attempts into its result.
func (s *Scope) conclude(ctx context.Context, j *job) {
	deciding := j.deciding()
	passes, runs := 0, 0
	for _, a := range j.attempts {
		if !a.failed() {
			passes++
		}
		if a.ran {
			runs++
		}
		if a.answer != nil {
			j.claim.answers = append(j.claim.answers, a.answer)
		}
	}

	j.claim.edited = deciding.edited
	j.result = j.claim.Result()
	result := &j.result
	s.recorder().fill(result, deciding)
	switch {
	case deciding.ran && deciding.failed() && passes > 0:
		result.Status = preflight.Flaky
		const flaky = "passed %d of %d runs on the same inputs; this one: %s"
		result.Reason = fmt.Sprintf(flaky, passes, runs, result.Reason)
	case !deciding.failed() && runs > 1:
		result.Reason = fmt.Sprintf("passed all %d runs", runs)
	}
	showsOutput := j.claim.Func == nil && deciding.evidence != nil && deciding.failed() && !deciding.judgment.HideOutput
	if showsOutput {
		result.Command = deciding.evidence.Command
		result.Excerpt = deciding.excerpt
		hinter := hinter{repo: s.Repo, target: s.Target, slot: s.session.slot.slot, status: s.Status}
		result.Hints = append(result.Hints, hinter.hints(ctx, deciding)...)
	}
	if j.why != "" && deciding.ran {
		result.Details = append(result.Details, "it ran because "+j.why)
	}
	for _, notice := range deciding.judgment.Notices {
		s.Notice(j.claim.ID, "%s", notice)
	}
}

// finish returns a job's result as the report is to have it.
func (s *Scope) finish(j *job) preflight.Result {
	if j.result.Status == preflight.Pass && j.history != nil && j.history.Failure != "" {
		const note = "it failed on these same inputs before (evidence %s), and has since passed %d times in a row"
		s.Notice(j.claim.ID, note, j.history.Failure, confirmations)
	}
	if j.result.Vacuous != "" && j.claim.Vacuous == preflight.Warn && j.claim.Open() {
		s.Notice(string(preflight.Vacuous), "%s proves nothing: %s", j.claim.ID, j.result.Vacuous)
	}
	if j.result.EvidenceID != "" {
		j.result.Rerun = cmp.Or(j.claim.Rerun, "preflight replay "+j.result.EvidenceID)
	}
	return j.result
}
