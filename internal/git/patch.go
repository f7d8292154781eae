package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Patch is the difference between the tree that a checkout holds and another. Its cost
// grows with the change, where that of git read-tree grows with the tree.
type Patch struct {
	// Files lists the new tree.
	Files   Files
	index   *indexFile
	changes []Change
}

// Patch makes a patch of the changes from the tree that the index holds.
func (c *Checkout) Patch(changes []Change) (*Patch, error) {
	index, err := c.repo.readIndex(c.index)
	if err != nil {
		return nil, err
	}
	p := &Patch{Files: index.files(), index: index, changes: slices.Clone(changes)}
	slices.SortFunc(p.changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	p.Files = patched(p.Files, p.changes, p.Files.Search, func(change Change) Entry { return change.New })
	return p, nil
}

func (p *Patch) changed(path string) bool {
	byPath := func(c Change, path string) int { return strings.Compare(c.Path, path) }
	_, found := slices.BinarySearchFunc(p.changes, path, byPath)
	return found
}

// apply has git write the changed files from a small index, and takes its records into the real one.
func (c *Checkout) apply(ctx context.Context, p *Patch) error {
	if len(p.changes) == 0 {
		return nil
	}
	written, err := c.writeFiles(ctx, p)
	if err != nil {
		return err
	}
	records := patched(p.index.records, p.changes, p.index.search, func(change Change) []byte {
		if at, found := written.search(change.Path); found {
			return written.records[at]
		}
		err = fmt.Errorf("git did not check out %s", change.Path)
		return nil
	})
	if err != nil {
		return err
	}
	// Half an index does no harm: it is not stamped, and the snapshot is rebuilt if git cannot read it.
	if err := os.Remove(c.index); err != nil {
		return err
	}
	file, err := os.OpenFile(c.index, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	renewed := indexFile{hashSize: p.index.hashSize, records: records}
	return errors.Join(renewed.encode(file, c.repo.newHash()), file.Close())
}

// writeFiles checks out the changed files, and returns an index that holds them.
func (c *Checkout) writeFiles(ctx context.Context, p *Patch) (*indexFile, error) {
	var files Files
	var paths []string
	for _, change := range p.changes {
		if change.New.ID != "" {
			files = append(files, change.New)
			paths = append(paths, change.Path)
		} else if info, err := os.Lstat(filepath.Join(c.work, change.Path)); err == nil && !info.IsDir() {
			return nil, errors.New("a deleted file is in a kept folder")
		}
	}
	if len(files) == 0 {
		return &indexFile{}, nil
	}
	small := filepath.Join(c.control, "changed") // Update has removed the last one
	git := c.git.withIndex(small)
	// git takes a checkout's attributes from the index.
	if err := git.addEntries(ctx, append(files, p.Files.Matching(isAttributes)...)); err != nil {
		return nil, err
	}
	git = git.withInput(terminated(paths))
	if err := git.run(ctx, "checkout-index", "--force", "--index", "-z", "--stdin"); err != nil {
		return nil, err
	}
	return c.repo.readIndex(small)
}
