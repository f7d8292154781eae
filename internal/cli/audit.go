package cli

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/preflight/preflight/internal/audit"
	"github.com/preflight/preflight/internal/audit/state"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/words"
)

type auditFlags struct {
	check, commit, restart bool
	limit                  int
	decide, texts          []string
}

func (a *app) auditCommand() *cobra.Command {
	var flags auditFlags
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Put the specs' statements to their owner, and find contradictions",
		Long: `Splits the planning documents under docs/ into statements that could be false.
Those that the owner's recorded answers already make are approved. In a terminal
the rest are asked, riskiest first; elsewhere they are listed. Each verdict is
saved at once, beside the report in docs/decisions/.

Only --check exits 1 while something is open.`,
		Example: `  preflight audit --limit 20             decide the twenty riskiest
  preflight audit --json                 list every statement with its id
  preflight audit --decide S1.3=approve
  preflight audit --decide S1.4=modify --text "Uploads may be 20 MB."
  preflight audit --check                as a gate, in a hook or in CI
  preflight audit --check --format github`,
		Args: exactly(0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			err := a.audit(cmd, &flags)
			if err != nil && a.wantsJSON() {
				a.exit = exitError
				return render.AuditErrorJSON(a.stdout, engine.Explain(errors.Join(cmd.Context().Err(), err)))
			}
			return err
		},
	}
	set := cmd.Flags()
	set.BoolVar(&flags.check, "check", false, "write nothing, and exit 1 if anything is open")
	a.format.addTo(cmd, set, "format", "the report's `FORMAT`")
	set.IntVar(&flags.limit, "limit", 0, "ask or list only the `N` riskiest open statements")
	set.StringSliceVar(&flags.decide, "decide", nil, "record `ID=VERDICT`: approve, deny, modify or skip; may repeat")
	set.StringArrayVar(&flags.texts, "text", nil, "the new `TEXT` for modify, or feedback; one for each deny and modify, in order")
	set.BoolVar(&flags.restart, "restart", false, "forget every verdict first; the log, ADRs and edits stay")
	set.BoolVar(&flags.commit, "commit", false, "commit the audit's own changes, and nothing else")
	return cmd
}

// requests checks the flags, and reads the verdicts in them.
func (f *auditFlags) requests(cmd *cobra.Command) ([]audit.Request, error) {
	switch given := cmd.Flags().Changed; {
	case given("limit") && f.limit < 1:
		return nil, usageError(cmd, "--limit must be 1 or more")
	case f.check && (given("decide") || f.commit || f.restart):
		return nil, usageError(cmd, "--check writes nothing, so it cannot go with --decide, --restart or --commit")
	case given("decide") && len(f.decide) == 0:
		return nil, usageError(cmd, "--decide is empty")
	case given("text") && !given("decide"):
		return nil, usageError(cmd, "--text needs --decide")
	}
	var requests []audit.Request
	var edits, all []int
	seen := map[string]bool{}
	for i, decision := range f.decide {
		id, word, _ := strings.Cut(decision, "=")
		id = strings.ToUpper(strings.TrimSpace(id))
		verdict := parseVerdict(word)
		switch _, n := state.SplitID(id); {
		case n == 0 || word == "":
			return nil, usageError(cmd, "--decide takes an id and a verdict, as in S1.3=approve, not %q", decision)
		case verdict == state.Undecided:
			fault := usageError(cmd, "%q is no verdict", word)
			fault.Hint = words.Suggest(word, []string{"approve", "deny", "modify", "skip"})
			return nil, fault
		case seen[id]:
			return nil, usageError(cmd, "--decide names %s twice", id)
		case verdict.Edits():
			edits = append(edits, i)
		}
		requests, all, seen[id] = append(requests, audit.Request{ID: id, Verdict: verdict}), append(all, i), true
	}
	takers := edits
	if len(f.texts) == len(all) {
		takers = all
	}
	if len(f.texts) > 0 && len(f.texts) != len(takers) {
		return nil, usageError(cmd, "it is unclear which verdict each --text is for: give one for each deny and modify, or one for every verdict")
	}
	for i, text := range f.texts {
		requests[takers[i]].Text = text
	}
	return requests, nil
}

func parseVerdict(word string) state.Verdict {
	switch strings.ToLower(strings.TrimSpace(word)) {
	case "approve", "approved", "a":
		return state.Approved
	case "deny", "denied", "d":
		return state.Denied
	case "modify", "modified", "m":
		return state.Modified
	case "skip", "skipped", "s":
		return state.Skipped
	}
	return state.Undecided
}

const nextInAudit = "run preflight audit in a terminal, or preflight audit --decide ID=approve|deny|modify|skip"

func (a *app) audit(cmd *cobra.Command, flags *auditFlags) error {
	ctx := cmd.Context()
	requests, err := flags.requests(cmd)
	if err != nil {
		return err
	}
	if !flags.check && a.format.value != formatText && !a.wantsJSON() {
		return usageError(cmd, "--format %s needs --check", a.format.value)
	}
	view := &render.AuditView{Out: a.stdout, Style: a.style(a.stdout), Screen: render.ScreenOf(a.stdout, a.env.Get("TERM")), Gate: flags.check}
	if a.wantsJSON() {
		view.Out = io.Discard
	}
	if flags.check {
		return a.checkAudit(ctx, view, flags.limit)
	}
	if flags.commit { // before any verdict, rather than after an hour of them
		if err := a.open(ctx, (*git.Repo).NeedRoot); err != nil {
			return err
		}
	}
	session, err := audit.Open(ctx, a.dir, a.env, &render.AuditScribe{})
	if err != nil {
		return err
	}
	defer session.Close()
	events, err := session.Decide(flags.restart, requests...)
	switch result := session.Result(); {
	case err != nil:
	case len(requests) > 0:
		err = errors.Join(view.Recorded(result, events), view.Standing(result, session.Written()))
	case !a.wantsJSON() && isTerminal(a.stdin) && isTerminal(a.stdout):
		err = a.walk(ctx, session, *view, flags.limit)
	default:
		err = listAudit(view, result, session.Written(), flags.limit)
	}
	if err != nil || a.exit == exitInterrupted {
		return err
	}
	commit := ""
	if flags.commit {
		if commit, err = a.commitAudit(ctx, session); err != nil {
			return err
		}
	}
	if a.wantsJSON() {
		return render.AuditJSON(a.stdout, session.Result(), flags.limit, commit)
	}
	return nil
}

func listAudit(view *render.AuditView, result *audit.Result, written []string, limit int) error {
	return errors.Join(view.Overview(result), view.Queue(result, limit), view.Summary(result, written, nextInAudit))
}

func (a *app) checkAudit(ctx context.Context, view *render.AuditView, limit int) error {
	result, err := audit.Check(ctx, a.dir, a.env)
	if err != nil {
		return err
	}
	if !result.Pass() {
		a.exit = exitBlocked
	}
	switch {
	case a.wantsJSON():
		return render.AuditJSON(a.stdout, result, limit, "")
	case a.format.value == formatText:
		return listAudit(view, result, nil, limit)
	}
	// CI names files from the repository's root. Outside a repository there is only the project's.
	folder := ""
	_ = a.open(ctx, func(repo *git.Repo) error {
		if below, inside := fsutil.Within(repo.Root, result.Root); inside {
			folder = filepath.ToSlash(below)
		}
		return nil
	})
	return a.show(render.AuditReport(result, folder, limit), a.stdout)
}

func (a *app) commitAudit(ctx context.Context, session *audit.Session) (string, error) {
	var hookOutput io.Writer = a.stderr
	if a.wantsJSON() {
		hookOutput = nil
	}
	committed, err := session.Commit(ctx, a.env, hookOutput)
	switch {
	case err != nil:
	case committed.ID == "":
		a.say("Nothing to commit: the audit has no uncommitted change")
	default:
		a.say("Committed %s as %s", words.Count(len(committed.Files), "file"), git.Short(committed.ID))
	}
	return committed.ID, err
}
