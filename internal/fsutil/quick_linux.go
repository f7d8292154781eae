//go:build amd64 || arm64

package fsutil

import (
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// openToLookUp opens a folder for no more than looking up names in it.
const openToLookUp = unix.O_PATH

// fstatat does not tell Go's scheduler of the call. Over the files of a large tree,
// its bookkeeping and a copy of each name on the heap add milliseconds to a hook.
func fstatat(dir int, name string, stat *unix.Stat_t, flags int) error {
	var path [256]byte
	if len(name) >= len(path) || strings.Contains(name, "\x00") {
		return unix.Fstatat(dir, name, stat, flags)
	}
	copy(path[:], name)
	_, _, errno := unix.RawSyscall6(unix.SYS_NEWFSTATAT,
		uintptr(dir), uintptr(unsafe.Pointer(&path)), uintptr(unsafe.Pointer(stat)), uintptr(flags), 0, 0)
	if errno != 0 {
		return errno
	}
	return nil
}
