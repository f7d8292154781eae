package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/preflight/preflight/internal/app"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/store"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

type logFlags struct {
	commit, criterion string
	failures          bool
	limit             int
}

// evidenceJSON is a record and the path of its log.
type evidenceJSON struct {
	*preflight.Evidence
	Log string `json:"log"`
}

func (a *program) logCommand() *cobra.Command {
	flags := logFlags{limit: 50}
	cmd := &cobra.Command{
		Use:   "log",
		Short: "List past runs, newest first",
		Example: `  preflight log --failures
  preflight log --commit HEAD
  preflight log --criterion todo --json`,
		Args: app.Exactly(0),
		RunE: a.inRepo(func(_ context.Context, repo *git.Repo, _ []string) error { return a.log(repo, flags) }),
	}
	cmd.Flags().StringVar(&flags.commit, "commit", "",
		"only runs on the tree of `REV`, its commit hook's too; also --rev")
	synonym(cmd, "rev", "commit")
	cmd.Flags().StringVar(&flags.criterion, "criterion", "", "only runs of the criterion or check with this `ID`")
	cmd.Flags().BoolVar(&flags.failures, "failures", false, "only runs that did not pass")
	cmd.Flags().VarP(app.Count(&flags.limit, 0), "limit", "n", "list at most `N`; 0 lists all")
	return cmd
}

func (a *program) log(repo *git.Repo, flags logFlags) (err error) {
	var tree string
	if flags.commit != "" {
		tree, err = treeOf(repo, "--commit", flags.commit, "git log lists the commits")
	}
	if err != nil {
		return err
	}
	evidence := store.For(repo)
	found, damaged := evidence.List(flags.limit, func(e *preflight.Evidence) bool {
		isNamed := strings.EqualFold(e.Check, flags.criterion) || strings.EqualFold(e.Title, flags.criterion)
		return (tree == "" || e.Tree == tree) && (!flags.failures || e.Status != preflight.Pass) &&
			(flags.criterion == "" || isNamed)
	})
	if a.WantsJSON() {
		runs := make([]evidenceJSON, len(found))
		for i, e := range found {
			runs[i] = evidenceJSON{e, evidence.LogPath(e.ID)}
		}
		return render.JSONLine(a.Stdout, struct {
			Schema  int            `json:"schema"`
			Runs    []evidenceJSON `json:"runs"`
			Damaged []string       `json:"damaged"`
		}{render.Schema, runs, append([]string{}, damaged...)})
	}
	if len(found) == 0 {
		a.Say("No such run is on record.")
	} else if err := render.Log(a.Stdout, found); err != nil {
		return err
	}
	if len(found) > 0 && len(found) == flags.limit {
		a.Say("These are the newest %d; --limit 0 lists all.", flags.limit)
	}
	if len(damaged) > 0 {
		a.Say("%s cannot be read: %s", words.Count(len(damaged), "record"), words.List(damaged))
	}
	return nil
}
