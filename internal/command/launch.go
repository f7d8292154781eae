package command

import (
	"context"
	"io"
	"os"

	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/secret"
)

// Launched is a command that has ended, but whose background jobs may go on.
type Launched struct {
	Exit   proc.Exit
	file   *os.File
	keep   int64
	masker *secret.Masker
}

// Launch is like [Run], but leaves the command's background jobs running unless
// it timed out or was interrupted. The output goes to a file in tempDir.
func Launch(ctx context.Context, spec Spec, tempDir string) (*Launched, error) {
	process, err := spec.process()
	if err != nil {
		return nil, err
	}
	args, done, err := spec.shellArgs()
	if err != nil {
		return nil, err
	}
	defer done()
	process.Args = args
	file, err := os.CreateTemp(tempDir, "output-")
	if err != nil {
		return nil, err
	}
	// Unmasked output must not stay behind if we are killed. Windows refuses, so Close tries again.
	_ = os.Remove(file.Name())
	launched := &Launched{file: file, keep: int64(spec.Keep), masker: spec.Masker()}
	launched.Exit, err = proc.Launch(ctx, process, file)
	if err != nil {
		launched.Close()
		return nil, err
	}
	return launched, nil
}

// Output returns what has been printed so far, masked.
func (l *Launched) Output() []byte {
	info, err := l.file.Stat()
	if err != nil {
		return nil
	}
	read := func(from, to int64) []byte {
		data, _ := io.ReadAll(io.NewSectionReader(l.file, from, to-from))
		return data
	}
	headEnd := min(l.keep, info.Size())
	tailStart := max(headEnd, info.Size()-l.keep)
	return joinEnds(l.masker, read(0, headEnd), tailStart-headEnd, read(tailStart, info.Size()))
}

// Close frees the output.
func (l *Launched) Close() {
	_ = l.file.Close()
	_ = os.Remove(l.file.Name())
}
