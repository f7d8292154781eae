// Package ahead runs the criteria in the background before a commit or a push
// asks for them, and lets that hook join the run. docs/ahead.md describes it.
//
// There is no daemon. The hook scripts start one process for each run, and
// the processes meet in the files of one worktree's git dir.
package ahead

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/preflight"
)

// RequestFile is in the git dir. It holds the id of the latest request for a run, until that run starts.
const RequestFile = "PREFLIGHT_AHEAD"

const (
	// format is the version of the journal and of the failures.
	format = 1
	// poll is how often one process looks at what another has done.
	poll = 20 * time.Millisecond
	// failureLife is how long a failure waits for the hook that is to report it.
	failureLife = 10 * time.Minute
)

// state is the files of one worktree's runs.
type state struct{ gitDir string }

func stateOf(repo *git.Repo) state { return state{repo.GitDir} }

func (s state) path(name string) string { return filepath.Join(s.gitDir, "preflight", "ahead", name) }

func (s state) request() string { return filepath.Join(s.gitDir, RequestFile) }

// journal is written by the run in progress. Deleting it cancels that run.
func (s state) journal() string { return s.path("journal") }

// lock is held by the run in progress, so that one which was killed is seen to be gone.
func (s state) lock() string { return s.path("lock") }

// passed names the tree that last passed the commit hook.
func (s state) passed() string { return s.path("passed") }

func (s state) make() error { return os.MkdirAll(s.path("failed"), 0o700) }

func firstLine(file string) string {
	data, _ := os.ReadFile(file)
	line, _, _ := strings.Cut(string(data), "\n")
	return line
}

func (s state) isRunning() bool {
	if !fsutil.Exists(s.lock()) {
		return false
	}
	lock, err := textfile.TryLock(s.lock())
	lock.Release()
	return lock == nil && err == nil
}

// pause reports whether the context has outlasted one poll.
func pause(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(poll):
		return true
	}
}

// Stop cancels a worktree's run, and waits until it has let go of its snapshot.
func Stop(ctx context.Context, repo *git.Repo) { stateOf(repo).stop(ctx) }

func (s state) stop(ctx context.Context) {
	// A command that ignores TERM takes two seconds to end.
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	_ = os.Remove(s.request())
	_ = os.Remove(s.journal())
	for s.isRunning() && pause(ctx) {
		_ = os.Remove(s.journal())
	}
}

// NotePass lets the push's criteria start, should a tree that has passed the commit hook be committed.
func NotePass(repo *git.Repo, tree string) {
	// Without the note they only start later.
	if s := stateOf(repo); isOwn(repo) && s.make() == nil {
		_ = textfile.WriteAtomic(s.passed(), 0o600, []byte(tree+"\n"))
	}
}

// isOwn is false under sudo, where our files would lock the owner out of the evidence.
func isOwn(repo *git.Repo) bool { return fsutil.Owned(fsutil.Real(repo.GitDir)) }

// failure is an outcome that is no pass, as it is kept for a hook.
type failure struct {
	Format  int            `json:"format"`
	Outcome engine.Outcome `json:"outcome"`
	// Findings are kept apart, since a severity that is not set cannot be read back.
	Findings []finding `json:"findings"`
}

type finding struct {
	Message string `json:"message"`
	File    string `json:"file"`
	Line    int    `json:"line"`
}

func (s state) failurePath(key string) string { return s.path(filepath.Join("failed", key+".json")) }

func (s state) saveFailure(outcome engine.Outcome) error {
	kept := failure{Format: format, Outcome: outcome}
	kept.Outcome.Result.Findings = nil
	for _, found := range outcome.Result.Findings {
		kept.Findings = append(kept.Findings, finding{found.Message, found.File, found.Line})
	}
	data, err := json.Marshal(kept)
	if err != nil {
		return err
	}
	return textfile.WriteAtomic(s.failurePath(outcome.Key), 0o600, data)
}

func isYoungerThan(file string, limit time.Duration) bool {
	info, err := os.Stat(file)
	return err == nil && time.Since(info.ModTime()).Abs() < limit
}

// loadFailure returns false if there is none for a key, or it is old or damaged.
func (s state) loadFailure(key string) (engine.Outcome, bool) {
	var kept failure
	data, err := os.ReadFile(s.failurePath(key))
	if err != nil || json.Unmarshal(data, &kept) != nil || kept.Format != format {
		return engine.Outcome{}, false
	}
	result := &kept.Outcome.Result
	for _, f := range kept.Findings {
		result.Findings = append(result.Findings, preflight.Finding{Message: f.Message, File: f.File, Line: f.Line})
	}
	return kept.Outcome, kept.Outcome.Key == key && isYoungerThan(s.failurePath(key), failureLife)
}

func (s state) dropOldFailures() {
	for _, name := range fsutil.Names(s.path("failed")) {
		if file := filepath.Join(s.path("failed"), name); !isYoungerThan(file, failureLife) {
			_ = os.Remove(file)
		}
	}
}
