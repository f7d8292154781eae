package snapshot

import (
	"encoding/binary"
	"errors"
	"hash/fnv"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
)

// seal ties a file on disk to the entry that git wrote it from. While it holds,
// neither we nor git need look at the file again. Zero is no seal.
type seal uint64

func newSeal(stamp fsutil.Stamp, texts ...string) seal {
	data := make([]byte, 0, 512)
	for _, number := range [...]uint64{uint64(stamp.Changed), uint64(stamp.Written), uint64(stamp.Size), stamp.Inode, uint64(stamp.Mode)} {
		data = binary.LittleEndian.AppendUint64(data, number)
	}
	for _, text := range texts {
		data = append(append(data, text...), 0)
	}
	sum := fnv.New64a()
	_, _ = sum.Write(data)
	return seal(sum.Sum64() | 1)
}

func sealOf(folder *fsutil.Folder, name string, entry git.Entry) seal {
	stamp, ok := folder.Stamp(name)
	if !ok {
		return 0
	}
	// A submodule's folder changes with what is in it, and that has seals of its own.
	if entry.IsSubmodule() {
		stamp = fsutil.Stamp{}
	}
	return newSeal(stamp, entry.Path, entry.ID, strconv.Itoa(int(entry.Mode)))
}

// seals is a sorted set.
type seals []seal

func (s seals) has(one seal) bool {
	_, found := slices.BinarySearch(s, one)
	return found && one != 0
}

func (s *Slot) sealsFile() string { return filepath.Join(s.home, "seals") }

// readSeals needs no check of the file: a seal that is damaged matches nothing.
func (s *Slot) readSeals() seals {
	data, _ := os.ReadFile(s.sealsFile())
	known := make(seals, len(data)/8)
	for i := range known {
		known[i] = seal(binary.LittleEndian.Uint64(data[8*i:]))
	}
	return known
}

// indexSeal vouches that a mount's index is the one that was written for a tree.
func (m *mount) indexSeal(tree string) seal {
	folder, err := fsutil.OpenFolder(m.control)
	if err != nil {
		return 0
	}
	defer folder.Close()
	return sealOf(folder, "index", git.Entry{Path: m.control, ID: tree})
}

// takeSeals fills in the seals that are zero, one for each tracked file.
func (s *Slot) takeSeals(into []seal) {
	const share = 512
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(into)/share+1) {
		workers.Go(func() {
			for {
				start := int(next.Add(share)) - share
				if start >= len(into) {
					return
				}
				end := min(start+share, len(into))
				s.sealEach(s.files[start:end], into[start:end])
			}
		})
	}
	workers.Wait()
}

func (s *Slot) sealEach(files git.Files, into []seal) {
	open := map[string]*fsutil.Folder{}
	for i, file := range files {
		if into[i] != 0 {
			continue
		}
		dir, name := path.Split(file.Path)
		if open[dir] == nil {
			for other, folder := range open {
				if !strings.HasPrefix(dir, other) {
					folder.Close()
					delete(open, other)
				}
			}
			folder, err := fsutil.OpenFolder(filepath.Join(s.Dir, dir))
			if err != nil {
				continue
			}
			open[dir] = folder
		}
		into[i] = sealOf(open[dir], name, file)
	}
	for _, folder := range open {
		folder.Close()
	}
}

// markClean stores the seals, for this run and the next.
func (s *Slot) markClean() error {
	all := slices.Concat(s.seals, s.tidy)
	for i := range s.mounts {
		all = append(all, s.mounts[i].indexSeal(s.mounts[i].Tree))
	}
	slices.Sort(all)
	data := make([]byte, 0, 8*len(all))
	for _, one := range all {
		data = binary.LittleEndian.AppendUint64(data, uint64(one))
	}
	if err := s.awaitTick(); err != nil {
		return errors.Join(err, os.RemoveAll(s.sealsFile()))
	}
	return fsutil.WriteAtomic(s.sealsFile(), 0o600, data)
}

// now reads the clock of the slot's file system, by making a file in a folder. Where that
// leaves the folder's own time behind, folders cannot be sealed, and tells is false.
func (s *Slot) now() (now int64, tells bool, err error) {
	clock := filepath.Join(s.home, "clock")
	if err := errors.Join(fsutil.RemoveAll(clock), fsutil.Create(clock, nil)); err != nil {
		return 0, false, err
	}
	folder, _ := fsutil.ChangeTime(s.home)
	now, err = fsutil.ChangeTime(clock)
	return now, folder >= now-int64(20*time.Millisecond), err
}

// awaitTick waits for the file system's clock, so that any later write breaks a seal.
func (s *Slot) awaitTick() error {
	first, _, err := s.now()
	if err != nil {
		return err
	}
	clock, err := os.OpenFile(filepath.Join(s.home, "clock"), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer func() { _ = clock.Close() }()
	for deadline := time.Now().Add(3 * time.Second); time.Now().Before(deadline); time.Sleep(200 * time.Microsecond) {
		if _, err := clock.WriteString("."); err != nil {
			return err
		}
		if now, err := fsutil.ChangeTime(clock.Name()); err != nil || now > first {
			return err
		}
	}
	return nil
}
