package snapshot

import (
	"context"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/preflight/preflight/internal/fsutil"
)

// markClean waits for the file system's clock to tick, so that every write
// before it can be told from every write after it.
func (s *Slot) markClean() error {
	clock := filepath.Join(s.home, "clock")
	if err := fsutil.RemoveAll(clock); err != nil {
		return err
	}
	first := int64(0)
	for deadline := time.Now().Add(3 * time.Second); ; time.Sleep(200 * time.Microsecond) {
		if err := os.WriteFile(clock, []byte("."), 0o600); err != nil {
			return err
		}
		now, err := fsutil.ChangeTime(clock)
		if first == 0 {
			first = now
		}
		if err != nil || now > first || time.Now().After(deadline) {
			s.cleanSince = now
			return err
		}
	}
}

// Touched lists the tracked files that were written or removed, even if they
// have been put back since. They are sorted.
func (s *Slot) Touched() []string {
	var touched []string
	for _, file := range s.files {
		changed, err := fsutil.ChangeTime(s.Dir + string(filepath.Separator) + file.Path)
		if err != nil || changed >= s.cleanSince && !file.IsSubmodule() {
			touched = append(touched, file.Path)
		}
	}
	return touched
}

// Settle puts back the tracked files. It lists those that differed from the
// tree and writes their diff. Untracked files stay, since a later command may need them.
func (s *Slot) Settle(ctx context.Context, diff io.Writer) ([]string, error) {
	touched := s.Touched()
	if len(touched) == 0 {
		return nil, nil
	}
	var modified []string
	for _, m := range s.mounts {
		files, err := m.checkout.Modified(ctx, diff)
		if err != nil { // its very folder is gone
			modified = touched
			break
		}
		for _, file := range files {
			// git calls an untouched file modified if it was committed against its own attributes.
			if _, ok := slices.BinarySearch(touched, path.Join(m.path, file)); ok {
				modified = append(modified, path.Join(m.path, file))
			}
		}
	}
	if err := s.checkOut(ctx); err != nil {
		return nil, cannotBuild(ctx, err)
	}
	return modified, cannotBuild(ctx, s.markClean())
}
