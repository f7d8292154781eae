// Package config reads preflight.toml strictly: whatever it does not
// understand is an error with a line and a suggestion, never a check that is
// silently off.
package config

import (
	"regexp"
	"slices"
	"time"

	"github.com/preflight/preflight/preflight"
)

// FileName is the configuration's name, at the root of the repository.
const FileName = "preflight.toml"

const defaultTimeout = 10 * time.Minute

// Config is a valid configuration, with defaults filled in.
type Config struct {
	// Include names the files below the root that add criteria and set-ups.
	Include Globs

	Base       string
	EachCommit bool
	// BindsBranches is rules = "base": on the base branch, this configuration holds for every other branch too.
	BindsBranches bool
	// Autofix lets the commit hook apply fixes, and FailFast ends a check at its first failure.
	Autofix, FailFast bool
	// ReuseFor is how long a pass may stand in for a new run.
	ReuseFor time.Duration
	// IgnoreEnv names the variables that no result depends on. A * stands for any text.
	IgnoreEnv []string
	Checks    map[preflight.Check]Check
	Snapshot  Snapshot
	// Setups and Criteria are in the order of the file.
	Setups   []Setup
	Criteria []Criterion
	Reviews  []Review
	Gate     Gate
	Plans    Plans
	Audit    Audit
	Prove    Prove
	Attest   Attest
	// GatePRDs is prds under [gate]. In Gate, a list would keep programs from comparing that type.
	GatePRDs Globs

	// MessageCriteria are the criteria whose stage is commit-msg. They are not among Criteria.
	MessageCriteria []Criterion
	Hooks           []Hook
}

// Review is a reviewer: a command, or the reason for doing without one.
type Review struct {
	Name string
	Command
	Waive string
	// FailOn is the mildest severity that blocks; zero for the command's default.
	FailOn preflight.Severity
	Setups []string
	// Baseline runs the command on the base too, and counts only the findings that it did not have there.
	Baseline bool
}

// Gate holds the settings of the "Ready for PR" verdict.
type Gate struct {
	Expiry time.Duration
	// Label marks the gate in beads, and Sync pushes beads once it is resolved.
	Label string
	Sync  bool
	// Prove makes preflight prove a part of the verdict.
	Prove bool
}

// Levels holds the levels that the file sets.
type Levels map[preflight.Stage]preflight.Level

// At returns the level for a stage, or fallback if the file sets none.
func (l Levels) At(stage preflight.Stage, fallback preflight.Level) preflight.Level {
	if level, ok := l[stage]; ok {
		return level
	}
	return fallback
}

// Check holds the settings of a built-in check.
type Check struct {
	Levels  Levels
	Exclude Globs
	// Allow excuses the lines that match.
	Allow []*regexp.Regexp
	// Markers are the words that the todo check looks for.
	Markers []string
	// Patterns and IncludeTests widen the debug check.
	Patterns     []Pattern
	IncludeTests bool
	// MaxSize is the size, in bytes, of the largest file that the large-file check lets pass.
	MaxSize int64
}

// Pattern is a project's own debug statement, in the files that match Glob.
type Pattern struct {
	Glob   string
	Regexp *regexp.Regexp
}

// Snapshot says what the isolated checkout holds besides the tree.
type Snapshot struct {
	Copy []string
	Link []string
	Keep Globs
}

// Command is what a criterion and a set-up have in common.
type Command struct {
	Run string
	// Dir is relative to the repository root; empty for the root itself.
	Dir string
	// Env values may refer to inherited variables as ${NAME}.
	Env map[string]string
	// IgnoreEnv adds to [Config.IgnoreEnv], for this command.
	IgnoreEnv []string
	// Requires maps a program to the command that installs it, if known.
	Requires map[string]string
	Timeout  time.Duration
}

// Setup prepares the snapshot for the criteria that need it.
type Setup struct {
	Name string
	// Folder is that of the included file that has it; empty for the root's.
	Folder string
	Command
	// Inputs is empty if the set-up depends on the whole tree.
	Inputs Globs
	Keep   Globs
}

// Criterion is a claim and the command that proves it.
type Criterion struct {
	ID    string
	Title string
	// Folder is that of the included file that has it; empty for the root's.
	Folder string
	Command
	// Stages are the hooks that it runs in.
	Stages []preflight.Stage
	Levels Levels
	// Paths is empty if the criterion depends on the whole tree.
	Paths Globs
	// Files, if set, makes it apply only to a change of these files, which {files} in Run stands for.
	Files Globs
	// Binary lets files that are not text into that list.
	Binary bool
	// Staged shows the command the change as staged, on top of its base.
	Staged bool
	// NeverStaged is set by staged = false. It keeps the change committed, whatever the command asks git.
	NeverStaged bool
	// JUnit names the reports that the command writes.
	JUnit Globs
	// Tests must each have run and passed. Without Run, they are looked up in the reports of other criteria.
	Tests []string
	// Fixes is set if Run is a fix. A fix beside a run is a criterion of its own, ahead of it.
	Fixes bool
	// Needs holds criterion ids, and Setups the names of set-ups.
	Needs        []string
	Setups       []string
	Cache        bool
	DependsOnGit bool
	Exclusive    bool
	Tags         []string
	// Share lets a teammate's signed pass stand in for a run.
	Share bool
	// Versions are the commands whose output must be the same for that. Nil stands for the default.
	Versions []string
	// SetAside, if set, says why the claim has no command: it is left to
	// evaluation, or Struck.
	SetAside string
	Struck   bool

	ofMessage bool
}

// Default is the configuration of a repository that has no file.
func Default() *Config {
	return &Config{
		ReuseFor: 24 * time.Hour,
		Gate:     Gate{Expiry: time.Hour, Label: "c4flow-quality-gate"},
		Attest:   Attest{Expiry: 24 * time.Hour},
		Checks: map[preflight.Check]Check{
			preflight.Todo:      {Markers: []string{"TODO", "FIXME"}},
			preflight.LargeFile: {MaxSize: defaultMaxSize},
		},
	}
}

// Criterion returns the criterion with this id, or nil.
func (c *Config) Criterion(id string) *Criterion {
	return find(c.Criteria, func(criterion Criterion) bool { return criterion.ID == id })
}

// Setup returns the set-up with this name, or nil.
func (c *Config) Setup(name string) *Setup {
	return find(c.Setups, func(setup Setup) bool { return setup.Name == name })
}

func find[T any](list []T, matches func(T) bool) *T {
	if i := slices.IndexFunc(list, matches); i >= 0 {
		return &list[i]
	}
	return nil
}

// RunsAt reports whether the criterion belongs to a stage. A manual check runs everything.
func (c *Criterion) RunsAt(stage preflight.Stage) bool {
	return stage == preflight.Manual || slices.Contains(c.Stages, stage)
}
