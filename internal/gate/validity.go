package gate

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/key"
	"github.com/preflight/preflight/internal/own"
	"github.com/preflight/preflight/internal/store"
	"github.com/preflight/preflight/internal/words"
)

// skew is how far another machine's clock may be ahead of ours.
const skew = time.Minute

// validity is what a review is worth for one commit, whatever it found.
type validity struct {
	missing, expired bool
	expires          time.Time
	// stale says why the review is not of this commit's code; empty if it is.
	stale string
	// base is what it was compared with, if we know.
	base string
	// imported is set unless the configuration's reviewers gave it.
	imported bool
}

// unusable reports whether there is nothing that a check could complete.
func (s validity) unusable() bool { return s.missing || s.expired }

// validityOf judges the review in a status. One that we have not seen before is
// tied here, to this commit or to none. The caller holds the lock.
func (sf *statusFile) validityOf(ctx context.Context, s *status, head git.Commit) (validity, error) {
	if s.modified.IsZero() {
		return validity{missing: true}, nil
	}
	now, review := time.Now(), &s.Checks.Review
	if review.RanAt == nil {
		expires := earliest(toSecond(now).Add(sf.expiry), s.ExpiresAt)
		const undated = "it has no ran_at, so it may be of any tree"
		return validity{expired: !now.Before(expires), expires: expires, stale: undated}, nil
	}
	code, err := own.CodeID(ctx, sf.repo, head.Tree)
	if err != nil {
		return validity{}, err
	}
	var tie store.Tie
	ties := sf.store.Ties(review.digest())
	if len(ties) > 0 {
		tie = ties[max(0, slices.IndexFunc(ties, func(t store.Tie) bool { return t.Code == code }))]
	} else if tie, err = sf.tieOutsideReview(ctx, s, head, code, now); err != nil {
		return validity{}, err
	}
	if tie.Expires.IsZero() { // damaged, and so refused
		tie.From, tie.Expires = toSecond(now), toSecond(now).Add(sf.expiry)
	}
	// The file and the variable can shorten a review's life, and nothing lengthens it.
	found := validity{
		expires: earliest(tie.Expires, s.ExpiresAt), stale: tie.Refusal, base: tie.Base, imported: !tie.OwnReviewers,
	}
	if sf.overridden {
		found.expires = earliest(tie.From.Add(sf.expiry), &found.expires)
	}
	found.expired = !now.Before(found.expires)
	if changes := key.Changes(reviewKey(tie.Code), reviewKey(code)); found.stale == "" && len(changes) > 0 {
		found.stale = fmt.Sprintf("it is of %s, and %s has changed since", git.Short(tie.Commit), words.List(changes))
	}
	if len(ties) == 0 && !found.expired {
		err = sf.store.RememberTie(tie)
	}
	return found, err
}

// reviewKey is all that a review depends on.
func reviewKey(code string) key.Key { return key.Key{Portable: key.Parts{"the code": code}} }

// tieOutsideReview makes the tie of a review that another tool wrote. A refusal is
// stored too: after our next write to the file, its reason could no longer be seen.
func (sf *statusFile) tieOutsideReview(
	ctx context.Context, s *status, head git.Commit, code string, now time.Time,
) (store.Tie, error) {
	move, err := sf.repo.LastMove(ctx, head.ID)
	if err != nil {
		return store.Tie{}, err
	}
	review := &s.Checks.Review
	tie := store.Tie{Review: review.digest(), Commit: head.ID, From: toSecond(now)}
	tie.Refusal = refusal(*review.RanAt, s.modified, now, move)
	if s.ExpiresAt != nil { // without one the review is not expired, and its life begins now
		tie.From = toSecond(earliest(now, review.RanAt))
	}
	tie.Expires = earliest(tie.From.Add(sf.expiry), s.ExpiresAt)
	if tie.Refusal == "" {
		tie.Code = code
	}
	return tie, nil
}

// refusal says why an outside review, saved in a file at some time, may be of other code than HEAD's.
func refusal(ranAt, saved, now time.Time, move git.Move) string {
	second := toSecond(ranAt)
	switch {
	case ranAt.After(earliest(now, &saved).Add(skew)):
		return "its ran_at, " + Stamp(ranAt) + ", was in the future when it was written"
	case second.Before(move.At):
		return "it ran before HEAD last moved, at " + Stamp(move.At)
	case saved.Before(move.Written):
		return "it was written before HEAD last moved, at " + Stamp(move.Written)
	case second.After(move.At):
		return ""
	}
	// Within one second the finer times decide. The file's stands in for the
	// review's only if it is of that second too: a later write proves nothing.
	if ranAt.Equal(second) && toSecond(saved).Equal(second) {
		ranAt = saved
	}
	if toSecond(move.Written).Equal(second) && ranAt.After(move.Written) {
		return ""
	}
	return "it ran in the second in which HEAD last moved, " + Stamp(move.At) + ", and may have come first"
}

func earliest(t time.Time, other *time.Time) time.Time {
	if other != nil && other.Before(t) {
		return *other
	}
	return t
}
