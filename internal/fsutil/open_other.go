//go:build unix && !linux

package fsutil

import "golang.org/x/sys/unix"

const openToLookUp = unix.O_RDONLY
