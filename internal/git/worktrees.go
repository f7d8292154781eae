package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/fsutil"
)

// Worktrees lists the roots of the repository's working trees, without symlinks. A nested
// one comes before the one around it. It reads git's files, since a process would slow each hook.
func (r *Repo) Worktrees() []string {
	roots := []string{r.Root}
	if filepath.Base(r.CommonDir) == ".git" {
		roots = append(roots, fsutil.Real(filepath.Dir(r.CommonDir)))
	}
	linked := filepath.Join(r.CommonDir, "worktrees")
	entries, _ := os.ReadDir(linked)
	for _, entry := range entries {
		// It names the .git file of the worktree, by a path that may be relative.
		text, err := os.ReadFile(filepath.Join(linked, entry.Name(), "gitdir"))
		if err != nil {
			continue
		}
		dotGit := filepath.FromSlash(strings.TrimRight(string(text), "\r\n"))
		if !filepath.IsAbs(dotGit) {
			dotGit = filepath.Join(linked, entry.Name(), dotGit)
		}
		roots = append(roots, fsutil.Real(filepath.Dir(dotGit)))
	}
	slices.Sort(roots)
	slices.Reverse(roots)
	return slices.DeleteFunc(slices.Compact(roots), func(root string) bool { return root == "" })
}

// ProjectRoots is [Repo.Worktrees] less any that holds the home folder.
// A repository of dotfiles has all the user's tools.
func (r *Repo) ProjectRoots() []string {
	home := fsutil.Real(r.Env.Get("HOME"))
	return slices.DeleteFunc(r.Worktrees(), func(root string) bool {
		_, holdsHome := fsutil.Within(root, home)
		return holdsHome
	})
}
