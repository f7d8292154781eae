package hooks

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/textfile"
)

const (
	// keptSuffix names the hook that was there before ours.
	keptSuffix = ".before-preflight"
	// legacySuffix names the hook that pre-commit and prek run ahead of their own.
	legacySuffix = ".legacy"
)

// Folder is where git looks for a repository's hooks.
type Folder struct {
	Dir string
	// Shared is set for a folder that other repositories use too.
	Shared bool
	// InWorkingTree is set for a folder whose files git would track.
	InWorkingTree bool
	// Relative is core.hooksPath, if that names another folder in each worktree.
	Relative string
	// Saved lists the copies of edited hooks that Install and Uninstall have made.
	Saved []Copy
	// AgentSettings lists the files from which the caller has removed coding agents' hooks, for Uninstall to report.
	AgentSettings []string
	repo          *git.Repo
	// ahead, if set, says whether the hooks that are written are to start runs in the background.
	ahead *bool
}

// OpenFolder finds the hooks folder, honouring core.hooksPath.
func OpenFolder(ctx context.Context, repo *git.Repo) (*Folder, error) {
	dir, err := repo.HooksDir(ctx)
	if err != nil {
		return nil, err
	}
	settings, err := repo.Settings()
	if err != nil {
		return nil, err
	}
	f := &Folder{Dir: fsutil.Real(dir), repo: repo}
	_, inGitDir := fsutil.Within(fsutil.Real(repo.CommonDir), f.Dir)
	f.InWorkingTree = inWorkingTree(repo, f.Dir)
	setting, _ := settings.Find("core.hookspath")
	if repo.Root != "" && filepath.IsLocal(setting.Value) && !strings.HasPrefix(setting.Value, "~") {
		f.Relative = setting.Value
	}
	chosenHere := setting.Scope == "local" || setting.Scope == "worktree"
	// A repository of dotfiles may hold the global folder itself.
	f.Shared = slices.ContainsFunc(settings, f.isGlobalFolder) || !inGitDir && !f.InWorkingTree && !chosenHere
	return f, nil
}

// WorktreeWarning says what a relative core.hooksPath means for other worktrees, if it is set.
func (f *Folder) WorktreeWarning() string {
	if f.Relative == "" {
		return ""
	}
	const effect = ", so git runs no hook in a worktree that lacks that folder"
	return "core.hooksPath is the relative path " + f.Relative + effect
}

// OwnFolder is the command that gives all worktrees one hooks folder, whatever is set elsewhere.
func (f *Folder) OwnFolder() string {
	return shell.Join("git", "config", "core.hooksPath", filepath.Join(f.repo.CommonDir, "hooks"))
}

// LeftByHusky reports whether core.hooksPath names husky's folder, although husky has not set that up here.
func (f *Folder) LeftByHusky() bool {
	inHusky := slices.Contains([]string{".husky", ".husky/_"}, path.Clean(f.Relative))
	helper := filepath.Join(f.repo.Root, ".husky", "_", "husky.sh")
	return inHusky && !fsutil.Exists(helper) && f.ExpectedManager() == nil
}

func (f *Folder) isGlobalFolder(setting git.Setting) bool {
	if setting.Key != "core.hookspath" || setting.Scope != "global" && setting.Scope != "system" {
		return false
	}
	dir := setting.Value
	if rest, inHome := strings.CutPrefix(dir, "~/"); inHome {
		dir = filepath.Join(f.repo.Env.Get("HOME"), rest)
	}
	return filepath.IsAbs(dir) && fsutil.Real(dir) == f.Dir
}

// inWorkingTree reports whether a folder is in this working tree or in the main one.
func inWorkingTree(repo *git.Repo, dir string) bool {
	common := fsutil.Real(repo.CommonDir)
	_, inGitDir := fsutil.Within(common, dir)
	_, inRoot := fsutil.Within(repo.Root, dir)
	_, inMain := fsutil.Within(filepath.Dir(common), dir)
	return !inGitDir && (inRoot || inMain && filepath.Base(common) == ".git")
}

// Path is the file in which our hook belongs. Where pre-commit or prek has the
// hook, that is the file which they run first, and which they would move ours to.
func (f *Folder) Path(name Name) string {
	if runsLegacy(f.Start(name)) {
		return filepath.Join(f.Dir, string(name)+legacySuffix)
	}
	return filepath.Join(f.Dir, string(name))
}

// Chained reports whether our hook is installed, and pre-commit or prek runs it.
func (f *Folder) Chained(name Name) bool { return runsLegacy(f.Start(name)) && f.Installed(name) }

// Kept is the file of the hook that was there before ours, or "" if there was none.
func (f *Folder) Kept(name Name) string {
	if kept := keptPath(f.Dir, name); fsutil.Exists(kept) {
		return kept
	}
	return ""
}

func keptPath(dir string, name Name) string { return filepath.Join(dir, string(name)+keptSuffix) }

// Start returns the start of the file that git runs for a hook; nothing if there is none.
func (f *Folder) Start(name Name) []byte { return startOf(filepath.Join(f.Dir, string(name))) }

func startOf(path string) []byte {
	start, _ := textfile.ReadStart(path, 64<<10)
	return start
}

// Installed reports whether a hook is the one that we write.
func (f *Folder) Installed(name Name) bool { return isScript(startOf(f.Path(name)), name) }

// Runnable reports whether git would run the file.
func Runnable(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	return info.Mode()&0o100 != 0 || runtime.GOOS == "windows"
}
