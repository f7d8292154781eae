// Package testscripts drives the real binaries through real git. Each folder
// holds the .txtar scripts of one command or theme; commands_test.go has the
// commands that they may use besides testscript's own.
package testscripts

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// binaries is the folder of the programs under test, and root is the module's.
var binaries, root string

func TestMain(m *testing.M) {
	if err := build(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	// Some scripts wait for a timeout or a signal, which would leave a core idle. -parallel still wins.
	_ = flag.Set("test.parallel", strconv.Itoa(runtime.GOMAXPROCS(0)+1))
	code := m.Run()
	_ = os.RemoveAll(binaries)
	os.Exit(code)
}

func build() (err error) {
	if root, err = filepath.Abs(".."); err != nil {
		return err
	}
	if binaries, err = os.MkdirTemp("", "preflight-bin-"); err != nil {
		return err
	}
	// On macOS the temporary folder lies behind a symlink, and on Windows it may have a short name.
	if binaries, err = filepath.EvalSymlinks(binaries); err != nil {
		return err
	}
	cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-o", binaries, "./cmd/...")
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("build the binaries: %w\n%s", err, out)
	}
	return nil
}

func TestScripts(t *testing.T) {
	scripts, err := filepath.Glob("*/*.txtar")
	if err != nil || len(scripts) == 0 {
		t.Fatalf("no scripts found: %v", err)
	}
	var folders []string
	for _, script := range scripts {
		folders = append(folders, filepath.Dir(script))
	}
	for _, folder := range slices.Compact(folders) {
		t.Run(folder, func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, params(folder))
		})
	}
}

func params(dir string) testscript.Params {
	return testscript.Params{Dir: dir, Setup: setUp, Cmds: commands, Condition: condition, RequireExplicitExec: true}
}

const gitConfig = `[user]
	name = Test
	email = test@example.com
[init]
	defaultBranch = main
[advice]
	detachedHead = false
[protocol "file"]
	allow = always
[maintenance]
	auto = false
`

// listSources lets go test see a change to the product, which TestMain builds out of its sight.
// It notes each folder that a test lists, with the sizes and times of the files.
var listSources = sync.OnceFunc(func() {
	for _, folder := range []string{"cmd", "config", "hooks", "internal", "preflight", "go.sum"} {
		_ = filepath.WalkDir(filepath.Join(root, folder), func(string, fs.DirEntry, error) error { return nil })
	}
})

// isolatedEnv is an environment in which nothing of the developer's reaches git or preflight.
func isolatedEnv(work string) ([]string, error) {
	listSources()
	home := filepath.Join(work, "home")
	if err := os.MkdirAll(home, 0o750); err != nil {
		return nil, err
	}
	env := []string{
		"PATH=" + binaries + string(filepath.ListSeparator) + os.Getenv("PATH"),
		"HOME=" + home, "XDG_CACHE_HOME=" + filepath.Join(home, "cache"), "PREFLIGHT_CACHE_DIR=" + filepath.Join(work, "cache"),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0", "GIT_EDITOR=true", "LC_ALL=C",
		"BIN=" + binaries, "MODULE=" + root,
	}
	settings := gitConfig
	if runtime.GOOS == "windows" {
		env = append(env, "USERPROFILE="+home, "LOCALAPPDATA="+filepath.Join(home, "cache"))
		env = append(env, "MSYS=winsymlinks:nativestrict") // or ln -s makes a copy
		for _, name := range []string{"COMSPEC", "PATHEXT"} {
			env = append(env, name+"="+os.Getenv(name))
		}
		settings += "[core]\n\tsymlinks = true\n"
	}
	return env, os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(settings), 0o600)
}

func setUp(env *testscript.Env) error {
	vars, err := isolatedEnv(env.WorkDir)
	env.Vars = append(env.Vars, vars...)
	return err
}

// condition adds these:
//
//   - [git:2.45] holds for at least that git.
//   - [have:PROGRAM] is as [exec:PROGRAM]. With -short it is false, which leaves the tests that need only Go and git.
//     With PREFLIGHT_TEST_ALL=1 a missing program is a failure, so that CI cannot skip a test.
//   - [all] holds if that variable has any value. It guards the slowest scripts, and those that need the network.
func condition(name string) (bool, error) {
	kind, arg, _ := strings.Cut(name, ":")
	switch kind {
	case "have":
		if testing.Short() {
			return false, nil
		}
		_, err := exec.LookPath(arg)
		if err != nil && os.Getenv("PREFLIGHT_TEST_ALL") == "1" {
			return false, fmt.Errorf("PREFLIGHT_TEST_ALL is set, and %w", err)
		}
		return err == nil, nil
	case "git":
		out, err := exec.Command("git", "version").Output()
		var have, want [2]int
		_, _ = fmt.Sscanf(string(out), "git version %d.%d", &have[0], &have[1])
		_, _ = fmt.Sscanf(arg, "%d.%d", &want[0], &want[1])
		return slices.Compare(have[:], want[:]) >= 0, err
	case "all":
		return os.Getenv("PREFLIGHT_TEST_ALL") != "", nil
	case "root":
		return os.Geteuid() == 0, nil
	}
	return false, fmt.Errorf("unknown condition %q", name)
}
