package fsutil

import "golang.org/x/sys/unix"

// openToLookUp opens a folder for no more than looking up names in it.
const openToLookUp = unix.O_PATH
