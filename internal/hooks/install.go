package hooks

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/preflight"
)

func (f *Folder) writable() error {
	hint := "give this repository its own with " + f.OwnFolder()
	if info, err := os.Stat(f.Dir); err == nil && !info.IsDir() {
		return &preflight.Error{Message: "hooks are turned off: core.hooksPath is " + f.Dir, Hint: hint}
	}
	if f.Shared {
		return &preflight.Error{
			Message: fmt.Sprintf("the hooks folder %s is a global one, which preflight does not edit", f.Dir),
			Hint:    hint + `, or add to each global hook a line such as: preflight hook pre-push "$@" || exit`,
		}
	}
	return nil
}

// writeHooks writes the hooks that are to call us, and those that start runs ahead.
// It keeps those that were there, and reports whether anything changed.
func (f *Folder) writeHooks(served []Name, binary string) (changed bool, err error) {
	if err := f.writable(); err != nil {
		return false, err
	}
	names, isAhead := slices.Clone(served), f.wantsAhead()
	for _, name := range AheadNames() {
		switch {
		case slices.Contains(served, name):
		case isAhead:
			names = append(names, name)
		case f.Installed(name):
			if err := f.removeHook(f.Path(name), name); err != nil {
				return changed, err
			}
			changed = true
		}
	}
	for _, name := range names {
		if err := f.canKeep(name); err != nil {
			return false, err
		}
	}
	if err := fsutil.MakeFolders(f.Dir, 0o755); err != nil {
		return false, err
	}
	path := f.repo.Env.Get("PATH")
	if f.InWorkingTree {
		path = ""
	}
	for _, name := range names {
		does := duties{serves: slices.Contains(served, name), triggers: isAhead && slices.Contains(AheadNames(), name)}
		file, text := f.Path(name), script(name, binary, path, does)
		if ours, _ := splitScript(startOf(file)); bytes.Equal(ours, text) && Runnable(file) {
			continue
		}
		if f.Edited(name) {
			if err := f.saveCopy(file, false); err != nil {
				return changed, err
			}
		}
		appended := appendedTo(file, name)
		moved := !f.Installed(name) && fsutil.Exists(file)
		if moved {
			if err := os.Rename(file, keptPath(f.Dir, name)); err != nil {
				return changed, err
			}
		}
		if err := textfile.WriteAtomic(file, 0o755, text, appended); err != nil {
			if moved {
				err = errors.Join(err, os.Rename(keptPath(f.Dir, name), file))
			}
			return changed, err
		}
		changed = true
	}
	return changed, nil
}

// canKeep refuses to take the place of a hook that would be lost, or would stop working.
func (f *Folder) canKeep(name Name) error {
	file, kept := f.Path(name), f.Kept(name)
	switch {
	case f.Installed(name) || !fsutil.Exists(file):
		return nil
	case kept != "" && !sameContent(kept, file):
		const message = "another %s hook has replaced preflight's, and %s is still kept from before"
		return &preflight.Error{
			Message: fmt.Sprintf(message, name, kept),
			Hint:    "merge the two into " + file + ", delete the kept one, and run preflight install again",
		}
	case inWorkingTree(f.repo, f.Dir) && Runnable(file) && needsOwnName(file):
		return &preflight.Error{
			Message: file + " may depend on its own name, so preflight cannot rename it; no hook was installed",
			Hint:    `call preflight from each hook, with git's arguments and input: preflight hook NAME "$@" || exit`,
		}
	}
	return nil
}

func sameContent(a, b string) bool {
	sumA, errA := fsutil.FileSHA256(a, io.Discard)
	sumB, errB := fsutil.FileSHA256(b, io.Discard)
	return errA == nil && errB == nil && sumA == sumB
}

func (f *Folder) removeHooks() (removed, restored []Name, err error) {
	for _, name := range AllNames() {
		ours, kept := f.Installed(name), f.Kept(name)
		if !ours && (kept == "" || fsutil.Exists(f.Path(name))) {
			continue
		}
		if err := f.writable(); err != nil {
			return removed, restored, err
		}
		if err := f.removeHook(f.Path(name), name); err != nil {
			return removed, restored, err
		}
		removed = append(removed, name)
		if kept != "" {
			restored = append(restored, name)
		}
	}
	return removed, restored, nil
}

// removeHook removes one of our hooks, and leaves in its file the hook that was kept, or else the lines that were
// appended. It does not join the two: the kept one may be in another language, or block by its last command.
func (f *Folder) removeHook(file string, name Name) error {
	kept, appended := f.Kept(name), appendedTo(file, name)
	if edited := isEdited(file, name); edited || appended != nil {
		if err := f.saveCopy(file, !edited && kept == ""); err != nil {
			return err
		}
	}
	switch {
	case kept != "":
		return os.Rename(kept, file)
	case appended != nil:
		return textfile.Replace(file, []byte("#!/bin/sh\n"), appended)
	}
	if err := os.Remove(file); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// ownPath prefers the name on PATH, which a package manager keeps across upgrades.
func ownPath(env proc.Env) (string, error) {
	binary, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("find the preflight program: %w", err)
	}
	if onPath, ok := env.LookPath("preflight", ""); ok && fsutil.Real(onPath) == fsutil.Real(binary) {
		return onPath, nil
	}
	if strings.Contains(filepath.ToSlash(binary), "/go-build") {
		return "", &preflight.Error{
			Message: "go run leaves no program for the hooks to call",
			Hint:    "run go install ./cmd/preflight, and then preflight install",
		}
	}
	return binary, nil
}
