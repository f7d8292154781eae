package scaffold

import (
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
)

// poetryTable is [tool.poetry].
type poetryTable struct {
	PackageMode     *bool `toml:"package-mode"`
	Dependencies    map[string]toml.Primitive
	DevDependencies map[string]toml.Primitive `toml:"dev-dependencies"`
	Extras          map[string][]string
	Group           map[string]struct {
		Optional     bool
		Dependencies map[string]toml.Primitive
	}
}

// usesPoetry is false for a project that only has Poetry build its package.
func (p *pythonProject) usesPoetry() bool {
	table := p.manifest.Tool.Poetry
	installs := table.PackageMode != nil || len(table.Dependencies)+len(table.DevDependencies)+len(table.Group) > 0
	return !p.tree.has(p.dir, "uv.lock") && (p.tree.has(p.dir, "poetry.lock") || installs && p.manifest.Tool.UV == nil)
}

func (p *pythonProject) installWithPoetry(pytest bool) {
	s, table := p.setup, p.manifest.Tool.Poetry
	p.project.requires = map[string]string{"poetry": "install Poetry"}
	// Poetry prefers an active environment to any setting, and these variables to its configuration.
	s.run = "unset VIRTUAL_ENV CONDA_PREFIX\npoetry install --no-interaction"
	s.env = map[string]string{"POETRY_VIRTUALENVS_CREATE": "true", "POETRY_VIRTUALENVS_IN_PROJECT": "true"}
	p.project.env = s.env
	s.inputs = globsIn(p.dir, "poetry.toml")
	p.followLock("poetry.lock")
	for _, name := range testGroups {
		if table.Group[name].Optional {
			s.run += " --with " + name
		}
		if table.Extras[name] != nil || p.manifest.Project.Extras[name] != nil {
			s.run += " --extras " + name
		}
	}
	var more []string
	for _, file := range p.suiteRequirements {
		more = append(more, "-r", relative(p.dir, file))
		p.readRequirements(file)
	}
	declared := p.tree.text(p.dir, "pyproject.toml") + "\n" + p.tree.text(p.dir, "poetry.lock")
	if pytest && !mentionsPytest().MatchString(declared) {
		more = append(more, "pytest")
	}
	if len(more) > 0 {
		s.run += "\n" + pipInstall + " " + shell.Join(more...)
	}
	p.install(p.dir, true)
	p.installPoetryPaths()
}

// pathRequirement is a dependency in the standard form, "name @ path", in any table of a manifest.
var pathRequirement = words.Pattern(`["'][\w.-]+(?:\[[^\]]*\])?\s*@\s*` +
	`(?:file:(?://)?([^"';#]+)|([^"';#:@]*/[^"';#:]*)["';])`)

// installPoetryPaths notes the dependencies in the tree, and theirs in turn.
func (p *pythonProject) installPoetryPaths() {
	dirs := []string{p.dir}
	for i := 0; i < len(dirs); i++ {
		manifest, _ := p.tree.readPyproject(dirs[i])
		table := manifest.Tool.Poetry
		sources := manifest.pathSources(table.Dependencies)
		if i == 0 {
			sources = append(sources, manifest.pathSources(table.DevDependencies)...)
			for _, name := range sortedKeys(table.Group) {
				sources = append(sources, manifest.pathSources(table.Group[name].Dependencies)...)
			}
		}
		text := lineComment().ReplaceAllString(p.tree.text(dirs[i], "pyproject.toml"), "")
		for _, match := range pathRequirement().FindAllStringSubmatch(text, -1) {
			sources = append(sources, pathSource{Path: strings.TrimSpace(match[1] + match[2])})
		}
		for _, source := range sources {
			target := p.project.dependOn(dirs[i], source.Path)
			// Only the project's own word says for sure that a dependency is linked, and not copied.
			p.install(target, source.Develop && i == 0)
			if target != "" && !slices.Contains(dirs, target) {
				dirs = append(dirs, target)
			}
		}
	}
}
