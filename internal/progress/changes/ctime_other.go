//go:build !linux

package changes

import (
	"io/fs"

	"github.com/preflight/preflight/internal/fsutil"
)

func changeTime(file string, _ fs.FileInfo) (int64, error) { return fsutil.ChangeTime(file) }
