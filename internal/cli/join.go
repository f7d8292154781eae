package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/preflight/preflight/internal/app"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/shard"
)

func (a *program) joinCommand() *cobra.Command {
	var rev string
	var skip []string
	cmd := &cobra.Command{
		Use:   "join REPORT...",
		Short: "Give one verdict on the shards of a check",
		Long: `Reads what preflight check --shard K/N --json printed for each shard. It fails
if a shard fails, is missing or is of another tree than HEAD's, or if the shards
together leave out a check or a criterion.`,
		Example: `  preflight join shard-*.json
  preflight join shard-*.json --format junit`,
		Args: app.AtLeast(1),
		RunE: a.inRepo(func(_ context.Context, repo *git.Repo, args []string) error {
			tree, err := treeOf(repo, "--rev", rev, "run it in a checkout of what the shards judged, or name that")
			if err != nil {
				return err
			}
			return a.Show(render.ViewOf(shard.Join(tree, a.paths(args), skip)))
		}),
	}
	a.AddFormatFlag(cmd)
	cmd.Flags().StringVar(&rev, "rev", "HEAD", "the `REV` that the shards must have judged")
	cmd.Flags().StringSliceVar(&skip, "skip", nil,
		"let the shards have skipped the checks and criteria with these `IDS`")
	return cmd
}

func (a *program) timesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "times [REPORT...]",
		Short: "Print how long each criterion takes, to balance shards by",
		Long: `Prints the time of each criterion's latest pass in this clone, or in some reports
of check --json. Commit it as preflight-times.json: every shard reads that file
from the judged tree, so all of them come to the same split.`,
		Example: `  preflight times >preflight-times.json`,
		RunE: a.inRepo(func(_ context.Context, repo *git.Repo, args []string) error {
			return a.ShowAnswer(shard.Times(repo, a.paths(args)))
		}),
	}
}

func (a *program) paths(names []string) (paths []string) {
	for _, name := range names {
		paths = append(paths, a.Path(name))
	}
	return paths
}
