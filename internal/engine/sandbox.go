package engine

import (
	"context"
	"path"
	"slices"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/snapshot"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/internal/toolchain"
	"github.com/preflight/preflight/internal/words"
)

// lazySlot locks a snapshot when the first command has to run, and keeps it until the run ends.
type lazySlot struct {
	repo *git.Repo
	slot *snapshot.Slot
}

func (l *lazySlot) acquire() (slot *snapshot.Slot, err error) {
	if l.slot == nil {
		l.slot, err = snapshot.Acquire(l.repo)
	}
	return l.slot, err
}

func (l *lazySlot) release() {
	if l.slot != nil {
		l.slot.Release()
	}
}

// sandbox is the snapshot of one target, made ready for some commands.
type sandbox struct {
	repo   *git.Repo
	target *subject.Target
	// settings says what the snapshot keeps.
	settings *config.Config
	env      *environment
	records  recorder
	keys     *keyBuilder
	options  Options
	notice   func(id, format string, args ...any)
	acquire  func() (*snapshot.Slot, error)

	// runHalt is the run's, and halt that of the round.
	runHalt, halt *halt

	// setups holds those that the commands need, by name.
	setups map[string]*setup
	// listsChanges is set if a command gets the list of changed files, and isolated if one is isolated.
	listsChanges, isolated bool
	// shared is set if there are several commands.
	shared bool
	// checkLater puts off the check of the tracked files until after each command.
	checkLater bool

	slot  *snapshot.Slot
	tools *toolchain.Snapshot
	// changesFile is the file that lists the changed paths.
	changesFile string
	// failedSetups holds the attempt of each set-up that failed.
	failedSetups map[*setup]*attempt
	// baseline is what was untracked before any command ran: copies, and the output of set-ups.
	baseline map[string]bool
}

func (s *Scope) newSandbox(jobs []*job, keys *keyBuilder, settings *config.Config) *sandbox {
	box := &sandbox{
		repo:         s.Repo,
		target:       s.Target,
		settings:     settings,
		env:          s.session.env,
		records:      s.recorder(),
		keys:         keys,
		runHalt:      s.halt,
		shared:       len(jobs) > 1,
		options:      s.Options,
		notice:       s.Notice,
		acquire:      s.session.slot.acquire,
		setups:       map[string]*setup{},
		checkLater:   true,
		failedSetups: map[*setup]*attempt{},
	}
	for _, j := range jobs {
		box.listsChanges = box.listsChanges || j.claim.inputs.GetsGitVariables
		box.isolated = box.isolated || j.claim.Isolated
		for _, needed := range j.setups {
			box.setups[needed.config.Name] = needed
		}
	}
	return box
}

// prepare makes the snapshot hold the target and nothing else, and runs the set-ups that are stale.
func (b *sandbox) prepare(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	stale, err := b.checkOut(ctx)
	if err != nil {
		return err
	}
	if b.listsChanges {
		if err := b.listChanges(ctx); err != nil {
			return err
		}
	}
	for _, name := range stale {
		if err := b.runSetup(ctx, b.setups[name]); err != nil {
			return err
		}
	}
	if len(stale) > 0 {
		b.slot.MakeRoom()
		if err := b.keys.rekeySetups(ctx, b.setups); err != nil {
			return err
		}
		if err := b.slot.RekeySetups(b.setupKeys()); err != nil {
			return err
		}
	}
	if !b.isolated && !b.shared {
		return nil
	}
	untracked, err := b.slot.Untracked()
	b.baseline = map[string]bool{}
	for _, name := range untracked {
		b.baseline[name] = true
	}
	return err
}

func (b *sandbox) checkOut(ctx context.Context) (staleSetups []string, err error) {
	defer b.options.Observer.Started("snapshot", "Preparing the snapshot")()
	if b.slot, err = b.acquire(); err != nil {
		return nil, err
	}
	if b.slot.Fallback != nil {
		b.notice("snapshot", "it is in the temporary folder, since the cache folder will not do: %v", b.slot.Fallback)
	}
	plan := snapshot.Plan{
		Revision:   git.Revision{Tree: b.target.Tree, Commit: b.target.Commit, Parents: b.target.Parents},
		Config:     b.settings,
		Diff:       b.target.Diff,
		SetupKeys:  b.setupKeys(),
		CheckLater: b.checkLater,
		Pins:       b.keys.pins,
	}
	staleSetups, err = b.slot.Prepare(ctx, plan)
	b.tools = &toolchain.Snapshot{Repo: b.repo, Dir: b.slot.Dir, Private: b.slot.ToolsDir(), Files: b.slot.Paths()}
	if err == nil && len(b.slot.Absent) > 0 {
		const note = "%s is empty, since it is not initialised here; git submodule update --init --recursive brings it"
		b.notice("snapshot", note, words.List(b.slot.Absent))
	}
	if len(b.slot.Altered) > 0 {
		const note = "a command had changed what a set-up made in %s, so that is made again; " +
			"list a cache under snapshot.keep"
		b.notice("snapshot", note, words.List(b.slot.Altered))
	}
	if err == nil && len(b.slot.Pointers) > 0 {
		const note = "it has Git LFS pointers in place of %s, since this clone lacks the content; no result is reused"
		b.notice("snapshot", note, words.List(b.slot.Pointers))
	}
	return staleSetups, err
}

func (b *sandbox) setupKeys() map[string]string {
	keys := map[string]string{}
	for name, needed := range b.setups {
		keys[name] = needed.keyID
	}
	return keys
}

func (b *sandbox) listChanges(ctx context.Context) error {
	changes, err := b.target.Diff(ctx, b.target.Base)
	if err != nil {
		return err
	}
	var list []byte
	for _, change := range changes {
		list = append(list, change.Path+"\x00"...)
	}
	b.changesFile, err = b.slot.WriteNote("changed-files", string(list))
	return err
}

// touched reports whether any tracked file has been written since the snapshot was prepared.
func (b *sandbox) touched() bool { return len(b.slot.Touched()) > 0 }

// toolCaches are the names of tools' own caches, which change no result.
var toolCaches = []string{"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".eslintcache"}

// leftovers lists what commands have left in the snapshot.
func (b *sandbox) leftovers() ([]string, error) {
	names, err := b.slot.Leftovers()
	return slices.DeleteFunc(names, func(name string) bool {
		return b.baseline[name] || slices.Contains(toolCaches, path.Base(name))
	}), err
}

// hasLeftovers is also true if the snapshot cannot be read.
func (b *sandbox) hasLeftovers() bool {
	left, err := b.leftovers()
	return err != nil || len(left) > 0
}

// cleanAfter prepares the snapshot again if an isolated command has left files,
// or may have changed its repository. A pass must not rest on what its key does not hold.
func (b *sandbox) cleanAfter(ctx context.Context, claim *Claim) error {
	callsGit := claim.inputs.Facts.Calls("git") || claim.inputs.Scripts.Calls("git")
	if b.isolated && (callsGit || b.hasLeftovers()) {
		return b.prepare(ctx)
	}
	return nil
}
