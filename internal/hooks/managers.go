package hooks

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// Manager is another tool that writes a repository's hooks, and would write over ours.
type Manager struct {
	Name string
	// Files are its configuration, relative to the repository root.
	Files []string
	// Lines says what to add there to run preflight.
	Lines string
	// Chains is set if it runs a hook that it finds in place. The others drop such a hook.
	Chains bool
}

var (
	lefthookFiles = []string{"lefthook.yml", "lefthook.yaml", ".lefthook.yml", ".lefthook.yaml", "lefthook-local.yml"}
	stageFixed    = words.Pattern(`(?m)^[^#\n]*\bstage_fixed: *true`)
)

var managers = []Manager{
	{
		Name:  "husky",
		Files: []string{".husky/pre-commit", ".husky/prepare-commit-msg", ".husky/pre-merge-commit", ".husky/pre-push"},
		Lines: `# at the end of .husky/pre-commit
preflight hook pre-commit
# at the start of .husky/prepare-commit-msg; it judges what was staged after that
preflight hook prepare-commit-msg "$@"
# at the start of .husky/pre-merge-commit
preflight hook pre-merge-commit
# at the start of .husky/pre-push; the last three lines hand git's input on
pushed=$(cat)
printf '%s\n' "$pushed" | preflight hook pre-push "$@" || exit
exec <<END
$pushed
END
`,
	},
	{
		Name:  "lefthook",
		Files: lefthookFiles,
		Lines: `# in lefthook.yml; then run lefthook install
# lefthook skips a command that has no files, so these name one that every worktree has
pre-commit:
  commands:
    preflight:
      files: echo .git/HEAD; echo .git
      run: 'preflight hook pre-commit # {files}'
# this judges what stage_fixed has staged after that
prepare-commit-msg:
  commands:
    preflight:
      run: preflight hook prepare-commit-msg {0}
pre-merge-commit:
  commands:
    preflight:
      priority: 1
      run: preflight hook pre-merge-commit
pre-push:
  commands:
    preflight:
      files: echo .git/HEAD; echo .git
      run: 'preflight hook pre-push "{1}" "{2}" # {files}'
      use_stdin: true
`,
	},
	{
		Name: "prek", Chains: true,
		Files: []string{".pre-commit-config.yaml", "prek.toml"}, Lines: pluginLines("prek"),
	},
	{
		Name: "pre-commit", Chains: true,
		Files: []string{".pre-commit-config.yaml"}, Lines: pluginLines("pre-commit"),
	},
}

func pluginLines(program string) string {
	return `# in .pre-commit-config.yaml; then run ` + program + ` install
default_install_hook_types: [pre-commit, pre-merge-commit, pre-push]
repos:
  - repo: URL  # the URL or path of your clone of preflight
    rev: REV   # the commit or tag of preflight ` + preflight.Version + ` there
    hooks:
      - id: preflight-pre-commit  # after all other hooks, which may stage files
      - id: preflight-pre-push
`
}

// Manager returns the tool that owns the folder's hooks, or nil.
func (f *Folder) Manager() *Manager {
	base := filepath.Base(f.Dir)
	if base == ".husky" || base == "_" && fsutil.Exists(filepath.Join(f.Dir, "husky.sh")) {
		return &managers[0]
	}
	for i := range managers {
		for _, name := range Names() {
			if managers[i].wrote(f.Start(name)) {
				return &managers[i]
			}
		}
	}
	return nil
}

// ExpectedManager returns a tool that the repository has a configuration for,
// and that would drop our hooks on installing its own, or nil.
func (f *Folder) ExpectedManager() *Manager {
	for i, manager := range managers {
		if !manager.Chains && f.repo.Root != "" && slices.ContainsFunc(manager.Files, func(file string) bool {
			return fsutil.Exists(filepath.Join(f.repo.Root, file))
		}) {
			return &managers[i]
		}
	}
	return nil
}

// Settings returns the text of a manager's settings for one hook.
func (m *Manager) Settings(root string, name Name) string {
	files := m.Files
	if m.Name == "husky" { // it has a file for each hook
		files = []string{".husky/" + string(name)}
	}
	var text strings.Builder
	for _, file := range files {
		data, _ := os.ReadFile(filepath.Join(root, file))
		text.WriteString(string(data) + "\n")
	}
	return text.String()
}

// linesFor returns the lines to add, with those for the extra hooks that the configuration needs.
func (m *Manager) linesFor(extra []Name) string {
	lines := m.Lines
	for _, name := range extra {
		switch {
		case m.Chains && name == CommitMsg:
			lines = strings.Replace(lines, "pre-push]", "commit-msg, pre-push]", 1)
			lines += "      - id: preflight-commit-msg\n"
		case m.Chains, name == PrepareCommitMsg:
		case m.Name == "husky":
			lines += fmt.Sprintf("# at the end of .husky/%[1]s\npreflight hook %[1]s \"$@\"\n", name)
		default:
			args := "{0}"
			if name == CommitMsg { // in a linked worktree the path is absolute, and may hold a space
				args = `"{1}"`
			}
			lines += fmt.Sprintf("%s:\n  commands:\n    preflight:\n", name)
			lines += fmt.Sprintf("      run: preflight hook %s %s\n", name, args)
			if name.spec().readsInput {
				lines += "      use_stdin: true\n"
			}
		}
	}
	return lines
}

func (m *Manager) wrote(script []byte) bool { return hasMark(script, runnerNamed(m.Name).marks) }

// runsLegacy reports whether a hook is pre-commit's or prek's, and runs NAME.legacy first.
func runsLegacy(script []byte) bool {
	return bytes.Contains(script, []byte("--hook-dir")) &&
		slices.ContainsFunc(managers, func(m Manager) bool { return m.Chains && m.wrote(script) })
}
