package plan

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/command"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// newClaim makes the claim that a task's command passes after those of some earlier tasks.
func newClaim(
	scope *engine.Scope, id, title, run string, timeout time.Duration, after []*engine.Claim,
) (*engine.Claim, error) {
	claim := &engine.Claim{
		ID:      id,
		Title:   title,
		Kind:    preflight.KindTask,
		Command: config.Command{Run: run, Timeout: timeout, Requires: map[string]string{}},
		Judge:   judge,
		After:   slices.Clip(after),
		// Each task starts from a clean tree, so a hook can run one task and get the same result as sweep.
		Isolated: true,
		// A task is its command, whichever plan has it and under whatever number.
		Anonymous: true,
		Reuse:     engine.RememberFailures,
	}
	// Making a file for later tasks is all that it claims.
	if shell.OnlyWrites(run) {
		claim.Vacuous = preflight.Off
	}
	_, masked := Needs(run)
	for _, program := range masked {
		claim.Command.Requires[program] = ""
	}
	for i := range scope.Target.Config.Setups {
		claim.Setups = append(claim.Setups, scope.Target.Config.Setups[i].Name)
	}
	inputs, err := scope.Inputs(claim)
	if err != nil {
		return nil, err
	}
	// A plan has no setting with which to say that a result depends on more than the tree.
	if SelfContained(inputs.Facts, inputs.Scripts) {
		claim.Reuse = engine.ReusePasses
	}
	if name := namedOnDisk(scope.Repo, inputs.Facts); name != "" {
		claim.Decide(preflight.Errored, "its command names "+name+", which is on disk; write the path from the root")
	}
	return claim, nil
}

// namedOnDisk returns a word that leads into a checkout, or "". A program there, as in .venv, is only a tool.
func namedOnDisk(repo *git.Repo, facts shell.Facts) string {
	home, usesHome := repo.Env.Get("HOME"), slices.Contains(facts.Variables, "HOME")
	for _, word := range facts.Words {
		name := word
		if rest, found := strings.CutPrefix(word, "~/"); found {
			name = filepath.Join(home, rest)
		}
		if rest, found := strings.CutPrefix(word, shell.Expansion+"/"); found && usesHome {
			name = filepath.Join(home, rest)
		}
		name = fsutil.FromShell(name)
		isTool := slices.Contains(facts.Programs, word) && strings.Contains(word, "bin/")
		if filepath.IsAbs(name) && !isTool && fsutil.WithinAny(repo.ProjectRoots(), fsutil.Real(name)) {
			return name
		}
	}
	return ""
}

// replay rebuilds a task from its record alone, since its plan may never have been in a tree.
func replay(scope *engine.Scope, recorded *preflight.Evidence) (*engine.Claim, error) {
	if recorded.Kind != preflight.KindTask {
		return nil, nil
	}
	timeout := scope.Target.Config.Plans.TaskTimeout()
	if recorded.TimeoutMS > 0 {
		timeout = time.Duration(recorded.TimeoutMS) * time.Millisecond
	}
	var earlier []*engine.Claim
	for i, command := range recorded.After {
		id := fmt.Sprint(recorded.Check, ":after-", i+1)
		claim, err := newClaim(scope, id, "Before "+recorded.Title, command, timeout, earlier)
		if err != nil {
			return nil, err
		}
		earlier = append(earlier, claim)
	}
	return newClaim(scope, recorded.Check, recorded.Title, recorded.Command, timeout, earlier)
}

// judge keeps a missing program from making a command pass, and from counting as a regression.
func judge(run *engine.Run) engine.Judgment {
	byExit := engine.ByExitCode(run)
	if run.Exit.TimedOut || run.Exit.Code != 0 && run.Exit.Code != command.ExitNotFound {
		return byExit
	}
	missing := missingProgram(run)
	switch {
	case strings.Contains(missing, "/") && !strings.HasPrefix(missing, "/"):
		// That is the tree's fault, not the machine's.
		return engine.Judgment{Status: preflight.Fail, Reason: missing + " is not in the judged tree"}
	case missing != "":
		return engine.Judgment{Status: preflight.Errored, Reason: engine.NotReady + missing + " is missing"}
	}
	return byExit
}

// notFound is how sh, dash and bash say that there is no such program.
var notFound = words.Pattern(`(?m)^\S+: (?:(?:line )?\d+: )?([^\s:]+): (?:(?:command )?not found|` +
	`No such file or directory)$`)

// missingProgram names the first program that a run could not start, or "".
func missingProgram(run *engine.Run) string {
	called, _ := Needs(run.Command.Run)
	absent := slices.DeleteFunc(called, func(name string) bool {
		_, found := run.Env.LookPath(name, run.Dir)
		return found
	})
	shellSaysSo := run.Exit.Code == command.ExitNotFound
	if len(absent) == 0 && !shellSaysSo {
		return ""
	}
	for _, match := range notFound().FindAllSubmatch(run.Output, -1) {
		if name := string(match[1]); shellSaysSo || slices.Contains(absent, name) {
			return name
		}
	}
	if shellSaysSo && len(absent) > 0 {
		return absent[0]
	}
	return ""
}
