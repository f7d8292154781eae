package doctor

import (
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/command"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
)

// configured is a command of the configuration: a set-up, a criterion or one of the audit's.
type configured struct {
	config.Command
	name    string
	isSetup bool
	// follows is set if a criterion runs before it, and may make files for it.
	follows bool
}

func (e *exam) commands() []configured {
	var all []configured
	for _, setup := range e.config.Setups {
		all = append(all, configured{Command: setup.Command, name: "the set-up " + setup.Name, isSetup: true})
	}
	for _, criterion := range slices.Concat(e.config.Criteria, e.config.MessageCriteria) {
		all = append(all, configured{Command: criterion.Command, name: criterion.ID, follows: len(criterion.Needs) > 0})
	}
	if run := e.config.Audit.Extractor; run != "" {
		all = append(all, configured{Command: config.Command{Run: run}, name: "the audit's extractor"})
	}
	if run := e.config.Audit.Reviewer; run != "" {
		all = append(all, configured{Command: config.Command{Run: run}, name: "the audit's reviewer"})
	}
	return all
}

// provides reports whether the snapshot may come to hold a path that is given from the root.
func (e *exam) provides(file string) bool {
	_, tracked := e.files.Find(file)
	shared := e.config.Snapshot
	mayMake := func(setup config.Setup) bool { return len(setup.Keep) == 0 || setup.Keep.Match(file) }
	return tracked || slices.Concat(shared.Keep, shared.Copy, shared.Link).Match(file) ||
		slices.ContainsFunc(e.config.Setups, mayMake)
}

// outsideEnv has a PATH without the folders of the working tree, which commands do not get.
func (e *exam) outsideEnv() (env proc.Env, inside []string) {
	var outside []string
	for _, folder := range filepath.SplitList(e.repo.Env.Get("PATH")) {
		if rel, ok := e.inWorkingTree(folder); ok {
			inside = append(inside, rel)
		} else {
			outside = append(outside, folder)
		}
	}
	return e.repo.Env.With("PATH", strings.Join(outside, string(filepath.ListSeparator))), inside
}

// inWorkingTree returns an absolute path as one from the root. A repository
// of dotfiles holds all the user's tools, so nothing counts as inside one.
func (e *exam) inWorkingTree(file string) (string, bool) {
	_, holdsHome := fsutil.Within(e.repo.Root, fsutil.Real(e.repo.Env.Get("HOME")))
	if holdsHome || !filepath.IsAbs(file) {
		return "", false
	}
	rel, inside := fsutil.Within(e.repo.Root, fsutil.Real(file))
	return filepath.ToSlash(rel), inside
}

func (e *exam) checkPrograms(ctx context.Context) {
	if _, err := proc.Shell(); err != nil {
		e.failed(command.ErrNoShell)
		return
	}
	if e.unchecked() {
		return
	}
	env, inside := e.outsideEnv()
	found, reported := []string{"sh"}, map[string]bool{}
	for _, c := range e.commands() {
		e.checkDir(c)
		if _, setsPath := c.Env["PATH"]; setsPath {
			continue // only its run can tell
		}
		for _, name := range slices.Concat(slices.Sorted(maps.Keys(c.Requires)), shell.LookedUp(c.Run)) {
			remedy, required := c.Requires[name]
			switch _, onPath := env.LookPath(name, ""); {
			case onPath:
				found = append(found, name)
			case reported[name] || e.inSnapshot(name, c.Dir, inside):
			case required:
				reported[name] = true
				fix := cmp.Or(remedy, "install "+name+" and put it on PATH")
				e.add(Fault, name+" is missing, and "+c.name+" requires it", fix)
			// A path may be to something that the command has just built.
			case !strings.Contains(name, "/") && !isBuiltin(ctx, name, env):
				e.add(Warning, c.name+" calls "+name+", which is not on the snapshot's PATH",
					"install it, or have a set-up provide it")
			}
		}
	}
	slices.Sort(found)
	e.ok("found %s", words.List(slices.Compact(found)))
}

// checkDir looks for the folder that a command runs in.
func (e *exam) checkDir(c configured) {
	dir := path.Clean(c.Dir)
	if dir == "." || e.files.HasDir(dir) {
		return
	}
	for above := dir; above != path.Dir(above); above = path.Dir(above) {
		if entry, tracked := e.files.Find(above); tracked && !entry.IsFile() {
			return // a submodule or a symlink
		}
	}
	shared := e.config.Snapshot
	provided := slices.Concat(shared.Keep, shared.Copy, shared.Link)
	mayBeMade := c.follows
	for _, setup := range e.config.Setups {
		provided = append(provided, setup.Keep...)
		mayBeMade = mayBeMade || len(setup.Keep) == 0 && !c.isSetup
	}
	isBelow := func(glob string) bool { return strings.HasPrefix(glob, dir+"/") }
	if provided.Match(dir) || slices.ContainsFunc(provided, isBelow) {
		return
	}
	status := Fault
	if mayBeMade {
		status = Warning
	}
	e.add(status, c.name+" runs in "+dir+", which is no folder of the staged tree",
		"correct its dir, or git add that folder")
}

// inSnapshot reports whether the snapshot may hold a program, at its path from
// dir or in one of the working tree's folders that are on PATH.
func (e *exam) inSnapshot(name, dir string, onPath []string) bool {
	if strings.Contains(name, "/") {
		return !path.IsAbs(name) && e.provides(path.Join(dir, name))
	}
	return slices.ContainsFunc(onPath, func(folder string) bool {
		return e.provides(path.Join(folder, name)) && fsutil.Exists(filepath.Join(e.repo.Root, folder, name))
	})
}

// isBuiltin asks this machine's sh, since shells differ in what they provide.
func isBuiltin(ctx context.Context, name string, env proc.Env) bool {
	result, err := command.Run(ctx, command.Spec{Script: shell.Join("command", "-v", "--", name), Env: env})
	return err == nil && result.Exit.OK()
}
