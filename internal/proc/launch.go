package proc

import (
	"context"
	"os"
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
	return group.await(ctx, cmd, spec.Timeout, group.release)
}
