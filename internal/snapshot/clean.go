package snapshot

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/fsutil"
)

// survey sorts what is untracked in the slot. It stands in for git clean,
// which leaves behind sockets, pipes and a .git inside a tracked folder.
type survey struct {
	slot *Slot
	keep config.Globs
	// Each entry of these is the top of what it names.
	strays, kept []string
}

func (s *Slot) survey(keep config.Globs) (*survey, error) {
	v := &survey{slot: s, keep: keep}
	return v, v.walk("")
}

// walk descends only into real folders, so it never follows a symlink.
func (v *survey) walk(dir string) error {
	folder, err := os.Open(filepath.Join(v.slot.Dir, dir))
	if err != nil {
		return err
	}
	entries, err := folder.ReadDir(-1)
	_ = folder.Close()
	for _, entry := range entries {
		if err == nil {
			err = v.visit(path.Join(dir, entry.Name()), entry)
		}
	}
	return err
}

func (v *survey) visit(name string, entry os.DirEntry) error {
	tracked, isTracked := v.slot.files.Find(name)
	wantsDir := tracked.IsSubmodule() || !isTracked && v.slot.files.HasDir(name)
	switch {
	case wantsDir && entry.IsDir():
		return v.walk(name)
	case isTracked && !wantsDir && (entry.Type().IsRegular() || entry.Type() == os.ModeSymlink):
		return nil
	case isTracked || wantsDir:
	case v.keeps(name, entry):
		v.kept = append(v.kept, name)
		return nil
	case entry.IsDir() && v.leadsToKept(name):
		strays, kept := len(v.strays), len(v.kept)
		if err := v.walk(name); err != nil || len(v.kept) > kept {
			return err
		}
		v.strays = v.strays[:strays]
	}
	v.strays = append(v.strays, name)
	return nil
}

func (v *survey) keeps(name string, entry os.DirEntry) bool {
	if entry.Name() == ".git" || !v.keep.Match(name) {
		return false
	}
	if entry.Type() != os.ModeSymlink {
		return true
	}
	target, err := filepath.EvalSymlinks(filepath.Join(v.slot.Dir, name))
	_, inside := fsutil.Within(v.slot.Dir, target)
	return err == nil && inside
}

// leadsToKept does not look through ** into an untracked folder: a deleted
// package must not live on for the sake of a cache inside it.
func (v *survey) leadsToKept(dir string) bool {
	depth := strings.Count(dir, "/") + 1
	return slices.ContainsFunc(v.keep, func(glob string) bool {
		parts := strings.Split(glob, "/")
		return len(parts) > depth && !slices.Contains(parts[:depth], "**") &&
			doublestar.MatchUnvalidated(strings.Join(parts[:depth], "/"), dir)
	})
}

func (s *Slot) remove(names []string) error {
	for _, name := range names {
		if err := fsutil.RemoveAll(filepath.Join(s.Dir, name)); err != nil {
			return err
		}
	}
	return nil
}

// clean removes all that is neither tracked nor kept, and returns the set-ups
// that have to run. What those had kept goes too: a dependency that is no
// longer declared must not stay installed.
func (s *Slot) clean() ([]string, error) {
	for {
		stale := s.staleSetups()
		if err := s.forget(stale); err != nil {
			return nil, err
		}
		found, err := s.survey(s.keepExcept(stale))
		if err == nil {
			err = s.remove(found.strays)
		}
		if err != nil {
			return nil, err
		}
		// Cleaning may have taken a kept folder along with the package that held it.
		if len(s.staleSetups()) <= len(stale) {
			return slices.DeleteFunc(stale, func(name string) bool { return s.plan.SetupKeys[name] == "" }), nil
		}
	}
}
