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
		if word = strings.TrimRight(strings.TrimSpace(word), "."); word != "" && len(word) < 256 && !seen[word] && len(names) < maxNames {
			names, seen[word] = append(names, strings.Clone(word)), true
		}
	}
	const quotes = "\"'`‘’“”"
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(quotes+":;,()[]<>=", r) }) {
		add(word)
	}
	// A name with spaces stands between quotes or colons.
	for phrase := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(quotes+":\n", r) }) {
		if strings.Contains(phrase, ".") {
			add(phrase)
		}
	}
	return names
}

// untrackedHints points out the files that a failure's output names, that lie
// in the working tree, and that neither the judged tree nor HEAD has.
func (d *docket) untrackedHints(ctx context.Context, a *attempt) []string {
	files, err := d.target.Files(ctx)
	if d.repo.Root == "" || len(a.names) == 0 || err != nil {
		return nil
	}
	head, _ := d.repo.Head()
	var hints, seen []string
	for _, name := range d.candidates(a) {
		_, tracked := files.Find(name)
		if tracked || files.HasDir(name) || slices.Contains(seen, name) || !filepath.IsLocal(name) || name == "." ||
			!fsutil.Exists(filepath.Join(d.repo.Root, name)) || fsutil.Exists(filepath.Join(d.slot.Dir, name)) {
			continue
		}
		// Beyond a symlink there is nothing that git could add.
		if dir := filepath.Join(d.repo.Root, path.Dir(name)); fsutil.Real(dir) != dir {
			continue
		}
		if head.Commit != "" {
			if entry, _ := d.repo.Lookup(head.Commit, name); entry.ID != "" && !d.target.Staged {
				continue
			}
		}
		hint := fmt.Sprintf("%s is on disk but not in the judged tree; it may need %s", name, shell.Join("git", "add", name))
		if d.repo.Ignored(ctx, name) {
			hint = fmt.Sprintf("%s is ignored, so it is not in the judged tree; it may need %s, a set-up, or snapshot.copy", name, shell.Join("git", "add", "-f", name))
		}
		if hints, seen = append(hints, hint), append(seen, name); len(hints) == maxHints {
			break
		}
	}
	return hints
}

// candidates lists the paths that the output's words may stand for.
func (d *docket) candidates(a *attempt) []string {
	var paths []string
	named := map[string]bool{}
	for _, name := range a.names {
		if strings.ContainsAny(name, "./") && !strings.ContainsRune(name, 0) {
			paths = append(paths, path.Join(a.evidence.Dir, name), path.Clean(name))
		}
		// An import names a file by its end, often without the extension.
		named[path.Base(name)] = true
		named[strings.TrimPrefix(path.Ext(name), ".")] = !strings.Contains(name, "/") || named[strings.TrimPrefix(path.Ext(name), ".")]
		named["/"+path.Base(name)] = strings.Contains(name, "/") || named["/"+path.Base(name)]
	}
	status, _ := d.status()
	for _, file := range status {
		if isNew(file) {
			base := path.Base(file.Path)
			stem := strings.TrimSuffix(base, path.Ext(base))
			if named[base] || stem != "" && (named["/"+stem] || path.Ext(base) == ".py" && named[stem]) {
				paths = append(paths, file.Path)
			} else if dir := path.Dir(file.Path); named["/"+path.Base(dir)] {
				paths = append(paths, dir)
			}
		}
	}
	return paths
}

func isNew(file git.FileStatus) bool {
	return file.Untracked() || file.Index == 'A' || file.Disk == 'A'
}

// lackingCopies lists the entries of snapshot.copy that brought nothing, as in a new worktree.
func (d *docket) lackingCopies() []string {
	return slices.DeleteFunc(slices.Clone(d.target.Config.Snapshot.Copy), func(name string) bool {
		return fsutil.Exists(filepath.Join(d.slot.Dir, name)) ||
			slices.ContainsFunc(d.slot.Brought.Copied, func(file snapshot.Copy) bool { return config.Globs{name}.Match(file.Path) })
	})
}
