//go:build unix && !(linux && (amd64 || arm64))

package fsutil

import "golang.org/x/sys/unix"

const openToLookUp = unix.O_RDONLY

var fstatat = unix.Fstatat
