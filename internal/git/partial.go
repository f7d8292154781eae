package git

import (
	"context"
	"slices"
)

// PartialTree writes the tree that git commit PATHS would record: HEAD's, with those tracked
// files as they are on disk. With include it starts from the index, as git commit -i does.
// A relative path starts at the root.
func (r *Repo) PartialTree(ctx context.Context, scratch string, paths []string, include bool) (string, error) {
	head, err := r.Head()
	if err != nil {
		return "", err
	}
	onPaths := func(args ...string) []string { return slices.Concat(args, []string{"--"}, paths) }
	known := []string{"ls-files", "--error-unmatch"}
	if head.Commit != "" {
		known = append(known, "--with-tree=HEAD")
	}
	if err := r.git.withIndex(r.index).run(ctx, onPaths(known...)...); err != nil {
		return "", hinted(err.Error(), "name tracked files or folders, as for git commit")
	}
	onDisk, err := r.TrackedTree(ctx, scratch)
	if err != nil {
		return "", err
	}
	from := ""
	if include {
		from = r.index
	}
	git, done, err := r.scratchIndex(scratch, from)
	if err != nil {
		return "", err
	}
	defer done()
	if !include && head.Commit != "" {
		if err := git.run(ctx, "read-tree", head.Commit); err != nil {
			return "", err
		}
	}
	if err := git.run(ctx, onPaths("reset", "--quiet", onDisk)...); err != nil {
		return "", err
	}
	return git.line(ctx, "write-tree")
}
