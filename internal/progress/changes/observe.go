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
func (l *look) observe(ctx context.Context, a *area, key string, listed git.Listed) {
	file, r := l.file(key), l.ledger.Files[key]
	s, err := statOf(file)
	if errors.Is(err, fs.ErrNotExist) {
		if listed.Sparse {
			l.seen[key] = true
			delete(l.ledger.Files, key)
		}
		return
	}
	l.seen[key] = true
	switch {
	case err != nil:
	case slices.ContainsFunc(l.Outputs, func(output fs.FileInfo) bool { return os.SameFile(output, s.FileInfo) }):
		l.ledger.Outputs, l.leftOut[key] = remember(l.ledger.Outputs, key), true
		delete(l.ledger.Files, key)
		return
	default:
		r, err = l.update(ctx, a, key, s, listed.Clean)
	}
	if err != nil {
		l.found.Unreadable = append(l.found.Unreadable, key)
	} else if r != nil {
		l.ledger.Files[key], a.keys = r, append(a.keys, key)
	}
}

func (l *look) update(ctx context.Context, a *area, key string, s stat, clean string) (*record, error) {
	r := l.ledger.Files[key]
	if s.ctime > l.now && s.ctime <= l.now+int64(skew) { // it may have changed since git looked
		clean = ""
	}
	if r != nil && r.Stat == s.String() {
		r.now().learn(content{Blob: clean})
		return r, nil
	}
	// A file that git vouches for, and that we have nothing to compare with, need not be read.
	now := content{Blob: clean}
	if r != nil || clean == "" {
		hash, text, err := read(ctx, a.Repo, l.file(key), s)
		if err != nil {
			return nil, err
		}
		if now.Hash, now.Lines = hash, text.lines(); text != nil && clean == "" {
			l.ledger.Sketches[hash] = text
		}
	}
	if r == nil {
		r = &record{}
	}
	if isXML(key) && now.Hash != "" {
		r.Role = roleByText(key, startOf(l.file(key)))
	}
	if len(r.Versions) > 0 && r.now().same(now) {
		r.now().learn(now)
	} else {
		l.add(a, r, version{content: now, At: l.arrival(s, len(r.Versions) == 0)})
		if s.mtime > l.now+int64(skew) {
			l.found.Postdated = append(l.found.Postdated, key)
		}
	}
	if r.Stat = s.String(); s.ctime >= l.now-tick(s.ctime) {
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

func (l *look) add(a *area, r *record, v version) {
	if len(r.Versions) == 0 && l.ledger.Last > 0 && v.At > 0 {
		r.Versions = []version{{}}
	}
	v.After, v.From = l.ledger.Last, l.ledger.Repos[a.key].Head
	r.Versions = append(r.Versions, v)
}

// noteDeletions deals with the files that are on record and were not seen.
func (l *look) noteDeletions() {
	for key, r := range l.ledger.Files {
		if l.seen[key] || slices.ContainsFunc(l.found.Unreadable, func(dir string) bool { return strings.HasPrefix(key, dir+"/") }) {
			continue
		}
		a := l.areaOf(key)
		_, err := statOf(l.file(key))
		switch {
		case a == nil || err == nil || l.role(a, key) == noise: // it is ignored now, which is no change to it
			delete(l.ledger.Files, key)
			continue
		case !errors.Is(err, fs.ErrNotExist):
			l.found.Unreadable = append(l.found.Unreadable, key)
			continue
		case !r.now().absent():
			gone := l.departure(l.file(key))
			gone.At, r.Stat = max(gone.At, l.ledger.Last), ""
			l.add(a, r, gone)
		}
		a.keys = append(a.keys, key)
	}
}

// noteEarlierDeletions records the files that git had at the start of the window and that were gone by our first look.
func (l *look) noteEarlierDeletions(ctx context.Context, a *area) error {
	if l.ledger.First < l.start || a.line.base() == "" || a.Repo.Root == "" {
		return nil
	}
	files, err := a.Repo.Files(ctx, a.line.base())
	for _, entry := range files {
		key, inside := a.keyOf(entry.Path)
		if !inside || entry.IsSubmodule() || l.seen[key] || l.ledger.Files[key] != nil || l.role(a, key) != work {
			continue
		}
		if _, err := statOf(l.file(key)); errors.Is(err, fs.ErrNotExist) {
			gone := l.departure(l.file(key))
			if gone.At > l.ledger.First {
				gone.At, gone.Vague = l.ledger.First, true
			}
			l.ledger.Files[key], a.keys = &record{Versions: []version{gone}}, append(a.keys, key)
		}
	}
	return err
}

// noteRepo records what git will have forgotten by the next look.
func (l *look) noteRepo(ctx context.Context, a *area) (repoRecord, error) {
	noted := repoRecord{Head: a.head, Stashes: l.ledger.Repos[a.key].Stashes}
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
