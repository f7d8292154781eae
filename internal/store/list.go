package store

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/preflight"
)

// ids yields every record's id, by the second in which it started, newest first.
func (s *Store) ids() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, shard := range slices.Backward(s.list("evidence")) {
			for _, name := range slices.Backward(s.list(filepath.Join("evidence", shard))) {
				if id, ok := strings.CutSuffix(name, ".json"); ok && len(id) > len(idTime) && !yield(id) {
					return
				}
			}
		}
	}
}

// List returns up to limit records that keep accepts, newest first, and the
// ids of the damaged ones that it met. A limit of zero means all.
func (s *Store) List(limit int, keep func(*preflight.Evidence) bool) (found []*preflight.Evidence, damaged []string) {
	second := ""
	for id := range s.ids() {
		// Ids are in no order within a second, so a second is read to its end.
		if limit > 0 && len(found) >= limit && id[:len(idTime)] != second {
			break
		}
		second = id[:len(idTime)]
		switch evidence, err := s.Load(id); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			damaged = append(damaged, id)
		case keep(evidence):
			found = append(found, evidence)
		}
	}
	slices.SortStableFunc(found, func(a, b *preflight.Evidence) int { return b.Started.Compare(a.Started) })
	if limit > 0 && len(found) > limit {
		found = found[:limit]
	}
	return found, damaged
}

// Find loads a record by its id, or by a start or an end of it that no other has.
func (s *Store) Find(part string) (*preflight.Evidence, error) {
	const hint = "preflight log lists the evidence that is kept"
	id := strings.ToLower(strings.TrimSpace(part))
	evidence, err := s.Load(id)
	if errors.Is(err, fs.ErrNotExist) && wellFormed(id) {
		var matches []string
		for candidate := range s.ids() {
			if strings.HasPrefix(candidate, id) || strings.HasSuffix(candidate, id) {
				matches = append(matches, candidate)
			}
		}
		if len(matches) > 1 {
			message := fmt.Sprintf("%d pieces of evidence match %q", len(matches), part)
			return nil, &preflight.Error{Message: message, Hint: hint}
		}
		if len(matches) == 1 {
			evidence, err = s.Load(matches[0])
		}
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, &preflight.Error{Message: fmt.Sprintf("there is no evidence %q", part), Hint: hint}
	case err != nil:
		return nil, &preflight.Error{Message: fmt.Sprintf("cannot open the evidence %s: %v", part, err), Hint: hint}
	}
	return evidence, nil
}
