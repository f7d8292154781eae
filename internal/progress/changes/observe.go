package changes

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/git"
)

// observe brings one file's record up to date.
func (f *finder) observe(ctx context.Context, a *area, key string, listed git.Listed) {
	var r *record
	s, err := statOf(f.file(key))
	if errors.Is(err, fs.ErrNotExist) {
		if listed.Sparse {
			f.seen[key] = true
			delete(f.ledger.Files, key)
		}
		return
	}
	f.seen[key] = true
	switch {
	case err != nil:
	case slices.ContainsFunc(f.query.Outputs, func(output fs.FileInfo) bool { return os.SameFile(output, s.FileInfo) }):
		f.ledger.Outputs = remember(f.ledger.Outputs, key)
		f.leftOut[key] = true
		delete(f.ledger.Files, key)
		return
	default:
		r, err = f.update(ctx, a, key, s, listed.Clean)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist): // it was deleted just now
		f.seen[key] = false
	case err != nil:
		f.found.Unreadable = append(f.found.Unreadable, key)
	default:
		f.ledger.Files[key] = r
		a.keys = append(a.keys, key)
	}
}

func (f *finder) update(ctx context.Context, a *area, key string, s stat, clean string) (*record, error) {
	r := f.ledger.Files[key]
	if s.ctime > f.now && s.ctime <= f.now+int64(skew) { // it may have changed since git looked
		clean = ""
	}
	if r != nil && r.Stat == s.String() {
		r.now().learn(content{Blob: clean})
		return r, nil
	}
	// A file that git reports as clean need not be read if there is no record to compare it with.
	now := content{Blob: clean}
	if r != nil || clean == "" {
		hash, text, err := read(ctx, a.Repo, f.file(key), s)
		if err != nil {
			return nil, err
		}
		now.Hash, now.Lines = hash, text.lines()
		if text != nil && clean == "" {
			f.ledger.Fingerprints[hash] = text
		}
	}
	if r == nil {
		r = &record{}
	}
	if isXML(key) && now.Hash != "" {
		r.Role = roleByText(key, startOf(f.file(key)))
	}
	if len(r.Versions) > 0 && r.now().same(now) {
		r.now().learn(now)
	} else {
		f.add(a, r, version{content: now, At: f.changedAt(s, len(r.Versions) == 0)})
		if s.mtime > f.now+int64(skew) {
			f.found.Postdated = append(f.found.Postdated, key)
		}
	}
	r.Stat = s.String()
	if s.ctime >= f.now-tick(s.ctime) {
		r.Stat = ""
	}
	return r, nil
}

// learn adds the other names of the same content.
func (v *version) learn(same content) {
	if same.Hash != "" {
		v.Hash, v.Lines = same.Hash, same.Lines
	}
	if same.Blob != "" {
		v.Blob = same.Blob
	}
}

func (f *finder) add(a *area, r *record, v version) {
	if len(r.Versions) == 0 && f.ledger.Last > 0 && v.At > 0 {
		r.Versions = []version{{}}
	}
	v.After, v.From = f.ledger.Last, f.ledger.Repos[a.key].Head
	r.Versions = append(r.Versions, v)
}

// noteDeletions deals with the files that are on record and were not seen.
func (f *finder) noteDeletions() {
	for key, r := range f.ledger.Files {
		holdsFile := func(dir string) bool { return strings.HasPrefix(key, dir+"/") }
		if f.seen[key] || slices.ContainsFunc(f.found.Unreadable, holdsFile) {
			continue
		}
		a := f.areaOf(key)
		_, err := statOf(f.file(key))
		switch {
		case a == nil || err == nil || f.role(a, key) == noise: // it is ignored now, which is no change to it
			delete(f.ledger.Files, key)
			continue
		case !errors.Is(err, fs.ErrNotExist):
			f.found.Unreadable = append(f.found.Unreadable, key)
			continue
		case !r.now().absent():
			gone := f.deletion(f.file(key))
			gone.At = max(gone.At, f.ledger.Last)
			r.Stat = ""
			f.add(a, r, gone)
		}
		a.keys = append(a.keys, key)
	}
}

// noteEarlierDeletions records the files that git had at the start of the window, and the first check did not find.
func (f *finder) noteEarlierDeletions(ctx context.Context, a *area) error {
	if f.ledger.First < f.start || a.branch.base() == "" || a.Repo.Root == "" {
		return nil
	}
	files, err := a.Repo.Files(ctx, a.branch.base())
	for _, entry := range files {
		key, inside := a.keyOf(entry.Path)
		if !inside || entry.IsSubmodule() || f.seen[key] || f.ledger.Files[key] != nil || f.role(a, key) != work {
			continue
		}
		if _, err := statOf(f.file(key)); errors.Is(err, fs.ErrNotExist) {
			gone := f.deletion(f.file(key))
			if gone.At > f.ledger.First {
				gone.At, gone.Vague = f.ledger.First, true
			}
			f.ledger.Files[key] = &record{Versions: []version{gone}}
			a.keys = append(a.keys, key)
		}
	}
	return err
}

// noteRepo records what git will have forgotten by the next check.
func (f *finder) noteRepo(ctx context.Context, a *area) (repoRecord, error) {
	noted := repoRecord{Head: a.head, Stashes: f.ledger.Repos[a.key].Stashes}
	refs, err := a.Repo.Refs()
	if _, stashed := refs.Find("refs/stash"); !stashed {
		return noted, err
	}
	stashes, err := a.Repo.Reflog(ctx, "refs/stash", maxRemembered)
	for _, stash := range slices.Backward(stashes) {
		noted.Stashes = remember(noted.Stashes, stash.ID)
	}
	return noted, err
}
