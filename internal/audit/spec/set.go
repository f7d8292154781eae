package spec

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/words"
)

// Set is all that an audit reads.
type Set struct {
	Audited []*Document
	// Decisions and Brief may be nil. History holds the hotfix log and the incidents.
	Decisions, Brief    *Document
	History, Background []*Document
}

// Load reads the files of a set.
func Load(fsys fs.FS, files []File) (*Set, error) {
	documents := make([]*Document, len(files))
	for i, file := range files {
		data, err := fs.ReadFile(fsys, file.Path)
		if err == nil {
			documents[i], err = Read(file.Path, file.Role, data)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", file.Path, err)
		}
	}
	return NewSet(documents), nil
}

// NewSet sorts documents by role, and gives each audited one its number and its folder.
func NewSet(documents []*Document) *Set {
	s := &Set{}
	for _, d := range documents {
		switch {
		case d.Role.Audited():
			s.Audited = append(s.Audited, d)
			d.Number = len(s.Audited)
		case d.Role == Decisions && s.Decisions == nil:
			s.Decisions = d
		case d.Role == Brief && s.Brief == nil:
			s.Brief = d
		case d.Role == History:
			s.History = append(s.History, d)
		default:
			s.Background = append(s.Background, d)
		}
	}
	assignFolders(documents)
	return s
}

var specNames = []string{"spec.md", "requirements.md", "proposal.md", "prd.md", "tasks.md"}

var numbered = words.Pattern(`^\d{3}-`)

// assignFolders finds the feature folders. One holds a spec, and is numbered, in a folder of specs, or beside its like.
func assignFolders(documents []*Document) {
	alike := map[[2]string][]string{}
	for _, d := range documents {
		name, dir := strings.ToLower(path.Base(d.Path)), path.Dir(d.Path)
		if dir != "." && slices.Contains(specNames, name) {
			kind := [2]string{path.Dir(dir), name}
			alike[kind] = append(alike[kind], dir)
		}
	}
	isFeature := map[string]bool{}
	for kind, dirs := range alike {
		for _, dir := range dirs {
			parent, isNumbered := path.Base(kind[0]), numbered().MatchString(path.Base(dir))
			if len(dirs) > 1 || parent == "specs" || parent == "changes" || isNumbered {
				isFeature[dir] = true
			}
		}
	}
	for _, d := range documents {
		d.Folder = ""
		for dir := path.Dir(d.Path); dir != path.Dir(dir); dir = path.Dir(dir) {
			if isFeature[dir] {
				d.Folder = dir
			}
		}
	}
}

// With returns the first audited document in a role, or nil.
func (s *Set) With(role Role) *Document {
	for _, d := range s.Audited {
		if d.Role == role {
			return d
		}
	}
	return nil
}
