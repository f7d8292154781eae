// Package rules watches the configuration itself. It says when the rules in
// force are not what the user may take them for, and when a change weakens them.
package rules

import (
	"context"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/claims/hygiene"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/preflight"
)

// Source gives notices, and one claim that blocks for a configuration that was never added.
func Source() engine.Source { return engine.Source{Claims: claims, Gather: gather, Replay: replay} }

func claims(ctx context.Context, scope *engine.Scope) ([]*engine.Claim, error) {
	if err := noticeWeakening(ctx, scope); err != nil {
		return nil, err
	}
	inForce := scope.Target.Config
	if inForce.Own != nil {
		const bound = "the rules of %s hold here, with those that this tree adds; " +
			"one that it drops or moves holds until that is merged"
		scope.Notice(config.FileName, bound, inForce.Bound.Name)
	} else if inForce.From != "" && inForce.Blob == "" {
		scope.Notice(config.FileName, "%s has none, so only the built-in checks ran", inForce.From)
	}
	if inForce.From == "" && inForce.Blob == "" {
		name, err := neverAdded(scope.Repo)
		if err != nil {
			return nil, err
		}
		if name != "" {
			return []*engine.Claim{mustBeAdded(ctx, scope, name)}, nil
		}
		noticePredating(scope)
	}
	NoticeDisk(scope)
	return nil, nil
}

// noticePredating says so if the tree has no configuration and the base branch has one.
func noticePredating(scope *engine.Scope) {
	if scope.Target.Stage == preflight.Commit || scope.Target.Config.Own != nil ||
		subject.ConfigOnDisk(scope.Repo) != "" {
		return
	}
	base, err := scope.Target.Branch()
	if err != nil {
		return
	}
	if blob, _ := subject.ConfigBlob(scope.Repo, base.Commit); blob != "" {
		const predates = "no criteria ran, since this tree has none; %s has one, which a merge or a rebase brings"
		scope.Notice(config.FileName, predates, base.Name)
	}
}

// gather offers no rerun, since neither --only nor replay takes this claim.
func gather(ctx context.Context, scope *engine.Scope, claims []*engine.Claim) ([]preflight.Result, error) {
	results, err := scope.Gather(ctx, claims, 1)
	for i := range results {
		results[i].Rerun = ""
	}
	return results, err
}

func replay(_ *engine.Scope, recorded *preflight.Evidence) (*engine.Claim, error) {
	if recorded.Kind == preflight.KindCheck && recorded.Check == config.FileName {
		return nil, hygiene.NotReplayable(recorded)
	}
	return nil, nil
}

// NoticeDisk says so if the configuration on disk is not the one in force, or a glob of its include finds nothing.
func NoticeDisk(scope *engine.Scope) {
	inForce := scope.Target.Config
	for _, glob := range inForce.Unmatched {
		scope.Notice(config.FileName, "include matches no %s: %s", config.FileName, glob)
	}
	if scope.Repo.Root == "" || inForce.From != "" {
		return
	}
	notice := func(file, why string) {
		finding := preflight.Finding{File: file, Message: "the one on disk is not in force: " + why}
		scope.Warn(preflight.Issue{Check: file, Finding: finding})
	}
	for _, file := range inForce.DiffersOnDisk(scope.Repo) {
		if inForce.Blob == "" {
			notice(file, "the judged tree has none, so it has no criteria")
		} else {
			notice(file, "it differs from the one in the judged tree")
		}
	}
	if len(inForce.Include) > 0 {
		status, _ := scope.Status() // the checks of the working tree report its failure
		for _, file := range inForce.NeverAdded(status) {
			notice(file, "the judged tree lacks it, so its criteria did not run")
		}
	}
}

// neverAdded returns the name of the configuration on disk if HEAD has none, and otherwise "".
func neverAdded(repo *git.Repo) (string, error) {
	name := subject.ConfigOnDisk(repo)
	if name == "" {
		return "", nil
	}
	head, err := repo.Head()
	if err != nil || head.Commit == "" {
		return name, err
	}
	committed, err := subject.ConfigBlob(repo, head.Commit)
	if committed != "" {
		return "", err
	}
	return name, err
}

func mustBeAdded(ctx context.Context, scope *engine.Scope, name string) *engine.Claim {
	add := shell.Join("git", "add", name)
	if scope.Repo.Ignored(ctx, name) {
		add = shell.Join("git", "add", "-f", name)
	}
	if !scope.Target.Staged {
		add += " and commit it"
	}
	message := "is on disk but not in the judged tree, so its criteria did not run; " + add
	judgment := engine.Judgment{
		Status:   preflight.Fail,
		Reason:   "it has never been added",
		Findings: []preflight.Finding{{File: name, Message: message}},
		Log:      []byte(name + ": " + message + "\n"),
	}
	return &engine.Claim{
		ID:       config.FileName,
		Title:    "The configuration is in the tree",
		Func:     func(context.Context) (engine.Judgment, error) { return judgment, nil },
		Annotate: func(evidence *preflight.Evidence) { evidence.Command = scope.Rerun(config.FileName) },
	}
}

func noticeWeakening(ctx context.Context, scope *engine.Scope) error {
	target := scope.Target
	if target.Base == "" {
		return nil
	}
	// Rules that cannot be read were never in force, so nothing weakens them.
	before, err := target.ConfigAt(ctx, target.Base)
	if err != nil || before.Blob == "" {
		return ctx.Err()
	}
	after := target.Config
	if after.From != "" || after.Own != nil {
		if after, err = target.ConfigAt(ctx, target.Tree); err != nil {
			return ctx.Err()
		}
	}
	if before.Config == after.Config {
		return nil
	}
	what := "change"
	if len(target.Parents) > 1 {
		what = "merge"
	}
	for _, weakening := range weakenings(before.Config, after.Config) {
		scope.Notice(config.FileName, "this %s %s", what, weakening)
	}
	return nil
}
