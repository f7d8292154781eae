package hooks

import (
	"bytes"
	"context"
	"io"
	"os"
	"strings"

	"github.com/preflight/preflight/internal/command"
	"github.com/preflight/preflight/internal/git"
)

// Tools such as beads append their lines to a hook that they find. Our script ends in exec, so it is
// we who run them, as we do a kept hook: before a commit is judged, since they may stage more,
// and in a shell of their own, so that neither their exit nor their reading git's input can skip us.

// splitScript cuts a hook of ours after its checksum. One that has lost that line has nothing appended.
func splitScript(text []byte) (ours, appended []byte) {
	_, rest, _ := bytes.Cut(text, []byte(checksumPrefix))
	_, appended, _ = bytes.Cut(rest, []byte("\n"))
	return text[:len(text)-len(appended)], appended
}

// appendedTo returns the lines that follow our script in a file, or nil if they are blank or it is another's.
func appendedTo(file string, name Name) []byte {
	text, _ := os.ReadFile(file)
	if _, appended := splitScript(text); isScript(text, name) && len(bytes.TrimSpace(appended)) > 0 {
		return appended
	}
	return nil
}

// runAppended runs lines as the end of hookFile, with git's own arguments, input and environment.
func runAppended(
	ctx context.Context, repo *git.Repo, lines []byte, hookFile string, call Call, stdout, stderr io.Writer,
) (code int, err error) {
	script := strings.ReplaceAll(string(lines), "\r\n", "\n")
	spec := command.Spec{Script: script, AsFile: true, Env: repo.Env, Stdin: call.Stdin}
	exit, err := command.Attach(ctx, spec, append([]string{hookFile}, call.Args...), stdout, stderr)
	return exit.Code, err
}
