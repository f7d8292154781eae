package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/preflight/preflight/internal/app"
	"github.com/preflight/preflight/internal/check"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/store"
	"github.com/preflight/preflight/preflight"
)

func (a *program) replayCommand() *cobra.Command {
	var shell bool
	cmd := &cobra.Command{
		Use:   "replay ID|FILE",
		Short: "Run recorded evidence again on its recorded tree",
		Long: `Rebuilds the recorded tree, runs the recorded command, and exits 0 if it ends
as it did then, pass or fail, and 1 if not. FILE is an exported log. The command
is code from that tree and runs with your rights; it is shown first, unless
you give --quiet.`,
		Example: `  preflight replay 5f0c2a9e
  preflight replay failure.log
  preflight replay 5f0c2a9e --shell`,
		Args: app.Exactly(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if shell && a.WantsJSON() {
				return app.UsageError(cmd, "--shell does not go with --json")
			}
			return a.Open(cmd.Context(), func(repo *git.Repo) error {
				recorded, err := a.recorded(store.For(repo), args[0])
				switch {
				case err != nil:
					return err
				case recorded.Kind == preflight.KindProgress:
					const why = " is a report of progress in a window that has passed"
					return &preflight.Error{
						Message: "there is nothing to run again: " + recorded.ID + why,
						Hint:    "preflight show " + recorded.ID + " prints it, and preflight progress looks anew",
					}
				case shell:
					return a.openShell(cmd.Context(), repo, recorded)
				}
				return a.replay(cmd.Context(), repo, recorded)
			})
		},
	}
	cmd.Flags().BoolVar(&shell, "shell", false, "open a shell in the recorded tree instead")
	return cmd
}

// recorded reads evidence from an exported log, or else from the store.
func (a *program) recorded(from *store.Store, name string) (*preflight.Evidence, error) {
	const hint = "export a log with preflight show ID --raw > FILE"
	info, err := os.Stat(a.Path(name))
	if err != nil && !strings.ContainsAny(name, `/\.`) {
		evidence, err := from.Find(name)
		if err != nil {
			return nil, err
		}
		if _, damage := from.Verify(evidence); damage != nil {
			return nil, damaged(evidence, damage)
		}
		return evidence, nil
	}
	if err != nil || info.IsDir() {
		return nil, &preflight.Error{Message: "there is no log file " + name, Hint: hint}
	}
	evidence, err := store.ReadExported(a.Path(name))
	if err != nil {
		return nil, &preflight.Error{Message: fmt.Sprintf("cannot replay %s: %v", name, err), Hint: hint}
	}
	return evidence, nil
}

func (a *program) replay(ctx context.Context, repo *git.Repo, recorded *preflight.Evidence) error {
	if !a.WantsJSON() && !a.Quiet {
		if err := check.AnnounceReplay(a.Stdout, recorded, a.Style(a.Stdout)); err != nil {
			return err
		}
	}
	var options engine.Options
	stop := a.Observe(&options)
	view, err := check.Replay(ctx, repo, options, recorded)
	stop()
	if a.Quiet && view.Verdict == preflight.VerdictPass {
		view.Text = render.Lines()
	}
	return a.ShowOrFail(view, err)
}

func (a *program) openShell(ctx context.Context, repo *git.Repo, recorded *preflight.Evidence) error {
	for _, command := range recorded.After {
		a.Say("This runs first: %s", command)
	}
	var options engine.Options
	stop := a.Observe(&options)
	defer stop()
	terminal := engine.Terminal{In: a.Stdin, Out: a.Stdout, Err: a.Stderr}
	terminal.Ready = func(dir string) {
		stop()
		a.Say("This shell is in a snapshot of the tree %s, at %s", git.Short(recorded.Tree), dir)
		a.Say("The recorded command: %s\nWhat you change here is thrown away. Leave with exit.", recorded.Command)
	}
	return check.Shell(ctx, repo, options, recorded, terminal)
}
