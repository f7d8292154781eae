// Package proc is the only place that starts other programs.
package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/preflight/preflight/internal/interrupt"
)

const (
	// grace is the time between asking a process group to end and killing it.
	grace = 2 * time.Second
	// drain is how long output is still read from a pipe that a daemon holds open.
	drain = time.Second
)

// Spec describes a process to run.
type Spec struct {
	Path string
	Args []string
	Dir  string
	// Env is the whole environment.
	Env   Env
	Stdin io.Reader
	// Stdout and Stderr may be one writer, which keeps the order of the two.
	Stdout, Stderr io.Writer
	// Isolate cuts the process off from the terminal, and makes sure that
	// nothing in its process group outlives the call, or this process.
	Isolate bool
	// Contain extends that to the processes that leave the group: on macOS
	// only to those that stay in its session, and elsewhere to daemons too.
	Contain bool
	// Yield lets our other work go first where processors are short. It holds on Unix, without Isolate.
	Yield bool
	// Timeout limits an isolated process; zero means no limit.
	Timeout time.Duration
}

// Exit says how a process ended.
type Exit struct {
	// Code follows the shell: 128 plus the signal for a process that was killed.
	Code     int
	TimedOut bool
}

// OK reports whether the process succeeded in time.
func (e Exit) OK() bool { return e.Code == 0 && !e.TimedOut }

// Run runs a process to its end. The error is for one that could not start or
// whose context ended, not for one that failed.
func Run(ctx context.Context, spec Spec) (Exit, error) {
	if spec.Isolate {
		return runIsolated(ctx, spec)
	}
	defer interrupt.Hold()()
	cmd := spec.command(ctx)
	cmd.Stdout, cmd.Stderr = spec.Stdout, spec.Stderr
	err := cmd.Start()
	if err == nil {
		if spec.Yield {
			lowerPriority(cmd.Process)
		}
		err = cmd.Wait()
	}
	if ctx.Err() != nil {
		return Exit{Code: -1}, ctx.Err()
	}
	return exitOf(cmd, err)
}

func (s Spec) command(ctx context.Context) *exec.Cmd {
	cmd := exec.CommandContext(ctx, s.Path, s.Args...)
	cmd.Dir, cmd.Env, cmd.Stdin = s.Dir, s.Env, s.Stdin
	// Asked to end, git removes its lock files; killed, it cannot.
	cmd.Cancel = func() error { return terminate(cmd.Process) }
	cmd.WaitDelay = grace
	return cmd
}

func exitOf(cmd *exec.Cmd, err error) (Exit, error) {
	// ErrWaitDelay is a daemon that holds a pipe of a process which itself succeeded.
	if _, failed := errors.AsType[*exec.ExitError](err); err != nil && !failed && !errors.Is(err, exec.ErrWaitDelay) {
		return Exit{Code: -1}, err
	}
	return Exit{Code: exitCode(cmd.ProcessState)}, nil
}

func runIsolated(ctx context.Context, spec Spec) (Exit, error) {
	if err := ctx.Err(); err != nil {
		return Exit{Code: -1}, err
	}
	cmd := spec.command(context.WithoutCancel(ctx))
	var pipes outputPipes
	defer pipes.finish()
	if err := pipes.attach(cmd, spec); err != nil {
		return Exit{Code: -1}, err
	}
	group, err := startGroup(cmd, spec.Contain)
	closeAll(pipes.writers)
	if err != nil {
		return Exit{Code: -1}, err
	}
	return group.await(ctx, cmd, spec.Timeout, func() { group.end(grace / 4) })
}

// Launch runs a process as [Run] runs an isolated one, except that what it
// starts in the background outlives it, unless it timed out or was interrupted.
// Its output goes to a file, since a pipe would break when we end.
func Launch(ctx context.Context, spec Spec, output *os.File) (Exit, error) {
	cmd := spec.command(context.WithoutCancel(ctx))
	cmd.Stdout, cmd.Stderr = output, output
	group, err := startGroup(cmd, spec.Contain)
	if err != nil {
		return Exit{Code: -1}, err
	}
	return group.await(ctx, cmd, spec.Timeout, group.release)
}

// await ends the group at a timeout or an interruption, and otherwise calls finished.
func (g group) await(ctx context.Context, cmd *exec.Cmd, timeout time.Duration, finished func()) (Exit, error) {
	defer interrupt.Hold()()
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	var deadline <-chan time.Time
	if timeout > 0 {
		deadline = time.After(timeout)
	}
	select {
	case err := <-done:
		finished()
		return exitOf(cmd, err)
	case <-deadline:
		g.end(grace)
		exit, err := exitOf(cmd, <-done)
		exit.TimedOut = true
		return exit, err
	case <-ctx.Done():
		g.end(grace)
		<-done
		return Exit{Code: -1}, ctx.Err()
	}
}

// outputPipes carries a process's output. With pipes of our own, Wait returns
// when the process ends rather than when its last child closes them.
type outputPipes struct {
	readers, writers []*os.File
	copying          sync.WaitGroup
}

func (p *outputPipes) attach(cmd *exec.Cmd, spec Spec) (err error) {
	cmd.Stdout, err = p.to(spec.Stdout)
	cmd.Stderr = cmd.Stdout
	if err == nil && spec.Stderr != spec.Stdout {
		cmd.Stderr, err = p.to(spec.Stderr)
	}
	return err
}

func (p *outputPipes) to(w io.Writer) (io.Writer, error) {
	if w == nil {
		w = io.Discard
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.readers, p.writers = append(p.readers, reader), append(p.writers, writer)
	p.copying.Go(func() { _, _ = io.Copy(w, reader) })
	return writer, nil
}

func (p *outputPipes) finish() {
	closeAll(p.writers)
	timer := time.AfterFunc(drain, func() { closeAll(p.readers) })
	p.copying.Wait()
	timer.Stop()
	closeAll(p.readers)
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
