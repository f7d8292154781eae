package fsutil

import (
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

// resolve asks Windows, as git does. EvalSymlinks follows no junction and no drive that subst has made.
func resolve(path string) (string, error) {
	if !filepath.IsAbs(path) {
		return filepath.EvalSymlinks(path)
	}
	file, err := openToAsk(path, 0)
	if err != nil {
		return "", err
	}
	defer func() { _ = windows.CloseHandle(file) }()
	name := make([]uint16, windows.MAX_PATH)
	size, err := windows.GetFinalPathNameByHandle(file, &name[0], uint32(len(name)), 0)
	if err == nil && int(size) >= len(name) {
		name = make([]uint16, size+1)
		size, err = windows.GetFinalPathNameByHandle(file, &name[0], uint32(len(name)), 0)
	}
	if err != nil || int(size) >= len(name) { // some RAM disks cannot tell
		return filepath.EvalSymlinks(path)
	}
	final := strings.TrimPrefix(windows.UTF16ToString(name), `\\?\`)
	if share, isShare := strings.CutPrefix(final, `UNC\`); isShare {
		final = `\\` + share
	}
	return filepath.Clean(final), nil
}

// ToShell returns an absolute path as sh needs it in a list such as PATH: /c/tools for C:\tools.
func ToShell(path string) string {
	if len(filepath.VolumeName(path)) == len("C:") {
		path = "/" + strings.ToLower(path[:1]) + path[2:]
	}
	return filepath.ToSlash(path)
}

// FromShell undoes [ToShell].
func FromShell(path string) string {
	if len(path) > 2 && path[0] == '/' && path[2] == '/' && 'a' <= path[1]|0x20 && path[1]|0x20 <= 'z' {
		return strings.ToUpper(path[1:2]) + ":" + filepath.FromSlash(path[2:])
	}
	return path
}
