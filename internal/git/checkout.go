package git

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/objfile"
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
	// pointers are the Git LFS files that are not filtered.
	pointers []string
}

// Checkout names the two folders; it writes nothing yet.
func (r *Repo) Checkout(control, work string) *Checkout {
	env := isolated(r.Env).With("GIT_DIR", control).With("GIT_WORK_TREE", work)
	git := runner{dir: work, env: env, isolate: true}
	return &Checkout{repo: r, control: control, index: filepath.Join(control, "index"), work: work, git: git}
}

// Revision is what a checkout is to hold.
type Revision struct {
	Tree string
	// Commit is empty for an uncommitted tree, which then gets a placeholder commit with Parents.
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
	if err := cmp.Or(both.Wait(), err); err != nil {
		return "", err
	}
	return head, copyIndex(c.index, filepath.Join(c.work, ".git", "index"))
}

func (c *Checkout) readTree(ctx context.Context, tree string, patch *Patch) error {
	extra := Settings{{Key: "core.attributesfile", Value: devNull}, {Key: "checkout.workers", Value: "0"}}
	content, err := c.gitDir(c.control, "ref: refs/heads/snapshot", extra)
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
	err = c.git.stream(ctx, diff, "diff-files", "-p", "--no-ext-diff", "--no-textconv", "--ignore-submodules=all")
	return records(out), err
}

// publish writes the folder's own .git, all but its index.
func (c *Checkout) publish(revision Revision) (head string, err error) {
	head = revision.Commit
	var object []byte
	if head == "" {
		head, object, err = c.placeholderCommit(revision)
		if err != nil {
			return "", err
		}
	}
	content, err := c.gitDir(filepath.Join(c.work, ".git"), head, nil)
	if err != nil {
		return "", err
	}
	if err := c.repo.addRefs(content); err != nil {
		return "", err
	}
	if object != nil {
		content["objects/"+head[:2]+"/"+head[2:]] = object
	}
	return head, fsutil.Mirror(filepath.Join(c.work, ".git"), content)
}

// placeholderText is that of a commit, the same every time, for a tree that has none.
func (r *Repo) placeholderText(revision Revision) ([]byte, error) {
	text := fmt.Appendf(nil, "tree %s\n", revision.Tree)
	date := "1000000000 +0000"
	for _, id := range revision.Parents {
		parent, err := r.Commit(id)
		if err != nil {
			return nil, err
		}
		text = fmt.Appendf(text, "parent %s\n", id)
		date = parent.date
	}
	identity := "preflight <preflight@invalid> " + date
	return fmt.Appendf(text, "author %s\ncommitter %[1]s\n\nWork that is not committed yet\n", identity), nil
}

// placeholderCommit makes a loose object of that commit.
func (c *Checkout) placeholderCommit(revision Revision) (id string, loose []byte, err error) {
	text, err := c.repo.placeholderText(revision)
	if err != nil {
		return "", nil, err
	}
	var file bytes.Buffer
	writer := objfile.NewWriter(&file)
	if err := writer.WriteHeader(plumbing.CommitObject, int64(len(text))); err != nil {
		return "", nil, err
	}
	// The writer's own id will not do: go-git fixes the hash function when it is compiled.
	sum := c.repo.objectHash(plumbing.CommitObject, int64(len(text)))
	_, err = io.MultiWriter(writer, sum).Write(text)
	err = errors.Join(err, writer.Close())
	return hex.EncodeToString(sum.Sum(nil)), file.Bytes(), err
}
