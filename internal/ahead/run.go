package ahead

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/preflight/preflight/internal/check"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/store"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/preflight"
)

// Request is what a hook script asks for.
type Request struct {
	// Stage is commit after staging, and push after a commit.
	Stage preflight.Stage
	// ID is what the script wrote into [RequestFile].
	ID string
	// Index is the index as the user's command left it. The script has opened it, since another may take its place.
	Index *os.File
}

// errNotAsked ends a run before any command, since the tree is not one that the user has just staged or committed.
var errNotAsked = errors.New("there is nothing to run ahead")

// runner is one run in the background, and its engine.Partner.
type runner struct {
	Request

	repo    *git.Repo
	state   state
	journal *journalWriter
	// trees holds what may be staged while the run is of use: the tree at its start, and what the fixes make of it.
	trees sync.Map
}

// Run serves a request, unless a later one or a hook has taken its place. It keeps the results, and shows nothing.
func Run(ctx context.Context, repo *git.Repo, request Request) error {
	detach()
	r := &runner{Request: request, repo: repo, state: stateOf(repo)}
	if !isOwn(repo) {
		return os.Remove(r.state.request())
	}
	lock, err := r.awaitTurn(ctx)
	if lock == nil {
		return err
	}
	defer lock.Release()
	if r.journal, err = createJournal(r.state.journal(), r.Stage); err != nil {
		return err
	}
	defer func() { _ = errors.Join(r.journal.file.Close(), os.Remove(r.state.journal())) }()
	// A hook withdraws the request before it looks for a journal, so it either stops this run here or finds it.
	if !r.isLatest() || os.Remove(r.state.request()) != nil {
		return nil
	}
	r.state.dropOldFailures()
	r.judge(ctx)
	return nil
}

func (r *runner) isLatest() bool { return r.ID != "" && firstLine(r.state.request()) == r.ID }

// awaitTurn waits for the last run, which ends by itself if it is stale. It returns nil if the request is withdrawn.
func (r *runner) awaitTurn(ctx context.Context) (*textfile.Lock, error) {
	if err := r.state.make(); err != nil {
		return nil, err
	}
	for r.isLatest() {
		lock, err := textfile.TryLock(r.state.lock())
		if lock != nil || err != nil || !pause(ctx) {
			return lock, err
		}
	}
	return nil, nil
}

func (r *runner) judge(ctx context.Context) {
	var watching sync.WaitGroup
	defer watching.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	resolve := func(resolver *subject.Resolver, ctx context.Context) (*subject.Target, error) {
		seen := r.indexStamp()
		staged, err := r.stagedTree(ctx)
		if err != nil {
			return nil, err
		}
		r.trees.Store(staged, true)
		watching.Go(func() {
			r.awaitStale(ctx, seen)
			cancel()
		})
		return r.target(ctx, resolver)
	}
	check.Run(ctx, r.repo, check.Request{
		Options:      engine.Options{Verbose: true, Observer: r.journal, Partner: r},
		Resolve:      engine.One(resolve),
		CriteriaOnly: true,
		Also:         []engine.Source{asFixed(func(tree string) { r.trees.Store(tree, true) })},
	})
}

// target is the tree to judge. Its commands will run, so in any doubt there is none.
func (r *runner) target(ctx context.Context, resolver *subject.Resolver) (*subject.Target, error) {
	if isMidway(r.repo) {
		return nil, errNotAsked
	}
	if r.Stage == preflight.Push {
		target, err := nextPush(ctx, resolver)
		if err == nil && (target == nil || target.Tree != firstLine(r.state.passed())) {
			err = errNotAsked
		}
		return target, err
	}
	target, err := resolver.Staged(ctx, preflight.Commit)
	if err != nil {
		return nil, err
	}
	asked := target.Tree
	if !isAt(r.Index, r.repo.IndexFile()) {
		scratch, _ := resolver.Scratch()
		asked, err = r.repo.TreeOfIndex(ctx, scratch, r.Index)
	}
	if err == nil && (asked != target.Tree || target.IsUnchanged()) {
		err = errNotAsked
	}
	return target, err
}

func (r *runner) stagedTree(ctx context.Context) (string, error) {
	scratch, err := store.For(r.repo).Scratch()
	if err != nil {
		return "", err
	}
	return r.repo.StagedTree(ctx, scratch)
}

func (r *runner) indexStamp() int64 {
	changed, _ := fsutil.ChangeTime(r.repo.IndexFile())
	return changed
}

// awaitStale returns when another tree is staged, or the journal is deleted.
// It touches the journal meanwhile, to show that the run is not stuck.
func (r *runner) awaitStale(ctx context.Context, seen int64) {
	for pause(ctx) && os.Chtimes(r.state.journal(), time.Time{}, time.Now()) == nil {
		now := r.indexStamp()
		if now == seen {
			continue
		}
		// git status writes the index too, but leaves the tree as it is.
		seen = now
		tree, _ := r.stagedTree(ctx)
		if _, current := r.trees.Load(tree); !current {
			return
		}
	}
}

// Meet leaves to the hook what it would run again anyway, and what has failed already.
func (r *runner) Meet(_ context.Context, due []engine.Due) (outcomes []engine.Outcome) {
	for _, command := range due {
		if outcome, isKnown := r.state.withoutRunning(command); isKnown {
			outcomes = append(outcomes, outcome)
		}
	}
	return outcomes
}

func (r *runner) Starting(_ context.Context, due []engine.Due) {
	keys := []string{}
	for _, command := range due {
		keys = append(keys, command.Key)
	}
	r.journal.write(event{Keys: &keys})
}

func (r *runner) Ended(outcomes []engine.Outcome) {
	for _, outcome := range outcomes {
		// Without the file, the hook runs the command itself.
		if !outcome.Result.Status.Satisfied() {
			_ = r.state.saveFailure(outcome)
		}
	}
	r.journal.write(event{Keys: &[]string{}})
}

// withoutRunning says how a command stands, and whether a run in the background would add nothing to that.
func (s state) withoutRunning(command engine.Due) (engine.Outcome, bool) {
	outcome := engine.Outcome{Key: command.Key, Result: command.Result}
	failed, isKept := s.loadFailure(command.Key)
	switch {
	case !command.Reusable:
		outcome.Result.Reason = "it is never reused, so only the hook runs it"
	case isKept && (failed.Edited == "" || failed.Tree == command.Tree):
		outcome = failed
	case command.FailedBefore && !isKept:
		outcome.Result.Reason = "it failed on these same inputs before"
	default:
		return outcome, false
	}
	return outcome, true
}
