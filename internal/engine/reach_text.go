package engine

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/words"
)

// followText looks for programs in a file that is no shell script, such as a Makefile. Its other words are data.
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
	t.followTaskFiles(named, dirs, depth)
}

// pathWords splits a text at all that is not usual in a path.
func pathWords(text string) []string {
	list := strings.FieldsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/._-+<>", r)
	})
	slices.Sort(list)
	return slices.Compact(list)
}

// recipeWord is a path or a glob, without the signs that make allows before a command.
var recipeWord = words.Pattern(`[\pL\d_./*][\pL\d_./*+-]*`)

// followRecipes finds the scripts of a task file whose paths are not written out: after a cd,
// behind a variable or a glob, or without their ending. It takes every script that may be meant.
func (t *tracer) followRecipes(file, text string, dirs []string, depth int) {
	t.in.recipes = append(t.in.recipes, recipes{file, text})
	if len(t.in.paths) == 0 {
		return
	}
	for _, word := range slices.Compact(slices.Sorted(slices.Values(recipeWord().FindAllString(text, -1)))) {
		name, found := path.Base(word), false
		for _, dir := range dirs {
			entry, _ := t.resolve(path.Join(dir, "./"+word))
			found = found || entry.IsFile()
			if entry.IsFile() && (path.Ext(name) == "" || isScriptName(name)) {
				t.add(entry, true, dirs, depth)
			}
		}
		switch {
		case found:
		case strings.Contains(word, "*"):
			// Without a folder, it is most likely what a linter is to read.
			if isScriptName(name) && strings.Contains(word, "/") && !strings.Contains(word, "**") {
				t.addGlob(path.Join("**", strings.TrimLeft(word, "./")), true, dirs, depth)
			}
		case isScriptName(name) || strings.Contains(word, "/"):
			if isScriptName(name) { // this very change may have deleted it
				t.reachGlob("**/" + name)
			}
			for _, entry := range t.scriptsNamed(name) {
				t.add(entry, true, dirs, depth)
			}
		}
	}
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

// commands returns the shell text in it. Of a Makefile, that is every recipe, whether it runs or not.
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
