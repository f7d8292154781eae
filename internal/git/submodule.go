package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	gitconfig "github.com/go-git/go-git/v5/plumbing/format/config"

	"github.com/preflight/preflight/internal/fsutil"
)

// Submodule opens the local repository of the submodule at a path of a tree or
// commit. It returns nil if the user never initialised it.
func (r *Repo) Submodule(ctx context.Context, tree, path string) (*Repo, error) {
	var places []string
	if r.Root != "" {
		places = append(places, filepath.Join(r.Root, path, ".git"))
	}
	modules, err := r.gitFile(tree, ".gitmodules")
	if err != nil {
		return nil, err
	}
	if name := submoduleName(modules, path); filepath.IsLocal(name) {
		places = append(places, filepath.Join(r.GitDir, "modules", name), filepath.Join(r.CommonDir, "modules", name))
	}
	for _, place := range places {
		if _, err := os.Stat(place); err == nil {
			// Naming a work tree overrides a core.worktree that may be gone.
			dir := filepath.Dir(place)
			return Open(ctx, dir, Detach(r.Env).With("GIT_DIR", place).With("GIT_WORK_TREE", dir))
		}
	}
	return nil, nil
}

// addSubmoduleEdits points an index at a stand-in commit for each submodule whose files differ from its HEAD.
func (r *Repo) addSubmoduleEdits(ctx context.Context, git runner, scratch string) error {
	if !fsutil.Exists(filepath.Join(r.Root, ".gitmodules")) {
		return nil
	}
	out, err := git.output(ctx, "ls-files", "-z", "--stage")
	if err != nil {
		return err
	}
	var edited Files
	for _, record := range records(out) {
		_, path, _ := strings.Cut(record, "\t")
		if !strings.HasPrefix(record, "160000 ") || !fsutil.Exists(filepath.Join(r.Root, path, ".git")) {
			continue
		}
		id, err := r.editedSubmodule(ctx, path, scratch)
		if err != nil {
			return err
		}
		if id != "" {
			edited = append(edited, Entry{Path: path, Mode: filemode.Submodule, ID: id})
		}
	}
	if len(edited) == 0 {
		return nil
	}
	return git.addEntries(ctx, edited)
}

// editedSubmodule stores a submodule's files on disk as a commit that no ref names. It returns "" if HEAD has them.
func (r *Repo) editedSubmodule(ctx context.Context, path, scratch string) (string, error) {
	inner, err := Open(ctx, filepath.Join(r.Root, path), Detach(r.Env))
	if err != nil {
		return "", err
	}
	defer inner.Close()
	head, err := inner.Commit("HEAD")
	if err != nil {
		return "", err
	}
	tree, err := inner.WorkingTree(ctx, scratch)
	if err != nil || tree == head.Tree {
		return "", err
	}
	text, err := inner.placeholderText(Revision{Tree: tree, Parents: []string{head.ID}})
	if err != nil {
		return "", err
	}
	return inner.writer().withInput(string(text)).line(ctx, "hash-object", "-w", "-t", "commit", "--stdin")
}

func submoduleName(gitmodules, path string) string {
	modules := gitconfig.New()
	// A file that cannot be read names no submodule; the path is still tried.
	_ = gitconfig.NewDecoder(strings.NewReader(gitmodules)).Decode(modules)
	for _, module := range modules.Section("submodule").Subsections {
		if module.Option("path") == path {
			return module.Name
		}
	}
	return ""
}
