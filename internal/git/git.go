// Package git is the only place that builds git command lines. It uses
// plumbing and NUL-separated output, so that no setting of the user's changes
// an answer.
package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/preflight"
)

// Error is a git command that failed.
type Error struct {
	Verb   string
	Code   int
	Stderr string
}

func (e *Error) Error() string {
	lines := strings.Split(strings.TrimSpace(e.Stderr), "\n")
	// The first complaint is the cause; what follows is its consequence.
	i := slices.IndexFunc(lines, func(line string) bool {
		return strings.HasPrefix(line, "fatal: ") || strings.HasPrefix(line, "error: ")
	})
	cause := strings.TrimPrefix(strings.TrimPrefix(lines[max(i, 0)], "fatal: "), "error: ")
	if cause == "" {
		cause = fmt.Sprint("exit code ", e.Code)
	}
	return "git " + e.Verb + ": " + cause
}

// hinted is an error that the user can fix.
func hinted(message, hint string) error { return &preflight.Error{Message: message, Hint: hint} }

// saidNo reports whether git exited 1, which is how its queries answer "none".
func saidNo(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Code == 1
}

// devNull is the name that git knows on every platform.
const devNull = "/dev/null"

// runner runs git in one repository. Its methods return changed copies.
type runner struct {
	dir     string
	env     proc.Env
	options []string
	stdin   string
	isolate bool
	// yield is for a slow command whose answer is needed last.
	yield bool
	// echo, if set, gets both of git's streams.
	echo io.Writer
	// settings is set in the user's repository.
	settings func() (Settings, error)
}

func (r runner) withEnv(name, value string) runner {
	r.env = r.env.With(name, value)
	return r
}

func (r runner) withConfig(settings ...string) runner {
	r.options = slices.Clone(r.options)
	for _, setting := range settings {
		r.options = append(r.options, "-c", setting)
	}
	return r
}

func (r runner) withIndex(file string) runner { return r.withEnv("GIT_INDEX_FILE", file) }

func (r runner) withInput(text string) runner {
	r.stdin = text
	return r
}

// withoutHooks keeps a command that writes an index or a ref from firing the user's hooks.
func (r runner) withoutHooks() runner {
	// If the settings cannot be read, the command fails too.
	settings, _ := r.settings()
	for _, setting := range settings.hooksOff() {
		r = r.withConfig(setting.Key + "=" + setting.Value)
	}
	return r
}

func (r runner) spec(args []string) proc.Spec {
	spec := proc.Spec{Path: "git", Args: slices.Concat(r.options, args), Dir: r.dir, Env: r.env, Isolate: r.isolate}
	spec.Yield = r.yield
	if r.stdin != "" {
		spec.Stdin = strings.NewReader(r.stdin)
	}
	return spec
}

func (r runner) stream(ctx context.Context, stdout io.Writer, args ...string) error {
	stderr := &proc.Capture{Half: 4 << 10}
	spec := r.spec(args)
	spec.Stdout, spec.Stderr = stdout, stderr
	if r.echo != nil {
		spec.Stderr = io.MultiWriter(r.echo, stderr)
		spec.Stdout = spec.Stderr
	}
	exit, err := proc.Run(ctx, spec)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return hinted("cannot run git: "+err.Error(), "install git "+OldestVersion+" or later and put it on PATH")
	case !exit.OK():
		return &Error{args[0], exit.Code, stderr.String()}
	}
	return nil
}

func (r runner) output(ctx context.Context, args ...string) (string, error) {
	var stdout strings.Builder
	err := r.stream(ctx, &stdout, args...)
	return stdout.String(), err
}

func (r runner) line(ctx context.Context, args ...string) (string, error) {
	out, err := r.output(ctx, args...)
	return strings.TrimSuffix(out, "\n"), err
}

func (r runner) run(ctx context.Context, args ...string) error {
	return r.stream(ctx, io.Discard, args...)
}

// records splits NUL-terminated output.
func records(out string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00")
}

// malformed is the error for output that we cannot read, which must never count as "nothing".
func malformed(verb, record string) error {
	return fmt.Errorf("git %s: unexpected output %.80q", verb, record)
}

// Short abbreviates an object id for display.
func Short(id string) string { return id[:min(len(id), 10)] }

// IsZero reports whether an object id is git's way of saying "none".
func IsZero(id string) bool { return strings.Trim(id, "0") == "" }
