package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/app"
	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/subject"
)

// addCompletion gives a finished tree of commands the completion command, and values for its flags.
func (a *program) addCompletion(root *cobra.Command) {
	// cobra's scripts go to the output that is set when their commands are made.
	root.SetOut(a.Stdout)
	root.InitDefaultCompletionCmd()
	for _, cmd := range append(root.Commands(), root) {
		for flag, complete := range map[string]cobra.CompletionFunc{
			"only": a.completeIDs, "skip": a.completeIDs, "criterion": a.completeIDs,
			"base": a.completeRefs, "rev": a.completeRefs, "config-from": a.completeRefs,
			"commit": a.completeRefs, "since": a.completeRefs,
		} {
			if cmd.Flags().Lookup(flag) != nil {
				_ = cmd.RegisterFlagCompletionFunc(flag, complete)
			}
		}
		if cmd.Name() == "completion" {
			describeCompletion(cmd)
		}
	}
}

func describeCompletion(cmd *cobra.Command) {
	loaders := map[string]string{
		"bash":       "  source <(preflight completion bash)",
		"fish":       "  preflight completion fish | source",
		"powershell": "  preflight completion powershell | Out-String | Invoke-Expression",
		"zsh":        "  source <(preflight completion zsh)",
	}
	cmd.Short = "Print the completion script for a shell"
	cmd.Long = `Prints a script that completes commands, flags, ids and refs. Load it from your
shell's start-up file. In bash it needs bash-completion, and in zsh compinit.`
	// On its own, cobra answers an unknown shell with the help text and exit code 0.
	cmd.Args, cmd.RunE = unknownCommand, func(cmd *cobra.Command, _ []string) error {
		return app.UsageError(cmd, "name a shell: bash, fish, powershell or zsh")
	}
	var examples []string
	for _, shell := range cmd.Commands() {
		shell.Short = "Print the completion script for " + shell.Name()
		shell.Long = ""
		shell.Example = loaders[shell.Name()]
		examples = append(examples, shell.Example)
	}
	cmd.Example = strings.Join(examples, "\n")
}

// completeIDs completes the last id of a list, from the configuration in HEAD, as a check would read it.
func (a *program) completeIDs(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	before := typed[:strings.LastIndex(typed, ",")+1]
	var ids []string
	offer := func(id, title string) {
		switch {
		case !strings.HasPrefix(before+id, typed) || slices.Contains(strings.Split(before, ","), id):
		case before == "":
			ids = append(ids, cobra.CompletionWithDesc(id, render.Safe(title)))
		default: // cobra's bash script drops a word that has both a comma and a description
			ids = append(ids, before+id)
		}
	}
	// Outside a repository, or with a faulty configuration, the built-in checks are all that is offered.
	settings := config.Default()
	_ = a.Open(cmd.Context(), func(repo *git.Repo) error {
		committed, err := committedConfig(cmd.Context(), repo)
		if err == nil {
			settings = committed
		}
		return err
	})
	for _, check := range settings.BuiltIn() {
		offer(string(check), check.Title())
	}
	for _, criterion := range slices.Concat(settings.Criteria, settings.MessageCriteria) {
		if claimid.Whole(criterion.ID) == criterion.ID {
			offer(criterion.ID, criterion.Title)
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}

func committedConfig(ctx context.Context, repo *git.Repo) (*config.Config, error) {
	head, err := repo.Head()
	if err != nil || head.Commit == "" {
		return config.Default(), err
	}
	source, err := subject.ReadConfig(ctx, repo, head.Commit)
	return source.Config, err
}

func (a *program) completeRefs(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	var names []string
	_ = a.Open(cmd.Context(), func(repo *git.Repo) error {
		refs, err := repo.Refs()
		for _, folder := range []string{"refs/heads/", "refs/remotes/", "refs/tags/"} {
			for _, ref := range refs.Under(folder) {
				if name := strings.TrimPrefix(string(ref.Name), folder); strings.HasPrefix(name, typed) {
					names = append(names, name)
				}
			}
		}
		return err
	})
	return names, cobra.ShellCompDirectiveNoFileComp
}
