package scaffold

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
)

const pipInstall = ".venv/bin/python -m pip install --quiet"

// listDependencies stands in for a pip that could install a project's dependencies without the project.
const listDependencies = `.venv/bin/python -c 'import tomllib; ` +
	`p = tomllib.load(open("pyproject.toml", "rb"))["project"]; ` +
	`print(*p.get("dependencies", []), %ssep="\n")' > .venv/requirements.txt`

var (
	requirementFiles = strings.Fields(`requirements.txt requirements-dev.txt requirements_dev.txt dev-requirements.txt
		requirements-test.txt requirements_test.txt test-requirements.txt requirements/base.txt requirements/dev.txt
		requirements/test.txt requirements/tests.txt requirements/testing.txt tests/requirements.txt`)
	pythonManifests = []string{"pyproject.toml", "setup.py", "setup.cfg"}
	// testGroups are the extras and dependency groups that tests tend to need, best first.
	testGroups = []string{"test", "tests", "testing", "dev"}

	versionFile = words.Pattern(`(?m)^\s*(?:version[_-]file|write_to)\s*=\s*["']([\w./-]+)["']`)
	compiled    = words.Pattern(`ext[_-]modules|cythonize|maturin|setuptools[_-]rust|scikit[_-]build|mesonpy|` +
		`\[tool\.poetry\.build\]|\bbuild\s*=.*\.py\b`)
)

type pyproject struct {
	BuildSystem *struct{} `toml:"build-system"`
	Project     struct {
		Dependencies []string
		Extras       map[string][]string `toml:"optional-dependencies"`
	}
	Groups map[string]toml.Primitive `toml:"dependency-groups"`
	Tool   struct {
		UV *struct {
			Workspace *struct{ Members, Exclude []string }
			Sources   map[string]toml.Primitive
		}
		Poetry poetryTable
	}

	meta toml.MetaData
}

// pythonProject gathers one project's virtual environment.
type pythonProject struct {
	tree    *tree
	project *project
	// dir and setup are the project's.
	dir      string
	setup    *setup
	manifest pyproject
	// suiteRequirements are the requirements files of its folders of tests.
	suiteRequirements []string
}

func (t *tree) pythonProjects() []*project {
	var projects []*project
	dirs := slices.DeleteFunc(t.folders(slices.Concat(pythonManifests, requirementFiles)...), func(dir string) bool {
		return slices.Contains(testFolders, path.Base(dir)) || slices.Contains([]string{"docs", "doc"}, path.Base(dir))
	})
	// A suite's tests import the project above it, so they run in that one's environment.
	all := slices.Clone(dirs)
	dirs = slices.DeleteFunc(dirs, func(dir string) bool {
		isAbove := func(other string) bool { return other != dir && within(other, dir) }
		return t.isSuite(dir) && slices.ContainsFunc(all, isAbove)
	})
	taken := map[string]bool{}
	for _, dir := range dirs {
		if taken[dir] || !t.isSuite(dir) && t.skips(dir) {
			continue
		}
		manifest, err := t.readPyproject(dir)
		if err != nil {
			t.note("%s is left out: %v", path.Join(dir, "pyproject.toml"), err)
			continue
		}
		s := &setup{
			comment: "The snapshot has its own environment: yours would import the files on disk.",
			keep:    globsIn(dir, ".venv"),
		}
		p := &pythonProject{tree: t, dir: dir, setup: s, manifest: manifest, project: &project{
			toolchain: "Python", dir: dir, setup: s, manifests: t.present(dir, pythonManifests...),
			inherits: append(strings.Fields("pytest.ini tox.ini conftest.py __init__.py .python-version uv.toml"),
				pythonManifests...),
		}}
		members := membersOf(dir, p.workspace(), dirs)
		pytest := false
		for _, folder := range append([]string{dir}, members...) {
			taken[folder] = true
			pytest = p.addTests(folder, dirs) || pytest
		}
		if len(p.project.checks) == 0 {
			t.note("the Python project in %s is left out: it has no tests", dir)
			continue
		}
		isMember := func(other string) bool { return slices.Contains(members, other) }
		others := slices.DeleteFunc(slices.Clone(dirs), isMember)
		p.project.checks = append(t.pythonFormatter(dir, others), p.project.checks...)
		switch {
		case p.usesPoetry():
			p.installWithPoetry(pytest)
		case manifest.Tool.UV != nil || t.has(dir, "uv.lock"):
			p.installWithUV(members, pytest)
		default:
			p.installWithPip(pytest)
		}
		versions := append(t.present(dir, ".python-version"), t.above(dir, ".python-version")...)
		s.inputs = slices.Concat(literals(p.project.manifests), s.inputs, literals(versions))
		compiles := func(folder string) bool { return compiled().MatchString(t.manifestText(folder)) }
		if slices.ContainsFunc(append(members, dir), compiles) {
			s.comment = "This compiles the source, so it keeps nothing and runs every time."
			s.keep = nil
		}
		projects = append(projects, p.project)
	}
	return projects
}

func (t *tree) readPyproject(dir string) (manifest pyproject, err error) {
	manifest.meta, err = toml.Decode(t.text(dir, "pyproject.toml"), &manifest)
	return manifest, err
}

func (t *tree) manifestText(dir string) string {
	return t.text(dir, "pyproject.toml") + "\n" + t.text(dir, "setup.py") + "\n" + t.text(dir, "setup.cfg")
}

// installable reports whether a folder is a package, as opposed to an application that is run in place.
func (t *tree) installable(dir string) bool {
	manifest, _ := t.readPyproject(dir)
	if isPackage := manifest.Tool.Poetry.PackageMode; isPackage != nil {
		return *isPackage
	}
	return t.has(dir, "setup.py") || manifest.BuildSystem != nil
}

func (p *pythonProject) workspace() []string {
	uv := p.manifest.Tool.UV
	if uv == nil || uv.Workspace == nil {
		return nil
	}
	patterns := slices.Clone(uv.Workspace.Members)
	for _, pattern := range uv.Workspace.Exclude {
		patterns = append(patterns, "!"+pattern)
	}
	return patterns
}

// install notes that a folder or a file of the tree is installed. An editable
// install points at the snapshot; any other is a copy, to be made again on a change.
func (p *pythonProject) install(target string, editable bool) {
	if target == "" {
		return
	}
	s, text := p.setup, p.tree.manifestText(target)
	s.inputs = append(s.inputs, literals(p.tree.present(target, pythonManifests...))...)
	if !editable {
		s.inputs = append(s.inputs, literal(target))
	}
	defaultBackend := p.tree.has(target, "pyproject.toml") && !editable && !p.tree.installable(target)
	if p.tree.has(target, "setup.py") || strings.Contains(text, "setuptools") || defaultBackend {
		s.keep = append(s.keep, globsIn(target, "*.egg-info")...)
		if len(p.tree.under(path.Join(target, "src"))) > 0 {
			s.keep = append(s.keep, globsIn(target, "src/*.egg-info")...)
		}
		if !editable {
			s.keep = append(s.keep, globsIn(target, "build")...)
		}
	}
	if match := versionFile().FindStringSubmatch(text); match != nil && !leaves(path.Join(target, match[1])) {
		s.keep = append(s.keep, globsIn(target, match[1])...)
	}
}

func (p *pythonProject) installWithUV(members []string, pytest bool) {
	s := p.setup
	p.project.requires = map[string]string{"uv": "install uv"}
	s.run = "uv sync"
	// The criteria name this folder, whatever the user's own is called.
	s.env = map[string]string{"UV_PROJECT_ENVIRONMENT": "${PWD}/.venv"}
	if p.followLock("uv.lock") {
		s.run += " --locked"
	}
	if len(members) > 0 {
		s.run += " --all-packages"
	}
	if extra := firstGroup(p.manifest.Project.Extras); extra != "" {
		s.run += " --extra " + extra
	}
	if group := firstGroup(p.manifest.Groups); group != "" && group != "dev" {
		s.run += " --group " + group
	}
	for _, file := range p.suiteRequirements {
		s.run += "\nuv pip install --python .venv -r " + shell.Quote(relative(p.dir, file))
	}
	if pytest && !mentionsPytest().MatchString(p.tree.text(p.dir, "pyproject.toml")) {
		s.run += "\nuv pip install --python .venv pytest"
	}
	settings := literals(p.tree.present(p.dir, "uv.toml"))
	s.inputs = slices.Concat(s.inputs, memberGlobs(p.dir, p.workspace(), "pyproject.toml"), settings)
	for _, file := range p.suiteRequirements {
		p.readRequirements(file)
	}
	for _, dir := range append([]string{p.dir}, members...) {
		p.install(dir, true)
		manifest, _ := p.tree.readPyproject(dir)
		if manifest.Tool.UV == nil {
			continue
		}
		for _, source := range manifest.pathSources(manifest.Tool.UV.Sources) {
			p.install(p.project.dependOn(dir, source.Path), source.Editable)
		}
	}
}

// followLock reports whether the project has a lock file. If not, the one that the installer writes is kept.
func (p *pythonProject) followLock(name string) bool {
	if !p.tree.has(p.dir, name) {
		p.setup.keep = append(p.setup.keep, globsIn(p.dir, name)...)
		p.setup.inputs = append(p.setup.inputs, globsIn(p.dir, name)...) // one may be added later
		return false
	}
	p.project.manifests = append(p.project.manifests, path.Join(p.dir, name))
	return true
}

// pathSource is a dependency in a folder or a file. Editable is uv's word, and Develop is Poetry's.
type pathSource struct {
	Path              string
	Editable, Develop bool
}

// pathSources picks them from a table of dependencies.
func (m *pyproject) pathSources(table map[string]toml.Primitive) (all []pathSource) {
	for _, name := range sortedKeys(table) {
		sources := make([]pathSource, 1)
		if m.meta.PrimitiveDecode(table[name], &sources[0]) != nil {
			_ = m.meta.PrimitiveDecode(table[name], &sources) // one for each platform
		}
		all = append(all, slices.DeleteFunc(sources, func(source pathSource) bool { return source.Path == "" })...)
	}
	return all
}

func (p *pythonProject) installWithPip(pytest bool) {
	p.project.requires = map[string]string{"python3": "install Python 3"}
	steps, args := []string{"python3 -m venv .venv"}, []string{}
	for _, file := range append(p.tree.present(p.dir, requirementFiles...), p.suiteRequirements...) {
		if slices.Contains(args, relative(p.dir, file)) {
			continue
		}
		args = append(args, "-r", relative(p.dir, file))
		p.readRequirements(file)
	}
	for _, dependency := range p.manifest.Project.Dependencies {
		p.readRequirement(dependency, false)
	}
	extra := firstGroup(p.manifest.Project.Extras)
	switch {
	case p.tree.installable(p.dir):
		target := "."
		if extra != "" {
			target += "[" + extra + "]"
		}
		args = append(args, "-e", target)
		p.install(p.dir, true)
	case p.manifest.meta.IsDefined("project", "dependencies") || extra != "":
		if extra != "" {
			extra = fmt.Sprintf(`*p["optional-dependencies"][%q], `, extra)
		}
		steps = append(steps, fmt.Sprintf(listDependencies, extra))
		args = append(args, "-r", ".venv/requirements.txt")
	}
	if group := firstGroup(p.manifest.Groups); group != "" {
		steps = append(steps, pipInstall+" 'pip>=25.1'")
		args = append(args, "--group", group)
	}
	if pytest {
		args = append(args, "pytest")
	}
	if len(args) > 0 {
		steps = append(steps, pipInstall+" "+shell.Join(args...))
	}
	p.setup.run = strings.Join(steps, "\n")
	if p.tree.has(p.dir, "setup.py") {
		p.setup.env = map[string]string{"PYTHONDONTWRITEBYTECODE": "1"} // setup.py may import the package
	}
	if len(p.tree.present(p.dir, "Pipfile.lock", "pdm.lock")) > 0 {
		p.tree.note("the Python project in %s is installed with pip, which does not read its lock file; "+
			"put your installer in its set-up", p.dir)
	}
}

func firstGroup[T any](groups map[string]T) string {
	for _, name := range testGroups {
		if _, ok := groups[name]; ok {
			return name
		}
	}
	return ""
}

var (
	requirementOption = words.Pattern(`^(-r|-c|-e|--requirement|--constraint|--editable)[\s=]*(.+)$`)
	requirementPath   = words.Pattern(`^(?:(?:\S+\s*@\s*)?file:(?://)?([^\[;#]+)|([./~][^\[;#]*|[\w-]+/[^\[;#:]*$))`)
	lineComment       = words.Pattern(`(?m)(^|\s)#.*$`)
)

// readRequirements follows a requirements file into those that it includes and the folders that it installs.
func (p *pythonProject) readRequirements(file string) {
	if file == "" || slices.Contains(p.project.manifests, file) {
		return
	}
	p.project.manifests = append(p.project.manifests, file)
	for line := range strings.Lines(lineComment().ReplaceAllString(p.tree.text(".", file), "")) {
		line = strings.TrimSpace(line)
		switch match := requirementOption().FindStringSubmatch(line); {
		case match == nil:
			p.readRequirement(line, false)
		case match[1] == "-e" || match[1] == "--editable":
			p.readRequirement(match[2], true)
		case !strings.Contains(match[2], "://"):
			p.readRequirements(p.project.dependOn(path.Dir(file), match[2]))
		}
	}
}

func (p *pythonProject) readRequirement(requirement string, editable bool) {
	requirement = strings.Trim(requirement, `"'`)
	if match := requirementPath().FindStringSubmatch(requirement); match != nil {
		p.install(p.project.dependOn(p.dir, strings.TrimSpace(match[1]+match[2])), editable)
	} else if editable && !strings.Contains(requirement, ":") {
		p.install(p.project.dependOn(p.dir, requirement), true)
	}
}
