package check

import (
	"context"
	"slices"
	"strings"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/attest"
	"github.com/preflight/preflight/internal/claims/criteria"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/preflight"
)

// Attest signs the passes of the shared criteria, and runs those that have none.
// With a remote it then publishes all that this clone has signed. Whatever goes wrong is in the report.
func Attest(
	ctx context.Context, repo *git.Repo, options engine.Options, resolve engine.Resolve, remote string,
) *preflight.Report {
	signer, err := attest.NewSigner(repo)
	if err != nil {
		return &preflight.Report{Error: engine.Explain(err)}
	}
	sources := []engine.Source{signer.Source(criteria.Source())}
	for _, source := range (&Request{}).sources() {
		sources = append(sources, leftOut(source))
	}
	report := engine.Check(ctx, repo, options, signer.Resolve(resolve), sources...)
	if report.Error != nil {
		return report
	}
	warning, err := signer.Sign(ctx, repo)
	if warning != "" {
		notice := preflight.Issue{Check: attest.ID, Finding: preflight.Finding{Message: warning}}
		report.Notices = append(report.Notices, notice)
	}
	if err == nil && remote != "" {
		err = attest.Publish(ctx, repo, remote)
	}
	if err != nil {
		report.Results = slices.DeleteFunc(report.Results, isSummary)
		report.Error = engine.Explain(err)
	}
	for i := range report.Results {
		result := &report.Results[i]
		if remote != "" && isSummary(*result) && strings.HasPrefix(result.Reason, "signed ") {
			result.Reason += ", and published"
		}
	}
	return report
}

func isSummary(result preflight.Result) bool {
	return result.ID == attest.ID && result.Kind == preflight.KindCheck
}

// pushedTips collects the commits of a push whose configuration has on_push.
type pushedTips []string

func (p *pushedTips) note(_ context.Context, scope *engine.Scope) ([]*engine.Claim, error) {
	target := scope.Target
	wanted := target.Stage == preflight.Push && target.Config.Attest.OnPush && !scope.BelowTip
	if wanted && !slices.Contains(*p, target.Commit) {
		*p = append(*p, target.Commit)
	}
	return nil, nil
}

// attest signs and publishes the passes of a push that has passed. Nothing that goes wrong here blocks the push.
func (p *pushedTips) attest(ctx context.Context, repo *git.Repo, request Request, report *preflight.Report) {
	options := request.Options
	// The hook has just done what these ask for.
	options.NoCache, options.Repeat, options.Subject.Fetch, options.Partner = false, 1, false, nil
	for _, commit := range *p {
		resolve := engine.One(func(r *subject.Resolver, ctx context.Context) (*subject.Target, error) {
			target, err := r.Rev(ctx, commit)
			if err == nil {
				err = attest.AsPushed(ctx, target)
			}
			return target, err
		})
		signed := Attest(ctx, repo, options, resolve, request.PushedTo)
		if fault := signed.Error; fault != nil {
			signed.Results = []preflight.Result{{
				ID: attest.ID, Title: "The shared passes are signed",
				Status: preflight.Errored, Reason: fault.Message, Hints: []string{fault.Hint},
			}}
		}
		at := slices.IndexFunc(report.Subjects, func(s preflight.Subject) bool { return s.Commit == commit })
		for _, result := range signed.Results {
			if isSummary(result) {
				result.Level, result.Subject = preflight.Warn, at
				report.Results = append(report.Results, result)
			}
		}
		for _, notice := range signed.Notices {
			if notice.Check == attest.ID {
				notice.Subject = at
				report.Notices = append(report.Notices, notice)
			}
		}
	}
	slices.SortStableFunc(report.Results, func(a, b preflight.Result) int { return a.Subject - b.Subject })
}

// Receive judges a push on the server, by signed passes alone. It returns nil if the push needs none.
func Receive(
	ctx context.Context, repo *git.Repo, options engine.Options, updates []subject.Update, branches config.Globs,
) *preflight.Report {
	server, err := attest.NewServer(ctx, repo, updates, branches)
	if err != nil {
		return &preflight.Report{Error: engine.Explain(err)}
	}
	report := engine.Check(ctx, repo, options, server.Resolve, server.Source(criteria.Source()))
	if report.Error == nil && len(report.Subjects) == 0 {
		return nil
	}
	report.Stage = preflight.Push
	return report
}
