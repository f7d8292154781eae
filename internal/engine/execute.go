package engine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/command"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/secret"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/preflight"
)

const (
	// A log keeps this much of each end of a command's output, and of its diff.
	keptOutput = 1 << 20
	keptDiff   = 128 << 10
	// MaxLeftovers is how many names evidence keeps of what an isolated command left.
	MaxLeftovers = 100
	// NotReady starts the reason of a claim that cannot be judged on this machine.
	NotReady = "environment not ready: "
)

// attempt runs a job's command once, unless a set-up has failed.
// A command that runs alone answers for any change to the snapshot.
func (b *sandbox) attempt(ctx context.Context, j *job, alone bool) (*attempt, error) {
	if b.halt.isOn() {
		return b.halt.attempt(), nil
	}
	env, err := b.claimEnv(j.claim)
	if err != nil {
		return nil, err
	}
	defer func() {
		for name := range j.claim.Notes {
			_ = os.Remove(env.Get(name))
		}
	}()
	// A required program that is missing is the likelier cause, and has a remedy.
	if blamed := b.blameSetup(j); blamed != nil && len(missingPrograms(j.claim.Command, env, "")) == 0 {
		return blamed, nil
	}
	if !j.claim.Staged {
		return b.execute(ctx, j.claim, env, alone)
	}
	if err := b.slot.MoveHead(b.target.Base); err != nil {
		return nil, err
	}
	a, err := b.execute(ctx, j.claim, env, alone)
	return a, errors.Join(err, b.slot.MoveHead(b.slot.Commit))
}

func (b *sandbox) claimEnv(claim *Claim) (proc.Env, error) {
	env := b.env.forCommand(claim.Command, b.slot.Dir)
	running := env.Get(runningVariable) + " " + runningMark(b.target.Tree, claim)
	env = env.With(runningVariable, strings.TrimSpace(running))
	if claim.inputs.GetsGitVariables {
		env = env.With(commitVariable, b.slot.Commit)
		env = env.With(filesVariable, b.changesFile)
		// Against the empty tree, git diff shows everything.
		env = env.With(baseVariable, cmp.Or(b.target.Base, b.repo.EmptyTree()))
	}
	env = env.With(treeVariable, b.target.Tree)
	for name, text := range claim.Notes {
		// Commands run side by side, so each needs a file of its own.
		file, err := b.slot.WriteNote("note-"+fsutil.NewDigest(claim.ID, name, text).String()[:16], text)
		if err != nil {
			return nil, err
		}
		env = env.With(name, file)
	}
	// A value in env may refer to these variables, which are known only now.
	for name, value := range claim.Command.Env {
		if strings.Contains(value, "${PREFLIGHT_") {
			inherited := env.With(name, b.env.forCommand(config.Command{}, b.slot.Dir).Get(name))
			env = env.With(name, expand(value, inherited.Get))
		}
	}
	return env, nil
}

// execute runs a command in the snapshot, has it judged, and writes its log.
func (b *sandbox) execute(ctx context.Context, claim *Claim, env proc.Env, alone bool) (*attempt, error) {
	defer b.options.Observer.Started(claim.ID, claim.Title)()
	a := b.records.begin(claim)
	b.describe(a.evidence, claim)

	var output []byte
	dir, err := b.folderFor(claim.Command, env)
	if err == nil {
		env, err = b.tools.Env(ctx, claim.Command, env)
	}
	if err != nil {
		a.judgment = Judgment{Status: preflight.Errored, Reason: err.Error()}
	} else if output, err = b.spawn(ctx, a, claim, b.specFor(claim, dir, env), alone); err != nil {
		return nil, err
	}
	if a.stopped {
		return b.halt.attempt(), nil
	}
	if claim.askedStaged {
		return &attempt{}, nil
	}
	if a.failed() {
		a.excerpt = excerptOf(output, a.diff)
		a.words = fileNames(output)
	}
	if claim.Isolated && alone && (!a.failed() || len(claim.After) > 0) {
		left, err := b.leftovers()
		if err != nil {
			return nil, err
		}
		a.evidence.Left = left[:min(len(left), MaxLeftovers)]
	}
	return a, b.records.writeLog(claim, a, output)
}

// describe puts into evidence all that it takes to run the command again.
func (b *sandbox) describe(evidence *preflight.Evidence, claim *Claim) {
	evidence.Command = claim.Command.Run
	evidence.Dir = claim.Command.Dir
	evidence.Env = slices.Sorted(maps.Keys(claim.Command.Env))
	evidence.TimeoutMS = (claim.Command.Timeout + time.Millisecond - 1).Milliseconds()
	evidence.Request = claim.Stdin
	evidence.Since = claim.Files.Since
	evidence.Files = claim.inputs.Files[:min(len(claim.inputs.Files), MaxLeftovers)]
	evidence.Linked = b.slot.Brought.Linked
	evidence.Absent = b.slot.Absent
	evidence.Programs = claim.inputs.programs
	evidence.Pointers = b.slot.Pointers[:min(len(b.slot.Pointers), MaxLeftovers)]
	for _, earlier := range claim.After {
		evidence.After = append(evidence.After, earlier.Command.Run)
	}
	for _, file := range b.slot.Brought.Copied {
		evidence.Copied = append(evidence.Copied, file.Path)
	}
}

// folderFor returns the folder that a command runs in, or the reason why it cannot start.
func (b *sandbox) folderFor(wanted config.Command, env proc.Env) (string, error) {
	dir, err := b.slot.Folder(wanted.Dir)
	if err != nil {
		return "", err
	}
	var faults []string
	for _, name := range missingPrograms(wanted, env, dir) {
		fault := name + " is missing"
		if remedy := wanted.Requires[name]; remedy != "" {
			fault += " (to get it: " + remedy + ")"
		}
		faults = append(faults, fault)
	}
	if len(faults) > 0 {
		return "", errors.New(NotReady + strings.Join(faults, "; "))
	}
	return dir, nil
}

// missingPrograms lists what a command requires and lacks. With no dir, it looks only outside the snapshot.
func missingPrograms(wanted config.Command, env proc.Env, dir string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(wanted.Requires)), func(name string) bool {
		_, found := env.LookPath(name, dir)
		return found || dir == "" && strings.Contains(name, "/")
	})
}

func (b *sandbox) specFor(claim *Claim, dir string, env proc.Env) command.Spec {
	spec := command.Spec{
		Script:    claim.script(),
		Files:     relativeTo(claim.Command.Dir, claim.inputs.Files),
		Dir:       dir,
		Env:       env,
		Timeout:   claim.Command.Timeout,
		Stdin:     claim.Stdin,
		Secrets:   slices.Concat(b.copiedSecrets(), b.repo.Env),
		Keep:      keptOutput,
		MaxStdout: claim.MaxStdout,
	}
	if b.options.Verbose {
		spec.OnLine = func(line []byte) { b.options.Observer.Output(claim.ID, string(b.withRepoPaths(line))) }
	}
	return spec
}

// spawn fills in an attempt, and returns the text of its log.
func (b *sandbox) spawn(ctx context.Context, a *attempt, claim *Claim, spec command.Spec, alone bool) ([]byte, error) {
	before, err := b.untrackedBefore(claim)
	if err != nil {
		return nil, err
	}
	tests := watchTests(b.slot.Dir, claim, &spec)
	a.evidence.Started = time.Now()
	running, done := b.halt.watch(ctx, claim)
	defer done()
	ended, err := b.runWatched(running, claim, spec)
	lostTrace := errors.Is(err, errTraceLost)
	if lostTrace {
		err = nil
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && running.Err() != nil:
		a.stopped = true
		return nil, nil
	case errors.Is(err, command.ErrNoShell):
		return nil, err
	case err != nil:
		a.judgment = Judgment{Status: preflight.Errored, Reason: "cannot start it: " + err.Error()}
		return nil, nil
	}
	a.ran = true
	if !ended.Exit.TimedOut {
		a.evidence.ExitCode = &ended.Exit.Code
	}
	run := &Run{Command: claim.Command, Dir: spec.Dir, Env: spec.Env, Exit: ended.Exit}
	run.Output = b.withRepoPaths(ended.Output)
	if claim.MaxStdout > 0 {
		run.Stdout = b.withRepoPaths(spec.Masker().Mask(ended.Stdout))
	}
	if !ended.Exit.TimedOut {
		a.answer = run.Stdout
	}
	judge := claim.Judge
	if judge == nil {
		judge = ByExitCode
	}
	var reportFault string
	run.Tests, reportFault = tests.read(spec.Dir, spec.Masker())
	a.judgment = judge(run)
	weigh(a, claim, run, reportFault)
	if lostTrace {
		a.judgment = Judgment{Status: preflight.Errored, Reason: errTraceLost.Error()}
	}
	if !alone {
		return run.Output, nil
	}
	var refusal string
	if claim.Edits && !ended.Exit.TimedOut {
		a.edited, refusal, err = b.keepEdits(ctx, before)
	}
	if errors.Is(err, errUntouched) {
		return run.Output, nil
	}
	if err != nil {
		return nil, err
	}
	return b.undoEdits(ctx, a, refusal, run.Output, spec.Masker())
}

// copiedSecrets returns the entries of copied .env files, which commands load for themselves.
func (b *sandbox) copiedSecrets() []string {
	const maxDotenv = 1 << 20
	var entries []string
	for _, file := range b.slot.Brought.Copied {
		if strings.Contains(path.Base(file.Path), ".env") {
			data, _ := textfile.ReadStart(filepath.Join(b.repo.Root, file.Path), maxDotenv)
			entries = append(entries, secret.Dotenv(string(textfile.Decode(data)))...)
		}
	}
	return entries
}

// withRepoPaths turns paths into the snapshot into paths in the repository.
func (b *sandbox) withRepoPaths(text []byte) []byte {
	root := b.slot.Dir
	if !bytes.Contains(text, []byte(root)) {
		return text
	}
	folder := root + string(filepath.Separator)
	return []byte(strings.NewReplacer("file://"+folder, "", folder, "", root, ".").Replace(string(text)))
}
