package engine

import (
	"bytes"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/textfile"
)

// FileList chooses the files that {files} stands for in a command. Without globs, that text stays as it is.
type FileList struct {
	Globs config.Globs
	// Binary lets in the files that are not text.
	Binary bool
	// Since holds the commits that a file must differ from. With none, every file counts as changed.
	Since []string
}

// listFiles finds the changed files that a claim is about.
func (s *Scope) listFiles(claim *Claim, in *Inputs) error {
	list := claim.Files
	if len(list.Globs) == 0 {
		return nil
	}
	takesFiles := shell.TakesFiles(claim.Command.Run)
	// A command without a list reads the files together, and no side of a merge has had them so.
	if !takesFiles {
		list.Since = list.Since[:min(1, len(list.Since))]
	}
	changes, err := s.changedSince(list)
	if err != nil || !takesFiles {
		in.NoFiles = len(changes) == 0
		return err
	}
	in.Files = []string{}
	attributes := s.Repo.Attributes(s.Target.ExcusingTree())
	for _, change := range changes {
		// A tool would follow a symlink, perhaps out of the snapshot.
		wanted := change.New.IsFile()
		if wanted && !list.Binary {
			if wanted, err = isText(s.Repo, attributes, change.New); err != nil {
				return err
			}
			if !wanted && namesEnding(list.Globs, change.Path) {
				s.Notice(claim.ID, "%s is left out, since it is not text; binary = true lets it in", change.Path)
			}
		}
		if wanted {
			in.Files = append(in.Files, change.Path)
		}
	}
	in.NoFiles = len(in.Files) == 0
	in.reach(in.Files...)
	return nil
}

// namesEnding reports whether a glob asks for a file's very type, as *.py does and ** does not.
func namesEnding(globs config.Globs, file string) bool {
	ending := strings.TrimPrefix(path.Ext(file), ".")
	return slices.ContainsFunc(globs, func(glob string) bool {
		return ending != "" && strings.Contains(path.Ext(glob), ending)
	})
}

func (s *Scope) changedSince(list FileList) (changes []git.Change, err error) {
	since := list.Since
	if len(since) == 0 {
		since = []string{""}
	}
	counts := map[string]int{}
	for _, commit := range since {
		if changes, err = s.Target.Diff(s.session.ctx, commit); err != nil {
			return nil, err
		}
		for _, change := range changes {
			counts[change.Path]++
		}
	}
	return slices.DeleteFunc(slices.Clone(changes), func(change git.Change) bool {
		return counts[change.Path] < len(since) || !list.Globs.MatchFile(change.Path)
	}), nil
}

// isText goes by git's rule, that text has no NUL near its start. UTF-16 with its mark is text too.
func isText(repo *git.Repo, attributes *git.Attributes, file git.Entry) (bool, error) {
	const start, readWhole = 8000, 1 << 20
	set, err := attributes.Of(file.Path)
	switch {
	case err != nil || set["binary"] == "true" || set["filter"] == "lfs":
		return false, err
	case set["filter"] != "" || set["text"] == "true":
		return true, nil // the blob may be encrypted, so it says nothing
	}
	object, err := repo.Read(file.ID, readWhole)
	text := textfile.Decode(object.Data[:min(len(object.Data), start)])
	return !bytes.ContainsRune(text, 0), err
}

// relativeTo returns paths from the root as they are seen from a folder. It keeps nil as nil.
func relativeTo(dir string, files []string) []string {
	files = slices.Clone(files)
	for i, file := range files {
		// Neither path is absolute or leaves the root, so there is always a way.
		relative, _ := filepath.Rel(filepath.Join(".", dir), filepath.FromSlash(file))
		files[i] = filepath.ToSlash(relative)
	}
	return files
}
