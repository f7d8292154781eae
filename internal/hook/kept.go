package hook

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/proc"
)

// RunKept runs the hook that ours took the place of, with git's own arguments,
// input and environment. It returns the exit code, which is 0 if there is no such hook.
func RunKept(ctx context.Context, repo *git.Repo, hookFile string, call Call, stdout, stderr io.Writer) (int, error) {
	kept := hookFile + keptSuffix
	if hookFile == "" || !Runnable(kept) {
		return 0, nil
	}
	sh, err := proc.Shell()
	if err != nil {
		return 0, err
	}
	if readsOwnName(kept) {
		dir, err := mirror(repo, kept, call.Name)
		defer func() { _ = os.RemoveAll(dir) }()
		if err != nil {
			return 0, err
		}
		kept = filepath.Join(dir, string(call.Name))
	}
	if !filepath.IsAbs(kept) {
		kept = "./" + kept
	}
	// Through the shell, which runs a script that has no #! line, as git does.
	exit, err := proc.Run(ctx, proc.Spec{
		Path: sh, Args: append([]string{"-c", `exec "$0" "$@"`, filepath.ToSlash(kept)}, call.Args...),
		Env: repo.Env, Stdin: strings.NewReader(call.Stdin), Stdout: stdout, Stderr: stderr,
	})
	return exit.Code, err
}

// readsOwnName reports whether a hook may choose what to do by its own name,
// as one program that serves many hooks does. Renamed, it would silently do nothing.
func readsOwnName(file string) bool {
	start := startOf(file)
	byName := regexp.MustCompile(`basename|\$\{0[#%/]|\$0\.|\$\{0\}|case "?\$0|argv|__FILE__|__file__|PROGRAM_NAME|dirname "?\$0"?\)/_?/?h`)
	return bytes.IndexByte(start, 0) >= 0 || byName.Match(start)
}

// mirror makes a folder of links in which the kept hook has its old name and
// its old neighbours. It lies as deep as .git/hooks, so that ../.. still holds.
func mirror(repo *git.Repo, kept string, name Name) (string, error) {
	kept, err := filepath.Abs(kept)
	if err != nil {
		return "", err
	}
	entries, err := os.ReadDir(filepath.Dir(kept))
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(repo.CommonDir, "preflight-hooks-")
	if err != nil {
		return "", err
	}
	for _, entry := range entries {
		target := filepath.Join(filepath.Dir(kept), entry.Name())
		if entry.Name() == string(name) {
			target = kept
		}
		err = errors.Join(err, os.Symlink(target, filepath.Join(dir, entry.Name())))
	}
	return dir, err
}
