package engine

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/key"
	"github.com/preflight/preflight/internal/snapshot"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/internal/toolchain"
	"github.com/preflight/preflight/preflight"
)

// The parts of a key that are looked at on their own.
const (
	filesPart    = "the tracked files"
	platformPart = "the platform"
	versionPart  = "preflight's version"
	// A claim's id, or a set-up's name, follows these.
	definitionPart = "the definition of "
	setupPart      = "the set-up "
)

// contentID is the id of what a key has in common with that of any other machine and release.
func contentID(k key.Key) string {
	content := key.Key{Portable: maps.Clone(k.Portable)}
	delete(content.Portable, platformPart)
	delete(content.Portable, versionPart)
	return content.ID()
}

// keyBuilder makes the keys of one target's claims.
type keyBuilder struct {
	repo     *git.Repo
	target   *subject.Target
	env      *environment
	programs *programFinder
	salt     func() (string, error)
	// brought is what the snapshot will take from the working tree, the pins among it.
	brought snapshot.Brought
	pins    []string
}

func (s *Scope) newKeyBuilder() *keyBuilder {
	return &keyBuilder{
		repo: s.Repo, target: s.Target,
		env: s.session.env, programs: s.session.programs, salt: s.session.salt,
	}
}

// build gives a job its key. That holds the keys of its set-ups and its needs, since it may use what they build.
func (b *keyBuilder) build(ctx context.Context, j *job) error {
	if j.keyID != "" {
		return nil
	}
	claim, in := j.claim, j.claim.inputs
	needsBase := claim.DependsOnGit || in.reads(baseVariable, filesVariable)
	if needsBase && b.target.BaseErr != nil {
		return b.target.BaseErr
	}
	definition := definitionPart + claim.ID
	if claim.Anonymous {
		definition = "the command"
	}
	in.wholeTree = in.wholeTree || in.UsesGit() || in.reads(treeVariable)
	k, err := b.commandKey(ctx, definition, in, func(string) bool { return true })
	if err != nil {
		return err
	}
	k.Portable.Add(definition, claim.Kind.String(), claim.Stdin)
	k.Portable.Add(definition, claim.Settings...)
	for name, text := range claim.Notes {
		k.Portable.Add("the text in $"+name, text)
	}
	if in.Files != nil {
		k.Portable.Add("the list of files", in.Files...)
	}
	k.Portable.Add(definition, fmt.Sprint(claim.Edits, claim.Staged, claim.JUnit), claim.script())
	if claim.NeverStaged {
		k.Portable.Add(definition, "never staged")
	}
	k.Portable.Add(versionPart, preflight.Version)
	k.Portable.Add("snapshot.keep", b.target.Config.Snapshot.Keep...)
	for _, needed := range j.setups {
		if err := b.buildForSetup(ctx, needed); err != nil {
			return err
		}
		k.Include(needed.key)
	}
	for _, need := range j.needs {
		if err := b.build(ctx, need); err != nil {
			return err
		}
		k.Include(need.key)
	}
	if in.UsesGit() {
		if err := b.addHistory(k, in); err != nil {
			return err
		}
	}
	j.key = k
	j.keyID = k.ID()
	return nil
}

// rekeySetups is for after set-ups have run. One that installs a program would otherwise make itself stale.
func (b *keyBuilder) rekeySetups(ctx context.Context, setups map[string]*setup) error {
	b.programs.forget()
	for _, s := range setups {
		s.keyID = ""
	}
	for _, s := range setups {
		if err := b.buildForSetup(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

func (b *keyBuilder) buildForSetup(ctx context.Context, s *setup) error {
	if s.keyID != "" {
		return nil
	}
	definition := setupPart + s.config.Name
	k, err := b.commandKey(ctx, definition, s.inputs, s.inputs.covers)
	if err != nil {
		return err
	}
	k.Portable.Add(definition, s.config.Keep...)
	for _, earlier := range s.uses {
		if err := b.buildForSetup(ctx, earlier); err != nil {
			return err
		}
		k.Include(earlier.key)
	}
	s.key = k
	s.keyID = k.ID()
	return nil
}

// commandKey holds what any command depends on. A copied file or a linked folder counts if reads accepts it.
func (b *keyBuilder) commandKey(
	ctx context.Context, definition string, in *Inputs, reads func(string) bool,
) (key.Key, error) {
	k, command := key.New(), in.command
	k.Portable.Add(platformPart, platform)
	k.Portable.Add(definition, command.Run, command.Dir, command.Timeout.String())
	k.Portable.Add(definition, slices.Sorted(maps.Keys(command.Requires))...)
	for _, name := range slices.Sorted(maps.Keys(command.Env)) {
		k.Portable.Add(definition, name, command.Env[name])
	}
	if err := b.addMachine(k, in); err != nil {
		return k, err
	}
	if err := b.addFiles(ctx, k, in); err != nil {
		return k, err
	}
	return k, b.addCheckout(k, reads)
}

// addMachine adds the environment and the programs. The part of a variable holds a salted digest, never the value.
func (b *keyBuilder) addMachine(k key.Key, in *Inputs) error {
	salt, err := b.salt()
	env := b.env.forCommand(in.command, anySnapshot)
	outside := slices.Clone(in.outside)
	for _, entry := range b.env.inKey(in, b.target.Config.IgnoreEnv) {
		name, value, _ := strings.Cut(entry, "=")
		k.Machine.Add(name, salt, value)
		// Any program may run what a variable names, as make does with CC.
		outside = append(outside, b.programs.namedBy(value)...)
	}
	in.programs = nil
	for _, name := range in.programNames() {
		for _, program := range b.programs.find(name, env) {
			k.Machine.Add("the program "+program.Name, program.SHA256)
			if !slices.Contains(in.programs, program) {
				in.programs = append(in.programs, program)
			}
		}
	}
	for _, word := range slices.Concat(in.words, in.programNames()) {
		switch file := b.programs.onPath(word, env); {
		case file == "":
		case isExecutable(file): // it is among what PATH offers
			outside = append(outside, b.programs.namedIn(file, env)...)
		default: // a shell finds the scripts that it reads there too
			outside = append(outside, file)
		}
	}
	b.programs.addNamed(k, outside, env)
	k.Include(b.programs.offered(env))
	return err
}

func (b *keyBuilder) addFiles(ctx context.Context, k key.Key, in *Inputs) error {
	if in.wholeTree {
		k.Portable.Add(filesPart, b.target.Tree)
		return nil
	}
	files, err := b.target.Files(ctx)
	digest := fsutil.NewDigest()
	for _, file := range files {
		if in.coversEntry(file) {
			digest.Add(file.Path, file.Mode.String(), file.ID)
		}
	}
	k.Portable.Add(filesPart, digest.String())
	return err
}

// addCheckout adds what the snapshot holds besides the tree's blobs.
func (b *keyBuilder) addCheckout(k key.Key, reads func(string) bool) error {
	settings, err := b.repo.Settings()
	if err != nil {
		return err
	}
	k.Machine.Add("the umask", fsutil.Umask.String())
	for _, setting := range settings.Checkout() {
		k.Machine.Add("git's checkout settings", setting.Key, setting.Value)
	}

	for _, file := range b.brought.Copied {
		if reads(file.Path) {
			k.Machine.Add("the copied file "+file.Path, file.SHA256)
		}
	}
	for _, name := range b.brought.Linked {
		// Each worktree links its own folder.
		folder := filepath.Join(b.repo.Root, name)
		k.Machine.Add("the linked folder "+name, folder)
		if reads(name) {
			stamp := remembered(b.programs, func() string { return stampTree(folder) }, "tree", folder)
			k.Machine.Add("the linked folder "+name, stamp)
		}
	}
	return nil
}

// readBrought reads what the snapshot will take from the working tree for some jobs, if any has a command to run.
// Untracked version pins count as copied files.
func (b *keyBuilder) readBrought(ctx context.Context, jobs []*job) (err error) {
	var commands []config.Command
	for _, j := range jobs {
		if j.claim.Open() && j.claim.inputs != nil {
			commands = append(commands, j.claim.Command)
		}
	}
	if len(commands) == 0 {
		return nil
	}
	// With these, a key does not depend on which criteria were selected.
	settings := b.target.Config
	for _, criterion := range slices.Concat(settings.Criteria, settings.MessageCriteria) {
		commands = append(commands, criterion.Command)
	}
	for i := range settings.Setups {
		commands = append(commands, settings.Setups[i].Command)
	}
	if b.pins, err = toolchain.Pins(b.repo, b.target.Tree, commands); err != nil {
		return err
	}

	wanted := settings.Snapshot
	var files git.Files
	if len(wanted.Copy)+len(wanted.Link)+len(b.pins) > 0 {
		if files, err = b.target.Files(ctx); err != nil {
			return err
		}
	}
	b.brought, err = snapshot.WouldBring(b.repo.Root, wanted, files, b.pins...)
	return err
}

// addHistory adds all that git can tell a command in the snapshot.
func (b *keyBuilder) addHistory(k key.Key, in *Inputs) error {
	const commitPart = "the commit or its base"
	k.Portable.Add(commitPart, b.target.Commit, b.target.Base, strings.Join(b.target.Parents, " "))
	if in.GetsGitVariables {
		k.Portable.Add(commitPart, commitVariable)
	}
	refs, err := b.repo.Refs()
	digest := fsutil.NewDigest()
	for _, ref := range refs.Shared() {
		digest.Add(string(ref.Name), ref.ID)
	}
	k.Machine.Add("a branch or tag", digest.String())
	return err
}
