package git

import (
	"context"
	"slices"
	"strings"
)

// CommentPrefix returns what starts a comment in a commit message. git is asked,
// since only some versions know core.commentString. For auto it is #.
func (r *Repo) CommentPrefix(ctx context.Context) (string, error) {
	line, err := r.git.withInput("x").line(ctx, "stripspace", "--comment-lines")
	return strings.TrimSuffix(line, " x"), err
}

// StripSpace tidies a commit message as git commit does. It drops the lines that start with comment, if one is given.
func (r *Repo) StripSpace(ctx context.Context, text, comment string) (string, error) {
	if comment == "" {
		return r.git.withInput(text).output(ctx, "stripspace")
	}
	return r.git.withInput(text).withConfig("core.commentChar="+comment).output(ctx, "stripspace", "--strip-comments")
}

// Message is the whole message of a commit.
type Message struct{ Commit, Text string }

// Messages lists the messages of the commits that the tips have and the excluded commits do not, parents first.
func (r *Repo) Messages(ctx context.Context, tips, excluded []string) ([]Message, error) {
	out, err := r.git.withRevisions(tips, excluded).output(ctx,
		"rev-list", "--topo-order", "--reverse", "--encoding=UTF-8", "--format=%x00%H%x00%B%x00", "--stdin", "--")
	if err != nil {
		return nil, err
	}
	var messages []Message
	for fields := range slices.Chunk(strings.Split(out, "\x00")[1:], 3) {
		if len(fields) != 3 {
			return nil, malformed("rev-list", out)
		}
		messages = append(messages, Message{fields[0], fields[1]})
	}
	return messages, nil
}
