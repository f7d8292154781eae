package scaffold

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/preflight/preflight/internal/words"
)

const nodeToolchain = "Node"

// nodePackage is a package.json.
type nodePackage struct {
	Name, PackageManager                                string
	Scripts                                             map[string]string
	Workspaces, Prettier                                json.RawMessage
	Dependencies, DevDependencies, OptionalDependencies map[string]string

	dir string
}

func (p *nodePackage) file() string { return path.Join(p.dir, "package.json") }

func (p *nodePackage) dependencies() map[string]string {
	all := map[string]string{}
	for _, group := range []map[string]string{p.Dependencies, p.DevDependencies, p.OptionalDependencies} {
		maps.Copy(all, group)
	}
	return all
}

// packageManager is how one of them installs.
type packageManager struct {
	program, remedy string
	locks           []string
	// locked and unlocked install with a lock file and without; neither changes a tracked file.
	locked, unlocked string
	settings, makes  []string
}

var (
	npm = packageManager{
		program: "npm", remedy: "install Node.js", locks: []string{"npm-shrinkwrap.json", "package-lock.json"},
		locked: "npm ci --no-audit --no-fund", unlocked: "npm install --no-package-lock --no-audit --no-fund",
	}
	pnpm = packageManager{
		program: "pnpm", remedy: "npm install -g pnpm", locks: []string{"pnpm-lock.yaml"},
		locked: "pnpm install --frozen-lockfile", unlocked: "pnpm install --no-lockfile",
		settings: []string{"pnpm-workspace.yaml", ".pnpmfile.cjs"},
	}
	yarnClassic = packageManager{
		program: "yarn", remedy: "npm install -g yarn", locks: []string{"yarn.lock"},
		locked: "yarn install --frozen-lockfile", unlocked: "yarn install --no-lockfile", settings: []string{".yarnrc"},
	}
	bun = packageManager{
		program: "bun", remedy: "install Bun", locks: []string{"bun.lockb", "bun.lock"},
		locked: "bun install --frozen-lockfile", unlocked: "bun install --no-save", settings: []string{"bunfig.toml"},
	}
	yarnBerry = packageManager{
		program: "yarn", remedy: "corepack enable", locks: []string{"yarn.lock"},
		locked: "yarn install --immutable", unlocked: "yarn install --no-immutable",
		settings: []string{".yarnrc.yml", ".yarn"}, makes: []string{".yarn", ".pnp.*"},
	}
)

// nodeWorkspace is a package and the members, if any, that are installed with it.
type nodeWorkspace struct {
	tree     *tree
	root     *nodePackage
	members  []*nodePackage
	patterns []string
	manager  *packageManager
}

func (t *tree) nodeProjects() []*project {
	var projects []*project
	dirs, taken := t.folders("package.json"), map[string]bool{}
	for _, dir := range dirs {
		if taken[dir] || t.skips(dir) {
			continue
		}
		root := t.readPackage(dir)
		if root == nil {
			continue
		}
		w := &nodeWorkspace{tree: t, root: root, manager: t.managerOf(root)}
		w.patterns = w.readPatterns()
		for _, member := range membersOf(dir, w.patterns, dirs) {
			taken[member] = true
			if p := t.readPackage(member); p != nil {
				w.members = append(w.members, p)
			}
		}
		if w.manager == nil {
			t.note("the Node project in %s is left out: its package manager is not npm, pnpm, Yarn or Bun", dir)
			continue
		}
		projects = append(projects, w.project())
	}
	return projects
}

func (t *tree) readPackage(dir string) *nodePackage {
	p := &nodePackage{dir: dir}
	if err := json.Unmarshal([]byte(t.text(dir, "package.json")), p); err != nil {
		t.note("%s is left out: %v", path.Join(dir, "package.json"), err)
		return nil
	}
	return p
}

func (t *tree) managerOf(p *nodePackage) *packageManager {
	name, version, _ := strings.Cut(p.PackageManager, "@")
	if name == "" {
		name = t.managerByFiles(p.dir)
	}
	berry := version != "" && !strings.HasPrefix(version, "1.") ||
		version == "" && (t.has(p.dir, ".yarnrc.yml") || strings.Contains(t.text(p.dir, "yarn.lock"), "__metadata:"))
	if name == "yarn" && berry {
		return &yarnBerry
	}
	return map[string]*packageManager{"npm": &npm, "pnpm": &pnpm, "yarn": &yarnClassic, "bun": &bun}[name]
}

func (t *tree) managerByFiles(dir string) string {
	for _, clue := range []struct{ file, manager string }{
		{"pnpm-lock.yaml", "pnpm"}, {"yarn.lock", "yarn"}, {"package-lock.json", "npm"}, {"npm-shrinkwrap.json", "npm"},
		{"bun.lock", "bun"}, {"bun.lockb", "bun"},
		{"pnpm-workspace.yaml", "pnpm"}, {".yarnrc.yml", "yarn"}, {".yarnrc", "yarn"},
	} {
		if t.has(dir, clue.file) {
			return clue.manager
		}
	}
	return "npm"
}

func (w *nodeWorkspace) readPatterns() []string {
	var listed struct{ Packages []string }
	if w.manager == &pnpm {
		if err := yaml.Unmarshal([]byte(w.tree.text(w.root.dir, "pnpm-workspace.yaml")), &listed); err != nil {
			w.tree.note("the workspaces in %s are left out: %v", path.Join(w.root.dir, "pnpm-workspace.yaml"), err)
		}
	} else if json.Unmarshal(w.root.Workspaces, &listed.Packages) != nil {
		_ = json.Unmarshal(w.root.Workspaces, &listed) // yarn's longer form, or none
	}
	return listed.Packages
}

func (w *nodeWorkspace) project() *project {
	dir, manager := w.root.dir, w.manager
	p := &project{
		toolchain: nodeToolchain, dir: dir,
		requires: map[string]string{manager.program: manager.remedy, "node": npm.remedy},
		checks:   w.checks(), manifests: w.tree.present(dir, manager.locks...),
		inherits: strings.Fields(`package.json pnpm-workspace.yaml .npmrc .yarnrc .yarnrc.yml .nvmrc .node-version
			.editorconfig tsconfig.json .browserslistrc biome.json .prettierrc .prettierrc.json prettier.config.js
			.eslintrc .eslintrc.js .eslintrc.cjs .eslintrc.json eslint.config.js eslint.config.mjs
			vite.config.js vite.config.ts vitest.config.js vitest.config.ts`),
	}
	switch manager {
	case &npm:
		delete(p.requires, "npm")
	case &bun:
		delete(p.requires, "node")
	}
	s := &setup{
		comment: "The snapshot installs its own packages, and again only when the inputs change.", run: manager.locked,
		inputs: slices.Concat(globsIn(dir, "package.json"), literals(p.manifests), globsIn(dir, ".npmrc"),
			globsIn(dir, manager.settings...), memberGlobs(dir, w.patterns, "package.json")),
		keep: slices.Concat(globsIn(dir, "node_modules"), memberGlobs(dir, w.patterns, "node_modules"),
			globsIn(dir, manager.makes...)),
	}
	if len(p.manifests) == 0 {
		s.run = manager.unlocked
		// A lock file that is added later changes what is installed.
		s.inputs = append(s.inputs, globsIn(dir, manager.locks[len(manager.locks)-1])...)
		if manager == &yarnBerry {
			s.keep = append(s.keep, globsIn(dir, "yarn.lock")...)
		}
	}
	isInOther := len(w.tree.above(dir, "pnpm-workspace.yaml")) > 0
	if manager == &pnpm && !w.tree.has(dir, "pnpm-workspace.yaml") && isInOther {
		s.run += " --ignore-workspace"
	}
	if len(w.tree.under(path.Join(dir, "patches"))) > 0 {
		s.inputs = append(s.inputs, globsIn(dir, "patches")...)
	}
	p.setup = s
	for _, pkg := range append([]*nodePackage{w.root}, w.members...) {
		p.manifests = append(p.manifests, pkg.file())
		w.addLocalDependencies(p, pkg)
		w.addCalledPackages(p, pkg)
		installsHusky := func(name string) bool { return strings.Contains(pkg.Scripts[name], "husky") }
		if slices.ContainsFunc(lifecycle, installsHusky) {
			s.env = map[string]string{"HUSKY": "0"}
		}
	}
	return p
}

var (
	localSpec = words.Pattern(`^(?:(file|link|portal):(.*)|(\.\.?(?:/.*)?|~?/.*))$`)
	injection = words.Pattern(`"injected"|inject-workspace-packages|injectWorkspacePackages|install-links`)
)

// addLocalDependencies makes an input of each folder that is copied into
// node_modules, since a kept copy would outlive a change to it.
func (w *nodeWorkspace) addLocalDependencies(p *project, pkg *nodePackage) {
	settings := w.tree.text(p.dir, ".npmrc") + w.tree.text(p.dir, "pnpm-workspace.yaml")
	copies := injection().MatchString(w.tree.text(pkg.dir, "package.json") + settings)
	dependencies := pkg.dependencies()
	for _, name := range slices.Sorted(maps.Keys(dependencies)) {
		for _, member := range w.members {
			if copies && member.Name == name {
				p.setup.inputs = append(p.setup.inputs, literal(member.dir))
			}
		}
		match := localSpec().FindStringSubmatch(dependencies[name])
		if match == nil {
			continue
		}
		switch target := p.dependOn(pkg.dir, match[2]+match[3]); {
		case target == "":
		case match[1] == "link", match[1] == "portal",
			w.manager == &npm && !copies && w.tree.has(target, "package.json"):
			p.setup.inputs = append(p.setup.inputs, globsIn(target, "package.json")...)
		default:
			p.setup.inputs = append(p.setup.inputs, literal(target))
			var copied nodePackage
			err := json.Unmarshal([]byte(w.tree.text(target, "package.json")), &copied)
			if err == nil && copied.Scripts["build"] != "" {
				const note = "the install in %s copies %s before it is built; " +
					"if it needs its build, run that first in the set-up"
				w.tree.note(note, p.dir, target)
			}
		}
	}
}
