package snapshot

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/textfile"
)

// NotEditError says that a command did more to a tracked path than edit the file.
type NotEditError struct{ Path, What string }

func (e *NotEditError) Error() string { return "it " + e.What + " " + e.Path }

// EditedTree writes the tree that the tracked files now make, or returns "" if they are as they were.
// touched is set if any was written at all, so that [Slot.Restore] has work to do.
func (s *Slot) EditedTree(ctx context.Context) (tree string, touched bool, err error) {
	names, err := s.look()
	if len(names) == 0 || err != nil {
		return "", false, err
	}
	tree, err = s.treeWith(ctx, names)
	return tree, true, err
}

func (s *Slot) treeWith(ctx context.Context, touched []string) (string, error) {
	replaced := s.replacedFolders()
	var edited []string
	for _, name := range touched {
		entry, own := s.mounts[0].files.Find(name)
		info, err := os.Lstat(filepath.Join(s.Dir, name))
		holdsIt := func(dir string) bool { return strings.HasPrefix(name, dir) }
		isGone := err != nil || slices.ContainsFunc(replaced, holdsIt)
		switch {
		case isGone:
			return "", &NotEditError{name, "deleted"}
		case !own:
			return "", &NotEditError{name, "changed a submodule's file,"}
		case entry.IsFile() != info.Mode().IsRegular():
			return "", &NotEditError{name, "changed the type of"}
		case entry.IsFile():
			edited = append(edited, name)
		}
	}
	tree, err := s.mounts[0].checkout.TreeWith(ctx, edited)
	if tree == s.plan.Tree {
		return "", err
	}
	return tree, err
}

// NotIgnored lists the files at or below some untracked paths that git would offer to add.
func (s *Slot) NotIgnored(ctx context.Context, untracked []string) ([]string, error) {
	if len(untracked) == 0 {
		return nil, nil
	}
	files, err := s.mounts[0].checkout.Untracked(ctx)
	return slices.DeleteFunc(files, func(file string) bool {
		holdsIt := func(top string) bool { return file == top || strings.HasPrefix(file, top+"/") }
		return !slices.ContainsFunc(untracked, holdsIt)
	}), err
}

// MoveHead puts a commit at the HEAD that commands see, or none for "". The index stays as it is.
func (s *Slot) MoveHead(commit string) error {
	head := cmp.Or(commit, "ref: refs/heads/preflight-unborn")
	return textfile.WriteAtomic(filepath.Join(s.Dir, ".git", "HEAD"), 0o644, []byte(head+"\n"))
}
