// Package toolchain makes other programs treat a snapshot as a checkout of its
// own: with the user's versions and trust, and without the user's builds and installs.
package toolchain

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/internal/words"
)

// adapters each change a command's environment for one kind of tool, in this order.
var adapters = []struct {
	what  string
	adapt func(*launch, context.Context) error
}{
	{"build folders", (*launch).moveBuildFolders},
	{"linked programs", (*launch).relinkPrograms},
	{"linked Node packages", (*launch).relinkNodePackages},
	{"the virtual environment", (*launch).layerVirtualEnvs},
	{"editable installs", (*launch).redirectImports},
	{"mise", (*launch).trustMise},
	{"direnv", (*launch).trustDirenv},
}

// Snapshot is a snapshot as it was prepared for one tree. It is safe for concurrent use.
type Snapshot struct {
	Repo *git.Repo
	// Dir is the root of its checkout.
	Dir string
	// Private is a folder outside the checkout that lasts as long as the snapshot does.
	Private string
	// Files lists what is tracked or copied, by slashed paths.
	Files []string

	mu sync.Mutex
	// worktrees, configs and hasPython are found for the first command.
	worktrees []string
	// configs are the few among Files that may configure a tool.
	configs   []string
	hasPython bool
	// links holds, by folder on PATH, the programs that lead into a worktree.
	links map[string]fsutil.Content
	// miseTrust holds, by folder on disk, the paths that mise trusts there.
	miseTrust map[string]map[string]bool
	// swept holds the build folders that have lost the programs of earlier runs.
	swept map[string]bool
}

// launch is a command whose environment is being made.
type launch struct {
	*Snapshot

	command config.Command
	env     proc.Env
}

// Env adapts the environment of a command that is about to run in the snapshot.
func (s *Snapshot) Env(ctx context.Context, command config.Command, env proc.Env) (proc.Env, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.links == nil {
		s.survey()
	}
	l := &launch{s, command, env}
	for _, adapter := range adapters {
		if err := adapter.adapt(l, ctx); err != nil {
			return nil, fmt.Errorf("cannot prepare %s for the snapshot: %w", adapter.what, err)
		}
	}
	// A value such as ${CARGO_TARGET_DIR}/debug/app must follow the folder.
	for name, value := range command.Env {
		for _, match := range reference().FindAllStringSubmatch(value, -1) {
			if before := env.Get(match[1]); before != "" && match[1] != name {
				l.env = l.env.With(name, strings.ReplaceAll(l.env.Get(name), before, l.env.Get(match[1])))
			}
		}
	}
	return l.env, nil
}

func (s *Snapshot) survey() {
	s.links = map[string]fsutil.Content{}
	s.miseTrust = map[string]map[string]bool{}
	s.swept = map[string]bool{}
	s.worktrees = s.Repo.ProjectRoots()
	for _, file := range s.Files {
		switch path.Ext(file) {
		case ".py":
			s.hasPython = true
		case ".toml", ".envrc", ".tool-versions", "":
			s.configs = append(s.configs, file)
		}
	}
}

var reference = words.Pattern(`\$\{(\w+)\}`)

// sets reports whether the command's own env has a variable.
func (l *launch) sets(name string) bool {
	_, own := l.command.Env[name]
	return own
}

// mapList replaces each entry of a variable that lists paths.
func (l *launch) mapList(name string, replace func(string) (string, error)) (err error) {
	entries := filepath.SplitList(l.env.Get(name))
	for i := 0; i < len(entries) && err == nil; i++ {
		if filepath.IsAbs(entries[i]) && !holds(l.Dir, entries[i]) {
			entries[i], err = replace(entries[i])
		}
	}
	if len(entries) > 0 {
		l.env = l.env.With(name, joinList(entries...))
	}
	return err
}

// moved returns the place in the snapshot for a path that leads into a worktree.
func (s *Snapshot) moved(file string) (string, bool) {
	resolved := fsutil.Real(file)
	for _, root := range s.worktrees {
		if rel, inside := fsutil.Within(root, resolved); inside {
			return filepath.Join(s.Dir, rel), true
		}
	}
	return file, false
}

// privatePath names a lasting file or folder of the snapshot's own, one for each identity.
func (s *Snapshot) privatePath(kind string, identity ...string) string {
	return filepath.Join(s.Private, kind+"-"+fsutil.NewDigest(identity...).String()[:8])
}

// configsNamed lists the config files whose paths end in one of these.
func (s *Snapshot) configsNamed(names ...string) []string {
	var found []string
	for _, file := range s.configs {
		for _, name := range names {
			if dir, matches := strings.CutSuffix(file, name); matches && (dir == "" || strings.HasSuffix(dir, "/")) {
				found = append(found, file)
			}
		}
	}
	return found
}

func holds(dir, file string) bool {
	_, inside := fsutil.Within(dir, file)
	return inside
}

// above lists the folders that hold a path, nearest first.
func above(file string) []string {
	var dirs []string
	for dir := filepath.Dir(file); dir != file; dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
		file = dir
	}
	return dirs
}

func joinList(entries ...string) string { return strings.Join(entries, string(filepath.ListSeparator)) }

// readSmall returns a config file's text, or "" if it cannot be read.
func readSmall(file string) string {
	const limit = 1 << 20
	data, _ := textfile.ReadStart(file, limit)
	return string(data)
}
