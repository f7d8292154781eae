package fsutil

import (
	"os"
	"path/filepath"
)

// ChangeTime returns when a file was last written, in nanoseconds.
func ChangeTime(path string) (int64, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return 0, err
	}
	return info.ModTime().UnixNano(), nil
}

// Private reports whether a path is a folder; on Windows even the temporary folder is the user's own.
func Private(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// Folder is a folder to look names up in.
type Folder struct{ path string }

// OpenFolder names a folder.
func OpenFolder(path string) (Folder, error) { return Folder{path}, nil }

// Enter names a folder in this one. It refuses a symlink.
func (f Folder) Enter(name string) (Folder, error) {
	if !f.IsFolder(name) {
		return Folder{}, os.ErrNotExist
	}
	return Folder{filepath.Join(f.path, name)}, nil
}

// Close does nothing here.
func (Folder) Close() {}

// IsFolder reports whether a path below the folder is a folder, and no symlink to one.
func (f Folder) IsFolder(name string) bool { return Private(filepath.Join(f.path, name)) }

// Stamp returns the stamp of a path below the folder, and whether it could be read.
func (f Folder) Stamp(name string) (Stamp, bool) {
	return stampOf(os.Lstat(filepath.Join(f.path, name)))
}

// StampOfTarget is like [Folder.Stamp], but follows a symlink.
func (f Folder) StampOfTarget(name string) (Stamp, bool) {
	return stampOf(os.Stat(filepath.Join(f.path, name)))
}

func stampOf(info os.FileInfo, err error) (Stamp, bool) {
	if err != nil {
		return Stamp{}, false
	}
	written := info.ModTime().UnixNano()
	return Stamp{Changed: written, Written: written, Size: info.Size(), Mode: uint64(info.Mode())}, true
}
