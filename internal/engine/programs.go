package engine

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/key"
	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/store"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/preflight"
)

// maxFolderSize is the most entries that a named folder may have to be taken for one of programs.
const maxFolderSize = 100

// programFinder looks at the programs outside the snapshot, each once in a run. It is safe for concurrent use.
type programFinder struct {
	store *store.Store
	// known holds a func() for each question that was asked.
	known sync.Map
}

// remembered answers a question once.
func remembered[T any](f *programFinder, answer func() T, question ...string) T {
	once, _ := f.known.LoadOrStore(strings.Join(question, "\x00"), sync.OnceValue(answer))
	ask, _ := once.(func() T)
	return ask()
}

// forget is for after a set-up, which may have installed programs.
func (f *programFinder) forget() { f.known.Clear() }

func (f *programFinder) stamp(name string) string {
	return remembered(f, func() string { return stampPath(name, f.names) }, "stamp", name)
}

// offered holds every program that PATH offers, since any may be started by another, such as make.
// A folder that is listed twice, is not there or has no programs makes no difference.
func (f *programFinder) offered(env proc.Env) key.Key {
	return remembered(f, func() key.Key {
		k := key.New()
		var seen []string
		for _, folder := range filepath.SplitList(env.Get("PATH")) {
			// A folder in the snapshot is known by the tree and the set-ups.
			id := folder
			if filepath.IsAbs(folder) && !strings.HasPrefix(folder, anySnapshot) {
				folder = fsutil.Real(folder)
				id = f.stamp(folder)
			}
			if id != "" && !slices.Contains(seen, folder) {
				seen = append(seen, folder)
				k.Machine.Add("a program in "+folder, id)
			}
		}
		k.Machine.Add("PATH", seen...)
		for _, name := range managerPaths(env) {
			k.Machine.Add(name, f.stamp(name))
		}
		return k
	}, "offered", env.Get("PATH"), strings.Join(managerFolders(env), "\x00"))
}

// namedBy lists the absolute paths in the value of a variable.
func (f *programFinder) namedBy(value string) []string {
	if filepath.Base(value) == value {
		return nil
	}
	paths := func() []string { return append(filepath.SplitList(value), outsidePaths(value, nil)...) }
	return remembered(f, paths, "value", value)
}

// addNamed adds the programs that some absolute paths, or globs, name: as files, or as folders that
// hold them. A script among them may be a wrapper or a shim, so what that names is added in turn.
func (f *programFinder) addNamed(k key.Key, names []string, env proc.Env) {
	seen := map[string]bool{}
	for len(names) > 0 {
		name := names[0]
		names = names[1:]
		for _, found := range remembered(f, func() []string { return f.programsAt(name) }, "named", name) {
			if stamp := f.stamp(found); stamp != "" && !seen[found] {
				seen[found] = true
				k.Machine.Add("the program "+found, stamp)
				names = append(names, f.namedIn(found, env)...)
			}
		}
	}
}

// namedIn lists the absolute paths in the start of a script, and nothing for any other file.
func (f *programFinder) namedIn(file string, env proc.Env) []string {
	script := remembered(f, func() string {
		const maxWrapper = 8 << 10
		start, _ := textfile.ReadStart(file, maxWrapper)
		if interpreter(string(start)) == "" && !isScriptName(filepath.Base(file)) {
			return ""
		}
		return string(start)
	}, "script", file)
	if script == "" {
		return nil
	}
	// A path in it may start with a variable, which each command can set for itself.
	question := append([]string{"paths", file}, env...)
	return remembered(f, func() []string { return outsidePaths(script, env) }, question...)
}

// onPath returns where PATH has a program, or "". It is quick enough to ask of every word of a Makefile.
func (f *programFinder) onPath(name string, env proc.Env) string {
	for _, folder := range filepath.SplitList(env.Get("PATH")) {
		if _, found := slices.BinarySearch(f.names(folder), name); found && filepath.IsAbs(folder) {
			return filepath.Join(folder, name)
		}
	}
	return ""
}

func (f *programFinder) names(folder string) []string {
	return remembered(f, func() []string {
		// /bin is often /usr/bin, which is slow to list.
		if target := fsutil.Real(folder); target != folder {
			return f.names(target)
		}
		return fsutil.Names(folder)
	}, "names", folder)
}

func (f *programFinder) programsAt(name string) []string {
	if !filepath.IsAbs(name) {
		return nil
	}
	info, err := os.Stat(name)
	if err != nil || !info.IsDir() {
		matches, _ := filepath.Glob(name)
		if err == nil {
			matches = []string{name}
		}
		return slices.DeleteFunc(matches, func(file string) bool { return !isProgram(file) })
	}
	// Other programs come and go in a temporary folder.
	if info.Mode()&os.ModeSticky != 0 || filepath.Clean(name) == filepath.Clean(os.TempDir()) {
		return nil
	}
	folders := []string{filepath.Join(name, "bin")}
	if len(f.names(name)) <= maxFolderSize {
		folders = append(folders, name)
	}
	return folders
}

// program is a file outside the snapshot. It has no digest if there is no such file.
type program struct {
	preflight.Program
	// interpreter is what its #! line names.
	interpreter string
}

// called identifies the program that a name starts.
func (f *programFinder) called(name string, env proc.Env) program {
	return remembered(f, func() program {
		file, _ := env.LookPath(name, "")
		return f.identify(name, file)
	}, "called", name, env.Get("PATH"))
}

func (f *programFinder) identify(name, file string) program {
	if !filepath.IsAbs(file) {
		return program{}
	}
	found := program{Program: preflight.Program{Name: name, SHA256: f.store.ProgramSHA256(file)}}
	if found.SHA256 != "" {
		start, _ := textfile.ReadStart(file, 256)
		found.interpreter = interpreter(string(start))
	}
	return found
}

// find identifies a program and, if it is a script, its interpreter.
func (f *programFinder) find(name string, env proc.Env) (found []preflight.Program) {
	for len(found) < 2 && name != "" {
		program := f.called(name, env)
		if program.SHA256 == "" {
			program = f.identify(name, name) // a script that is handed to an interpreter
		}
		if program.SHA256 == "" {
			break
		}
		found = append(found, preflight.Program{Name: path.Base(name), SHA256: program.SHA256})
		name = program.interpreter
	}
	return found
}

// interpreter returns the program that a script's #! line names, or "".
func interpreter(script string) string {
	line, _, _ := strings.Cut(script, "\n")
	line, isScript := strings.CutPrefix(line, "#!")
	if !isScript {
		return ""
	}
	for word := range strings.FieldsSeq(line) {
		if path.Base(word) != "env" && word[0] != '-' {
			return word
		}
	}
	return ""
}
