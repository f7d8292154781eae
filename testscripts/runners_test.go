package testscripts

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	commands["plug"] = positive(1, cmdPlug)
	commands["plugdocs"] = positive(0, cmdPlugDocs)
	commands["paste"] = positive(1, cmdPaste)
}

// TestRunners runs each script of plugin/runners under the real pre-commit and
// the real prek, which a script calls as $RUNNER. Each builds the plugin once.
func TestRunners(t *testing.T) {
	if all, _ := condition("all"); !all {
		t.Skip("PREFLIGHT_TEST_ALL is not set")
	}
	for _, runner := range []string{"pre-commit", "prek"} {
		t.Run(runner, func(t *testing.T) {
			t.Parallel()
			if have, err := condition("have:" + runner); err != nil {
				t.Fatal(err)
			} else if !have {
				t.Skip(runner + " is not installed")
			}
			shared := buildPlugin(t, runner)
			p := params(filepath.Join("plugin", "runners"))
			p.Setup = func(env *testscript.Env) error {
				env.Vars = append(env.Vars, shared...)
				return setUp(env)
			}
			testscript.Run(t, p)
		})
	}
}

// buildPlugin has a runner install the module from a scratch repository, and
// returns the variables with which scripts find that installation.
func buildPlugin(t *testing.T, runner string) []string {
	work := t.TempDir()
	env, err := isolatedEnv(work)
	if err != nil {
		t.Fatal(err)
	}
	run := func(dir, program string, args ...string) string {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.Env = dir, env
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s %q: %v\n%s", program, args, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	source, user := filepath.Join(work, "source"), filepath.Join(work, "user")
	if err := copyModule(source); err != nil {
		t.Fatal(err)
	}
	run(source, "git", "init", "-q")
	run(source, "git", "add", "--all")
	run(source, "git", "commit", "-q", "-m", "the module")
	url, rev := "file://"+filepath.ToSlash(source), run(source, "git", "rev-parse", "HEAD")

	out, err := exec.Command("go", "env", "GOMODCACHE", "GOCACHE", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	paths := strings.Split(string(out), "\n")
	shared := []string{
		"RUNNER=" + runner, "PLUGIN_URL=" + url, "PLUGIN_REV=" + rev, "GOPROXY=off",
		"PRE_COMMIT_HOME=" + filepath.Join(work, "store"), "PREK_HOME=" + filepath.Join(work, "store"),
	}
	// The go that runs this test is new enough, so no runner has cause to download one.
	env = slices.Concat(env, shared, []string{
		"GOMODCACHE=" + paths[0], "GOCACHE=" + paths[1], "GOENV=" + quickBuilds(),
		"PATH=" + filepath.Join(paths[2], "bin") + string(filepath.ListSeparator) + os.Getenv("PATH"),
	})
	run(work, "git", "init", "-q", user)
	if err := os.WriteFile(filepath.Join(user, runnerConfig), []byte(pluginConfig(url, rev, "preflight-pre-commit")), 0o600); err != nil {
		t.Fatal(err)
	}
	run(user, runner, "install", "--install-hooks")
	return shared
}

// copyModule copies what go install reads, as it is on disk.
func copyModule(to string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		twin := to + strings.TrimPrefix(path, root)
		switch name := entry.Name(); {
		case !entry.IsDir() && (name == ".git" || !entry.Type().IsRegular() || strings.HasSuffix(name, "_test.go")):
			return nil
		case !entry.IsDir():
			data, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			return os.WriteFile(twin, data, 0o600)
		case path != root && (name[0] == '.' || slices.Contains([]string{"testdata", "testscripts", "node_modules", "target", "dist"}, name)):
			return fs.SkipDir
		}
		return os.MkdirAll(twin, 0o750)
	})
}

const runnerConfig = ".pre-commit-config.yaml"

func pluginConfig(url, rev string, ids ...string) string {
	return "default_install_hook_types: [pre-commit, pre-merge-commit, pre-push]\nrepos:\n  - repo: " + url +
		"\n    rev: '" + rev + "'\n    hooks:\n      - id: " + strings.Join(ids, "\n      - id: ") + "\n"
}

// plug ID... makes the current folder a repository whose runner has these hooks, and commits what is in it.
func cmdPlug(ts *testscript.TestScript, ids []string) {
	plugIn(ts, pluginConfig(ts.Getenv("PLUGIN_URL"), ts.Getenv("PLUGIN_REV"), ids...))
}

// plugdocs is plug with the configuration that the documentation shows.
func cmdPlugDocs(ts *testscript.TestScript, _ []string) {
	page := ts.ReadFile(filepath.Join(root, "docs", "integrations.md"))
	example := regexp.MustCompile("(?s)```yaml\n(# .pre-commit-config.yaml.*?)```").FindStringSubmatch(page)
	if example == nil {
		ts.Fatalf("the documentation has no example")
	}
	plugIn(ts, fillIn(ts, example[1]))
}

func fillIn(ts *testscript.TestScript, config string) string {
	return strings.NewReplacer("repo: URL", "repo: "+ts.Getenv("PLUGIN_URL"), "rev: REV", "rev: '"+ts.Getenv("PLUGIN_REV")+"'").Replace(config)
}

func plugIn(ts *testscript.TestScript, config string) {
	cmdPut(ts, []string{runnerConfig, config})
	ts.Check(ts.Exec("git", "init", "-q"))
	cmdCommit(ts, []string{"use the plugin"})
	ts.Check(ts.Exec(ts.Getenv("RUNNER"), "install"))
}

// paste FILE... writes the lines that preflight install has printed for each file.
// They start at a comment that names it, and end at the next such comment or a blank line.
func cmdPaste(ts *testscript.TestScript, files []string) {
	printed := ts.ReadFile("stdout")
	for _, file := range files {
		lines := regexp.MustCompile(`(?ms)^# (?:in|at the \w+ of) ` + regexp.QuoteMeta(file) + `(?:;[^\n]*)?\n(.*?)(?:^# at the |^$|\z)`).FindStringSubmatch(printed)
		if lines == nil {
			ts.Fatalf("no lines were printed for %s", file)
		}
		cmdPut(ts, []string{file, strings.TrimSuffix(fillIn(ts, lines[1]), "\n")})
	}
}
