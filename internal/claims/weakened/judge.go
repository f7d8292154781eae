package weakened

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/claims/hygiene"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/testcode"
	"github.com/preflight/preflight/internal/testcode/outline"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

func judge(ctx context.Context, scope *engine.Scope, level preflight.Level, message string) (engine.Judgment, error) {
	compared, err := compareWithKnown(ctx, scope)
	if err != nil {
		return engine.Judgment{}, err
	}
	var open, excused, accepted []loss
	for _, l := range compared.losses {
		if l.excuse == "" {
			open = append(open, l)
		} else {
			excused = append(excused, l)
		}
	}
	var trailers testcode.Trailers
	if len(open) > 0 {
		trailers, err = testcode.ReadTrailers(ctx, scope.Repo, scope.Target.Tips(), scope.Target.Known)
		trailers = append(trailers, testcode.ParseTrailers("", message)...)
		open, accepted = accept(open, trailers)
	}
	judgment := engine.Judgment{Status: preflight.Pass, Reason: words.Count(compared.files, "test file") + " compared"}
	report(&judgment, findings(open), findings(accepted), findings(excused))
	if len(open) > 0 {
		judgment.Status, judgment.Reason = preflight.Fail, words.Count(len(open), "test")+" weakened"
		judgment.Hints = hints(open[0], trailers)
		if level == preflight.Block && scope.Target.Stage == preflight.Commit && message == "" {
			judgment.Hints = append(judgment.Hints,
				"this hook cannot read the message: add the commit-msg hook with preflight install",
				"or commit with PREFLIGHT_SKIP="+string(check)+", and leave the trailer to the push")
		}
	}
	return judgment, err
}

func report(judgment *engine.Judgment, open, accepted, excused []preflight.Finding) {
	for _, finding := range slices.Concat(open, accepted, excused) {
		judgment.Log = fmt.Appendf(judgment.Log, "%s: %s\n", finding.Place(), finding.Message)
	}
	first := func(list []preflight.Finding) []preflight.Finding { return list[:min(len(list), hygiene.MaxFindings)] }
	judgment.Findings = first(open)
	judgment.Omitted = len(open) - len(judgment.Findings)
	// A notice is in every format, even when the check passes.
	for _, finding := range first(accepted) {
		judgment.Notices = append(judgment.Notices, finding.Place()+": "+finding.Message)
	}
	for _, finding := range first(excused) {
		judgment.Details = append(judgment.Details, finding.Place()+": "+finding.Message)
	}
}

func hints(first loss, trailers testcode.Trailers) []string {
	list := []string{fmt.Sprintf("if that is meant, say why in the commit message: %s: %s: REASON",
		testcode.TrailerKey, words.Clip(nameOf(first.about), maxName))}
	return append(list, trailers.Faults()...)
}

// compareWithKnown compares the tree with each commit that it builds on. A merge
// or a rebase does not answer for what one of those has done to the tests of another.
func compareWithKnown(ctx context.Context, scope *engine.Scope) (comparison, error) {
	type identity struct {
		kind lossKind
		test string
	}
	identify := func(l loss) identity { return identity{l.kind, strings.Join(l.test.Path(), "\x00")} }
	var all comparison
	target := scope.Target
	for _, commit := range target.Known {
		files, err := target.Diff(ctx, commit)
		if err != nil {
			return all, err
		}
		ours, err := (&change{scope.Repo, target.Config.Config, files}).compare(ctx)
		if err != nil {
			return all, err
		}
		all.files = max(all.files, ours.files)
		if len(ours.losses) == 0 {
			continue
		}
		theirs, err := lossesOfOthers(ctx, scope, commit)
		if err != nil {
			return all, err
		}
		seen := map[identity]bool{}
		for _, l := range slices.Concat(all.losses, theirs) {
			seen[identify(l)] = true
		}
		isSeen := func(l loss) bool { return seen[identify(l)] }
		all.losses = append(all.losses, slices.DeleteFunc(ours.losses, isSeen)...)
	}
	return all, nil
}

// lossesOfOthers lists what the other known commits have lost since they parted from one.
func lossesOfOthers(ctx context.Context, scope *engine.Scope, commit string) (losses []loss, err error) {
	for _, other := range scope.Target.Known {
		forks, err := scope.Repo.MergeBases(ctx, commit, other)
		if err != nil {
			return nil, err
		}
		if len(forks) == 0 || forks[0] == other {
			continue
		}
		files, err := scope.Repo.Diff(ctx, forks[0], other)
		if err != nil {
			return nil, err
		}
		theirs, err := (&change{scope.Repo, scope.Target.Config.Config, files}).compare(ctx)
		if err != nil {
			return nil, err
		}
		losses = append(losses, theirs.losses...)
	}
	return losses, nil
}

func accept(losses []loss, trailers testcode.Trailers) (open, accepted []loss) {
	for _, l := range losses {
		acceptance, ok := acceptanceOf(l, trailers)
		if !ok {
			open = append(open, l)
			continue
		}
		l.excuse = "accepted: " + acceptance.Reason
		if acceptance.Commit != "" {
			l.excuse = "accepted in " + git.Short(acceptance.Commit) + ": " + acceptance.Reason
		}
		accepted = append(accepted, l)
	}
	return open, accepted
}

// acceptanceOf looks for a trailer that names the test, as it was or as it is, or else one for each case that is gone.
func acceptanceOf(l loss, trailers testcode.Trailers) (acceptance testcode.Acceptance, ok bool) {
	for _, name := range slices.Concat(spellings(l.test), spellings(l.about)) {
		acceptance, ok = trailers.Accepts(name...)
		if ok {
			return acceptance, true
		}
	}
	for _, row := range l.cases {
		isNamed := slices.ContainsFunc(row.Words, func(word outline.Word) bool {
			acceptance, ok = trailers.Accepts(append(l.test.Path(), word.Text)...)
			return ok && word.IsLiteral
		})
		if !isNamed {
			return acceptance, false
		}
	}
	return acceptance, len(l.cases) > 0
}

// spellings are a test's full names: with its file, with its module, and with its package.
func spellings(test *outline.Unit) [][]string {
	file, inner := test.Path()[0], test.Path()[1:]
	var names [][]string
	for _, outer := range []string{file, strings.TrimSuffix(file, path.Ext(file)), path.Dir(file)} {
		names = append(names, append([]string{outer}, inner...))
	}
	return names
}
