package engine

import (
	"context"

	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/preflight"
)

// List reports what Check would judge, and runs nothing: whatever would run is left as not run.
func List(ctx context.Context, repo *git.Repo, options Options, resolve Resolve) *preflight.Report {
	e := newEngine(ctx, repo, options)
	if err := e.list(ctx, resolve); err != nil {
		e.report.Error = Explain(err)
	}
	return e.report
}

func (e *engine) list(ctx context.Context, resolve Resolve) error {
	targets, err := resolve(ctx, e.resolver)
	if err == nil {
		err = e.checkSelection(targets)
	}
	if err != nil {
		return err
	}
	j := &judgment{engine: e, target: targets[0]}
	d, err := j.newDocket()
	if err == nil {
		err = d.decide(ctx)
	}
	if err != nil {
		return err
	}
	e.report.Subjects, e.report.Results = []preflight.Subject{j.target.Subject}, j.planChecks()
	for _, c := range d.claims {
		e.report.Results = append(e.report.Results, c.result)
	}
	if err := j.target.BaseErr; err != nil {
		j.notice("base", "%v; %s", err, Explain(err).Hint)
	}
	if j.repo.Root != "" && j.ConfigFrom == "" {
		j.noticeDisk()
	}
	return nil
}
