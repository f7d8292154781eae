// Package fsutil holds the few file operations that several packages share.
package fsutil

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// RemoveAll removes a path even if it holds read-only folders. It follows no symlink.
func RemoveAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(path)
}

// MakeFolders makes a folder among the user's own files, with its parents. See [HandOver].
func MakeFolders(dir string, mode fs.FileMode) error {
	parent := filepath.Dir(dir)
	if Exists(dir) || parent == dir {
		return os.MkdirAll(dir, mode)
	}
	if err := MakeFolders(parent, mode); err != nil {
		return err
	}
	defer HandOver(dir)
	return os.MkdirAll(dir, mode)
}

// Exists reports whether there is anything at a path, be it a dangling symlink.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Real resolves the symlinks, and on Windows the junctions, in the part of a path that exists.
func Real(path string) string {
	if resolved, err := resolve(path); err == nil {
		return resolved
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(Real(dir), filepath.Base(path))
	}
	return path
}

// Within returns a path relative to dir, if it is dir or lies below it.
func Within(dir, path string) (string, bool) {
	rel, err := filepath.Rel(dir, path)
	return rel, dir != "" && err == nil && rel != ".." && !strings.HasPrefix(rel, ".."+string(filepath.Separator))
}

// WithinAny reports whether a path is one of some folders, or lies below one.
func WithinAny(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool {
		_, inside := Within(dir, path)
		return inside
	})
}

// DiskUsage estimates the room that a file takes, in whole blocks.
func DiskUsage(size int64) int64 {
	const block = 4 << 10
	return (size + block - 1) / block * block
}

// Stamp is a file's times, size, identity and mode. It changes when the file is
// written or replaced, provided that the file system's clock has ticked since it was taken.
type Stamp struct {
	Changed, Written, Size int64
	Inode, Mode            uint64
}
