// Package check puts together the kinds of claim that a hook or preflight check
// judges. A new kind is added to Request.sources.
package check

import (
	"context"
	"slices"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/attest"
	"github.com/preflight/preflight/internal/claims/criteria"
	"github.com/preflight/preflight/internal/claims/hygiene"
	"github.com/preflight/preflight/internal/claims/message"
	"github.com/preflight/preflight/internal/claims/plan"
	"github.com/preflight/preflight/internal/claims/rules"
	"github.com/preflight/preflight/internal/claims/weakened"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/fix"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/preflight"
)

// Request says what to judge, and by which claims.
type Request struct {
	Options engine.Options
	Resolve engine.Resolve
	// OneCheck and CriteriaOnly make a hook of a part of the claims. The others are not reported.
	OneCheck     preflight.Check
	CriteriaOnly bool
	// HiddenEdits is set under a hook runner that may have stashed the unstaged edits.
	HiddenEdits bool
	// HiddenRefs is set under one that names only the first ref of a push.
	HiddenRefs bool
	// MayFix is set in a hook after which git reads the index again. Only there does autofix apply.
	MayFix bool
	// HasMessageHook, set in a commit's hook, reports whether the commit-msg hook will call us too.
	HasMessageHook func(context.Context, *git.Repo) bool
	// Also holds sources that the caller adds.
	Also []engine.Source
	// Attested names a remote whose signed passes may stand in for runs.
	Attested string
	// PushedTo, set in a push's hook, names the remote that gets the signed passes under on_push.
	PushedTo string
	// Narrow, if set, makes a part of the source of criteria. NothingElse leaves out the other sources.
	Narrow      func(engine.Source) engine.Source
	NothingElse bool
}

// sources lists the kinds of claim in the order of a report.
func (r *Request) sources() []engine.Source {
	builtIn := hygiene.Source(hygiene.Options{Only: r.OneCheck, HiddenEdits: r.HiddenEdits})
	tests := weakened.Source(weakened.Options{Alone: r.OneCheck != "", HasMessageHook: r.HasMessageHook})
	if r.OneCheck != "" && r.OneCheck != preflight.WeakenedTests {
		tests = leftOut(tests)
	}
	ofTree := attest.Recording(criteria.Source())
	if r.Attested != "" {
		ofTree = attest.Accepting(ofTree, r.Attested)
	}
	if r.Narrow != nil {
		ofTree = r.Narrow(ofTree)
	}
	switch {
	case r.NothingElse:
		return []engine.Source{
			leftOut(builtIn), leftOut(tests), ofTree, leftOut(message.Source(nil)), leftOut(plan.Source()),
		}
	case r.OneCheck != "":
		return []engine.Source{builtIn, tests, leftOut(ofTree), leftOut(message.Source(nil)), leftOut(plan.Source())}
	case r.CriteriaOnly:
		none := noCriteria("this tree has none", func(c *config.Config) int {
			return len(c.Criteria) + len(c.MessageCriteria) + len(c.Plans.Files)
		})
		return []engine.Source{leftOut(builtIn), ofTree, message.Source(nil), plan.Source(), none}
	}
	return []engine.Source{builtIn, tests, ofTree, message.Source(nil), plan.Source()}
}

// leftOut makes no claims, but its ids stay known to --skip.
func leftOut(source engine.Source) engine.Source { return engine.Source{IDs: source.IDs} }

// noCriteria keeps a report from being empty, which would block, where a configuration counts no criteria.
func noCriteria(reason string, count func(*config.Config) int) engine.Source {
	return engine.Source{Claims: func(_ context.Context, scope *engine.Scope) ([]*engine.Claim, error) {
		if count(scope.Target.Config.Config) > 0 {
			return nil, nil
		}
		claim := &engine.Claim{ID: "criteria", Title: "Criteria"}
		claim.Decide(preflight.NotApplicable, reason)
		return []*engine.Claim{claim}, nil
	}}
}

func noticeUnconfirmed(_ context.Context, scope *engine.Scope) ([]*engine.Claim, error) {
	if doubt := scope.Target.Unconfirmed; doubt != "" {
		scope.Notice("push", "%s", doubt)
	}
	return nil, nil
}

// Run judges what a request names. Whatever goes wrong is in the report.
func Run(ctx context.Context, repo *git.Repo, request Request) *preflight.Report {
	sources := slices.Insert(request.sources(), 0, rules.Source(), engine.Source{Claims: noticeUnconfirmed})
	sources = append(sources, request.Also...)
	if request.MayFix && request.OneCheck == "" {
		sources = append(sources, fix.Autofix(request.Resolve))
	}
	var tips pushedTips
	if request.PushedTo != "" && request.OneCheck == "" {
		sources = append(sources, engine.Source{Claims: tips.note})
	}
	report := engine.Check(ctx, repo, request.Options, request.Resolve, sources...)
	if len(tips) > 0 && report.Verdict() == preflight.VerdictPass {
		tips.attest(ctx, repo, request, report)
	}
	if request.HiddenRefs {
		const message = "pre-commit and prek name only the first ref of a push, so any other was not judged"
		finding := preflight.Finding{Message: message}
		report.Notices = slices.Insert(report.Notices, 0, preflight.Issue{Check: "push", Finding: finding})
	}
	return report
}

// List reports what [Run] would judge, and runs nothing.
func List(ctx context.Context, repo *git.Repo, request Request) *preflight.Report {
	list := func(scope *engine.Scope) ([]preflight.Result, error) {
		results, err := scope.List(ctx, request.sources()...)
		if noBase := scope.Target.BaseErr; noBase != nil {
			scope.Notice("base", "%v; %s", noBase, engine.Explain(noBase).Hint)
		}
		rules.NoticeDisk(scope)
		return results, err
	}
	return engine.Do(ctx, repo, request.Options, request.Resolve, list)
}
