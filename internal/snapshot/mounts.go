package snapshot

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/preflight"
)

// mount is a repository checked out in the slot: the user's, or a submodule.
type mount struct {
	path         string
	repo         *git.Repo
	tree, commit string
	parents      []string
	checkout     *git.Checkout
}

func (s *Slot) closeMounts() {
	for _, m := range s.mounts {
		if m.repo != s.repo {
			m.repo.Close()
		}
	}
	s.mounts = nil
}

func (s *Slot) mountAll(ctx context.Context) error {
	s.closeMounts()
	s.files, s.Absent = nil, nil
	err := s.mount(ctx, mount{repo: s.repo, tree: s.plan.Tree, commit: s.plan.Commit, parents: s.plan.Parents}, s.plan.Files)
	if len(s.mounts) > 1 {
		slices.SortFunc(s.files, func(a, b git.Entry) int { return strings.Compare(a.Path, b.Path) })
	}
	return err
}

func (s *Slot) mount(ctx context.Context, m mount, files git.Files) error {
	control := filepath.Join(s.controlDir(), fsutil.NewDigest(m.path).String()[:12])
	m.checkout = m.repo.Checkout(control, filepath.Join(s.Dir, m.path))
	s.mounts = append(s.mounts, m)
	if err := m.repo.FetchMissing(ctx, m.tree); err != nil {
		return err
	}
	for _, file := range files {
		inner := file.Path
		if m.path != "" {
			file.Path = path.Join(m.path, inner)
		}
		s.files = append(s.files, file)
		if file.IsSubmodule() {
			if err := s.mountSubmodule(ctx, m, inner, file); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Slot) mountSubmodule(ctx context.Context, parent mount, inner string, entry git.Entry) error {
	if !filepath.IsLocal(inner) {
		return fmt.Errorf("the submodule %s lies outside the tree", entry.Path)
	}
	repo, err := parent.repo.Submodule(ctx, parent.tree, inner)
	if err != nil {
		return err
	}
	if repo == nil {
		s.Absent = append(s.Absent, entry.Path)
		return nil
	}
	files, err := repo.Files(ctx, entry.ID)
	if err != nil {
		repo.Close()
		return &preflight.Error{
			Message: fmt.Sprintf("the submodule %s lacks the recorded commit %s", entry.Path, git.Short(entry.ID)),
			Hint:    "run " + shell.Join("git", "-C", entry.Path, "fetch"),
		}
	}
	return s.mount(ctx, mount{path: entry.Path, repo: repo, tree: entry.ID, commit: entry.ID}, files)
}

// checkOut writes the tracked files, and a fresh .git for each repository.
func (s *Slot) checkOut(ctx context.Context) error {
	for _, m := range s.mounts {
		dir := filepath.Join(s.Dir, m.path)
		if fsutil.Real(dir) != dir {
			return fmt.Errorf("%s has been replaced by a symlink", dir)
		}
		if err := os.MkdirAll(dir, 0o750); err != nil {
			return err
		}
		if err := fsutil.RemoveAll(filepath.Join(dir, ".git")); err != nil {
			return err
		}
		if err := m.checkout.Update(ctx, m.tree); err != nil {
			return err
		}
		head, err := m.checkout.Publish(ctx, m.commit, m.tree, m.parents)
		if err != nil {
			return err
		}
		if m.path == "" {
			s.Commit = head
		}
	}
	return nil
}
