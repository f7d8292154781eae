package hooks

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/fsutil"
)

// mirror is a hooks folder as it was before install: in it a kept hook has its
// old name and its old neighbours. It lies beside the real one, so that .. still holds.
type mirror struct {
	dir, of string
	// made holds what we put in it, by path.
	made map[string]twin
}

// twin is a file of the mirror as we made it, and the real one that it stands for.
type twin struct {
	info fs.FileInfo
	of   string
}

func newMirror(of string) (*mirror, error) {
	entries, err := os.ReadDir(of)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(filepath.Dir(of), "preflight-hooks-")
	if err != nil {
		return nil, err
	}
	m := &mirror{dir: dir, of: of, made: map[string]twin{}}
	for _, entry := range entries {
		name, shown := oldName(of, entry.Name())
		if !shown {
			continue
		}
		if err := m.linkTree(filepath.Join(of, entry.Name()), filepath.Join(dir, name)); err != nil {
			m.remove()
			return nil, err
		}
	}
	return m, nil
}

// oldName says what a file was called before install. Those that run us are not shown.
func oldName(dir, file string) (name string, shown bool) {
	if name, kept := strings.CutSuffix(file, keptSuffix); kept && slices.Contains(AllNames(), Name(name)) {
		return name, true
	}
	hook := Name(strings.TrimSuffix(file, legacySuffix))
	if !slices.Contains(AllNames(), hook) {
		return file, true
	}
	replaced := string(hook) == file && fsutil.Exists(keptPath(dir, hook))
	return file, !replaced && !isScript(startOf(filepath.Join(dir, file)), hook)
}

func (m *mirror) linkTree(from, to string) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		linked := to + strings.TrimPrefix(path, from)
		if err := link(path, linked, entry); err != nil {
			return err
		}
		info, err := os.Lstat(linked)
		m.made[linked] = twin{info, path}
		return err
	})
}

// link uses a hard link, since a hook may resolve a symlink to itself, and find does not follow one.
func link(from, to string, entry fs.DirEntry) error {
	switch {
	case entry.IsDir():
		return os.Mkdir(to, 0o700)
	case entry.Type() == fs.ModeSymlink:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	case os.Link(from, to) == nil:
		return nil
	}
	return os.Symlink(from, to) // another user's file, or a file system without hard links
}

// remove deletes the mirror, but not a file that the hook wrote beside itself, or put in another's place.
func (m *mirror) remove() {
	_ = filepath.WalkDir(m.dir, func(path string, _ fs.DirEntry, _ error) error {
		now, err := os.Lstat(path)
		made, isOurs := m.made[path]
		switch home := m.of + strings.TrimPrefix(path, m.dir); {
		case err != nil:
		case !isOurs && !fsutil.Exists(home):
			_ = os.Rename(path, home)
		case isOurs && now.Mode().IsRegular() && !os.SameFile(now, made.info):
			_ = os.Rename(path, made.of)
		}
		return nil
	})
	_ = os.RemoveAll(m.dir)
}
