// Package command is the one way to run a shell command that a user wrote:
// under sh, with a time limit, with bounded output, and with secrets masked.
package command

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/secret"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// ErrNoShell says that no command can run on this machine.
var ErrNoShell = &preflight.Error{
	Message: "there is no sh to run commands with",
	Hint:    "put a POSIX sh on PATH; on Windows, install Git for Windows",
}

// The shell's exit codes for a program that it cannot run, and for one that it cannot find.
const (
	ExitNotRunnable = 126
	ExitNotFound    = 127
)

// keptStderr is how much of each end of [Result.Stderr] is kept.
const keptStderr = 4 << 10

// Spec describes a command to run.
type Spec struct {
	Script string
	// AsFile goes on after a line that fails, as sh does in a file. Otherwise the first failure ends the script.
	AsFile bool
	// Files, unless nil, take the place of [shell.FilesMark]. A long list is run in batches,
	// all within the one Timeout, and the first that fails gives the exit code.
	Files []string
	Dir   string
	// Env is the whole environment.
	Env     proc.Env
	Timeout time.Duration
	Stdin   string
	// Secrets are NAME=value entries to mask, besides those of Env.
	Secrets []string
	// Keep is how many bytes of each end of the output are kept.
	Keep int
	// MaxStdout, if set, keeps the two streams apart too, for a command that prints an answer.
	MaxStdout int
	// Filter, if set, stands between the command and all that gets [Result.Output].
	Filter func(io.Writer) io.WriteCloser
	// OnLine, if set, gets each line of the output as it comes, masked.
	OnLine func(line []byte)
}

// Result is how a command ended, and what it printed.
type Result struct {
	Exit proc.Exit
	// Output holds both streams in their order, masked.
	Output []byte
	// Stdout is not masked, since a program reads it. It is longer than
	// [Spec.MaxStdout] if the command printed too much.
	Stdout []byte
	// Stderr is masked. Like Stdout, it is only kept with [Spec.MaxStdout].
	Stderr []byte
}

// Masker returns what hides the command's secrets.
func (s Spec) Masker() *secret.Masker { return secret.NewMasker(slices.Concat(s.Env, s.Secrets)) }

// process leaves the arguments to [Spec.shellArgs].
func (s Spec) process() (proc.Spec, error) {
	sh, err := proc.Shell()
	if err != nil {
		return proc.Spec{}, ErrNoShell
	}
	process := proc.Spec{Path: sh, Dir: s.Dir, Env: s.Env, Timeout: s.Timeout}
	process.Isolate, process.Contain = true, true
	if s.Stdin != "" {
		process.Stdin = strings.NewReader(s.Stdin)
	}
	return process, nil
}

// Run runs a command, and ends all that it started. The error is for a command
// that could not start or was interrupted, not for one that failed.
func Run(ctx context.Context, spec Spec) (Result, error) {
	process, err := spec.process()
	if err != nil {
		return Result{}, err
	}
	masker := spec.Masker()
	output := &proc.Capture{Half: spec.Keep}
	var both io.Writer = output
	if spec.OnLine != nil {
		lines := &lineWriter{masker: masker, emit: spec.OnLine}
		defer lines.flush()
		both = io.MultiWriter(output, lines)
	}
	flush := func() error { return nil }
	if spec.Filter != nil {
		filter := spec.Filter(both)
		both, flush = filter, filter.Close
	}
	process.Stdout, process.Stderr = both, both

	stdout := &proc.Capture{Half: spec.MaxStdout/2 + 1}
	stderr := &proc.Capture{Half: keptStderr}
	if spec.MaxStdout > 0 {
		shared := &lockedWriter{w: both}
		process.Stdout = io.MultiWriter(stdout, shared)
		process.Stderr = io.MultiWriter(stderr, shared)
	}
	exit, err := spec.runBatches(ctx, process)
	err = cmp.Or(err, flush())
	return Result{
		Exit:   exit,
		Output: Masked(output, masker),
		Stdout: []byte(stdout.String()),
		Stderr: Masked(stderr, masker),
	}, err
}

func (s Spec) batches() []string {
	if s.Files == nil {
		return []string{s.Script}
	}
	// Linux allows one argument 128 KiB, and cmd.exe a line 8 KiB. Programs such as npx quote it all again.
	size := 64 << 10
	if runtime.GOOS == "windows" {
		size = 6 << 10
	}
	return shell.WithFiles(s.Script, s.Files, size)
}

func (s Spec) runBatches(ctx context.Context, process proc.Spec) (worst proc.Exit, err error) {
	deadline := time.Now().Add(process.Timeout)
	for _, s.Script = range s.batches() {
		exit, err := s.runScript(ctx, process)
		if err != nil || exit.TimedOut {
			return exit, err
		}
		if worst.OK() {
			worst = exit
		}
		if process.Timeout > 0 {
			process.Timeout = max(time.Until(deadline), time.Nanosecond)
		}
	}
	return worst, nil
}

func (s Spec) runScript(ctx context.Context, process proc.Spec, params ...string) (proc.Exit, error) {
	args, done, err := s.shellArgs(params...)
	if err != nil {
		return proc.Exit{Code: -1}, err
	}
	defer done()
	process.Args = args
	return proc.Run(ctx, process)
}

// Masked returns captured output without its secrets, and says where some was left out.
func Masked(capture *proc.Capture, masker *secret.Masker) []byte {
	head, dropped, tail := capture.Parts()
	return joinEnds(masker, head, dropped, tail)
}

func joinEnds(masker *secret.Masker, head []byte, dropped int64, tail []byte) []byte {
	if dropped == 0 {
		return masker.Mask(slices.Concat(head, tail))
	}
	const note = "\n[preflight: %s of output left out; a log keeps the first and last %s]\n"
	gap := fmt.Appendf(nil, note, words.Size(dropped), words.Size(int64(len(head))))
	head, tail = masker.MaskAroundCut(head, tail)
	return slices.Concat(head, gap, tail)
}
