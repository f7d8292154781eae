package hooks

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/proc"
)

// userEnv undoes what pre-commit and prek put in a hook's environment. It suits
// the Go that built us, not the user's criteria, which should run and be reused as they are by hand.
func userEnv(env proc.Env) proc.Env {
	env = env.Without("PRE_COMMIT_RUNNING_LEGACY", "PREK_RUNNING_LEGACY", keptVariable)
	program, err := os.Executable()
	if err != nil || !UnderRunner(env) {
		return env
	}
	return undoRunner(env, filepath.Dir(program), parentEnv)
}

// undoRunner takes the folder of the running program, and the environment that the runner was started with.
func undoRunner(env proc.Env, bin string, original func() proc.Env) proc.Env {
	path := filepath.SplitList(env.Get("PATH"))
	if len(path) < 2 || fsutil.Real(path[0]) != fsutil.Real(bin) {
		return env
	}
	home := filepath.Dir(path[0])
	var added int
	var set []string
	switch name := filepath.Base(home); {
	// pre-commit, with a Go that it downloaded
	case strings.HasPrefix(name, "golangenv-") && path[1] == filepath.Join(home, ".go", "bin"):
		added, set = 2, []string{"GOROOT", "GOTOOLCHAIN"}
	case strings.HasPrefix(name, "golangenv-"):
		added = 1
	// prek, which also adds the folder of its Go
	case strings.HasPrefix(name, "golang-") && env.Get("GOBIN") == path[0]:
		added, set = 2, []string{"GOBIN", "GOFLAGS", "GOTOOLCHAIN"}
		if _, downloaded := fsutil.Within(filepath.Join(home, "..", "..", "tools"), path[1]); downloaded {
			set = append(set, "GOROOT", "GOPATH")
		}
	}
	env = env.With("PATH", strings.Join(path[added:], string(filepath.ListSeparator)))
	if len(set) == 0 {
		return env
	}
	before := original()
	for _, name := range set {
		// Any other value is the hook's own env setting.
		if theirs, fixed := runnerValues[name]; fixed && env.Get(name) != theirs {
			continue
		}
		env = env.Without(name)
		if before.Get(name) != "" {
			env = env.With(name, before.Get(name))
		}
	}
	return env
}

var runnerValues = map[string]string{"GOFLAGS": "-modcacherw", "GOTOOLCHAIN": "local"}

// parentEnv is the only place where the values that a runner wrote over are
// still to be had. Without /proc it is empty, and go env -w settings apply.
func parentEnv() proc.Env {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", os.Getppid()))
	return strings.Split(string(data), "\x00")
}
