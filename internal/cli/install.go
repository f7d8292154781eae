package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/preflight/preflight/internal/agents"
	"github.com/preflight/preflight/internal/app"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/hooks"
	"github.com/preflight/preflight/internal/render"
)

// withHooks runs a command on the settings of the agents that --agent names, or else on git's hooks folder.
func (a *program) withHooks(
	onAgents func(*git.Repo, []*agents.Agent) (render.View, error),
	onFolder func(context.Context, *git.Repo, *hooks.Folder) (render.View, error),
) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		return a.Open(cmd.Context(), func(repo *git.Repo) error {
			if cmd.Flags().Changed(agentFlag) {
				chosen, err := chosenAgents(cmd)
				if err != nil {
					return err
				}
				return a.ShowOrFail(onAgents(repo, chosen))
			}
			folder, err := hooks.OpenFolder(cmd.Context(), repo)
			if err != nil {
				return err
			}
			err = a.ShowOrFail(onFolder(cmd.Context(), repo, folder))
			for _, saved := range folder.Saved {
				if saved.StillRuns {
					a.Warn("the lines that had been added to a hook stay as that hook; its copy is " + saved.File)
				} else {
					a.Warn("a hook had been edited, and those edits no longer run; its copy is " + saved.File)
				}
			}
			return err
		})
	}
}

func (a *program) installCommand() *cobra.Command {
	var force, replace, ahead bool
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Install the commit, merge and push hooks",
		Long: `Writes the pre-commit, pre-merge-commit and pre-push hooks, and any other that
preflight.toml needs. A hook that is already there is kept, and runs too. Where
husky, lefthook, pre-commit or prek owns the hooks, it prints the lines to add
there instead, and exits 1; --replace takes the hooks over.

With --ahead, git add starts the criteria in the background, and a commit starts
those of the push. That stays on until uninstall --ahead.

With --agent it adds the stop hook to that coding agent's project settings
instead, and keeps every other byte of that file. Repeat it for several agents.`,
		Example: `  preflight install
  preflight install --ahead
  preflight install --replace
  preflight install --agent claude --agent codex`,
		Args: func(cmd *cobra.Command, args []string) error {
			if force && replace {
				return app.UsageError(cmd, "choose one of --force and --replace")
			}
			if (force || replace) && cmd.Flags().Changed(agentFlag) {
				return app.UsageError(cmd, "--force and --replace are for git's hooks, not for --agent")
			}
			return aheadOrAgent(cmd, args)
		},
	}
	install := func(ctx context.Context, _ *git.Repo, folder *hooks.Folder) (render.View, error) {
		if cmd.Flags().Changed(aheadFlag) {
			if err := folder.SetAhead(ahead); err != nil {
				return render.View{}, err
			}
		}
		if replace {
			return folder.Replace(ctx)
		}
		return folder.Install(force)
	}
	cmd.RunE = a.withHooks(agents.Install, install)
	cmd.Flags().BoolVar(&ahead, aheadFlag, false, "start the criteria in the background when something is staged")
	cmd.Flags().BoolVar(&force, "force", false, "install beside the hooks of pre-commit or prek, which then run both")
	cmd.Flags().BoolVar(&replace, "replace", false,
		"take the hooks over from another runner; uninstall gives them back")
	addAgentFlag(cmd, "install the stop hook of each coding agent `NAME`")
	return cmd
}

const aheadFlag = "ahead"

func aheadOrAgent(cmd *cobra.Command, args []string) error {
	if cmd.Flags().Changed(aheadFlag) && cmd.Flags().Changed(agentFlag) {
		return app.UsageError(cmd, "--ahead is for git's hooks, not for --agent")
	}
	return app.Exactly(0)(cmd, args)
}

func (a *program) uninstallCommand() *cobra.Command {
	var onlyAhead bool
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Remove the hooks, and put back those that were there before",
		Long: `Removes preflight's hooks, from git and from coding agents' project settings,
and gives back what install --replace took over. The evidence stays;
preflight prune --all removes it.`,
		Example: "  preflight uninstall\n  preflight uninstall --ahead\n  preflight uninstall --agent claude",
		Args:    aheadOrAgent,
	}
	uninstall := func(ctx context.Context, repo *git.Repo, folder *hooks.Folder) (render.View, error) {
		if onlyAhead {
			return folder.UninstallAhead(ctx)
		}
		files, faults := agents.UninstallAll(repo)
		for _, fault := range faults {
			a.Warn(fault.Error())
		}
		folder.AgentSettings = files
		return folder.Uninstall(ctx)
	}
	cmd.RunE = a.withHooks(agents.Uninstall, uninstall)
	cmd.Flags().BoolVar(&onlyAhead, aheadFlag, false, "remove only what install --ahead has added")
	addAgentFlag(cmd, "remove only the hooks of each coding agent `NAME`")
	return cmd
}
