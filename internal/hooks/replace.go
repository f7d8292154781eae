package hooks

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/internal/words"
)

// replacement is one run of install --replace.
type replacement struct {
	// from is the folder that git ran hooks from, and to the one that it will.
	from, to *Folder
	record   *takeover
	changed  bool
	notes    []string
}

func (r *replacement) say(format string, args ...any) {
	r.changed = true
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

// Replace installs our hooks in place of another runner's. [Folder.Uninstall] gives them back.
func (f *Folder) Replace(ctx context.Context) (render.View, error) {
	binary, err := ownPath(f.repo.Env)
	if err != nil {
		return render.View{}, err
	}
	record, err := loadTakeover(f.repo)
	if err != nil {
		return render.View{}, err
	}
	r := &replacement{from: f, to: f, record: record}
	if f.isLeftover() {
		r.to = &Folder{Dir: f.ownDir(), InWorkingTree: inWorkingTree(f.repo, f.ownDir()), repo: f.repo, ahead: f.ahead}
	}
	if err := r.to.writable(); err != nil {
		return render.View{}, err
	}
	isFirst := record.isEmpty()
	record.Dir = record.relative(r.to.Dir)
	extra, notes := f.Extra()

	var names []Name
	var written bool
	err = r.takeOver(ctx)
	if err == nil {
		names = r.to.toInstall(extra)
		written, err = r.to.writeHooks(names, binary)
	}
	f.Saved = r.to.Saved
	// Half a takeover would leave the repository with neither tool.
	if err != nil && isFirst && !written {
		err = errors.Join(err, record.giveBack(context.WithoutCancel(ctx)))
	}
	out := installJSON{Installed: true, Changed: written || r.changed, Replaced: record.Runners}
	return r.to.view(out, func(dir string) []string {
		installed := r.to.installNotes(names, dir, binary, written)
		return slices.Concat(installed, r.notes, notes, r.advice(), r.to.worktreeNotes())
	}), err
}

func (f *Folder) ownDir() string { return fsutil.Real(filepath.Join(f.repo.CommonDir, "hooks")) }

// isHuskys reports whether the folder is one that husky names in core.hooksPath.
func (f *Folder) isHuskys() bool {
	has := func(name string) bool { return fsutil.Exists(filepath.Join(f.Dir, name)) }
	base := filepath.Base(f.Dir)
	isGenerated := base == "_" && (has("husky.sh") || filepath.Base(filepath.Dir(f.Dir)) == ".husky")
	return base == ".husky" || has("_/husky.sh") || isGenerated
}

// isLeftover reports whether core.hooksPath serves only a runner, or nothing.
// A folder of a team's own hooks stays in use.
func (f *Folder) isLeftover() bool {
	switch {
	case f.Dir == f.ownDir():
		return f.Relative != "" // .git/hooks, which a linked worktree lacks
	case f.Shared:
		return false
	}
	entries, _ := os.ReadDir(f.Dir)
	return f.isHuskys() || len(entries) == 0
}

func (r *replacement) takeOver(ctx context.Context) error {
	if err := fsutil.MakeFolders(r.to.Dir, 0o755); err != nil {
		return err
	}
	if err := r.setRunnersAside(); err != nil {
		return err
	}
	if r.from != r.to {
		if err := r.leaveFolder(ctx); err != nil {
			return err
		}
	}
	if r.record.isEmpty() {
		return nil
	}
	return r.keepLFS()
}

// hookFiles lists the hooks of a folder. No hook's name has a dot.
func hookFiles(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && !strings.Contains(strings.TrimSuffix(name, keptSuffix), ".") {
			names = append(names, name)
		}
	}
	return names
}

// setRunnersAside takes every hook from the runner: one that is left to lefthook writes the others again.
func (r *replacement) setRunnersAside() error {
	taken := map[string][]string{}
	for _, name := range hookFiles(r.to.Dir) {
		runner := writerOf(r.record.file(name))
		if runner == nil {
			continue
		}
		earlier, err := r.record.setAside(name, runner)
		if err != nil {
			return err
		}
		taken[runner.Name] = append(taken[runner.Name], strings.TrimSuffix(name, keptSuffix))
		if earlier != "" && !r.to.Installed(Name(name)) {
			r.say("Your own %s hook had been renamed to %s. It is in use again.", name, earlier)
		}
	}
	for _, runner := range r.record.Runners {
		if names := taken[runner]; len(names) > 0 {
			r.say("Took over from %s: %s. Its files now end in %s.", runner, words.List(names), replacedSuffix)
		}
	}
	return nil
}

// leaveFolder unsets core.hooksPath. Hooks that other tools have put among husky's come along.
func (r *replacement) leaveFolder(ctx context.Context) error {
	if r.from.isHuskys() {
		r.record.noteRunner("husky")
	}
	if r.from.Dir != r.to.Dir {
		if err := r.bringAlong(); err != nil {
			return err
		}
	}
	if err := r.record.unsetHooksPath(ctx, r.to.Dir); err != nil {
		return err
	}
	r.say("core.hooksPath no longer names %s.", cmp.Or(r.from.Relative, r.from.Dir))
	return nil
}

func (r *replacement) bringAlong() error {
	for _, name := range hookFiles(r.to.Dir) {
		if file := r.record.file(name); Runnable(file) && !r.to.Installed(Name(name)) && r.record.Added[name] == nil {
			r.say("core.hooksPath had hidden %s. It is in use again.", file)
		}
	}
	// Elsewhere the scripts are husky's configuration, which preflight init reads.
	if filepath.Base(r.from.Dir) != "_" {
		return nil
	}
	for _, name := range hookFiles(r.from.Dir) {
		file := filepath.Join(r.from.Dir, name)
		if name == "h" || !Runnable(file) || writerOf(file) != nil || r.from.Installed(Name(name)) {
			continue
		}
		text, err := os.ReadFile(file)
		switch {
		case err != nil:
			return err
		case !fsutil.Exists(r.record.file(name)):
			r.say("Copied %s, which is not husky's.", file)
			err = r.record.add(name, text)
		case !sameContent(file, r.record.file(name)) && !sameContent(file, keptPath(r.to.Dir, Name(name))):
			r.say("Note: %s no longer runs, since %s has a hook of that name.", file, r.to.Dir)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// keepLFS gives Git LFS the hooks that it lacks. lefthook runs LFS itself, and husky's
// scripts often do. Without its pre-push hook, a push sends pointers and no content.
func (r *replacement) keepLFS() error {
	if _, found := r.to.repo.Env.LookPath("git-lfs", ""); !found || !r.usesLFS() {
		return nil
	}
	for _, name := range []Name{PrePush, "post-checkout", "post-commit", "post-merge"} {
		file := string(name)
		if r.to.Installed(name) {
			file += keptSuffix
		}
		call := "lfs " + string(name)
		switch path := r.record.file(file); {
		case !fsutil.Exists(path):
			r.say("Added the %s hook of Git LFS.", name)
			if err := r.record.add(file, []byte("#!/bin/sh\ngit "+call+" \"$@\"\n")); err != nil {
				return err
			}
		case !bytes.Contains(startOf(path), []byte(call)):
			const note = `Note: your own %s hook does not call Git LFS. Add to it: git %s "$@"`
			r.notes = append(r.notes, fmt.Sprintf(note, name, call))
		}
	}
	return nil
}

func (r *replacement) usesLFS() bool {
	repo := r.to.repo
	objects, _ := os.ReadDir(filepath.Join(repo.CommonDir, "lfs", "objects"))
	return len(objects) > 0 ||
		bytes.Contains(startOf(filepath.Join(repo.Root, ".gitattributes")), []byte("filter=lfs")) ||
		bytes.Contains(r.from.Start(PrePush), []byte("lfs pre-push"))
}

// advice says what is left to do, so that the old runner stays away and its jobs are not lost.
func (r *replacement) advice() (lines []string) {
	root := r.to.repo.Root
	expected := r.to.ExpectedManager()
	for _, runner := range runners {
		if !slices.Contains(r.record.Runners, runner.Name) && (expected == nil || expected.Name != runner.Name) {
			continue
		}
		lines = append(lines, "", runner.Name+"'s jobs now run only if preflight.toml has them.")
		if len(runner.Files) > 0 && subject.ConfigOnDisk(r.to.repo) == "" {
			lines = append(lines, "There is none yet: run preflight init, and then preflight install again.")
		}
		if root != "" {
			lines = append(lines, "These would bring "+runner.Name+" back:")
			for _, way := range runner.waysBack(root) {
				lines = append(lines, "  "+way)
			}
		}
	}
	if !r.record.isEmpty() {
		lines = append(lines, "", "preflight uninstall gives the hooks back.")
	}
	return lines
}
