package hook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/preflight"
)

// keptSuffix names the hook that was there before ours.
const keptSuffix = ".before-preflight"

// Folder is where git looks for a repository's hooks.
type Folder struct {
	Dir string
	// Shared is set for a folder that other repositories use too.
	Shared bool
	// InWorkingTree is set for a folder whose files git would track.
	InWorkingTree bool
	repo          *git.Repo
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
	_, inRoot := fsutil.Within(repo.Root, f.Dir)
	setting, _ := settings.Find("core.hookspath")
	chosenHere := setting.Scope == "local" || setting.Scope == "worktree"
	for _, other := range settings {
		if other.Key == setting.Key && other.Value == setting.Value && (other.Scope == "global" || other.Scope == "system") {
			chosenHere = false
		}
	}
	f.InWorkingTree, f.Shared = inRoot && !inGitDir, !inGitDir && !inRoot && !chosenHere
	return f, nil
}

// Path is the file of one hook.
func (f *Folder) Path(name Name) string { return filepath.Join(f.Dir, string(name)) }

// Kept is the file of the hook that was there before ours, or "" if there was none.
func (f *Folder) Kept(name Name) string {
	if kept := f.Path(name) + keptSuffix; fsutil.Exists(kept) {
		return kept
	}
	return ""
}

// Start returns the start of a hook's file; nothing if there is none.
func (f *Folder) Start(name Name) []byte { return startOf(f.Path(name)) }

func startOf(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, 64<<10))
	return start
}

// Installed reports whether a hook is the one that we write.
func (f *Folder) Installed(name Name) bool {
	_, rest, _ := bytes.Cut(f.Start(name), []byte("\n"))
	return bytes.HasPrefix(rest, []byte(signature))
}

// Runnable reports whether git would run the file.
func Runnable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && (info.Mode()&0o100 != 0 || runtime.GOOS == "windows")
}

func (f *Folder) writable() error {
	hint := "give this repository its own with " + shell.Join("git", "config", "core.hooksPath", filepath.Join(f.repo.CommonDir, "hooks"))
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

// Install writes our hooks, and keeps those that were there. It reports whether anything changed.
func (f *Folder) Install(binary string) (changed bool, err error) {
	if err := f.writable(); err != nil {
		return false, err
	}
	for _, name := range Names() {
		if kept := f.Kept(name); kept != "" && !f.Installed(name) && fsutil.Exists(f.Path(name)) && !sameContent(kept, f.Path(name)) {
			return false, &preflight.Error{
				Message: fmt.Sprintf("another %s hook has replaced preflight's, and %s is still kept from before", name, kept),
				Hint:    "merge the two into " + f.Path(name) + ", delete the kept one, and run preflight install again",
			}
		}
	}
	if err := os.MkdirAll(f.Dir, 0o755); err != nil {
		return false, err
	}
	path := f.repo.Env.Get("PATH")
	if f.InWorkingTree {
		path = ""
	}
	for _, name := range Names() {
		file, text := f.Path(name), script(name, binary, path)
		if bytes.Equal(f.Start(name), text) && Runnable(file) {
			continue
		}
		moved := !f.Installed(name) && fsutil.Exists(file)
		if moved {
			if err := os.Rename(file, file+keptSuffix); err != nil {
				return changed, err
			}
		}
		if err := fsutil.WriteAtomic(file, 0o755, text); err != nil {
			if moved {
				err = errors.Join(err, os.Rename(file+keptSuffix, file))
			}
			return changed, err
		}
		changed = true
	}
	return changed, nil
}

func sameContent(a, b string) bool {
	sumA, errA := fsutil.FileSHA256(a, io.Discard)
	sumB, errB := fsutil.FileSHA256(b, io.Discard)
	return errA == nil && errB == nil && sumA == sumB
}

// Uninstall removes our hooks and puts back those that were kept. It leaves any other alone.
func (f *Folder) Uninstall() (removed, restored []Name, err error) {
	for _, name := range Names() {
		ours, kept := f.Installed(name), f.Kept(name)
		if !ours && (kept == "" || fsutil.Exists(f.Path(name))) {
			continue
		}
		if err := f.writable(); err != nil {
			return removed, restored, err
		}
		if kept != "" {
			err, restored = os.Rename(kept, f.Path(name)), append(restored, name)
		} else {
			err = os.Remove(f.Path(name))
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return removed, restored, err
		}
		removed = append(removed, name)
	}
	return removed, restored, nil
}
