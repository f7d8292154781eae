package store

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/textfile"
)

// Tie says which code a review is of, and how long it counts.
type Tie struct {
	Format int `json:"format"`
	// Review and Code are digests. Code is empty for a review that was refused, and Refusal says why.
	Review  string `json:"review"`
	Code    string `json:"code"`
	Commit  string `json:"commit"`
	Refusal string `json:"refusal,omitempty"`
	// Base is the commit that our own reviewers compared with.
	Base string `json:"base,omitempty"`
	// OwnReviewers is set if the configuration's reviewers gave it, and not an import or another tool.
	OwnReviewers bool `json:"own_reviewers,omitempty"`
	// From and Expires bound the time in which the review counts.
	From    time.Time `json:"from"`
	Expires time.Time `json:"expires"`
}

const tiesFolder = "reviews"

// Ties lists the records of a review. There are several when reviews of
// different code gave the same result within one second. A record that cannot be
// read counts as a refusal: if it were skipped, a stale review would look new.
func (s *Store) Ties(review string) []Tie {
	var ties []Tie
	for _, name := range s.list(tiesFolder) {
		if !strings.HasPrefix(name, review+"-") {
			continue
		}
		var tie Tie
		err := readJSON(s.locate(filepath.Join(tiesFolder, name)), &tie)
		if err != nil || tie.Format != format || tie.Review != review {
			tie = Tie{Review: review, Refusal: "the record of its tree is damaged, or from a later preflight"}
		}
		ties = append(ties, tie)
	}
	return ties
}

// RememberTie records a tie, and drops those that are long past.
func (s *Store) RememberTie(tie Tie) error {
	removeOlder(filepath.Join(s.dir, tiesFolder), time.Now().Add(-MaxAge))
	tie.Format = format
	name := fmt.Sprintf("%s-%.16s.json", tie.Review, fsutil.NewDigest(tie.Code))
	return s.writeJSON(filepath.Join(s.dir, tiesFolder, name), tie)
}

// LockStatus keeps other runs, in any worktree, from writing a status file until unlock is called.
func (s *Store) LockStatus(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, s.unwritable(err)
	}
	lock, err := textfile.WaitForLock(ctx, filepath.Join(s.dir, "status.lock"))
	if err != nil {
		return nil, cmp.Or(ctx.Err(), s.unwritable(err))
	}
	return lock.Release, nil
}
