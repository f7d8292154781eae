package engine

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/toolchain"
	"github.com/preflight/preflight/preflight"
)

// everywhereInputs count whatever paths says, as version pins do: they decide how other files are checked out.
var everywhereInputs = []string{".gitattributes", ".gitmodules"}

// Inputs is what a command depends on, as far as can be told without running it.
type Inputs struct {
	// Facts are those of the command itself.
	Facts shell.Facts
	// Scripts holds what the tracked scripts that it reaches call and expand.
	Scripts shell.Facts
	// ScriptFacts holds the facts of each of those shell scripts, by its path.
	ScriptFacts map[string]shell.Facts
	// GetsGitVariables is set when the command is told the commit, the base and the changed files.
	GetsGitVariables bool
	// Unmatched are the globs of its paths that match no file.
	Unmatched []string
	// Files is the list that the command takes, or nil if it takes none.
	Files []string
	// NoFiles is set if its [FileList] chose nothing.
	NoFiles bool

	command config.Command
	// The tracked files that count are all of them, or else those of paths and those that the command reaches.
	wholeTree           bool
	paths, reachedGlobs config.Globs
	reached             map[string]bool
	// outside are the absolute paths that it names, and words all else that may be a program.
	outside, words []string
	// packageScripts holds the facts of the scripts of a package.json that the command names, or one of those does.
	packageScripts []shell.Facts
	// texts are those of the scripts and task files that it reaches.
	texts []string
	// recipes are those of the task files among them.
	recipes []recipes
	// programs is filled in along with the key.
	programs []preflight.Program
}

// Inputs returns what a claim depends on.
func (s *Scope) Inputs(claim *Claim) (*Inputs, error) {
	if claim.inputs != nil {
		return claim.inputs, nil
	}
	s.session.lookAtPrograms()
	refs, err := s.Repo.Refs()
	if err != nil {
		return nil, err
	}
	in, err := s.inputsOf(claim.Command, claim.Paths)
	if err == nil {
		err = s.listFiles(claim, in)
	}
	if err != nil {
		return nil, err
	}
	if !claim.NeverStaged && in.readsStaged() {
		claim.Staged, claim.Exclusive, claim.DependsOnGit = true, true, true
	}
	in.GetsGitVariables = claim.DependsOnGit || in.reads(gitVariables...) || in.Facts.Calls("git") || in.namesRef(refs)
	claim.inputs = in
	return in, nil
}

func (s *Scope) inputsOf(command config.Command, paths config.Globs) (in *Inputs, err error) {
	in = &Inputs{
		Facts: shell.Inspect(command.Run), ScriptFacts: map[string]shell.Facts{},
		command: command, paths: paths, reached: map[string]bool{},
	}
	t := tracer{repo: s.Repo, tree: s.Target.Tree, env: s.session.env.forCommand(command, anySnapshot), in: in}
	if len(paths) > 0 {
		if t.files, err = s.Target.Files(s.session.ctx); err != nil {
			return nil, err
		}
	}
	included, _ := paths.Split()
	for _, glob := range included {
		if !t.matchesAny(glob) {
			in.Unmatched = append(in.Unmatched, glob)
		}
	}
	// Paths that match nothing are likely misspelt.
	in.wholeTree = len(in.Unmatched) == len(included)
	err = t.trace()
	slices.Sort(in.reachedGlobs)
	in.reachedGlobs = slices.Compact(in.reachedGlobs)
	return in, err
}

// readsStaged reports whether a command asks what is staged, before it stages anything itself. In a
// snapshot whose change is committed it would see nothing, and pass.
func (in *Inputs) readsStaged() bool {
	called := append([]shell.Facts{in.Facts}, in.packageScripts...)
	seen := map[string]bool{}
	for i := 0; i < len(called); i++ {
		if use := called[i].Index; use != shell.IgnoresIndex {
			return use == shell.ReadsStaged
		}
		// A script goes by its name alone, since the caller may have changed folder, or computed the path.
		for _, file := range slices.Sorted(maps.Keys(in.ScriptFacts)) {
			if !seen[file] && called[i].Calls(path.Base(file)) {
				seen[file] = true
				called = append(called, in.ScriptFacts[file])
			}
		}
	}
	return false
}

// UsesGit reports whether the result may depend on more of git than the tree.
func (in *Inputs) UsesGit() bool { return in.GetsGitVariables || in.Scripts.Calls("git") }

// TouchedBy reports whether any of the changed files is among the inputs.
func (in *Inputs) TouchedBy(changes []git.Change) bool {
	return slices.ContainsFunc(changes, func(change git.Change) bool {
		return in.coversEntry(change.Old) || in.coversEntry(change.New)
	})
}

// covers reports whether a file is among the inputs.
func (in *Inputs) covers(file string) bool {
	if in.wholeTree || in.paths.Match(file) || in.reachedGlobs.Match(file) {
		return true
	}
	for name := file; name != "."; name = path.Dir(name) {
		if in.reached[name] {
			return true
		}
	}
	return slices.Contains(everywhereInputs, path.Base(file)) || toolchain.IsPin(file)
}

// reach adds files, or folders with all that is in them.
func (in *Inputs) reach(names ...string) {
	for _, name := range names {
		in.reached[name] = true
	}
}

// coversEntry also counts a submodule or a symlink that a glob may lead into.
func (in *Inputs) coversEntry(entry git.Entry) bool {
	if entry.ID == "" {
		return false
	}
	if in.covers(entry.Path) {
		return true
	}
	isOpaque := entry.IsSubmodule() || entry.IsSymlink()
	return isOpaque && leadsInto(slices.Concat(in.paths, in.reachedGlobs), entry.Path)
}

// leadsInto reports whether any of the globs can match something below a folder.
func leadsInto(globs config.Globs, dir string) bool {
	depth := strings.Count(dir, "/") + 1
	return slices.ContainsFunc(globs, func(glob string) bool {
		parts := strings.Split(glob, "/")
		if at := slices.Index(parts, "**"); at >= 0 && at < depth {
			return config.Globs{path.Join(parts[:at+1]...)}.Match(dir)
		}
		return len(parts) > depth && config.Globs{path.Join(parts[:depth]...)}.Match(dir)
	})
}

// mentions reports whether the command or its env names a variable, in whatever language.
func (in *Inputs) mentions(name string) bool {
	inValue := func(value string) bool { return strings.Contains(value, name) }
	return inValue(in.command.Run) || slices.ContainsFunc(slices.Collect(maps.Values(in.command.Env)), inValue)
}

// reads reports whether the command or one of its scripts names any of our variables.
func (in *Inputs) reads(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return in.mentions(name) || slices.Contains(in.Scripts.Variables, name)
	})
}

// expands reports whether the command, its env or one of its shell scripts expands a variable.
func (in *Inputs) expands(name string) bool {
	inShell := slices.Contains(in.Facts.Variables, name) || slices.Contains(in.Scripts.Variables, name)
	return inShell || in.mentions("${"+name+"}")
}

// namesRef reports whether a word of the command is a revision, or a range of them.
func (in *Inputs) namesRef(refs git.Refs) bool {
	for _, word := range in.Facts.Words {
		for part := range strings.SplitSeq(word, "..") {
			name := strings.Trim(part, ".^[]")
			if end := strings.IndexAny(name, "~^:@"); end >= 0 {
				name = name[:end]
			}
			if name == "HEAD" || strings.HasPrefix(name, "origin/") || strings.HasPrefix(name, "upstream/") {
				return true
			}
			if _, isRef := refs.Lookup(name); isRef && in.isRevision(word, name) {
				return true
			}
		}
	}
	return false
}

// isRevision tells the name of a ref from a plain word that a branch happens to have, as in "make test".
func (in *Inputs) isRevision(word, name string) bool {
	hasRevisionSyntax := strings.Contains(word, "..") || strings.ContainsAny(word, "~^") || strings.Contains(word, "@{")
	if hasRevisionSyntax || slices.Contains([]string{"main", "master", "trunk", "develop"}, name) {
		return true
	}
	const revisionWord = `(rev|ref|base|since|branch|from|head|compare|diff|against|changed|commit|tag\b)`
	const revisionFlag = `-[\w-]*` + revisionWord + `[\w-]*[= ]+['"]?`
	afterFlag := regexp.MustCompile(`(?i)` + revisionFlag + regexp.QuoteMeta(strings.ToValidUTF8(name, "")))
	return afterFlag.MatchString(in.command.Run)
}

func (in *Inputs) programNames() []string {
	names := slices.Concat(in.Facts.Programs, in.Scripts.Programs, slices.Collect(maps.Keys(in.command.Requires)))
	slices.Sort(names)
	return slices.Compact(names)
}
