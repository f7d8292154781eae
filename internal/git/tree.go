package git

import (
	"bytes"
	"context"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Entry is a file, folder, symlink or submodule in a tree. The zero value is "none".
type Entry struct {
	Path string
	Mode filemode.FileMode
	ID   string
}

// IsFile reports whether the entry is a regular file.
func (e Entry) IsFile() bool { return e.Mode.IsFile() && !e.IsSymlink() }

// IsExecutable reports whether the entry is a file that can be run.
func (e Entry) IsExecutable() bool { return e.Mode == filemode.Executable }

// Root is the entry of a tree's own top folder.
func Root(tree string) Entry { return Entry{Path: ".", Mode: filemode.Dir, ID: tree} }

// IsSymlink reports whether the entry is a symbolic link.
func (e Entry) IsSymlink() bool { return e.Mode == filemode.Symlink }

// IsDir reports whether the entry is a folder.
func (e Entry) IsDir() bool { return e.Mode == filemode.Dir }

// IsSubmodule reports whether the entry is a commit of another repository.
func (e Entry) IsSubmodule() bool { return e.Mode == filemode.Submodule }

// EmptyTree returns the id of the tree with no entries, which git always knows.
func (r *Repo) EmptyTree() string {
	return hex.EncodeToString(r.objectHash(plumbing.TreeObject, 0).Sum(nil))
}

// Children lists, by name, what lies directly in a tree or in a commit's tree.
// Both are named by id.
func (r *Repo) Children(id string) (map[string]Entry, error) {
	if cached, ok := r.objects.trees.Load(id); ok {
		children, _ := cached.(map[string]Entry)
		return children, nil
	}
	// Asked to peel a tree, git would read it twice and check its hash.
	object, err := r.Read(id, maxMetadata)
	if err == nil && object.kind != "tree" {
		object, err = r.Read(id+"^{tree}", maxMetadata)
	}
	if err != nil {
		return nil, err
	}
	children, err := parseTree(object.Data, len(object.ID)/2)
	if err == nil {
		r.objects.trees.Store(id, children)
	}
	return children, err
}

// parseTree is ours because go-git fixes the hash size when it is compiled.
func parseTree(data []byte, hashSize int) (map[string]Entry, error) {
	children := map[string]Entry{}
	for len(data) > 0 {
		label, rest, _ := bytes.Cut(data, []byte{0})
		modeText, name, _ := strings.Cut(string(label), " ")
		mode, err := filemode.New(modeText)
		if err != nil || name == "" || len(rest) < hashSize {
			return nil, malformed("cat-file", string(label))
		}
		children[name] = Entry{name, mode, hex.EncodeToString(rest[:hashSize])}
		data = rest[hashSize:]
	}
	return children, nil
}

// Lookup finds a path in a tree or commit, without following symlinks.
func (r *Repo) Lookup(id, path string) (Entry, error) {
	entry := Entry{Mode: filemode.Dir, ID: id}
	for name := range strings.SplitSeq(path, "/") {
		if !entry.IsDir() {
			return Entry{}, nil
		}
		children, err := r.Children(entry.ID)
		entry = children[name]
		if err != nil || entry.ID == "" {
			return Entry{}, err
		}
	}
	entry.Path = path
	return entry, nil
}

// Files is all that a tree holds except its folders, sorted by path.
type Files []Entry

// Files lists a tree or commit.
func (r *Repo) Files(ctx context.Context, id string) (Files, error) {
	out, err := r.git.output(ctx, "ls-tree", "-r", "-z", "--full-tree", id)
	if err != nil {
		return nil, err
	}
	lines := records(out)
	files := make(Files, len(lines))
	for i, line := range lines {
		label, path, _ := strings.Cut(line, "\t")
		modeText, _, _ := strings.Cut(label, " ")
		mode, err := filemode.New(modeText)
		if err != nil || path == "" {
			return nil, malformed("ls-tree", line)
		}
		files[i] = Entry{path, mode, label[strings.LastIndexByte(label, ' ')+1:]}
	}
	slices.SortFunc(files, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return files, nil
}

// Search returns the index of a path, or of where it would be.
func (f Files) Search(path string) (int, bool) {
	return slices.BinarySearchFunc(f, path, func(e Entry, path string) int { return strings.Compare(e.Path, path) })
}

// Find returns the entry at a path.
func (f Files) Find(path string) (Entry, bool) {
	if i, found := f.Search(path); found {
		return f[i], true
	}
	return Entry{}, false
}

// Matching lists the entries whose paths pass a test.
func (f Files) Matching(test func(path string) bool) Files {
	var found Files
	for _, entry := range f {
		if test(entry.Path) {
			found = append(found, entry)
		}
	}
	return found
}

// HasDir reports whether any entry lies below a folder.
func (f Files) HasDir(dir string) bool {
	i, _ := f.Search(dir + "/")
	return i < len(f) && strings.HasPrefix(f[i].Path, dir+"/")
}

// TreeOf writes a tree of files. The scratch folder takes an index.
func (r *Repo) TreeOf(ctx context.Context, scratch string, files Files) (string, error) {
	git, done, err := r.scratchIndex(scratch, "")
	if err != nil {
		return "", err
	}
	defer done()
	if err := git.addEntries(ctx, files); err != nil {
		return "", err
	}
	return git.line(ctx, "write-tree", "--missing-ok")
}
