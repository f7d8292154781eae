package config

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Globs are patterns relative to the repository root. One that starts with ! takes
// away from those before it.
type Globs []string

const negation = "!"

// Match reports whether the last glob that matches the file, or a folder above it, is not negated.
func (g Globs) Match(file string) bool {
	matched, negated := g.decide(file, matchGlob)
	return matched && !negated
}

// MatchFile is like [Globs.Match], but a glob for an ending, such as *.js, does not match a folder such as next.js.
func (g Globs) MatchFile(file string) bool {
	matched, negated := g.decide(file, func(glob, file string) bool {
		name := path.Base(glob)
		isEnding := strings.HasPrefix(name, "*") && strings.Contains(name, ".")
		return matchGlob(glob, file) && (!isEnding || doublestar.MatchUnvalidated(name, path.Base(file)))
	})
	return matched && !negated
}

// Excludes reports whether the last glob that matches the file is negated.
func (g Globs) Excludes(file string) bool {
	matched, negated := g.decide(file, matchGlob)
	return matched && negated
}

// Split returns the globs that are not negated, and the others without their !.
func (g Globs) Split() (included, excluded Globs) {
	for _, glob := range g {
		if rest, negated := strings.CutPrefix(glob, negation); negated {
			excluded = append(excluded, rest)
		} else {
			included = append(included, glob)
		}
	}
	return included, excluded
}

func (g Globs) decide(file string, matches func(glob, file string) bool) (matched, negated bool) {
	for _, glob := range slices.Backward(g) {
		glob, negated = strings.CutPrefix(glob, negation)
		if matches(glob, file) {
			return true, negated
		}
	}
	return false, false
}

func matchGlob(glob, file string) bool {
	meta := strings.IndexAny(glob, `*?[{\`)
	// A name such as app/[id] is far more often meant as it stands.
	if rest, ok := strings.CutPrefix(file, glob); ok && (rest == "" || rest[0] == '/') {
		return true
	}
	if meta < 0 || !strings.HasPrefix(file, strings.TrimSuffix(glob[:meta], "/")) {
		return false
	}
	for name := file; name != "." && name != "/"; name = path.Dir(name) {
		if doublestar.MatchUnvalidated(glob, name) {
			return true
		}
	}
	return strings.ContainsAny(file, `[{\`) && matchNames(strings.Split(glob, "/"), strings.Split(file, "/"))
}

// matchNames lets each name in a glob stand for itself too, as [id] does in app/[id]/*.tsx.
func matchNames(glob, file []string) bool {
	switch {
	case len(glob) == 0 || len(file) == 0:
		return len(glob) == 0
	case glob[0] == "**":
		return matchNames(glob[1:], file) || matchNames(glob, file[1:])
	}
	return (glob[0] == file[0] || doublestar.MatchUnvalidated(glob[0], file[0])) && matchNames(glob[1:], file[1:])
}

// relativePath cleans a path or glob, and refuses one that leaves the repository.
func (v value) relativePath(text string) string { return v.pathFrom(v.doc.folder, text) }

// pathFrom gives from the root a path that is written from a folder.
func (v value) pathFrom(folder, text string) string {
	text = strings.TrimSpace(text)
	cleaned, joined := path.Clean(text), path.Clean(path.Join(folder, text))
	parts := strings.FieldsFunc(joined, func(r rune) bool { return r == '/' || r == '\\' })
	start := cmp.Or(v.doc.folder, "the repository root")
	absolute := path.IsAbs(cleaned) || strings.HasPrefix(cleaned, `\`) || strings.HasPrefix(cleaned, "~/") ||
		len(cleaned) > 2 && cleaned[1] == ':' && (cleaned[2] == '/' || cleaned[2] == '\\')
	switch {
	case text == "":
		v.fail("holds an empty path", "remove it, or name a path relative to "+start)
	case absolute || slices.Contains(parts, ".."):
		v.fail("points outside the repository: "+text, "write it relative to "+start+", and stay below the root")
	case slices.ContainsFunc(parts, func(part string) bool { return strings.EqualFold(part, ".git") }):
		v.fail("points into .git: "+text, "name a path in the working tree")
	}
	return joined
}

// paths reads files and folders below the root.
func (v value) paths() []string {
	var paths []string
	for _, text := range v.strings() {
		paths = append(paths, v.pathBelowRoot(text))
	}
	return paths
}

func (v value) pathBelowRoot(text string) string {
	cleaned := v.relativePath(text)
	if cleaned == "." {
		v.fail("names the whole repository", "name the files or folders that you mean")
	}
	return cleaned
}

// globs reads a list in which negated globs alone stand for all but what they match.
func (v value) globs() Globs {
	globs := v.negatable(v.glob)
	if included, excluded := globs.Split(); len(included) == 0 && len(excluded) > 0 {
		return slices.Insert(globs, 0, v.glob("."))
	}
	return globs
}

// negatable reads a list with exceptions. Those at its start would have nothing to take away from, so they go last.
func (v value) negatable(read func(string) string) Globs {
	var globs, leading Globs
	for _, text := range v.strings() {
		rest, negated := strings.CutPrefix(strings.TrimSpace(text), negation)
		switch {
		case !negated:
			globs = append(globs, read(text))
		case len(globs) == 0:
			leading = append(leading, negation+read(rest))
		default:
			globs = append(globs, negation+read(rest))
		}
	}
	return append(globs, leading...)
}

func (v value) glob(text string) string {
	glob := v.pathFrom(quoteGlob(v.doc.folder), text)
	switch {
	case glob == ".":
		return "**"
	case strings.HasPrefix(path.Clean(strings.TrimSpace(text)), negation), strings.HasPrefix(glob, negation):
		v.fail("holds a misplaced !: "+text,
			"one ! at the start negates a glob in a list; write {!} for a name that starts with !")
	case !doublestar.ValidatePattern(glob):
		v.fail("holds a malformed glob: "+text, `close each [ and {, and separate folders with /`)
	}
	return glob
}

// kept reads what survives cleaning. Keeping everything would keep every leftover.
func (v value) kept() Globs {
	globs := v.globs()
	for _, glob := range globs {
		if strings.Trim(glob, "*/") == "" {
			v.fail("names the whole repository", "name the folders that must survive cleaning")
		} else if strings.TrimRight(glob, "*/") == quoteGlob(v.doc.folder) {
			v.fail("names the whole folder", "name the folders in it that must survive cleaning")
		}
	}
	return globs
}
