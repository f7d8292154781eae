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
	path string
	repo *git.Repo
	git.Revision
	files    git.Files
	control  string
	checkout *git.Checkout
	// patch, if set, leads from what the last run left to the revision.
	patch *git.Patch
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
	err := s.mount(ctx, mount{repo: s.repo, Revision: s.plan.Revision})
	if len(s.mounts) > 1 {
		slices.SortFunc(s.files, func(a, b git.Entry) int { return strings.Compare(a.Path, b.Path) })
	}
	return err
}

func (s *Slot) mount(ctx context.Context, m mount) error {
	m.control = filepath.Join(s.controlDir(), fsutil.NewDigest(m.path).String()[:12])
	m.checkout = m.repo.Checkout(m.control, filepath.Join(s.Dir, m.path))
	err := s.list(ctx, &m)
	s.mounts = append(s.mounts, m)
	if err == nil {
		err = m.repo.FetchMissing(ctx, m.Tree)
	}
	if err != nil {
		return err
	}
	if m.path == "" && !slices.ContainsFunc(m.files, git.Entry.IsSubmodule) {
		s.files = m.files
		return nil
	}
	for _, file := range m.files {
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
	repo, err := parent.repo.Submodule(ctx, parent.Tree, inner)
	if err != nil {
		return err
	}
	if repo == nil {
		s.Absent = append(s.Absent, entry.Path)
		return nil
	}
	return s.mount(ctx, mount{path: entry.Path, repo: repo, Revision: git.Revision{Tree: entry.ID, Commit: entry.ID}})
}

// list finds a mount's files, from what the last run left if that can be trusted.
func (s *Slot) list(ctx context.Context, m *mount) (err error) {
	if from := s.state.Trees[m.path]; s.known.has(m.indexStamp(from)) {
		// It fails if git has pruned the old tree.
		m.patch, err = s.patchFrom(ctx, m, from)
		if err == nil {
			m.files = m.patch.Files
			return nil
		}
	}
	m.files, err = m.repo.Files(ctx, m.Tree)
	if err != nil && m.path != "" {
		return &preflight.Error{
			Message: fmt.Sprintf("the submodule %s lacks the recorded commit %s", m.path, git.Short(m.Commit)),
			Hint:    "run " + shell.Join("git", "-C", m.path, "fetch"),
		}
	}
	return err
}

func (s *Slot) patchFrom(ctx context.Context, m *mount, tree string) (*git.Patch, error) {
	diff := s.plan.Diff
	if diff == nil || m.path != "" {
		diff = func(ctx context.Context, from string) ([]git.Change, error) { return m.repo.Diff(ctx, from, m.Tree) }
	}
	changes, err := diff(ctx, tree)
	if err != nil {
		return nil, err
	}
	return m.checkout.Patch(changes)
}

func (s *Slot) isMount(dir string) bool {
	return slices.ContainsFunc(s.mounts, func(m mount) bool { return path.Clean(m.path) == dir })
}

func (s *Slot) dropPatches() {
	for i := range s.mounts {
		s.mounts[i].patch = nil
	}
}

// checkOut writes the tracked files, and a fresh .git for each repository, and stamps
// the files. A patch is tried once: if it fails or leaves a file missing, git looks at them all.
func (s *Slot) checkOut(ctx context.Context) (err error) {
	s.state.Trees, s.stamped = map[string]string{}, false
	patched := false
	for i := 0; i < len(s.mounts) && err == nil; i++ {
		m := &s.mounts[i]
		if m.patch == nil {
			clear(s.stamps)
		}
		patched = patched || m.patch != nil
		s.state.Trees[m.path] = m.Tree
		err = s.update(ctx, m)
	}
	s.dropPatches()
	if err == nil {
		s.takeStamps(s.stamps)
	}
	if patched && ctx.Err() == nil && (err != nil || slices.Contains(s.stamps, 0)) {
		return s.checkOut(ctx)
	}
	return err
}

func (s *Slot) update(ctx context.Context, m *mount) error {
	dir := filepath.Join(s.Dir, m.path)
	if fsutil.Real(dir) != dir {
		return fmt.Errorf("%s has been replaced by a symlink", dir)
	}
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	head, err := m.checkout.Update(ctx, m.Revision, m.patch)
	if m.path == "" {
		s.Commit = head
	}
	return err
}
