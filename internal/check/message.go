package check

import (
	"context"
	"slices"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/claims/message"
	"github.com/preflight/preflight/internal/claims/weakened"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/preflight"
)

// Message judges the message of the commit being made. Its tree is for [Run] to judge.
func Message(ctx context.Context, repo *git.Repo, request Request, pending *message.Pending) *preflight.Report {
	none := noCriteria("this tree has none for messages", func(c *config.Config) int { return len(c.MessageCriteria) })
	sources := []engine.Source{message.Source(pending), none}
	if !pending.Abandoned {
		sources = append(sources, weakened.WithMessage(pending.Text))
	}
	for _, other := range slices.Concat(request.sources(), request.Also) {
		sources = append(sources, leftOut(other))
	}
	request.Options.Subject.EachCommit = false
	report := engine.Check(ctx, repo, request.Options, request.Resolve, sources...)
	for i := range report.Subjects {
		report.Subjects[i].Compared = "the commit message"
	}
	return report
}
