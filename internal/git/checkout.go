package git

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Checkout writes trees of a repository into a folder of ours. Its index lies
// in a control git dir outside that folder, so that nothing a command does
// there with git can hide a change.
type Checkout struct {
	repo    *Repo
	control string
	index   string
	work    string
	git     runner
}

// Checkout names the two folders; it writes nothing yet.
func (r *Repo) Checkout(control, work string) *Checkout {
	env := sealed(r.Env).With("GIT_DIR", control).With("GIT_WORK_TREE", work)
	return &Checkout{r, control, filepath.Join(control, "index"), work, runner{dir: work, env: env, isolate: true}}
}

// Revision is what a checkout is to hold.
type Revision struct {
	Tree string
	// Commit is empty for an uncommitted tree, which then stands on Parents.
	Commit  string
	Parents []string
}

// Update makes the tracked files equal to a revision's, and leaves alone those
// that already are, so that their mtimes keep build caches warm. Given a patch,
// it only writes the files that changed, and the caller must have removed those that are gone.
//
// It also gives the folder a disposable .git with the user's refs, so that git
// works there and nothing leaks back, and returns the commit at its HEAD.
func (c *Checkout) Update(ctx context.Context, to Revision, patch *Patch) (head string, err error) {
	var both errgroup.Group
	both.Go(func() error { return c.readTree(ctx, to.Tree, patch) })
	head, err = c.publish(ctx, to)
	if err = cmp.Or(both.Wait(), err); err != nil {
		return "", err
	}
	return head, copyIndex(c.index, filepath.Join(c.work, ".git", "index"))
}

func (c *Checkout) readTree(ctx context.Context, tree string, patch *Patch) error {
	extra := Settings{{Key: "core.attributesfile", Value: os.DevNull}, {Key: "checkout.workers", Value: "0"}}
	if err := c.repo.writeGitDir(c.control, extra); err != nil {
		return err
	}
	if err := rewrite(filepath.Join(c.control, "HEAD"), []byte("ref: refs/heads/snapshot\n")); err != nil {
		return err
	}
	if patch != nil {
		return c.apply(ctx, patch)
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

// publish writes the folder's own .git. For a tree with no commit it makes one, the same every time.
func (c *Checkout) publish(ctx context.Context, revision Revision) (string, error) {
	dir := filepath.Join(c.work, ".git")
	if err := c.repo.writeGitDir(dir, nil); err != nil {
		return "", err
	}
	if err := c.repo.writeRefs(dir); err != nil {
		return "", err
	}
	head, commit := filepath.Join(dir, "HEAD"), revision.Commit
	if commit == "" {
		err := os.WriteFile(head, []byte("ref: refs/heads/snapshot\n"), 0o600)
		if err == nil {
			commit, err = c.standIn(ctx, dir, revision.Tree, revision.Parents)
		}
		if err == nil {
			err = os.Remove(head)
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
