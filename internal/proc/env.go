package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Env is an environment, as NAME=value entries. Its methods return copies.
type Env []string

// SameName reports whether two names are those of one variable. Windows ignores their case.
func SameName(a, b string) bool {
	return a == b || runtime.GOOS == "windows" && strings.EqualFold(a, b)
}

// Get returns a variable's value, or "" if it is not set.
func (e Env) Get(name string) string {
	for _, entry := range slices.Backward(e) {
		if key, value, _ := strings.Cut(entry, "="); SameName(key, name) {
			return value
		}
	}
	// Outside Git's own shell Windows has no HOME, and git and sh fall back on this.
	if name == "HOME" && runtime.GOOS == "windows" {
		return e.Get("USERPROFILE")
	}
	return ""
}

// With sets a variable.
func (e Env) With(name, value string) Env { return append(e.Without(name), name+"="+value) }

// Without removes variables. A name that ends in * stands for a prefix.
func (e Env) Without(names ...string) Env {
	return slices.DeleteFunc(append(Env{}, e...), func(entry string) bool {
		key, _, _ := strings.Cut(entry, "=")
		return slices.ContainsFunc(names, func(name string) bool {
			prefix, wild := strings.CutSuffix(name, "*")
			return SameName(key, name) || wild && SameName(key[:min(len(key), len(prefix))], prefix)
		})
	})
}

// LookPath finds a program as a shell in dir would. With an empty dir, it
// passes over relative paths.
func (e Env) LookPath(name, dir string) (string, bool) {
	folders := filepath.SplitList(e.Get("PATH"))
	if filepath.Base(name) != name {
		folders = []string{""}
	}
	for _, folder := range folders {
		path := filepath.Join(folder, name)
		if !filepath.IsAbs(path) {
			if dir == "" {
				continue
			}
			path = filepath.Join(dir, path)
		}
		if found, err := exec.LookPath(path); err == nil {
			return found, true
		}
		// Windows asks for an extension, but sh there runs any script.
		if runtime.GOOS == "windows" && isFile(path) {
			return path, true
		}
	}
	return "", false
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
