package changes

import "slices"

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
	candidates = slices.DeleteFunc(candidates, func(c candidate) bool {
		moved := c.now.absent() && slices.ContainsFunc(c.then.ids(), func(id string) bool { return arrived[id] }) ||
			c.then.absent() && slices.ContainsFunc(c.now.ids(), func(id string) bool { return left[id] })
		if moved {
			l.excuse(Moved, c.key)
		}
		return moved
	})
	return l.pairMoves(a, candidates), nil
}

// maxPairs bounds the search for files that were renamed and edited.
const maxPairs = 2500

// pairMoves makes one candidate of a deleted file and a new one that have most lines in common.
func (l *look) pairMoves(a *area, candidates []candidate) []candidate {
	var gone, made []*candidate
	for i := range candidates {
		if c := &candidates[i]; c.now.absent() {
			gone = append(gone, c)
		} else if c.then.absent() {
			made = append(made, c)
		}
	}
	if len(gone)*len(made) > maxPairs {
		return candidates
	}
	paired := map[string]bool{}
	for _, c := range made {
		best := 0.5
		for _, old := range gone {
			if share := l.text(a, old.path, old.then).share(l.text(a, c.path, c.now)); share > best && !paired[old.path] {
				best, c.then, c.formerly, c.from = share, old.then, old.path, old.from
			}
		}
		paired[c.formerly] = true
	}
	return slices.DeleteFunc(candidates, func(c candidate) bool { return paired[c.path] })
}
