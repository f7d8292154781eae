package git

import (
	"context"
	"errors"
	"strings"
)

// AttestationsRef holds the notes with signed passes.
const AttestationsRef RefName = "refs/notes/preflight"

// Note returns the note on an object in a commit of notes. Its ID is empty if there is none.
// git spreads notes over folders as they grow, so the cost does not depend on their number.
func (r *Repo) Note(notes, object string, limit int64) (Object, error) {
	for folder, rest := notes, object; folder != "" && len(rest) > 2; rest = rest[2:] {
		children, err := r.Children(folder)
		if err != nil {
			return Object{}, err
		}
		if note := children[rest]; note.IsFile() {
			return r.Read(note.ID, limit)
		}
		if !children[rest[:2]].IsDir() {
			break
		}
		folder = children[rest[:2]].ID
	}
	return Object{}, nil
}

func (r *Repo) notes(ctx context.Context, ref RefName, input string, args ...string) error {
	return r.git.withoutHooks().withInput(input).run(ctx, append([]string{"notes", "--ref", string(ref)}, args...)...)
}

// SetNote replaces the notes on some objects by one text. The objects need not exist.
func (r *Repo) SetNote(ctx context.Context, ref RefName, text, object string, others ...string) error {
	if err := r.notes(ctx, ref, text, "add", "--force", "--file=-", object); err != nil || len(others) == 0 {
		return err
	}
	var copies strings.Builder
	for _, other := range others {
		copies.WriteString(object + " " + other + "\n")
	}
	return r.notes(ctx, ref, copies.String(), "copy", "--force", "--stdin")
}

// MergeNotes merges other notes into a ref. A note that both sides have changed gets the lines of both.
func (r *Repo) MergeNotes(ctx context.Context, ref RefName, commit string) error {
	return r.notes(ctx, ref, "", "merge", "--quiet", "--strategy=cat_sort_uniq", commit)
}

// FetchRef copies a remote's ref into one of ours, and returns its tip. That is "" if the remote has no such ref.
func (r *Repo) FetchRef(ctx context.Context, remote string, theirs, ours RefName) (string, error) {
	err := r.git.fetch(ctx, "--refmap=", "--", remote, "+"+string(theirs)+":"+string(ours))
	if failure, ok := errors.AsType[*Error](err); ok && strings.Contains(failure.Stderr, "couldn't find remote ref") {
		return "", nil
	} else if err != nil {
		return "", err
	}
	return r.Tip(ctx, ours)
}

// PushRef sends one ref and nothing else, and runs no hook here.
func (r *Repo) PushRef(ctx context.Context, remote string, ref RefName) error {
	args := strings.Fields("push --quiet --no-verify --no-follow-tags --recurse-submodules=no --")
	return r.git.withoutHooks().run(ctx, append(args, remote, string(ref)+":"+string(ref))...)
}

// PushURL returns where a push to a remote goes, if that may not be where a fetch comes from.
func (r *Repo) PushURL(ctx context.Context, remote string) string {
	fetched, _ := r.git.line(ctx, "remote", "get-url", "--", remote)
	pushed, _ := r.git.line(ctx, "remote", "get-url", "--push", "--", remote)
	if pushed == fetched {
		return remote
	}
	return pushed
}
