package git

import (
	"context"
	"slices"
	"strings"
)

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
