package toolchain

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/shell"
)

// relinkPrograms shadows each program on PATH that is a symlink into a worktree, as npm link makes.
// The stand-in is a script, since a shell would pass over a link to a file that the tree lacks.
func (l *launch) relinkPrograms(context.Context) error {
	return l.mapList("PATH", func(dir string) (string, error) {
		scripts := l.linkedPrograms(dir)
		if len(scripts) == 0 {
			return dir, nil
		}
		shadow := l.privatePath("bin", dir)
		err := fsutil.Mirror(shadow, scripts)
		for name := range scripts {
			err = errors.Join(err, os.Chmod(filepath.Join(shadow, name), 0o700)) //nolint:gosec // it is a program
		}
		return joinList(shadow, dir), err
	})
}

func (s *Snapshot) linkedPrograms(dir string) fsutil.Content {
	if s.links[dir] != nil {
		return s.links[dir]
	}
	scripts := fsutil.Content{}
	resolved := fsutil.Real(dir)
	for _, name := range s.symlinks(resolved) {
		if target, linked := s.moved(filepath.Join(resolved, name)); linked {
			scripts[name] = forward(target)
		}
	}
	s.links[dir] = scripts
	return scripts
}

// symlinks lists the links in a folder that may lead into a worktree. To follow all those of
// a folder such as /usr/bin takes 10 ms, so for a large one the answer is kept until it changes.
func (s *Snapshot) symlinks(dir string) []string {
	const large = 100
	info, err := os.Stat(dir)
	if err != nil {
		return nil
	}
	memo := s.privatePath("links", dir)
	stamp := fsutil.NewDigest(append([]string{info.ModTime().UTC().String()}, s.worktrees...)...).String()
	if known := strings.Split(readSmall(memo), "/"); known[0] == stamp {
		return known[1:]
	}
	var names []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type() == fs.ModeSymlink {
			names = append(names, entry.Name())
		}
	}
	// A folder that has just changed may change again within the same tick of the clock.
	if len(entries) < large || time.Since(info.ModTime()) < 2*time.Second {
		return names
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		// npm link can replace a package and leave the link to its program as it is.
		target, _ := os.Readlink(filepath.Join(dir, name))
		_, linked := s.moved(filepath.Join(dir, name))
		return !linked && !strings.Contains(target, "node_modules")
	})
	_ = write(memo, []byte(strings.Join(append([]string{stamp}, names...), "/")))
	return names
}

// forward is a script that runs a command with the script's own arguments.
func forward(command ...string) []byte {
	return []byte("#!/bin/sh\nexec " + shell.Join(command...) + " \"$@\"\n")
}

// relinkNodePackages replaces each folder on NODE_PATH that links into a worktree.
// Shadowing would not do: Node tries the next folder for a file that the tree lacks.
func (l *launch) relinkNodePackages(context.Context) error {
	return l.mapList("NODE_PATH", func(dir string) (string, error) {
		targets := map[string]string{}
		isLinked := false
		for _, name := range nodePackages(dir) {
			target, linked := l.moved(filepath.Join(dir, name))
			targets[name] = target
			isLinked = isLinked || linked
		}
		if !isLinked {
			return dir, nil
		}
		identity, _ := json.Marshal(targets)
		mirror := l.privatePath("node", string(identity))
		var err error
		for name, target := range targets {
			err = errors.Join(err, link(target, filepath.Join(mirror, name)))
		}
		return mirror, err
	})
}

func nodePackages(dir string) []string {
	var names []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		if !entry.IsDir() || !strings.HasPrefix(name, "@") {
			names = append(names, name)
			continue
		}
		for _, scoped := range nodePackages(filepath.Join(dir, name)) {
			names = append(names, filepath.Join(name, scoped))
		}
	}
	return names
}

// link makes a symlink, and the folders above it, unless there is something in its place.
func link(target, file string) error {
	if fsutil.Exists(file) {
		return nil
	}
	return errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.Symlink(target, file))
}

// Wrap puts a script in front of a program, if PATH has that. script is told the folder that it will lie in.
func (s *Snapshot) Wrap(env proc.Env, program string, script func(dir string) []byte) (proc.Env, error) {
	if _, found := env.LookPath(program, ""); !found {
		return env, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	dir := s.privatePath("wrapper", program)
	return env.With("PATH", joinList(dir, env.Get("PATH"))), write(filepath.Join(dir, program), script(dir))
}
