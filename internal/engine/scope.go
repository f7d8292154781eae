package engine

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/store"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/preflight"
)

// Scope is one target of a run, as a source sees it.
type Scope struct {
	Repo      *git.Repo
	Target    *subject.Target
	Store     *store.Store
	Options   Options
	Selection Selection

	// OneOfSeveral is set when the run has other targets.
	OneOfSeveral bool
	// EachCommit is set when the run judges each commit of a range, and BelowTip for all but its last.
	EachCommit, BelowTip bool

	session *session
	halt    *halt
	setups  map[string]*setup
	notices []preflight.Issue
	// replaying is set when evidence is run again, and nothing is to be reused or remembered.
	replaying bool
}

func (s *session) newScope(target *subject.Target) *Scope {
	scope := &Scope{
		Repo:      s.repo,
		Target:    target,
		Store:     s.store,
		Options:   s.options,
		Selection: NewSelection(s.options, s.repo.Env),
		session:   s,
		setups:    map[string]*setup{},
	}
	if s.store.Displaced != "" {
		scope.Notice("evidence", "it is in %s, since %s", s.store.Dir(), s.store.Displaced)
	}
	return scope
}

// For returns the scope of another target in the same run.
func (s *Scope) For(target *subject.Target) *Scope {
	other := *s
	other.Target = target
	other.setups = map[string]*setup{}
	other.notices = slices.Clip(s.notices)
	return &other
}

// Resolver makes further targets.
func (s *Scope) Resolver() *subject.Resolver { return s.session.resolver }

// Judge returns the results of the sources' claims, in the order of the sources.
func (s *Scope) Judge(ctx context.Context, sources ...Source) ([]preflight.Result, error) {
	if why := s.Target.Nothing; why != "" {
		nothing := preflight.Result{ID: "ref", Title: "Nothing to judge", Status: preflight.NotApplicable, Reason: why}
		return []preflight.Result{nothing}, nil
	}
	results := make([][]preflight.Result, len(sources))
	notices := make([][]preflight.Issue, len(sources))
	group, ctx := errgroup.WithContext(ctx)
	judge := func(i int) (err error) {
		// With a list of notices for each source, their order does not depend on timing.
		own := *s
		own.notices = nil
		results[i], err = own.judgeBy(ctx, sources[i])
		notices[i] = own.notices
		for _, result := range results[i] {
			s.halt.after(result)
		}
		return err
	}
	var inTurn []int
	for i, source := range sources {
		if source.Concurrent {
			group.Go(func() error { return judge(i) })
		} else {
			inTurn = append(inTurn, i)
		}
	}
	// These share the snapshot.
	group.Go(func() error {
		for _, i := range inTurn {
			if err := judge(i); err != nil {
				return err
			}
		}
		return nil
	})
	err := group.Wait()
	s.Warn(slices.Concat(notices...)...)
	return slices.Concat(results...), err
}

func (s *Scope) judgeBy(ctx context.Context, source Source) ([]preflight.Result, error) {
	claims, err := source.claims(ctx, s)
	switch {
	case err != nil || len(claims) == 0:
		return nil, err
	case source.Gather != nil:
		return source.Gather(ctx, s, claims)
	}
	return s.Gather(ctx, claims, s.Options.Jobs)
}

// List is like [Scope.Judge], but runs nothing: a claim that would run is left as not run.
func (s *Scope) List(ctx context.Context, sources ...Source) ([]preflight.Result, error) {
	notices, err := s.Selection.validateFor([]*subject.Target{s.Target}, sources)
	if err != nil {
		return nil, err
	}
	s.Warn(notices...)
	var results []preflight.Result
	for _, source := range sources {
		claims, err := source.claims(ctx, s)
		if err != nil {
			return nil, err
		}
		for _, claim := range claims {
			results = append(results, claim.Result())
		}
	}
	return results, nil
}

// Status lists the files on disk that differ from the index or from HEAD. It asks git once in a run.
func (s *Scope) Status() ([]git.FileStatus, error) { return s.session.status() }

// Notice adds a warning to the report, under the id of what it is about.
func (s *Scope) Notice(id, format string, args ...any) {
	issue := preflight.Issue{Check: id, Finding: preflight.Finding{Message: fmt.Sprintf(format, args...)}}
	if id == config.FileName {
		issue.File = config.FileName
	}
	s.Warn(issue)
}

// Notices lists the warnings so far. Those of a scope from [Scope.For] are its maker's to hand on.
func (s *Scope) Notices() []preflight.Issue { return s.notices }

// Warn adds warnings to the report.
func (s *Scope) Warn(issues ...preflight.Issue) { s.notices = addNotices(s.notices, issues, 0) }

// addNotices leaves out a notice that is in the list already, even if for another subject.
func addNotices(list, more []preflight.Issue, subject int) []preflight.Issue {
	for _, notice := range more {
		same := func(other preflight.Issue) bool {
			return other.Check == notice.Check && other.Finding == notice.Finding
		}
		if !slices.ContainsFunc(list, same) {
			notice.Subject = subject
			list = append(list, notice)
		}
	}
	return list
}

// Rerun is the command line that judges one claim about the same tree again.
func (s *Scope) Rerun(id string) string {
	args := append([]string{"preflight", "check"}, s.Target.Selector...)
	if base := s.Options.Subject.Base; base != "" {
		args = append(args, "--base", base)
	}
	if from := s.Options.Subject.ConfigFrom; from != "" {
		args = append(args, "--config-from", from)
	}
	if s.Options.AllFiles {
		args = append(args, "--all-files")
	}
	return shell.Join(append(args, "--only", id)...)
}
