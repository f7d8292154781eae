package hooks

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/ahead"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/preflight"
)

// installJSON is the JSON of install and uninstall.
type installJSON struct {
	Schema    int    `json:"schema"`
	Installed bool   `json:"installed"`
	Changed   bool   `json:"changed"`
	Dir       string `json:"dir"`
	// Ahead is set if staging starts the criteria.
	Ahead   bool   `json:"ahead"`
	Manager string `json:"manager"`
	Lines   string `json:"lines"`
	// Saved lists the copies of hooks that the user had edited.
	Saved []string `json:"saved"`
	// Replaced lists the runners whose hooks were taken over, or given back.
	Replaced []string `json:"replaced"`
	// AgentSettings lists the files from which coding agents' hooks were removed.
	AgentSettings []string `json:"agent_settings,omitempty"`
}

func (f *Folder) view(out installJSON, lines func(dir string) []string) render.View {
	out.Schema, out.Dir, out.Ahead = render.Schema, f.Dir, f.IsAhead()
	out.Saved = []string{}
	for _, saved := range f.Saved {
		out.Saved = append(out.Saved, saved.File)
	}
	out.Replaced = append([]string{}, out.Replaced...)
	refused := out.Manager != ""
	return render.NewView(render.PassIf(!refused), out, func(w io.Writer, style render.Style) error {
		style.Quiet = style.Quiet && !refused
		return render.Lines(lines(style.Path(f.Dir))...)(w, style)
	})
}

// Install writes our hooks, unless another tool owns the folder. Then it fails, with the lines to add there.
func (f *Folder) Install(force bool) (render.View, error) {
	if f.LeftByHusky() {
		return render.View{}, &preflight.Error{
			Message: "husky is gone, but " + f.WorktreeWarning(),
			Hint:    "run preflight install --replace",
		}
	}
	extra, notes := f.Extra()
	manager := f.Manager()
	besideIt := manager != nil && manager.Chains && (force || slices.ContainsFunc(Names(), f.Chained))
	if manager != nil && !besideIt {
		if f.wantsAhead() {
			notes = append(notes, "Note: --ahead needs preflight's own hooks, so these lines do not turn it on.")
		}
		return f.view(installJSON{Manager: manager.Name, Lines: manager.linesFor(extra)}, func(string) []string {
			return slices.Concat(manager.advice(extra, force), notes, f.worktreeNotes())
		}), nil
	}
	binary, err := ownPath(f.repo.Env)
	if err != nil {
		return render.View{}, err
	}
	names := f.toInstall(extra)
	changed, err := f.writeHooks(names, binary)
	return f.view(installJSON{Installed: true, Changed: changed}, func(dir string) []string {
		return slices.Concat(f.installNotes(names, dir, binary, changed), f.expectedNotes(), notes, f.worktreeNotes())
	}), err
}

// Extra lists the hooks that the configuration on disk needs, or says why it cannot.
func (f *Folder) Extra() (names []Name, notes []string) {
	settings, err := configOnDisk(f.repo)
	if err != nil {
		const note = "Note: %v. Fix that and run preflight install again, for any other hooks that it needs."
		return nil, []string{fmt.Sprintf(note, err)}
	}
	return extraFor(settings), nil
}

// toInstall keeps a hook that is no longer needed, since another branch may need it.
func (f *Folder) toInstall(extra []Name) []Name {
	return append(Names(), slices.DeleteFunc(optionalNames(), func(name Name) bool {
		return !slices.Contains(extra, name) && !f.Serves(name)
	})...)
}

func (f *Folder) worktreeNotes() []string {
	if f.Relative == "" {
		return nil
	}
	return []string{"", "Note: " + f.WorktreeWarning() + "."}
}

func (m *Manager) advice(extra []Name, force bool) []string {
	added := strings.TrimSuffix(m.linesFor(extra), "\n")
	lines := []string{m.Name + " owns this repository's hooks, so none was installed. Add these lines:", "", added, ""}
	switch {
	case m.Chains:
		const offer = "Or run preflight install --force, which runs preflight's own hooks ahead of %s's."
		lines = append(lines, fmt.Sprintf(offer, m.Name))
		if slices.ContainsFunc(extra, func(name Name) bool { return name != CommitMsg }) {
			lines = append(lines, "The plugin does not run the commands of [hooks].")
		}
	case force:
		const refusal = "--force cannot help: %s writes its hooks anew, and would drop preflight's without a word."
		lines = append(lines, fmt.Sprintf(refusal, m.Name))
	}
	return append(lines, "To do without "+m.Name+", run preflight install --replace.")
}

func (f *Folder) installNotes(names []Name, dir, binary string, changed bool) (lines []string) {
	say := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	verb := "Already installed:"
	if changed {
		verb = "Installed"
	}
	if f.IsAhead() {
		names = append(slices.Clone(names), slices.DeleteFunc(AheadNames(), f.Serves)...)
	}
	say("%s the %s hooks in %s", verb, joinNames(names), dir)
	say("They run %s. After an upgrade that goes elsewhere, run preflight install again.", binary)
	if f.IsAhead() {
		say("Staging starts the criteria in the background, and a commit those of the push; see preflight status.")
	}
	for _, name := range names {
		if f.Chained(name) {
			ours := filepath.Base(f.Path(name))
			say("%s's %s hook stays, and runs preflight's first, as %s.", f.Writer(name).Name, name, ours)
		}
		if kept := f.Kept(name); Runnable(kept) {
			say("The earlier %s hook is kept as %s, and runs too.", name, filepath.Base(kept))
		} else if kept != "" {
			const note = "The earlier %s hook is kept as %s; it is not executable, so it does not run."
			say(note, name, filepath.Base(kept))
		}
	}
	if f.Chained(PreCommit) {
		say("So if a hook of %s's runs git add, preflight judges that only at the push.", f.Writer(PreCommit).Name)
	}
	if f.InWorkingTree && changed {
		say("That folder is in the working tree: commit these files, or ignore them.")
	}
	return lines
}

func (f *Folder) expectedNotes() []string {
	expected := f.ExpectedManager()
	if expected == nil {
		return nil
	}
	return []string{
		"This repository is set up for " + expected.Name + ", which will drop these hooks when it installs its own.",
		"Then run preflight install again, for the lines to add, or preflight install --replace.",
	}
}

// Uninstall removes our hooks, and puts back those that were kept or replaced. It leaves any other alone.
func (f *Folder) Uninstall(ctx context.Context) (render.View, error) {
	record, err := loadTakeover(f.repo)
	if err != nil {
		return render.View{}, err
	}
	removed, restored, err := f.removeHooks()
	ahead.Stop(ctx, f.repo)
	// A runner that has come back may have named its own folder again.
	if dir := record.absolute(record.Dir); err == nil && !record.isEmpty() && dir != f.Dir {
		other := &Folder{Dir: dir, repo: f.repo}
		removed, restored, err = other.removeHooks()
		f.Dir, f.Saved = dir, append(f.Saved, other.Saved...)
	}
	if err == nil {
		err = record.giveBack(ctx)
	}
	restored = slices.DeleteFunc(restored, func(name Name) bool { return record.Added[string(name)] != nil })
	out := installJSON{Changed: len(removed)+len(f.AgentSettings) > 0 || !record.isEmpty(), Replaced: record.Runners}
	out.AgentSettings = f.AgentSettings
	return f.view(out, func(dir string) []string {
		lines := []string{"There is no hook of preflight's in " + dir}
		if len(removed) > 0 {
			lines = []string{"Removed " + joinNames(removed) + " from " + dir}
		}
		for _, file := range f.AgentSettings {
			lines = append(lines, "Removed the agent's hooks from "+file)
		}
		if len(restored) > 0 {
			lines = append(lines, "Put back the earlier "+joinNames(restored)+".")
		}
		if len(record.HooksPath) > 0 {
			lines = append(lines, "Put back core.hooksPath.")
		}
		if len(record.Runners) > 0 {
			lines = append(lines, "Gave the hooks back to "+strings.Join(record.Runners, " and ")+".")
		}
		return lines
	}), err
}

func joinNames(names []Name) string {
	list := make([]string, len(names))
	for i, name := range names {
		list[i] = string(name)
	}
	if last := len(list) - 1; last > 0 {
		return strings.Join(list[:last], ", ") + " and " + list[last]
	}
	return strings.Join(list, "")
}
