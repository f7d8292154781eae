package plan

import (
	"strings"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/git"
)

// Watched lists the plans among some files. A map that the globs take in is none.
func Watched(files git.Files, globs config.Globs) git.Files {
	return files.Matching(func(name string) bool { return isWatched(name, globs) })
}

func isWatched(name string, globs config.Globs) bool {
	return globs.Match(name) && !strings.HasSuffix(name, claimid.MapSuffix)
}

// NoTasksHint says what a task looks like.
const NoTasksHint = "a task is an item such as - [ ] T001 Title, " +
	"or a heading such as ### 1. Title with **Status**: pending below it"

// ReadIn reads a plan of a tree, with the files beside it that find gives. A fault says why it is no plan.
func ReadIn(repo *git.Repo, file git.Entry, find func(name string) (git.Entry, error)) (p *Plan, fault, err error) {
	object, err := repo.Read(file.ID, MaxSize)
	if err != nil {
		return nil, nil, err
	}
	p, fault = parseBlob(object.Data, object.Size)
	if fault != nil {
		return nil, fault, nil
	}
	fault = p.readCompanions(file.Path, func(name string) ([]byte, bool, error) {
		var entry git.Entry
		entry, err = find(name)
		if err != nil || !entry.IsFile() {
			return nil, false, err
		}
		object, err = repo.Read(entry.ID, config.MaxSize+1)
		return object.Data, true, err
	})
	if err != nil {
		return nil, nil, err
	}
	return p, fault, nil
}

// Among finds a file in a list, for [ReadIn].
func Among(files git.Files) func(name string) (git.Entry, error) {
	return func(name string) (git.Entry, error) {
		entry, _ := files.Find(name)
		return entry, nil
	}
}
