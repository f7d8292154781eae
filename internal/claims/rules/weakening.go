package rules

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// weakenings lists the ways in which one configuration may let through what another blocks.
func weakenings(before, after *config.Config) []string {
	var w weakening
	w.lost(checkIDs(before), checkIDs(after), "puts a criterion in the place of the check %s")
	for _, check := range append(preflight.Checks(), preflight.Vacuous) {
		w.check(check, before.Checks[check], after.Checks[check])
	}
	w.criteria(before.Criteria, after.Criteria)
	w.criteria(before.MessageCriteria, after.MessageCriteria)
	for i := range before.Reviews {
		old, current := &before.Reviews[i], after.Review(before.Reviews[i].Name)
		switch {
		case old.Waive != "":
		case current == nil || current.Waive != "":
			w.add(true, "removes or waives the reviewer %s", old.Name)
		default:
			const otherReviewer = "may weaken the reviewer %s: its command or fail_on is another"
			w.add(current.Run != old.Run || current.FailOn < old.FailOn, otherReviewer, old.Name)
			w.moved("the reviewer "+old.Name, old.Command, current.Command)
			const note = "weakens the reviewer %s: the findings of the base no longer count"
			w.add(current.Baseline && !old.Baseline, note, old.Name)
		}
	}
	for _, old := range before.Setups {
		if current := after.Setup(old.Name); current != nil {
			w.rewritten("the set-up "+old.Name, old.Command, current.Command)
			w.moved("the set-up "+old.Name, old.Command, current.Command)
			w.narrowed("the set-up "+old.Name, "inputs", old.Inputs, current.Inputs)
		}
	}
	w.lost(unmatched(before.Plans.Files, after.Plans.Files), nil, "may stop watching the plans in %s")
	testsBefore, othersBefore := before.Prove.Tests.Split()
	testsAfter, othersAfter := after.Prove.Tests.Split()
	w.lost(testsBefore, testsAfter, "may stop taking %s for tests")
	w.lost(othersAfter, othersBefore, "stops taking %s for tests")
	w.add(before.Base != after.Base, "moves the base from %q to %q", before.Base, after.Base)
	w.add(before.BindsBranches && !after.BindsBranches, `drops rules = "base"`)
	w.lost(unmatched(before.GatePRDs, after.GatePRDs), nil, "takes %s out of the gate's PRDs")
	w.add(before.EachCommit && !after.EachCommit, "turns each_commit off")
	w.add(before.Gate.Prove && !after.Gate.Prove, "turns [gate] prove off")
	w.add(after.Gate.Expiry > before.Gate.Expiry, "lets a review hold for longer")
	w.add(after.Attest.Expiry > before.Attest.Expiry, "accepts signed passes for longer")
	dropsRevoked := before.Attest.Revoked != "" && after.Attest.Revoked != before.Attest.Revoked
	otherSigners := after.Attest.Signers != before.Attest.Signers || dropsRevoked
	const signers = "may accept other signers: signers or revoked names another file"
	w.add(before.Attest.Signers != "" && otherSigners, signers)
	w.add(after.ReuseFor > before.ReuseFor, "reuses passes for longer")
	w.lost(after.IgnoreEnv, before.IgnoreEnv, "reuses passes whatever the value of %s")
	w.lost(after.Snapshot.Copy, before.Snapshot.Copy, "copies %s from the working tree into the snapshot")
	w.lost(after.Snapshot.Link, before.Snapshot.Link, "links %s from the working tree into the snapshot")
	return w
}

func checkIDs(settings *config.Config) []string {
	var ids []string
	for _, check := range settings.BuiltIn() {
		ids = append(ids, string(check))
	}
	return ids
}

type weakening []string

func (w *weakening) add(holds bool, format string, args ...any) {
	if holds {
		*w = append(*w, fmt.Sprintf(format, args...))
	}
}

// lost reports the items of a list that another lacks, as the format's first argument.
func (w *weakening) lost(from, to []string, format string, args ...any) {
	missing := slices.DeleteFunc(slices.Clone(from), func(item string) bool { return slices.Contains(to, item) })
	w.add(len(missing) > 0, format, append([]any{words.List(missing)}, args...)...)
}

// fewer names what may make one list of globs match less than another: a glob that is gone, or a new exception.
func fewer(before, after config.Globs) (lost, excepted []string) {
	for i, glob := range before {
		if strings.HasPrefix(glob, "!") {
			continue
		}
		at := slices.Index(after, glob)
		if at < 0 {
			lost = append(lost, glob)
			continue
		}
		// An exception holds only for the globs before it.
		_, overruledBy := before[i:].Split()
		_, exceptions := after[at:].Split()
		for _, exception := range exceptions {
			if !slices.Contains(overruledBy, exception) && !slices.Contains(excepted, exception) {
				excepted = append(excepted, exception)
			}
		}
	}
	return lost, excepted
}

// unmatched is [fewer] for a list of documents. A plain name is kept if a glob now covers it.
func unmatched(before, after config.Globs) []string {
	return slices.DeleteFunc(slices.Concat(fewer(before, after)), func(glob string) bool {
		return !strings.ContainsAny(glob, "*?[{") && after.Match(glob)
	})
}

// narrowed reports how a criterion's paths or files shrink. An empty list stands for all files.
func (w *weakening) narrowed(what, key string, before, after config.Globs) {
	w.add(len(before) == 0 && len(after) > 0, "weakens %s: it runs only for %s", what, words.List(after))
	if len(after) > 0 {
		lost, excepted := fewer(before, after)
		w.lost(lost, nil, "weakens %[2]s: its %[3]s lose %[1]s", what, key)
		w.lost(excepted, nil, "weakens %[2]s: its %[3]s leave out %[1]s", what, key)
	}
}

func (w *weakening) rewritten(what string, before, after config.Command) {
	const quoted = 60
	was, is := words.Clip(before.Run, quoted), words.Clip(after.Run, quoted)
	w.add(before.Run != after.Run, "may weaken %s: its command was %q and is %q", what, was, is)
}

func (w *weakening) moved(what string, before, after config.Command) {
	differs := before.Dir != after.Dir || !maps.Equal(before.Env, after.Env)
	w.add(differs, "may weaken %s: its dir or env is another", what)
}

func (w *weakening) levels(what string, before, after func(preflight.Stage) preflight.Level) {
	var lowered []string
	for _, stage := range []preflight.Stage{preflight.Commit, preflight.Push, preflight.Manual} {
		if after(stage) > before(stage) {
			lowered = append(lowered, fmt.Sprintf("%s at %s", after(stage), stage))
		}
	}
	w.add(len(lowered) > 0, "weakens %s: %s", what, strings.Join(lowered, ", "))
}

func (w *weakening) check(check preflight.Check, before, after config.Check) {
	level := func(settings config.Check) func(preflight.Stage) preflight.Level {
		return func(stage preflight.Stage) preflight.Level {
			return settings.Levels.At(stage, check.DefaultLevel(stage))
		}
	}
	allowed := func(settings config.Check) (list []string) {
		for _, allow := range settings.Allow {
			list = append(list, allow.String())
		}
		return list
	}
	patterns := func(settings config.Check) (list []string) {
		for _, pattern := range settings.Patterns {
			list = append(list, pattern.Regexp.String()+" in "+pattern.Glob)
		}
		return list
	}
	w.levels("the "+string(check)+" check", level(before), level(after))
	added, noLongerExcepted := fewer(after.Exclude, before.Exclude)
	w.lost(slices.Concat(added, noLongerExcepted), nil, "weakens the %[2]s check: it excludes %[1]s", check)
	w.add(after.MaxSize > before.MaxSize, "weakens the %s check: it allows %s", check, words.Size(after.MaxSize))
	w.lost(allowed(after), allowed(before), "weakens the %[2]s check: it allows %[1]s", check)
	w.lost(before.Markers, after.Markers, "weakens the %[2]s check: it drops the marker %[1]s", check)
	w.lost(patterns(before), patterns(after), "weakens the %[2]s check: it drops the pattern %[1]s", check)
	w.add(before.IncludeTests && !after.IncludeTests, "weakens the %s check: it leaves out tests", check)
}

func (w *weakening) criteria(before, after []config.Criterion) {
	index := func(list []config.Criterion, id string) int {
		return slices.IndexFunc(list, func(c config.Criterion) bool { return c.ID == id })
	}
	for i := range before {
		old := &before[i]
		at := index(after, old.ID)
		if at < 0 { // it may only have been reworded
			isReworded := func(c config.Criterion) bool { return c.Run == old.Run && index(before, c.ID) < 0 }
			at = slices.IndexFunc(after, isReworded)
		}
		if at < 0 {
			w.criterion(old, nil)
		} else {
			w.criterion(old, &after[at])
		}
	}
}

func (w *weakening) criterion(before, after *config.Criterion) {
	what := fmt.Sprintf("the criterion %q", before.Title)
	switch {
	case before.SetAside != "":
		return
	case after == nil || after.SetAside != "":
		w.add(after == nil, "removes %s", what)
		w.add(after != nil, "sets aside %s", what)
		return
	}
	level := func(c *config.Criterion) func(preflight.Stage) preflight.Level {
		return func(stage preflight.Stage) preflight.Level {
			if !c.RunsAt(stage) {
				return preflight.Off
			}
			return c.Levels.At(stage, preflight.Block)
		}
	}
	w.levels(what, level(before), level(after))
	w.rewritten(what, before.Command, after.Command)
	w.moved(what, before.Command, after.Command)
	w.narrowed(what, "paths", before.Triggers(), after.Triggers())
	w.narrowed(what, "files", before.Files, after.Files)
	w.add(before.Binary && !after.Binary, "weakens %s: it leaves out binary files", what)
	unstaged := before.Staged && !after.Staged || !before.NeverStaged && after.NeverStaged
	w.add(unstaged, "may weaken %s: it may no longer see the change as staged", what)
	w.add(!before.Fixes && after.Fixes, "may weaken %s: its command is now a fix", what)
	w.lost(before.Tests, after.Tests, "weakens %[2]s: it no longer requires %[1]s", what)
	w.add(len(before.JUnit) > 0 && len(after.JUnit) == 0, "weakens %s: its report is no longer read", what)
	w.lost(after.IgnoreEnv, before.IgnoreEnv, "weakens %[2]s: its passes are reused whatever the value of %[1]s", what)
	w.add(!before.Share && after.Share, "weakens %s: a teammate's signed pass may stand in for it", what)
	otherVersions := !reflect.DeepEqual(before.Versions, after.Versions)
	w.add(before.Share && after.Share && otherVersions, "may weaken %s: its versions are others", what)
	dropsGit := before.Cache && before.DependsOnGit && !after.DependsOnGit
	w.add(dropsGit || !before.Cache && after.Cache, "weakens %s: its passes are reused more freely", what)
}
