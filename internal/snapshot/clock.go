package snapshot

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/preflight/preflight/internal/fsutil"
)

func (s *Slot) clockFile() string { return filepath.Join(s.home, "clock") }

// now reads the clock of the slot's file system, by making a file in a folder. Where that
// leaves the folder's own time behind, folders cannot be sealed, and tells is false.
func (s *Slot) now() (now int64, tells bool, err error) {
	clock := s.clockFile()
	if err := errors.Join(fsutil.RemoveAll(clock), fsutil.Create(clock, nil)); err != nil {
		return 0, false, err
	}
	folder, _ := fsutil.ChangeTime(s.home)
	now, err = fsutil.ChangeTime(clock)
	return now, folder >= now-int64(20*time.Millisecond), err
}

// awaitTick waits for the file system's clock, so that any later write breaks a seal.
func (s *Slot) awaitTick() error {
	first, _, err := s.now()
	for deadline := time.Now().Add(3 * time.Second); err == nil && time.Now().Before(deadline); time.Sleep(200 * time.Microsecond) {
		var now int64
		if now, err = scratch(s.clockFile()); now > first {
			break
		}
	}
	return err
}

// scratch adds to a file, and returns the time that this gives it.
func scratch(name string) (int64, error) {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return 0, err
	}
	_, err = file.WriteString(".")
	if err = errors.Join(err, file.Close()); err != nil {
		return 0, err
	}
	return fsutil.ChangeTime(name)
}
