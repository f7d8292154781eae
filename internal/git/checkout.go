package git

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Checkout writes trees of a repository into a folder of ours. Its index lies
// in a control git dir outside that folder, so that nothing a command does
// there with git can hide a change.
type Checkout struct {
	repo    *Repo
	control string
	work    string
	git     runner
}

// Checkout names the two folders; it writes nothing yet.
func (r *Repo) Checkout(control, work string) *Checkout {
	env := sealed(r.Env).With("GIT_DIR", control).With("GIT_WORK_TREE", work)
	return &Checkout{r, control, work, runner{dir: work, env: env, isolate: true}}
}

// Update makes every tracked file equal to the tree's, and leaves alone those
// that already are, so that their mtimes keep build caches warm.
func (c *Checkout) Update(ctx context.Context, tree string) error {
	extra := Settings{{Key: "core.attributesfile", Value: os.DevNull}, {Key: "checkout.workers", Value: "0"}}
	if err := c.repo.writeGitDir(c.control, extra); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(c.control, "HEAD"), []byte("ref: refs/heads/snapshot\n"), 0o600); err != nil {
		return err
	}
	return c.git.run(ctx, "read-tree", "--reset", "-u", tree)
}

// Modified lists the tracked files that are no longer as Update left them, and writes their diff.
func (c *Checkout) Modified(ctx context.Context, diff io.Writer) ([]string, error) {
	// Without the refresh, a file that was only touched would be listed.
	if err := c.git.run(ctx, "update-index", "-q", "--ignore-submodules", "--refresh"); err != nil {
		return nil, err
	}
	out, err := c.git.output(ctx, "diff-files", "-z", "--name-only", "--ignore-submodules=all")
	if err != nil || out == "" {
		return nil, err
	}
	return records(out), c.git.stream(ctx, diff, "diff-files", "-p", "--no-ext-diff", "--no-textconv", "--ignore-submodules=all")
}

// Publish gives the folder a disposable .git with the user's refs, so that git
// works there and nothing leaks back. For a tree with no commit it makes one,
// the same every time, on the given parents. It returns the commit at HEAD.
func (c *Checkout) Publish(ctx context.Context, commit, tree string, parents []string) (string, error) {
	dir := filepath.Join(c.work, ".git")
	if err := c.repo.writeGitDir(dir, nil); err != nil {
		return "", err
	}
	if err := c.repo.writeRefs(dir); err != nil {
		return "", err
	}
	if err := copyIndex(filepath.Join(c.control, "index"), filepath.Join(dir, "index")); err != nil {
		return "", err
	}
	head := filepath.Join(dir, "HEAD")
	if commit == "" {
		err := os.WriteFile(head, []byte("ref: refs/heads/snapshot\n"), 0o600)
		if err == nil {
			commit, err = c.standIn(ctx, dir, tree, parents)
		}
		if err != nil {
			return "", err
		}
	}
	return commit, os.WriteFile(head, []byte(commit+"\n"), 0o600)
}

func (c *Checkout) standIn(ctx context.Context, gitDir, tree string, parents []string) (string, error) {
	lines, date := []string{"tree " + tree}, "1000000000 +0000"
	for _, id := range parents {
		parent, err := c.repo.Commit(id)
		if err != nil {
			return "", err
		}
		lines, date = append(lines, "parent "+id), parent.date
	}
	identity := "preflight <preflight@invalid> " + date
	lines = append(lines, "author "+identity, "committer "+identity, "", "Work that is not committed yet\n")
	return c.git.withEnv("GIT_DIR", gitDir).withInput(strings.Join(lines, "\n")).
		line(ctx, "hash-object", "-t", "commit", "-w", "--literally", "--stdin")
}
