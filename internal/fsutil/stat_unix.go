//go:build unix

package fsutil

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// ChangeTime returns when a file or its metadata last changed, in nanoseconds.
// Unlike the mtime, a program cannot set it back.
func ChangeTime(path string) (int64, error) {
	var stat unix.Stat_t
	err := unix.Lstat(path, &stat)
	return stat.Ctim.Nano(), err
}

// Private reports whether a path is a folder that only this user can change.
func Private(path string) bool {
	var stat unix.Stat_t
	return unix.Lstat(path, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFDIR &&
		int(stat.Uid) == os.Geteuid() && stat.Mode&0o022 == 0
}

// Folder is an open folder, below which a path is looked up without walking its start again.
type Folder struct{ fd int }

// OpenFolder opens a folder, which must be closed once.
func OpenFolder(path string) (Folder, error) { return Folder{unix.AT_FDCWD}.open(path, 0) }

// Enter opens a folder in this one. It refuses a symlink.
func (f Folder) Enter(name string) (Folder, error) { return f.open(name, unix.O_NOFOLLOW) }

func (f Folder) open(path string, flags int) (Folder, error) {
	for {
		fd, err := unix.Openat(f.fd, path, flags|openToLookUp|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		if !errors.Is(err, unix.EINTR) {
			return Folder{fd}, os.NewSyscallError("open "+path, err)
		}
	}
}

// Close lets go of the folder.
func (f Folder) Close() { _ = unix.Close(f.fd) }

// IsFolder reports whether a path below the folder is a folder, and no symlink to one.
func (f Folder) IsFolder(name string) bool {
	stamp, ok := f.Stamp(name)
	return ok && stamp.Mode&unix.S_IFMT == unix.S_IFDIR
}

// Stamp returns the stamp of a path below the folder, and whether it could be read.
func (f Folder) Stamp(name string) (Stamp, bool) { return f.stamp(name, unix.AT_SYMLINK_NOFOLLOW) }

// StampOfTarget is like [Folder.Stamp], but follows a symlink.
func (f Folder) StampOfTarget(name string) (Stamp, bool) { return f.stamp(name, 0) }

func (f Folder) stamp(name string, flags int) (Stamp, bool) {
	var stat unix.Stat_t
	for {
		if err := unix.Fstatat(f.fd, name, &stat, flags); !errors.Is(err, unix.EINTR) {
			return Stamp{stat.Ctim.Nano(), stat.Mtim.Nano(), stat.Size, stat.Ino, uint64(stat.Mode)}, err == nil
		}
	}
}
