package snapshot

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/preflight"
)

// Brought is what a snapshot takes from the working tree.
type Brought struct {
	Copied []Copy
	Linked []string
}

// Copy is a copied file and the digest of its content and mode.
type Copy struct{ Path, SHA256 string }

// Equal reports whether both name the same files with the same content.
func (b Brought) Equal(other Brought) bool {
	return slices.Equal(b.Copied, other.Copied) && slices.Equal(b.Linked, other.Linked)
}

// WouldBring reads what a snapshot of these files would take from the working tree at root. See [Plan] for pins.
func WouldBring(root string, settings config.Snapshot, files git.Files, pins ...string) (Brought, error) {
	return gather(root, settings, files, pins, func(name string, _ fs.FileMode) (string, error) {
		return fsutil.FileSHA256(filepath.Join(root, name), io.Discard)
	})
}

// Paths lists what is tracked or copied.
func (s *Slot) Paths() []string {
	paths := make([]string, len(s.files))
	for i, file := range s.files {
		paths[i] = file.Path
	}
	return append(paths, s.state.Copied...)
}

// ToolsDir is a folder outside the checkout that lasts as long as the checkout does.
func (s *Slot) ToolsDir() string { return filepath.Join(s.home, "tools") }

// bring writes through an os.Root, so that no symlink in the tree leads it outside.
func (s *Slot) bring() error {
	target, err := os.OpenRoot(s.Dir)
	if err != nil {
		return err
	}
	defer func() { _ = target.Close() }()
	parent, err := os.OpenRoot(filepath.Dir(s.Dir))
	if err != nil {
		return err
	}
	defer func() { _ = parent.Close() }()
	// A pin from above the repository goes above the checkout, so that the tree's own still overrides it.
	place := func(name string) (*os.Root, string) {
		if strings.HasPrefix(name, "../") {
			return parent, path.Base(name)
		}
		return target, name
	}
	for _, name := range s.state.Copied {
		if _, tracked := s.files.Find(name); !tracked {
			root, name := place(name)
			_ = root.Remove(name)
		}
	}
	s.state.Copied = nil
	copyFile := func(name string, mode fs.FileMode) (string, error) {
		if _, inSubmodule := s.files.Find(name); inSubmodule {
			return fsutil.FileSHA256(filepath.Join(s.repo.Root, name), io.Discard)
		}
		root, placed := place(name)
		if err := makeRoom(root, placed); err != nil {
			return "", err
		}
		s.state.Copied = append(s.state.Copied, name)
		file, err := root.OpenFile(placed, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode.Perm())
		if err != nil {
			return "", err
		}
		sum, err := fsutil.FileSHA256(filepath.Join(s.repo.Root, name), file)
		return sum, errors.Join(err, file.Close())
	}
	s.Brought, err = gather(s.repo.Root, s.plan.Config.Snapshot, s.mounts[0].files, s.plan.Pins, copyFile)
	if err != nil {
		return err
	}
	for _, name := range s.Brought.Linked {
		err = makeRoom(target, name)
		if err == nil {
			err = target.Symlink(filepath.Join(s.repo.Root, name), name)
		}
		if err != nil {
			return cannotBring("link", name, err)
		}
	}
	return nil
}

func makeRoom(root *os.Root, name string) error {
	if err := root.MkdirAll(path.Dir(name), 0o750); err != nil {
		return err
	}
	return root.RemoveAll(name)
}

func cannotBring(key, name string, err error) error {
	return &preflight.Error{
		Message: fmt.Sprintf("cannot %s %s into the snapshot: %v", key, name, err),
		Hint:    "fix snapshot." + key + " in " + config.FileName,
	}
}

// digester returns the digest of a file on disk, and may copy the file.
type digester func(name string, mode fs.FileMode) (string, error)

// gather passes over what the working tree lacks, and never overrides the judged tree.
func gather(root string, settings config.Snapshot, files git.Files, pins []string, read digester) (Brought, error) {
	var brought Brought
	if root == "" {
		return brought, nil
	}
	for _, name := range settings.Link {
		if _, tracked := files.Find(name); tracked || files.HasDir(name) {
			cause := errors.New("it is tracked, and a link would replace what is judged")
			return brought, cannotBring("link", name, cause)
		}
		if fsutil.Exists(filepath.Join(root, name)) {
			brought.Linked = append(brought.Linked, name)
		}
	}
	names, err := expand(os.DirFS(root), settings.Copy)
	if err != nil {
		return brought, cannotBring("copy", "a folder", err)
	}
	names = append(names, pins...)
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if _, tracked := files.Find(name); tracked || files.HasDir(name) {
			continue
		}
		info, err := os.Stat(filepath.Join(root, name))
		if err == nil && !info.Mode().IsRegular() {
			err = errors.New("it is not a regular file")
		}
		var sum string
		if err == nil {
			sum, err = read(name, info.Mode())
		}
		if err != nil {
			return brought, cannotBring("copy", name, err)
		}
		brought.Copied = append(brought.Copied, Copy{name, fsutil.NewDigest(sum, info.Mode().Perm().String()).String()})
	}
	return brought, nil
}

// expand lists the files that paths, folders and globs name.
func expand(disk fs.FS, patterns config.Globs) ([]string, error) {
	var names []string
	included, _ := patterns.Split()
	for _, pattern := range included {
		matches := []string{pattern}
		if _, err := fs.Stat(disk, pattern); err != nil {
			matches, _ = doublestar.Glob(disk, pattern, doublestar.WithNoFollow())
		}
		for _, match := range matches {
			if (config.Globs{"**/.git"}).Match(match) {
				continue
			}
			err := fs.WalkDir(disk, match, func(name string, entry fs.DirEntry, err error) error {
				switch {
				case errors.Is(err, fs.ErrNotExist):
					return nil
				case err != nil:
				case entry.Name() == ".git" && entry.IsDir():
					return fs.SkipDir
				case entry.Name() != ".git" && !entry.IsDir() && !patterns.Excludes(name):
					names = append(names, name)
				}
				return err
			})
			if err != nil {
				return nil, err
			}
		}
	}
	return names, nil
}
