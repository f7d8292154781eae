package fsutil

import (
	"io/fs"
	"os"
)

// Owned is true of all that exists: on Windows a new file takes its folder's permissions.
func Owned(path string) bool { return Exists(path) }

// Writable reports whether this user may add to a folder.
func Writable(dir string) bool {
	file, err := os.CreateTemp(dir, "tmp-")
	if err != nil {
		return false
	}
	_ = file.Close()
	_ = os.Remove(file.Name())
	return true
}

// Intrudes is false here.
func Intrudes(string) bool { return false }

// HandOver does nothing here.
func HandOver(string) {}

// CopyOwner does nothing, since a new file inherits its folder's rights.
func CopyOwner(_, _ string) {}

// Umask is empty, since Windows has none.
var Umask fs.FileMode
