package message

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/claims/criteria"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// gather runs each open claim on each message, and gives one result for each claim.
func gather(
	ctx context.Context, scope *engine.Scope, list []*engine.Claim, pending *Pending,
) ([]preflight.Result, error) {
	var messages []git.Message
	var whyNone string
	var err error
	if slices.ContainsFunc(list, (*engine.Claim).Open) {
		messages, whyNone, err = messagesOf(ctx, scope, pending)
	}
	if err != nil {
		return nil, err
	}
	var all []*engine.Claim
	// start holds, by its text, where a message's claims start. Commits with one message share them.
	start := map[string]int{}
	for _, m := range messages {
		if _, seen := start[m.Text]; !seen {
			start[m.Text] = len(all)
			all = append(all, claimsAbout(scope, list, m.Text)...)
		}
	}
	found, err := scope.Gather(ctx, all, scope.Options.Jobs)
	if err != nil {
		return nil, err
	}
	results := make([]preflight.Result, len(list))
	for i, claim := range list {
		if claim.Open() && len(messages) == 0 {
			claim.Decide(preflight.NotApplicable, whyNone)
		}
		switch {
		case !claim.Open():
			results[i] = claim.Result()
		case pending != nil:
			results[i] = found[i]
			results[i].Rerun = "" // committing again judges the next message
		default:
			resultOf := func(m git.Message) preflight.Result { return found[start[m.Text]+i] }
			results[i] = overCommits(scope, messages, resultOf)
		}
		if results[i].Status == preflight.Fail && !strings.Contains(claim.Command.Run, variable) {
			const hint = `the message is in the file "$` + variable + `", and not in $1 or .git`
			results[i].Hints = append(results[i].Hints, hint)
		}
	}
	return results, nil
}

// claimsAbout copies the claims for one message.
func claimsAbout(scope *engine.Scope, list []*engine.Claim, text string) []*engine.Claim {
	copies := criteria.ClaimsOf(scope.Target.Config.MessageCriteria)
	for i, claim := range copies {
		decided := list[i].Result()
		claim.Level = decided.Level
		claim.OfBase = scope.Target.Config.IsOfBase(claim.ID)
		claim.Decide(decided.Status, decided.Reason)
		about(claim, text)
	}
	return copies
}

// overCommits sums up a criterion's results: the first that is no pass, with a finding for each such commit.
func overCommits(
	scope *engine.Scope, messages []git.Message, resultOf func(git.Message) preflight.Result,
) preflight.Result {
	passes := func(m git.Message) bool { return resultOf(m).Status == preflight.Pass }
	bad := slices.DeleteFunc(slices.Clone(messages), passes)
	if len(bad) == 0 {
		ran := slices.IndexFunc(messages, func(m git.Message) bool { return !resultOf(m).Cached })
		result := resultOf(messages[max(ran, 0)])
		result.Reason = words.Count(len(messages), "message")
		result.Duration = 0
		for _, m := range messages {
			if one := resultOf(m); one.Cached == result.Cached {
				result.Duration += one.Duration
			}
		}
		return result
	}
	// One that ran has output to show.
	ran := slices.IndexFunc(bad, func(m git.Message) bool { return resultOf(m).EvidenceID != "" })
	result := resultOf(bad[max(ran, 0)])
	for _, m := range bad {
		first, _, _ := strings.Cut(m.Text, "\n")
		text := fmt.Sprintf("commit %s %q: %s", git.Short(m.Commit), words.Clip(first, 60), resultOf(m).Reason)
		if id := resultOf(m).EvidenceID; id != result.EvidenceID && id != "" {
			text += "; preflight show " + id
		}
		result.Findings = append(result.Findings, preflight.Finding{Message: text})
	}
	if result.Status == preflight.Fail {
		result.Hints = append(result.Hints, howToReword(scope, bad))
	}
	result.Rerun = cmp.Or(rerun(scope, claimid.Whole(result.ID)), result.Rerun)
	return result
}

// rerun names no pushed commit, since a rewording gives it another id. Where it is "", the report offers a replay.
func rerun(scope *engine.Scope, id string) string {
	target := scope.Target
	switch {
	case target.Stage == preflight.Manual:
		return scope.Rerun(id)
	case target.NoWorkspace != "" || target.Base == "":
		return ""
	}
	onCheckout := *scope
	onCheckout.Target = &subject.Target{}
	onCheckout.Options.Subject.Base = git.Short(target.Base)
	return onCheckout.Rerun(id)
}

func howToReword(scope *engine.Scope, bad []git.Message) string {
	head, _ := scope.Repo.Head()
	from := git.Short(bad[0].Commit) + "^"
	if first, _ := scope.Repo.Commit(bad[0].Commit); len(first.Parents) == 0 {
		from = "--root"
	}
	switch {
	case slices.ContainsFunc(bad, func(m git.Message) bool { return isTemporary(m.Text) }):
		return "fold the fixups in with git rebase -i --autosquash, and reword any other there"
	case len(bad) == 1 && bad[0].Commit == head.Commit:
		return "reword it with git commit --amend"
	}
	return "on that branch, reword with git rebase -i " + from
}
