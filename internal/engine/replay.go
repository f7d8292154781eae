package engine

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// Replayed is recorded evidence beside a new run of the same claim.
type Replayed struct {
	Recorded *preflight.Evidence
	Result   preflight.Result
	// Reproduced is set when the two ended the same way.
	Reproduced bool
	// Differences says what is not as it was.
	Differences []string
}

// Replay runs a recorded claim again on its recorded tree. One of the sources must know the claim.
func Replay(
	ctx context.Context, repo *git.Repo, options Options, recorded *preflight.Evidence, sources ...Source,
) (*Replayed, error) {
	replayed := &Replayed{Recorded: recorded}
	return replayed, withRecorded(ctx, repo, options, recorded, func(scope *Scope) error {
		claim, err := scope.recordedClaim(ctx, recorded, sources)
		if err != nil {
			return err
		}
		results, err := scope.Gather(ctx, []*Claim{claim}, 1)
		if err != nil {
			return err
		}
		replayed.Result = results[0]
		replayed.Result.Level = preflight.Block
		replayed.Result.Rerun = ""
		if replayed.Result.EvidenceID == "" {
			return nil
		}
		now, err := scope.Store.Load(replayed.Result.EvidenceID)
		if err != nil {
			return err
		}
		// A failure's reason counts too: it holds the exit code, or the number of findings.
		sameEnd := now.Status == recorded.Status && (now.Status == preflight.Pass || now.Reason == recorded.Reason)
		replayed.Reproduced = now.Check == recorded.Check && sameEnd
		replayed.Differences = differences(recorded, now)
		return nil
	})
}

// withRecorded does some work on the target of a piece of evidence.
func withRecorded(
	ctx context.Context, repo *git.Repo, options Options, recorded *preflight.Evidence, work func(*Scope) error,
) error {
	if err := checkObjects(repo, recorded); err != nil {
		return err
	}
	return withSession(ctx, repo, options, func(s *session) error {
		target, err := s.resolver.Recorded(ctx, recorded)
		if err != nil {
			return err
		}
		scope := s.newScope(target)
		scope.replaying = true
		return work(scope)
	})
}

// checkObjects makes sure that the repository has all that a record names.
func checkObjects(repo *git.Repo, recorded *preflight.Evidence) error {
	needed := []string{recorded.Rules, recorded.Commit, recorded.Tree, recorded.Config, recorded.ConfigTree}
	needed = slices.Concat(needed, recorded.Parents, recorded.Known, recorded.Peers, recorded.Since)
	named := slices.Concat(needed, recorded.Maps, []string{recorded.Base})
	if recorded.Tree == "" || strings.Trim(strings.Join(named, ""), "0123456789abcdef") != "" {
		return &preflight.Error{
			Message: "the record does not name its tree and commits by their ids",
			Hint:    "export the log again with preflight show ID",
		}
	}
	for _, id := range needed {
		found, err := repo.Resolve(id)
		switch {
		case id == "" || found != "":
		case err != nil:
			return err
		case recorded.Commit == "" && (id == recorded.Tree || id == recorded.Config):
			const gone = "the tree %s was never committed, and git has since collected it or this clone never had it"
			return &preflight.Error{
				Message: fmt.Sprintf(gone, git.Short(recorded.Tree)),
				Hint: "stage the same content again and run preflight check --staged; " +
					"preflight show still prints the log",
			}
		default:
			return &preflight.Error{
				Message: "this clone lacks the recorded object " + id,
				Hint:    "git fetch the branch that has it",
			}
		}
	}
	return nil
}

// recordedClaim asks the sources for the claim behind some evidence.
func (s *Scope) recordedClaim(ctx context.Context, recorded *preflight.Evidence, sources []Source) (*Claim, error) {
	for _, source := range sources {
		claim, err := s.askSource(ctx, source, recorded)
		if err != nil {
			return nil, err
		}
		if claim == nil {
			continue
		}
		// Only the command that the user was shown may run.
		if claim.Func != nil || claim.Command.Run == recorded.Command && recorded.Command != "" {
			claim.Decide(preflight.NotRun, "")
			for _, each := range InOrder([]*Claim{claim}) {
				each.Files.Since = recorded.Since
				each.Vacuous = preflight.Warn
			}
			// A task's record from before that field was strict too, if it failed.
			exitedZero := recorded.ExitCode != nil && *recorded.ExitCode == 0
			if recorded.Strict || recorded.Status != preflight.Pass && exitedZero {
				claim.Vacuous = preflight.Block
			}
			return claim, nil
		}
		break
	}
	return nil, &preflight.Error{
		Message: "the recorded command is not the one in the recorded configuration",
		Hint:    "the log has been altered; export it again with preflight show ID",
	}
}

func (s *Scope) askSource(ctx context.Context, source Source, recorded *preflight.Evidence) (*Claim, error) {
	if source.Replay != nil {
		return source.Replay(s, recorded)
	}
	claims, err := source.claims(ctx, s)
	for _, claim := range claims {
		if claim.ID == recorded.Check && claim.Kind == recorded.Kind {
			return claim, err
		}
	}
	return nil, err
}

func differences(then, now *preflight.Evidence) []string {
	var list []string
	compare := func(what, then, now string) {
		if then != now {
			list = append(list, fmt.Sprintf("%s: %q then, %q now", what, then, now))
		}
	}
	compare("platform", then.Platform, now.Platform)
	compare("preflight", then.Version, now.Version)
	compare("copied files", words.List(then.Copied), words.List(now.Copied))
	compare("linked folders", words.List(then.Linked), words.List(now.Linked))
	compare("empty submodules", words.List(then.Absent), words.List(now.Absent))
	compare("Git LFS pointers", words.List(then.Pointers), words.List(now.Pointers))
	if now.Check != then.Check { // a set-up failed, and has programs of its own
		return list
	}
	has := func(programs []preflight.Program, name string) bool {
		return slices.ContainsFunc(programs, func(p preflight.Program) bool { return p.Name == name })
	}
	for _, p := range then.Programs {
		if !has(now.Programs, p.Name) {
			list = append(list, "program "+p.Name+": missing now")
		} else if !slices.Contains(now.Programs, p) {
			list = append(list, "program "+p.Name+": another build now")
		}
	}
	for _, p := range now.Programs {
		if !has(then.Programs, p.Name) {
			list = append(list, "program "+p.Name+": missing then")
		}
	}
	return list
}

// Terminal is where an interactive shell runs.
type Terminal struct {
	In       io.Reader
	Out, Err io.Writer
	// Ready is called with the shell's folder, just before it starts.
	Ready func(dir string)
}

// Shell opens the user's shell in the recorded tree, set up as the recorded command had it.
// With no sources it is the bare tree.
func Shell(
	ctx context.Context, repo *git.Repo, options Options,
	recorded *preflight.Evidence, terminal Terminal, sources ...Source,
) error {
	var shell proc.Spec
	var started bool
	err := withRecorded(ctx, repo, options, recorded, func(scope *Scope) (err error) {
		claim := &Claim{}
		if len(sources) > 0 {
			if claim, err = scope.recordedClaim(ctx, recorded, sources); err != nil {
				return err
			}
		}
		if shell, err = scope.shellFor(ctx, claim); err != nil {
			return err
		}
		shell.Stdin, shell.Stdout, shell.Stderr = terminal.In, terminal.Out, terminal.Err
		terminal.Ready(shell.Dir)
		// Ctrl-C is the shell's to handle from here on.
		_, err = proc.Run(context.WithoutCancel(ctx), shell)
		started = err == nil
		return err
	})
	if started {
		return nil
	}
	return err
}

// shellFor leaves the snapshot as a claim's command finds it, and records nothing of that.
func (s *Scope) shellFor(ctx context.Context, claim *Claim) (shell proc.Spec, err error) {
	if _, err := s.Inputs(claim); err != nil {
		return shell, err
	}
	_, jobs, keys, err := s.keyedJobs(ctx, []*Claim{claim})
	if err != nil {
		return shell, err
	}
	box := s.newSandbox([]*job{jobs[claim]}, keys, s.Target.Config.Config)
	box.checkLater = false
	if err := box.prepare(ctx); err != nil {
		return shell, err
	}
	for _, earlier := range claim.After {
		a, err := box.attempt(ctx, jobs[earlier], true)
		if err != nil {
			return shell, err
		}
		box.records.discard(a)
	}
	shell = proc.Spec{Path: s.Repo.Env.Get("SHELL")}
	shell.Env, err = box.claimEnv(claim)
	if err == nil {
		shell.Env, err = box.tools.Env(ctx, claim.Command, shell.Env)
	}
	if err != nil {
		return shell, err
	}
	shell.Dir, err = box.slot.Folder(claim.Command.Dir)
	if err != nil || shell.Path != "" {
		return shell, err
	}
	shell.Path, err = proc.Shell()
	return shell, err
}
