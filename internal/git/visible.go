package git

import (
	"context"
	"slices"
)

// VisibleFiles lists, each sorted, the paths in the index and those on disk that are neither in it nor ignored.
func (r *Repo) VisibleFiles(ctx context.Context) (tracked, untracked []string, err error) {
	list := func(args ...string) ([]string, error) {
		out, err := r.git.withEnv("GIT_INDEX_FILE", r.index).output(ctx, append([]string{"ls-files", "-z"}, args...)...)
		return slices.Compact(slices.Sorted(slices.Values(records(out)))), err
	}
	if tracked, err = list("--cached"); err != nil {
		return nil, nil, err
	}
	untracked, err = list("--others", "--exclude-standard")
	return tracked, untracked, err
}
