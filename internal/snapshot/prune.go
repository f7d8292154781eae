package snapshot

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/preflight/preflight/internal/cachedir"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/textfile"
)

// The bounds that the snapshots of all repositories keep by themselves.
const (
	MaxAge  = 30 * 24 * time.Hour
	MaxSize = 20 << 30
)

// Pruning says which snapshots go. Those in use never do, and those of
// repositories that are gone always do.
type Pruning struct {
	// Before is the time of last use before which a snapshot goes.
	Before time.Time
	// Size is what all may take together. The most recently used one stays whatever its size.
	Size int64
	// Repository is the common dir of a repository whose snapshots all go.
	Repository string
	// Quick trusts a size that was measured in the last week, since a hook may be waiting.
	Quick bool
}

// Pruned counts what was removed and what is left.
type Pruned struct {
	Removed, Kept int
	Freed, Size   int64
}

type usage struct {
	home string
	last time.Time
	// retired is set if no run will take it again.
	retired bool
}

// usageOf takes the folder of a slot, or of a saved output.
func usageOf(home string) usage {
	u := usage{home: home}
	if info, err := os.Stat(filepath.Join(home, stateFile)); err == nil {
		u.last = info.ModTime()
	}
	return u
}

func latestFirst(a, b usage) int { return b.last.Compare(a.last) }

// Prune removes snapshots, least recently used first. The saved outputs of set-ups get the room that is left.
func Prune(env proc.Env, limits Pruning) (Pruned, error) { return prune(env, limits, "") }

// prune counts the slot at own, which the caller has locked, and may remove its saved outputs.
func prune(env proc.Env, limits Pruning, own string) (Pruned, error) {
	var pruned Pruned
	var errs []error
	var saved []usage
	for _, slot := range slotsByUse(env) {
		if own != "" && slot.home == fsutil.Real(own) {
			pruned.Kept, pruned.Size = pruned.Kept+1, pruned.Size+slot.size(limits.Quick)
			saved = append(saved, savedIn(slot.home)...)
			continue
		}
		lock, err := lockSlot(slot.home)
		if lock == nil {
			errs = append(errs, err)
			pruned.Kept++
			continue
		}
		size, repository := slot.size(limits.Quick), readState(slot.home).Repository
		_, statErr := os.Stat(repository)
		useless := slot.retired || errors.Is(statErr, fs.ErrNotExist)
		tooMuch := pruned.Size > 0 && pruned.Size+size > limits.Size
		if useless || tooMuch || repository == limits.Repository || slot.last.Before(limits.Before) {
			if fsutil.Exists(slot.home) {
				pruned.Removed, pruned.Freed = pruned.Removed+1, pruned.Freed+size
			}
			for _, output := range savedIn(slot.home) {
				pruned.Freed += output.size(true)
			}
			errs = append(errs, fsutil.RemoveAll(slot.home))
			_ = os.Remove(slot.home + lockSuffix)
		} else {
			pruned.Kept, pruned.Size = pruned.Kept+1, pruned.Size+size
			saved = append(saved, savedIn(slot.home)...)
		}
		lock.Release()
	}
	slices.SortFunc(saved, latestFirst)
	for _, output := range saved {
		errs = append(errs, pruned.fit(output, limits, own))
	}
	return pruned, errors.Join(errs...)
}

// fit counts a saved output, or removes it if it is too old or too large, and its slot is not another run's.
func (p *Pruned) fit(output usage, limits Pruning, own string) error {
	size := output.size(true) // it does not change
	if p.Size+size <= limits.Size && !output.last.Before(limits.Before) {
		p.Size += size
		return nil
	}
	if slot := filepath.Dir(filepath.Dir(output.home)); own == "" || slot != fsutil.Real(own) {
		lock, err := lockSlot(slot)
		if lock == nil {
			return err
		}
		defer lock.Release()
	}
	p.Freed += size
	return fsutil.RemoveAll(output.home)
}

func slotsByUse(env proc.Env) []usage {
	// Only what we named is ours, whatever folder the user pointed us to.
	ours := regexp.MustCompile(`^[0-9a-f]{12}-\d+\.lock$`)
	var slots []usage
	seen := map[string]bool{}
	for _, p := range places(env) {
		dir := filepath.Join(fsutil.Real(p.root), p.sub)
		if seen[dir] || !cachedir.Private(p.root, p.sub) {
			continue
		}
		seen[dir] = true
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if !ours.MatchString(entry.Name()) {
				continue
			}
			slot := usageOf(filepath.Join(dir, strings.TrimSuffix(entry.Name(), lockSuffix)))
			slot.retired = p.retired
			slots = append(slots, slot)
		}
	}
	slices.SortFunc(slots, latestFirst)
	return slots
}

// size leaves out the saved outputs.
func (u usage) size(quick bool) int64 {
	const trusted = 7 * 24 * time.Hour
	memo := filepath.Join(u.home, "size")
	if info, err := os.Lstat(memo); quick && err == nil && u.last.Sub(info.ModTime()) < trusted {
		text, _ := os.ReadFile(memo)
		if size, err := strconv.ParseInt(string(text), 10, 64); err == nil {
			return size
		}
	}
	size := diskUsage(u.home)
	if fsutil.Private(u.home) {
		_ = textfile.WriteAtomic(memo, 0o600, strconv.AppendInt(nil, size, 10))
	}
	return size
}

func diskUsage(dir string) int64 {
	var size int64
	saved := filepath.Join(dir, savedFolder)
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if path == saved && entry.IsDir() {
			return fs.SkipDir
		}
		if err == nil {
			if info, err := entry.Info(); err == nil {
				size += fsutil.DiskUsage(info.Size())
			}
		}
		return nil
	})
	return size
}
