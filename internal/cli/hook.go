package cli

import (
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/preflight/preflight/internal/agents"
	"github.com/preflight/preflight/internal/app"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/hooks"
)

func (a *program) hookCommand() *cobra.Command {
	var options engine.Options
	var hookFile string
	var timeout time.Duration
	names := []string{string(agents.Stop), string(agents.Prompt), string(hooks.PreReceive)}
	for _, name := range hooks.AllNames() {
		names = append(names, string(name))
	}
	cmd := &cobra.Command{
		Use:   "hook NAME [ARGS]",
		Short: "Run as one of git's hooks, or as a coding agent's",
		Long: `This is what the installed hooks call. Call it yourself from another hook
manager, passing on git's arguments and standard input. pre-commit,
pre-merge-commit and pre-push judge a tree, and commit-msg the message. Each
other hook runs its commands from [hooks]. As a manager's prepare-commit-msg
hook, it also judges what was staged after pre-commit passed.

pre-receive is for a git server. It refuses a push whose shared criteria lack a
member's signed pass, and runs none of them. Its arguments are globs of the
branches to guard; with none, it guards all. A glob that matches no branch is
named in the report.

stop and prompt are a coding agent's hooks, and take its JSON on standard input.
prompt notes where a turn starts. stop judges the working tree, and refuses the
agent's stop, in JSON and with exit code 0, if that does not pass.`,
		Example: `  preflight hook pre-commit
  preflight hook commit-msg "$1"
  preflight hook pre-push "$@"
  preflight hook pre-receive main "release/*"
  preflight hook stop --agent claude`,
		ValidArgs: names,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && !slices.Contains(names, args[0]) {
				return unknown("hook", args[0], names)
			}
			return app.AtLeast(1)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if hook := agents.Hook(args[0]); slices.Contains(agents.Hooks(), hook) {
				return a.serveAgent(cmd, args, agents.Request{Hook: hook, Options: options, Timeout: timeout})
			}
			if cmd.Flags().Changed(agentFlag) || cmd.Flags().Changed("timeout") {
				return app.UsageError(cmd, "--agent and --timeout are for the hooks stop and prompt")
			}
			if hooks.Name(args[0]) == hooks.PreReceive {
				a.WarnIgnored(cmd, "in pre-receive, which takes the base branch's rules", "config-from")
				return hooks.Receive(cmd.Context(), a.App, options, args[1:])
			}
			return hooks.Serve(cmd.Context(), a.App, options, hooks.Name(args[0]), args[1:], hookFile)
		},
	}
	a.AddCheckFlags(cmd, &options)
	cmd.Flags().StringVar(&hookFile, "hook-file", "", "the installed hook, beside which an earlier one may be kept")
	_ = cmd.Flags().MarkHidden("hook-file")
	addAgentFlag(cmd, "answer the coding agent `NAME`")
	cmd.Flags().Var(app.Timeout(&timeout, "", time.Second), "timeout",
		"the `TIME` that the agent waits for stop (default: from its project settings)")
	return cmd
}

func (a *program) serveAgent(cmd *cobra.Command, args []string, request agents.Request) error {
	if err := app.Exactly(1)(cmd, args); err != nil {
		return err
	}
	for _, flag := range []string{"base", "config-from", "fetch", "each-commit", "format"} {
		if cmd.Flags().Changed(flag) {
			return app.UsageError(cmd, "--%s does not apply to a coding agent's hook", flag)
		}
	}
	if !cmd.Flags().Changed(agentFlag) {
		return app.UsageError(cmd, "this hook needs --agent, with one of %s", strings.Join(agents.Names(), ", "))
	}
	chosen, err := chosenAgents(cmd)
	if err != nil {
		return err
	}
	if len(chosen) > 1 {
		return app.UsageError(cmd, "this hook answers one agent, so give --agent once")
	}
	request.Agent = chosen[0]
	return agents.Serve(cmd.Context(), a.App, request)
}

const agentFlag = "agent"

func addAgentFlag(cmd *cobra.Command, usage string) {
	cmd.Flags().StringArray(agentFlag, nil, usage+": "+strings.Join(agents.Names(), ", "))
	_ = cmd.RegisterFlagCompletionFunc(agentFlag,
		cobra.FixedCompletions(agents.Names(), cobra.ShellCompDirectiveNoFileComp))
}

// chosenAgents lists each agent that --agent names, once.
func chosenAgents(cmd *cobra.Command) ([]*agents.Agent, error) {
	var chosen []*agents.Agent
	for _, name := range cmd.Flag(agentFlag).Value.(pflag.SliceValue).GetSlice() {
		agent, err := agents.Named(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(chosen, agent) {
			chosen = append(chosen, agent)
		}
	}
	return chosen, nil
}
