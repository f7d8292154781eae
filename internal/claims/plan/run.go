package plan

import (
	"context"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/store"
	"github.com/preflight/preflight/preflight"
)

// claimID is the id of a task's claim. The entry's file is "" in a sweep, which has one plan.
func claimID(entry Entry) string { return strings.TrimPrefix(entry.File+":"+entry.ID(), ":") }

// trial is what a command did on the clean tree.
type trial struct {
	result preflight.Result
	// left is what a pass left behind, and lack what a failure seems to miss.
	left []string
	lack Lack
}

// Runner finds the results of tasks. A task's result depends on its plan and
// the tree, and not on which other tasks were asked for or were reused.
type Runner struct {
	Scope   *engine.Scope
	Timeout time.Duration
	// Jobs is how many commands may run at once.
	Jobs int
	// Plan is the file of the entries that name none.
	Plan string

	// others holds, by blob, the tasks of the plans that were searched for an id.
	others map[string][]Task
	// past holds, by their ending, all versions of the files that may be plans.
	past map[string]git.Files
	// trials is by command.
	trials map[string]*trial
}

// run runs each distinct command once, on the clean tree. A task that fails
// there for want of what earlier ones make is then run after them.
func (r *Runner) run(ctx context.Context, entries []Entry) (map[*Task]preflight.Result, error) {
	r.trials = map[string]*trial{}
	if err := r.try(ctx, entries); err != nil {
		return nil, err
	}
	results := map[*Task]preflight.Result{}
	// lastLacking holds, for each plan, the last task that misses a file. Its displaced boxes are a plan of their own.
	lastLacking := map[string]Entry{}
	for _, entry := range entries {
		tried := r.trials[entry.Command]
		results[entry.Task] = tried.result
		list := joinKey(entry.File, strconv.FormatBool(entry.Displaced))
		last, seen := lastLacking[list]
		if tried.lack.Any() && (!seen || last.Line < entry.Line) {
			lastLacking[list] = entry
		}
	}
	for _, list := range slices.Sorted(maps.Keys(lastLacking)) {
		chained, err := r.runChain(ctx, lastLacking[list])
		if err != nil {
			return nil, err
		}
		maps.Copy(results, chained)
	}
	return results, nil
}

func (r *Runner) claim(entry Entry, after []*engine.Claim) (*engine.Claim, error) {
	return newClaim(r.Scope, claimID(entry), entry.Name(), Runnable(entry.Command), r.Timeout, after)
}

// try gives a trial to each command that has had none.
func (r *Runner) try(ctx context.Context, entries []Entry) error {
	var claims []*engine.Claim
	var trials []*trial
	for _, entry := range entries {
		if r.trials[entry.Command] != nil {
			continue
		}
		claim, err := r.claim(entry, nil)
		if err != nil {
			return err
		}
		r.trials[entry.Command] = &trial{}
		claims = append(claims, claim)
		trials = append(trials, r.trials[entry.Command])
	}
	results, err := r.Scope.Gather(ctx, claims, r.Jobs)
	if err != nil {
		return err
	}
	for i, result := range results {
		trials[i].result = result
		if err := trials[i].study(ctx, r.Scope, claims[i]); err != nil {
			return err
		}
	}
	return nil
}

// study reads the evidence, so that a reused result tells as much as a fresh one.
func (t *trial) study(ctx context.Context, scope *engine.Scope, claim *engine.Claim) error {
	if t.result.EvidenceID == "" {
		return nil
	}
	evidence, err := scope.Store.Load(t.result.EvidenceID)
	switch {
	case err != nil:
		return err
	case evidence.Status == preflight.Pass:
		t.left = evidence.Left
		return nil
	case evidence.Kind != preflight.KindTask, t.result.Status == preflight.Flaky:
		return nil
	}
	log, err := scope.Store.Verify(evidence)
	if err != nil {
		return err
	}
	_, output, err := store.ParseLog(log)
	if err != nil {
		return err
	}
	files, err := scope.Target.Files(ctx)
	if err != nil {
		return err
	}
	inputs, err := scope.Inputs(claim)
	if err != nil {
		return err
	}
	t.lack = LackOf(inputs.Facts, calledScripts(inputs), output, func(name string) bool {
		_, found := files.Find(name)
		return found || files.HasDir(name)
	})
	return nil
}

// calledScripts returns the facts of the shell scripts that a command runs, and does not only name.
func calledScripts(inputs *engine.Inputs) []shell.Facts {
	var scripts []shell.Facts
	for file, facts := range inputs.ScriptFacts {
		if name := path.Base(file); inputs.Facts.Calls(name) || inputs.Scripts.Calls(name) {
			scripts = append(scripts, facts)
		}
	}
	return scripts
}
