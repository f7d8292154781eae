package git

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/fsutil"
)

// noIndex is a path at which there is no file, which git reads as an empty index.
func (r *Repo) noIndex() string { return filepath.Join(r.GitDir, "preflight-no-index") }

// TemporaryIndex reports whether git made an index for this commit alone, as
// it does for git commit -a and git commit PATH.
func (r *Repo) TemporaryIndex() bool { return r.index != filepath.Join(r.GitDir, "index") }

// IndexDigest changes when the index in force does.
func (r *Repo) IndexDigest() uint32 {
	sum := crc32.NewIEEE()
	file, err := os.Open(r.index)
	if err == nil {
		_, _ = io.Copy(sum, file)
		_ = file.Close()
	}
	return sum.Sum32()
}

// StagedTree writes the tree of the index in force. The scratch folder takes a copy of the index.
func (r *Repo) StagedTree(ctx context.Context, scratch string) (string, error) {
	if tree := r.notedTree(); tree != "" {
		return tree, nil
	}
	return r.writeTree(ctx, scratch, nil)
}

// notedTree returns the tree that the index names for itself, or "". git commit writes it before it
// runs a hook, and records it afterwards without a look at the entries, as long as the object is there.
func (r *Repo) notedTree() string {
	index, err := r.readIndex(r.index)
	if err != nil || index.tree == "" || r.Root == "" {
		return ""
	}
	if _, err := r.Children(index.tree); err != nil {
		return ""
	}
	return index.tree
}

// WorkingTree writes a tree of all files on disk that are not ignored, and of those that a sparse checkout leaves out.
func (r *Repo) WorkingTree(ctx context.Context, scratch string) (string, error) {
	return r.writeTree(ctx, scratch, func(ctx context.Context, git runner) error {
		// Otherwise git add passes over what is on disk outside the sparse patterns.
		git = git.withConfig("core.sparseCheckout=false", "index.sparse=false")
		if err := r.dropSkipWorktree(ctx, git); err != nil {
			return err
		}
		add := addAll
		if r.TracksHome() {
			add = addTracked
		}
		if err := add(ctx, git); err != nil {
			return err
		}
		return r.addSubmoduleEdits(ctx, git, scratch)
	})
}

// TrackedTree writes the tree that git commit -a would record: the tracked files as they are on disk,
// except for those marked skip-worktree.
func (r *Repo) TrackedTree(ctx context.Context, scratch string) (string, error) {
	return r.writeTree(ctx, scratch, addTracked)
}

// WriteBlob stores content as an object that nothing refers to.
func (r *Repo) WriteBlob(ctx context.Context, content []byte) (string, error) {
	return r.writer().withInput(string(content)).line(ctx, "hash-object", "-w", "--no-filters", "--stdin")
}

// writeTree works on a copy: on the original, write-tree takes the lock and rewrites the file.
func (r *Repo) writeTree(ctx context.Context, scratch string, add func(context.Context, runner) error) (string, error) {
	if err := r.NeedRoot(); err != nil {
		return "", err
	}
	git, done, err := r.scratchIndex(scratch, r.index)
	if err != nil {
		return "", err
	}
	defer done()
	if add != nil {
		if err := add(ctx, git); err != nil {
			return "", err
		}
		if err := r.dropNestedWorktrees(ctx, git); err != nil {
			return "", err
		}
	}
	tree, err := git.line(ctx, "write-tree")
	if failure, ok := errors.AsType[*Error](err); ok && strings.Contains(failure.Stderr, ": unmerged (") {
		return "", hinted("the index has unresolved conflicts",
			"resolve them and run git add, or judge the files on disk with --worktree")
	}
	return tree, err
}

// dropAssumeUnchanged takes that mark off the files that did change.
func dropAssumeUnchanged(ctx context.Context, git runner) error {
	err := git.run(ctx, "update-index", "-q", "--unmerged", "--really-refresh")
	if saidNo(err) { // some did
		return nil
	}
	return err
}

// dropSkipWorktree takes that mark off all files but those that a sparse checkout leaves out.
func (r *Repo) dropSkipWorktree(ctx context.Context, git runner) error {
	out, err := git.output(ctx, "ls-files", "-z", "-t")
	if err != nil {
		return err
	}
	var marked []string
	for _, record := range records(out) {
		if path, isMarked := strings.CutPrefix(record, "S "); isMarked {
			marked = append(marked, path)
		}
	}
	if len(marked) == 0 {
		return nil
	}
	isSparse, err := r.git.line(ctx, "config", "--type=bool", "--default=false", "core.sparseCheckout")
	if err != nil {
		return err
	}
	if isSparse == "true" {
		marked = slices.DeleteFunc(marked, func(path string) bool {
			return !fsutil.Exists(filepath.Join(r.Root, path))
		})
	}
	return git.withInput(terminated(marked)).run(ctx, "update-index", "--no-skip-worktree", "-z", "--stdin")
}

func addTracked(ctx context.Context, git runner) error {
	if err := dropAssumeUnchanged(ctx, git); err != nil {
		return err
	}
	return git.run(ctx, "add", "--update")
}

// addAll leaves out a nested repository that git cannot record, such as one with no commit.
func addAll(ctx context.Context, git runner) error {
	if err := dropAssumeUnchanged(ctx, git); err != nil {
		return err
	}
	failure := git.run(ctx, "add", "--all")
	if failure == nil {
		return nil
	}
	untracked, err := git.output(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return failure
	}
	var leftOut []string
	for _, record := range records(untracked) {
		path, isRepository := strings.CutSuffix(record, "/")
		if isRepository && git.run(ctx, "add", "--", ":(literal)"+path) != nil {
			leftOut = append(leftOut, ":(exclude,literal)"+path)
		}
	}
	if len(leftOut) == 0 {
		return failure
	}
	return git.withInput(terminated(leftOut)).run(ctx, "add", "--all", "--pathspec-from-file=-", "--pathspec-file-nul")
}

// dropNestedWorktrees takes out of an index the worktrees that git add has taken for submodules.
func (r *Repo) dropNestedWorktrees(ctx context.Context, git runner) error {
	var nested []string
	for _, root := range r.Worktrees() {
		path, inside := fsutil.Within(r.Root, root)
		if inside && root != r.Root {
			nested = append(nested, filepath.ToSlash(path))
		}
	}
	if len(nested) == 0 {
		return nil
	}
	return git.withInput(terminated(nested)).run(ctx, "update-index", "--force-remove", "-z", "--stdin")
}

// copyIndex keeps the mtime, by which git knows which entries it cannot trust.
func copyIndex(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// scratchIndex runs git on an index of our own in the scratch folder, until done is called.
// It starts as a copy of another, or empty if that is "" or is not there.
func (r *Repo) scratchIndex(scratch, from string) (git runner, done func(), err error) {
	dir, err := os.MkdirTemp(scratch, "index-")
	if err != nil {
		return git, nil, err
	}
	done = func() { _ = os.RemoveAll(dir) }
	index := filepath.Join(dir, "index")
	if err := copyIndex(from, index); err != nil && !errors.Is(err, fs.ErrNotExist) {
		done()
		return git, nil, err
	}
	return r.scratchWriter(index), done, nil
}

func (r *Repo) scratchWriter(index string) runner {
	// A split index would write, and expire, shared files in the user's repository.
	return r.writer().withIndex(index).withoutHooks().withConfig("core.splitIndex=false", "core.safecrlf=false")
}

// addEntries puts files into the index without a look at the disk.
func (r runner) addEntries(ctx context.Context, files Files) error {
	var list []byte
	for _, file := range files {
		list = fmt.Appendf(list, "%o %s\t%s\x00", uint32(file.Mode), file.ID, file.Path)
	}
	return r.withInput(string(list)).run(ctx, "update-index", "-z", "--index-info")
}

// IndexFile is the path of the index in force. git never writes to that file, but puts a new one in its place.
func (r *Repo) IndexFile() string { return r.index }

// TreeOfIndex writes the tree of an index that was once in force. The scratch folder takes a copy of it.
func (r *Repo) TreeOfIndex(ctx context.Context, scratch string, index io.Reader) (string, error) {
	file, err := os.CreateTemp(scratch, "index-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = io.Copy(file, index)
	if err := errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	return r.scratchWriter(file.Name()).line(ctx, "write-tree")
}
