package engine

import (
	"context"

	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/preflight"
)

// List reports what Check would judge, and runs nothing: whatever would run is left as not run.
func List(ctx context.Context, repo *git.Repo, options Options, resolve Resolve) *preflight.Report {
	return onOne(ctx, repo, options, resolve, func(j *judgment) error {
		if err := j.checkSelection([]*subject.Target{j.target}); err != nil {
			return err
		}
		d, err := j.docketOf(j.target.Config.Criteria)
		if err == nil {
			err = d.decide(ctx)
		}
		if err != nil {
			return err
		}
		j.report.Results = j.planChecks()
		for _, c := range d.claims {
			j.report.Results = append(j.report.Results, c.result)
		}
		if plans := j.plansResult(); plans != nil {
			j.report.Results = append(j.report.Results, *plans)
		}
		if err := j.target.BaseErr; err != nil {
			j.notice("base", "%v; %s", err, Explain(err).Hint)
		}
		j.noticeDisk()
		return nil
	})
}
