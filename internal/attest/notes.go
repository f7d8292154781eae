package attest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/preflight/preflight/internal/envelope"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/store"
	"github.com/preflight/preflight/preflight"
)

const (
	// maxNote bounds a note that is read.
	maxNote = 8 << 20
	// maxPushes bounds the tries to publish while others keep getting there first.
	maxPushes = 30
	// maxIdle bounds the tries in a row while the remote does not move. The winner of a race may still hold its lock.
	maxIdle = 3
)

// address is the made-up object under which a pass is filed besides its tree.
// It lets another tree with the same inputs find the pass.
func address(tree, rule, content string) string {
	return fsutil.NewDigest(rule, content).String()[:len(tree)]
}

// linesOn returns the lines of the note on an object.
func linesOn(repo *git.Repo, notes, object string) ([]string, error) {
	note, err := repo.Note(notes, object, maxNote)
	if note.Size > maxNote {
		return nil, fmt.Errorf("the note on %s is larger than the limit of 8 MiB", git.Short(object))
	}
	return strings.FieldsFunc(string(note.Data), func(r rune) bool { return r == '\n' || r == '\r' }), err
}

// withLock keeps other runs in this clone from moving the refs meanwhile. git notes would lose one of two updates.
func withLock(ctx context.Context, repo *git.Repo, work func() error) error {
	lock, err := store.For(repo).WaitForLock(ctx, string(git.AttestationsRef))
	if err != nil {
		return err
	}
	defer lock.Release()
	return work()
}

// keep adds an envelope to the note on its tree.
func keep(ctx context.Context, repo *git.Repo, s *statement, signed envelope.Envelope) error {
	var addresses []string
	for _, p := range s.Predicate.Run.Passes {
		addresses = append(addresses, address(s.tree(), p.Rule, p.Content))
	}
	return withLock(ctx, repo, func() error {
		notes, err := repo.Tip(ctx, git.AttestationsRef)
		if err != nil {
			return err
		}
		lines, err := linesOn(repo, notes, s.tree())
		if err != nil || slices.Contains(lines, signed.String()) {
			return err
		}
		lines = append(lines, signed.String())
		slices.Sort(lines)
		return repo.SetNote(ctx, git.AttestationsRef, strings.Join(lines, "\n")+"\n", s.tree(), addresses...)
	})
}

// fetch returns the commit of a remote's attestations, or "" if it has none. The caller holds the lock.
func fetch(ctx context.Context, repo *git.Repo, remote string) (string, error) {
	// A remote may be a URL, which is no name for a ref and may hold a password.
	ours := git.RefName("refs/preflight/attestations/" + fsutil.NewDigest(remote).String()[:12])
	return repo.FetchRef(ctx, remote, git.AttestationsRef, ours)
}

// Publish merges a remote's attestations into ours, and pushes the outcome. It never forces, so it loses nobody's.
func Publish(ctx context.Context, repo *git.Repo, remote string) error {
	if ours, err := repo.Tip(ctx, git.AttestationsRef); err != nil || ours == "" {
		return err
	}
	source := repo.PushURL(ctx, remote)
	err := withLock(ctx, repo, func() error {
		var refused error
		last, idle := "", 0
		for range maxPushes {
			theirs, err := fetch(ctx, repo, source)
			if err != nil {
				return err
			}
			if theirs != last {
				last, idle = theirs, 0
			}
			idle++
			if idle > maxIdle {
				break
			}
			if theirs != "" {
				if err := repo.MergeNotes(ctx, git.AttestationsRef, theirs); err != nil {
					return err
				}
			}
			refused = repo.PushRef(ctx, remote, git.AttestationsRef)
			if refused == nil {
				break
			}
			// The losers of a race must not meet again.
			time.Sleep(100*time.Millisecond + rand.N(250*time.Millisecond)) //nolint:gosec // it is no secret
		}
		return refused
	})
	if err == nil || ctx.Err() != nil {
		return err
	}
	hint := "they are kept in this clone; check that you may push " + string(git.AttestationsRef) + ", and run it again"
	return &preflight.Error{Message: "cannot publish the attestations: " + err.Error(), Hint: hint}
}
