package doctor

import (
	"context"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/claims/criteria"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/scan"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

const (
	// probePrefix starts the id of a probe's evidence.
	probePrefix = "probe:"
	// garbage is a syntax error in any language.
	garbage = "<?php )]}> preflight doctor --probe broke this file '\"\n"

	ownInstall = "use relative paths, and install in the snapshot with a [setup.*] table; " +
		"preflight init --print shows one"
)

// checkIsolation finds out by running each criterion whether it judges the snapshot.
func (e *exam) checkIsolation(ctx context.Context) {
	if e.unchecked() {
		return
	}
	runnable := slices.DeleteFunc(slices.Clone(e.config.Criteria), func(c config.Criterion) bool { return c.Run == "" })
	switch {
	case len(runnable) == 0:
		e.ok("there is no criterion to probe")
	case !e.probes:
		e.ok("not probed; preflight doctor --probe runs each criterion to see that it judges the snapshot")
	default:
		for i := range runnable {
			if e.failed(e.probe(ctx, &runnable[i])) {
				return
			}
		}
	}
}

// probe runs a criterion on the staged tree, and then on trees that no sound criterion of sources would pass.
func (e *exam) probe(ctx context.Context, c *config.Criterion) error {
	control, err := e.try(ctx, c, e.tree, true)
	if err != nil {
		return err
	}
	borrowed, err := e.borrowedFiles(ctx, c, control)
	sources := e.sourcesOf(c)
	switch {
	case err != nil:
		return err
	case len(borrowed) > 0:
		const why = " in the working tree, so a broken commit can pass"
		e.add(Fault, c.ID+" reads "+words.List(borrowed)+why, ownInstall)
		return nil
	case !control.passed():
		e.add(Warning, c.ID+" cannot be probed, since it does not pass on the staged tree: "+control.result.Reason,
			"make it pass; preflight check --staged shows its output")
		return nil
	case len(sources) == 0:
		e.add(Warning, c.ID+" cannot be probed, since it has no source file to break", "check yourself what it judges")
		return nil
	}
	return e.probeDamaged(ctx, c, sources)
}

// borrowedFiles lists the tracked files that a criterion opens in the working tree.
// It takes two runs, since an editor or an indexer may have opened one meanwhile.
func (e *exam) borrowedFiles(ctx context.Context, c *config.Criterion, first *trial) ([]string, error) {
	_, ownFiles := e.inWorkingTree(e.repo.Root)
	// A version manager may rightly read its settings there.
	suspects := slices.DeleteFunc(slices.Sorted(maps.Keys(first.onDisk)), isSetting().MatchString)
	if !ownFiles || len(suspects) == 0 {
		return nil, nil
	}
	second, err := e.try(ctx, c, e.tree, true)
	return slices.DeleteFunc(suspects, func(name string) bool { return !second.onDisk[name] }), err
}

func (e *exam) probeDamaged(ctx context.Context, c *config.Criterion, sources git.Files) error {
	blob, err := e.repo.WriteBlob(ctx, []byte(garbage))
	if err != nil {
		return err
	}
	broken, err := e.tryDamaged(ctx, c, sources, blob, false)
	if err != nil {
		return err
	}
	readsSources := slices.ContainsFunc(sources, func(file git.Entry) bool { return broken.inSnapshot[file.Path] })
	switch {
	case broken.result.Status == preflight.Fail && broken.inSnapshot != nil && !readsSources && len(c.Needs) == 0:
		e.add(Warning, c.ID+" cannot be probed, since it fails on the broken tree without reading a source",
			"preflight log lists that run as "+probePrefix+c.ID)
		return nil
	case !broken.passed():
		e.ok("%s fails when the sources are broken", c.ID)
		return nil
	case readsSources:
		e.ok("%s reads the snapshot's sources, though it passes broken ones", c.ID)
		return nil
	}
	gone, err := e.tryDamaged(ctx, c, sources, "", false)
	if err != nil {
		return err
	}
	if !gone.passed() {
		e.ok("%s fails when the sources are gone", c.ID)
		return nil
	}
	// This comes last, since the next real run has to repeat those set-ups.
	if broken.sparedSetup {
		rebuilt, err := e.tryDamaged(ctx, c, sources, blob, true)
		if err != nil {
			return err
		}
		if !rebuilt.passed() {
			e.ok("%s fails when its set-ups get broken sources", c.ID)
			return nil
		}
	}
	e.reportBlind(c, broken)
	return nil
}

// reportBlind judges a criterion that passes whatever becomes of the sources, by what else it read.
func (e *exam) reportBlind(c *config.Criterion, broken *trial) {
	const doubt = "if it is meant to judge the sources: " + ownInstall
	message := c.ID + " passes with the sources broken or gone"
	read := slices.Sorted(maps.Keys(broken.inSnapshot))
	switch {
	case broken.inSnapshot == nil:
		e.add(Warning, message+", and what it reads cannot be watched here", doubt)
	case c.DependsOnGit || shell.Inspect(c.Run).Calls("git"):
		e.add(Warning, message+", and may judge only what git says", doubt)
	case len(read) > 0 && !slices.ContainsFunc(read, scan.IsTest):
		e.add(Warning, message+", and reads only "+words.List(read), doubt)
	default:
		e.add(Fault, message+", and reads none of them, so it judges something else",
			ownInstall+". If it is about other files, name them in its paths")
	}
}

var (
	// isSetting matches the paths of manifests and of tools' settings.
	isSetting = words.Pattern(`(?i)(^|/)(\.|((gnu)?make|just|rake|gem|pip)file$|(setup|manage)\.py$|` +
		`[^/]*(requirements|constraints|cmakelists)[^/]*\.txt$)|\.conf(ig)?\.\w+$|` +
		`\.(json[c5]?|toml|ya?ml|ini|cfg|conf|lock|mod|sum|work|xml|mk|gradle|kts|properties|sln|\w+proj|gemspec)$`)
	// script matches a file that a command line starts, itself or through an interpreter.
	script = words.Pattern(`(?m)(?:(?:^|[;&|("])\s*|` +
		`\b(?:(?:ba|z)?sh|node|tsx|python[\d.]*|ruby|perl|php)\s+(?:-[eux]+\s+)?)([\w./-]+)`)
)

// sourcesOf lists the files to damage. It spares what a criterion needs to get as far as
// the sources: settings, tests, other people's code, and the scripts that start it.
func (e *exam) sourcesOf(c *config.Criterion) git.Files {
	started := map[string]bool{}
	for _, command := range e.commands() {
		if command.name != c.ID && !command.isSetup {
			continue
		}
		text := command.Run
		for _, runner := range []string{"package.json", "Makefile", "justfile"} {
			if entry, tracked := e.files.Find(path.Join(command.Dir, runner)); tracked {
				object, _ := e.repo.Read(entry.ID, config.MaxSize)
				text += "\n" + string(object.Data)
			}
		}
		for _, match := range script().FindAllStringSubmatch(text, -1) {
			started[path.Join(command.Dir, match[1])] = true
		}
	}
	sources := e.files.Matching(func(name string) bool {
		reason := scan.LeftOutByPath(name)
		isDependency := reason == "vendored" || reason == "lock file"
		spared := started[name] || isSetting().MatchString(name) || scan.IsTest(name) || isDependency
		return !spared && (len(c.Paths) == 0 || c.Paths.Match(name))
	})
	return slices.DeleteFunc(sources, func(file git.Entry) bool { return !file.IsFile() })
}

// tryDamaged runs a criterion with a blob in place of each source, or else without the sources.
func (e *exam) tryDamaged(
	ctx context.Context, c *config.Criterion, sources git.Files, blob string, rebuild bool,
) (*trial, error) {
	var files git.Files
	for _, file := range e.files {
		if _, isSource := sources.Find(file.Path); isSource {
			file.ID = blob
		}
		if file.ID != "" {
			files = append(files, file)
		}
	}
	tree, err := e.repo.TreeOf(ctx, os.TempDir(), files)
	if err != nil {
		return nil, err
	}
	return e.try(ctx, c, tree, rebuild)
}

// trial is one run of a criterion, and the tracked files that were opened meanwhile.
type trial struct {
	result preflight.Result
	// Each set is nil if it could not be watched.
	onDisk, inSnapshot map[string]bool
	// sparedSetup is set if a set-up that depends on the damaged files did not run again.
	sparedSetup bool
}

func (t *trial) passed() bool { return t.result.Status == preflight.Pass }

// atStart is an observer that hears only when a step starts.
type atStart func(id string)

func (f atStart) Started(id, _ string) func() {
	f(id)
	return func() {}
}

func (atStart) Output(string, string) {}

// try runs a criterion on a tree. No later run learns of the result.
func (e *exam) try(ctx context.Context, c *config.Criterion, tree string, rebuild bool) (*trial, error) {
	claim := criteria.Find(e.config.Criteria, c.ID)
	for _, each := range engine.InOrder([]*engine.Claim{claim}) {
		each.ID = probePrefix + each.ID
		each.Reuse = engine.RememberNothing
		if tree != e.tree {
			// A need that notices the damage must not keep the criterion from running.
			each.After, each.Needs = each.Needs, nil
		}
	}
	t := &trial{}
	var disk, snapshot *watcher
	stop := func() { t.onDisk, t.inSnapshot = disk.stop(), snapshot.stop() }
	start := func(id string) {
		if id == claim.ID {
			stop()
			disk, snapshot = watch(e.repo.Root, e.files), watch(e.snapshotDir, e.files)
		}
	}
	claim.Judge = func(run *engine.Run) engine.Judgment {
		stop()
		if _, inside := fsutil.Within(e.snapshotDir, run.Dir); !inside {
			t.inSnapshot = nil // another run has that snapshot
		}
		judgment := engine.ByExitCode(run)
		judgment.HideOutput = true
		return judgment
	}
	resolve := engine.One(func(r *subject.Resolver, ctx context.Context) (*subject.Target, error) {
		return r.Rev(ctx, tree)
	})
	options := engine.Options{Observer: atStart(start)}
	report := engine.Do(ctx, e.repo, options, resolve, func(scope *engine.Scope) ([]preflight.Result, error) {
		scope.Target.Config.Config = e.config
		if tree != e.tree {
			if err := t.spareSetups(ctx, scope, claim, e.tree, rebuild); err != nil {
				return nil, err
			}
		}
		return scope.Gather(ctx, []*engine.Claim{claim}, 1)
	})
	// The judge is not called for a command that cannot start.
	disk.stop()
	snapshot.stop()
	if report.Error != nil {
		return t, report.Error
	}
	t.result = report.Results[0]
	return t, nil
}

// spareSetups lets a claim use what the set-ups kept from the staged tree. Only with rebuild
// does one run on the damaged tree, and only if its key differs there, so no real run takes its output.
func (t *trial) spareSetups(
	ctx context.Context, scope *engine.Scope, claim *engine.Claim, staged string, rebuild bool,
) error {
	damage, err := scope.Target.Diff(ctx, staged)
	if err != nil {
		return err
	}
	for _, each := range engine.InOrder([]*engine.Claim{claim}) {
		var needed []string
		for _, name := range each.Setups {
			inputs, err := scope.SetupInputs(name)
			if err != nil {
				return err
			}
			affected := inputs.TouchedBy(damage)
			if affected && rebuild || len(scope.Target.Config.Setup(name).Keep) == 0 {
				needed = append(needed, name)
			} else if affected {
				t.sparedSetup = true
			}
		}
		each.Setups = needed
	}
	return nil
}
