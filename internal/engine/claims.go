package engine

import (
	"context"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/snapshot"
	"github.com/preflight/preflight/internal/store"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// claim is a criterion on its way to a result.
type claim struct {
	*config.Criterion
	result preflight.Result
	inputs *inputs
	needs  []*claim
	setups []*setup
	// hearing is set for a reviewer.
	hearing *hearing
	// withGit is set when the command is told the commit and the base.
	withGit bool
	// key is a digest of all that the result may depend on.
	key     string
	history store.History
	// due is set once the claim has to run, and attempts holds its runs.
	due      bool
	attempts []*attempt
}

// setup is a set-up that some claim needs.
type setup struct {
	*config.Setup
	inputs *inputs
	// uses are the earlier set-ups whose kept files it names, in its command or its inputs.
	uses []*setup
	key  string
}

func (s *setup) names(kept config.Globs) bool {
	return slices.ContainsFunc(s.Inputs, kept.Match) ||
		slices.ContainsFunc(s.inputs.facts.Words, func(word string) bool { return kept.Match(path.Join(s.Dir, word)) })
}

// docket is the criteria of one target.
type docket struct {
	*judgment
	// claims is in the order of the file, and ordered puts each after its needs.
	claims, ordered []*claim
	refs            git.Refs
	// brought is what the keys take the snapshot to get from the working tree.
	brought *snapshot.Brought
	// jobs is how many claims may run at once. With apart, none sees the files that another leaves, unless it needs it.
	jobs  int
	apart bool
}

// docketOf makes a claim of each criterion. The list must hold all that they need.
func (j *judgment) docketOf(criteria []config.Criterion) (*docket, error) {
	d := &docket{judgment: j, jobs: j.Jobs}
	settings := j.target.Config
	if j.OneCheck != "" || len(criteria) == 0 {
		return d, nil
	}
	var err error
	if d.refs, err = j.repo.Refs(); err != nil {
		return nil, err
	}
	setups := map[string]*setup{}
	for i := range settings.Setups {
		s := &setup{Setup: &settings.Setups[i]}
		if s.inputs, err = j.inputsOf(&s.Command, s.Inputs); err != nil {
			return nil, err
		}
		for k := range i {
			if earlier := setups[settings.Setups[k].Name]; s.names(earlier.Keep) {
				s.uses = append(s.uses, earlier)
			}
		}
		setups[s.Name] = s
	}
	byID := map[string]*claim{}
	for i := range criteria {
		c := &claim{Criterion: &criteria[i]}
		if c.inputs, err = j.inputsOf(&c.Command, c.Paths); err != nil {
			return nil, err
		}
		c.withGit = c.DependsOnGit || c.inputs.readsGit(d.refs)
		c.result = preflight.Result{
			ID: c.ID, Kind: preflight.KindCriterion, Title: c.Title, Command: c.Run,
			Level: j.level(c.ID, c.Levels.At(j.target.Stage, preflight.Block)), Rerun: j.rerun(claimid.Whole(c.ID)),
		}
		if c.withGit && j.target.Stage == preflight.Push && j.target.Base != "" && j.Base == "" {
			c.result.Rerun += " --base " + git.Short(j.target.Base)
		}
		for _, name := range c.Setups {
			c.setups = append(c.setups, setups[name])
		}
		d.claims, byID[c.ID] = append(d.claims, c), c
	}
	placed := map[*claim]bool{}
	var place func(*claim)
	place = func(c *claim) {
		if placed[c] {
			return
		}
		placed[c] = true
		for _, id := range c.Needs {
			c.needs = append(c.needs, byID[id])
			place(byID[id])
		}
		d.ordered = append(d.ordered, c)
	}
	for _, c := range d.claims {
		place(c)
	}
	return d, nil
}

// mark names a command on a tree, so that a preflight which that command starts can tell.
func (d *docket) mark(c *claim) string {
	return fsutil.NewDigest(d.target.Tree, c.ID, c.Run).String()[:12]
}

func (e *engine) checkNesting() error {
	const maxNesting = 8
	if len(strings.Fields(e.repo.Env.Get(runningVariable))) >= maxNesting {
		return &preflight.Error{Message: "criteria have started preflight eight levels deep", Hint: "remove the call of preflight from the criterion that recurs"}
	}
	return nil
}

// decide settles the claims that need no evidence, and leaves the others as not run.
func (d *docket) decide(ctx context.Context) error {
	if err := d.checkNesting(); err != nil {
		return err
	}
	affected, err := d.affected(ctx)
	if err != nil {
		return err
	}
	// ruledOut holds, for each claim that may not run, the id that is the cause.
	ruledOut := map[*claim]*claim{}
	for _, c := range d.ordered {
		if d.vetoed(c.ID) != "" || d.encloses(c) {
			ruledOut[c] = c
		}
		for _, need := range c.needs {
			if ruledOut[c] == nil {
				ruledOut[c] = ruledOut[need]
			}
		}
		status, reason := preflight.NotApplicable, ""
		switch cause := ruledOut[c]; {
		case c.SetAside != "":
			status, reason = preflight.SetAside, setAside(c.Criterion)
		case c.result.Level == preflight.Off:
			reason = levelOff
		case !c.RunsAt(d.target.Stage):
			reason = "it does not run at " + d.target.Stage.String()
		case d.skipped(c.ID) != "":
			status, reason = preflight.Skipped, d.skipped(c.ID)
		case cause != nil && d.encloses(cause):
			reason = "this run was started by " + cause.ID
		case cause != nil:
			status, reason = preflight.Skipped, "it needs "+cause.ID+", which is skipped"
		case !affected(c) && len(c.Paths) > 0:
			reason = "nothing changed in " + words.List(c.Paths)
		case !affected(c):
			reason = "nothing changed"
		}
		if reason != "" {
			c.result.Status, c.result.Reason = status, reason
		}
	}
	return d.noticeDoubts(ctx)
}

func setAside(c *config.Criterion) string {
	if c.Struck {
		return "struck: " + c.SetAside
	}
	return "left to evaluation: " + c.SetAside
}

// encloses reports whether the claim's command started this very process. Running it again would never end.
func (d *docket) encloses(c *claim) bool {
	return slices.Contains(strings.Fields(d.repo.Env.Get(runningVariable)), d.mark(c))
}

func (d *docket) noticeDoubts(ctx context.Context) error {
	for _, c := range d.claims {
		if !c.withGit && slices.ContainsFunc(c.inputs.scripts.Variables, func(name string) bool {
			return name == commitVariable || name == baseVariable || name == filesVariable
		}) {
			d.notice(c.ID, "its script reads the commit, base or changed files, which are set only with depends_on_git = true")
		}
		if len(c.Paths) == 0 || c.result.Status == preflight.Skipped {
			continue
		}
		files, err := d.target.Files(ctx)
		if err != nil {
			return err
		}
		if !c.inputs.matchesFiles(files) {
			d.notice(c.ID, "its paths match no file: %s", words.List(c.Paths))
		}
	}
	return nil
}

// affected returns a test for whether a change can have altered a claim's result. In doubt it says yes.
func (d *docket) affected(ctx context.Context) (func(*claim) bool, error) {
	t, always := d.target, func(*claim) bool { return true }
	if t.Prior == "" || len(d.claims) == 0 {
		return always, nil
	}
	changes, err := t.Diff(ctx, t.Prior)
	if err != nil {
		return nil, err
	}
	before := t.Config.Config
	if blob, err := subject.ConfigBlob(d.repo, t.Prior); err != nil {
		before = nil
	} else if blob != t.Config.Blob {
		before, _ = subject.ReadConfig(d.repo, blob)
	}
	if before == nil || !reflect.DeepEqual(before.Snapshot, t.Config.Snapshot) {
		return always, nil
	}
	// own holds whether a claim's definition, set-up or listed paths changed, or those of its needs.
	own := map[*claim]bool{}
	for _, c := range d.ordered {
		own[c] = !reflect.DeepEqual(before.Criterion(c.ID), c.Criterion) ||
			len(c.Paths) > 0 && c.inputs.touchedBy(changes) ||
			slices.ContainsFunc(c.needs, func(need *claim) bool { return own[need] }) ||
			slices.ContainsFunc(c.setups, func(s *setup) bool {
				return !reflect.DeepEqual(before.Setup(s.Name), s.Setup) || s.inputs.touchedBy(changes)
			})
	}
	return func(c *claim) bool {
		return own[c] || len(c.Paths) == 0 && (len(changes) > 0 || c.withGit || c.inputs.scripts.Calls("git"))
	}, nil
}
