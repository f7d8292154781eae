//go:build unix

package fsutil

import "path/filepath"

func resolve(path string) (string, error) { return filepath.EvalSymlinks(path) }

// ToShell returns an absolute path as sh needs it in a list such as PATH.
func ToShell(path string) string { return path }

// FromShell undoes [ToShell].
func FromShell(path string) string { return path }
