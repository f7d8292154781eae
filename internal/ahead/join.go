package ahead

import (
	"context"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/preflight"
)

// silence is how long a run may leave its journal untouched before it is taken for stuck.
const silence = 10 * time.Second

// joiner is a hook's engine.Partner.
type joiner struct {
	state   state
	options engine.Options
	journal *journalReader
	// announced holds the keys of all the commands that the run has taken upon itself.
	announced map[string]bool
	// taken holds the failures that this hook reports, by key. A fix is asked for twice.
	taken map[string]engine.Outcome
}

// Join lets a hook wait for the commands that are running ahead of it, and report their failures.
// It shows them to the options' observer. Call done when the hook has its report.
func Join(repo *git.Repo, options engine.Options) (_ engine.Partner, done func()) {
	j := &joiner{state: stateOf(repo), options: options}
	j.announced, j.taken = map[string]bool{}, map[string]engine.Outcome{}
	return j, func() {
		if j.journal != nil {
			_ = j.journal.file.Close()
		}
	}
}

func (j *joiner) Meet(ctx context.Context, due []engine.Due) (outcomes []engine.Outcome) {
	// A run that has not started would only be slower than this one.
	_ = os.Remove(j.state.request())
	wanted := map[string]bool{}
	for _, command := range due {
		if command.Reusable {
			wanted[command.Key] = true
		}
	}
	if j.journal == nil {
		j.journal = openJournal(j.state.journal())
	}
	if j.journal != nil && len(wanted) > 0 {
		j.follow(ctx, wanted)
	}
	if ctx.Err() != nil {
		return nil
	}
	j.takeFailures(wanted)
	for key := range wanted {
		if failed, ok := j.taken[key]; ok {
			outcomes = append(outcomes, failed)
		}
	}
	return outcomes
}

// takeFailures takes each failure only once, since its cause may lie outside the key, as a server that was down does.
func (j *joiner) takeFailures(wanted map[string]bool) {
	var failures []engine.Outcome
	for key := range wanted {
		if failed, isKept := j.state.loadFailure(key); isKept && os.Remove(j.state.failurePath(key)) == nil {
			failures = append(failures, failed)
		}
	}
	retries := slices.ContainsFunc(failures, isMishap)
	for _, failed := range failures {
		// What did not run may have waited for the command that gets another try.
		if isMishap(failed) || retries && failed.Result.Status == preflight.NotRun {
			continue
		}
		if failed.Edited == "" && failed.Result.EvidenceID != "" {
			const hint = "it ran ahead, in the background; the next try runs it again"
			failed.Result.Hints = append(failed.Result.Hints, hint)
		}
		j.taken[failed.Key] = failed
	}
}

// isMishap reports whether a command timed out, could not start, or had its files changed. That may be
// the fault of the background, with its low priority and a user who does not know of it, so it must not block.
func isMishap(failed engine.Outcome) bool {
	return failed.Disturbed || failed.Result.Status != preflight.NotRun && failed.Result.ExitCode == nil
}

// follow returns when the run is done with the wanted commands, or is seen to be at any other:
// commands that run together get their results together, and that one may be slow.
func (j *joiner) follow(ctx context.Context, wanted map[string]bool) {
	isWanted := func(key string) bool { return wanted[key] }
	shown := map[string]func(){}
	defer func() {
		for _, done := range shown {
			done()
		}
	}()
	for {
		path := j.state.journal()
		alive := j.state.isRunning() && isAt(j.journal.file, path) && isYoungerThan(path, silence)
		var output []*step
		for _, e := range j.journal.read() {
			switch {
			case e.Keys != nil:
				for _, key := range *e.Keys {
					j.announced[key] = true
				}
			case e.Output != nil:
				output = append(output, e.Output)
			}
		}
		joined := slices.ContainsFunc(slices.Collect(maps.Keys(j.announced)), isWanted)
		if joined {
			j.show(output, shown)
		}
		isDone := joined && len(j.journal.keys) == 0
		isElsewhere := slices.ContainsFunc(j.journal.keys, func(key string) bool { return !wanted[key] })
		if !alive || isDone || isElsewhere || !pause(ctx) {
			return
		}
	}
}

// show brings the observer up to date. shown holds, by id, how to end each step that it has been told of.
func (j *joiner) show(output []*step, shown map[string]func()) {
	observer := j.options.Observer
	if observer == nil {
		return
	}
	for _, id := range slices.Sorted(maps.Keys(j.journal.steps)) {
		if shown[id] == nil {
			shown[id] = observer.Started(id, j.journal.steps[id]+" (started ahead)")
		}
	}
	for _, line := range output {
		if j.options.Verbose {
			observer.Output(line.ID, line.Text)
		}
	}
	for id, done := range shown {
		if _, running := j.journal.steps[id]; !running {
			done()
			delete(shown, id)
		}
	}
}

// Starting frees the snapshot that the run holds, since that is the one with the set-ups done.
// A hook that was interrupted runs nothing, so it leaves the run to the next one.
func (j *joiner) Starting(ctx context.Context, _ []engine.Due) {
	if ctx.Err() == nil {
		j.state.stop(ctx)
	}
}

func (j *joiner) Ended([]engine.Outcome) {}
