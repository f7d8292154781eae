package testscripts

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/preflight/preflight/internal/testutil"
)

// The fix only changes the case of letters, so in lower case a file must always be just what its user wrote.
const upperCaseFix = `autofix = true
[criteria.format]
files = ["*.txt"]
fix = "perl -pi -e s/ugly/UGLY/ {files}"
`

// editor is a user who edits some files, and knows what each must hold.
type editor struct {
	*testutil.Repo
	t      *testing.T
	random *rand.Rand
	edits  int
	// written and staged hold the lines of each file, in lower case.
	written, staged map[string][]string
}

func (e *editor) newLine() string {
	e.edits++
	return fmt.Sprint([]string{"ugly ", "fine "}[e.random.IntN(2)], e.edits, "\n")
}

// edit changes a line. Like a real editor it saves its own buffer, in place or by a rename.
func (e *editor) edit(name string) {
	lines := e.written[name]
	lines[e.random.IntN(len(lines))] = e.newLine()
	if e.random.IntN(2) == 0 {
		e.Write(name, strings.Join(lines, ""))
		return
	}
	e.Write("../saved", strings.Join(lines, ""))
	if err := os.Rename(filepath.Join(e.Dir, "../saved"), filepath.Join(e.Dir, name)); err != nil {
		e.t.Fatal(err)
	}
}

func (e *editor) expect(where, name, content string, lines []string) {
	e.t.Helper()
	if want := strings.Join(lines, ""); strings.TrimSpace(strings.ToLower(content)) != strings.TrimSpace(want) {
		e.t.Fatalf("%s %s:\n%s\nwant, but for the case:\n%s", name, where, content, want)
	}
}

// Commits of partly staged files meet saves and kill -9 at random moments.
func TestFixesLoseNoEdit(t *testing.T) {
	t.Parallel()
	e := &editor{
		Repo: testutil.NewRepo(t), t: t, random: rand.New(rand.NewPCG(3, 4)),
		written: map[string][]string{}, staged: map[string][]string{},
	}
	names := []string{"a.txt", "b.txt", "c.txt", "d.txt"}
	e.Write("preflight.toml", upperCaseFix)
	for _, name := range names {
		for n := range 30 {
			e.written[name] = append(e.written[name], fmt.Sprintln("line", n))
		}
		e.Write(name, strings.Join(e.written[name], ""))
	}
	e.Git("add", "-A")
	e.Git("commit", "-qm", "start")
	pidFile := filepath.Join(e.Dir, "../pid")
	// With a copy of stderr in each, the wait for the commit is also one for the gits that outlive a killed hook.
	hook := fmt.Sprintf("#!/bin/sh\necho $$ > %q\nexec %q hook pre-commit 9>&2\n", pidFile, filepath.Join(binaries, "preflight"))
	if err := os.WriteFile(filepath.Join(e.Dir, ".git/hooks/pre-commit"), []byte(hook), 0o700); err != nil {
		t.Fatal(err)
	}

	rounds := 45
	if testing.Short() {
		rounds = 12
	}
	span, seen := time.Duration(0), map[string]int{}
	sawAll := func() bool { return seen["fixed and staged"] > 0 && seen["left alone"] > 0 && seen["killed"] > 0 }
	for round := 0; round < rounds || !sawAll() && round < 10*rounds; round++ {
		for _, name := range names {
			e.edit(name)
			e.staged[name] = slices.Clone(e.written[name])
		}
		e.Git("add", "-A")
		for _, name := range names[:e.random.IntN(len(names))] {
			e.edit(name)
		}
		_ = os.Remove(pidFile)
		var out strings.Builder
		commit := exec.Command("git", "commit", "-qm", "work")
		commit.Dir, commit.Env, commit.Stderr = e.Dir, e.Env, &out
		started := time.Now()
		if err := commit.Start(); err != nil {
			t.Fatal(err)
		}
		disturbed := round%3 > 0
		if disturbed {
			time.Sleep(time.Duration(e.random.Float64() * float64(span)))
			e.edit(names[e.random.IntN(len(names))])
		}
		if pid, _ := os.ReadFile(pidFile); round%3 == 2 {
			_ = exec.Command("sh", "-c", "kill -9 "+string(pid)).Run()
		}
		committed := commit.Wait() == nil
		if !disturbed {
			span = time.Since(started)
		}
		if !committed && round%3 < 2 {
			t.Fatalf("round %d is blocked:\n%s", round, &out)
		}
		// On Windows they do not inherit it, and may still hold the lock.
		awaitGone(filepath.Join(e.Dir, ".git/index.lock"))

		for _, name := range names {
			onDisk, _ := os.ReadFile(filepath.Join(e.Dir, name))
			e.expect("on disk", name, string(onDisk), e.written[name])
			inIndex := e.Git("show", ":"+name)
			e.expect("in the index", name, inIndex, e.staged[name])
			if committed && (strings.Contains(inIndex, "ugly") || inIndex != e.Git("show", "HEAD:"+name)) {
				t.Fatalf("round %d: %s is committed without its fix", round, name)
			}
		}
		if litter := e.Git("stash", "list") + e.Git("ls-files", "--others"); litter != "" {
			t.Fatalf("round %d leaves %s", round, litter)
		}
		for _, event := range []string{"fixed and staged", "left alone"} {
			seen[event] += strings.Count(out.String(), event)
		}
		if !committed {
			seen["killed"]++
		}
	}
	t.Log(seen)
	if !sawAll() {
		t.Errorf("not every kind of event took place: %v", seen)
	}
}

func awaitGone(file string) {
	for range 1000 {
		if _, err := os.Stat(file); err != nil {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}
