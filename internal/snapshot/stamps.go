package snapshot

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/textfile"
)

// stamp ties a file on disk to the entry that git wrote it from. While it holds,
// neither we nor git need look at the file again. Zero is no stamp.
type stamp uint64

// unchecked stands for the stamp of a file whose check was put off. Real stamps are odd.
const unchecked stamp = 2

func newStamp(stat fsutil.Stamp) stamp {
	var data [40]byte
	return stamp(xxhash.Sum64(stat.Append(data[:0])) | 1)
}

func (s stamp) with(text string) stamp { return s.mix(xxhash.Sum64String(text)) }

func (s stamp) withContent(entry git.Entry) stamp { return s.with(entry.ID).mix(uint64(entry.Mode)) }

func (s stamp) mix(number uint64) stamp {
	var data [16]byte
	binary.LittleEndian.PutUint64(data[:], uint64(s))
	binary.LittleEndian.PutUint64(data[8:], number)
	return stamp(xxhash.Sum64(data[:]) | 1)
}

// folder is an [fsutil.Folder], or a cursor in one.
type folder interface {
	Stamp(path string) (fsutil.Stamp, bool)
}

func stampOf(root folder, entry git.Entry) stamp {
	stat, ok := root.Stamp(entry.Path)
	if !ok {
		return 0
	}
	// A submodule's folder changes with what is in it, and that has stamps of its own.
	if entry.IsSubmodule() {
		stat = fsutil.Stamp{}
	}
	return newStamp(stat).with(entry.Path).withContent(entry)
}

// stamps is a set. It must be sorted before it is searched.
type stamps []stamp

func (s stamps) has(one stamp) bool {
	_, found := slices.BinarySearch(s, one)
	return found && one != 0
}

func (s *Slot) stampsFile() string { return filepath.Join(s.home, "stamps") }

// readStamps needs no check of the file: a stamp that is damaged matches nothing.
func readStamps(file string) stamps {
	data, _ := os.ReadFile(file)
	known := make(stamps, len(data)/8)
	for i := range known {
		known[i] = stamp(binary.LittleEndian.Uint64(data[8*i:]))
	}
	return known
}

// indexStamp vouches that a mount's index is the one that was written for a tree.
func (m *mount) indexStamp(tree string) stamp {
	control, err := fsutil.OpenFolder(m.control)
	if err != nil {
		return 0
	}
	defer control.Close()
	return stampOf(control, git.Entry{Path: "index", ID: m.control + tree})
}

// takeStamps fills in the stamps that are zero, one for each tracked file. One behind a
// symlink gets none, since a folder that is moved and linked to leaves its files' stamps as they were.
func (s *Slot) takeStamps(into []stamp) {
	root, ok := s.openRoot()
	if !ok {
		return
	}
	defer root.Close()
	const share = 256
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(into)/share+1) {
		workers.Go(func() {
			cursor := root.Cursor()
			defer cursor.Close()
			for end := int(next.Add(share)); end-share < len(into); end = int(next.Add(share)) {
				for i := end - share; i < min(end, len(into)); i++ {
					if into[i] == 0 {
						into[i] = stampOf(cursor, s.files[i])
					}
				}
			}
		})
	}
	workers.Wait()
}

// markClean stamps the indexes, and ends the time in which a write could go unnoticed.
func (s *Slot) markClean() error {
	for i := range s.mounts {
		s.others = append(s.others, s.mounts[i].indexStamp(s.mounts[i].Tree))
	}
	err := s.awaitTick()
	s.stamped = err == nil
	return err
}

// keepStamps makes this run's stamps the known ones, and reports whether it has a whole set.
func (s *Slot) keepStamps() bool {
	whole := s.stamped && !slices.Contains(s.stamps, unchecked)
	s.stamped = false
	if whole {
		s.known = slices.Concat(s.stamps, s.others)
	}
	return whole
}

func (s stamps) write(file string) error {
	data := make([]byte, 0, 8*len(s))
	for _, one := range s {
		data = binary.LittleEndian.AppendUint64(data, uint64(one))
	}
	return textfile.WriteAtomic(file, 0o600, data)
}
