package git

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Change is one path that differs between two trees. Old is zero for an
// addition, and New for a deletion.
type Change struct {
	Path     string
	Old, New Entry
}

// rawDiff prints what parseDiff reads.
var rawDiff = []string{"diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--no-renames"}

// Diff lists what differs between two trees or commits, by object id alone, so
// that no diff driver, attribute or rename limit affects it. An empty from is the empty tree.
func (r *Repo) Diff(ctx context.Context, from, to string) ([]Change, error) {
	if from == to && to != "" {
		return nil, nil
	}
	args := slices.Concat(rawDiff, []string{"--ignore-submodules=none", cmp.Or(from, r.EmptyTree()), to, "--"})
	// With no index to read, a damaged or huge one costs nothing.
	out, err := r.git.withIndex(r.noIndex()).output(ctx, args...)
	if err != nil {
		return nil, err
	}
	return parseDiff(out)
}

func parseDiff(out string) ([]Change, error) {
	if out != "" && !strings.HasSuffix(out, "\x00") {
		return nil, malformed("diff-tree", out)
	}
	var changes []Change
	for pair := range slices.Chunk(records(out), 2) {
		fields := strings.Split(strings.TrimPrefix(pair[0], ":"), " ")
		if len(pair) != 2 || len(fields) != 5 || pair[1] == "" || !strings.HasPrefix(pair[0], ":") {
			return nil, malformed("diff-tree", pair[0])
		}
		change := Change{Path: pair[1]}
		for i, side := range []*Entry{&change.Old, &change.New} {
			mode, err := filemode.New(fields[i])
			if err != nil || (mode == filemode.Empty) != IsZero(fields[i+2]) {
				return nil, malformed("diff-tree", pair[0])
			}
			if mode != filemode.Empty {
				*side = Entry{change.Path, mode, fields[i+2]}
			}
		}
		changes = append(changes, change)
	}
	return changes, nil
}

// Renames maps the old path of each file that git takes for renamed between two trees to its new one.
func (r *Repo) Renames(ctx context.Context, from, to string) (map[string]string, error) {
	out, err := r.git.withIndex(r.noIndex()).
		output(ctx, "diff-tree", "-r", "-z", "--name-status", "--find-renames", "--diff-filter=R", from, to, "--")
	renames := map[string]string{}
	for fields := range slices.Chunk(strings.Split(out, "\x00"), 3) {
		if len(fields) == 3 {
			renames[fields[1]] = fields[2]
		}
	}
	return renames, err
}
