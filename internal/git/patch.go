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

// Patch is the way from the tree that a checkout holds to another. Its cost
// grows with the change, where that of git read-tree grows with the tree.
type Patch struct {
	// Files lists the new tree.
	Files   Files
	index   *indexFile
	changes []Change
}

// PatchTo works out a patch. The caller vouches that the index holds the tree from.
func (c *Checkout) PatchTo(ctx context.Context, from, to string) (*Patch, error) {
	index, err := c.repo.readIndex(c.index)
	if err != nil {
		return nil, err
	}
	p := &Patch{Files: index.files(), index: index}
	if from == to {
		return p, nil
	}
	if p.changes, err = c.repo.Diff(ctx, from, to); err != nil {
		return nil, err
	}
	slices.SortFunc(p.changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	p.Files = patched(p.Files, p.changes, p.Files.Search, func(change Change) Entry { return change.New })
	return p, nil
}

// apply has git write the changed files from a small index, and takes its records into the real one.
func (c *Checkout) apply(ctx context.Context, p *Patch) error {
	if len(p.changes) == 0 {
		return nil
	}
	var entries, paths strings.Builder
	for _, change := range p.changes {
		if change.New.ID != "" {
			fmt.Fprintf(&entries, "%o %s\t%s\x00", uint32(change.New.Mode), change.New.ID, change.Path)
			paths.WriteString(change.Path + "\x00")
		} else if info, err := os.Lstat(filepath.Join(c.work, change.Path)); err == nil && !info.IsDir() {
			return errors.New("a deleted file is in a kept folder")
		}
	}
	written := &indexFile{hashSize: p.index.hashSize}
	if paths.Len() > 0 {
		// git takes a checkout's attributes from the index.
		for _, file := range p.Files {
			if file.IsAttributes() {
				fmt.Fprintf(&entries, "%o %s\t%s\x00", uint32(file.Mode), file.ID, file.Path)
			}
		}
		var err error
		if written, err = c.writeFiles(ctx, entries.String(), paths.String()); err != nil {
			return err
		}
	}
	var err error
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
	// Half an index does no harm: it has no seal, and one that git cannot read has the snapshot rebuilt.
	if err := os.Remove(c.index); err != nil {
		return err
	}
	return os.WriteFile(c.index, (&indexFile{p.index.hashSize, records}).encode(c.repo.newHash()), 0o600)
}

func (c *Checkout) writeFiles(ctx context.Context, entries, paths string) (*indexFile, error) {
	small := filepath.Join(c.control, "changed") // Update has removed the last one
	git := c.git.withEnv("GIT_INDEX_FILE", small)
	if err := git.withInput(entries).run(ctx, "update-index", "-z", "--index-info"); err != nil {
		return nil, err
	}
	if err := git.withInput(paths).run(ctx, "checkout-index", "--force", "--index", "-z", "--stdin"); err != nil {
		return nil, err
	}
	return c.repo.readIndex(small)
}
