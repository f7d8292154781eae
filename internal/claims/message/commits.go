package message

import (
	"context"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
)

func hasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// isTemporary reports whether git rebase --autosquash would fold the commit into another.
func isTemporary(text string) bool { return hasPrefix(text, "fixup! ", "squash! ", "amend! ") }

// isStock reports whether a merge's message starts as git and the forges start it.
// commitlint lets those pass too, and judges a merge's message if a person has written it.
func isStock(text string) bool {
	return hasPrefix(text, "Merge ", "Merged ", "Automatic merge", "Auto-merged ")
}

// messagesOf lists the messages to judge, oldest first, or else says why there is none.
func messagesOf(
	ctx context.Context, scope *engine.Scope, pending *Pending,
) (list []git.Message, whyNone string, err error) {
	switch {
	case pending == nil:
		list, err = committedMessages(ctx, scope)
		return list, "there is no new commit, stock merges aside", err
	case pending.Abandoned:
		return nil, "the message is empty, so git makes no commit", nil
	case isTemporary(pending.Text):
		return nil, "the message of a fixup is judged at the push", nil
	case pending.IsMerge && isStock(pending.Text):
		return nil, "it is the stock message of a merge", nil
	}
	return []git.Message{{Text: pending.Text}}, "", nil
}

func committedMessages(ctx context.Context, scope *engine.Scope) ([]git.Message, error) {
	target := scope.Target
	if target.BaseErr != nil || len(target.Tips()) == 0 {
		return nil, target.BaseErr
	}
	list, err := scope.Repo.Messages(ctx, target.Tips(), target.Known)
	return slices.DeleteFunc(list, func(m git.Message) bool {
		if !isStock(m.Text) {
			return false
		}
		// The message of a commit that cannot be read is judged.
		commit, _ := scope.Repo.Commit(m.Commit)
		return len(commit.Parents) > 1
	}), err
}
