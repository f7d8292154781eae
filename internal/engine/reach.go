package engine

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/shell"
)

const (
	// maxScript bounds a file that is read to see what it calls.
	maxScript = 256 << 10
	// maxScriptDepth bounds scripts within scripts, and maxHops the symlinks in one path.
	maxScriptDepth = 8
	maxHops        = 16
)

// taskFiles names the files in which a program finds the commands that it runs.
var taskFiles = map[string][]string{
	"make": {"GNUmakefile", "makefile", "Makefile"},
	"just": {"justfile", "Justfile", ".justfile"},
	"task": {"Taskfile.yml", "Taskfile.yaml"},
	"rake": {"Rakefile"},
	"tox":  {"tox.ini"},
	"nox":  {"noxfile.py"},
	"mise": {"mise.toml", ".mise.toml"},
	"npm":  {"package.json"},
	"pnpm": {"package.json"},
	"yarn": {"package.json"},
	"bun":  {"package.json"},
}

// scriptTypes are the endings of files that are programs even if they are not executable.
var scriptTypes = strings.Fields(".sh .bash .zsh .mk .make .mak .inc .py .rb .pl .php .js .cjs .mjs .ts .jar .lua " +
	".awk .ps1")

func isScriptName(file string) bool {
	return slices.Contains(scriptTypes, path.Ext(file)) || isMakefile(file)
}

// isTaskFile reports whether a file holds the commands of make or its like.
func isTaskFile(file string) bool {
	isKnown := slices.Contains(slices.Concat(slices.Collect(maps.Values(taskFiles))...), path.Base(file))
	return isKnown || isMakefile(file)
}

func isMakefile(file string) bool {
	hasEnding := slices.Contains([]string{".mk", ".make", ".mak"}, path.Ext(file))
	return hasEnding || strings.Contains(strings.ToLower(path.Base(file)), "makefile")
}

// tracer follows a command to what it reaches: its scripts, what those name in turn, and
// programs outside the tree. This only ever adds inputs. Where it loses the trail, it takes the whole tree.
type tracer struct {
	repo *git.Repo
	tree string
	// files is the whole tree. It is only listed for a command that has paths.
	files git.Files
	env   proc.Env
	in    *Inputs
	// tools are the folders of the tree that are on the command's PATH.
	tools []string
	seen  map[string]bool
	// scripts holds the tree's scripts by their names, with and without the ending. It is filled on first use.
	scripts map[string]git.Files
	err     error
}

func (t *tracer) trace() error {
	t.seen = map[string]bool{}
	command := t.in.command
	for _, folder := range filepath.SplitList(t.env.Get("PATH")) {
		if rel, inTree := strings.CutPrefix(filepath.ToSlash(folder), anySnapshot); inTree {
			t.tools = append(t.tools, path.Join(".", rel))
		} else if !filepath.IsAbs(folder) {
			t.tools = append(t.tools, path.Join(command.Dir, folder))
		}
	}
	dirs := []string{command.Dir}
	t.followShell(command.Run, t.in.Facts, dirs, 0)
	for _, name := range slices.Sorted(maps.Keys(command.Env)) {
		t.followValue(t.env.Get(name), dirs, 0)
	}
	if len(t.in.paths) > 0 {
		t.followLinks()
	}
	return t.err
}

// followShell looks up the words of a command or a shell script, in the folders that it may be working in.
func (t *tracer) followShell(text string, facts shell.Facts, dirs []string, depth int) {
	outside := outsidePaths(text, t.env)
	for _, folder := range facts.Folders {
		dirs = withFolder(dirs, path.Join(dirs[0], folder))
	}
	for _, name := range facts.Variables {
		if !slices.Contains(neverInKey, name) {
			t.followValue(t.env.Get(name), dirs, depth)
		}
	}
	for _, word := range slices.Concat(facts.Words, facts.Programs) {
		called := slices.Contains(facts.Programs, word)
		if filepath.IsAbs(word) {
			outside = append(outside, word)
		}
		// A computed start is the root of the tree, the folder of the script, or a place outside.
		rest, computed := strings.CutPrefix(word, shell.Expansion+"/")
		places := dirs
		if computed {
			places = append(slices.Clip(dirs), "")
			for _, name := range facts.Variables {
				if start := t.env.Get(name); filepath.IsAbs(start) {
					outside = append(outside, filepath.Join(start, rest))
				}
			}
		}
		found := t.followWord(rest, called, places, depth)
		if strings.HasPrefix(word, "*") && isScriptName(word) && facts.Calls("find") {
			t.addGlob("**/"+word, false, dirs, depth)
		}
		if !called {
			continue
		}
		for _, file := range outside {
			if strings.HasSuffix(file, "/"+strings.TrimPrefix(rest, "~/")) && fsutil.Exists(file) {
				t.in.Scripts.Programs = append(t.in.Scripts.Programs, file)
				found = true
			}
		}
		t.in.wholeTree = t.in.wholeTree || !found && strings.Contains(word, shell.Expansion)
	}
	t.in.outside = append(t.in.outside, outside...)
	t.in.words = append(t.in.words, facts.Words...)
	t.followModules(text, dirs, depth)
	t.followTaskFiles(text, facts.Words, dirs, depth)
}

func withFolder(dirs []string, dir string) []string {
	if slices.Contains(dirs, dir) {
		return dirs
	}
	return append(slices.Clip(dirs), dir)
}

// followValue takes the value of a variable for words of the command.
func (t *tracer) followValue(value string, dirs []string, depth int) {
	t.in.outside = append(t.in.outside, outsidePaths(value, t.env)...)
	for _, word := range pathWords(value) {
		if rel, inTree := strings.CutPrefix(word, anySnapshot); inTree {
			t.followWord("."+rel, false, []string{""}, depth)
		} else {
			t.followWord(word, false, dirs, depth)
		}
	}
}

// followTaskFiles adds the Makefile of make, and its like. Any named folder may be the one that it runs in.
func (t *tracer) followTaskFiles(caller string, named, dirs []string, depth int) {
	for _, program := range named {
		for _, file := range taskFiles[strings.ToLower(path.Base(program))] {
			for _, word := range append([]string{"."}, named...) {
				for _, dir := range dirs {
					entry, links := t.resolve(path.Join(dir, strings.TrimPrefix(word, "-C"), file))
					if entry.IsFile() || word == "." {
						t.in.reach(links...)
						t.followTaskFile(entry, caller, named, depth)
					}
				}
			}
		}
	}
	if !t.in.wholeTree && spansWorkspaces(named) {
		t.reachGlob("**/package.json")
		for _, entry := range t.files.Matching(func(file string) bool { return path.Base(file) == "package.json" }) {
			t.followTaskFile(entry, caller, named, depth)
		}
	}
}

func (t *tracer) followTaskFile(entry git.Entry, caller string, named []string, depth int) {
	dirs := []string{path.Dir(entry.Path)}
	switch {
	case path.Base(entry.Path) == "package.json" && t.followPackage(entry, named, depth):
	case isMakefile(entry.Path) && t.followMakefile(entry, caller, named, dirs, depth):
	default:
		t.add(entry, true, dirs, depth)
	}
}

// followWord adds what a word names in the tree, and reports whether that is anything.
func (t *tracer) followWord(word string, called bool, dirs []string, depth int) (found bool) {
	if filepath.IsAbs(word) || word == shell.Expansion {
		return false
	}
	places := dirs
	if called && !strings.Contains(word, "/") {
		places = slices.Concat(dirs, t.tools)
	}
	for _, dir := range places {
		name := path.Join(dir, strings.TrimSuffix(word, "/..."))
		entry, links := t.resolve(name)
		t.in.reach(links...)
		switch {
		case entry.IsDir() && (called || len(links) == 0 && t.isNarrowed(entry.Path)):
		case entry.ID != "":
			found = true
			t.add(entry, called, dirs, depth)
		case strings.ContainsAny(word, "*?[{"):
			found = t.addGlob(strings.ReplaceAll(name, shell.Expansion, "*"), called, dirs, depth) || found
		default:
			t.add(entry, called, dirs, depth)
		}
	}
	return found
}

// isNarrowed reports whether paths has a say on a folder, as "**/*.py" has on the "." of "ruff check .".
func (t *tracer) isNarrowed(dir string) bool {
	return slices.ContainsFunc(t.files, func(file git.Entry) bool {
		return (dir == "." || strings.HasPrefix(file.Path, dir+"/")) && t.in.paths.Match(file.Path)
	})
}

func (t *tracer) addGlob(glob string, called bool, dirs []string, depth int) bool {
	if t.in.wholeTree {
		return false
	}
	glob = t.throughLinks(glob)
	t.reachGlob(glob)
	matches := t.files.Matching(config.Globs{glob}.Match)
	for _, entry := range matches {
		if !t.in.wholeTree && (called || path.Ext(entry.Path) == ".sh") {
			t.add(entry, called, dirs, depth)
		}
	}
	return len(matches) > 0
}

// reachGlob adds a glob of the command's, in which a leading ! is a part of a name.
func (t *tracer) reachGlob(glob string) {
	if rest, found := strings.CutPrefix(glob, "!"); found {
		glob = "{!}" + rest
	}
	t.in.reachedGlobs = append(t.in.reachedGlobs, glob)
}

// throughLinks returns a glob with the symlinks among its first folders resolved, and adds those.
func (t *tracer) throughLinks(glob string) string {
	fixed := glob
	for strings.ContainsAny(fixed, "*?[{") {
		fixed = path.Dir(fixed)
	}
	entry, links := t.resolve(fixed)
	if entry.IsSubmodule() {
		links = append(links, entry.Path)
	} else if len(links) > 0 && entry.ID != "" {
		glob = path.Join(entry.Path, strings.TrimPrefix(glob, fixed))
	}
	t.in.reach(links...)
	return glob
}

// matchesAny reports whether a glob of the paths matches a file, also through a symlink, or may do so in a submodule.
func (t *tracer) matchesAny(glob string) bool {
	globs := config.Globs{glob, t.throughLinks(glob)}
	if globs[1] != glob {
		t.reachGlob(globs[1])
	}
	return slices.ContainsFunc(t.files, func(file git.Entry) bool {
		return globs.Match(file.Path) || file.IsSubmodule() && leadsInto(globs, file.Path)
	})
}

// followLinks adds where each symlink among the inputs leads, until there is no new one.
func (t *tracer) followLinks() {
	links := slices.DeleteFunc(slices.Clone(t.files), func(file git.Entry) bool { return !file.IsSymlink() })
	for !t.in.wholeTree {
		i := slices.IndexFunc(links, func(link git.Entry) bool { return t.in.coversEntry(link) })
		if i < 0 {
			return
		}
		target, hops := t.resolve(links[i].Path)
		t.in.reach(append(hops, target.Path)...)
		t.in.wholeTree = t.in.wholeTree || target.Path == "."
		links = slices.Delete(links, i, i+1)
	}
}

// resolve looks up a path as the file system would, and lists the symlinks on the way. A path
// into a submodule gives the submodule. For one that is not there, only the entry's path is set.
func (t *tracer) resolve(name string) (entry git.Entry, links []string) {
	entry = git.Root(t.tree)
	rest := strings.Split(name, "/")
	for len(rest) > 0 && entry.IsDir() {
		next := path.Join(entry.Path, rest[0])
		rest = rest[1:]
		if next == "." {
			entry = git.Root(t.tree)
			continue
		}
		var err error
		if entry, err = t.repo.Lookup(t.tree, next); err != nil {
			t.err = err
		}
		entry.Path = next
		if !entry.IsSymlink() {
			continue
		}
		links = append(links, next)
		link, err := t.repo.Read(entry.ID, maxScript)
		target := string(link.Data)
		if err != nil || len(links) > maxHops || path.IsAbs(target) {
			t.in.wholeTree = true
			t.in.outside = append(t.in.outside, path.Join(target, path.Join(rest...)))
			return git.Entry{Path: next}, links
		}
		rest = slices.Concat(strings.Split(path.Dir(next), "/"), strings.Split(target, "/"), rest)
		entry = git.Root(t.tree)
	}
	if len(rest) > 0 && !entry.IsSubmodule() {
		return git.Entry{Path: path.Join(entry.Path, path.Join(rest...))}, links
	}
	return entry, links
}

// add makes an entry an input, and reads it if it is a program. One that is
// not there counts too, since this very change may have deleted it.
func (t *tracer) add(entry git.Entry, called bool, dirs []string, depth int) {
	t.in.reach(entry.Path)
	// What a script in a submodule calls cannot be read from here.
	t.in.wholeTree = t.in.wholeTree || entry.Path == "." || called && entry.IsSubmodule()
	isScript := called || entry.IsExecutable() || isScriptName(entry.Path)
	if !entry.IsFile() || !isScript || t.seen[entry.Path] {
		return
	}
	t.seen[entry.Path] = true
	content, err := t.repo.Read(entry.ID, maxScript)
	text := string(content.Data)
	switch {
	case err != nil:
		t.err = err
	case strings.ContainsRune(text, 0):
	case content.Size > maxScript || depth == maxScriptDepth:
		t.in.wholeTree = true
	default:
		dirs = withFolder(dirs, path.Dir(entry.Path))
		t.read(entry.Path, text, dirs, depth+1)
		if isTaskFile(entry.Path) && path.Base(entry.Path) != "package.json" {
			// Most of its globs belong to other tasks, and together they name the whole project.
			t.followData(strings.ReplaceAll(text, "*", " "), dirs)
		}
	}
}

func (t *tracer) read(file, text string, dirs []string, depth int) {
	scripts := &t.in.Scripts
	t.in.texts = append(t.in.texts, text)
	for _, name := range append([]string{treeVariable}, gitVariables...) {
		if strings.Contains(text, name) {
			scripts.Variables = append(scripts.Variables, name)
		}
	}
	runner, ending := interpreter(text), path.Ext(file)
	if runner != "" {
		scripts.Programs = append(scripts.Programs, runner)
	}
	looksLikeShell := !isTaskFile(file) && (ending == "" || strings.HasSuffix(ending, "sh"))
	isShell := strings.HasSuffix(runner, "sh") || runner == "" && looksLikeShell
	if !isShell {
		// A script can import its neighbours without naming their files.
		if slices.Contains(scriptTypes, ending) && !t.in.paths.Match(file) {
			t.reachGlob(path.Join(path.Dir(file), "*"+ending))
		}
		t.followText(text, dirs, depth)
		if isTaskFile(file) {
			t.followRecipes(file, text, dirs, depth)
		}
		return
	}
	facts := shell.Inspect(text)
	t.in.ScriptFacts[file] = facts
	scripts.Programs = append(scripts.Programs, facts.Programs...)
	scripts.Variables = append(scripts.Variables, facts.Variables...)
	t.followShell(text, facts, dirs, depth)
}
