package git

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/shell"
)

// withUserState makes the commands of filters see the user's git dir and settings, where
// git-crypt and its like keep their keys. Their work tree and index stay the snapshot's.
// Git LFS is left out, since with the user's remotes it would download.
func (r *Repo) withUserState(settings Settings, index string) Settings {
	for i, setting := range settings {
		kind := setting.Key[strings.LastIndexByte(setting.Key, '.')+1:]
		isCommand := strings.HasPrefix(setting.Key, "filter.") &&
			slices.Contains([]string{"clean", "smudge", "process"}, kind)
		if !isCommand || setting.Value == "" || strings.HasPrefix(setting.Key, "filter.lfs.") {
			continue
		}
		prelude := r.filterPrelude(setting.Value, index)
		if kind != "process" {
			prelude = strings.ReplaceAll(prelude, "%", "%%") // git expands %f
		}
		settings[i].Value = prelude + setting.Value
	}
	return settings
}

func (r *Repo) filterPrelude(command, index string) string {
	quote := func(path string) string { return shell.Quote(filepath.ToSlash(path)) }
	prelude := `export GIT_WORK_TREE="$PWD" GIT_DIR=` + quote(r.GitDir) + " GIT_INDEX_FILE=" + quote(index) + "; "
	for _, name := range []string{"GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM"} {
		if r.Env.Get(name) == "" {
			prelude += "unset " + name + "; "
		} else {
			prelude += "export " + name + "=" + shell.Quote(r.Env.Get(name)) + "; "
		}
	}
	// A relative path into .git leads to the user's only from their working tree.
	endsWord := func(c rune) bool { return strings.ContainsRune(" \t\"'=<:", c) }
	for word := range strings.FieldsFuncSeq(command, endsWord) {
		if strings.HasPrefix(strings.TrimPrefix(word, "./"), ".git/") && r.Root != "" {
			return prelude + "cd " + quote(r.Root) + " || exit; "
		}
	}
	return prelude
}
