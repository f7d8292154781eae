package changes

import (
	"context"
	"maps"
	"slices"
)

// candidate is a file that differs from what it was at the start of the window.
type candidate struct {
	key, path string
	// oldPath is the path from which it was renamed.
	oldPath   string
	then, now content
	// carried are the edits that were on disk before the window, for a file of another branch.
	carried [][2]content
	// from is the commit that was checked out when the file was last seen as it was then.
	from string
	at   int64
	// observed is set if two checks place the change in the window, and vague if nothing on disk dates it.
	observed, vague bool
}

// in returns what a commit has of the file, under either of its names.
func (c candidate) in(a *area, commit string) (content, error) {
	blob, err := blobAt(a.Repo, commit, c.path)
	if err == nil && blob.absent() && c.oldPath != "" {
		return blobAt(a.Repo, commit, c.oldPath)
	}
	return blob, err
}

// olderEdits leaves out those of commits from the future if we saw the change happen.
func (c candidate) olderEdits(h *history) []olderEdit {
	edits := slices.Concat(h.older[c.path], h.older[c.oldPath])
	return slices.DeleteFunc(edits, func(edit olderEdit) bool { return edit.age == postdated && c.observed })
}

// text returns the fingerprint of a content, or nil if it is no text or is lost.
func (f *finder) text(a *area, path string, c content) fingerprint {
	if c.absent() {
		return emptyFingerprint()
	}
	if s, kept := f.ledger.Fingerprints[c.Hash]; kept && c.Blob == "" {
		return s
	}
	for _, id := range slices.Backward(c.ids()) {
		if _, tried := f.blobs[id]; !tried {
			f.blobs[id] = nil
			if object, err := a.Repo.Read(id, maxText); err == nil && object.Size <= maxText {
				f.blobs[id] = fingerprintOf(path, object.Data)
			}
		}
		if f.blobs[id] != nil {
			return f.blobs[id]
		}
	}
	return f.ledger.Fingerprints[c.Hash]
}

// sources are the older contents from which git may have made a file, and the older edits that it may have applied.
type sources struct {
	// bases are what the base commits have, and mixed what may have been merged into the file.
	bases, mixed []content
	edits        [][2]content
}

func (c candidate) sources(ctx context.Context, a *area, h *history) (sources, error) {
	s := sources{mixed: []content{c.then}, edits: c.carried}
	for _, base := range h.branch.bases {
		blob, err := c.in(a, base)
		if err != nil {
			return s, err
		}
		s.bases = append(s.bases, blob)
	}
	// A commit that was pruned since counts as empty.
	if before, _ := c.in(a, c.from); len(s.bases) > 0 && !before.same(s.bases[0]) {
		// HEAD moved, and git carried the uncommitted changes along.
		s.mixed = append(s.mixed, s.bases[0])
		if c.from != "" {
			forked, _ := c.in(a, h.fork(ctx, a, c.from))
			s.edits = append(s.edits, [2]content{before, c.then}, [2]content{forked, c.then})
		}
	}
	for _, edit := range slices.Concat(c.olderEdits(h), h.orphanEdits) {
		// That another branch deleted the file says nothing of its lines here.
		if edit.New.ID != "" {
			s.edits = append(s.edits, [2]content{blobOf(edit.Old), blobOf(edit.New)})
		}
	}
	return s, nil
}

// judge measures a candidate's new content, or says why it has none.
func (f *finder) judge(ctx context.Context, a *area, h *history, c candidate) (Delta, Exclusion, error) {
	older, err := c.sources(ctx, a, h)
	madeByEdit := func(edit olderEdit) bool { return c.now.same(blobOf(edit.New)) }
	switch {
	case err != nil:
		return Delta{}, "", err
	case c.vague && !h.committed[c.path]:
		return Delta{}, Undated, nil
	case slices.ContainsFunc(older.bases, c.now.same), slices.ContainsFunc(c.olderEdits(h), madeByEdit):
		return Delta{}, Older, nil
	}
	now, then := f.text(a, c.path, c.now), f.text(a, c.path, c.then)
	if now.sameLines(then) { // an empty file, other line endings, or blank lines
		return Delta{}, Touched, nil
	}
	if f.isOlder(a, c, older) {
		return Delta{}, Older, nil
	}
	delta := Delta{Path: c.key, At: c.at, Deleted: c.now.absent(), Whole: now == nil || then == nil}
	if delta.Whole {
		if now != nil && c.then.Lines > 0 { // the old fingerprint was dropped, but its length is known
			delta.Added, delta.Removed = max(now.lines()-c.then.Lines, 0), max(c.then.Lines-now.lines(), 0)
		}
		return delta, "", nil
	}
	// Against the nearest source, the lines that a pull brought into the same file are not counted.
	for i, source := range older.mixed {
		if text := f.text(a, c.path, source); text != nil {
			if added, removed := lineDelta(text, now); i == 0 || added+removed < delta.Added+delta.Removed {
				delta.Added, delta.Removed = added, removed
				delta.Blank = text.sameWords(now)
			}
		}
	}
	return delta, "", nil
}

// isOlder reports whether older contents and edits account for every line that came or went.
func (f *finder) isOlder(a *area, c candidate, older sources) bool {
	now := f.text(a, c.path, c.now)
	if now == nil || c.now.absent() {
		return false
	}
	// Lines in a new order are new work, though there is no new line.
	for _, source := range older.mixed {
		text := f.text(a, c.path, source)
		if text.sameLines(now) {
			return true
		}
		if text != nil && maps.Equal(text.lineCounts(), now.lineCounts()) {
			return false
		}
	}
	// git may have begun with the file as it was, or thrown that away for any commit's.
	starts := [][]content{older.mixed}
	allowed := newLineChanges()
	taken := map[[2]content]bool{}
	for _, base := range older.bases {
		starts = append(starts, []content{base})
	}
	for _, edit := range older.edits {
		// One edit may be on many branches, but is applied once.
		if from, to := f.text(a, c.path, edit[0]), f.text(a, c.path, edit[1]); from != nil && to != nil &&
			!taken[edit] {
			allowed.add(from, to)
			starts = append(starts, edit[1:])
			taken[edit] = true
		}
	}
	return slices.ContainsFunc(starts, func(start []content) bool {
		var texts []fingerprint
		for _, source := range start {
			if text := f.text(a, c.path, source); text != nil {
				texts = append(texts, text)
			}
		}
		return len(texts) > 0 && explained(now, texts, allowed)
	})
}
