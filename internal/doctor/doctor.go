// Package doctor finds what keeps the gate from working in a repository, and
// says how to fix it. It runs criteria only when asked to probe, and changes nothing of the user's.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/snapshot"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// Status is how a finding bears on the gate.
type Status string

// The statuses. Only a fault makes a repository unhealthy.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Fault   Status = "fault"
)

// Finding is one thing that was looked at. All but an OK one have a fix.
type Finding struct {
	Check   string `json:"check"`
	Status  Status `json:"status"`
	Message string `json:"message"`
	// Fix keeps the name that its JSON field was released with.
	Fix string `json:"mend"`
}

// Findings are in the order in which they are best fixed.
type Findings []Finding

// exam is one run of the doctor.
type exam struct {
	findings Findings
	// check names what is being looked at.
	check string

	repo *git.Repo
	// tree is the staged one, and files is its content.
	tree  string
	files git.Files
	// config is nil if none can be read.
	config *config.Config
	// snapshotDir is empty if no snapshot could be built.
	snapshotDir string
	// probes is set if the criteria may be run.
	probes bool
}

func (e *exam) ok(format string, args ...any) { e.add(OK, fmt.Sprintf(format, args...), "") }

func (e *exam) add(status Status, message, fix string) {
	if finding := (Finding{e.check, status, message, fix}); !slices.Contains(e.findings, finding) {
		e.findings = append(e.findings, finding)
	}
}

// failed records an error as a fault, and reports whether there was one.
func (e *exam) failed(err error) bool {
	if known, ok := errors.AsType[*preflight.Error](err); ok {
		e.add(Fault, known.Message, known.Hint)
	} else if err != nil {
		e.add(Fault, err.Error(), "check that git status and git fsck work here")
	}
	return err != nil
}

// Examine looks at the repository that holds dir. Its only error is an interruption.
func Examine(ctx context.Context, dir string, env proc.Env, probe bool) (Findings, error) {
	e := &exam{check: "git", probes: probe}
	if e.openRepository(ctx, dir, env) {
		defer e.repo.Close()
		for _, step := range []struct {
			check string
			run   func(context.Context)
		}{
			{"hooks", e.checkHooks}, {"agents", e.checkAgents}, {"config", e.checkConfig}, {"plans", e.checkPlans},
			{"audit", e.checkAudit}, {"base", e.checkBase}, {"programs", e.checkPrograms},
			{"snapshot", e.checkSnapshot}, {"isolation", e.checkIsolation},
		} {
			e.check = step.check
			step.run(ctx)
		}
	}
	return e.findings, ctx.Err()
}

func (e *exam) openRepository(ctx context.Context, dir string, env proc.Env) bool {
	version, supported, err := git.Version(ctx, env)
	if e.failed(err) {
		return false
	}
	if !supported {
		e.add(Fault, "git "+version+" is too old", "install git "+git.OldestVersion+" or later")
		return false
	}
	e.repo, err = git.Open(ctx, dir, env)
	if e.failed(err) {
		return false
	}
	if e.repo.Root == "" {
		e.repo.Close()
		e.add(Fault, "there is no working tree here", "run preflight doctor in a clone that has one")
		return false
	}
	e.ok("version %s", version)
	e.tree, err = e.repo.StagedTree(ctx, os.TempDir())
	if err == nil {
		e.files, err = e.repo.Files(ctx, e.tree)
	}
	if e.failed(err) {
		e.tree = ""
	}
	return true
}

// unchecked adds a warning, and reports true, if an earlier fault left no configuration or no tree to look at.
func (e *exam) unchecked() bool {
	if e.config == nil || e.tree == "" {
		e.add(Warning, "not checked", "fix the faults above, and run preflight doctor again")
		return true
	}
	return false
}

func (e *exam) checkBase(ctx context.Context) {
	head, err := e.repo.Head()
	if e.unchecked() || e.failed(err) {
		return
	}
	if head.Commit == "" {
		e.ok("there is no commit yet, so all that is staged is new")
		return
	}
	base, err := (&subject.Resolver{Repo: e.repo}).FindBase(ctx, e.config.Base)
	if known, ok := errors.AsType[*preflight.Error](err); ok {
		const fix = "git fetch the base branch, and name it: " +
			"git config preflight.base REF, or base in " + config.FileName
		e.add(Fault, known.Message, fix)
		return
	}
	if e.failed(err) {
		return
	}
	switch common, err := e.repo.MergeBases(ctx, head.Commit, base.Commit); {
	case e.failed(err):
	case len(common) > 0:
		e.ok("%s", base.Name)
	case e.repo.Shallow:
		e.add(Fault, "this clone is too shallow to show where HEAD left "+base.Name, "git fetch --unshallow")
	default:
		const fix = "name the right branch with git config preflight.base REF"
		e.add(Warning, "HEAD shares no history with "+base.Name, fix)
	}
}

// checkSnapshot builds the snapshot as a commit would. It runs no set-up, and keeps their output.
func (e *exam) checkSnapshot(ctx context.Context) {
	head, err := e.repo.Head()
	if e.unchecked() || e.failed(err) {
		return
	}
	plan := snapshot.Plan{Revision: git.Revision{Tree: e.tree}, Config: e.config}
	if head.Commit != "" {
		plan.Parents = []string{head.Commit}
	}
	slot, err := snapshot.Acquire(e.repo)
	if e.failed(err) {
		return
	}
	defer slot.Release()
	if _, err := slot.Prepare(ctx, plan); e.failed(err) {
		return
	}
	e.snapshotDir = slot.Dir
	e.ok("%s in %s", words.Count(len(e.files), "file"), slot.Dir)
	if slot.Fallback != nil {
		const inTemp = "it is in the temporary folder, since the cache folder will not do: %v"
		e.add(Warning, fmt.Sprintf(inTemp, slot.Fallback),
			"set PREFLIGHT_CACHE_DIR to a writable folder of your own, outside the repository")
	}
	if len(slot.Absent) > 0 {
		e.add(Warning, words.List(slot.Absent)+" is empty, since it is not initialised here",
			"git submodule update --init --recursive")
	}
}
