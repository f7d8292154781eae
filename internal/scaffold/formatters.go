package scaffold

import (
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/words"
)

// Only Go has one format for all. Any other formatter is used only if the project has settings for it.

var (
	prettierFile = words.Pattern(`^(\.prettierrc(\.\w+)?|prettier\.config\.\w+)$`)
	ruffFormat   = words.Pattern(`(?m)^\[(tool\.ruff\.)?format\]`)
	blackTable   = words.Pattern(`(?m)^\[tool\.black\]`)
)

// sourcesIn puts patterns below a folder, without other people's code and the projects within it.
func sourcesIn(dir string, projects []string, patterns ...string) []string {
	globs := globsIn(dir, patterns...)
	foreign := globsIn(dir, "**/{testdata,vendor,third_party}")
	for _, other := range slices.Concat(foreign, literals(nestedIn(dir, projects))) {
		globs = append(globs, "!"+other)
	}
	return globs
}

func goFiles(dir string, modules []string) []string { return sourcesIn(dir, modules, "**/*.go") }

func (t *tree) rustFormatter(dir string) []check {
	if len(t.present(dir, "rustfmt.toml", ".rustfmt.toml")) == 0 {
		return nil
	}
	return []check{{claim: "code is formatted", run: "cargo fmt --all", files: globsIn(dir, "**/*.rs")}}
}

func (t *tree) pythonFormatter(dir string, projects []string) []check {
	c := check{claim: "code is formatted", files: sourcesIn(dir, projects, "**/*.{py,pyi}")}
	settings := t.text(dir, "pyproject.toml")
	switch {
	case ruffFormat().MatchString(settings + "\n" + t.text(dir, "ruff.toml") + "\n" + t.text(dir, ".ruff.toml")):
		c.program, c.run = "ruff", "ruff format --force-exclude {files}"
	case blackTable().MatchString(settings) && !strings.Contains(settings, "exclude"):
		// Black formats an excluded file that is named.
		c.program, c.run = "black", "black --quiet {files}"
	default:
		return nil
	}
	return []check{c}
}

func (w *nodeWorkspace) formatter() []check {
	dir, dependencies := w.root.dir, w.root.dependencies()
	hasPrettierSettings := w.root.Prettier != nil || slices.ContainsFunc(w.tree.under(dir), func(file string) bool {
		return prettierFile().MatchString(relative(dir, file))
	})
	c := check{claim: "code is formatted", files: sourcesIn(dir, nil, "**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}")}
	switch {
	case dependencies["prettier"] != "" && hasPrettierSettings:
		c.run = "prettier --write {files}"
	case dependencies["@biomejs/biome"] != "" && len(w.tree.present(dir, "biome.json", "biome.jsonc")) > 0:
		c.run = "biome format --write --no-errors-on-unmatched {files}"
	default:
		return nil
	}
	switch w.manager {
	case &yarnBerry: // it may have no node_modules
		c.run = "yarn " + c.run
	case &bun: // there may be no node
		c.run = "bun run " + c.run
	default:
		c.run = "node_modules/.bin/" + c.run
	}
	return []check{c}
}
