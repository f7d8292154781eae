package engine

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/proc"
)

// The variables that commands get from us.
const (
	treeVariable   = "PREFLIGHT_TREE"
	commitVariable = "PREFLIGHT_COMMIT"
	baseVariable   = "PREFLIGHT_BASE"
	filesVariable  = "PREFLIGHT_FILES"
	// runningVariable lists the commands that a nested preflight is a part of.
	runningVariable = "PREFLIGHT_RUNNING"
)

// searchVariables say where programs and libraries are found.
var searchVariables = []string{
	"PATH", "PYTHONPATH", "NODE_PATH", "RUBYLIB", "PERL5LIB", "CLASSPATH", "VIRTUAL_ENV", "GOWORK", "BUNDLE_GEMFILE",
	"LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH",
}

// buildVariables change what common toolchains build or test, so they count among a command's inputs.
var buildVariables = []string{
	"GOFLAGS", "GOOS", "GOARCH", "GOEXPERIMENT", "GOTOOLCHAIN", "CGO_ENABLED", "CC", "CXX", "CFLAGS", "CXXFLAGS", "LDFLAGS",
	"NODE_ENV", "NODE_OPTIONS", "PYTEST_ADDOPTS", "PYENV_VERSION", "RBENV_VERSION", "RUSTFLAGS", "RUSTUP_TOOLCHAIN", "JAVA_HOME",
	"MAKEFLAGS",
}

// npmAccess are the settings that say where packages come from, not what npm does with them.
var npmAccess = []string{"registry", "cache", "userconfig", "globalconfig", "proxy", "cafile", "strict_ssl", "_auth", "offline", "update_notifier"}

// npmSettings names the variables that change what npm runs or installs.
func npmSettings(env proc.Env) []string {
	var names []string
	for _, entry := range env {
		name, _, _ := strings.Cut(entry, "=")
		setting, isSetting := strings.CutPrefix(strings.ToLower(name), "npm_config_")
		if isSetting && !slices.ContainsFunc(npmAccess, func(word string) bool { return strings.Contains(setting, word) }) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// commandEnv removes what leads back to the user's repository, to a hook
// runner or to an outer preflight.
func commandEnv(env proc.Env) proc.Env {
	// make and npm hand their own flags down: under make -i or npm --ignore-scripts, a failing check would pass.
	if env.Get("MAKELEVEL") != "" {
		env = env.Without("MAKELEVEL", "MAKEFLAGS", "MFLAGS", "MAKEOVERRIDES")
	}
	if env.Get("npm_execpath") != "" {
		env = env.Without(npmSettings(env)...).Without("npm_execpath", "npm_node_execpath", "npm_command", "npm_lifecycle_*", "npm_package_*")
	}
	return git.Detach(env).Without(treeVariable, commitVariable, baseVariable, filesVariable, skipVariable,
		"PRE_COMMIT", "PRE_COMMIT_FROM_REF", "PRE_COMMIT_TO_REF", "PRE_COMMIT_ORIGIN", "PRE_COMMIT_SOURCE",
		"PRE_COMMIT_LOCAL_BRANCH", "PRE_COMMIT_REMOTE_*", "OLDPWD", "INIT_CWD")
}

// envFor is the environment of a command in the snapshot at root. With an
// empty root it is as much of that as is known before there is a snapshot.
func (e *engine) envFor(command *config.Command, root string) proc.Env {
	env := e.env
	for _, name := range searchVariables {
		if value := env.Get(name); value != "" {
			env = env.With(name, e.reroot(value, root))
		}
	}
	inherited := env.With("PWD", filepath.Join(root, filepath.FromSlash(command.Dir), "."))
	env = inherited
	for _, name := range slices.Sorted(maps.Keys(command.Env)) {
		env = env.With(name, expand(command.Env[name], inherited.Get))
	}
	return env
}

// reroot points a list of paths at the snapshot instead of the working tree:
// an activated virtual environment there would import the files on disk.
func (e *engine) reroot(list, root string) string {
	e.rerootMu.Lock()
	defer e.rerootMu.Unlock()
	key := [2]string{list, root}
	if _, known := e.rerooted[key]; !known {
		e.rerooted[key] = e.rerootAfresh(list, root)
	}
	return e.rerooted[key]
}

func (e *engine) rerootAfresh(list, root string) string {
	home, _ := os.UserHomeDir()
	if _, holdsHome := fsutil.Within(e.repo.Root, fsutil.Real(home)); holdsHome {
		return list // a repository of dotfiles holds all the user's tools
	}
	paths := filepath.SplitList(list)
	for i, path := range paths {
		rel, inside := fsutil.Within(e.repo.Root, path)
		if !inside && filepath.IsAbs(path) {
			rel, inside = fsutil.Within(e.repo.Root, fsutil.Real(path))
		}
		if inside {
			paths[i] = filepath.Join(root, rel)
		}
	}
	return strings.Join(paths, string(filepath.ListSeparator))
}

// expand replaces each ${NAME}. Any other dollar sign stays, as a password's must.
func expand(text string, value func(string) string) string {
	var out strings.Builder
	for {
		before, rest, opened := strings.Cut(text, "${")
		name, after, closed := strings.Cut(rest, "}")
		if !opened || !closed {
			return out.String() + text
		}
		out.WriteString(before + value(name))
		text = after
	}
}
