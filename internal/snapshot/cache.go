package snapshot

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/preflight/preflight/internal/cachedir"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/store"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/preflight"
)

const lockSuffix = ".lock"

// maxSlots bounds the runs that one repository has at once.
const maxSlots = 64

// maxRootLength leaves a project some 40 of the 104 bytes that the path of a socket may have.
const maxRootLength = 44

// lastingTemp is the shared folder that is not emptied at boot. Tests change it.
var lastingTemp = "/var/tmp"

// place is a folder that may hold slots: root, or the folder sub in it.
type place struct {
	root, sub string
	// retired is set if it only has slots to free, and temporary if it does not last.
	retired, temporary bool
}

// places lists the folders for slots, best first.
func places(env proc.Env) []place {
	roots := cachedir.Roots(env)
	caches, temp := roots[:len(roots)-1], roots[len(roots)-1]
	var found []place
	if env.Get(cachedir.Variable) == "" {
		found = defaultPlaces(caches)
	}
	// Without the variable, this is where the first release kept them.
	for _, root := range caches {
		found = append(found, place{root: root, sub: "snapshots", retired: env.Get(cachedir.Variable) == ""})
	}
	return append(found, place{root: temp, sub: "snapshots", temporary: true})
}

// defaultPlaces prefers the user's own folders, above which no other user can put a file.
func defaultPlaces(caches []string) []place {
	own := slices.Clone(caches)
	home, err := os.UserHomeDir()
	if err == nil && filepath.IsAbs(home) && fsutil.Exists(home) {
		own = append(own, filepath.Join(home, "preflight-cache"))
	}
	var good, poor []place
	for _, root := range own {
		if isPlain(fsutil.Real(root)) && !holdsProject(filepath.Dir(root)) {
			good = append(good, place{root: root})
		} else {
			poor = append(poor, place{root: root})
		}
	}
	if runtime.GOOS != "windows" && fsutil.Exists(lastingTemp) {
		good = append(good, place{root: cachedir.In(lastingTemp), retired: holdsProject(lastingTemp)})
	}
	return append(good, poor...)
}

// isPlain reports whether a path is short and has no dot folder, below which Express and many globs see nothing.
func isPlain(path string) bool {
	return len(path) <= maxRootLength && !strings.Contains(filepath.ToSlash(path), "/.")
}

// holdsProject reports whether a folder has a file that tools look for above their project.
func holdsProject(dir string) bool {
	const names = ".git package.json node_modules pnpm-workspace.yaml " +
		"go.work go.mod Cargo.toml pyproject.toml conftest.py"
	exists := func(name string) bool { return fsutil.Exists(filepath.Join(dir, name)) }
	return slices.ContainsFunc(strings.Fields(names), exists)
}

// Acquire locks a free slot. It never waits for another run, so a command that
// calls preflight itself cannot deadlock.
func Acquire(repo *git.Repo) (*Slot, error) {
	var errs []error
	for _, p := range places(repo.Env) {
		if p.retired {
			continue
		}
		slot, err := acquireIn(p, repo)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		if p.temporary && len(errs) > 0 {
			slot.Fallback = errs[0]
		}
		return slot, nil
	}
	return nil, &preflight.Error{
		Message: "there is no place for a snapshot: " + errs[0].Error(),
		Hint:    "set " + cachedir.Variable + " to a writable folder of your own, outside the repository",
	}
}

func acquireIn(p place, repo *git.Repo) (*Slot, error) {
	snapshots, err := cachedir.Make(repo.Env, p.root, p.sub, repo.Root)
	if err != nil {
		return nil, err
	}
	name := fsutil.NewDigest(fsutil.Real(repo.CommonDir)).String()[:12]
	for n := range maxSlots {
		dir := filepath.Join(snapshots, fmt.Sprintf("%s-%d", name, n))
		lock, err := lockSlot(dir)
		if err != nil {
			return nil, err
		}
		if lock == nil {
			continue
		}
		// A second lock, beside the evidence, holds even if the whole cache folder is deleted.
		pathLock, err := store.For(repo).TryLock(dir)
		if pathLock == nil && err == nil {
			lock.Release()
			continue
		}
		// Each new slot makes room, since a clone may not live to see a daily pruning.
		if !fsutil.Exists(dir) {
			Upkeep(repo.Env)
		}
		return openSlot(repo, dir, lock, pathLock)
	}
	return nil, fmt.Errorf("all %d snapshots of this repository are in use", maxSlots)
}

// Upkeep keeps the cache folders within their bounds. A failure is no verdict, and preflight prune reports it.
func Upkeep(env proc.Env) {
	limits := upkeepLimits()
	_, _ = Prune(env, limits)
	store.PruneAbandoned(env, limits.Before)
}

func upkeepLimits() Pruning {
	return Pruning{Before: time.Now().Add(-MaxAge), Size: MaxSize, Quick: true}
}

// lockSlot returns nil if another run has the slot. The lock lies beside the
// slot, so that deleting the slot does not let a second run in.
func lockSlot(dir string) (*textfile.Lock, error) {
	path := dir + lockSuffix
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		_ = fsutil.RemoveAll(path)
	}
	return textfile.TryLock(path)
}

// checkIntact fails once the slot or the whole cache folder has been deleted. No result since then is of the plan.
func (s *Slot) checkIntact() error {
	if s.isIntact() {
		return nil
	}
	const hint = "nothing was decided; run it again"
	return &preflight.Error{Message: "the snapshot was deleted while it was in use", Hint: hint}
}

func (s *Slot) isIntact() bool { return s.lock.Intact() && fsutil.Exists(s.controlDir()) }
