package snapshot

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/fsutil"
)

// ErrAltered says that a file whose check was put off has been written, perhaps before any
// command ran. No result since [Slot.Prepare] counts, and the next call of it checks every file.
var ErrAltered = errors.New("the snapshot was altered")

// Touched lists the tracked files that were written or removed, even if they
// have been put back since. They are sorted.
func (s *Slot) Touched() []string {
	touched, _ := s.look()
	return touched
}

func (s *Slot) look() (touched []string, err error) {
	now := make([]stamp, len(s.files))
	s.takeStamps(now)
	for i, one := range now {
		if s.stamps[i] == unchecked {
			s.stamps[i] = one
			if !s.known.has(one) {
				s.stamps[i], err = 0, ErrAltered
			}
		}
		if one == 0 || one != s.stamps[i] {
			touched = append(touched, s.files[i].Path)
		}
	}
	s.dirty = s.dirty || len(touched) > 0
	s.state.Intact = !s.dirty
	return touched, cmp.Or(s.checkIntact(), err)
}

// replacedFolders lists, sorted, the tracked folders that are folders no more. Each is "" or ends in a slash.
func (s *Slot) replacedFolders() []string {
	root, ok := s.openRoot()
	if !ok {
		return []string{""}
	}
	defer root.Close()
	return s.replacedBelow(root, "", 0)
}

func (s *Slot) replacedBelow(root fsutil.Folder, dir string, at int) (replaced []string) {
	for _, child := range s.children(dir, at) {
		switch name, isFolder := strings.CutSuffix(dir+child.name, "/"); {
		case !isFolder:
		case root.IsFolder(name):
			replaced = append(replaced, s.replacedBelow(root, name+"/", child.at)...)
		default:
			replaced = append(replaced, name+"/")
		}
	}
	return replaced
}

// openRoot opens the checkout, unless something else has taken the place of its folder.
func (s *Slot) openRoot() (root fsutil.Folder, ok bool) {
	info, err := os.Lstat(s.Dir)
	if err != nil || !info.IsDir() {
		return root, false
	}
	root, err = fsutil.OpenFolder(s.Dir)
	return root, err == nil
}

// Restore puts back the tracked files. It lists those that differed from the
// tree and writes their diff. Untracked files stay, since a later command may need them.
func (s *Slot) Restore(ctx context.Context, diff io.Writer) ([]string, error) {
	touched, err := s.look()
	if len(touched) == 0 || err != nil {
		return nil, err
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
	// git sees no change if the root of a checkout is what was replaced.
	for _, dir := range s.replacedFolders() {
		if s.isMount(path.Clean(dir)) {
			modified = touched
		}
	}
	err = s.removeTouched(touched)
	if err == nil {
		err = s.checkOut(ctx)
	}
	if err != nil {
		return nil, cannotBuild(ctx, err)
	}
	return modified, cannotBuild(ctx, s.markClean())
}

// removeTouched leaves git no file to take for right, since it overlooks all of a mode but one bit.
func (s *Slot) removeTouched(touched []string) error {
	if fsutil.Real(filepath.Dir(s.Dir)) != filepath.Dir(s.Dir) {
		return errors.New("a folder above it has been replaced by a symlink")
	}
	// The symlinks go first: what lies behind one is not ours to remove.
	if err := s.remove(s.replacedFolders()); err != nil {
		return err
	}
	return s.remove(slices.DeleteFunc(slices.Clone(touched), func(name string) bool {
		entry, _ := s.files.Find(name)
		return entry.IsSubmodule()
	}))
}
