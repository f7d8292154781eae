package shell

import (
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/preflight/preflight/internal/testutil"
)

func TestWithGoEvents(t *testing.T) {
	for _, want := range []string{
		"cd a && CGO_ENABLED=0 go test -json ./... 2>&1", "(go test -json ./a)\ngo test -json ./b",
		"go test ./... | grep ok", "go test > log", "x=$(go test)", "go test -bench=.", "go test -c", "echo go test",
	} {
		if got := WithGoEvents(strings.ReplaceAll(want, " -json", "")); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := WithGoEvents("go test -race -v ."); got != "go test -race -json ." {
		t.Error(got)
	}
}

func TestLostFailures(t *testing.T) {
	for command, want := range map[string]string{
		"ls missing; true": "ls missing", "true; ls missing": "", "ls missing >/dev/null 2>&1; true": "ls missing >/dev/null 2>&1",
		"for f in missing .; do test -d $f; done": "test -d $f", "! true; true": "! true", "cd missing; true": "cd missing",
		"ls missing && echo ok; true": "ls missing && echo ok", "test -d missing && test -d .; true": "test -d missing && test -d .",
		"test -d . && ls missing; true": "ls missing", "false || ls missing; true": "ls missing", "(ls missing); true": "ls missing",
		"if true; then false; fi; true": "false", "echo a | grep b; true": "echo a | grep b", "(false; true) && true": "false",
		"printf 'a\\n.\\n' | while read f; do test -d $f; done": "test -d $f", "ls missing > log; true": "ls missing > log",
		Join("sh", "-c", "--", "ls 'missing' $HOME; true"): "ls 'missing' $HOME",
		`sh -c "ls missing; true"`:                         "ls missing", "true\nsh -c -- 'ls missing; true'\ntrue": "ls missing",
		`sh -c "ls \"no \$1\"; true"`: `ls "no $1"`,

		"ls missing || true; true": "", "(false; true) || true": "", "rm missing; true": "", "test -f .env && . ./.env; true": "",
		"ls missing; test $? != 0": "", "ls missing 2> log; grep -q missing log": "", "x=$(ls missing); true": "",
		"for d in missing .; do ls $d && break; done": "", "false & wait; true": "", "command -v missing && missing; true": "",
	} {
		cmd := exec.Command("sh", Args(Watched(command))...)
		cmd.Dir = t.TempDir()
		output, _ := cmd.CombinedOutput()
		_, said, _ := strings.Cut(string(output), LostFailure)
		if got, _, _ := strings.Cut(said, "]\n"); got != want || strings.Contains(string(output), "yntax error") {
			t.Errorf("%q: got %q, want %q in\n%s", command, got, want, output)
		}
	}
}

func TestWatchingChangesNoExitCode(t *testing.T) {
	call := rapid.SampledFrom([]string{"true", "false", "grep -q a /dev/null", "2>/dev/null grep a missing", "cat missing", "sh -c 'exit 3'"})
	form := rapid.SampledFrom([]string{
		"! A", "! A | B", "! (A && B)", "! { A || B; }", `test -z "$(A | B)"`, "if A; then exit 1; fi", "if ! A; then B; else ! B; fi", "A && ! B # c",
		`x=$(A); test -z "$x"`, "A && exit 1 || B", "A; B", "! A; ! B", "A && B; exit", "A || B; A", "set -e; A && B; ! A; B",
		"for i in 1 2; do A | B; done", "(A; B) && { B; A; }; B", "if A; then B; fi; A # c", "set -e; { ! A; }; B",
	})
	testutil.Check(t, 150, func(rt *rapid.T) {
		var lines []string
		for _, line := range rapid.SliceOfN(form, 1, 3).Draw(rt, "lines") {
			lines = append(lines, strings.NewReplacer("A", call.Draw(rt, "a"), "B", call.Draw(rt, "b")).Replace(line))
		}
		exitCode := func(command string) int {
			cmd := exec.Command("sh", Args(command)...)
			_ = cmd.Run()
			return cmd.ProcessState.ExitCode()
		}
		command := strings.Join(lines, "\n")
		if watched := Watched(command); exitCode(watched) != exitCode(command) {
			rt.Fatalf("%q ends otherwise as %q", command, watched)
		}
	})
}

func FuzzWatched(f *testing.F) {
	f.Add("! a | b; for f in a; do test -f $f && c 2>&1; done; if d; then (e; f); fi; [[ g ]] || h; i # j")
	f.Add("!>/dev/null a")
	f.Add(`bash -c -- "a 'b'; ! c"`)
	f.Fuzz(func(t *testing.T, command string) {
		if _, err := parse(command); err != nil {
			return
		}
		if _, err := parse(Watched(command)); err != nil {
			t.Errorf("%q no longer parses as %q: %v", command, Watched(command), err)
		}
	})
}
