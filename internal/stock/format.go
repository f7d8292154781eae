package stock

import (
	"path"
	"slices"
	"strings"
)

// Format is a syntax that a file's name promises. The zero value is none.
type Format string

// The formats.
const (
	JSON      Format = "JSON"
	JSONC     Format = "JSON with comments"
	JSONLines Format = "JSON Lines"
	YAML      Format = "YAML"
	TOML      Format = "TOML"
)

// The tools that read these .json files allow comments in them.
const (
	commentedNames = "tsconfig*.json *.tsconfig.json jsconfig*.json tslint.json tsdoc.json typedoc.json " +
		"api-extractor*.json devcontainer*.json .devcontainer.json .eslintrc*.json *.eslintrc.json .babelrc.json " +
		"babel.config.json .oxlintrc.json .oxfmtrc.json biome.json deno.json dprint.json .dprint.json turbo.json " +
		"nx.json project.json rush.json angular.json wrangler.json knip.json .knip.json renovate.json .renovaterc.json " +
		".mocharc.json .markdownlint.json cspell.json .cspell.json cspell.config.json pyrightconfig.json " +
		"*language-configuration.json *-color-theme.json *icon-theme.json appsettings*.json launchsettings.json " +
		"global.json omnisharp.json host.json local.settings.json dotnet-tools.json bicepconfig.json azuredeploy*.json " +
		"coc-settings.json .luarc.json keybindings.json opencode.json firebase.json database.rules.json cglicenses.json " +
		"bundleconfig.json libman.json ocelot*.json"
	commentedFolders = ".vscode .devcontainer .zed .cursor .theia .vs .template.config tsconfig tsconfigs " +
		"typescript-config"
	// Editors keep their user's settings in these, and Rush its own.
	commentedPaths = "/code/user/ /vscode/ /zed/ /common/config/rush/"
)

// FormatOf returns the format that a file must be in.
func FormatOf(file string) Format {
	dir, name := path.Split(strings.ToLower(file))
	switch name {
	case "composer.lock", "pipfile.lock", "flake.lock", "deno.lock", "package.resolved":
		return JSON
	case ".babelrc", ".jshintrc", ".swcrc", "bun.lock":
		return JSONC
	case ".clang-format", ".clang-tidy", ".yamllint", "citation.cff":
		return YAML
	case "cargo.lock", "poetry.lock", "uv.lock", "pdm.lock", "pipfile":
		return TOML
	}
	switch path.Ext(name) {
	case ".json":
		if allowsComments(dir, name) {
			return JSONC
		}
		return JSON
	case ".ipynb", ".geojson", ".webmanifest", ".jsonld", ".har":
		return JSON
	case ".jsonc", ".code-workspace", ".code-snippets":
		return JSONC
	case ".jsonl", ".ndjson":
		return JSONLines
	case ".yaml", ".yml":
		return YAML
	case ".toml":
		return TOML
	}
	return ""
}

func allowsComments(dir, name string) bool {
	// npm allows none, in whatever folder.
	if name == "package.json" || name == "package-lock.json" {
		return false
	}
	isName := func(pattern string) bool {
		matches, _ := path.Match(pattern, name)
		return matches
	}
	inFolder := func(folder string) bool { return strings.Contains("/"+dir, "/"+folder+"/") }
	endsPath := func(folders string) bool { return strings.HasSuffix("/"+dir, folders) }
	return slices.ContainsFunc(strings.Fields(commentedNames), isName) ||
		slices.ContainsFunc(strings.Fields(commentedFolders), inFolder) ||
		slices.ContainsFunc(strings.Fields(commentedPaths), endsPath)
}

// MaxSize is the size of the largest file that is parsed. YAML and TOML take many times their size in memory.
func (f Format) MaxSize() int64 {
	if f == YAML || f == TOML {
		return 8 << 20
	}
	return 128 << 20
}
