package toolchain

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/bmatcuk/doublestar/v4"

	"github.com/preflight/preflight/internal/fsutil"
)

// buildFolder is a setting with which several checkouts share what a tool builds or installs.
type buildFolder struct {
	// variables hold the setting. The first overrides the others, and any config file.
	variables []string
	// cargoKey is its key in the build table of cargo's config files.
	cargoKey string
	// private names a lasting folder to use instead, and suffix is appended to its path.
	private, suffix string
	// usual is the value to use instead if there is no such folder. With neither, the variable is removed.
	usual string
	// isName is set if the value names a folder that is always outside the checkout.
	isName bool
}

var buildFolders = []buildFolder{
	// cargo goes by mtimes, so it takes another checkout's later build for ours.
	{
		variables: []string{"CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR"}, cargoKey: "target-dir",
		private: "cargo-target",
	},
	{
		variables: []string{"CARGO_BUILD_BUILD_DIR"}, cargoKey: "build-dir",
		private: "cargo-build", suffix: "/{workspace-path-hash}",
	},
	{variables: []string{"UV_PROJECT_ENVIRONMENT"}, usual: ".venv"},
	{variables: []string{"PIPENV_CUSTOM_VENV_NAME"}, isName: true},
	{variables: []string{"TOX_WORK_DIR"}},
	{variables: []string{"MIX_BUILD_ROOT"}},
	{variables: []string{"MIX_BUILD_PATH"}},
}

func (l *launch) moveBuildFolders(context.Context) error {
	cargoConfigs := l.cargoConfigs()
	for _, folder := range buildFolders {
		if slices.ContainsFunc(folder.variables, l.sets) {
			l.env = l.env.Without(slices.DeleteFunc(slices.Clone(folder.variables), l.sets)...)
			continue
		}
		if !l.isShared(folder, cargoConfigs) {
			continue
		}
		value := folder.usual
		if folder.private != "" {
			// Two projects may each have a package of the same name.
			dir := l.privatePath(folder.private, l.command.Dir)
			if err := l.sweep(dir); err != nil {
				return err
			}
			value = dir + folder.suffix
		}
		l.env = l.env.Without(folder.variables...)
		if value != "" {
			l.env = l.env.With(folder.variables[0], value)
		}
	}
	return nil
}

func (l *launch) isShared(folder buildFolder, cargoConfigs []string) bool {
	for _, name := range folder.variables {
		if value := l.env.Get(name); value != "" {
			return folder.isName || l.leaves(filepath.Join(l.Dir, l.command.Dir), value)
		}
	}
	return folder.cargoKey != "" && slices.ContainsFunc(cargoConfigs, func(file string) bool {
		var settings struct {
			Build   map[string]any
			Include any
		}
		_, _ = toml.Decode(readSmall(file), &settings)
		value, _ := settings.Build[folder.cargoKey].(string)
		// An included file may hold the setting.
		return settings.Include != nil || value != "" && l.leaves(filepath.Dir(filepath.Dir(file)), value)
	})
}

// leaves reports whether a path, which may be relative to dir, leads out of the snapshot.
func (s *Snapshot) leaves(dir, value string) bool {
	value = strings.Replace(value, "{workspace-root}", s.Dir, 1)
	if !filepath.IsAbs(value) {
		value = filepath.Join(dir, value)
	}
	return strings.Contains(value, "{cargo-cache-home}") || !holds(s.Dir, fsutil.Real(value))
}

// cargoConfigs lists the files that cargo would read in any folder of the snapshot.
func (l *launch) cargoConfigs() []string {
	var files []string
	for _, file := range l.configsNamed(".cargo/config.toml", ".cargo/config") {
		files = append(files, filepath.Join(l.Dir, file))
	}
	if len(l.configsNamed("Cargo.toml")) == 0 {
		return files
	}
	home, _ := os.UserHomeDir()
	dirs := []string{cmp.Or(l.env.Get("CARGO_HOME"), filepath.Join(home, ".cargo"))}
	for _, dir := range above(l.Dir) {
		dirs = append(dirs, filepath.Join(dir, ".cargo"))
	}
	for _, dir := range dirs {
		files = append(files, filepath.Join(dir, "config.toml"), filepath.Join(dir, "config"))
	}
	return files
}

// sweep removes the finished programs of earlier runs, since cargo leaves one
// whose source is gone. It links the others again without compiling them.
func (s *Snapshot) sweep(dir string) error {
	if s.swept[dir] {
		return nil
	}
	s.swept[dir] = true
	// The lock marks the folder of a profile, which may lie in one for the platform.
	locks, _ := doublestar.Glob(os.DirFS(dir), "{*,*/*}/.cargo-lock")
	for _, lock := range locks {
		profile := filepath.Join(dir, filepath.Dir(lock))
		programs, _ := doublestar.Glob(os.DirFS(profile), "{,examples/}[!.]*", doublestar.WithFilesOnly())
		for _, program := range programs {
			if err := os.Remove(filepath.Join(profile, program)); err != nil {
				return err
			}
		}
	}
	return nil
}
