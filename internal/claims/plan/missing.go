package plan

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// pathIndex holds paths by their last name, as [plainPath] spells it.
type pathIndex map[string][]string

// sequenceNumber opens the name of a migration. A tool picks it when it makes the file.
var sequenceNumber = words.Pattern(`^[\d_-]*\d[_-](\pL.*\.)`)

// plainPath leaves out what a plan cannot be held to: letter case, and a migration's number.
func plainPath(name string) string {
	name = strings.ToLower(name)
	if base := path.Base(name); base[0] >= '0' && base[0] <= '9' {
		return name[:len(name)-len(base)] + sequenceNumber().ReplaceAllString(base, "$1")
	}
	return name
}

func (x pathIndex) add(name string) {
	base := path.Base(plainPath(name))
	x[base] = append(x[base], name)
}

// has allows for a plan that writes paths from a folder of the project, or from the folder above it.
func (x pathIndex) has(named string, isFolder func(string) bool) bool {
	top, _, _ := strings.Cut(named, "/")
	named = plainPath(named)
	_, below, _ := strings.Cut(named, "/")
	return slices.ContainsFunc(x[path.Base(named)], func(name string) bool {
		name = plainPath(name)
		return strings.HasSuffix("/"+name, "/"+named) || name == below && strings.Contains(below, "/") && !isFolder(top)
	})
}

// inventory knows which files a tree has, and which it cannot be expected to have.
type inventory struct {
	scope *engine.Scope
	files git.Files
	index pathIndex
	// links are the symlinks and submodules, behind which anything may lie.
	links []string
	// ignored holds the rules of the tree's .gitignore files. They are read on first use.
	ignored gitignore.Matcher
}

func newInventory(ctx context.Context, scope *engine.Scope) (*inventory, error) {
	files, err := scope.Target.Files(ctx)
	v := &inventory{scope: scope, files: files, index: pathIndex{}}
	for _, file := range files {
		v.index.add(file.Path)
		if !file.IsFile() {
			v.links = append(v.links, file.Path)
		}
	}
	return v, err
}

// lacks reports whether the tree should have a file and does not.
func (v *inventory) lacks(named string) (bool, error) {
	isBehind := func(link string) bool {
		return strings.HasPrefix(named, link+"/") || strings.HasPrefix(named, path.Base(link)+"/")
	}
	if v.index.has(named, v.files.HasDir) || v.files.HasDir(named) || v.hasElsewhere(named) ||
		slices.ContainsFunc(v.links, isBehind) {
		return false, nil
	}
	if v.ignored == nil {
		if err := v.readIgnores(); err != nil {
			return false, err
		}
	}
	return !v.ignored.Match(strings.Split(named, "/"), false), nil
}

// severalWords matches a name such as PathRules.swift or path_rules.py, but not user.py or __init__.py.
var severalWords = words.Pattern(`^[^.]*(?:\p{Ll}\p{Lu}|\pL[_-]\pL)`)

// hasElsewhere takes a file for moved if one file alone has its name,
// and that name is not one that many folders may have.
// A file that is moved before its first commit leaves no trace in the history.
func (v *inventory) hasElsewhere(named string) bool {
	name := path.Base(named)
	return len(v.index[plainPath(name)]) == 1 && severalWords().MatchString(strings.TrimPrefix(name, "test_"))
}

// readIgnores reads the tree's own rules: git check-ignore would read those on disk.
func (v *inventory) readIgnores() error {
	var patterns []gitignore.Pattern
	names := v.index[".gitignore"]
	// A deeper file's rules come later, and so win.
	slices.SortStableFunc(names, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	for _, name := range names {
		file, _ := v.files.Find(name)
		if !file.IsFile() {
			continue
		}
		object, err := v.scope.Repo.Read(file.ID, config.MaxSize)
		if err != nil {
			return err
		}
		folder := strings.Split(name, "/")
		for line := range strings.Lines(string(textfile.Decode(object.Data))) {
			line = strings.TrimRight(line, "\r\n")
			if strings.TrimSpace(line) != "" && line[0] != '#' {
				patterns = append(patterns, gitignore.ParsePattern(line, folder[:len(folder)-1]))
			}
		}
	}
	v.ignored = gitignore.NewMatcher(patterns)
	return nil
}

// findMissing returns, for each of some tasks, the files that it names and that neither the tree nor its history has.
func findMissing(ctx context.Context, scope *engine.Scope, named map[*Task][]string) (map[*Task][]string, error) {
	missing := map[*Task][]string{}
	if len(named) == 0 {
		return missing, nil
	}
	v, err := newInventory(ctx, scope)
	if err != nil {
		return nil, err
	}
	endings := map[string]bool{}
	for task, files := range named {
		for _, file := range files {
			lacks, err := v.lacks(file)
			if err != nil {
				return nil, err
			}
			if lacks {
				missing[task] = append(missing[task], file)
				endings[path.Base(plainPath(file))] = true
			}
		}
	}
	past, err := scope.Repo.PastPaths(ctx, scope.Target.Tips(), slices.Sorted(maps.Keys(endings)))
	once := pathIndex{}
	for _, name := range past {
		once.add(name)
	}
	for task, files := range missing {
		missing[task] = slices.DeleteFunc(files, func(file string) bool { return once.has(file, v.files.HasDir) })
	}
	maps.DeleteFunc(missing, func(_ *Task, files []string) bool { return len(files) == 0 })
	return missing, err
}

func neverHad(files []string) string {
	return "it names " + words.List(files) + ", which the tree lacks and never had"
}

// addFalseDone fails each task that has nothing to run, and whose files are missing.
func (e Evidence) addFalseDone(ctx context.Context, scope *engine.Scope) error {
	if len(e.Missing) == 0 {
		return nil
	}
	files, err := scope.Target.Files(ctx)
	alike := indexByStem(files)
	for task, missing := range e.Missing {
		if _, isJudged := e.Results[task]; isJudged {
			continue
		}
		var hints []string
		const mostHints = 3
		for _, file := range missing[:min(len(missing), mostHints)] {
			hints = append(hints, howToCorrect(file, alike.likeliest(file)))
		}
		hints = append(hints, "if the work is not done, set the task's status back")
		if scope.Repo.Shallow {
			const shallow = "this clone is shallow; if the file was removed long ago, git fetch --unshallow shows that"
			hints = append(hints, shallow)
		}
		e.Results[task] = preflight.Result{Status: preflight.Fail, Reason: neverHad(missing), Hints: hints}
	}
	return err
}

func howToCorrect(missing, likely string) string {
	if likely == "" {
		return "git add " + missing + ", or write in its place in the plan the file that holds the work"
	}
	return "if " + likely + " holds the work, write that in the plan in place of " + missing
}
