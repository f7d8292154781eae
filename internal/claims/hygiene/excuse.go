package hygiene

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/scan"
)

// excuse closes every hit that a known commit or a peer accounts for.
func (s *search) excuse(ctx context.Context, known []string) error {
	for _, commit := range known {
		if !s.anyOpen() {
			return nil
		}
		if err := s.excuseByAncestor(ctx, commit); err != nil {
			return err
		}
	}
	if !s.anyOpen() || s.change.Peers == nil {
		return nil
	}
	peers, err := s.change.Peers()
	if err != nil {
		return err
	}
	compared := map[git.Entry]bool{}
	for _, peer := range peers {
		if !slices.Contains(known, peer) {
			if err := s.excuseByPeer(peer, compared); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *search) anyOpen() bool {
	return slices.ContainsFunc(s.candidates, func(file *candidate) bool { return len(file.open) > 0 })
}

// pairWith pairs the file's lines with those of another version, and closes the hits among them.
func (file *candidate) pairWith(find scan.Finder, text []byte, tiers []similarity) {
	for i := range file.lines {
		file.lines[i].paired = false
	}
	pair(occurrences(text, find(file.entry.Path, text), file.keys), file.lines, tiers)
	for _, line := range file.lines {
		if line.paired {
			delete(file.open, line.line)
		}
	}
}

func (s *search) excuseByAncestor(ctx context.Context, commit string) error {
	changes, err := s.change.Diff(commit)
	if err != nil {
		return err
	}
	changes = withoutRenames(changes, s.exempt, filepath.Ext)
	oldOf := make(map[string]git.Entry, len(changes))
	for _, change := range changes {
		oldOf[change.Path] = change.Old
	}
	// The hits that nothing in their own file accounts for, and where each belongs.
	var arrivals []occurrence
	var owners []*candidate
	wanted := keySet{}
	for _, file := range s.candidates {
		old, changed := oldOf[file.entry.Path]
		if !changed || len(file.open) == 0 {
			clear(file.open)
			continue
		}
		text, err := textOf(s.change.Repo, old)
		if err != nil {
			return err
		}
		file.pairWith(s.find, text, anywhere)
		for _, line := range file.lines {
			if _, open := file.open[line.line]; open {
				arrivals = append(arrivals, line)
				owners = append(owners, file)
				wanted[line.key] = struct{}{}
			}
		}
	}
	if len(arrivals) == 0 {
		return nil
	}
	departures, err := s.departures(ctx, changes, wanted)
	pair(departures, arrivals, anywhere)
	for i, line := range arrivals {
		if line.paired {
			delete(owners[i].open, line.line)
		}
	}
	return err
}

// departures lists the hits with one of the keys that the change takes out of their files.
func (s *search) departures(ctx context.Context, changes []git.Change, keys keySet) ([]occurrence, error) {
	var gone []occurrence
	for _, change := range changes {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if s.exempt(change.Path) {
			continue
		}
		oldText, err := textOf(s.change.Repo, change.Old)
		if err != nil {
			return nil, err
		}
		// Only a hit can have moved: the same words in a README excuse nothing.
		hits := s.find(change.Path, oldText)
		if len(hits) == 0 {
			continue
		}
		newText, err := textOf(s.change.Repo, change.New)
		if err != nil {
			return nil, err
		}
		old := occurrences(oldText, hits, keys)
		pair(old, occurrences(newText, s.find(change.Path, newText), keys), anywhere)
		for _, line := range old {
			if !line.paired {
				gone = append(gone, line)
			}
		}
	}
	return gone, nil
}

func (s *search) excuseByPeer(peer string, compared map[git.Entry]bool) error {
	excused := false
	for _, file := range s.candidates {
		if len(file.open) == 0 {
			continue
		}
		entry, err := s.change.Repo.Lookup(peer, file.entry.Path)
		if err != nil {
			return err
		}
		if compared[entry] {
			continue
		}
		compared[entry] = true
		text, err := textOf(s.change.Repo, entry)
		if err != nil {
			return err
		}
		before := len(file.open)
		file.pairWith(s.find, text, inContext)
		excused = excused || len(file.open) < before
	}
	if excused {
		s.outcome.Peers = append(s.outcome.Peers, peer)
	}
	return nil
}
