package store

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/key"
)

// LastRun is the key of a claim's latest run. The next run is compared with it, to say what has changed.
type LastRun struct {
	Format int     `json:"format"`
	Tree   string  `json:"tree"`
	Key    key.Key `json:"key"`
}

func (s *Store) lastRunPath(claim string) string {
	return filepath.Join(s.dir, "keys", fsutil.NewDigest(claim).String()+".json")
}

// LastRun returns a claim's latest run, or nil if none can be read.
func (s *Store) LastRun(claim string) *LastRun {
	var last LastRun
	if readJSON(s.lastRunPath(claim), &last) != nil || last.Format != format {
		return nil
	}
	return &last
}

// RememberRun records the key with which a claim ran on a tree.
func (s *Store) RememberRun(claim, tree string, k key.Key) error {
	return s.writeJSON(s.lastRunPath(claim), LastRun{Format: format, Tree: tree, Key: k})
}

// Salt returns a random text that stays in this store. It goes into the digest
// of each variable, so that a copied key is of no help in guessing the value.
func (s *Store) Salt() (string, error) {
	path := filepath.Join(s.dir, "salt")
	known, _ := os.ReadFile(path)
	if len(known) > 0 {
		return string(known), nil
	}
	// Two first runs may each write one. That costs one of them its reuse, once.
	salt := rand.Text()
	return salt, s.write(path, []byte(salt))
}
