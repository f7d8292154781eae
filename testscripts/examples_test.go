package testscripts

import (
	"cmp"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	commands["example"] = positive(1, cmdExample)
	commands["toolchains"] = positive(0, cmdToolchains)
	commands["swap"] = positive(3, cmdSwap)
}

// example NAME copies examples/NAME into the current folder.
func cmdExample(ts *testscript.TestScript, args []string) {
	source := os.DirFS(filepath.Join(root, "examples", args[0]))
	ts.Check(os.CopyFS(ts.MkAbs("."), withoutBuilds{source}))
}

// toolchains passes in the developer's download caches and registry settings, which the scripts' own HOME hides.
func cmdToolchains(ts *testscript.TestScript, _ []string) {
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if slices.ContainsFunc([]string{"NPM_CONFIG_", "NODE_EXTRA_CA_CERTS", "SSL_CERT_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "RUSTUP_", "PYENV_"},
			func(prefix string) bool { return strings.HasPrefix(strings.ToUpper(name), prefix) }) {
			ts.Setenv(name, value)
		}
	}
	home, err := os.UserHomeDir()
	ts.Check(err)
	for name, folder := range map[string]string{
		"npm_config_userconfig": ".npmrc", "npm_config_cache": ".npm", "RUSTUP_HOME": ".rustup", "PYENV_ROOT": ".pyenv",
	} {
		ts.Setenv(name, cmp.Or(os.Getenv(name), os.Getenv(strings.ToUpper(name)), filepath.Join(home, folder)))
	}
	ts.Setenv("npm_config_prefer_offline", "true")
	ts.Setenv("npm_config_update_notifier", "false")
	// The Python scripts bring their own packages.
	ts.Setenv("PIP_NO_INDEX", "1")
	ts.Setenv("PIP_DISABLE_PIP_VERSION_CHECK", "1")
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	ts.Check(err)
	ts.Setenv("GOCACHE", strings.TrimSpace(string(cache)))
}

// swap FILE OLD NEW replaces a text that the file must hold.
func cmdSwap(ts *testscript.TestScript, args []string) {
	before, after, found := strings.Cut(ts.ReadFile(args[0]), args[1])
	if !found {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(before+args[2]+after), 0o600))
}

// withoutBuilds hides what a developer gets by trying an example in place.
type withoutBuilds struct{ fs.FS }

func (w withoutBuilds) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(w.FS, name)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		return slices.Contains([]string{"node_modules", ".venv", "__pycache__", "target"}, entry.Name())
	}), err
}
