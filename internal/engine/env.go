package engine

import (
	"maps"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/cachedir"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// The variables that commands get from us.
const (
	treeVariable   = "PREFLIGHT_TREE"
	commitVariable = "PREFLIGHT_COMMIT"
	baseVariable   = "PREFLIGHT_BASE"
	filesVariable  = "PREFLIGHT_FILES"
	// runningVariable lists the commands that a nested preflight is a part of.
	runningVariable = "PREFLIGHT_RUNNING"
)

// gitVariables are set only for a command that depends on git.
var gitVariables = []string{commitVariable, baseVariable, filesVariable}

// anySnapshot stands for the snapshot's folder in a key, which must not depend on which snapshot is free.
const anySnapshot = "/<snapshot>"

// neverInKey are the variables that we set, or that something else in the key stands for.
var neverInKey = []string{"PATH", "PWD", "OLDPWD", "SHLVL", "_", runningVariable, cachedir.Variable}

// volatileVariables differ between two terminals, or between a hook and a run by hand.
// They are in a key only if the command names them. docs/evidence.md has this list.
var volatileVariables = strings.Fields(`
	TERM TERM_* TERMINFO* COLORTERM COLORFGBG COLUMNS LINES TTY *_TTY WINDOW WINDOWID VTE_VERSION LC_TERMINAL*
	TMUX TMUX_* STY ZELLIJ* ALACRITTY_* GHOSTTY_* GNOME_TERMINAL_* ITERM_* KITTY_* KONSOLE_* VSCODE_* WEZTERM_* WT_*
	PS1 LS_COLORS ATUIN_* DIRENV_* STARSHIP_* __MISE_* FNM_MULTISHELL_PATH
	SSH_AUTH_SOCK SSH_AGENT_PID SSH_CLIENT SSH_CONNECTION DBUS_SESSION_BUS_ADDRESS DISPLAY WAYLAND_DISPLAY XAUTHORITY
	XDG_SESSION_* SECURITYSESSIONID WSL_INTEROP XPC_* INVOCATION_ID JOURNAL_STREAM SYSTEMD_EXEC_PID
	GIT_ASKPASS GIT_PAGER GIT_TRACE* HUSKY* LEFTHOOK*
	AI_AGENT CLAUDECODE CLAUDE_CODE_* CLAUDE_EFFORT CLAUDE_PID CLAUDE_PROJECT_DIR
	COREPACK_ENABLE_AUTO_PIN NoDefaultCurrentDirectoryInExePath
	CODEX_MANAGED_* CODEX_*_ID GEMINI_CLI* GEMINI_CWD GEMINI_*_DIR GEMINI_SESSION_ID
	COPILOT_CLI* COPILOT_*_DIR COPILOT_*_ID COPILOT_LOADER_PID
	CURSOR_AGENT CURSOR_CODE_REMOTE CURSOR_*_ID CURSOR_PROJECT_DIR CURSOR_TRANSCRIPT_PATH
	CURSOR_USER_EMAIL CURSOR_VERSION`)

// npmAccess are the settings that say where packages come from, not what npm does with them.
var npmAccess = strings.Fields(`
	registry cache userconfig globalconfig proxy cafile strict_ssl _auth offline update_notifier`)

// commandEnv removes what leads back to the user's repository, to a hook
// runner or to an outer preflight.
func commandEnv(env proc.Env) proc.Env {
	// make and npm hand their own flags down: under make -i or npm --ignore-scripts, a failing check would pass.
	if env.Get("MAKELEVEL") != "" {
		env = env.Without("MAKELEVEL", "MAKEFLAGS", "MFLAGS", "MAKEOVERRIDES")
	}
	if env.Get("npm_execpath") != "" {
		env = env.Without("npm_execpath", "npm_node_execpath", "npm_command", "npm_lifecycle_*", "npm_package_*")
		env = slices.DeleteFunc(env, isNpmFlag)
	}
	return git.Detach(env).Without(treeVariable, commitVariable, baseVariable, filesVariable, skipVariable,
		"PRE_COMMIT", "PRE_COMMIT_FROM_REF", "PRE_COMMIT_TO_REF", "PRE_COMMIT_ORIGIN", "PRE_COMMIT_SOURCE",
		"PRE_COMMIT_LOCAL_BRANCH", "PRE_COMMIT_REMOTE_*", "OLDPWD", "INIT_CWD", "PREFLIGHT_VERBOSE",
		shell.OutputVariable)
}

// isNpmFlag reports whether a NAME=value entry changes what npm runs or installs.
func isNpmFlag(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	setting, isSetting := strings.CutPrefix(strings.ToLower(name), "npm_config_")
	hasWord := func(word string) bool { return strings.Contains(setting, word) }
	return isSetting && !slices.ContainsFunc(npmAccess, hasWord)
}

// environment makes the environments of commands.
type environment struct {
	// inherited has each path into a worktree as a path into [anySnapshot].
	// Otherwise a command could follow it, and judge the files on disk.
	inherited func() proc.Env
}

func newEnvironment(repo *git.Repo) *environment {
	return &environment{inherited: sync.OnceValue(func() proc.Env {
		roots := repo.ProjectRoots()
		env := commandEnv(repo.Env)
		for i, entry := range env {
			name, value, _ := strings.Cut(entry, "=")
			if name != cachedir.Variable && filepath.Base(value) != value {
				env[i] = name + "=" + intoSnapshot(value, roots)
			}
		}
		return env
	})}
}

// pathEnd holds the characters that can stand around a path in a value, as in "-I/a" or "/a:/b".
const pathEnd = " \t\n:;,='\""

// drive is how an absolute path starts on Windows.
const drive = `[A-Za-z]:[/\\]`

var absolutePath = words.Pattern(onWindows(`(?:`+drive+`|/)`, `/`) + `[^` + pathEnd + `]*`)

func onWindows(there, elsewhere string) string {
	if runtime.GOOS == "windows" {
		return there
	}
	return elsewhere
}

// folded makes the spellings of a path alike, and keeps each byte in its place.
func folded(text string) string {
	if runtime.GOOS != "windows" {
		return text
	}
	same := []byte(filepath.ToSlash(text))
	for i, c := range same {
		if 'A' <= c && c <= 'Z' {
			same[i] += 'a' - 'A'
		}
	}
	return string(same)
}

// intoSnapshot replaces each of the roots in a value, however it is reached, by [anySnapshot].
func intoSnapshot(value string, roots []string) string {
	// A path that only passes through a root stays outside.
	if strings.Contains(value, "..") {
		value = absolutePath().ReplaceAllStringFunc(value, func(file string) string {
			if clean := path.Clean(file); !fsutil.WithinAny(roots, clean) && startsInAny(file, roots) {
				return clean
			}
			return file
		})
	}
	for _, root := range roots {
		for _, spelling := range slices.Compact([]string{root, fsutil.ToShell(root)}) {
			value = replaceRoot(value, spelling)
		}
	}
	// A path may lead there through a symlink, as a shell's $PWD does, or by a detour.
	resolve := func(file string) string {
		native := fsutil.FromShell(file)
		if !filepath.IsAbs(native) || strings.HasPrefix(file, anySnapshot) {
			return file
		}
		target := fsutil.Real(native)
		for _, root := range roots {
			if rel, inside := fsutil.Within(root, target); inside && target != filepath.FromSlash(native) {
				return path.Join(anySnapshot, filepath.ToSlash(rel))
			}
		}
		return file
	}
	// SplitList would drop the quotes of a value on Windows.
	list := strings.Split(value, string(filepath.ListSeparator))
	for i, item := range list {
		list[i] = resolve(item)
		if list[i] == item && (!filepath.IsAbs(item) || strings.ContainsAny(item, pathEnd)) {
			list[i] = absolutePath().ReplaceAllStringFunc(item, resolve)
		}
	}
	return strings.Join(list, string(filepath.ListSeparator))
}

func startsInAny(file string, roots []string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(file, root+"/") })
}

// replaceRoot leaves alone a longer name such as /app-old, and the end of another path such as /usr/app.
func replaceRoot(value, root string) string {
	var out strings.Builder
	for {
		at := strings.Index(folded(value), folded(root))
		if at < 0 {
			return out.String() + value
		}
		spelt, after := value[at:at+len(root)], value[at+len(root):]
		out.WriteString(value[:at])
		word := out.String()[strings.LastIndexAny(out.String(), pathEnd)+1:]
		starts := strings.Trim(word, "/@") == "" || word[0] == '-' && !strings.ContainsAny(word, "./")
		ends := after == "" || strings.ContainsAny(after[:1], pathEnd+`/\`)
		// With a space, the name may go on: "/app copy" is another folder.
		if strings.HasPrefix(after, " ") {
			ends = !fsutil.Exists(fsutil.FromShell(root) + after[:strings.IndexAny(after+"/", onWindows(`/\;`, "/:"))])
		}
		if starts && ends {
			out.WriteString(anySnapshot)
		} else {
			out.WriteString(spelt)
		}
		value = after
	}
}

// forCommand is the environment of a command in the snapshot at dir.
func (e *environment) forCommand(command config.Command, dir string) proc.Env {
	inherited := e.inherited().With("PWD", filepath.Join(dir, filepath.FromSlash(command.Dir)))
	for i, entry := range inherited {
		inherited[i] = strings.ReplaceAll(entry, anySnapshot, dir)
	}
	env := inherited
	for _, name := range slices.Sorted(maps.Keys(command.Env)) {
		env = env.With(name, expand(command.Env[name], inherited.Get))
	}
	return env
}

// inKey returns the inherited variables that count among a command's inputs.
func (e *environment) inKey(in *Inputs, ignored []string) proc.Env {
	matches := func(patterns []string, name string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			matched, _ := path.Match(folded(pattern), folded(name))
			return matched
		})
	}
	return slices.DeleteFunc(slices.Clone(e.inherited()), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		// A shell drops a name without a letter, so a hook would not have it.
		if matches(neverInKey, name) || !strings.ContainsFunc(name, unicode.IsLetter) {
			return true
		}
		if matches(ignored, name) || matches(in.command.IgnoreEnv, name) {
			return true
		}
		return !in.expands(name) && matches(volatileVariables, name)
	})
}

// expand replaces each ${NAME}. Any other dollar sign stays, as a password's must.
func expand(text string, value func(string) string) string {
	var out strings.Builder
	for {
		before, rest, opened := strings.Cut(text, "${")
		name, after, closed := strings.Cut(rest, "}")
		if !opened || !closed {
			return out.String() + text
		}
		out.WriteString(before + value(name))
		text = after
	}
}

// runningMark names a command on a tree, so that a preflight which that command starts can tell.
func runningMark(tree string, claim *Claim) string {
	return fsutil.NewDigest(tree, claim.ID, claim.Command.Run).String()[:12]
}

// Encloses reports whether a claim's command started this very process. Running it again would never end.
func (s *Scope) Encloses(claim *Claim) bool {
	running := strings.Fields(s.Repo.Env.Get(runningVariable))
	return len(running) > 0 && slices.Contains(running, runningMark(s.Target.Tree, claim))
}

func checkNesting(env proc.Env) error {
	const maxNesting = 8
	if len(strings.Fields(env.Get(runningVariable))) < maxNesting {
		return nil
	}
	return &preflight.Error{
		Message: "criteria have started preflight eight levels deep",
		Hint:    "remove the call of preflight from the criterion that recurs",
	}
}
