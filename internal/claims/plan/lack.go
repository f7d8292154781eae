package plan

import (
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
)

var (
	notFoundLine = words.Pattern(`(?im)^.*(?:no such file|not found|does not exist|doesn't exist|no module named|` +
		`ENOENT|` +
		`(?:cannot|can't|could not|couldn't|unable to|failed to) (?:find|open|access|stat|cd|read|load|resolve|` +
		`locate)).*$`)
	fileTest = words.Pattern(`^-[defsxL]$`)
)

// Lack holds the signs that a command failed because a file is missing.
type Lack struct {
	// paths are what it names and the tree does not have.
	paths []string
	// unnamed is set if its output reports some other file as missing.
	unnamed bool
}

// LackOf reads a failed command, the shell scripts that it calls, and its output.
func LackOf(command shell.Facts, scripts []shell.Facts, output []byte, tracked func(name string) bool) Lack {
	var lack Lack
	for i, facts := range append([]shell.Facts{command}, scripts...) {
		testsFiles := slices.ContainsFunc(facts.Words, fileTest().MatchString)
		for _, word := range facts.Words {
			name := path.Clean(strings.TrimSuffix(word, "/..."))
			trackedIn := func(dir string) bool { return tracked(path.Join(dir, name)) }
			switch {
			case strings.ContainsAny(word[:1], "-/~]"), name == ".", strings.Contains(word, "://"):
			// In a script, a variable in front is likely the root of the tree.
			case i == 0 && strings.HasPrefix(word, shell.Expansion):
			case !strings.ContainsAny(word, "./") && (!testsFiles || slices.Contains(facts.Programs, word)):
			case tracked(name), slices.ContainsFunc(facts.Folders, trackedIn):
			default:
				lack.paths = append(lack.paths, name)
			}
		}
	}
	lack.unnamed = slices.ContainsFunc(notFoundLine().FindAll(output, -1), func(line []byte) bool {
		return !slices.ContainsFunc(lack.paths, func(name string) bool { return mentions(string(line), name) })
	})
	return lack
}

// mentions reports whether a word of the line is a path, or ends in it.
func mentions(line, name string) bool {
	return slices.ContainsFunc(strings.Fields(line), func(word string) bool {
		return strings.HasSuffix("/"+strings.Trim(word, "'\"`‘’:,"), "/"+name)
	})
}

// Any reports whether there is any such sign.
func (l Lack) Any() bool { return l.unnamed || len(l.paths) > 0 }

// MetBy reports whether a file or folder may be, or hold, what was missed.
func (l Lack) MetBy(left string) bool {
	return l.unnamed || slices.ContainsFunc(l.paths, func(name string) bool {
		return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
			matches, _ := path.Match(strings.ReplaceAll(part, shell.Expansion, "*"), path.Base(left))
			return matches || part == path.Base(left)
		})
	})
}
