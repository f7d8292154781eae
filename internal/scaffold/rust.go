package scaffold

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

type cargoManifest struct {
	Package   *struct{}
	Workspace *struct{ Exclude []string }
}

func (t *tree) rustProjects() []*project {
	var projects []*project
	// workspaces holds the project of each workspace root seen so far, and excluded what it leaves out.
	workspaces, excluded := map[string]*project{}, map[*project][]string{}
	for _, dir := range t.folders("Cargo.toml") {
		var manifest cargoManifest
		var raw map[string]any
		text := t.text(dir, "Cargo.toml")
		_, err := toml.Decode(text, &manifest)
		_, _ = toml.Decode(text, &raw)

		var owner *project
		for _, file := range t.above(dir, "Cargo.toml") {
			p := workspaces[path.Dir(file)]
			holdsIt := func(folder string) bool { return within(path.Join(p.dir, folder), dir) }
			if p != nil && owner == nil && manifest.Workspace == nil &&
				!slices.ContainsFunc(excluded[p], holdsIt) {
				owner = p
			}
		}
		switch {
		case owner != nil && isSample(relative(owner.dir, dir)), owner == nil && t.skips(dir):
			continue
		case err != nil:
			t.note("%s is left out: %v", path.Join(dir, "Cargo.toml"), err)
			continue
		case manifest.Package == nil && manifest.Workspace == nil:
			continue
		case owner == nil:
			owner = t.rustProject(dir, manifest.Workspace != nil)
			projects = append(projects, owner)
			if manifest.Workspace != nil {
				workspaces[dir], excluded[owner] = owner, manifest.Workspace.Exclude
			}
		}
		owner.manifests = append(owner.manifests, path.Join(dir, "Cargo.toml"))
		for _, target := range cratePaths(raw, false) {
			owner.dependOn(dir, target)
		}
	}
	return projects
}

func (t *tree) rustProject(dir string, workspace bool) *project {
	p := &project{
		toolchain: "Rust", dir: dir, requires: map[string]string{"cargo": "install Rust with rustup"},
		manifests: t.present(dir, "Cargo.lock"), caches: globsIn(dir, "target"),
		inherits: strings.Fields("Cargo.toml .cargo/config.toml .cargo/config rust-toolchain rust-toolchain.toml"),
	}
	flags := ""
	if workspace {
		flags += " --workspace"
	}
	if len(p.manifests) > 0 {
		flags += " --locked"
	} else {
		p.caches = append(p.caches, globsIn(dir, "Cargo.lock")...)
	}
	p.checks = []check{{
		claim: testsPass, run: "cargo test" + flags, mayBeEmpty: !t.hasTests(dir, ".rs"),
		doneBy: `\bcargo (test|nextest)\b`,
	}}
	t.useNextest(p, flags)
	p.checks = append(t.rustFormatter(dir), p.checks...)
	return p
}

// cratePaths finds the path of each dependency and patch, in whatever table.
func cratePaths(table map[string]any, inDependencies bool) []string {
	var paths []string
	for _, name := range slices.Sorted(maps.Keys(table)) {
		switch value := table[name].(type) {
		case string:
			if inDependencies && name == "path" {
				paths = append(paths, value)
			}
		case map[string]any:
			listsCrates := strings.HasSuffix(name, "dependencies") || name == "patch" || name == "replace"
			paths = append(paths, cratePaths(value, inDependencies || listsCrates)...)
		}
	}
	return paths
}
