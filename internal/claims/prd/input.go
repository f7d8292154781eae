package prd

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/preflight"
)

// maxFile bounds what is read of a PRD, a map or a document.
const maxFile = 64 << 20

// File is a text file on disk.
type File struct {
	// Path is absolute. Name is relative to the repository root, with slashes.
	Path, Name string
	// Text is in UTF-8 with LF line endings; nil if there is no such file.
	Text []byte
}

// ReadFile reads a file, which need not exist.
func ReadFile(root, path string) (File, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return File{}, err
	}
	file := File{Path: filepath.Join(fsutil.Real(filepath.Dir(path)), filepath.Base(path)), Name: path}
	if rel, inside := fsutil.Within(root, file.Path); inside {
		file.Name = filepath.ToSlash(rel)
	}
	// A map may be a pipe, as in --map <(...).
	opened, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return file, nil
	}
	var data []byte
	if err == nil {
		defer func() { _ = opened.Close() }()
		data, err = io.ReadAll(io.LimitReader(opened, maxFile+1))
	}
	if err == nil && len(data) > maxFile {
		err = errors.New("it is larger than the limit of 64 MiB")
	}
	if err != nil {
		message := fmt.Sprintf("cannot read %s: %v", file.Name, err)
		return file, &preflight.Error{Message: message, Hint: "name a text file that you may read"}
	}
	file.setText(data)
	return file, nil
}

func (f *File) setText(data []byte) {
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(textfile.Decode(data)))
	f.Text = append([]byte{}, text...)
}

// InTree returns the file as a tree has it.
func (f File) InTree(repo *git.Repo, tree string) (File, error) {
	f.Text = nil
	entry, err := repo.Lookup(tree, f.Name)
	if err != nil || !entry.IsFile() {
		return f, err
	}
	object, err := repo.Read(entry.ID, maxFile)
	if object.Size > maxFile {
		return f, &preflight.Error{Message: f.Name + " is larger than the limit of 64 MiB"}
	}
	f.setText(object.Data)
	return f, err
}

// Digest is the same however the file was saved, and "" if there is none.
func (f File) Digest() string {
	if f.Text == nil {
		return ""
	}
	return fsutil.NewDigest(string(bytes.TrimSpace(f.Text))).String()
}

// Input is a PRD and its maps, as they are on disk.
type Input struct {
	PRD File
	// Beside is the map that belongs to the PRD, and Given the one that the user named, if any.
	Beside, Given File
}

// Files lists the PRD and the places of its maps.
func (in *Input) Files() []File {
	if in.Given.Path == "" {
		return []File{in.PRD, in.Beside}
	}
	return []File{in.PRD, in.Beside, in.Given}
}

// MapFile is the map to which the user would add a criterion.
func (in *Input) MapFile() File { return in.Files()[len(in.Files())-1] }
