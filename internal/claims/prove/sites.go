package prove

import (
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/testcode/outline"
	"github.com/preflight/preflight/internal/textfile"
)

// maxSource is the size of the largest file in which tests are looked for.
const maxSource = 4 << 20

// site is where a test is written. The zero value is for one that was not found.
type site struct {
	file string
	line int
	// path holds the names of its file and its suites, and then its own.
	path []string
	// text is its code, and helpers that of the functions beside it, both without spacing.
	text, helpers string
	// inSource is set if its file is no test file, and so is not swapped.
	inSource bool
	// edited is set if the other tree lacks it or has it otherwise.
	edited bool
}

func (s site) name() string { return s.path[len(s.path)-1] }

func (s site) isNamedBy(t test) bool { return slices.Contains(spellings(t.name), s.name()) }

// siteIndex finds the tests of a report in the files. It reads a file only once it is asked.
type siteIndex struct {
	repo  *git.Repo
	trees *trees
	files map[git.Entry][]site
	// byName holds the tests of the base and of the judged tree.
	byName [2]map[string][]site
	// doctested holds each tree's source files whose doctests differ in the other.
	doctested [2][]site
	// sourceEdit is the answer of editsSourceTests, once it is known.
	sourceEdit *bool
	// err is the first failure to read a file.
	err error
}

func (x *siteIndex) text(file git.Entry) string {
	if !file.IsFile() || x.err != nil {
		return ""
	}
	object, err := x.repo.Read(file.ID, maxSource)
	x.err = err
	return string(textfile.Decode(object.Data))
}

func (x *siteIndex) read(file git.Entry) []site {
	sites, known := x.files[file]
	if known || !outline.Knows(file.Path) {
		return sites
	}
	text := x.text(file)
	lines := strings.Split(text, "\n")
	if root := outline.Read(file.Path, []byte(text)); root != nil {
		units := root.All()
		var helpers strings.Builder
		for _, unit := range units {
			// In a source file, only the functions within a suite belong to the tests.
			if unit.Kind == outline.Helper && unit.Parent.Kind == outline.Suite && holdsTests(unit.Parent) {
				helpers.WriteString(block(lines, unit.Line) + "\n")
			}
		}
		for _, unit := range units {
			if unit.Kind == outline.Test {
				sites = append(sites, site{
					file: file.Path, line: unit.Line, path: unit.Path(),
					text: block(lines, unit.Line), helpers: helpers.String(), inSource: !x.trees.isTest(file.Path),
				})
			}
		}
	}
	if x.files == nil {
		x.files = map[git.Entry][]site{}
	}
	x.files[file] = sites
	return sites
}

func holdsTests(unit *outline.Unit) bool {
	return slices.ContainsFunc(unit.All(), func(inner *outline.Unit) bool { return inner.Kind == outline.Test })
}

// block returns a declaration by its indent, with its attributes and without spacing.
func block(lines []string, line int) string {
	indentOf := func(i int) int { return len(lines[i]) - len(strings.TrimLeft(lines[i], " \t")) }
	startsWith := func(i int, marks ...string) bool {
		line := strings.TrimSpace(lines[i])
		return slices.ContainsFunc(marks, func(mark string) bool { return strings.HasPrefix(line, mark) })
	}
	at := min(max(line, 1), len(lines)) - 1
	start, end := at, at+1
	for start > 0 && startsWith(start-1, "#[", "@") {
		start--
	}
	for ; end < len(lines); end++ {
		isInside := indentOf(end) > indentOf(at) || strings.TrimSpace(lines[end]) == ""
		if !isInside && (indentOf(end) != indentOf(at) || !startsWith(end, "}", ")", "{")) {
			break
		}
	}
	return strings.Join(strings.Fields(strings.Join(lines[start:end], " ")), "")
}

// compared returns the tests of a file, and marks those that its other version lacks or has otherwise.
func (x *siteIndex) compared(file git.Entry, others git.Files) []site {
	sites := slices.Clone(x.read(file))
	other, _ := others.Find(file.Path)
	if other.ID == file.ID {
		return sites
	}
	kept := map[string]site{}
	for _, s := range x.read(other) {
		kept[s.text] = s
	}
	for i := range sites {
		same, found := kept[sites[i].text]
		isLost := func(helper string) bool { return !strings.Contains(same.helpers, helper+"\n") && helper != "" }
		lostHelper := sites[i].inSource && slices.ContainsFunc(strings.Split(sites[i].helpers, "\n"), isLost)
		sites[i].edited = !found || lostHelper
	}
	return sites
}

// changedTests lists the tests that the change adds to the test files, or edits there.
func (x *siteIndex) changedTests() (sites []site) {
	for _, file := range x.trees.headFiles {
		if x.trees.isChanged(file.Path) && x.trees.isTest(file.Path) {
			sites = append(sites, x.compared(file, x.trees.baseFiles)...)
		}
	}
	return slices.DeleteFunc(sites, func(s site) bool { return !s.edited })
}

// editsSourceTests reports whether the change edits or drops a test that lives inside a source file.
func (x *siteIndex) editsSourceTests() bool {
	if x.sourceEdit == nil {
		x.sourceEdit = new(slices.ContainsFunc(x.trees.baseFiles, func(file git.Entry) bool {
			if !x.trees.isChanged(file.Path) || x.trees.isTest(file.Path) {
				return false
			}
			isEdited := func(s site) bool { return s.edited }
			head := x.trees.headFiles
			return slices.ContainsFunc(x.compared(file, head), isEdited) || x.hasOwnDoctests(file, head)
		}))
	}
	return *x.sourceEdit
}

// old finds a test of the base, and current one of the judged tree.
func (x *siteIndex) old(t test) site { return x.find(t, 0, x.trees.baseFiles, x.trees.headFiles) }

func (x *siteIndex) current(t test) site { return x.find(t, 1, x.trees.headFiles, x.trees.baseFiles) }

func (x *siteIndex) find(t test, side int, files, others git.Files) site {
	if x.byName[side] == nil {
		x.byName[side] = map[string][]site{}
		for _, file := range files {
			isSource := !x.trees.isTest(file.Path)
			if isSource && !x.trees.isChanged(file.Path) {
				continue
			}
			for _, s := range x.compared(file, others) {
				x.byName[side][s.name()] = append(x.byName[side][s.name()], s)
			}
			if isSource && x.hasOwnDoctests(file, others) {
				whole := site{file: file.Path, path: []string{file.Path}, inSource: true, edited: true}
				x.doctested[side] = append(x.doctested[side], whole)
			}
		}
	}
	for _, s := range x.doctested[side] {
		stem := stemOf(s.file)
		if t.suite == stem || strings.HasSuffix(t.suite, "."+stem) || t.name == path.Base(s.file) {
			return s
		}
	}
	for _, name := range spellings(t.name) {
		if found := x.byName[side][name]; len(found) > 0 {
			return slices.MaxFunc(found, func(a, b site) int { return a.likeness(t) - b.likeness(t) })
		}
	}
	return site{}
}

// hasOwnDoctests reports whether a file has a Python doctest that its other version lacks.
func (x *siteIndex) hasOwnDoctests(file git.Entry, others git.Files) bool {
	if !slices.Contains([]string{".py", ".rst", ".txt", ".md"}, path.Ext(file.Path)) {
		return false
	}
	other, _ := others.Find(file.Path)
	kept := doctests(x.text(other))
	isLost := func(example string) bool { return !slices.Contains(kept, example) }
	return slices.ContainsFunc(doctests(x.text(file)), isLost)
}

// doctests lists each prompt with the output that it expects.
func doctests(text string) (examples []string) {
	isOpen := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, ">>>"):
			examples, isOpen = append(examples, line), true
		case line == "" || line == `"""` || line == "'''":
			isOpen = false
		case isOpen:
			examples[len(examples)-1] += "\n" + line
		}
	}
	return examples
}

// spellings lists what the source may call a test, the likeliest first. Runners add suites, subtests and parameters.
func spellings(name string) []string {
	outer, _, _ := strings.Cut(name, "/")
	bare, _, _ := strings.Cut(name, "[")
	names := []string{name, outer, bare, strings.TrimSuffix(name, "()"), bare[strings.LastIndex(bare, ":")+1:]}
	for i := range len(name) {
		if name[i] == ' ' {
			names = append(names, name[i+1:])
		}
	}
	return names
}

// stemOf is the name of the module that a file holds.
func stemOf(file string) string {
	stem, _, _ := strings.Cut(path.Base(file), ".")
	if stem == "__init__" || stem == "mod" {
		return path.Base(path.Dir(file))
	}
	return stem
}

// likeness ranks the sites of one name by how much of their place a report repeats. In doubt the edited one wins.
func (s site) likeness(t test) (score int) {
	reported := t.suite + " " + t.name
	for _, name := range slices.Concat(strings.Split(path.Dir(s.file), "/"), []string{stemOf(s.file)}, s.path[1:]) {
		if name != "." && strings.Contains(reported, name) {
			score += 2
		}
	}
	if s.edited {
		score++
	}
	return score
}
