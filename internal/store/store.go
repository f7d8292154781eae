// Package store keeps evidence under the git common dir, where a run cannot
// dirty the tree. Every write is an atomic rename to a name of its own, so
// concurrent runs need no lock. docs/compatibility.md describes the format.
package store

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/cachedir"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/preflight"
)

// format is the version of records, logs and marks.
const format = 1

const folderName = "preflight"

const (
	idTime = "20060102-150405"
	// A folder holds the evidence of one hour, so that none grows large.
	shardLength = len("20060102-15")
)

// Store is one repository's evidence.
type Store struct {
	dir string
	// others are where its evidence went while dir could not be written, or the reverse.
	others []string
	// Displaced says why dir is not in the git dir; it is empty if it is.
	Displaced string
}

// Open names the store in a folder. It writes nothing.
func Open(parent string) *Store { return &Store{dir: filepath.Join(parent, folderName)} }

// For returns this user's store for a repository. It lies in the cache folder
// if the git dir is read-only or another user's, since logs are private.
func For(repo *git.Repo) *Store {
	s := Open(repo.CommonDir)
	name := filepath.Join(cachedir.ForRepository(repo.CommonDir), folderName)
	nearest := s.dir
	if !fsutil.Exists(nearest) {
		nearest = repo.CommonDir
	}
	reason := ""
	if !fsutil.Owned(fsutil.Real(nearest)) {
		reason = nearest + " belongs to another user"
	} else if !fsutil.Writable(nearest) {
		reason = nearest + " is read-only"
	}
	s.others = append(cachedir.Existing(repo.Env, name), s.dir)
	if reason != "" {
		// With no cache folder either, the first write fails and says so.
		dir, err := cachedir.Folder(repo.Env, name, repo.Root)
		if err == nil {
			s.dir, s.Displaced = dir, reason
		}
	}
	s.others = slices.DeleteFunc(s.others, func(dir string) bool { return dir == s.dir })
	return s
}

// Dir is the folder that the store writes to.
func (s *Store) Dir() string { return s.dir }

// list returns the names in a folder of the store, wherever they lie, sorted.
func (s *Store) list(folder string) []string {
	found := fsutil.Names(filepath.Join(s.dir, folder))
	for _, dir := range s.others {
		found = append(found, fsutil.Names(filepath.Join(dir, folder))...)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// locate returns the path at which a file of the store lies, or is to be written.
func (s *Store) locate(name string) string {
	for _, dir := range s.others {
		if fsutil.Exists(filepath.Join(dir, name)) && !fsutil.Exists(filepath.Join(s.dir, name)) {
			return filepath.Join(dir, name)
		}
	}
	return filepath.Join(s.dir, name)
}

// TryLock takes a lock of any name. It returns nil if another run holds it.
func (s *Store) TryLock(name string) (*textfile.Lock, error) {
	path, err := s.lockPath(name)
	if err != nil {
		return nil, err
	}
	return textfile.TryLock(path)
}

// WaitForLock is like [Store.TryLock], but waits until the lock is free or the context ends.
func (s *Store) WaitForLock(ctx context.Context, name string) (*textfile.Lock, error) {
	path, err := s.lockPath(name)
	if err != nil {
		return nil, err
	}
	return textfile.WaitForLock(ctx, path)
}

func (s *Store) lockPath(name string) (string, error) {
	dir := filepath.Join(s.dir, "locks")
	return filepath.Join(dir, fsutil.NewDigest(name).String()[:12]), os.MkdirAll(dir, 0o700)
}

// Scratch returns a folder for temporary files, which pruning empties.
func (s *Store) Scratch() (string, error) {
	dir := filepath.Join(s.dir, "tmp")
	return dir, s.unwritable(os.MkdirAll(dir, 0o700))
}

func (s *Store) unwritable(err error) error {
	if err == nil {
		return nil
	}
	hint := "make sure that " + s.dir + " is writable and its disk has room; preflight prune frees some"
	return &preflight.Error{Message: "cannot write evidence: " + err.Error(), Hint: hint}
}

func (s *Store) write(path string, parts ...[]byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return s.unwritable(err)
	}
	return s.unwritable(textfile.WriteAtomic(path, 0o600, parts...))
}

func readJSON(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

func (s *Store) writeJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.write(path, data, []byte("\n"))
}

func (s *Store) path(id, extension string) string {
	return s.locate(filepath.Join("evidence", id[:min(len(id), shardLength)], id+extension))
}

// LogPath is where the log of a piece of evidence lies.
func (s *Store) LogPath(id string) string { return s.path(id, ".log") }

// WriteLog writes the log, and fills in the evidence's format, id and digest.
// The evidence does not count until [Store.Commit].
func (s *Store) WriteLog(evidence *preflight.Evidence, output []byte) error {
	var random [4]byte
	_, _ = rand.Read(random[:])
	evidence.Format, evidence.LogSHA256 = format, ""
	evidence.Started, evidence.Ended = evidence.Started.UTC(), evidence.Ended.UTC()
	evidence.ID = evidence.Started.Format(idTime) + "-" + hex.EncodeToString(random[:])
	header, err := logHeader(evidence)
	if err != nil {
		return err
	}
	log := slices.Concat(header, output)
	evidence.LogSHA256 = fmt.Sprintf("%x", sha256.Sum256(log))
	if len(output) > largeLog {
		_ = s.write(filepath.Join(s.dir, "grown"), nil) // see Due
	}
	return s.write(s.LogPath(evidence.ID), log)
}

// Commit writes the record, which holds the log's digest.
func (s *Store) Commit(evidence *preflight.Evidence) error {
	record, err := encode(evidence)
	if err != nil {
		return err
	}
	return s.write(s.path(evidence.ID, ".json"), record)
}

// Discard removes a log that was never committed.
func (s *Store) Discard(evidence *preflight.Evidence) { _ = os.Remove(s.LogPath(evidence.ID)) }

// Remove deletes evidence that no result will cite, the record first.
func (s *Store) Remove(id string) {
	if wellFormed(id) {
		_ = os.Remove(s.path(id, ".json"))
		_ = os.Remove(s.LogPath(id))
	}
}

func encode(evidence *preflight.Evidence) ([]byte, error) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(evidence)
	return line.Bytes(), err
}

func decode(record []byte) (*preflight.Evidence, error) {
	var evidence preflight.Evidence
	err := json.Unmarshal(record, &evidence)
	switch {
	case evidence.Format > format:
		return nil, fmt.Errorf("its format is version %d, from a later preflight", evidence.Format)
	case err != nil:
		return nil, fmt.Errorf("its record is damaged: %w", err)
	case evidence.Format < 1 || evidence.ID == "":
		return nil, errors.New("its record is damaged: it has no format or id")
	}
	return &evidence, nil
}

// Load reads the record with exactly this id. It does not look at the log.
func (s *Store) Load(id string) (*preflight.Evidence, error) {
	if !wellFormed(id) {
		return nil, fs.ErrNotExist
	}
	record, err := os.ReadFile(s.path(id, ".json"))
	if err != nil {
		return nil, err
	}
	evidence, err := decode(record)
	if err == nil && evidence.ID != id {
		return nil, errors.New("its record is damaged: it holds another id")
	}
	return evidence, err
}

func wellFormed(id string) bool {
	return id != "" && strings.Trim(id, "0123456789abcdef-") == ""
}

// Verify reads a record's log. The error says why the two do not
// match; what could be read of the log is returned all the same.
func (s *Store) Verify(evidence *preflight.Evidence) ([]byte, error) {
	log, err := os.ReadFile(s.LogPath(evidence.ID))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("its log is missing")
	} else if err != nil {
		return nil, err
	}
	if sum := sha256.Sum256(log); hex.EncodeToString(sum[:]) != evidence.LogSHA256 {
		return log, errors.New("its log does not match the recorded digest")
	}
	logged, _, err := ParseLog(log)
	if err != nil {
		return log, err
	}
	logged.LogSHA256 = evidence.LogSHA256
	a, errA := encode(logged)
	b, errB := encode(evidence)
	if errA != nil || errB != nil || !bytes.Equal(a, b) {
		return log, errors.New("its record does not match its log")
	}
	return log, nil
}
