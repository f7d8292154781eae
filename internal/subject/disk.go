package subject

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
)

// ConfigOnDisk returns the name of the working tree's configuration, or "" if there is none.
func ConfigOnDisk(repo *git.Repo) string {
	return configName(fsutil.Names(repo.Root)) // none in a bare repository, whose Root is empty
}

// SameOnDisk reports whether the working tree's configuration is this blob, line endings aside.
func SameOnDisk(repo *git.Repo, blob string) bool {
	name := ConfigOnDisk(repo)
	if name == "" || blob == "" {
		return name == blob
	}
	return holdsBlob(repo, filepath.Join(repo.Root, name), blob)
}

// DiffersOnDisk lists the source's files that the working tree has otherwise.
// An included one that it lacks does not count, since the checkout may be sparse.
func (s Source) DiffersOnDisk(repo *git.Repo) []string {
	var names []string
	if !SameOnDisk(repo, s.Blob) {
		names = append(names, config.FileName)
	}
	for _, entry := range s.Included {
		file := filepath.Join(repo.Root, entry.Path)
		if repo.Root != "" && fsutil.Exists(file) && !holdsBlob(repo, file, entry.ID) {
			names = append(names, entry.Path)
		}
	}
	return names
}

// NeverAdded lists the new files on disk that the source would include, if its tree had them.
func (s Source) NeverAdded(status []git.FileStatus) []string {
	var names []string
	for _, file := range status {
		inForce := func(entry git.Entry) bool { return entry.Path == file.Path }
		isNew := file.Untracked() || file.Disk == 'A' || file.Index == 'A'
		isIncluded := IsNestedConfig(file.Path) && s.Include.Match(ConfigPath(file.Path))
		if isNew && isIncluded && !slices.ContainsFunc(s.Included, inForce) {
			names = append(names, file.Path)
		}
	}
	return names
}

func holdsBlob(repo *git.Repo, file, blob string) bool {
	object, err := repo.Read(blob, config.MaxSize)
	info, statErr := os.Stat(file)
	if err != nil || statErr != nil || !info.Mode().IsRegular() {
		return false
	}
	if info.Size() > config.MaxSize {
		return info.Size() == object.Size
	}
	disk, err := os.ReadFile(file)
	lf := func(data []byte) []byte { return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")) }
	return err == nil && bytes.Equal(lf(disk), lf(object.Data))
}
