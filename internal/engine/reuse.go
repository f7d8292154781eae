package engine

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/key"
	"github.com/preflight/preflight/internal/store"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// cache looks up and remembers results by their keys.
type cache struct {
	repo    *git.Repo
	target  *subject.Target
	store   *store.Store
	options Options
	// finished holds the results of this run.
	finished map[string]finished
	// present holds the keys of the jobs that would run if nothing were reused.
	present map[string]bool
	off     bool
}

// finished is a result of this run, and the tree that it is about.
type finished struct {
	result preflight.Result
	tree   string
}

func (s *Scope) newCache(jobs []*job) *cache {
	present := map[string]bool{}
	for _, j := range jobs {
		present[j.keyID] = true
	}
	return &cache{
		repo: s.Repo, target: s.Target, store: s.Store, options: s.Options,
		finished: s.session.finished, present: present, off: s.replaying,
	}
}

func (c *cache) knows(j *job) bool { return !c.off && j.claim.Reuse != RememberNothing }

// lookUp reads what is remembered of a job's key, and of the keys of its needs.
func (c *cache) lookUp(j *job) {
	if j.history != nil {
		return
	}
	j.history = &store.History{}
	if c.knows(j) {
		*j.history = c.store.History(j.keyID)
	}
	for _, need := range j.needs {
		c.lookUp(need)
	}
}

// reuse settles a job by an earlier result with the same key, if there is one that may stand.
func (c *cache) reuse(ctx context.Context, j *job) bool {
	c.lookUp(j)
	if !c.knows(j) {
		return false
	}
	// A fix may have run already, to find out which tree to judge.
	ranHere := func(earlier finished) bool {
		return j.claim.Edits && earlier.tree == c.target.Tree && c.target.Commit == ""
	}
	if earlier, ok := c.finished[j.keyID]; ok && (ranHere(earlier) || reusable(j.claim)) {
		j.takeResult(earlier.result)
		if !ranHere(earlier) {
			j.result.Cached = j.result.Status == preflight.Pass
			j.result.Details = nil
		}
		return true
	}
	earlier := c.candidate(j)
	obstacle := c.obstacle(j, earlier)
	if obstacle == "" && earlier != nil {
		recorder{c.store, c.target}.cite(&j.result, earlier)
		j.result.Cached = true
		return true
	}
	if obstacle == "" && c.options.Verbose {
		obstacle = c.whatChanged(ctx, j)
	}
	j.why = obstacle
	return false
}

// takeResult takes over the result of another job with the same key, which may be another claim's.
func (j *job) takeResult(result preflight.Result) {
	own := j.claim.Result()
	j.result = result
	j.result.ID, j.result.Title, j.result.Level, j.result.Rerun = own.ID, own.Title, own.Level, own.Rerun
}

// candidate returns the evidence that might stand in for a job, or nil.
func (c *cache) candidate(j *job) *preflight.Evidence {
	if !j.claim.ReuseFailure || j.history.Pass != nil || j.history.Failure == "" {
		return j.history.Pass
	}
	failure, err := c.store.Load(j.history.Failure)
	if err != nil || failure.ExitCode == nil {
		return nil
	}
	if _, err := c.store.Verify(failure); err != nil {
		return nil
	}
	return failure
}

// obstacle says why no pass may stand in for a job, other than that its key is new.
func (c *cache) obstacle(j *job, pass *preflight.Evidence) string {
	switch {
	case !reusable(j.claim):
		return "it, or what it needs, is never reused"
	case c.options.NoCache:
		return "--no-cache is set"
	case c.options.Repeat > 1:
		return "--repeat is set"
	case pass == nil && j.history.Failure != "":
		return "it failed on these same inputs before"
	case pass == nil:
		return ""
	case pass.Vacuous != "" && j.claim.isStrict():
		return "its pass proves nothing"
	case time.Since(pass.Ended) < 0:
		return "its pass is dated in the future"
	case time.Since(pass.Ended) > c.target.Config.ReuseFor:
		return "its pass is older than reuse_for"
	case slices.ContainsFunc(pass.Absent, c.isInitialised):
		return "a submodule that was empty has been initialised"
	case slices.ContainsFunc(j.history.Beside, func(companion string) bool { return !c.present[companion] }):
		return "it passed beside files that another command left, and that command has changed or does not run now"
	}
	return ""
}

// reusable is false for a claim that, itself or through its needs, depends on what no key can see.
func reusable(claim *Claim) bool {
	return !slices.ContainsFunc(InOrder([]*Claim{claim}), func(c *Claim) bool { return c.Reuse != ReusePasses })
}

func (c *cache) isInitialised(submodule string) bool {
	return fsutil.Exists(filepath.Join(c.repo.Root, submodule, ".git"))
}

func recordName(claim *Claim) string { return claim.Kind.String() + " " + claim.ID }

// mostChanges is how many changes a result names.
const mostChanges = 5

// whatChanged compares a job's key with that of its last run.
func (c *cache) whatChanged(ctx context.Context, j *job) string {
	last := c.store.LastRun(recordName(j.claim))
	if last == nil {
		return "no earlier run is on record"
	}
	// Each need is mixed into every part, so all of them would be named.
	if !slices.Equal(commandsIn(last.Key), commandsIn(j.key)) {
		return "what it needs changed"
	}
	var changes []string
	for _, part := range key.Changes(last.Key, j.key) {
		if part == filesPart {
			part = c.changedFiles(ctx, j, last.Tree)
		}
		changes = append(changes, part+" changed")
	}
	if len(changes) == 0 {
		return "its earlier pass is gone or damaged"
	}
	if len(changes) > mostChanges {
		changes = append(changes[:mostChanges], fmt.Sprint("and ", len(changes)-mostChanges, " more"))
	}
	return strings.Join(changes, "; ")
}

// commandsIn lists the parts of a key that are the definition of a claim or of a set-up.
func commandsIn(k key.Key) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(k.Portable)), func(part string) bool {
		return !strings.HasPrefix(part, definitionPart) && !strings.HasPrefix(part, setupPart)
	})
}

// changedFiles names the inputs of a job that differ from those in another tree.
func (c *cache) changedFiles(ctx context.Context, j *job, tree string) string {
	// git may have collected that tree. Then the files stay unnamed.
	changes, _ := c.target.Diff(ctx, tree)
	inputs := j.allInputs(map[*job]bool{})
	var names []string
	for _, change := range changes {
		reads := func(in *Inputs) bool { return in.TouchedBy([]git.Change{change}) }
		if slices.ContainsFunc(inputs, reads) {
			names = append(names, change.Path)
		}
	}
	if len(names) == 0 {
		return filesPart
	}
	return words.List(names)
}

// allInputs lists the inputs of a job, of its set-ups and of its needs.
func (j *job) allInputs(seen map[*job]bool) []*Inputs {
	seen[j] = true
	inputs := []*Inputs{j.claim.inputs}
	for _, needed := range j.setups {
		inputs = append(inputs, needed.inputs)
	}
	for _, need := range j.needs {
		if !seen[need] {
			inputs = append(inputs, need.allInputs(seen)...)
		}
	}
	return inputs
}

// remember notes a job's result for this run and, if it ran on the inputs of its key, for later ones.
func (c *cache) remember(j *job, deciding *attempt, ranOnKey bool) error {
	if !c.knows(j) || !deciding.ran {
		return nil
	}
	// The same run would pass for a claim that is not strict, so this is no sign of a flake.
	if j.result.Vacuous != "" && j.result.Status != preflight.Pass {
		return nil
	}
	// An edited tree belongs to the one that it was made from, which the key does not name.
	if len(j.companions) == 0 && deciding.edited == "" && j.result.Vacuous == "" {
		c.finished[j.keyID] = finished{j.result, c.target.Tree}
	}
	// The key names the content, so it says nothing of a run on pointers.
	if !ranOnKey || len(deciding.evidence.Pointers) > 0 {
		return nil
	}
	if err := c.store.RememberRun(recordName(j.claim), c.target.Tree, j.key); err != nil {
		return err
	}
	if j.result.Status == preflight.Pass {
		beside := slices.Sorted(maps.Keys(j.companions))
		return c.store.RememberPass(j.keyID, deciding.evidence.ID, j.history.Failure, beside...)
	}
	return c.store.RememberFailure(j.keyID, deciding.evidence.ID)
}
