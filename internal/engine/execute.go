package engine

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/secret"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// A log keeps this much of each end of a command's output, and of its diff.
const (
	keptOutput = 1 << 20
	keptDiff   = 128 << 10
)

// attempt is one try at running a command.
type attempt struct {
	// evidence is nil if a need was not met; unmet then says which.
	evidence *preflight.Evidence
	unmet    string
	// ran is set if the command was started.
	ran     bool
	excerpt []string
	hints   []string
	// names are the words of a failure's output that may be files.
	names []string
}

func (a *attempt) failed() bool { return a.evidence == nil || a.evidence.Status != preflight.Pass }

func (r *round) claimEnv(c *claim) proc.Env {
	env := r.envFor(&c.Command, r.slot.Dir)
	env = env.With(runningVariable, strings.TrimSpace(env.Get(runningVariable)+" "+r.mark(c)))
	if c.withGit {
		// With no base, the empty tree lets git diff "$PREFLIGHT_BASE" show everything.
		env = env.With(commitVariable, r.slot.Commit).With(filesVariable, r.changed).
			With(baseVariable, cmp.Or(r.target.Base, r.repo.EmptyTree()))
	}
	// An env value may refer to these, which are known only now.
	for name, value := range c.Env {
		if strings.Contains(value, "${PREFLIGHT_") {
			env = env.With(name, expand(value, env.With(treeVariable, r.target.Tree).With(name, r.env.Get(name)).Get))
		}
	}
	return env
}

// execute runs a command in the snapshot and writes its log.
func (r *round) execute(ctx context.Context, evidence *preflight.Evidence, in *inputs, env proc.Env, alone bool) (*attempt, error) {
	defer r.Observer.Started(evidence.Check, evidence.Title)()
	command := in.command
	r.describe(evidence, in)
	a := &attempt{evidence: evidence}
	env = env.With(treeVariable, r.target.Tree)

	var output []byte
	dir, err := r.slot.Folder(command.Dir)
	missing := missingPrograms(command, env, dir)
	switch {
	case err != nil:
		evidence.Status, evidence.Reason = preflight.Errored, err.Error()
	case len(missing) > 0:
		evidence.Status, evidence.Reason = preflight.Errored, "environment not ready: "
		for i, name := range missing {
			missing[i] = name + " is missing"
			if remedy := command.Requires[name]; remedy != "" {
				missing[i] += " (to get it: " + remedy + ")"
			}
		}
		evidence.Reason += strings.Join(missing, "; ")
	default:
		if output, err = r.spawn(ctx, a, command, dir, env, alone); err != nil {
			return nil, err
		}
	}
	evidence.Ended = time.Now()
	if a.failed() {
		a.excerpt, a.names = excerpt(output), fileNames(output)
	}
	return a, r.store.WriteLog(evidence, output)
}

func (r *round) describe(evidence *preflight.Evidence, in *inputs) {
	evidence.Command, evidence.Dir, evidence.Env = in.command.Run, in.command.Dir, slices.Sorted(maps.Keys(in.command.Env))
	evidence.Linked, evidence.Absent = r.slot.Brought.Linked, r.slot.Absent
	for _, file := range r.slot.Brought.Copied {
		evidence.Copied = append(evidence.Copied, file.Path)
	}
	for _, p := range in.programs {
		if !slices.Contains(evidence.Programs, p.Program) {
			evidence.Programs = append(evidence.Programs, p.Program)
		}
	}
}

// missingPrograms lists what a command requires and lacks. With no dir, it looks only outside the snapshot.
func missingPrograms(command *config.Command, env proc.Env, dir string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(command.Requires)), func(name string) bool {
		_, found := env.LookPath(name, dir)
		return found || dir == "" && strings.Contains(name, "/")
	})
}

func (r *round) spawn(ctx context.Context, a *attempt, command *config.Command, dir string, env proc.Env, alone bool) ([]byte, error) {
	evidence := a.evidence
	sh, err := proc.Shell()
	if err != nil {
		return nil, &preflight.Error{Message: "there is no sh to run commands with", Hint: "put a POSIX sh on PATH; on Windows, install Git for Windows"}
	}
	masker := r.masker(env)
	capture := &proc.Capture{Half: keptOutput}
	var sink io.Writer = capture
	if r.Observer.Streaming() {
		lines := &lineWriter{masker: masker, emit: func(line []byte) { r.Observer.Output(evidence.Check, string(r.inRepository(line))) }}
		defer lines.flush()
		sink = io.MultiWriter(capture, lines)
	}
	evidence.Started = time.Now()
	exit, err := proc.Run(ctx, proc.Spec{
		Path: sh, Args: shell.Args(command.Run), Dir: dir, Env: env,
		Stdout: sink, Stderr: sink, Isolate: true, Timeout: command.Timeout,
	})
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		evidence.Status, evidence.Reason = preflight.Errored, "cannot start it: "+err.Error()
		return nil, nil
	case exit.TimedOut:
		evidence.Status, evidence.Reason = preflight.Fail, "timed out after "+words.Duration(command.Timeout)
	case exit.OK():
		evidence.Status, evidence.ExitCode = preflight.Pass, &exit.Code
	default:
		evidence.Status, evidence.ExitCode, evidence.Reason = preflight.Fail, &exit.Code, fmt.Sprint("exit code ", exit.Code)
	}
	a.ran = true
	output := r.inRepository(masked(capture, masker))
	if !alone {
		return output, nil
	}

	diff := &proc.Capture{Half: keptDiff}
	modified, err := r.slot.Settle(ctx, diff)
	if len(modified) > 0 {
		reason := "it changed tracked files: " + words.List(modified)
		evidence.Status, evidence.Reason = preflight.Fail, strings.TrimPrefix(evidence.Reason+", and "+reason, ", and ")
		a.hints = []string{"your files are untouched; make the change yourself and stage it, or use a command that only checks"}
		output = fmt.Appendf(output, "\n[preflight: the command changed tracked files]\n%s", masked(diff, masker))
	}
	return output, err
}

// masker also knows the values in copied .env files, which commands load for themselves.
func (r *round) masker(env proc.Env) *secret.Masker {
	const maxDotenv = 1 << 20
	for _, file := range r.slot.Brought.Copied {
		name := filepath.Join(r.repo.Root, file.Path)
		if info, err := os.Stat(name); err == nil && info.Size() < maxDotenv && strings.Contains(path.Base(file.Path), ".env") {
			text, _ := os.ReadFile(name)
			env = slices.Concat(env, secret.Dotenv(string(text)))
		}
	}
	return secret.NewMasker(slices.Concat(env, r.repo.Env))
}

func masked(capture *proc.Capture, masker *secret.Masker) []byte {
	head, dropped, tail := capture.Parts()
	if dropped == 0 {
		return masker.Mask(slices.Concat(head, tail))
	}
	head, tail = masker.MaskAroundCut(head, tail)
	note := fmt.Sprintf("\n[preflight: %s of output left out; a log keeps the first and last %s]\n", words.Size(dropped), words.Size(int64(capture.Half)))
	return slices.Concat(head, []byte(note), tail)
}

// inRepository turns paths into the snapshot into paths in the repository.
func (r *round) inRepository(text []byte) []byte {
	root := r.slot.Dir
	if !bytes.Contains(text, []byte(root)) {
		return text
	}
	separator := string(filepath.Separator)
	return []byte(strings.NewReplacer("file://"+root+separator, "", root+separator, "", root, ".").Replace(string(text)))
}

// lineWriter passes on whole lines, with secrets masked.
type lineWriter struct {
	masker  *secret.Masker
	emit    func([]byte)
	pending []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	const maxLine = 64 << 10
	for line := range bytes.Lines(p) {
		w.pending = append(w.pending, line[:min(len(line), maxLine-len(w.pending))]...)
		if line[len(line)-1] == '\n' {
			w.flush()
		}
	}
	return len(p), nil
}

func (w *lineWriter) flush() {
	if len(w.pending) > 0 {
		w.emit(bytes.TrimRight(w.masker.Mask(w.pending), "\r\n"))
		w.pending = w.pending[:0]
	}
}
