package textfile

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/interrupt"
)

// TempPrefix starts the name of a file that is being written beside the one that it will replace.
const TempPrefix = ".preflight-tmp-"

// WriteAtomic replaces a file, so that a reader sees all of the old or all of the new.
func WriteAtomic(path string, mode fs.FileMode, parts ...[]byte) error {
	defer interrupt.Hold()()
	file, err := os.CreateTemp(filepath.Dir(path), TempPrefix)
	if err != nil {
		return err
	}
	fsutil.HandOver(file.Name())
	_, err = file.Write(slices.Concat(parts...))
	err = errors.Join(err, file.Chmod(mode), file.Close())
	if err == nil {
		// Windows refuses while another run, or a virus scanner, is reading the file.
		err = robustio.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

// Create writes a file that must not exist yet, and leaves none if it fails.
func Create(path string, data []byte) error {
	defer interrupt.Hold()()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	fsutil.HandOver(file.Name())
	_, err = file.Write(data)
	err = errors.Join(err, file.Close())
	if err != nil {
		_ = os.Remove(path)
	}
	return err
}

// Replace writes a file atomically, and keeps its permissions.
func Replace(path string, parts ...[]byte) error {
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	return WriteAtomic(path, mode, parts...)
}

// WithLines returns a text with whole lines added at its end, in its own line endings.
func WithLines(text []byte, lines string) []byte {
	if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		lines = "\n" + lines
	}
	added := []byte(lines)
	if bytes.Contains(text, []byte("\r\n")) {
		added = bytes.ReplaceAll(added, []byte("\n"), []byte("\r\n"))
	}
	return slices.Concat(text, added)
}
