package engine

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/textfile"
)

// installScripts run without being named. With pre and post before them, so do the others of an install.
var installScripts = []string{"install", "prepare", "prepublish", "dependencies"}

func isComputed(word string) bool {
	return strings.Contains(word, shell.Expansion) || strings.HasPrefix(word, "*")
}

// spansWorkspaces reports whether some words start the scripts of other packages than the one in the folder.
func spansWorkspaces(named []string) bool {
	hasAny := func(list string) bool {
		return slices.ContainsFunc(named, func(word string) bool {
			word, _, _ = strings.Cut(path.Base(word), "=")
			return slices.Contains(strings.Fields(list), word)
		})
	}
	const flags = "-w -ws --workspace --workspaces workspace workspaces -r --recursive -F --filter"
	return hasAny("turbo lerna nx") || hasAny("npm pnpm yarn bun") && hasAny(flags)
}

// followPackage follows the scripts of a package.json that some words may start. Were its main, its bin
// and every other script followed too, each change of source would install all again.
// It reports false if it cannot tell which those are.
func (t *tracer) followPackage(entry git.Entry, named []string, depth int) bool {
	if !entry.IsFile() || depth >= maxScriptDepth || slices.ContainsFunc(named, isComputed) {
		return false
	}
	var manifest struct{ Scripts map[string]string }
	content, err := t.repo.Read(entry.ID, maxScript)
	if err != nil || json.Unmarshal(textfile.Decode(content.Data), &manifest) != nil {
		return false
	}
	t.in.reach(entry.Path)
	wanted := pathWords(strings.Join(slices.Concat(named, installScripts), " "))
	if slices.Contains(wanted, "t") { // npm t
		wanted = append(wanted, "test")
	}
	for _, name := range slices.Sorted(maps.Keys(manifest.Scripts)) {
		// Its first part will do, since a runner may be given lint:*.
		family, _, _ := strings.Cut(name, ":")
		forms := []string{family, strings.TrimPrefix(family, "pre"), strings.TrimPrefix(family, "post")}
		inFamily := slices.ContainsFunc(forms, func(form string) bool { return slices.Contains(wanted, form) })
		isWanted := slices.Contains(named, name) || inFamily
		if mark := entry.Path + "\x00" + name; isWanted && !t.seen[mark] {
			t.seen[mark] = true
			script := manifest.Scripts[name]
			names := func(caller shell.Facts) bool { return slices.Contains(caller.Words, name) }
			if names(t.in.Facts) || slices.ContainsFunc(t.in.packageScripts, names) {
				t.in.packageScripts = append(t.in.packageScripts, shell.Inspect(script))
			}
			t.read(entry.Path, script, []string{path.Dir(entry.Path)}, depth+1)
			t.followData(script, []string{path.Dir(entry.Path)})
			if !t.followPackage(entry, pathWords(script), depth+1) {
				return false
			}
		}
	}
	return true
}
