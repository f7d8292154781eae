package git

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/preflight/preflight/internal/fsutil"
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
	head, err = c.publish(to)
	if err = cmp.Or(both.Wait(), err); err != nil {
		return "", err
	}
	return head, copyIndex(c.index, filepath.Join(c.work, ".git", "index"))
}

func (c *Checkout) readTree(ctx context.Context, tree string, patch *Patch) error {
	extra := Settings{{Key: "core.attributesfile", Value: os.DevNull}, {Key: "checkout.workers", Value: "0"}}
	content, err := c.repo.gitDir("ref: refs/heads/snapshot", extra)
	if err == nil {
		err = fsutil.Mirror(c.control, content, "index")
	}
	if err != nil {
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

// publish writes the folder's own .git, all but its index.
func (c *Checkout) publish(revision Revision) (head string, err error) {
	var object []byte
	if head = revision.Commit; head == "" {
		if head, object, err = c.standIn(revision); err != nil {
			return "", err
		}
	}
	content, err := c.repo.gitDir(head, nil)
	if err == nil {
		err = c.repo.addRefs(content)
	}
	if err != nil {
		return "", err
	}
	if object != nil {
		content["objects/"+head[:2]+"/"+head[2:]] = object
	}
	return head, fsutil.Mirror(filepath.Join(c.work, ".git"), content)
}

// standIn makes a loose commit, the same every time, for a tree that has none.
func (c *Checkout) standIn(revision Revision) (id string, loose []byte, err error) {
	lines, date := []string{"tree " + revision.Tree}, "1000000000 +0000"
	for _, id := range revision.Parents {
		parent, err := c.repo.Commit(id)
		if err != nil {
			return "", nil, err
		}
		lines, date = append(lines, "parent "+id), parent.date
	}
	identity := "preflight <preflight@invalid> " + date
	text := strings.Join(append(lines, "author "+identity, "committer "+identity, "", "Work that is not committed yet\n"), "\n")
	var packed bytes.Buffer
	sum := c.repo.newHash()
	zipper, _ := zlib.NewWriterLevel(&packed, zlib.NoCompression)
	_, _ = fmt.Fprintf(io.MultiWriter(sum, zipper), "commit %d\x00%s", len(text), text)
	err = zipper.Close()
	return hex.EncodeToString(sum.Sum(nil)), packed.Bytes(), err
}
