package engine

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/snapshot"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/internal/words"
)

const (
	maxNames = 5000
	maxHints = 3
)

// fileNames lists the distinct words of some output that could name a file.
func fileNames(output []byte) []string {
	text := colours().ReplaceAllString(string(output), "")
	var names []string
	seen := map[string]bool{}
	add := func(word string) {
		word = strings.TrimRight(strings.TrimSpace(word), ".")
		if word != "" && len(word) < 256 && !seen[word] && len(names) < maxNames {
			seen[word] = true
			names = append(names, strings.Clone(word))
		}
	}
	const quotes = "\"'`‘’“”"
	endsWord := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(quotes+":;,()[]<>=", r) }
	for word := range strings.FieldsFuncSeq(text, endsWord) {
		add(word)
	}
	// A name with spaces stands between quotes or colons.
	endsPhrase := func(r rune) bool { return strings.ContainsRune(quotes+":\n", r) }
	for phrase := range strings.FieldsFuncSeq(text, endsPhrase) {
		if strings.Contains(phrase, ".") {
			add(phrase)
		}
	}
	return names
}

// hinter guesses why a command that works in the checkout failed in the snapshot.
type hinter struct {
	repo   *git.Repo
	target *subject.Target
	slot   *snapshot.Slot
	status func() ([]git.FileStatus, error)
}

// hints points out the files that a failure's output names and the snapshot lacks.
func (h hinter) hints(ctx context.Context, a *attempt) []string {
	var hints []string
	for _, name := range h.missingFiles(ctx, a) {
		remedy := shell.Join("git", "add", name)
		hint := fmt.Sprintf("%s is on disk but not in the judged tree; it may need %s", name, remedy)
		if h.repo.Ignored(ctx, name) {
			const ignored = "%s is ignored, so it is not in the judged tree; it may need %s, a set-up, or snapshot.copy"
			hint = fmt.Sprintf(ignored, name, shell.Join("git", "add", "-f", name))
		}
		hints = append(hints, hint)
	}
	if lacking := h.lackingCopies(); len(lacking) > 0 {
		hints = append(hints, "snapshot.copy names "+words.List(lacking)+", which this working tree lacks")
	}
	return hints
}

func (h hinter) missingFiles(ctx context.Context, a *attempt) []string {
	files, err := h.target.Files(ctx)
	if h.repo.Root == "" || len(a.words) == 0 || err != nil {
		return nil
	}
	var missing []string
	for _, name := range h.candidates(a) {
		_, tracked := files.Find(name)
		if tracked || files.HasDir(name) || slices.Contains(missing, name) || !h.onlyOnDisk(name) {
			continue
		}
		missing = append(missing, name)
		if len(missing) == maxHints {
			break
		}
	}
	return missing
}

// onlyOnDisk reports whether git could add a file, and neither the snapshot nor HEAD has it.
func (h hinter) onlyOnDisk(name string) bool {
	if !filepath.IsLocal(name) || name == "." || strings.HasPrefix(name, ".git/") {
		return false
	}
	file := filepath.Join(h.repo.Root, name)
	if !fsutil.Exists(file) || fsutil.Exists(filepath.Join(h.slot.Dir, name)) {
		return false
	}
	// Beyond a symlink there is nothing that git could add.
	if dir := filepath.Dir(file); fsutil.Real(dir) != dir {
		return false
	}
	head, _ := h.repo.Head()
	if head.Commit == "" || h.target.Staged {
		return true
	}
	entry, _ := h.repo.Lookup(head.Commit, name)
	return entry.ID == ""
}

// candidates lists the paths that the output's words may stand for.
func (h hinter) candidates(a *attempt) []string {
	var paths []string
	// An import names a file by its end, often without the extension: "./lib/helper", or "app.helper" in Python.
	fileNames, pathEnds := map[string]bool{}, map[string]bool{}
	for _, word := range a.words {
		if strings.ContainsAny(word, "./") && !strings.ContainsRune(word, 0) {
			paths = append(paths, path.Join(a.evidence.Dir, word), path.Clean(word))
		}
		fileNames[path.Base(word)] = true
		if strings.Contains(word, "/") {
			pathEnds[path.Base(word)] = true
		} else {
			fileNames[strings.TrimPrefix(path.Ext(word), ".")] = true
		}
	}
	status, _ := h.status()
	for _, file := range status {
		base := path.Base(file.Path)
		stem := strings.TrimSuffix(base, path.Ext(base))
		isImported := stem != "" && (pathEnds[stem] || path.Ext(base) == ".py" && fileNames[stem])
		switch isNew := file.Untracked() || file.Index == 'A' || file.Disk == 'A'; {
		case !isNew:
		case fileNames[base] || isImported:
			paths = append(paths, file.Path)
		case pathEnds[path.Base(path.Dir(file.Path))]:
			paths = append(paths, path.Dir(file.Path))
		}
	}
	return paths
}

// lackingCopies lists the entries of snapshot.copy that brought nothing, as in a new worktree.
func (h hinter) lackingCopies() []string {
	wanted, _ := config.Globs(h.target.Config.Snapshot.Copy).Split()
	return slices.DeleteFunc(wanted, func(name string) bool {
		matches := func(file snapshot.Copy) bool { return config.Globs{name}.Match(file.Path) }
		return fsutil.Exists(filepath.Join(h.slot.Dir, name)) || slices.ContainsFunc(h.slot.Brought.Copied, matches)
	})
}
