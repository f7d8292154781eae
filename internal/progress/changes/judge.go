package changes

import (
	"bytes"
	"context"
	"slices"
)

// candidate is a file that differs from what it was at the start of the window.
type candidate struct {
	key, path string
	then, now content
	// from is the commit that was checked out when the file was last seen as it was then.
	from string
	at   int64
	// witnessed is set if two looks place the change in the window; vague, if nothing on disk dates it.
	witnessed, vague bool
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
		blob, err := blobAt(a.Repo, base, c.path)
		if err != nil {
			return nil, nil, nil, err
		}
		bases = append(bases, blob)
	}
	mixed = []content{c.then}
	// A commit that was pruned since is as good as none.
	if before, _ := blobAt(a.Repo, c.from, c.path); len(bases) > 0 && !before.same(bases[0]) {
		// History moved under the file, and took along what was not committed.
		if mixed = append(mixed, bases[0]); c.from != "" {
			forked, _ := blobAt(a.Repo, h.fork(ctx, a, c.from), c.path)
			edits = append(edits, [2]content{before, c.then}, [2]content{forked, c.then})
		}
	}
	for _, edit := range slices.Concat(h.older[c.path], h.strays) {
		if edit.age == old || !c.witnessed {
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
	case slices.ContainsFunc(bases, c.now.same), !c.now.absent() && slices.ContainsFunc(h.older[c.path], func(edit olderEdit) bool {
		return c.now.is(edit.New.ID) && (edit.age == old || !c.witnessed)
	}):
		return Delta{}, Brought, nil
	}
	now, then := l.text(a, c.path, c.now), l.text(a, c.path, c.then)
	if now != nil && bytes.Equal(now, then) { // an empty file, or other line endings
		return Delta{}, Touched, nil
	}
	if l.brought(a, h, c, mixed, edits) {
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
func (l *look) brought(a *area, h *history, c candidate, mixed []content, edits [][2]content) bool {
	if c.now.absent() {
		return slices.ContainsFunc(h.older[c.path], func(edit olderEdit) bool {
			return edit.New.ID == "" && (edit.age == old || !c.witnessed)
		})
	}
	var texts []sketch
	for _, source := range mixed {
		if text := l.text(a, c.path, source); text != nil {
			texts = append(texts, text)
		}
	}
	now := l.text(a, c.path, c.now)
	if now == nil || len(texts) == 0 {
		return false
	}
	allowed, taken := newTurnover(), map[[2]content]int{}
	for _, edit := range edits {
		from, to := l.text(a, c.path, edit[0]), l.text(a, c.path, edit[1])
		// One edit may be on many branches, but is applied once.
		if taken[edit]++; from != nil && to != nil && taken[edit] == 1 {
			allowed.add(from, to)
		}
	}
	// Lines in a new order are new work, though there is no new line.
	for _, text := range texts {
		net := newTurnover()
		if net.add(text, now); net.empty() {
			return bytes.Equal(text, now)
		}
	}
	return explained(now, texts, allowed)
}

// withoutMoves drops the files that only changed their names.
func (l *look) withoutMoves(a *area, line *lineage, candidates []candidate) ([]candidate, error) {
	left, arrived := map[string]bool{}, map[string]bool{}
	mark := func(set map[string]bool, c content) {
		for _, id := range c.ids() {
			set[id] = true
		}
	}
	for _, c := range candidates {
		if c.now.absent() {
			mark(left, c.then)
		}
		mark(arrived, c.now)
	}
	// A file keeps its mtime when it is renamed, so one end of a move may seem older than the window.
	for _, key := range a.keys {
		r := l.ledger.Files[key]
		if line != a.line || len(candidates) == 0 {
			break
		}
		if now := r.now(); now.absent() && len(r.Versions) > 1 && r.Versions[len(r.Versions)-2].At < l.start {
			mark(left, r.Versions[len(r.Versions)-2].content)
		} else if slices.ContainsFunc(now.ids(), func(id string) bool { return left[id] }) {
			base, err := blobAt(a.Repo, line.base(), a.gitPath(key))
			if err != nil {
				return nil, err
			}
			if len(r.Versions) > 1 || !base.same(now.content) {
				mark(arrived, now.content)
			}
		}
	}
	return slices.DeleteFunc(candidates, func(c candidate) bool {
		moved := c.now.absent() && slices.ContainsFunc(c.then.ids(), func(id string) bool { return arrived[id] }) ||
			c.then.absent() && slices.ContainsFunc(c.now.ids(), func(id string) bool { return left[id] })
		if moved {
			l.excuse(Moved, c.key)
		}
		return moved
	}), nil
}
