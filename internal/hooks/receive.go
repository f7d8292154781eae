package hooks

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/app"
	"github.com/preflight/preflight/internal/check"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/preflight"
)

// PreReceive is the hook of a server. It is installed by hand, and runs no command of the repository's.
const PreReceive Name = "pre-receive"

// Receive answers git's pre-receive hook. It guards the branches that some globs name, or with none all of them.
func Receive(ctx context.Context, a *app.App, options engine.Options, branches []string) error {
	for i, glob := range branches {
		branches[i] = strings.TrimPrefix(glob, "refs/heads/")
		if glob == "" || !doublestar.ValidatePattern(glob) {
			const hint = `write main, or "release/*"`
			return &preflight.Error{Message: fmt.Sprintf("%q is no glob of branches", glob), Hint: hint}
		}
	}
	updates, err := readReceived(a.Stdin)
	if err != nil {
		return err
	}
	return a.Open(ctx, func(repo *git.Repo) error {
		report := check.Receive(ctx, repo, options, updates, config.Globs(branches))
		if report == nil {
			return nil
		}
		return a.Show(render.ViewOf(report))
	})
}

// readReceived reads lines of "old-id new-id ref". git sends at least one, so none means that its input was withheld.
func readReceived(stdin io.Reader) (updates []subject.Update, err error) {
	const hint = "pass on git's standard input unchanged"
	var input []byte
	if !isDevice(stdin) {
		input, err = io.ReadAll(stdin)
	}
	for line := range strings.Lines(string(input)) {
		fields := strings.Split(strings.TrimRight(line, "\r\n"), " ")
		if len(fields) != 3 || !isObjectID(fields[0]) || !isObjectID(fields[1]) {
			message := fmt.Sprintf("the pre-receive hook cannot read the line %.100q", strings.TrimSpace(line))
			return nil, &preflight.Error{Message: message, Hint: hint}
		}
		update := subject.Update{Old: unlessZero(fields[0]), New: unlessZero(fields[1]), Remote: git.RefName(fields[2])}
		updates = append(updates, update)
	}
	if err == nil && len(updates) == 0 {
		err = &preflight.Error{Message: "the pre-receive hook was told of no ref", Hint: hint}
	}
	return updates, err
}
