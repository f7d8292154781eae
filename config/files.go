package config

import (
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
)

func (v value) files() Globs {
	globs := v.globs()
	if len(globs) == 0 {
		v.fail("is empty, so the criterion would never run", `write files = ["**/*.py"], or remove the key`)
	}
	// Such a glob is valid and matches nothing, so the criterion would never run.
	for _, glob := range v.strings() {
		if windowsSeparator().MatchString(strings.ReplaceAll(glob, `\\`, "")) {
			v.fail("has a \\ between folders: "+glob, "separate folders with /, on Windows too")
		}
	}
	return globs
}

var windowsSeparator = words.Pattern(`\\[\pL\d*._]`)

func (v value) fixCommands(inMap bool) []string {
	if inMap {
		v.fail("has no place in a map", "put the criterion with its fix into "+FileName)
	}
	commands := v.commands(false)
	if len(commands) == 0 {
		v.fail("lists no command", "write the command, or remove the key")
	}
	return commands
}

// checkFileList refuses a command in which the list of files would not arrive as it is meant.
func (c *Criterion) checkFileList(entry value, listed commandLists) {
	const hint = `add files = ["**/*.py"], with the globs that you mean`
	switch {
	case len(c.Files) > 0:
	case slices.ContainsFunc(listed.fix, shell.TakesFiles):
		entry.fail("has "+shell.FilesMark+" in its fix, but no files", hint)
	case c.Binary:
		entry.fail("has binary = true, but no files", hint)
	default:
		return
	}
	for _, command := range slices.Concat(listed.fix, listed.run) {
		if err := shell.CheckFiles(command); err != nil {
			entry.fail(err.Error(), `make it a word of its own, as in sh -c 'tool "$@"' sh {files}`)
		}
	}
}
