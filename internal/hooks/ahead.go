package hooks

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/ahead"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/preflight"
)

// The hooks that start a run in the background.
const (
	postIndexChange Name = "post-index-change"
	postCommit      Name = "post-commit"
)

// AheadNames lists the hooks that install --ahead adds.
func AheadNames() []Name { return []Name{postCommit, postIndexChange} }

const triggerMark = "# For install --ahead:"

// triggerTemplate is shell, since git status fires it too and starting preflight would take 8 ms.
//
// git does not tell the hook which command it serves, so it reads its parent's command line. A git
// that another git has started, other than for an alias, has git's folder on PATH twice.
// The index is opened at once, since a checkout may replace it during the pause.
const triggerTemplate = triggerMark + ` after the user's own git command, start the criteria in the background.
(
	set -f
	if [ -r /proc/$PPID/cmdline ]; then
		IFS='
'
		set -- $(tr '\0' '\n' </proc/$PPID/cmdline)
	else
		set -- $(ps -ww -o args= -p $PPID)
	fi
	case $1:$PATH in "$GIT_EXEC_PATH"/git:*) ;; *"$GIT_EXEC_PATH":*"$GIT_EXEC_PATH":*) exit ;; esac
	while :; do
		shift
		case $1 in %[1]s) shift ;; -*) ;; %[2]s) break ;; *) exit ;; esac
	done
	[ "${GIT_INDEX_FILE:-${GIT_DIR:-.git}/index}" -ef "${GIT_DIR:-.git}/index" ] || exit
	set -- "${GIT_DIR:-.git}/%[3]s"
	echo $$ >"$1"
	exec 3<"${GIT_DIR:-.git}/index" 4>&- 5>&- 6>&- 7>&- 8>&- 9>&-
	%[5]s{ sleep 0.25; [ "$(cat "$1")" = $$ ] && exec nice "$preflight" ahead %[4]s $$; } <&3 3<&- &
) >/dev/null 2>&1 || :
`

// trigger is the part of a hook that starts a run. extendPath is the line that the other hooks have too.
func trigger(name Name, extendPath string) string {
	verbs, stage := "add | stage | rm | mv", preflight.Commit
	if name == postCommit {
		verbs, stage = "commit", preflight.Push
	}
	if extendPath != "" {
		extendPath += "\t"
	}
	takeValue := strings.Join(globalValueOptions, " | ")
	return fmt.Sprintf(triggerTemplate, takeValue, verbs, ahead.RequestFile, stage, extendPath)
}

func hasTrigger(file string) bool { return bytes.Contains(startOf(file), []byte("\n"+triggerMark)) }

// StartsAhead reports whether a hook is ours, and starts runs in the background.
func (f *Folder) StartsAhead(name Name) bool { return f.Installed(name) && hasTrigger(f.Path(name)) }

// IsAhead reports whether install --ahead is in force, if only in part.
func (f *Folder) IsAhead() bool { return slices.ContainsFunc(AheadNames(), f.StartsAhead) }

// Serves reports whether a hook is ours, and always calls preflight hook.
func (f *Folder) Serves(name Name) bool {
	return f.Installed(name) && !bytes.Contains(startOf(f.Path(name)), []byte(onlyIfKept))
}

// SetAhead has the next install add or remove the triggers. Without it, they stay as they are.
func (f *Folder) SetAhead(on bool) error {
	if on && runtime.GOOS == "windows" {
		const message = "--ahead does not work on Windows, where a hook cannot tell staging from a checkout"
		return &preflight.Error{Message: message, Hint: "run preflight install"}
	}
	f.ahead = &on
	return nil
}

func (f *Folder) wantsAhead() bool {
	if f.ahead != nil {
		return *f.ahead
	}
	return f.IsAhead()
}

// UninstallAhead removes only what install --ahead has added.
func (f *Folder) UninstallAhead(ctx context.Context) (render.View, error) {
	out := installJSON{Installed: f.Installed(PreCommit), Changed: f.IsAhead()}
	line := "No hook starts the criteria ahead"
	if out.Changed {
		binary, err := ownPath(f.repo.Env)
		if err != nil {
			return render.View{}, err
		}
		f.ahead = new(false)
		if _, err := f.writeHooks(slices.DeleteFunc(AheadNames(), f.lacks), binary); err != nil {
			return render.View{}, err
		}
		ahead.Stop(ctx, f.repo)
		line = "Staging no longer starts the criteria. The other hooks stay"
	}
	return f.view(out, func(dir string) []string { return []string{line + " in " + dir} }), nil
}

func (f *Folder) lacks(name Name) bool { return !f.Serves(name) }

// notePass tells the trigger of the post-commit hook, if there is one, that the user's commit has passed.
func notePass(repo *git.Repo, hookFile string, report *preflight.Report) {
	if hasTrigger(filepath.Join(filepath.Dir(hookFile), string(postCommit))) {
		ahead.NotePass(repo, report.Subjects[0].Tree)
	}
}
