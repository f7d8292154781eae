//go:build unix

package fsutil

import (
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
