// Package testutil holds what the tests of several packages share. Only tests import it.
package testutil

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/preflight/preflight/internal/proc"
)

// Check tries a property on a number of cases, the same ones every time unless
// -rapid.seed is given. Tests that use it must not run in parallel.
func Check(t *testing.T, cases int, property func(*rapid.T)) {
	t.Helper()
	settings := map[string]string{"rapid.seed": "20260101", "rapid.checks": strconv.Itoa(cases), "rapid.nofailfile": "true"}
	for name, value := range settings {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			if err := f.Value.Set(value); err != nil {
				t.Fatal(err)
			}
			defer func() { _ = f.Value.Set(f.DefValue) }()
		}
	}
	rapid.Check(t, property)
}

// Repo is a real repository that nothing of the developer's reaches.
type Repo struct {
	Dir string
	Env proc.Env
	t   testing.TB
}

// NewRepo makes an empty repository on the branch main.
func NewRepo(t testing.TB) *Repo {
	t.Helper()
	home := t.TempDir()
	r := &Repo{Dir: filepath.Join(home, "repo"), t: t, Env: proc.Env{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "PREFLIGHT_CACHE_DIR=" + filepath.Join(home, "cache"), "GIT_CONFIG_NOSYSTEM=1",
	}}
	if err := os.Mkdir(r.Dir, 0o750); err != nil {
		t.Fatal(err)
	}
	r.Git("init", "-q", "-b", "main")
	r.Git("config", "user.name", "Test")
	r.Git("config", "user.email", "test@example.com")
	r.Git("config", "maintenance.auto", "false")
	return r
}

// Git runs a command that must succeed, and returns its output without the last newline.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	var stdout, stderr bytes.Buffer
	spec := proc.Spec{Path: "git", Args: args, Dir: r.Dir, Env: r.Env, Stdout: &stdout, Stderr: &stderr}
	exit, err := proc.Run(r.t.Context(), spec)
	if err != nil || !exit.OK() {
		r.t.Fatalf("git %q: exit %d, %v\n%s", args, exit.Code, err, &stderr)
	}
	return strings.TrimSuffix(stdout.String(), "\n")
}

// Write puts a file in the working tree.
func (r *Repo) Write(name, content string) {
	r.t.Helper()
	file := filepath.Join(r.Dir, name)
	if err := os.MkdirAll(filepath.Dir(file), 0o750); err != nil {
		r.t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		r.t.Fatal(err)
	}
}

// Tree makes the index hold exactly these files, and returns their tree.
func (r *Repo) Tree(files map[string]string) string {
	r.t.Helper()
	r.Git("rm", "-rqf", "--ignore-unmatch", ".")
	for name, content := range files {
		r.Write(name, content)
	}
	r.Git("add", "--all")
	return r.Git("write-tree")
}
