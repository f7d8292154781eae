package snapshot

import (
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/preflight/preflight/internal/fsutil"
)

// What the set-ups made is recorded after each of them, so that what a later command adds there
// can be removed, and what it alters can be made again. The record has two parts: a file with a
// stamp of each path, and in the state a sum of the stamps below each kept folder.

func (s *Slot) keptFile() string { return filepath.Join(s.home, "kept") }

// walkKept sums up what the set-ups made below a kept path, and lists what else is there.
func (s *Slot) walkKept(root fsutil.Folder, top string, isOurs func(path stamp) bool) (sum uint64, added []string) {
	caches := s.plan.Config.Snapshot.Keep
	_ = filepath.WalkDir(filepath.Join(s.Dir, top), func(file string, entry fs.DirEntry, _ error) error {
		name := filepath.ToSlash(file[len(s.Dir)+1:])
		path := stamp(0).with(name)
		switch {
		case entry == nil:
			return nil
		// Python checks its compiled files against their source, so they change no result.
		case entry.Name() == "__pycache__", caches.Match(name), slices.Contains(s.state.Copied, name):
		case isOurs(path):
			stat, _ := root.Stamp(name)
			if entry.IsDir() {
				stat = fsutil.Stamp{Mode: stat.Mode}
			}
			// Another hard link to a file of a package store moves its ctime.
			stat.Changed = 0
			sum += uint64(newStamp(stat).mix(uint64(path)))
			return nil
		case entry.IsDir() && leadsToKept(caches, name):
			return nil
		default:
			added = append(added, name)
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	return sum, added
}

// recordKept takes what is below the kept paths for the work of the set-ups.
func (s *Slot) recordKept(tops []string) error {
	root, err := fsutil.OpenFolder(s.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	var paths stamps
	s.state.Kept = map[string]uint64{}
	for _, top := range tops {
		s.state.Kept[top], _ = s.walkKept(root, top, func(path stamp) bool {
			paths = append(paths, path)
			return true
		})
	}
	slices.Sort(paths)
	return paths.write(s.keptFile())
}

// checkKept lists what commands have added below the kept paths, and the recorded paths that they have altered.
func (s *Slot) checkKept(tops []string) (added, altered []string, err error) {
	if len(tops)+len(s.state.Kept) == 0 {
		return nil, nil, nil
	}
	root, err := fsutil.OpenFolder(s.Dir)
	if err != nil {
		return nil, nil, err
	}
	defer root.Close()
	paths := readStamps(s.keptFile())
	sums := map[string]uint64{}
	for _, top := range tops {
		sum, others := s.walkKept(root, top, paths.has)
		sums[top] = sum
		added = append(added, others...)
	}
	for _, top := range slices.Sorted(maps.Keys(s.state.Kept)) {
		if sums[top] != s.state.Kept[top] {
			altered = append(altered, top)
		}
	}
	return added, altered, nil
}

// cleanKept removes what commands have added, and drops the record of each set-up whose files they have altered.
func (s *Slot) cleanKept(tops []string) error {
	added, altered, err := s.checkKept(tops)
	if err != nil {
		return err
	}
	for _, top := range altered {
		delete(s.state.Kept, top)
		for _, setup := range s.plan.Config.Setups {
			if _, isDone := s.state.Setups[setup.Name]; isDone && setup.Keep.Match(top) {
				delete(s.state.Setups, setup.Name)
				s.Altered = append(s.Altered, top)
			}
		}
	}
	return s.remove(added)
}

// Leftovers is like [Slot.Untracked], but also looks inside what the set-ups made.
func (s *Slot) Leftovers() ([]string, error) {
	found, err := s.surveyUntracked()
	if err != nil {
		return nil, err
	}
	added, altered, err := s.checkKept(found.kept)
	return slices.Concat(found.strays, added, altered, s.straysBeside()), err
}
