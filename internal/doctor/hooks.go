package doctor

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/hooks"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

var binaryLine = words.Pattern(`(?m)^preflight=(.*)$`)

const notExecutable = "not executable, so it does not run"

// hookFault is what is wrong with one hook; the zero value is nothing.
type hookFault struct {
	status       Status
	message, fix string
}

func (e *exam) checkHooks(ctx context.Context) {
	folder, err := hooks.OpenFolder(ctx, e.repo)
	if e.failed(err) {
		return
	}
	ownFolder := folder.OwnFolder() + " && preflight install"
	extra, _ := folder.Extra() // checkConfig reports a faulty file
	needed := append(hooks.Names(), extra...)
	configured := map[hooks.Name]configuredHooks{}
	for _, name := range needed {
		configured[name], err = e.repo.ConfiguredHooks(ctx, string(name))
		if e.failed(err) {
			return
		}
	}
	inConfig := slices.ContainsFunc(needed, func(name hooks.Name) bool { return configured[name].caller(name) >= 0 })
	if info, err := os.Stat(folder.Dir); err == nil && !info.IsDir() && !inConfig {
		e.add(Fault, "hooks are turned off: core.hooksPath is "+folder.Dir, ownFolder)
		return
	}
	if folder.LeftByHusky() {
		e.add(Fault, "husky is gone, but "+folder.WorktreeWarning(), "preflight install --replace")
		return
	}
	install, manager := "preflight install", folder.Manager()
	expected := folder.ExpectedManager()
	if folder.Shared {
		install = ownFolder
	}
	// Hooks with the same fault share a line.
	var faults []hookFault
	names := map[hookFault][]string{}
	for _, name := range needed {
		var fault hookFault
		switch {
		case configured[name].caller(name) >= 0:
			fault = e.configuredHook(folder, configured[name], name)
		case folder.Installed(name) && !folder.Serves(name):
			fault = hookFault{Fault, "it only starts runs ahead, and does not run the commands of [hooks]", install}
		case folder.Installed(name):
			fault = worst(e.ownHook(folder, name), configured[name].orderFlaw("preflight hook "+string(name), name))
		case manager != nil:
			fault = e.managedHook(folder, manager, name)
		case expected != nil && !folder.Installed(hooks.PreCommit) && !fsutil.Exists(folder.Path(name)):
			fault = e.managedHook(folder, expected, name)
		default:
			fault = e.foreignHook(folder, name, install)
		}
		if names[fault] == nil {
			faults = append(faults, fault)
		}
		names[fault] = append(names[fault], string(name))
	}
	for _, fault := range faults {
		if list := strings.Join(names[fault], ", "); fault.status == "" {
			e.ok("%s: in place", list)
		} else {
			e.add(fault.status, list+": "+fault.message, fault.fix)
		}
	}
	if folder.IsAhead() {
		e.checkAhead(folder)
	}
	if folder.Relative != "" {
		e.checkWorktrees(folder, ownFolder)
	}
}

// configuredHooks are those in git's config for one event. git runs each, even after a failure, and then the folder's.
type configuredHooks []git.ConfiguredHook

// caller returns the index of the one that calls preflight, or -1.
func (c configuredHooks) caller(name hooks.Name) int {
	return slices.IndexFunc(c, func(hook git.ConfiguredHook) bool { return calls(hook.Command, name) })
}

// orderFlaw takes the hooks for one script, which ends with the command that stands for the folder's hook.
func (c configuredHooks) orderFlaw(last string, name hooks.Name) hookFault {
	var script strings.Builder
	for _, hook := range c {
		script.WriteString(hook.Command + "\n")
	}
	flaw := orderFlaw(script.String()+last, name)
	if flaw.status != "" {
		flaw.fix += "; git hook list " + string(name) + " shows the order"
	}
	return flaw
}

func (e *exam) configuredHook(folder *hooks.Folder, all configuredHooks, name hooks.Name) hookFault {
	hook := all[all.caller(name)]
	setting := "hook." + hook.Name + ".command"
	last := ""
	switch file := filepath.Join(folder.Dir, string(name)); {
	case !hooks.Runnable(file):
	case folder.Serves(name):
		twice := hookFault{Warning, "preflight runs twice, since " + setting + " calls it too",
			shell.Join("git", "config", "hook."+hook.Name+".enabled", "false")}
		return worst(e.ownHook(folder, name), twice)
	default:
		last = "./hook"
	}
	// git adds its arguments to the command.
	flaw := scriptFlaw(hook.Command+` "$@"`, name, false)
	flaw = worst(flaw, e.checkCall(hook.Command, name), all.orderFlaw(last, name))
	if flaw.status != "" {
		flaw.message = setting + ": " + flaw.message
	}
	return flaw
}

// checkAhead only warns, since the hooks still judge all that did not run ahead.
func (e *exam) checkAhead(folder *hooks.Folder) {
	for _, name := range hooks.AheadNames() {
		fault := hookFault{Warning, "it does not start the criteria ahead", "preflight install"}
		if folder.StartsAhead(name) {
			fault = e.ownHook(folder, name)
		}
		if fault.status != "" {
			e.add(Warning, string(name)+": "+fault.message, fault.fix)
			return
		}
	}
	e.ok("staging starts the criteria ahead of the commit")
}

// checkWorktrees looks at what a relative core.hooksPath leaves to other worktrees, and to future ones.
func (e *exam) checkWorktrees(folder *hooks.Folder, ownFolder string) {
	fix := "commit the hooks, or run " + ownFolder
	if folder.Manager() != nil {
		fix = "have " + folder.Manager().Name + " install its hooks in each worktree"
	}
	hook := filepath.Join(folder.Relative, string(hooks.PreCommit))
	bare := slices.DeleteFunc(e.repo.Worktrees(), func(root string) bool {
		return root == e.repo.Root || !fsutil.Exists(root) || hooks.Runnable(filepath.Join(root, hook))
	})
	committed, _ := e.repo.Resolve("HEAD:" + filepath.ToSlash(hook))
	if len(bare) > 0 {
		e.add(Fault, folder.WorktreeWarning()+": "+words.List(bare), fix)
	} else if committed == "" {
		e.add(Warning, folder.WorktreeWarning()+", as a new one will", fix)
	}
}

func (e *exam) ownHook(folder *hooks.Folder, name hooks.Name) hookFault {
	if !hooks.Runnable(folder.Path(name)) {
		return hookFault{Fault, notExecutable, "preflight install"}
	}
	// Under pre-commit and prek, git runs their hook, and that runs ours.
	if first := filepath.Join(folder.Dir, string(name)); !hooks.Runnable(first) {
		return hookFault{Fault, notExecutable, shell.Join("chmod", "+x", first)}
	}
	var binary string
	script, _ := os.ReadFile(folder.Path(name))
	if match := binaryLine().FindSubmatch(script); match != nil {
		fields, _ := shell.Fields(string(match[1]), e.repo.Env.Get)
		binary = strings.Join(fields, " ")
	}
	if folder.Edited(name) {
		const edited = "it has been edited above its last line, which may keep preflight from running"
		const fix = "preflight install saves a copy and writes it anew; put your own lines at its end"
		return hookFault{Warning, edited, fix}
	}
	if hooks.Runnable(binary) {
		return otherProgram(binary)
	}
	if _, onPath := e.repo.Env.LookPath("preflight", ""); onPath {
		message := binary + " is gone; PATH has another, which a GUI client may not find"
		return hookFault{Warning, message, "preflight install"}
	}
	return hookFault{Fault, binary + " is gone, and PATH has no preflight", "preflight install"}
}

// otherProgram warns of a hook that an upgrade has left behind. It goes by the
// running program, since PATH may hold a version manager's shim.
func otherProgram(binary string) hookFault {
	running, err := os.Executable()
	if err != nil || fsutil.Real(running) == fsutil.Real(binary) {
		return hookFault{}
	}
	message := "it runs " + binary + ", which may be another version than this one, " + running
	return hookFault{Warning, message, "preflight install"}
}

func (e *exam) managedHook(folder *hooks.Folder, manager *hooks.Manager, name hooks.Name) hookFault {
	text := manager.Settings(e.repo.Root, name)
	// A husky hook need not name husky; any other that does not name its manager is someone else's.
	theirs := manager.Name == "husky" || strings.Contains(string(folder.Start(name)), manager.Name)
	switch {
	case !calls(text, name):
		return hookFault{Fault, manager.Name + " owns the hooks, and does not call preflight",
			"preflight install prints the lines to add, and with --replace takes the hooks over"}
	case !theirs || !hooks.Runnable(filepath.Join(folder.Dir, string(name))):
		fix := manager.Name + " install"
		switch manager.Name {
		case "husky":
			fix = "npx husky"
		case "pre-commit", "prek":
			fix += " --hook-type " + string(name)
		}
		return hookFault{Fault, manager.Name + " would call preflight, but has not installed this hook", fix}
	}
	var flaw hookFault
	switch manager.Name {
	case "husky":
		flaw = scriptFlaw(text, name, true) // husky runs sh -e
		if name != hooks.PreCommit || !e.judgesRestaged(folder, manager) {
			flaw = worst(flaw, orderFlaw(text, name))
		}
	case "lefthook":
		flaw = lefthookFlaw(e.settings(manager.Files), name)
		if name == hooks.PreCommit && !e.judgesRestaged(folder, manager) {
			flaw = worst(flaw, restagingFlaw(e.settings(manager.Files)))
		}
	default:
		flaw = pluginFlaw(e.settings(manager.Files), name)
	}
	return worst(flaw, e.checkCall(text, name))
}

// judgesRestaged reports whether a manager calls preflight again once git has fixed the commit's tree.
func (e *exam) judgesRestaged(folder *hooks.Folder, manager *hooks.Manager) bool {
	const name = hooks.PrepareCommitMsg
	text := manager.Settings(e.repo.Root, name)
	flaw := scriptFlaw(text, name, true)
	if manager.Name == "lefthook" {
		flaw = lefthookFlaw(e.settings(manager.Files), name)
	}
	return hooks.CallsGate(text, name) && flaw.status == "" && hooks.Runnable(filepath.Join(folder.Dir, string(name)))
}

func (e *exam) foreignHook(folder *hooks.Folder, name hooks.Name, install string) hookFault {
	file, text := folder.Path(name), string(folder.Start(name))
	target, _ := os.Readlink(file)
	linked := strings.HasPrefix(filepath.Base(target), "preflight-")
	switch {
	case !fsutil.Exists(file):
		return hookFault{Fault, "not installed", install}
	case !linked && !calls(text, name):
		return hookFault{Fault, "another hook is there, and does not call preflight",
			install + ", which keeps it and runs it too"}
	case linked && !hooks.Runnable(file):
		return hookFault{Fault, "it links to " + target + ", which cannot be run",
			"link it anew, or delete it and run " + install}
	case !hooks.Runnable(file):
		return hookFault{Fault, notExecutable, shell.Join("chmod", "+x", file)}
	case linked:
		return e.checkCall(filepath.Base(target), name)
	}
	return worst(scriptFlaw(text, name, false), orderFlaw(text, name), e.checkCall(text, name))
}

// worst returns the first fault, or else the first warning.
func worst(faults ...hookFault) hookFault {
	for _, status := range []Status{Fault, Warning} {
		if i := slices.IndexFunc(faults, func(f hookFault) bool { return f.status == status }); i >= 0 {
			return faults[i]
		}
	}
	return hookFault{}
}

// calls reports whether a script or a manager's settings run preflight for a hook, if only a single check.
func calls(text string, name hooks.Name) bool {
	code := hooks.WithoutComments(text)
	hasProgram := func(id preflight.Check) bool { return strings.Contains(code, "preflight-"+string(id)) }
	judgesTree := slices.Contains(hooks.Names(), name)
	return hooks.CallsGate(text, name) ||
		judgesTree && slices.ContainsFunc(append(preflight.Checks(), "criteria"), hasProgram)
}

var bareCall = words.Pattern(`(^|\s)preflight\s+hook\b`)

func (e *exam) checkCall(text string, name hooks.Name) hookFault {
	if !hooks.CallsGate(text, name) {
		return hookFault{Warning, "it runs single checks, not the whole gate",
			"for all of it, call preflight-pre-commit and preflight-pre-push"}
	}
	if _, onPath := e.repo.Env.LookPath("preflight", ""); !onPath && bareCall().MatchString(text) {
		return hookFault{Fault, "it calls preflight, which is not on PATH",
			"add the folder that holds preflight to PATH"}
	}
	return hookFault{}
}
