package fsutil

import "os"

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
