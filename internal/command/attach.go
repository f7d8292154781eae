package command

import (
	"context"
	"io"

	"github.com/preflight/preflight/internal/proc"
)

// Attach runs a command as a script of the user's own would run: on our
// streams and terminal, with no time limit, and free to leave background jobs.
// args are its $0, $1 and so on.
func Attach(ctx context.Context, spec Spec, args []string, stdout, stderr io.Writer) (proc.Exit, error) {
	process, err := spec.process()
	if err != nil {
		return proc.Exit{}, err
	}
	process.Isolate, process.Contain = false, false
	process.Stdout, process.Stderr = stdout, stderr
	return spec.runScript(ctx, process, args...)
}
