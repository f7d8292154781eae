package hooks

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/command"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/preflight"
)

// keptVariable names the kept hook that is running.
const keptVariable = "PREFLIGHT_KEPT_HOOK"

// hasKept reports whether an earlier hook lies beside an installed one.
func hasKept(hookFile string, name Name) bool {
	return hookFile != "" && fsutil.Exists(keptPath(filepath.Dir(hookFile), name))
}

// runKept runs the hook that ours took the place of, with git's own arguments,
// input and environment. It returns the exit code, which is 0 if there is no such hook.
func runKept(ctx context.Context, repo *git.Repo, hookFile string, call Call, stdout, stderr io.Writer) (int, error) {
	dir, err := filepath.Abs(filepath.Dir(hookFile))
	if err != nil {
		return 0, err
	}
	dir = fsutil.Real(dir)
	kept := keptPath(dir, call.Name)
	// A tool that moved our hook aside, and was kept in its turn, calls us back under another name.
	renamed := strings.TrimSuffix(filepath.Base(hookFile), legacySuffix) != string(call.Name)
	calledBack := renamed && repo.Env.Get(keptVariable) == kept
	if !hasKept(hookFile, call.Name) || calledBack {
		return 0, nil
	}
	file := kept
	switch {
	case !inWorkingTree(repo, dir):
		folder, err := newMirror(dir)
		if err != nil {
			return 0, fmt.Errorf("run the earlier %s hook: %w", call.Name, err)
		}
		defer folder.remove()
		file = filepath.Join(folder.dir, string(call.Name))
	case Runnable(kept) && needsOwnName(kept):
		line := fmt.Sprintf(`preflight hook %s "$@" || exit`, call.Name)
		return 0, &preflight.Error{
			Message: kept + " may depend on its own name, which preflight has changed",
			Hint:    "run preflight uninstall, and call preflight from that hook: " + line,
		}
	}
	if !Runnable(file) {
		return 0, nil
	}
	// Through the shell, which runs a script that has no #! line, as git does.
	spec := command.Spec{Script: `exec "$@"`, AsFile: true, Env: repo.Env.With(keptVariable, kept), Stdin: call.Stdin}
	args := append([]string{string(call.Name), filepath.ToSlash(file)}, call.Args...)
	exit, err := command.Attach(ctx, spec, args, stdout, stderr)
	return exit.Code, err
}

// needsOwnName reports whether a hook may choose what to do by its own name, as
// one program that serves many hooks does, or is a link to another hook.
// Renamed, it would silently do nothing.
func needsOwnName(file string) bool {
	if target, err := os.Readlink(file); err == nil && slices.Contains(AllNames(), Name(filepath.Clean(target))) {
		return true
	}
	folderOnly := regexp.MustCompile(`dirname (-- )?"?\$\{?(0|BASH_SOURCE(\[0\])?)\}?"?|\$\{0%/\*\}`)
	const ownName = `\$\{?0|BASH_SOURCE|argv\[0\]|process\.argv|__FILE__|__file__|__filename|PROGRAM_NAME`
	const sourcesAnother = `(^|[;&|])\s*(\.|source)\s`
	byName := regexp.MustCompile(`(?m)` + ownName + `|` + sourcesAnother)
	start := startOf(file)
	return bytes.IndexByte(start, 0) >= 0 || byName.Match(folderOnly.ReplaceAll(start, nil))
}
