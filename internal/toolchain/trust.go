package toolchain

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/proc"
)

// inSnapshot returns where the snapshot has one of its files. A pin from above the repository lies beside it.
func (s *Snapshot) inSnapshot(file string) string {
	if strings.HasPrefix(file, "../") {
		return filepath.Join(filepath.Dir(s.Dir), path.Base(file))
	}
	return filepath.Join(s.Dir, file)
}

// trustMise has mise trust each config that it trusts in the checkout.
// It names the files, since a folder would stand for all below it.
func (l *launch) trustMise(ctx context.Context) error {
	const variable = "MISE_TRUSTED_CONFIG_PATHS"
	if l.sets(variable) {
		return nil
	}
	var trusted []string
	for _, file := range l.configs {
		dir := miseFolder(file)
		if path.Base(file) == ".tool-versions" && strings.Contains(readSmall(l.inSnapshot(file)), "{{") {
			dir = path.Dir(file) // it needs trust only for its templates
		}
		if dir == "" {
			continue
		}
		// mise names the folder if it trusts the path, and in paranoid mode the file, whose content it trusts.
		dir = filepath.Join(l.Repo.Root, dir)
		onDisk := filepath.Join(l.Repo.Root, file)
		paths := l.miseTrusted(ctx, dir)
		if paths[dir] || paths[fsutil.Real(onDisk)] && readSmall(l.inSnapshot(file)) == readSmall(onDisk) {
			trusted = append(trusted, l.inSnapshot(file))
		}
	}
	if len(trusted) > 0 {
		l.env = l.env.With(variable, joinList(append(filepath.SplitList(l.env.Get(variable)), trusted...)...))
	}
	return nil
}

// miseTrusted asks the user's mise, once, which paths it trusts in a folder on disk and above.
func (s *Snapshot) miseTrusted(ctx context.Context, dir string) map[string]bool {
	mise, found := s.Repo.Env.LookPath("mise", "")
	if !found || s.Repo.Root == "" || s.miseTrust[dir] != nil {
		return s.miseTrust[dir]
	}
	out := &proc.Capture{Half: 64 << 10}
	_, _ = proc.Run(ctx, proc.Spec{
		Path: mise, Args: []string{"trust", "--show"}, Dir: dir, Stdout: out, Isolate: true, Timeout: time.Minute,
		Env: s.Repo.Env.With("MISE_YES", "0"), // or it may trust what it is asked about
	})
	s.miseTrust[dir] = map[string]bool{}
	for line := range strings.Lines(out.String()) {
		if name, isTrusted := strings.CutSuffix(line, ": trusted\n"); isTrusted {
			s.miseTrust[dir][fsutil.Real(s.expandHome(name))] = true
		}
	}
	return s.miseTrust[dir]
}

func (s *Snapshot) expandHome(file string) string {
	if file != "~" && !strings.HasPrefix(file, "~/") {
		return file
	}
	return s.Repo.Env.Get("HOME") + file[1:]
}

// trustDirenv gives direnv a copy of the user's settings, whose whitelist has
// each file that direnv would load if the checkout held it.
func (l *launch) trustDirenv(context.Context) error {
	const variable = "DIRENV_CONFIG"
	files := l.configsNamed(".envrc")
	if len(files) == 0 || l.sets(variable) || l.Repo.Root == "" {
		return nil
	}
	user := l.Repo.Env
	configHome := cmp.Or(user.Get("XDG_CONFIG_HOME"), l.expandHome("~/.config"))
	configDir := cmp.Or(user.Get(variable), filepath.Join(configHome, "direnv"))
	text := cmp.Or(readSmall(filepath.Join(configDir, "direnv.toml")),
		readSmall(filepath.Join(configDir, "config.toml")))
	var known struct{ Whitelist direnvWhitelist }
	_, _ = toml.Decode(text, &known)
	whitelist := known.Whitelist
	for _, file := range files {
		if l.direnvAllows(file, known.Whitelist) {
			whitelist.Exact = append(whitelist.Exact, l.inSnapshot(file))
		}
	}
	if len(whitelist.Exact) == len(known.Whitelist.Exact) {
		return nil
	}
	settings := map[string]any{}
	if _, err := toml.Decode(text, &settings); err != nil {
		return nil //nolint:nilerr // direnv reports it
	}
	settings["whitelist"] = whitelist
	content, err := toml.Marshal(settings)
	dir := l.privatePath("direnv", configDir)
	l.env = l.env.With(variable, dir)
	return errors.Join(err, write(filepath.Join(dir, "direnv.toml"), content),
		link(filepath.Join(configDir, "direnvrc"), filepath.Join(dir, "direnvrc")),
		link(filepath.Join(configDir, "lib"), filepath.Join(dir, "lib")))
}

type direnvWhitelist struct {
	Prefix []string `toml:"prefix"`
	Exact  []string `toml:"exact"`
}

// direnvAllows reads direnv's records, which are named by digests of a file's path and content.
// direnv itself can answer only for the content on disk.
func (s *Snapshot) direnvAllows(file string, whitelist direnvWhitelist) bool {
	onDisk := filepath.Join(s.Repo.Root, file)
	records := filepath.Join(cmp.Or(s.Repo.Env.Get("XDG_DATA_HOME"), s.expandHome("~/.local/share")), "direnv")
	hasRecord := func(kind, content string) bool {
		sum := sha256.Sum256([]byte(onDisk + "\n" + content))
		return fsutil.Exists(filepath.Join(records, kind, fmt.Sprintf("%x", sum)))
	}
	isPrefix := func(prefix string) bool { return strings.HasPrefix(onDisk, s.expandHome(prefix)) }
	isExact := func(entry string) bool {
		return slices.Contains([]string{onDisk, filepath.Dir(onDisk)}, filepath.Clean(s.expandHome(entry)))
	}
	content, err := os.ReadFile(s.inSnapshot(file))
	if err != nil || hasRecord("deny", "") {
		return false
	}
	isListed := slices.ContainsFunc(whitelist.Prefix, isPrefix) || slices.ContainsFunc(whitelist.Exact, isExact)
	return isListed || hasRecord("allow", string(content))
}
