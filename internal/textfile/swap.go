package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/interrupt"
)

// ErrChanged says that another program has written a file, or is about to.
var ErrChanged = errors.New("another program has just saved it, or has it open for writing")

// Swap replaces a file atomically, but only if it still holds old. The new file is made in
// the folder aside if that is on the same disk, so that a kill leaves nothing beside the file.
func Swap(path string, old, data []byte, mode fs.FileMode, aside string) error {
	defer interrupt.Hold()()
	err := swapFrom(aside, path, old, data, mode)
	if err != nil && !errors.Is(err, ErrChanged) {
		err = swapFrom(filepath.Dir(path), path, old, data, mode)
	}
	return err
}

func swapFrom(dir, path string, old, data []byte, mode fs.FileMode) error {
	file, err := os.CreateTemp(dir, TempPrefix)
	if err != nil {
		return err
	}
	fsutil.CopyOwner(file.Name(), path)
	_, err = file.Write(data)
	err = errors.Join(err, file.Chmod(mode), file.Sync(), file.Close())
	if err == nil {
		err = exchange(file.Name(), path, old)
	}
	// A save that came between two exchanges is in this file, and nowhere else.
	if errors.Is(err, ErrChanged) && !holds(file.Name(), data) {
		return fmt.Errorf("%w, and one version of it is kept in %s", err, file.Name())
	}
	_ = os.Remove(file.Name())
	return err
}

func holds(path string, content []byte) bool {
	now, err := ReadStart(path, int64(len(content))+1)
	return err == nil && bytes.Equal(now, content)
}

// renameIfUnchanged would lose a save that came between its two steps. It is for systems that offer no better.
func renameIfUnchanged(fresh, path string, old []byte) error {
	if !holds(path, old) {
		return ErrChanged
	}
	return os.Rename(fresh, path)
}
