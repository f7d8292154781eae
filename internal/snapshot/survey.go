package snapshot

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sync/errgroup"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/fsutil"
)

// survey sorts what is untracked in the slot. It stands in for git clean,
// which leaves behind sockets, pipes and a .git inside a tracked folder.
type survey struct {
	slot *Slot
	root fsutil.Folder
	keep config.Globs
	// stamps, if set, takes the stamp of each tracked file that has a known one; any other is a stray.
	stamps []stamp
	// checkLater leaves the files of a stamped folder unchecked.
	checkLater bool
	// start is when the survey began. A folder that last changed before it can be stamped.
	start moment

	walkers errgroup.Group
	mu      sync.Mutex
	// Each entry of these is the top of what it names.
	strays, kept []string
	// tidy stamps the folders that hold only what is tracked, so that they need not be read again.
	tidy []stamp
}

func (v *survey) run() (err error) {
	if v.root, err = fsutil.OpenFolder(v.slot.Dir); err != nil {
		return err
	}
	defer v.root.Close()
	if v.start, err = v.slot.probe(); err != nil {
		return err
	}
	v.walkers.SetLimit(runtime.GOMAXPROCS(0))
	v.walkers.Go(func() error { return v.walk("", 0) })
	err = v.walkers.Wait()
	slices.Sort(v.strays)
	slices.Sort(v.kept)
	return err
}

// child is a name that the tree has in a folder. That of a folder ends in a slash.
type child struct {
	name string
	// at is where it starts in the list of files.
	at int
}

// children lists what the tree has in the folder that starts at some place in the list of files.
func (s *Slot) children(dir string, at int) (found []child) {
	for at < len(s.files) && strings.HasPrefix(s.files[at].Path, dir) {
		file := &s.files[at]
		name, size := file.Path[len(dir):], 1
		switch slash := strings.IndexByte(name, '/'); {
		case slash >= 0:
			size, _ = s.files[at:].Search(dir + name[:slash] + "0") // the character after the slash
			found = append(found, child{name[:slash+1], at})
		case !file.IsSubmodule():
			found = append(found, child{name, at})
		case !s.files.HasDir(file.Path):
			found = append(found, child{name + "/", len(s.files)})
		}
		at += size
	}
	return found
}

// walk descends only into real folders, so it never follows a symlink. The folder is "" or ends in a slash.
func (v *survey) walk(dir string, start int) error {
	children := v.slot.children(dir, start)
	present, err := v.sortOut(dir, children)
	for i := 0; i < len(children) && err == nil; i++ {
		switch name, at := children[i].name, children[i].at; {
		case present != nil && !present[name]:
		case strings.HasSuffix(name, "/"):
			if walk := func() error { return v.walk(dir+name, at) }; !v.walkers.TryGo(walk) {
				err = walk()
			}
		case v.checkLater && present == nil:
			v.stamps[at] = unchecked
		case v.stamps != nil:
			if now := stampOf(v.root, v.slot.files[at]); v.slot.known.has(now) {
				v.stamps[at] = now
			} else {
				v.add([]string{dir + name})
			}
		}
	}
	return err
}

// sortOut deals with what a folder holds besides the tree's names, and says which of those it has; nil for all.
func (v *survey) sortOut(dir string, children []child) (present map[string]bool, err error) {
	stat, isTidy := v.root.Stamp(dir + ".")
	tidy := newStamp(stat).with(dir)
	for _, child := range children {
		tidy = tidy.with(child.name)
		if !strings.HasSuffix(child.name, "/") {
			tidy = tidy.withContent(v.slot.files[child.at])
		}
	}
	isTidy = isTidy && v.start.dated && stat.Changed < v.start.now
	if !isTidy || !v.slot.known.has(tidy) {
		// git keeps no folder's mode, so one that a command changed would stay.
		if v.stamps != nil && runtime.GOOS != "windows" && fs.FileMode(stat.Mode).Perm() != v.start.folderMode {
			_ = os.Chmod(filepath.Join(v.slot.Dir, dir), v.start.folderMode)
		}
		var isExact bool
		present, isExact, err = v.read(dir, children)
		isTidy = isTidy && isExact
	}
	if isTidy && err == nil {
		v.mu.Lock()
		defer v.mu.Unlock()
		v.tidy = append(v.tidy, tidy)
	}
	return present, err
}

// read lists a folder. It reports which of the tree's names are there, and whether all are and nothing else is.
func (v *survey) read(dir string, children []child) (present map[string]bool, isExact bool, err error) {
	present = make(map[string]bool, len(children))
	for _, child := range children {
		present[child.name] = false
	}
	entries, err := os.ReadDir(filepath.Join(v.slot.Dir, dir))
	isExact = len(entries) == len(children)
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() {
			name += "/"
		}
		if _, wanted := present[name]; wanted && entry.Type()&^(fs.ModeDir|fs.ModeSymlink) == 0 {
			present[name] = true
		} else {
			isExact, err = false, errors.Join(err, v.untracked(dir+entry.Name(), entry))
		}
	}
	return present, isExact, err
}

func (v *survey) untracked(name string, entry os.DirEntry) error {
	switch _, inTheWay := v.slot.files.Find(name); {
	case inTheWay || v.slot.files.HasDir(name):
	case entry.Name() == ".git" && v.slot.isMount(path.Dir(name)): // checking out sees to it
		return nil
	case v.keeps(name, entry) && (!entry.IsDir() || !hasExceptions(v.keep, name)):
		v.add(nil, name)
		return nil
	case entry.IsDir() && (v.keeps(name, entry) || leadsToKept(v.keep, name)):
		inner := &survey{slot: v.slot, root: v.root, keep: v.keep}
		if err := inner.walk(name+"/", len(v.slot.files)); err != nil || len(inner.kept) > 0 {
			v.add(inner.strays, inner.kept...)
			return err
		}
	}
	v.add([]string{name})
	return nil
}

func (v *survey) add(strays []string, kept ...string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.strays, v.kept = append(v.strays, strays...), append(v.kept, kept...)
}

func (v *survey) keeps(name string, entry os.DirEntry) bool {
	if entry.Name() == ".git" || !v.keep.Match(name) {
		return false
	}
	// A junction on Windows is irregular.
	if entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) == 0 {
		return true
	}
	link := filepath.Join(v.slot.Dir, name)
	_, err := os.Stat(link)
	_, inside := fsutil.Within(v.slot.Dir, fsutil.Real(link))
	return err == nil && inside
}

// leadsToKept does not look through ** into an untracked folder: a deleted
// package must not live on for the sake of a cache inside it.
func leadsToKept(keep config.Globs, dir string) bool {
	depth := strings.Count(dir, "/") + 1
	return slices.ContainsFunc(keep, func(glob string) bool {
		parts := strings.Split(glob, "/")
		return len(parts) > depth && !slices.Contains(parts[:depth], "**") &&
			doublestar.MatchUnvalidated(strings.Join(parts[:depth], "/"), dir)
	})
}

// hasExceptions reports whether a negated glob may match something below a folder.
func hasExceptions(keep config.Globs, dir string) bool {
	_, excluded := keep.Split()
	crossesFolders := func(glob string) bool {
		start, _, crosses := strings.Cut(glob, "**")
		return crosses && config.Globs{start + "**"}.Match(dir)
	}
	return leadsToKept(excluded, dir) || slices.ContainsFunc(excluded, crossesFolders)
}
