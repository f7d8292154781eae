package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/preflight/preflight/internal/app"
	"github.com/preflight/preflight/internal/audit"
	"github.com/preflight/preflight/internal/audit/console"
	auditview "github.com/preflight/preflight/internal/audit/view"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/render"
)

type auditFlags struct {
	check, findings bool
	decide, texts   []string
	options         console.Options
}

func (a *program) auditCommand() *cobra.Command {
	var flags auditFlags
	cmd := &cobra.Command{
		Use:   "audit [DIR]",
		Short: "Find what is wrong in a set of specs, and put its statements to their owner",
		Long: `Checks the Markdown under DIR against itself, and shows what is wrong, worst first.
Without DIR it reads the documents that [audit] names, by default in docs/.

Where the owner's answers are recorded, it also splits the documents into
statements, approves those that repeat an answer, and asks the rest. In a terminal
it takes verdicts; elsewhere it lists. Each verdict is saved at once, in
docs/decisions/.

Only --check exits 1 while something is open.`,
		Example: `  preflight audit specs                  what is wrong under specs/
  preflight audit specs --decide F-3fa9c1=dismiss
  preflight audit specs --check --since origin/main
  preflight audit --limit 20             decide the twenty riskiest
  preflight audit --json                 list every statement with its id
  preflight audit --decide S1.3=approve
  preflight audit --decide S1.4=modify --text "Uploads may be 20 MB."
  preflight audit --check                as a gate, in a hook or in CI
  preflight audit --check --format github`,
		Args: func(cmd *cobra.Command, args []string) error { return app.Exactly(min(len(args), 1))(cmd, args) },
		RunE: func(cmd *cobra.Command, args []string) error {
			view, err := a.audit(cmd, &flags, args)
			switch {
			case errors.Is(err, console.ErrInterrupted):
				a.Interrupt()
				return nil
			case err != nil && a.WantsJSON():
				view = auditview.ErrorJSON(engine.Explain(errors.Join(cmd.Context().Err(), err)))
			case err != nil:
				return err
			}
			return a.Show(view)
		},
	}
	set := cmd.Flags()
	set.BoolVar(&flags.check, "check", false, "write nothing, and exit 1 if anything is open")
	set.BoolVar(&flags.findings, "findings", false, "leave the statements out; the default without an answers file")
	set.StringVar(&flags.options.Since, "since", "", "leave out what was already there at `REV`")
	a.AddFormatFlag(cmd)
	set.VarP(app.Count(&flags.options.Limit, 1), "limit", "n", "ask or list only the `N` riskiest open statements")
	set.StringSliceVar(&flags.decide, "decide", nil,
		"record `ID=VERDICT`: fix, fix:2, dismiss, later; approve, approve-section, deny, modify, skip")
	set.StringArrayVar(&flags.texts, "text", nil, "new `TEXT`, or feedback; one for each fix, deny and modify")
	set.BoolVar(&flags.options.Restart, "restart", false, "forget every verdict first; the log, ADRs and edits stay")
	set.BoolVar(&flags.options.Commit, "commit", false, "commit the audit's own changes, and nothing else")
	return cmd
}

func (f *auditFlags) validate(cmd *cobra.Command) error {
	switch given := cmd.Flags().Changed; {
	case f.check && (given("decide") || f.options.Commit || f.options.Restart):
		return app.UsageError(cmd, "--check writes nothing, so it cannot go with --decide, --restart or --commit")
	case cmd.Flags().NArg() > 0 && cmd.Flags().Arg(0) == "":
		return app.UsageError(cmd, "DIR is empty")
	case given("text") && !given("decide"):
		return app.UsageError(cmd, "--text needs --decide")
	}
	return nil
}

func (a *program) audit(cmd *cobra.Command, flags *auditFlags, args []string) (render.View, error) {
	if err := flags.validate(cmd); err != nil {
		return render.View{}, err
	}
	requests, err := audit.ParseRequests(flags.decide, flags.texts, app.UsageError(cmd, "").Hint)
	if err != nil {
		return render.View{}, err
	}
	options := flags.options
	options.Dir, options.Env, options.Format = a.Dir, a.Env, a.Format()
	options.Stdin, options.Stdout, options.Stderr = a.Stdin, a.Stdout, a.Stderr
	options.Style = a.Style(a.Stdout)
	if len(args) > 0 {
		options.Folder = a.Path(args[0])
	}
	if cmd.Flags().Changed("findings") {
		options.Findings = &flags.findings
	}
	switch {
	case flags.check:
		return console.Check(cmd.Context(), options)
	case a.NeedsReport():
		return render.View{}, app.UsageError(cmd, "--format %s needs --check", a.Format())
	}
	return console.Run(cmd.Context(), options, requests)
}
