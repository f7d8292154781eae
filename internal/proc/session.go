package proc

import (
	"context"
	"io"
	"os/exec"
)

// Session is a running process that answers requests over its standard streams.
type Session struct {
	In  io.WriteCloser
	Out io.ReadCloser
	cmd *exec.Cmd
}

// Start begins a session. The spec's Stdin and Stdout are not used.
func Start(ctx context.Context, spec Spec) (*Session, error) {
	cmd := spec.command(ctx)
	cmd.Stderr = spec.Stderr
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &Session{In: in, Out: out, cmd: cmd}, nil
}

// Close ends the session, even in the middle of an answer.
func (s *Session) Close() {
	_ = s.In.Close()
	_ = s.Out.Close()
	_ = s.cmd.Wait()
}
