package prove

import (
	"bytes"
	"context"
	"path"
	"slices"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/claims/criteria"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/preflight"
)

// maxRetries bounds how often a tree runs again without its broken files. A compiler names only the first few.
const maxRetries = 3

// test is a test as a runner names it.
type test struct{ suite, name string }

func (t test) String() string { return preflight.Test{Suite: t.suite, Name: t.name}.String() }

// run is one suite's result on one tree.
type run struct {
	preflight.Result
	target *subject.Target
	// statuses holds one for each name. If tests share a name, a failure counts most and a skip least.
	statuses map[test]preflight.Status
	order    []test
}

func newRun(result preflight.Result, target *subject.Target) *run {
	r := &run{Result: result, target: target, statuses: map[test]preflight.Status{}}
	if result.Tests == nil {
		return r
	}
	for _, each := range result.Tests.Cases {
		name := test{each.Suite, each.Name}
		known, repeated := r.statuses[name]
		if !repeated {
			r.order = append(r.order, name)
		}
		// The failures come first, and the passes last.
		if known != preflight.Fail {
			r.statuses[name] = each.Status
		}
	}
	return r
}

func (r *run) passed() []test {
	return slices.DeleteFunc(slices.Clone(r.order), func(t test) bool { return r.statuses[t] != preflight.Pass })
}

// runs are of one tree, each with fewer test files than the one before.
type runs []*run

// find returns a test's status in the first run that has it, or NotRun.
func (all runs) find(t test) (preflight.Status, *run) {
	for _, r := range all {
		if status, ran := r.statuses[t]; ran {
			return status, r
		}
	}
	return preflight.NotRun, nil
}

func (all runs) status(t test) preflight.Status {
	status, _ := all.find(t)
	return status
}

// purpose says what a run is for, and so what may be reused.
type purpose uint8

const (
	// toJudge is the run of the judged tree, which blocks if it fails.
	toJudge purpose = iota
	toCompare
	// toSeeFail is a run whose failure is good news, and so can be reused.
	toSeeFail
	toRepeat
)

type runKey struct {
	tree, suite string
	rules       *config.Config
}

func (c *comparison) scopeOf(target *subject.Target, rules *subject.Source) *engine.Scope {
	if target == c.head && rules.Config == target.Config.Config {
		return c.scope
	}
	under := *target
	under.Config = *rules
	return c.scope.For(&under)
}

func (c *comparison) run(
	ctx context.Context, s *suite, target *subject.Target, rules *subject.Source, why purpose,
) (*run, error) {
	key := runKey{target.Tree, s.id, rules.Config}
	if known := c.runs[key]; known != nil && why != toRepeat {
		return known, nil
	}
	scope := c.scopeOf(target, rules)
	claim := criteria.Find(rules.Criteria, s.id)
	claim.Vacuous = preflight.Block // so that a plain go test names its tests
	claim.Level = preflight.Warn    // so that no failure stops the run
	switch {
	case why == toRepeat:
		claim.Reuse = engine.RememberNothing
	case why == toSeeFail && scope.Options.Repeat > 1:
		// A flaky run is remembered as a failure, which must not be reused as proof.
		claim.Settings = []string{"repeated"}
	case why == toSeeFail:
		claim.ReuseFailure = true
	}
	result, err := gatherOne(ctx, scope, claim)
	if err == nil && why != toJudge && result.Status == preflight.NotRun && len(claim.Needs) > 0 {
		result, err = gatherOne(ctx, scope, withoutNeeds(claim))
	}
	r := newRun(result, target)
	if why != toRepeat {
		c.runs[key] = r
	}
	return r, err
}

func gatherOne(ctx context.Context, scope *engine.Scope, claim *engine.Claim) (preflight.Result, error) {
	for _, need := range engine.InOrder([]*engine.Claim{claim}) {
		need.Level = preflight.Warn
	}
	return criteria.GatherOne(ctx, scope, claim)
}

// withoutNeeds lets a claim run even if what it needs fails, as a linter will on tests that do not compile.
func withoutNeeds(claim *engine.Claim) *engine.Claim {
	for _, each := range engine.InOrder([]*engine.Claim{claim}) {
		each.Needs, each.After = nil, each.Needs
	}
	claim.Settings = append(claim.Settings, "whatever its needs do")
	return claim
}

// replay knows the runs that went on after a failed need. The others are plain runs of a criterion.
func replay(scope *engine.Scope, recorded *preflight.Evidence) (*engine.Claim, error) {
	if recorded.Kind != preflight.KindCriterion || len(recorded.After) == 0 {
		return nil, nil
	}
	if claim := criteria.Find(scope.Target.Config.Criteria, recorded.Check); claim != nil {
		return withoutNeeds(claim), nil
	}
	return nil, nil
}

func (c *comparison) runBase(ctx context.Context, s *suite) (err error) {
	dir := s.oldRules.Criterion(s.id).Dir
	baseLacksDir := dir != "" && dir != "." && !c.baseFiles.HasDir(dir)
	if baseLacksDir && s.oldRules != &c.rules {
		return nil // a new part of the project
	}
	s.base, err = c.run(ctx, s, c.base, s.oldRules, toCompare)
	return err
}

func (c *comparison) runHead(ctx context.Context, s *suite) (err error) {
	if s.newRules == nil {
		return nil
	}
	r, err := c.run(ctx, s, c.head, s.newRules, toJudge)
	if err == nil {
		own := *r
		own.Level = c.levelOf(s.newRules.Criterion(s.id))
		s.head = &own
	}
	return err
}

func (c *comparison) runNewTests(ctx context.Context, s *suite) (err error) {
	if s.newRules == nil || s.base == nil || c.newOnOld == c.base || c.newOnOld == c.head {
		return nil
	}
	// Which tests are new is known for certain only once the judged tree has run, so the files must tell.
	isHidden := func(all runs, broken []string) bool {
		for _, site := range c.sites.changedTests() {
			ran := func(r *run) bool { return slices.ContainsFunc(r.order, site.isNamedBy) }
			if !slices.Contains(broken, site.file) && !slices.ContainsFunc(all, ran) {
				return true
			}
		}
		return false
	}
	s.newOnOld, err = c.runAround(ctx, s, c.newOnOld, s.newRules, toSeeFail, isHidden)
	return err
}

func (c *comparison) runOldTests(ctx context.Context, s *suite) (err error) {
	if s.base == nil || s.base.Status != preflight.Pass && len(s.base.passed()) == 0 {
		return nil
	}
	wanted := s.base.passed()
	isHidden := func(all runs, broken []string) bool {
		return slices.ContainsFunc(wanted, func(t test) bool {
			return all.status(t) == preflight.NotRun && !slices.Contains(broken, c.sites.old(t).file)
		})
	}
	if s.oldOnNew, err = c.runAround(ctx, s, c.oldOnNew, s.oldRules, toCompare, isHidden); err != nil {
		return err
	}
	// One failure may be chance, and we are about to blame the author for it.
	for _, r := range s.oldOnNew {
		isBlamed := func(t test) bool {
			status, first := s.oldOnNew.find(t)
			return first == r && status == preflight.Fail && !c.isAccepted(s, t)
		}
		if slices.ContainsFunc(innermost(r, wanted), isBlamed) && c.scope.Options.Repeat == 1 {
			again, err := c.run(ctx, s, r.target, s.oldRules, toRepeat)
			if err != nil {
				return err
			}
			s.repeated = append(s.repeated, again)
		}
	}
	return nil
}

// runAround runs a tree. While the test files that a failure names keep other tests from running, it runs it again
// without them. One such file can stop a Go package, all of pytest, or whatever follows a type check.
func (c *comparison) runAround(
	ctx context.Context, s *suite, target *subject.Target, rules *subject.Source, why purpose,
	isHidden func(all runs, broken []string) bool,
) (all runs, _ error) {
	var broken []string
	for {
		r, err := c.run(ctx, s, target, rules, why)
		if err != nil {
			return nil, err
		}
		all = append(all, r)
		if r.Status != preflight.Fail || r.ExitCode == nil || len(all) > maxRetries || !isHidden(all, broken) {
			return all, nil
		}
		files, err := target.Files(ctx)
		if err != nil {
			return nil, err
		}
		named, err := c.namedBy(r, files)
		broken = append(broken, named...)
		if err != nil || len(named) == 0 || !isHidden(all, broken) {
			return all, err
		}
		rest := files.Matching(func(file string) bool { return !slices.Contains(named, file) })
		if target, err = c.derive(ctx, c.scope, target, target.Compared+", without some test files", rest); err != nil {
			return nil, err
		}
	}
}

// namedBy lists the files of tests that a run's output names. Those that the change touches are the likelier cause.
func (c *comparison) namedBy(r *run, files git.Files) ([]string, error) {
	const maxLog = 4 << 20
	log, err := textfile.ReadStart(r.Log, maxLog)
	if err != nil {
		return nil, err
	}
	// Output may name a file from any folder above it.
	paths := map[string]bool{}
	endsWord := func(r rune) bool { return r <= ' ' || bytes.ContainsRune([]byte(`:()[]"',`), r) }
	for word := range bytes.FieldsFuncSeq(log, endsWord) {
		paths[path.Clean(string(bytes.ReplaceAll(word, []byte(`\`), []byte("/"))))] = true
	}
	var changed, others []string
	for _, file := range files.Matching(c.isTest) {
		switch {
		case !hasEnding(paths, file.Path) || len(c.sites.read(file)) == 0:
		case c.isChanged(file.Path):
			changed = append(changed, file.Path)
		default:
			others = append(others, file.Path)
		}
	}
	if len(changed) > 0 {
		return changed, nil
	}
	return others, nil
}

func hasEnding(paths map[string]bool, file string) bool {
	for i := range len(file) {
		if (i == 0 || file[i-1] == '/') && paths[file[i:]] {
			return true
		}
	}
	return false
}
