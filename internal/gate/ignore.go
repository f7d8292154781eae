package gate

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/own"
)

// ignore sees that git ignores our two ephemeral files. It uses info/exclude,
// since an edit to .gitignore would itself be uncommitted. What goes wrong
// here changes no verdict, so it is a notice. The caller holds the lock.
func (k *keeper) ignore(ctx context.Context) {
	for _, name := range []string{own.StatusFile, own.ProgressFile} {
		if entry, err := k.repo.Lookup(k.head.Tree, name); k.head.Tree != "" && err == nil && entry.ID != "" {
			k.notice(name, "it is committed, so git cannot ignore it; run git rm --cached %s", name)
		}
		if k.repo.Ignored(ctx, name) || ctx.Err() != nil {
			continue
		}
		if err := addLine(filepath.Join(k.repo.CommonDir, "info", "exclude"), "/"+name); err != nil {
			k.notice(name, "cannot make git ignore it (%v); add it to .gitignore", err)
		} else if !k.repo.Ignored(ctx, name) {
			k.notice(name, "a ! rule keeps git from ignoring it; git check-ignore -v %s shows which", name)
		}
	}
}

// addLine appends a line to a file that lacks it, through a symlink and in the file's own line ending.
func addLine(path, line string) error {
	if _, err := os.Stat(path); err != nil && fsutil.Exists(path) {
		return err // a link to nothing, which is not ours to replace
	}
	path = fsutil.Real(path)
	old, _, err := readRegular(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(filepath.Dir(path), 0o750)
	}
	if err != nil || slices.Contains(strings.Split(strings.ReplaceAll(string(old), "\r\n", "\n"), "\n"), line) {
		return err
	}
	return fsutil.Replace(path, fsutil.WithLines(old, line+"\n"))
}
