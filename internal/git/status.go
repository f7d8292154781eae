package git

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/fsutil"
)

// FileStatus is one line of git status, with git's two letters.
type FileStatus struct {
	Path string
	// Index compares the index with HEAD, and Disk the file with the index.
	Index, Disk byte
}

// Untracked reports whether the file is neither in the index nor ignored.
func (s FileStatus) Untracked() bool { return s.Disk == '?' }

// Status lists every file that differs among HEAD, the index in force and the disk. It leaves out what
// nobody would commit here: other worktrees, the untracked files of submodules, and the rest of a home folder.
func (r *Repo) Status(ctx context.Context) ([]FileStatus, error) {
	untracked := "--untracked-files=all"
	if r.TracksHome() {
		untracked = "--untracked-files=no"
	}
	git := r.git.withIndex(r.index)
	git.env = git.env.Without("GIT_NO_REPLACE_OBJECTS") // HEAD as the user's own git status sees it
	// Its many threads would hold up the work on the snapshot, which takes longer.
	git.yield = true
	// It writes no index, so it fires no hook.
	out, err := git.
		withConfig("diff.ignoreSubmodules=untracked", "status.showUntrackedFiles=normal").
		output(ctx, "status", "--porcelain=v1", "-z", untracked, "--no-renames", "--no-branch")
	if err != nil {
		return nil, err
	}
	var files []FileStatus
	for _, record := range records(out) {
		if len(record) < 4 || record[2] != ' ' {
			return nil, malformed("status", record)
		}
		path, isRepository := strings.CutSuffix(record[3:], "/")
		if !isRepository || !slices.Contains(r.Worktrees(), filepath.Join(r.Root, path)) {
			files = append(files, FileStatus{path, record[0], record[1]})
		}
	}
	return files, nil
}

// TracksHome reports whether the working tree is the user's home folder, of which the repository
// holds a few files. A checkout that is also HOME, as in a container, has its own .git and shows untracked files.
func (r *Repo) TracksHome() bool {
	home := r.Env.Get("HOME")
	if home == "" || fsutil.Real(home) != r.Root {
		return false
	}
	settings, _ := r.Settings()
	shown := strings.ToLower(settings.Get("status.showuntrackedfiles"))
	hidden := slices.Contains([]string{"no", "false", "off", "0"}, shown)
	return hidden || !fsutil.Exists(filepath.Join(r.Root, ".git"))
}

// Ignored reports whether git ignores a path of the working tree.
func (r *Repo) Ignored(ctx context.Context, path string) bool {
	return r.git.withInput("./"+path+"\x00").run(ctx, "check-ignore", "-z", "--stdin", "--no-index") == nil
}
