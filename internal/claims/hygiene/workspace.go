package hygiene

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/own"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// Workspace is the state of the files on disk.
type Workspace struct {
	Root  string
	Files []git.FileStatus
	// Committing is set when what is staged is about to be committed.
	Committing bool
	// Pushing is set in the push hook, where the files may be other work than what is pushed.
	Pushing bool
	// Own are the files that our output is redirected to, which do not count.
	Own []fs.FileInfo
}

// Uncommitted finds the edits that the judged tree lacks.
func (w Workspace) Uncommitted(settings config.Check) Outcome {
	return w.each(settings, "file", " with uncommitted edits", func(file git.FileStatus) string {
		switch {
		case file.Untracked(), file.Disk == ' ' && w.Committing:
			return ""
		case file.Disk == ' ':
			return "staged but not committed"
		case file.Disk == 'A':
			return "is marked with git add -N, but its content is not committed"
		case file.Disk == 'D' && w.Committing:
			return "deleted on disk, but not in this commit"
		case file.Disk == 'D':
			return "deleted but not committed"
		case w.Committing:
			return "has edits that are left out of this commit"
		}
		return "has edits that are not committed"
	})
}

// Untracked finds the files that git neither tracks nor ignores.
func (w Workspace) Untracked(settings config.Check) Outcome {
	return w.each(settings, "untracked file", "", func(file git.FileStatus) string {
		switch {
		case !file.Untracked():
			return ""
		case w.Committing:
			return "is not in this commit, and not ignored"
		}
		return "is untracked and not ignored"
	})
}

// untrackedHints say how to be rid of what Untracked found.
func (w Workspace) untrackedHints(found []preflight.Finding) []string {
	remedy := "git add and commit them, ignore them in .git/info/exclude or a committed .gitignore"
	if w.Committing {
		remedy = "git add them, ignore them in .gitignore"
	}
	hints := []string{remedy + ", or delete them"}
	if slices.ContainsFunc(found, w.isRepository) {
		hints = append(hints, "a repository of its own is added with git submodule add URL PATH")
	}
	if w.Pushing {
		hints = append(hints, pushAnyway)
	}
	return hints
}

// pushAnyway is safe advice, since a push is judged by its commits and never by the files on disk.
const pushAnyway = "if they are other work, leave them: PREFLIGHT_SKIP=uncommitted,untracked git push"

// uncommittedHints say how to be rid of what Uncommitted found. git stash alone does not always do.
func (w Workspace) uncommittedHints(found []preflight.Finding) []string {
	var hints []string
	remedy, stash := "commit them", "git stash"
	if w.Committing {
		remedy, stash = "git add them", "git stash --keep-index"
	}
	// git stash refuses to run while a file is marked with git add -N.
	unmark := []string{"git", "reset", "-q", "--"}
	for _, file := range w.Files {
		if file.Disk == 'A' && file.Index == ' ' {
			unmark = append(unmark, ":/"+file.Path)
		}
	}
	if unmark[len(unmark)-1] != "--" {
		stash = shell.Join(unmark...) + " && " + stash + " --include-untracked"
	}
	if slices.ContainsFunc(found, w.isRepository) {
		hints = append(hints, "edits in a submodule are committed there first")
		stash += " && git submodule foreach --recursive git stash && git submodule update --recursive"
	}
	if w.Pushing {
		return append(hints, "if they belong in this push, commit them", pushAnyway)
	}
	return append(hints, remedy+", or set them aside with "+stash)
}

func (w Workspace) isRepository(finding preflight.Finding) bool {
	return fsutil.Exists(filepath.Join(w.Root, finding.File, ".git"))
}

// each finds the files that have a problem. The summary counts them as noun, and ends in suffix.
func (w Workspace) each(settings config.Check, noun, suffix string, problem func(git.FileStatus) string) Outcome {
	var outcome Outcome
	for _, file := range w.Files {
		switch message := problem(file); {
		case message == "":
		case settings.Exclude.Match(file.Path):
			outcome.note(preflight.Finding{File: file.Path, Message: "left out: excluded"})
		case w.isRedirection(file.Path), own.OnDisk(w.Root, file.Path):
			outcome.note(preflight.Finding{File: file.Path, Message: "left out: preflight's own output"})
		default:
			outcome.find(preflight.Finding{File: file.Path, Message: message})
			outcome.Summary = words.Count(outcome.Count, noun) + suffix
		}
	}
	return outcome
}

func (w Workspace) isRedirection(path string) bool {
	if len(w.Own) == 0 {
		return false
	}
	info, err := os.Lstat(filepath.Join(w.Root, path))
	return err == nil && slices.ContainsFunc(w.Own, func(output fs.FileInfo) bool { return os.SameFile(output, info) })
}

// HowToWarn shows the line that turns a check's block into a warning.
func HowToWarn(check preflight.Check) string {
	return fmt.Sprintf(`to only warn, put level = "warn" under [checks.%s] in %s, and commit that`, check, config.FileName)
}
