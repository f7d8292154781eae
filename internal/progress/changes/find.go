package changes

import (
	"cmp"
	"context"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/preflight/preflight/internal/git"
)

// Query says where to look, and since when.
type Query struct {
	// Project is the real path from which files are named.
	Project string
	Roots   []Root
	Start   time.Time
	// Bookkeeping are the real paths of files that are about the work, and no part of it.
	Bookkeeping []string
	// Outputs are the files to which our own output goes.
	Outputs []fs.FileInfo
}

// Delta is the new content of one file.
type Delta struct {
	Path           string
	Added, Removed int
	Deleted        bool
	// Whole is set if its lines could not be compared, and Blank if only whitespace changed.
	Whole, Blank bool
	// Guessed is set if only an mtime places the change in the window.
	Guessed bool
	// At is when it changed on disk, in Unix nanoseconds; zero if it is only in a commit.
	At int64
}

// Commit is a commit that holds new content.
type Commit struct {
	ID, Subject string
	At          time.Time
}

// Excuse is why something that stirred is no progress.
type Excuse string

// The excuses.
const (
	Touched  Excuse = "touched"
	Reverted Excuse = "reverted"
	Moved    Excuse = "moved"
	Brought  Excuse = "brought"
	Undated  Excuse = "undated"
)

// Found is the answer to a query. Its lists are sorted, the commits newest first.
type Found struct {
	Deltas      []Delta
	Commits     []Commit
	TestResults []string
	Excused     map[Excuse][]string
	// Hollow counts the commits of the checked-out branch that are dated in the window and hold nothing new.
	Hollow int
	// Base is the commit of the first root at the start of the window, if it has one.
	Base string
	// Unreadable files were not judged. Postdated files and commits carry a date in the future.
	Unreadable, Postdated []string
	// Rewound is set if the clock has been set back since the last look.
	Rewound bool
}

// look is one query at work.
type look struct {
	Query
	ledger     *Ledger
	start, now int64
	found      *Found

	areas      []*area
	opened     []*git.Repo
	seen       map[string]bool
	leftOut    map[string]bool
	departures map[string]version
	blobs      map[string]sketch
}

// Find brings the ledger up to date, and says what is new. After an error the ledger must not be kept.
func Find(ctx context.Context, query Query, ledger *Ledger, now time.Time) (*Found, error) {
	l := &look{
		Query: query, ledger: ledger, start: max(query.Start.UnixNano(), 2), now: now.UnixNano(),
		found: &Found{Excused: map[Excuse][]string{}},
		seen:  map[string]bool{}, leftOut: map[string]bool{}, departures: map[string]version{}, blobs: map[string]sketch{},
	}
	defer func() {
		for _, repo := range l.opened {
			repo.Close()
		}
	}()
	if err := l.observeAll(ctx); err != nil {
		return nil, err
	}
	for _, a := range l.areas {
		if err := l.judgeDisk(ctx, a); err != nil {
			return nil, err
		}
		if err := l.judgeBranches(ctx, a); err != nil {
			return nil, err
		}
	}
	ledger.trim(l.start)
	f := l.found
	f.Base = l.areas[0].line.base()
	slices.SortFunc(f.Deltas, func(a, b Delta) int { return strings.Compare(a.Path, b.Path) })
	slices.SortStableFunc(f.Commits, func(a, b Commit) int { return b.At.Compare(a.At) })
	for _, list := range [][]string{f.TestResults, f.Unreadable, f.Postdated} {
		slices.Sort(list)
	}
	for excuse, list := range f.Excused {
		slices.Sort(list)
		f.Excused[excuse] = slices.Compact(list)
	}
	return f, ctx.Err()
}

func (l *look) observeAll(ctx context.Context) error {
	ledger := l.ledger
	l.found.Rewound = ledger.rewind(l.now)
	if ledger.First = cmp.Or(ledger.First, l.now); ledger.Files == nil {
		ledger.Files = map[string]*record{}
	}
	if ledger.Sketches == nil {
		ledger.Sketches = map[string]sketch{}
	}
	for _, file := range l.Bookkeeping {
		l.leftOut[relative(l.Project, file)] = true
	}
	for _, key := range ledger.Outputs {
		l.leftOut[key] = true
	}
	for _, root := range l.Roots {
		if err := l.survey(ctx, root); err != nil {
			return err
		}
	}
	l.noteDeletions()
	repos := map[string]repoRecord{}
	for _, a := range l.areas {
		if err := l.noteEarlierDeletions(ctx, a); err != nil {
			return err
		}
		var err error
		if repos[a.key], err = l.noteRepo(ctx, a); err != nil {
			return err
		}
	}
	ledger.Repos, ledger.Last = repos, l.now
	return nil
}

func (l *look) excuse(why Excuse, key string) {
	l.found.Excused[why] = append(l.found.Excused[why], key)
}
