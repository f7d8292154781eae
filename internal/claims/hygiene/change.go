package hygiene

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/preflight"
)

// Change is a tree and the history that may already have its lines.
type Change struct {
	Repo *git.Repo
	Tree string
	// Commit, if set, has the tree, and the commits that lead to it are part of the change.
	Commit string
	// Known are commits that the change builds on; none for a first commit.
	// A line is ours only if it is new against all of them.
	Known []string
	// Peers lists other commits that excuse a line which they have in the
	// same place. It is called only if there is a line to excuse.
	Peers func() ([]string, error)
	// Diff lists what differs between a commit and Tree.
	Diff func(from string) ([]git.Change, error)
	// Cleared, if set, is shared by the changes that are judged under one configuration.
	Cleared Cleared
	// AttributesFrom, if set, is the tree whose .gitattributes count in place of this one's.
	AttributesFrom string
}

// Cleared holds the files in which a check found nothing, so that the refs of one push do not each scan them.
type Cleared map[clearance]bool

type clearance struct {
	check preflight.Check
	file  git.Entry
}

// Examine runs the checks of added lines and the stock checks, reading each changed file once for all of them.
func Examine(
	ctx context.Context, change Change, checks []preflight.Check, cfg *config.Config,
) (map[preflight.Check]*Outcome, error) {
	if len(change.Known) == 0 {
		change.Known = []string{""}
	}
	changes, err := change.Diff(change.Known[0])
	if err != nil {
		return nil, err
	}
	var searches []*search
	var inspections []*inspection
	for _, check := range checks {
		if check.IsStock() {
			inspections = append(inspections, newInspection(change, check, cfg.Checks[check], changes))
		} else {
			searches = append(searches, newSearch(change, check, cfg.Checks[check]))
		}
	}
	if err := change.readFiles(ctx, changes, searches, inspections); err != nil {
		return nil, err
	}
	outcomes := map[preflight.Check]*Outcome{}
	for _, s := range searches {
		if err := s.excuse(ctx, change.Known); err != nil {
			return nil, err
		}
		outcomes[s.check] = new(s.conclude())
	}
	for _, in := range inspections {
		if err := in.excuse(change.Known); err != nil {
			return nil, err
		}
	}
	if err := change.inspectEarlier(ctx, inspections); err != nil {
		return nil, err
	}
	for _, in := range inspections {
		outcomes[in.check] = new(in.conclude())
	}
	return outcomes, nil
}

func (c Change) attributes() *git.Attributes {
	return c.Repo.Attributes(cmp.Or(c.AttributesFrom, c.Tree))
}

func (c Change) readFiles(
	ctx context.Context, changes []git.Change, searches []*search, inspections []*inspection,
) error {
	attributes := attributeReaders{now: c.attributes()}
	if c.Known[0] != "" {
		attributes.before = c.Repo.Attributes(c.Known[0])
	}
	exempt := func(path string) bool {
		return slices.ContainsFunc(searches, func(s *search) bool { return s.exempt(path) })
	}
	mayAddLines := map[string]bool{}
	for _, changed := range withoutRenames(changes, exempt, filepath.Ext) {
		mayAddLines[changed.Path] = changed.New.IsFile()
	}
	for _, changed := range changes {
		if err := ctx.Err(); err != nil {
			return err
		}
		file := &source{repo: c.Repo, entry: changed.New}
		if mayAddLines[changed.Path] {
			if err := scanFile(file, attributes, searches); err != nil {
				return err
			}
		}
		for _, in := range inspections {
			if err := in.inspect(file, attributes); err != nil {
				return err
			}
		}
	}
	return nil
}
