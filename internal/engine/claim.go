package engine

import (
	"context"
	"fmt"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// Source is a kind of claim. Each of its fields is optional.
type Source struct {
	// Claims turns a target and its configuration into claims. It runs none of them.
	Claims func(context.Context, *Scope) ([]*Claim, error)
	// IDs lists the ids that --only and --skip may name under a configuration.
	IDs func(*config.Config) []string
	// Gather takes the place of [Scope.Gather], for a source whose results lead to more claims.
	Gather func(context.Context, *Scope, []*Claim) ([]preflight.Result, error)
	// Replay rebuilds the claim behind some evidence, or returns nil for another
	// source's evidence. Without it, the claim is looked up among Claims.
	Replay func(*Scope, *preflight.Evidence) (*Claim, error)

	// Revise comes before any source's claims, and may return another target to judge in this one's place.
	Revise func(context.Context, *Scope) (*subject.Target, error)

	// Concurrent lets the source run beside the others. It must not run commands.
	Concurrent bool
	// ReadsWorkspace starts [Scope.Status] early, since it is slow.
	ReadsWorkspace bool
}

func (s Source) claims(ctx context.Context, scope *Scope) ([]*Claim, error) {
	if s.Claims == nil {
		return nil, nil
	}
	return s.Claims(ctx, scope)
}

// Claim is a statement about a tree, and the way to find out whether it holds.
// It has either a Command or a Func.
type Claim struct {
	ID    string
	Title string
	Kind  preflight.Kind
	Level preflight.Level
	// Rerun is the command line that judges the claim again. Without one, a report offers preflight replay.
	Rerun string

	// Func runs in this process, once. It leaves evidence if it passes or fails.
	Func func(context.Context) (Judgment, error)

	// Command runs in the snapshot.
	Command config.Command
	// Judge reads the command's run. The default is [ByExitCode].
	Judge Judge
	Stdin string
	// Notes maps a variable to a text. The command finds a file with that text in the variable.
	Notes map[string]string
	// MaxStdout, if set, gives the judge the command's standard output on its own.
	MaxStdout int
	// Setups names the set-ups that the command needs.
	Setups []string
	// Needs must pass before the command runs. After only have to end. It sees the files of both.
	Needs, After []*Claim
	// OfBase marks a rule that a branch must not sway. It runs apart from what the branch adds.
	OfBase bool
	// Exclusive keeps other commands from running at the same time.
	Exclusive bool
	// Isolated hides the files of all other commands from it, and records what it leaves behind.
	Isolated bool
	// Staged moves the snapshot's HEAD to the base while the command runs. It takes Exclusive and DependsOnGit.
	Staged bool
	// NeverStaged keeps Staged from turning itself on.
	NeverStaged bool
	// JUnit names the reports that the command writes. It takes Exclusive, or another command could write them.
	JUnit config.Globs
	// Vacuous is the weight of a pass that proves nothing. It is not asked of a command that gives an answer or edits.
	Vacuous preflight.Level
	// Final says that the claim's failure is the report's, so that --fail-fast need not wait for its source.
	Final bool
	// Files says which files the command is given.
	Files FileList
	// Edits keeps the tree that the command makes of the tracked files; see [Claim.Edited]. The claim still fails then.
	Edits bool

	Reuse Reuse
	// ReuseFailure lets a failure stand in for a run wherever a pass may. It is for a run that is expected to fail.
	ReuseFailure bool
	// Paths narrows the tracked files that the result depends on. Without it, all of them count.
	Paths        config.Globs
	DependsOnGit bool
	// Settings is whatever else the result depends on, such as a judge's threshold.
	Settings []string
	// Anonymous leaves the id out of the key, so that claims with one command share a pass.
	Anonymous bool
	// Annotate adds to the evidence what else a replay needs.
	Annotate func(*preflight.Evidence)

	status  preflight.Status
	reason  string
	inputs  *Inputs
	answers [][]byte
	edited  string
	// askedStaged is set if its last run asked git what is staged.
	askedStaged bool
}

// Decide settles a claim without evidence. It still runs if an open claim needs it.
func (c *Claim) Decide(status preflight.Status, reason string) {
	c.status = status
	c.reason = reason
}

// Open reports whether the claim waits for evidence.
func (c *Claim) Open() bool { return c.status == preflight.NotRun }

// Answers returns the standard output of each run that counted, if the claim has a MaxStdout.
func (c *Claim) Answers() [][]byte { return c.answers }

// Edited returns the tree that a claim with Edits has made, or "" if it made none.
func (c *Claim) Edited() string { return c.edited }

// Result is how the claim stands before there is any evidence.
func (c *Claim) Result() preflight.Result {
	result := preflight.Result{
		ID: c.ID, Kind: c.Kind, Title: c.Title, Level: c.Level,
		Status: c.status, Reason: c.reason, Command: c.Command.Run,
	}
	if c.Command.Run != "" {
		result.Rerun = c.Rerun
	}
	return result
}

// Reuse says what is remembered of a claim's result, by its key.
type Reuse uint8

// The kinds of reuse, from the least to the most.
const (
	// RememberNothing makes every run stand alone.
	RememberNothing Reuse = iota
	// RememberFailures runs the claim every time, and repeats a pass that follows a failure.
	RememberFailures
	// ReusePasses also lets an earlier pass stand in for a run.
	ReusePasses
)

// Run is one finished run of a claim's command.
type Run struct {
	Command config.Command
	// Dir and Env are where and how it ran.
	Dir  string
	Env  proc.Env
	Exit proc.Exit
	// Output holds both streams. Stdout is kept only with [Claim.MaxStdout]. Both are masked.
	Output, Stdout []byte
	// Tests is nil if it made no report of its tests.
	Tests *preflight.Tests
}

// Judge says what a run shows. Judges of different claims may be called at the same time.
type Judge func(*Run) Judgment

// Judgment is a status, with what a report says about it. See [preflight.Result] for the fields.
type Judgment struct {
	Status           preflight.Status
	Reason           string
	Findings, Advice []preflight.Finding
	Waived           []preflight.Finding
	Omitted          int
	Summary          string
	Hints, Details   []string

	// HideOutput keeps a failed command's output out of the report, where the findings say it all.
	HideOutput bool
	// Log is what a Func has in place of output.
	Log []byte
	// Notices are warnings that hold whatever the status.
	Notices []string
}

// ByExitCode passes a command that exits with 0 in time.
func ByExitCode(run *Run) Judgment {
	switch {
	case run.Exit.TimedOut:
		return Judgment{Status: preflight.Fail, Reason: "timed out after " + words.Duration(run.Command.Timeout)}
	case run.Exit.Code != 0:
		return Judgment{Status: preflight.Fail, Reason: fmt.Sprint("exit code ", run.Exit.Code)}
	}
	return Judgment{Status: preflight.Pass}
}
