package snapshot

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/fsutil"
)

func (s *Slot) remove(names []string) error {
	for _, name := range names {
		if err := fsutil.RemoveAll(filepath.Join(s.Dir, name)); err != nil {
			return err
		}
	}
	return nil
}

// straysBeside lists what commands have made beside the checkout, such as ../build.
func (s *Slot) straysBeside() (strays []string) {
	parent := filepath.Dir(s.Dir)
	// What lies behind a symlink is not ours to remove.
	if info, err := os.Lstat(parent); err != nil || !info.IsDir() {
		return nil
	}
	for _, name := range fsutil.Names(parent) {
		isPin := func(copied string) bool { return strings.HasPrefix(copied, "../") && path.Base(copied) == name }
		isKnown := slices.Contains(s.state.Beside, "../"+name) || slices.ContainsFunc(s.state.Copied, isPin)
		if name != filepath.Base(s.Dir) && !isKnown {
			strays = append(strays, "../"+name)
		}
	}
	return strays
}

// clean removes all that is neither stamped nor kept, and returns the set-ups
// that have to run. What those had kept goes too: a dependency that is no
// longer declared must not stay installed.
func (s *Slot) clean() ([]string, error) {
	s.Altered = nil
	if err := s.remove(s.straysBeside()); err != nil {
		return nil, err
	}
	for isFirst := true; ; isFirst = false {
		stale := s.staleSetups()
		if err := s.forget(stale); err != nil {
			return nil, err
		}
		due := slices.DeleteFunc(slices.Clone(stale), func(name string) bool { return s.plan.SetupKeys[name] == "" })
		s.stamps = make([]stamp, len(s.files))
		// What a set-up makes is kept, so it must never see a file that is not right.
		checkLater := s.plan.CheckLater && len(due) == 0
		found := &survey{slot: s, keep: s.keepExcept(stale), stamps: s.stamps, checkLater: checkLater}
		err := found.run()
		s.others = found.tidy
		if err == nil {
			err = errors.Join(s.remove(found.strays), s.cleanKept(found.kept))
		}
		if err != nil {
			return nil, err
		}
		// Only once, since what turns out stale again is saved again.
		restored := false
		if isFirst && len(due) > 0 {
			if restored, err = s.restoreSaved(); err != nil {
				return nil, err
			}
		}
		// Cleaning may have found a kept folder altered, or taken it along with the package that held it.
		if !restored && len(s.staleSetups()) <= len(stale) {
			return due, nil
		}
	}
}
