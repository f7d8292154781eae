package cli

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/preflight/preflight/internal/app"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/snapshot"
	"github.com/preflight/preflight/internal/store"
	"github.com/preflight/preflight/internal/words"
)

// prunedJSON counts one kind of thing that prune looked at.
type prunedJSON struct {
	Removed int   `json:"removed"`
	Kept    int   `json:"kept"`
	Freed   int64 `json:"freed_bytes"`
	Size    int64 `json:"kept_bytes"`
}

func (a *program) pruneCommand() *cobra.Command {
	var all, snapshots bool
	var age time.Duration
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Remove old evidence and snapshots",
		Long: `Brings this repository's evidence within 30 days and 512 MiB, and all snapshots
within 30 days unused and 20 GiB, as any run does once a day. It also removes
the snapshots of repositories that are gone. A snapshot in use is never removed.`,
		Example: `  preflight prune
  preflight prune --older-than 7d
  preflight prune --snapshots`,
		Args: app.Exactly(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			// The snapshots of a repository that is gone can be pruned from anywhere.
			var found *git.Repo
			err := a.Open(cmd.Context(), func(repo *git.Repo) error {
				found = repo
				return nil
			})
			if err != nil && (all || snapshots || !errors.Is(err, git.ErrNoRepository)) {
				return err
			}
			return a.prune(found, time.Now().Add(-age), all, all || snapshots)
		},
	}
	cmd.Flags().Var(app.Duration(&age, "30d", 0), "older-than", "remove what is older than `TIME`")
	cmd.Flags().BoolVar(&snapshots, "snapshots", false, "remove this repository's snapshots, so that set-ups run anew")
	cmd.Flags().BoolVar(&all, "all", false, "remove this repository's snapshots and all its evidence")
	return cmd
}

func (a *program) prune(repo *git.Repo, before time.Time, allEvidence, ownSnapshots bool) error {
	limits := snapshot.Pruning{Before: before, Size: snapshot.MaxSize}
	if ownSnapshots {
		limits.Repository = repo.CommonDir
	}
	if allEvidence {
		before = time.Now().Add(time.Hour)
	}
	var evidence store.Pruned
	var evidenceErr error
	if repo != nil {
		evidence, evidenceErr = store.For(repo).Prune(before, store.MaxSize)
	}
	snapshots, snapshotErr := snapshot.Prune(a.Env, limits)
	if err := errors.Join(evidenceErr, snapshotErr); err != nil {
		return err
	}
	if a.WantsJSON() {
		return render.JSONLine(a.Stdout, struct {
			Schema    int        `json:"schema"`
			Evidence  prunedJSON `json:"evidence"`
			Snapshots prunedJSON `json:"snapshots"`
		}{render.Schema, prunedJSON(evidence), prunedJSON(snapshots)})
	}
	tell := func(what string, p prunedJSON) {
		a.Say("%s: removed %d (%s), kept %d (%s)", what, p.Removed, words.Size(p.Freed), p.Kept, words.Size(p.Size))
	}
	if repo != nil {
		tell("Evidence", prunedJSON(evidence))
	}
	tell("Snapshots", prunedJSON(snapshots))
	return nil
}
