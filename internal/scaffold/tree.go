package scaffold

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/textfile"
)

// maxFile bounds a file that is read; a larger one is data.
const maxFile = 8 << 20

// installed are folders of other people's code.
var installed = strings.Fields(
	"node_modules bower_components site-packages venv .venv .tox vendor vendored third_party third-party")

// samples are folders whose manifests describe no project of the repository's own.
var samples = strings.Fields("testdata fixtures fixture examples example samples templates template dist target")

var testFolders = []string{"test", "tests", "spec"}

// hasFolder reports whether a path has a folder with one of the names.
func hasFolder(dir string, names []string) bool {
	return slices.ContainsFunc(strings.Split(dir, "/"), func(part string) bool { return slices.Contains(names, part) })
}

// tree is the files that git has, or would add.
type tree struct {
	disk fs.FS
	// files is sorted, and untracked is the part of it that git does not have yet.
	files, untracked []string
	// prek and preCommitHooks say how this clone runs a .pre-commit-config.yaml.
	prek           bool
	preCommitHooks []string
	// skipped holds the folders of the manifests that were taken for samples.
	skipped []string
	notes   []string
}

func newTree(disk fs.FS, files []string) *tree {
	isInstalled := func(file string) bool { return hasFolder(path.Dir(file), installed) }
	return &tree{disk: disk, files: slices.DeleteFunc(sorted(files), isInstalled)}
}

func (t *tree) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(t.notes, text) {
		t.notes = append(t.notes, text)
	}
}

func (t *tree) has(dir, name string) bool {
	file := path.Join(dir, name)
	if _, found := slices.BinarySearch(t.files, file); !found {
		return false
	}
	_, err := fs.Stat(t.disk, file)
	return err == nil
}

// present returns the paths of those of the names that a folder has.
func (t *tree) present(dir string, names ...string) []string {
	var files []string
	for _, name := range names {
		if t.has(dir, name) {
			files = append(files, path.Join(dir, name))
		}
	}
	return files
}

// above returns the files with these names in the folders above dir, nearest first.
func (t *tree) above(dir string, names ...string) []string {
	var files []string
	for dir != "." {
		dir = path.Dir(dir)
		files = append(files, t.present(dir, names...)...)
	}
	return files
}

// under lists the files below a folder.
func (t *tree) under(dir string) []string {
	start, _ := slices.BinarySearch(t.files, prefix(dir))
	end := start
	for end < len(t.files) && strings.HasPrefix(t.files[end], prefix(dir)) {
		end++
	}
	return t.files[start:end:end]
}

// owned lists the files below dir that are no samples and belong to none of the other projects.
func (t *tree) owned(dir string, projects []string) []string {
	nested := nestedIn(dir, projects)
	return slices.DeleteFunc(slices.Clone(t.under(dir)), func(file string) bool {
		isNested := slices.ContainsFunc(nested, func(other string) bool { return within(other, file) })
		return isNested || isSample(path.Dir(relative(dir, file)))
	})
}

// text reads a file as UTF-8 with LF line ends; "" if git lacks it or it cannot be read.
func (t *tree) text(dir, name string) string {
	file := path.Join(dir, name)
	info, err := fs.Stat(t.disk, file)
	if err != nil || !t.has(dir, name) || !info.Mode().IsRegular() || info.Size() > maxFile {
		return ""
	}
	data, _ := fs.ReadFile(t.disk, file)
	return strings.ReplaceAll(string(textfile.Decode(data)), "\r\n", "\n")
}

// folders lists the folders that hold a file with one of these names, each after those above it.
func (t *tree) folders(names ...string) []string {
	var dirs []string
	for _, file := range t.files {
		if slices.Contains(names, path.Base(file)) && t.has(".", file) {
			dirs = append(dirs, path.Dir(file))
		}
	}
	slices.SortFunc(dirs, func(a, b string) int { return strings.Compare(prefix(a), prefix(b)) })
	return slices.Compact(dirs)
}

// skips reports, and remembers, that a manifest's folder is a fixture or an example.
func (t *tree) skips(dir string) bool {
	switch {
	case isSample(dir):
		t.skipped = append(t.skipped, dir)
	case hasFolder(path.Dir(dir), testFolders):
		t.note("the project in %s is left out, since one below a test folder is often a fixture; "+
			"if it holds tests, add a criterion for them", dir)
	default:
		return false
	}
	return true
}

func isSample(dir string) bool {
	return dir != "." && slices.ContainsFunc(strings.Split(dir, "/"), func(part string) bool {
		isHidden := strings.HasPrefix(part, ".") || strings.HasPrefix(part, "_")
		return slices.Contains(samples, strings.ToLower(part)) || isHidden
	})
}

// prefix is what the paths below a folder start with.
func prefix(dir string) string {
	if dir == "." {
		return ""
	}
	return dir + "/"
}

func within(dir, file string) bool { return file == dir || strings.HasPrefix(file, prefix(dir)) }

func relative(dir, file string) string { return strings.TrimPrefix(file, prefix(dir)) }

func nestedIn(dir string, dirs []string) []string {
	return slices.DeleteFunc(slices.Clone(dirs), func(other string) bool { return other == dir || !within(dir, other) })
}

func leaves(file string) bool { return file == ".." || strings.HasPrefix(file, "../") }
