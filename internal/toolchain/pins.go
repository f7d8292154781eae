package toolchain

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/words"
)

// versionFiles choose the version of a tool, for their folder and all below it.
var versionFiles = strings.Fields(`.tool-versions .python-version .nvmrc .node-version .bun-version
	.ruby-version .ruby-gemset .go-version .java-version .sdkmanrc .perl-version .php-version
	.swift-version .terraform-version rust-toolchain rust-toolchain.toml`)

// miseConfig matches the path of one of mise's config files. Its group is the folder that the file is for.
var miseConfig = words.Pattern(`^(|.*?/)(?:\.|\.config/)?mise(?:(?:/config)?(?:\.[^/]+)?|/conf\.d/[^/]+)\.toml$`)

func isMiseConfig(file string) bool {
	return strings.Contains(file, "mise") && strings.HasSuffix(file, ".toml") && miseConfig().MatchString(file)
}

// IsPin reports whether a slashed path names a file that chooses the versions of tools.
func IsPin(file string) bool {
	return slices.Contains(versionFiles, path.Base(file)) || isMiseConfig(file)
}

// Pins lists the version pins on disk that apply to some commands and that git does not track,
// by slashed paths from the root. Those above the repository start with "../".
func Pins(repo *git.Repo, tree string, commands []config.Command) ([]string, error) {
	if repo.Root == "" {
		return nil, nil
	}
	pins := pinsAbove(repo)
	for _, dir := range folders(commands) {
		for _, pin := range pinsIn(filepath.Join(repo.Root, dir)) {
			local, err := isLocal(repo, tree, dir, path.Join(dir, pin))
			if err != nil {
				return nil, err
			}
			if local {
				pins = append(pins, path.Join(dir, pin))
			}
		}
	}
	return pins, nil
}

// isLocal reports whether the tree has a pin's folder, and neither it nor HEAD has the pin.
// One that only HEAD has is no choice of the user's: the tree has removed it, or is of another branch.
func isLocal(repo *git.Repo, tree, dir, pin string) (bool, error) {
	if dir != "." {
		folder, err := repo.Lookup(tree, dir)
		if err != nil || !folder.IsDir() {
			return false, err
		}
	}
	entry, err := repo.Lookup(tree, pin)
	if err != nil || entry.ID != "" {
		return false, err
	}
	head, err := repo.Head()
	if err != nil || head.Commit == "" {
		return true, err
	}
	entry, err = repo.Lookup(head.Commit, pin)
	return entry.ID == "", err
}

// folders lists where commands may run: in their own folders, in any that a word may name, and above those.
func folders(commands []config.Command) []string {
	dirs := []string{"."}
	isBreak := func(r rune) bool { return strings.ContainsRune(" \t\n;&|()=\"'", r) }
	for _, command := range commands {
		for _, word := range append(strings.FieldsFunc(command.Run, isBreak), ".") {
			for dir := path.Join(command.Dir, word); dir != "." && filepath.IsLocal(dir); dir = path.Dir(dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// pinsIn lists the pins that are for a folder.
func pinsIn(dir string) []string {
	var names []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
		if slices.Contains([]string{"mise", ".mise", ".config"}, entry.Name()) {
			nested, _ := doublestar.Glob(os.DirFS(dir), entry.Name()+"/{,mise/}{,conf.d/}*.toml")
			nested = slices.DeleteFunc(nested, func(name string) bool { return miseFolder(name) != "." })
			names = append(names, nested...)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return !IsPin(name) || !isFile(filepath.Join(dir, name)) })
}

// miseFolder returns the folder that one of mise's config files is for, and "" for any other file.
func miseFolder(file string) string {
	if !isMiseConfig(file) {
		return ""
	}
	return path.Clean(miseConfig().FindStringSubmatch(file)[1])
}

// pinsAbove lists the nearest pin of each name. It passes over a worktree around this one, whose files are not judged.
func pinsAbove(repo *git.Repo) []string {
	var pins []string
	wanted := slices.Concat(versionFiles, []string{"mise.toml", ".mise.toml", "mise.local.toml", ".mise.local.toml"})
	for depth, dir := range above(repo.Root) {
		wanted = slices.DeleteFunc(wanted, func(name string) bool {
			found := isFile(filepath.Join(dir, name)) && !fsutil.WithinAny(repo.Worktrees(), dir)
			if found {
				pins = append(pins, strings.Repeat("../", depth+1)+name)
			}
			return found
		})
	}
	return pins
}

func isFile(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular()
}
