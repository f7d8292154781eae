package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/preflight/preflight/internal/app"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/scaffold"
)

func (a *program) initCommand() *cobra.Command {
	var printOnly bool
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a preflight.toml for this repository's projects",
		Long: `Recognises Go, Node, Python, Ruby, Rust and Make projects, and writes their
criteria and set-ups to preflight.toml. It carries over the jobs of lefthook,
husky, lint-staged and pre-commit, and lists what it could not. It runs nothing,
and never overwrites that file.`,
		Example: "  preflight init\n  preflight init --print",
		Args:    app.Exactly(0),
		RunE: a.inRepo(func(ctx context.Context, repo *git.Repo, _ []string) error {
			return a.ShowOrFail(scaffold.Init(ctx, repo, a.Style(a.Stdout).Dir, printOnly))
		}),
	}
	cmd.Flags().BoolVar(&printOnly, "print", false, "print the configuration instead of writing it; also --dry-run")
	synonym(cmd, "dry-run", "print")
	return cmd
}
