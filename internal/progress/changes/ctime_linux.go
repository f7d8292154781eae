package changes

import (
	"io/fs"
	"syscall"
)

// changeTime is [fsutil.ChangeTime] without a second system call for each file.
func changeTime(_ string, info fs.FileInfo) (int64, error) {
	return info.Sys().(*syscall.Stat_t).Ctim.Nano(), nil
}
