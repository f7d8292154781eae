package git

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// indexFile is a plain index of version 2, as gitformat-index describes it. We
// only move whole records that git wrote, since git takes ten times as long to
// change one. go-git's decoder will not do: it fixes the hash size when it is compiled.
type indexFile struct {
	hashSize int
	// records are sorted by path.
	records [][]byte
	// tree is the id that git has noted for all of them. It is empty if any has changed since.
	tree string
}

const (
	indexMagic = "DIRC\x00\x00\x00\x02"
	// A record holds what stat says, the mode among it, then the id, two bytes of flags, and the path.
	modeOffset, idOffset, flagsSize = 24, 40, 2
)

var errOtherIndex = errors.New("not a plain index of version 2")

func (r *Repo) readIndex(file string) (*indexFile, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return parseIndex(data, r.newHash().Size())
}

func parseIndex(data []byte, hashSize int) (*indexFile, error) {
	rest, ok := bytes.CutPrefix(data, []byte(indexMagic))
	if !ok || len(rest) < 4+hashSize {
		return nil, errOtherIndex
	}
	count := int(binary.BigEndian.Uint32(rest))
	rest = rest[4 : len(rest)-hashSize]
	x := &indexFile{hashSize: hashSize, records: make([][]byte, 0, min(max(count, 0), len(rest)/idOffset))}
	for pathOffset := idOffset + hashSize + flagsSize; len(x.records) != count; {
		// The upper four bits of the flags mark a conflict, or a file that git is to ignore.
		if len(rest) < pathOffset || rest[pathOffset-flagsSize]>>4 != 0 {
			return nil, errOtherIndex
		}
		length := bytes.IndexByte(rest[pathOffset:], 0)
		size := (pathOffset + length + 8) &^ 7
		if length < 1 || size > len(rest) {
			return nil, errOtherIndex
		}
		x.records, rest = append(x.records, rest[:size]), rest[size:]
	}
	// An extension may be dropped only if its name starts with a capital.
	for len(rest) > 0 {
		isOptional := len(rest) >= 8 && 'A' <= rest[0] && rest[0] <= 'Z'
		if !isOptional || uint64(binary.BigEndian.Uint32(rest[4:])) > uint64(len(rest)-8) {
			return nil, errOtherIndex
		}
		end := 8 + int(binary.BigEndian.Uint32(rest[4:]))
		if string(rest[:4]) == "TREE" {
			x.tree = x.rootOf(rest[8:end])
		}
		rest = rest[end:]
	}
	return x, nil
}

func (x *indexFile) pathOf(record []byte) []byte {
	path := record[idOffset+x.hashSize+flagsSize:]
	return path[:bytes.IndexByte(path, 0)]
}

func (x *indexFile) search(path string) (int, bool) {
	byPath := func(record, path []byte) int { return bytes.Compare(x.pathOf(record), path) }
	return slices.BinarySearchFunc(x.records, []byte(path), byPath)
}

// rootOf reads the first entry of the cache tree: an empty path, the numbers of files and of folders, and an id.
func (x *indexFile) rootOf(cacheTree []byte) string {
	counts, rest, _ := bytes.Cut(cacheTree, []byte("\n"))
	if !bytes.HasPrefix(counts, fmt.Appendf(nil, "\x00%d ", len(x.records))) || len(rest) < x.hashSize {
		return ""
	}
	return hex.EncodeToString(rest[:x.hashSize])
}

func (x *indexFile) files() Files {
	// One buffer holds them all, which spares two allocations for each file.
	var text strings.Builder
	size := 0
	for _, record := range x.records {
		size += len(record) - idOffset + x.hashSize
	}
	text.Grow(size)
	files := make(Files, len(x.records))
	var id []byte
	for i, record := range x.records {
		start := text.Len()
		id = hex.AppendEncode(id[:0], record[idOffset:idOffset+x.hashSize])
		text.Write(id)
		text.Write(x.pathOf(record))
		both := text.String()[start:]
		mode := filemode.FileMode(binary.BigEndian.Uint32(record[modeOffset:]))
		files[i] = Entry{Path: both[len(id):], Mode: mode, ID: both[:len(id)]}
	}
	return files
}

// encode writes the records, and no extension.
func (x *indexFile) encode(file io.Writer, sum hash.Hash) error {
	// The writer keeps its first error for Flush.
	out := bufio.NewWriterSize(io.MultiWriter(file, sum), 64<<10)
	_, _ = out.Write(binary.BigEndian.AppendUint32([]byte(indexMagic), uint32(len(x.records))))
	for _, record := range x.records {
		_, _ = out.Write(record)
	}
	if err := out.Flush(); err != nil {
		return err
	}
	_, err := file.Write(sum.Sum(nil))
	return err
}

// patched returns a sorted list with changes made to it, which must be sorted too.
func patched[T any](list []T, changes []Change, search func(path string) (int, bool), renewed func(Change) T) []T {
	out, done := make([]T, 0, len(list)+len(changes)), 0
	for _, change := range changes {
		at, found := search(change.Path)
		out = append(out, list[done:max(at, done)]...)
		done = max(at, done)
		if found {
			done = at + 1
		}
		if change.New.ID != "" {
			out = append(out, renewed(change))
		}
	}
	return append(out, list[done:]...)
}
