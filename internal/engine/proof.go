package engine

import (
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/preflight/preflight/internal/command"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/secret"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/testreport"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/internal/vacuous"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// isJudgedByExit reports whether the exit code is what the claim's pass would rest on.
func (c *Claim) isJudgedByExit() bool {
	return c.MaxStdout == 0 && !c.Edits && c.Kind != preflight.KindSetup
}

// isStrict reports whether a run that proves nothing fails the claim. One that is only needed has to prove nothing.
func (c *Claim) isStrict() bool {
	return c.isJudgedByExit() && c.Vacuous == preflight.Block && c.Open()
}

// script is the command, with what makes its run tell more.
func (c *Claim) script() string {
	script := c.Command.Run
	if c.isStrict() {
		script = shell.WithGoEvents(script)
	}
	if c.isJudgedByExit() {
		script = shell.Watched(script)
	}
	if c.wrapsGo() {
		script = shell.MarksOutput + script
	}
	return script
}

// testWatch collects what one run reports of its tests.
type testWatch struct {
	root   string
	claim  *Claim
	events *testreport.GoStream
	// earlier holds the time of each report that was there before the run.
	earlier map[string]int64
}

func watchTests(root string, claim *Claim, spec *command.Spec) *testWatch {
	w := &testWatch{root: root, claim: claim}
	w.earlier = w.reports()
	if claim.MaxStdout == 0 {
		spec.Filter = func(out io.Writer) io.WriteCloser {
			w.events = testreport.NewGoStream(out, slices.Contains(claim.inputs.Facts.Words, "-v"))
			return w.events
		}
	}
	return w
}

// reports finds the files that JUnit names, from the root or from the command's folder.
func (w *testWatch) reports() map[string]int64 {
	found := map[string]int64{}
	globs, _ := w.claim.JUnit.Split()
	for _, glob := range globs {
		for _, dir := range slices.Compact([]string{"", w.claim.Command.Dir}) {
			folder := os.DirFS(filepath.Join(w.root, dir))
			_ = doublestar.GlobWalk(folder, glob, func(name string, entry fs.DirEntry) error {
				if entry.Type().IsRegular() && !w.claim.JUnit.Excludes(name) {
					found[path.Join(dir, name)], _ = fsutil.ChangeTime(filepath.Join(w.root, dir, name))
				}
				return nil
			}, doublestar.WithNoFollow())
		}
	}
	return found
}

// read returns the tests of the run, or nil. The fault is for a report that cannot be read.
func (w *testWatch) read(dir string, masker *secret.Masker) (_ *preflight.Tests, fault string) {
	var tests []preflight.Test
	reported := false
	reports := w.reports()
	for _, name := range slices.Sorted(maps.Keys(reports)) {
		if before, was := w.earlier[name]; was && before == reports[name] {
			continue
		}
		data, err := textfile.ReadStart(filepath.Join(w.root, name), testreport.MaxJUnit+1)
		var more []preflight.Test
		if err == nil {
			more, err = testreport.ReadJUnit(data, dir)
		}
		if err != nil {
			return nil, fmt.Sprintf("its report %s cannot be read: %v", name, err)
		}
		tests, reported = append(tests, more...), true
	}
	if !reported && w.events != nil {
		tests, reported = w.events.Tests()
	}
	if !reported {
		return nil, ""
	}
	for i := range tests {
		tests[i].Name = string(masker.Mask([]byte(tests[i].Name)))
	}
	return testreport.Summarize(tests), ""
}

// weigh adds to a judgment what the tests and the rule for a vacuous pass say. An exit code of 0 is not enough.
func weigh(a *attempt, claim *Claim, run *Run, reportFault string) {
	a.evidence.Tests = run.Tests
	a.evidence.Strict = claim.isStrict()
	judgment := &a.judgment
	fail := func(reason string) { judgment.Status, judgment.Reason = preflight.Fail, reason }
	switch {
	case judgment.Status != preflight.Pass || !claim.isJudgedByExit():
	case reportFault != "":
		fail(reportFault)
	case len(claim.JUnit) > 0 && run.Tests == nil:
		fail("it wrote no report that matches " + words.List(claim.JUnit))
	case len(claim.JUnit) > 0 && run.Tests.Failed > 0:
		fail("it exited with 0, but its report has failures")
	default:
		a.evidence.Vacuous = vacuous.Why(vacuous.Run{
			Command: claim.Command.Run, Dir: run.Dir, Output: run.Output, Tests: run.Tests,
			Complete: len(claim.JUnit) > 0, Scripts: claim.inputs.texts,
		})
		if a.evidence.Vacuous != "" && claim.isStrict() {
			fail(a.evidence.Vacuous + ", so it proves nothing")
			judgment.Hints = append(judgment.Hints, vacuous.Hints(run.Output)...)
		}
	}
	if judgment.Status != preflight.Pass && run.Tests != nil {
		judgment.Findings = append(testreport.Failures(run.Tests), judgment.Findings...)
	}
}

// MayReportTests reports whether a claim's run is likely to name its tests.
func (s *Scope) MayReportTests(claim *Claim) bool {
	in, err := s.Inputs(claim)
	if err != nil {
		return true // gathering it reports the error
	}
	return len(claim.JUnit) > 0 || in.mentions("-json") || slices.Contains(in.words, "-json") ||
		shell.WithGoEvents(claim.Command.Run) != claim.Command.Run
}
