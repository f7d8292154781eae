package snapshot

import (
	"context"
	"io"
	"path"
	"slices"
)

// Touched lists the tracked files that were written or removed, even if they
// have been put back since. They are sorted.
func (s *Slot) Touched() []string {
	var touched []string
	now := make([]seal, len(s.files))
	s.takeSeals(now)
	for i, one := range now {
		if one == 0 || one != s.seals[i] {
			touched = append(touched, s.files[i].Path)
		}
	}
	return touched
}

// Settle puts back the tracked files. It lists those that differed from the
// tree and writes their diff. Untracked files stay, since a later command may need them.
func (s *Slot) Settle(ctx context.Context, diff io.Writer) ([]string, error) {
	touched := s.Touched()
	if len(touched) == 0 {
		return nil, nil
	}
	var modified []string
	for _, m := range s.mounts {
		files, err := m.checkout.Modified(ctx, diff)
		if err != nil { // its very folder is gone
			modified = touched
			break
		}
		for _, file := range files {
			// git calls an untouched file modified if it was committed against its own attributes.
			if _, ok := slices.BinarySearch(touched, path.Join(m.path, file)); ok {
				modified = append(modified, path.Join(m.path, file))
			}
		}
	}
	if err := s.checkOut(ctx); err != nil {
		return nil, cannotBuild(ctx, err)
	}
	return modified, cannotBuild(ctx, s.markClean())
}
