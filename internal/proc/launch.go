package proc

import (
	"context"
	"os"
	"time"
)

// Launch runs a process as [Run] runs an isolated one, except that what it
// starts in the background outlives it, unless it timed out or was interrupted.
// Its output goes to a file, since a pipe would break when we end.
func Launch(ctx context.Context, spec Spec, output *os.File) (Exit, error) {
	cmd := spec.command(context.WithoutCancel(ctx))
	cmd.Stdout, cmd.Stderr = output, output
	group, err := startGroup(cmd)
	if err != nil {
		return Exit{Code: -1}, err
	}
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	var deadline <-chan time.Time
	if spec.Timeout > 0 {
		deadline = time.After(spec.Timeout)
	}
	select {
	case err := <-done:
		group.release()
		return exitOf(cmd, err)
	case <-deadline:
	case <-ctx.Done():
	}
	group.end(grace)
	exit, _ := exitOf(cmd, <-done)
	exit.TimedOut = ctx.Err() == nil
	return exit, ctx.Err()
}
