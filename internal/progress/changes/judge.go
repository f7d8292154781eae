package changes

import (
	"bytes"
	"context"
	"slices"
)

// candidate is a file that differs from what it was at the start of the window.
type candidate struct {
	key, path string
	// formerly is the path from which it was renamed.
	formerly  string
	then, now content
	// carried are the edits that lay on disk, for a file of another branch.
	carried [][2]content
	// from is the commit that was checked out when the file was last seen as it was then.
	from string
	at   int64
	// witnessed is set if two looks place the change in the window; vague, if nothing on disk dates it.
	witnessed, vague bool
}

// in returns what a commit has of the file, under either of its names.
func (c candidate) in(a *area, commit string) (content, error) {
	blob, err := blobAt(a.Repo, commit, c.path)
	if err == nil && blob.absent() && c.formerly != "" {
		return blobAt(a.Repo, commit, c.formerly)
	}
	return blob, err
}

// olderEdits leaves out those of commits from the future if we saw the change happen.
func (c candidate) olderEdits(h *history) []olderEdit {
	return slices.DeleteFunc(slices.Concat(h.older[c.path], h.older[c.formerly]), func(edit olderEdit) bool { return edit.age == postdated && c.witnessed })
}

// text returns the sketch of a content, or nil if it is no text or is lost.
func (l *look) text(a *area, path string, c content) sketch {
	if c.absent() {
		return emptySketch()
	}
	if s, kept := l.ledger.Sketches[c.Hash]; kept && c.Blob == "" {
		return s
	}
	for _, id := range slices.Backward(c.ids()) {
		if _, tried := l.blobs[id]; !tried {
			l.blobs[id] = nil
			if object, err := a.Repo.Read(id, maxText); err == nil && object.Size <= maxText {
				l.blobs[id] = sketchOf(path, object.Data)
			}
		}
		if l.blobs[id] != nil {
			return l.blobs[id]
		}
	}
	return l.ledger.Sketches[c.Hash]
}

// sources lists the older contents from which git may have made the file, and the older edits that it may have applied.
func (l *look) sources(ctx context.Context, a *area, h *history, c candidate) (bases, mixed []content, edits [][2]content, err error) {
	for _, base := range h.bases {
		blob, err := c.in(a, base)
		if err != nil {
			return nil, nil, nil, err
		}
		bases = append(bases, blob)
	}
	mixed, edits = []content{c.then}, c.carried
	// A commit that was pruned since is as good as none.
	if before, _ := c.in(a, c.from); len(bases) > 0 && !before.same(bases[0]) {
		// History moved under the file, and took along what was not committed.
		if mixed = append(mixed, bases[0]); c.from != "" {
			forked, _ := c.in(a, h.fork(ctx, a, c.from))
			edits = append(edits, [2]content{before, c.then}, [2]content{forked, c.then})
		}
	}
	for _, edit := range slices.Concat(c.olderEdits(h), h.strays) {
		// That another branch deleted the file says nothing of its lines here.
		if edit.New.ID != "" {
			edits = append(edits, [2]content{blobOf(edit.Old), blobOf(edit.New)})
		}
	}
	return bases, mixed, edits, nil
}

// judge measures a candidate's new content, or says why it has none.
func (l *look) judge(ctx context.Context, a *area, h *history, c candidate) (Delta, Excuse, error) {
	bases, mixed, edits, err := l.sources(ctx, a, h, c)
	switch {
	case err != nil:
		return Delta{}, "", err
	case c.vague && !h.committed[c.path]:
		return Delta{}, Undated, nil
	case slices.ContainsFunc(bases, c.now.same), slices.ContainsFunc(c.olderEdits(h), func(edit olderEdit) bool { return c.now.same(blobOf(edit.New)) }):
		return Delta{}, Brought, nil
	}
	now, then := l.text(a, c.path, c.now), l.text(a, c.path, c.then)
	if now != nil && bytes.Equal(now, then) { // an empty file, or other line endings
		return Delta{}, Touched, nil
	}
	if l.brought(a, c, bases, mixed, edits) {
		return Delta{}, Brought, nil
	}
	delta := Delta{Path: c.key, At: c.at, Deleted: c.now.absent(), Whole: now == nil || then == nil}
	if delta.Whole {
		if now != nil && c.then.Lines > 0 { // the sketch had to go, but its length is known
			delta.Added, delta.Removed = max(now.lines()-c.then.Lines, 0), max(c.then.Lines-now.lines(), 0)
		}
		return delta, "", nil
	}
	// Against the nearest source, the lines that a pull brought into the same file are not counted.
	for i, source := range mixed {
		if text := l.text(a, c.path, source); text != nil {
			if added, removed := lineDelta(text, now); i == 0 || added+removed < delta.Added+delta.Removed {
				delta.Added, delta.Removed, delta.Blank = added, removed, text.sameInk(now)
			}
		}
	}
	return delta, "", nil
}

// brought reports whether older contents and edits account for every line that came or went.
func (l *look) brought(a *area, c candidate, bases, mixed []content, edits [][2]content) bool {
	now := l.text(a, c.path, c.now)
	if now == nil || c.now.absent() {
		return false
	}
	// Lines in a new order are new work, though there is no new line.
	for _, source := range mixed {
		text, net := l.text(a, c.path, source), newTurnover()
		if net.add(text, now); text != nil && net.empty() {
			return bytes.Equal(text, now)
		}
	}
	// git may have begun with the file as it was, or thrown that away for any commit's.
	starts, allowed, taken := [][]content{mixed}, newTurnover(), map[[2]content]bool{}
	for _, base := range bases {
		starts = append(starts, []content{base})
	}
	for _, edit := range edits {
		// One edit may be on many branches, but is applied once.
		if from, to := l.text(a, c.path, edit[0]), l.text(a, c.path, edit[1]); from != nil && to != nil && !taken[edit] {
			allowed.add(from, to)
			starts, taken[edit] = append(starts, edit[1:]), true
		}
	}
	return slices.ContainsFunc(starts, func(start []content) bool {
		var texts []sketch
		for _, source := range start {
			if text := l.text(a, c.path, source); text != nil {
				texts = append(texts, text)
			}
		}
		return len(texts) > 0 && explained(now, texts, allowed)
	})
}
