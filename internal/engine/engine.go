// Package engine gathers the evidence for claims. It gives each claim a key,
// reuses an earlier pass or schedules a run, and records what happened.
// It knows no kind of claim, and never prints.
package engine

import (
	"context"
	"errors"
	"io/fs"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/snapshot"
	"github.com/preflight/preflight/internal/store"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/preflight"
)

// Options are the user's choices for a run.
type Options struct {
	Subject subject.Options
	// Only and Skip hold ids. What they leave out is reported as skipped.
	Only, Skip []string
	NoCache    bool
	// AllFiles takes every file for changed, and FailFast ends a check at its first failure.
	AllFiles, FailFast bool
	// Repeat is how often each command runs, and Jobs how many run at once.
	Repeat, Jobs int
	// Verbose streams commands' output to the observer, and has each result say why it was not reused.
	Verbose  bool
	Observer Observer
	// Partner, if set, shares the running of commands with another process.
	Partner Partner
	// OutputFiles are the files that our own output is redirected to.
	OutputFiles []fs.FileInfo
}

// Observer follows the commands of a run. Its methods are called concurrently.
type Observer interface {
	// Started announces a step, and returns the function to call at its end.
	Started(id, title string) (done func())
	// Output takes one line of a step's output, with secrets masked.
	Output(id, line string)
}

type unobserved struct{}

func (unobserved) Started(string, string) func() { return func() {} }
func (unobserved) Output(string, string)         {}

// Resolve says what to judge.
type Resolve func(context.Context, *subject.Resolver) ([]*subject.Target, error)

// One adapts a function that resolves a single target.
func One(resolve func(*subject.Resolver, context.Context) (*subject.Target, error)) Resolve {
	return func(ctx context.Context, r *subject.Resolver) ([]*subject.Target, error) {
		target, err := resolve(r, ctx)
		return []*subject.Target{target}, err
	}
}

// session is what the targets of one run share.
type session struct {
	// ctx ends with the session.
	ctx      context.Context
	repo     *git.Repo
	options  Options
	store    *store.Store
	resolver *subject.Resolver
	status   func() ([]git.FileStatus, error)
	salt     func() (string, error)
	env      *environment
	programs *programFinder
	slot     *lazySlot
	// finished holds this run's results by key, for refs that share a tree.
	finished   map[string]finished
	background sync.WaitGroup
	looking    sync.Once
}

// lookAtPrograms starts to stamp the programs on PATH, which can go on while git is asked for the rest of a key.
func (s *session) lookAtPrograms() {
	s.looking.Do(func() {
		s.background.Go(func() { s.programs.offered(s.env.inherited()) })
	})
}

// withSession does some work, and then frees all that it took.
func withSession(ctx context.Context, repo *git.Repo, options Options, work func(*session) error) error {
	if options.Observer == nil {
		options.Observer = unobserved{}
	}
	if options.Jobs <= 0 {
		options.Jobs = max(2, runtime.GOMAXPROCS(0))
	}
	options.Repeat = max(1, options.Repeat)
	if err := checkNesting(repo.Env); err != nil {
		return err
	}

	sessionCtx, cancel := context.WithCancel(ctx)
	evidence := store.For(repo)
	s := &session{
		ctx:      sessionCtx,
		repo:     repo,
		options:  options,
		store:    evidence,
		resolver: &subject.Resolver{Repo: repo, Options: options.Subject, Scratch: evidence.Scratch},
		status:   sync.OnceValues(func() ([]git.FileStatus, error) { return repo.Status(sessionCtx) }),
		salt:     sync.OnceValues(evidence.Salt),
		env:      newEnvironment(repo),
		programs: &programFinder{store: evidence},
		slot:     &lazySlot{repo: repo},
		finished: map[string]finished{},
	}
	defer s.background.Wait()
	defer cancel()
	defer s.slot.release()
	err := work(s)
	return errors.Join(ctx.Err(), err)
}

// Check judges each target by the claims of each source. Whatever goes wrong is in the report.
func Check(ctx context.Context, repo *git.Repo, options Options, resolve Resolve, sources ...Source) *preflight.Report {
	report := &preflight.Report{}
	report.Error = Explain(withSession(ctx, repo, options, func(s *session) error {
		// The slowest questions are asked at once, while the tree is being written.
		if repo.Root != "" && slices.ContainsFunc(sources, func(source Source) bool { return source.ReadsWorkspace }) {
			s.background.Go(func() { _, _ = s.status() })
			runtime.Gosched() // or it would start after all the others
		}
		s.background.Go(func() { _, _ = repo.Head() })
		s.background.Go(func() { _, _ = repo.Settings() })
		s.background.Go(func() { _, _ = repo.Refs() })
		targets, err := resolve(ctx, s.resolver)
		if err != nil {
			return err
		}
		targets, report.EachCommit, err = s.resolver.WithEachCommit(ctx, targets)
		if err != nil {
			return err
		}
		return s.judgeAll(ctx, report, targets, sources)
	}))
	return report
}

func (s *session) judgeAll(
	ctx context.Context, report *preflight.Report, targets []*subject.Target, sources []Source,
) error {
	for _, target := range targets {
		report.Stage = target.Stage
		report.Subjects = append(report.Subjects, target.Subject)
	}
	var err error
	report.Notices, err = NewSelection(s.options, s.repo.Env).validateFor(targets, sources)
	if err != nil {
		return err
	}
	failFast := newHalt(ctx)
	defer failFast.cancel(nil)
	for index, target := range targets {
		scope, err := s.revisedScope(ctx, target, sources)
		target = scope.Target
		report.Subjects[index] = target.Subject
		if err != nil {
			report.Notices = addNotices(report.Notices, scope.notices, index)
			return err
		}
		if target.Nothing == "" && (s.options.FailFast || target.Config.FailFast) {
			scope.halt = failFast
		}
		scope.OneOfSeveral = len(targets) > 1
		scope.EachCommit = report.EachCommit
		scope.BelowTip = report.EachCommit && index+1 < len(targets) && targets[index+1].Ref == target.Ref
		results, err := scope.Judge(ctx, sources...)
		report.Notices = addNotices(report.Notices, scope.notices, index)
		if err != nil {
			return err
		}
		for _, result := range results {
			result.Subject = index
			report.Results = append(report.Results, result)
		}
		target.Forget()
	}
	return nil
}

// revisedScope lets the sources put another target in one's place.
func (s *session) revisedScope(ctx context.Context, target *subject.Target, sources []Source) (*Scope, error) {
	scope := s.newScope(target)
	for _, source := range sources {
		if source.Revise == nil || target.Nothing != "" {
			continue
		}
		revised, err := source.Revise(ctx, scope)
		if err != nil {
			return scope, err
		}
		if revised != nil {
			scope = scope.For(revised)
			s.background.Wait()
			s.status = sync.OnceValues(func() ([]git.FileStatus, error) { return s.repo.Status(s.ctx) })
		}
	}
	return scope, nil
}

// Work is a command's own way to come to the results for one target.
type Work func(*Scope) ([]preflight.Result, error)

// Do does some work on a single target. Whatever goes wrong is in the report.
func Do(ctx context.Context, repo *git.Repo, options Options, resolve Resolve, work Work) *preflight.Report {
	report := &preflight.Report{}
	report.Error = Explain(withSession(ctx, repo, options, func(s *session) error {
		targets, err := resolve(ctx, s.resolver)
		if err != nil {
			return err
		}
		scope := s.newScope(targets[0])
		report.Subjects = []preflight.Subject{targets[0].Subject}
		report.Results, err = work(scope)
		report.Notices = scope.notices
		return err
	}))
	return report
}

// Explain turns any error into a cause and a hint. It returns nil for nil.
func Explain(err error) *preflight.Error {
	known, isKnown := errors.AsType[*preflight.Error](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, context.Canceled):
		return &preflight.Error{Message: "interrupted", Hint: "nothing was decided; run it again"}
	case isKnown:
		return known
	case errors.Is(err, syscall.ENOSPC):
		const hint = "free some room on that disk; preflight prune --all removes what preflight keeps"
		return &preflight.Error{Message: err.Error(), Hint: hint}
	}
	return &preflight.Error{Message: err.Error(), Hint: "preflight doctor checks the set-up"}
}

// Upkeep keeps evidence and snapshots within their bounds. It does work about once a day.
func Upkeep(repo *git.Repo) {
	now := time.Now()
	evidence := store.For(repo)
	daily, grown := evidence.Due(now)
	// A failure here is no verdict, and preflight prune reports it.
	if daily || grown {
		_, _ = evidence.Prune(now.Add(-store.MaxAge), store.MaxSize)
	}
	if daily {
		snapshot.Upkeep(repo.Env)
	}
}
