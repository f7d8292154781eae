package store

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/preflight"
)

// mark maps the digest of a criterion's inputs to evidence. Passes and
// failures have a file each, so that a concurrent pass cannot erase a failure.
type mark struct {
	Format   int    `json:"format"`
	Key      string `json:"key"`
	Evidence string `json:"evidence"`
	// After is the failure that a pass was confirmed against.
	After string `json:"after,omitempty"`
	// Beside holds the keys of the commands whose leftovers a pass may rest on.
	Beside []string `json:"beside,omitempty"`
}

// unknownFailure stands for a failure whose mark cannot be read.
const unknownFailure = "unknown"

// History is what is remembered of one set of inputs.
type History struct {
	// Failure is the id of the latest failure, if there was one.
	Failure string
	// Settled is set when a confirmed pass came after that failure.
	Settled bool
	// Pass is the latest pass, if no failure followed it and its log is intact.
	Pass *preflight.Evidence
	// Beside holds the keys of the commands whose leftovers that pass may rest on.
	Beside []string
}

func (s *Store) markPath(key, extension string) string {
	return filepath.Join(s.dir, "reuse", key[:2], key+extension)
}

func readMark(path string) (mark, error) {
	var m mark
	err := readJSON(path, &m)
	if err == nil && (m.Format != format || m.Evidence == "") {
		err = errors.New("damaged mark")
	}
	return m, err
}

// History looks up a key, at a cost that does not depend on the size of the store.
func (s *Store) History(key string) History {
	var history History
	if failure, err := readMark(s.markPath(key, ".fail")); err == nil {
		history.Failure = failure.Evidence
	} else if !errors.Is(err, fs.ErrNotExist) {
		history.Failure = unknownFailure
	}
	pass, err := readMark(s.markPath(key, ".pass"))
	if err != nil || pass.Key != key || history.Failure != "" && pass.After != history.Failure {
		return history
	}
	history.Settled = history.Failure != ""
	if evidence, err := s.Load(pass.Evidence); err == nil && evidence.Status == preflight.Pass {
		if _, err := s.Verify(evidence); err == nil {
			history.Pass = evidence
			history.Beside = pass.Beside
		}
	}
	return history
}

// RememberPass notes a pass, and the failure that it was confirmed against, if any.
func (s *Store) RememberPass(key, evidence, after string, beside ...string) error {
	return s.writeJSON(s.markPath(key, ".pass"), mark{format, key, evidence, after, beside})
}

// RememberFailure notes a failure, which voids any earlier pass.
func (s *Store) RememberFailure(key, evidence string) error {
	return s.writeJSON(s.markPath(key, ".fail"), mark{Format: format, Key: key, Evidence: evidence})
}

// ProgramSHA256 returns the digest of a program's file, which is read only
// when its size or times have changed. It is "" if the file cannot be read.
func (s *Store) ProgramSHA256(path string) string {
	path = fsutil.Real(path) // the times of a symlink say nothing of its target
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	const worthRemembering = 256 << 10
	changed, _ := fsutil.ChangeTime(path)
	stamp := fsutil.NewDigest(strconv.Itoa(format), path, strconv.FormatInt(info.Size(), 10),
		strconv.FormatInt(info.ModTime().UnixNano(), 10), strconv.FormatInt(changed, 10)).String()
	memo := filepath.Join(s.dir, "programs", stamp)
	if known, err := os.ReadFile(memo); err == nil && len(known) == len(stamp) && wellFormed(string(known)) {
		return string(known)
	}
	sum, err := fsutil.FileSHA256(path, io.Discard)
	if err != nil {
		return stamp // it may be run but not read
	}
	if info.Size() > worthRemembering {
		_ = s.write(memo, []byte(sum))
	}
	return sum
}

// Unsettled reports whether there is a failure that no confirmed pass has followed.
func (h *History) Unsettled() bool { return h.Failure != "" && !h.Settled }
