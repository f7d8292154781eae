package engine

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/words"
)

// followText looks for programs in a file that is no shell script, such as a Makefile.
func (t *tracer) followText(text string, dirs []string, depth int) {
	t.in.outside = append(t.in.outside, outsidePaths(text, t.env)...)
	named := pathWords(text)
	t.in.words = append(t.in.words, named...)
	for _, word := range named {
		for _, dir := range slices.Concat(dirs, t.tools) {
			entry, links := t.resolve(path.Join(dir, "./"+word))
			isScript := entry.IsExecutable() || isScriptName(word)
			if isScript || entry.IsSubmodule() || entry.ID == "" && strings.Contains(word, "/") {
				t.in.reach(links...)
				t.add(entry, true, dirs, depth)
			}
		}
	}
	t.followModules(text, dirs, depth)
	t.followTaskFiles(text, named, dirs, depth)
}

// moduleName is what follows python -m or node, or a relative path that a script imports.
var moduleName = words.Pattern(`(?:\s-m\s+|\bnode\s+)([\w./-]+)|(?:\brequire\(|\bfrom )["'](\.[\w./-]*)["']`)

// followModules adds the scripts that are named without their ending, or by their folder.
func (t *tracer) followModules(text string, dirs []string, depth int) {
	if t.in.wholeTree {
		return
	}
	for _, match := range moduleName().FindAllStringSubmatch(text, -1) {
		name := match[1] + match[2]
		python := strings.ReplaceAll(name, ".", "/")
		files := []string{python + ".py", python + "/__main__.py", name + ".js", name + ".ts", name + "/index.js"}
		for _, dir := range dirs {
			for _, file := range files {
				entry, links := t.resolve(path.Join(dir, file))
				t.in.reach(links...)
				t.add(entry, true, dirs, depth)
			}
		}
	}
}

// followData adds the files and globs that a recipe names. A folder is left to paths.
func (t *tracer) followData(text string, dirs []string) {
	if t.in.wholeTree {
		return
	}
	for _, word := range recipeWords(text) {
		for _, dir := range dirs {
			entry, links := t.resolve(path.Join(dir, "./"+word))
			switch {
			case strings.Contains(word, "*") && path.Ext(word) != "":
				t.reachGlob(path.Join(dir, "./"+word))
			case entry.IsFile(), entry.ID == "" && path.Ext(word) != "":
				t.in.reach(append(links, entry.Path)...)
			}
		}
	}
}

// pathWords splits a text at all that is not usual in a path.
func pathWords(text string) []string {
	list := strings.FieldsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/._-+<>", r)
	})
	slices.Sort(list)
	return slices.Compact(list)
}

var (
	// recipeWord is a path or a glob, without the signs that make allows before a command.
	recipeWord = words.Pattern(`[\pL\d_./*][\pL\d_./*+-]*`)
	// computedName is a variable in the last part of a path.
	computedName = words.Pattern(`(/[\w.-]*)\$+(?:[@*<]|\w+|\(\w+\)|\{\w+\})([\w.-]*(?:[^\w./-]|$))`)
)

func recipeWords(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(recipeWord().FindAllString(text, -1))))
}

// followRecipes finds the scripts of a task file whose paths are not written out: after a cd,
// behind a variable or a glob, or without their ending. It takes every script that may be meant.
func (t *tracer) followRecipes(file, text string, dirs []string, depth int) {
	t.in.recipes = append(t.in.recipes, recipes{file, text})
	if t.in.wholeTree {
		return
	}
	for _, word := range recipeWords(computedName().ReplaceAllString(text, "$1*$2")) {
		name, found := path.Base(word), false
		for _, dir := range dirs {
			entry, _ := t.resolve(path.Join(dir, "./"+word))
			found = found || entry.IsFile()
			if entry.IsFile() && (path.Ext(name) == "" || isScriptName(name)) {
				t.add(entry, true, dirs, depth)
			}
		}
		if !found {
			for _, entry := range t.scriptsLike(word) {
				t.add(entry, true, dirs, depth)
			}
		}
	}
}

// scriptsLike lists the scripts that a word may mean, though it is the path of none.
func (t *tracer) scriptsLike(word string) git.Files {
	name, hasFolder := path.Base(word), strings.Contains(strings.TrimLeft(word, "./"), "/")
	glob := "**/" + strings.TrimLeft(word, "./")
	isData := func(file git.Entry) bool { return !file.IsExecutable() }
	switch isGlob := strings.Contains(word, "*"); {
	// Any other glob of scripts is most likely what a linter is to read.
	case isGlob && (path.Ext(name) == ".sh" || isScriptName(name) && hasFolder && !strings.Contains(word, "**")):
		t.reachGlob(glob)
		return t.files.Matching(config.Globs{glob}.MatchFile)
	case isGlob && hasFolder && path.Ext(name) == "":
		return slices.DeleteFunc(t.files.Matching(config.Globs{glob}.MatchFile), isData)
	case isScriptName(name):
		t.reachGlob("**/" + name) // this very change may have deleted it
		return t.scriptsNamed(name)
	case strings.Contains(word, "/"):
		return t.scriptsNamed(name)
	}
	// The file may have put its folder on PATH.
	return slices.DeleteFunc(slices.Clone(t.scriptsNamed(name)), func(file git.Entry) bool {
		return isData(file) || path.Base(file.Path) != name
	})
}

func (t *tracer) scriptsNamed(name string) git.Files {
	if t.scripts == nil {
		t.scripts = map[string]git.Files{}
		for _, file := range t.files {
			if !file.IsExecutable() && !isScriptName(file.Path) {
				continue
			}
			// A name with a space is known by its last word.
			base := file.Path[strings.LastIndexAny(file.Path, "/ ")+1:]
			for _, form := range []string{base, strings.TrimSuffix(base, path.Ext(base))} {
				t.scripts[form] = append(t.scripts[form], file)
			}
		}
	}
	return t.scripts[name]
}

// recipes is the text of a task file, or that of one script of a package.json.
type recipes struct{ file, text string }

// commands returns the shell text in it, whether that will run or not.
func (r recipes) commands() (commands []string) {
	if path.Base(r.file) == "package.json" {
		return []string{r.text}
	}
	for line := range strings.Lines(strings.ReplaceAll(r.text, "\\\n", " ")) {
		if strings.TrimLeft(line, " \t") != line {
			commands = append(commands, strings.ReplaceAll(strings.TrimLeft(line, " \t@+-"), "$$", "$"))
		}
	}
	return commands
}
