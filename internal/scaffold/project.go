package scaffold

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/preflight/preflight/internal/words"
)

// project is all that is written for one toolchain in one folder. Its paths
// are relative to the repository root.
type project struct {
	toolchain, dir string
	// requires maps a program to the way to get it.
	requires map[string]string
	// env has its package manager find the snapshot's install. A moved job that uses the project gets it.
	env    map[string]string
	setup  *setup
	checks []check
	// linter is the toolchain's usual source of SARIF, if it has one.
	linter *linter
	// caches are globs that survive cleaning without a set-up.
	caches    []string
	manifests []string
	// inherits names the files that its tools look for in the folders above.
	inherits []string
	// uses lists what it refers to by path, and foreign is such a path that no snapshot has.
	uses    []string
	foreign string

	// These are filled in once all projects are known. Nil setups means all.
	name   string
	setups []string
	paths  []string
	// needs holds the titles of other projects' checks that build what it uses.
	needs []string
	// movedBuild is the title of a moved job that stands in for its own build.
	movedBuild string
}

type setup struct {
	comment, run string
	env          map[string]string
	inputs, keep []string
}

type linter struct {
	program, run string
	env          map[string]string
}

const testsPass = "tests pass"

type check struct {
	// claim follows the toolchain's name in the title, as in "Go tests pass".
	claim, run string
	// dir is set if it is not the project's.
	dir string
	env map[string]string
	// prepares is set if the checks after it need what it makes.
	prepares bool
	// quick is set if it runs at commit too, and not only at push.
	quick bool
	// files, if set, makes it a formatter of these files.
	files []string
	// program is set if it takes that from PATH, and nothing of the project's toolchain.
	program string
	// junit is the report that it writes, and mayBeEmpty is set if it may have no test to run.
	junit      string
	mayBeEmpty bool
	// advice is a comment for its reader.
	advice string
	// doneBy is an expression for the commands that do the same work.
	doneBy string
	title  string
}

// dependOn notes a dependency given as a path from a folder, and returns it
// from the root. It returns "" for one outside the tree: an absolute path
// would borrow the files on disk.
func (p *project) dependOn(from, target string) string {
	target = strings.ReplaceAll(target, `\`, "/")
	joined := path.Join(from, target)
	if leaves(joined) || absolute().MatchString(target) {
		p.foreign = cmp.Or(p.foreign, target)
		return ""
	}
	p.uses = append(p.uses, joined)
	return joined
}

var absolute = words.Pattern(`^(/|~|[A-Za-z]:/)`)

// nameable reports whether the configuration's reader would keep a folder's name as it is.
func nameable(dir string) bool {
	isSpecial := strings.Contains(dir, `\`) || strings.HasPrefix(dir+"/", "~/")
	return utf8.ValidString(dir) && dir == strings.TrimSpace(dir) && !isSpecial
}

var globEscapes = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", "{", "[{]", "}", "[}]")

// literal returns the glob that matches just this path.
func literal(file string) string {
	glob := globEscapes.Replace(file)
	if rest, negated := strings.CutPrefix(glob, "!"); negated {
		return "{!}" + rest
	}
	return glob
}

// globsIn puts patterns below a folder.
func globsIn(dir string, patterns ...string) []string {
	globs := make([]string, len(patterns))
	for i, pattern := range patterns {
		globs[i] = path.Join(literal(dir), pattern)
	}
	return globs
}

func literals(files []string) []string {
	globs := make([]string, len(files))
	for i, file := range files {
		globs[i] = literal(file)
	}
	return globs
}

// membersOf picks the folders that a workspace's patterns name; one that starts with ! excludes.
func membersOf(root string, patterns, dirs []string) []string {
	return slices.DeleteFunc(nestedIn(root, dirs), func(dir string) bool {
		member := false
		for _, pattern := range patterns {
			pattern, negated := strings.CutPrefix(pattern, "!")
			if matches, _ := doublestar.Match(path.Clean(pattern), relative(root, dir)); matches {
				member = !negated
			}
		}
		return !member
	})
}

// memberGlobs names a file in every folder of a workspace, those that join it later included.
func memberGlobs(root string, patterns []string, name string) []string {
	var globs []string
	for _, pattern := range patterns {
		outside := leaves(path.Join(root, pattern)) || absolute().MatchString(pattern)
		if outside || strings.HasPrefix(pattern, "!") || !doublestar.ValidatePattern(pattern) {
			continue
		}
		globs = append(globs, path.Join(literal(root), path.Join(pattern, name)))
	}
	return globs
}
