package hygiene

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// Options narrow the built-in checks.
type Options struct {
	// Only, if set, is the one check to run. It then blocks by default.
	Only preflight.Check
	// HiddenEdits is set under a hook runner that may have stashed the unstaged edits.
	HiddenEdits bool
}

// builtIn makes the claims of one run.
type builtIn struct {
	options Options
	// cleared is kept by the blob of the configuration.
	cleared map[string]Cleared
}

// Source is the built-in checks.
func Source(options Options) engine.Source {
	s := &builtIn{options: options, cleared: map[string]Cleared{}}
	return engine.Source{
		Claims:         s.claims,
		IDs:            ids,
		Replay:         s.replay,
		Concurrent:     true,
		ReadsWorkspace: options.Only == "" || options.Only.ReadsWorkspace(),
	}
}

func ids(*config.Config) []string {
	var list []string
	for _, check := range preflight.Checks() {
		list = append(list, string(check))
	}
	return list
}

func (s *builtIn) claims(_ context.Context, scope *engine.Scope) ([]*engine.Claim, error) {
	var claims []*engine.Claim
	changes := &changeScan{scope: scope, cleared: s.clearedFor(scope)}
	allFiles := &changeScan{scope: scope, cleared: changes.cleared, allFiles: true}
	checks := scope.Target.Config.BuiltIn()
	if s.options.Only != "" {
		checks = []preflight.Check{s.options.Only}
	}
	for _, check := range checks {
		if check == preflight.WeakenedTests { // it has a source of its own
			continue
		}
		claim := NewClaim(scope, check, s.options.Only != "")
		claims = append(claims, claim)
		switch {
		case !claim.Open():
		case check.IsStock() && scope.Options.AllFiles:
			allFiles.add(claim)
		case check.ScansLines(), check.IsStock():
			changes.add(claim)
		case check.ReadsWorkspace():
			s.lookAtWorkspace(scope, claim)
		default:
			compareWithBase(scope, claim)
		}
	}
	return claims, nil
}

func (s *builtIn) clearedFor(scope *engine.Scope) Cleared {
	blob := scope.Target.Config.Blob
	if scope.OneOfSeveral && s.cleared[blob] == nil {
		s.cleared[blob] = Cleared{}
	}
	return s.cleared[blob]
}

// NewClaim gives a check its level, and decides it if it does not have to run.
func NewClaim(scope *engine.Scope, check preflight.Check, blocksByDefault bool) *engine.Claim {
	target, id := scope.Target, string(check)
	level := check.DefaultLevel(target.LevelStage)
	if blocksByDefault {
		level = preflight.Block
	}
	level = target.Config.Checks[check].Levels.At(target.LevelStage, level)
	claim := &engine.Claim{ID: id, Title: check.Title(), Level: scope.Selection.Level(id, level), Rerun: scope.Rerun(id)}
	// No flags of a manual check name a push's, or a single commit's, comparison.
	isOneOff := target.Stage == preflight.Push || target.Commit != "" && scope.EachCommit
	if isOneOff && !check.ReadsWorkspace() && check != preflight.Behind {
		claim.Rerun = ""
	}
	switch skipped := scope.Selection.Skipped(id); {
	case claim.Level == preflight.Off:
		claim.Decide(preflight.NotApplicable, engine.LevelOff)
	case skipped != "":
		claim.Decide(preflight.Skipped, skipped)
	case check.ReadsWorkspace() && scope.Repo.Root == "":
		claim.Decide(preflight.NotApplicable, "there is no working tree")
	case check.ReadsWorkspace() && target.NoWorkspace != "":
		claim.Decide(preflight.NotApplicable, target.NoWorkspace)
	case check == preflight.Untracked && scope.Repo.TracksHome():
		claim.Decide(preflight.NotApplicable, "the working tree is a home folder")
	case check == preflight.Behind && target.NoBehind != "":
		claim.Level = preflight.Off
		claim.Decide(preflight.NotApplicable, target.NoBehind)
	}
	return claim
}

// judgment passes a check that found nothing.
func (o *Outcome) judgment() engine.Judgment {
	judgment := engine.Judgment{
		Status:   preflight.Pass,
		Reason:   o.Summary,
		Findings: o.Findings,
		Waived:   o.Waived,
		Omitted:  o.Count - len(o.Findings),
		Hints:    o.Hints,
		Details:  o.Details,
		Log:      o.Log,
	}
	if o.Count > 0 {
		judgment.Status = preflight.Fail
	}
	return judgment
}

// changeScan reads the changed files once, for all the checks that look at them.
type changeScan struct {
	scope   *engine.Scope
	cleared Cleared
	checks  []preflight.Check
	// allFiles compares the tree with nothing, so that every file has changed.
	allFiles bool

	once     sync.Once
	outcomes map[preflight.Check]*Outcome
	err      error
}

func (c *changeScan) add(claim *engine.Claim) {
	target, check := c.scope.Target, preflight.Check(claim.ID)
	c.checks = append(c.checks, check)
	claim.Annotate = func(evidence *preflight.Evidence) {
		evidence.Command = c.scope.Rerun(claim.ID)
		if !c.allFiles {
			evidence.Known = target.Known
		}
		evidence.Peers = c.outcomes[check].Peers
	}
	claim.Func = func(ctx context.Context) (engine.Judgment, error) {
		c.once.Do(func() { c.outcomes, c.err = c.scan(ctx) })
		if c.err != nil {
			return engine.Judgment{}, c.err
		}
		outcome := c.outcomes[check]
		judgment := outcome.judgment()
		if target.NothingNew != "" && outcome.Count == 0 && !c.allFiles {
			judgment.Reason = target.NothingNew
		}
		if len(outcome.Exempted) > 0 {
			notice := "this change's own .gitattributes keeps " + words.List(outcome.Exempted) + " from being scanned"
			judgment.Notices = []string{notice}
		}
		if outcome.Limited != "" {
			judgment.Notices = append(judgment.Notices, outcome.Limited)
		}
		return judgment, nil
	}
}

func (c *changeScan) scan(ctx context.Context) (map[preflight.Check]*Outcome, error) {
	target := c.scope.Target
	change := Change{
		Repo:           c.scope.Repo,
		Tree:           target.Tree,
		Diff:           func(from string) ([]git.Change, error) { return target.Diff(ctx, from) },
		Cleared:        c.cleared,
		AttributesFrom: target.ExcusingTree(),
	}
	if !c.allFiles {
		if target.BaseErr != nil {
			return nil, target.BaseErr
		}
		change.Known, change.Peers = target.Known, target.Peers
		change.Commit = target.Commit
	}
	return Examine(ctx, change, c.checks, target.Config.Config)
}

func workspaceOf(scope *engine.Scope) (Workspace, error) {
	files, err := scope.Status()
	return Workspace{
		Root: scope.Repo.Root, Files: files, Own: scope.Options.OutputFiles,
		Committing: scope.Target.Staged, Pushing: scope.Target.Stage == preflight.Push,
	}, err
}

// UncommittedWork lists the files that are not on disk as they are in HEAD, other than our own.
func UncommittedWork(scope *engine.Scope) []string {
	workspace, _ := workspaceOf(scope)
	edited, untracked := workspace.Uncommitted(config.Check{}), workspace.Untracked(config.Check{})
	var names []string
	for _, finding := range slices.Concat(edited.Findings, untracked.Findings) {
		names = append(names, finding.File)
	}
	return names
}

// rerunOnCheckout is [engine.Scope.Rerun] for a check that does not apply to --rev.
func rerunOnCheckout(scope *engine.Scope, id string, selector ...string) string {
	other := *scope
	other.Target = &subject.Target{Selector: selector}
	return other.Rerun(id)
}

func (s *builtIn) lookAtWorkspace(scope *engine.Scope, claim *engine.Claim) {
	check := preflight.Check(claim.ID)
	if !scope.Target.Staged {
		claim.Rerun = rerunOnCheckout(scope, claim.ID)
	} else if scope.Repo.TemporaryIndex() {
		claim.Rerun = rerunOnCheckout(scope, claim.ID, "--staged")
	}
	claim.Annotate = func(evidence *preflight.Evidence) { evidence.Command = scope.Rerun(claim.ID) }
	claim.Func = func(context.Context) (engine.Judgment, error) {
		workspace, err := workspaceOf(scope)
		if err != nil {
			return engine.Judgment{}, err
		}
		look, hints := workspace.Untracked, workspace.untrackedHints
		if check == preflight.Uncommitted {
			look, hints = workspace.Uncommitted, workspace.uncommittedHints
		}
		outcome := look(scope.Target.Config.Checks[check])
		judgment := outcome.judgment()
		if outcome.Count > 0 && claim.Level == preflight.Block {
			judgment.Hints = append(hints(outcome.Findings), HowToWarn(check))
		}
		if check == preflight.Uncommitted && s.options.HiddenEdits {
			if outcome.Count == 0 {
				judgment = engine.Judgment{Status: preflight.NotApplicable, Reason: "cannot see unstaged edits"}
			}
			const note = "pre-commit and prek stash unstaged edits before most runs, so some may have gone unseen"
			judgment.Notices = []string{note}
		}
		return judgment, nil
	}
}

func compareWithBase(scope *engine.Scope, claim *engine.Claim) {
	target := scope.Target
	if target.Stage == preflight.Push && target.NoWorkspace != "" {
		claim.Rerun = ""
	} else if target.Stage != preflight.Manual {
		claim.Rerun = rerunOnCheckout(scope, claim.ID)
	}
	claim.Func = func(ctx context.Context) (engine.Judgment, error) {
		base, err := target.Branch()
		err = errors.Join(target.BaseErr, err)
		if err == nil {
			return judgeBehind(ctx, scope, claim, base.Name, base.Commit)
		}
		if target.Stage == preflight.Manual || ctx.Err() != nil {
			return engine.Judgment{}, err
		}
		// A hook has other things to go by than the base, so there only this check is in error.
		return engine.Judgment{
			Status: preflight.Errored,
			Reason: engine.Explain(err).Message,
			Hints:  []string{"name it with git config preflight.base REF, or with base in preflight.toml"},
		}, nil
	}
}

func judgeBehind(
	ctx context.Context, scope *engine.Scope, claim *engine.Claim, name, base string,
) (engine.Judgment, error) {
	claim.Annotate = func(evidence *preflight.Evidence) {
		evidence.Command = scope.Rerun(claim.ID)
		evidence.Known = []string{base}
	}
	outcome, err := Behind(ctx, scope.Repo, name, base, scope.Target.Tips())
	if outcome.Count > 0 && scope.Target.Stage == preflight.Push && scope.Target.NoWorkspace != "" {
		outcome.Hints = slices.Insert(outcome.Hints, 0, "first switch to the branch that is pushed")
	}
	return outcome.judgment(), err
}

func (*builtIn) replay(scope *engine.Scope, recorded *preflight.Evidence) (*engine.Claim, error) {
	check := preflight.Check(recorded.Check)
	claim := &engine.Claim{ID: recorded.Check, Title: recorded.Title}
	switch {
	case recorded.Kind != preflight.KindCheck,
		!slices.Contains(preflight.Checks(), check),
		check == preflight.WeakenedTests:
		return nil, nil
	case check.ScansLines(), check.IsStock():
		(&changeScan{scope: scope}).add(claim)
	case check == preflight.Behind && len(recorded.Known) == 1:
		_, name, _ := strings.Cut(recorded.Reason, " behind ")
		claim.Func = func(ctx context.Context) (engine.Judgment, error) {
			return judgeBehind(ctx, scope, claim, name, recorded.Known[0])
		}
	default:
		return nil, NotReplayable(recorded)
	}
	return claim, nil
}

// NotReplayable is the error for evidence about the working tree.
func NotReplayable(recorded *preflight.Evidence) error {
	return &preflight.Error{
		Message: recorded.Check + " is about the files that were on disk then, which no tree records",
		Hint:    "preflight show prints what it found, and preflight check looks at them now",
	}
}
