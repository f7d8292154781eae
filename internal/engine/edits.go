package engine

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/command"
	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/secret"
	"github.com/preflight/preflight/internal/snapshot"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// untrackedBefore lists what is untracked before a claim with Edits runs, since it answers for any more.
func (b *sandbox) untrackedBefore(claim *Claim) ([]string, error) {
	if !claim.Edits {
		return nil, nil
	}
	return b.slot.Untracked()
}

// errUntouched says that a command has left nothing to undo, which saves a second look at every file.
var errUntouched = errors.New("no file was written")

// keepEdits writes the tree that a command has made. Only edits of tracked files are
// kept: half of a rename would lose a file, and a new one may be a tool's litter.
func (b *sandbox) keepEdits(ctx context.Context, untrackedBefore []string) (tree, refusal string, err error) {
	untracked, err := b.slot.Untracked()
	if err != nil {
		return "", "", err
	}
	untracked = slices.DeleteFunc(untracked, func(name string) bool {
		return slices.Contains(untrackedBefore, name) || slices.Contains(toolCaches, path.Base(name))
	})
	made, err := b.slot.NotIgnored(ctx, untracked)
	if err != nil || len(made) > 0 {
		return "", "it made files that are neither tracked nor ignored: " + words.List(made), err
	}
	tree, touched, err := b.slot.EditedTree(ctx)
	if err == nil && !touched {
		return "", "", errUntouched
	}
	if notEdit, ok := errors.AsType[*snapshot.NotEditError](err); ok {
		return "", notEdit.Error(), nil
	}
	return tree, "", err
}

// undoEdits puts back the tracked files, and fails an attempt that changed any. It returns the text of its log.
func (b *sandbox) undoEdits(
	ctx context.Context, a *attempt, refusal string, output []byte, masker *secret.Masker,
) ([]byte, error) {
	diff := &proc.Capture{Half: keptDiff}
	modified, err := b.slot.Restore(ctx, diff)
	if refusal == "" && len(modified) == 0 && a.edited == "" {
		return output, err
	}
	masked := command.Masked(diff, masker)
	var reason string
	switch {
	case refusal != "":
		reason = refusal
		const hint = "a fix may only edit tracked files; run its command yourself and stage or ignore what it makes"
		a.judgment.Hints = []string{hint}
	case a.edited != "":
		reason = "it changes " + words.List(modified)
		a.diff = masked
	default:
		reason = "it changed tracked files: " + words.List(modified)
		const hint = "your files are untouched; make the change yourself and stage it, " +
			"or use a command that only checks"
		a.judgment.Hints = []string{hint}
	}
	// Its tests were not run on the judged tree.
	a.evidence.Tests, a.evidence.Vacuous = nil, ""
	a.disturbed = len(modified) > 0 && a.edited == ""
	a.judgment.Status = preflight.Fail
	a.judgment.Reason = strings.TrimPrefix(a.judgment.Reason+", and "+reason, ", and ")
	if len(modified) == 0 {
		return output, err
	}
	return fmt.Append(output, diffHeading, string(masked)), err
}

const diffHeading = "\n[preflight: the command changed tracked files]\n"

// excerptOf is the telling part of a log. That of a fix ends with the start of its diff, with no gaps.
func excerptOf(log, diff []byte) []string {
	if len(diff) == 0 {
		return excerpt(log)
	}
	const diffLines = 60
	shown := excerpt(log[:len(log)-len(diff)-len(diffHeading)])
	lines := slices.DeleteFunc(strings.Split(strings.TrimSuffix(string(diff), "\n"), "\n"), func(line string) bool {
		return strings.HasPrefix(line, "index ")
	})
	for _, line := range lines[:min(len(lines), diffLines)] {
		shown = append(shown, words.Clip(line, excerptWidth))
	}
	if len(lines) > diffLines {
		shown = append(shown, "...")
	}
	return shown
}
