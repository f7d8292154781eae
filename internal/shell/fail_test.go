package shell

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/preflight/preflight/internal/testutil"
)

func TestCanFail(t *testing.T) {
	for want, commands := range map[bool][]string{
		false: {
			"true", ":", "/bin/true", `echo "Manual verification: look"`, "printf ok >&2", "exit 0", "# nothing", "A=1", "! false",
			"x || true", "x || :", "x || echo no", "x || exit 0", "x; true", "x; echo $?", "x &", "x & wait", "(x || true)", "{ x; true; }",
			"x && echo yes || echo no", "if x; then echo yes; else echo no; fi", "echo $(x)", "true || x", "exit 0; x", "env A=1 true",
			"x | cat", "x 2>&1 | tail -n 20", "x | tee log", "x | wc -l", "x | sort | uniq -c", "x | sed 's/a/b/'", "x | awk '{print $1}'",
			"sh -c 'x || true'", "echo a\necho b", "x || true\ny || true", "set +e\nx\necho done", "f() { x || true; }; f",
			"for f in a b; do echo $f; done", "export A=$(x)", "ls -la", "cd a && x || true", "x || echo no >> log", "(exit 1); true",
			"find . -name a", "git status --short", "git diff", "git log --oneline -5", "git ls-files a",
		},
		true: {
			"git ls-files --error-unmatch a", "x", "false", "exit 1", "! true", "! x", "x && true", "x && echo ok", "true; x", "true && x", "x || y", "x || exit 1", "x || exit",
			"x || { echo no; exit 1; }", "x || (echo no; exit 1)", "x || false", "x && exit 1 || true", "echo a | grep -q b", "x; exit $?",
			"set -e; x; true", "set -o pipefail; x | cat", "bash -o pipefail -c 'x | cat'", "x\necho done", "x && y\ntrue", "! x\ntrue",
			"if x; then exit 1; fi", "if x; then y; fi", "A=$(x)", ": ${A:?}", "cat file", "wc -l < file", "x | sort -c", "x & wait $!",
			"x | awk '{exit 1}'", "x | sed '/a/q1'", "sh -c x", "sh -ec 'x; true'", "sh script", "./true", "f() { x; }; f", "true() { x; }; true",
			"for f in a b; do test -f $f || exit 1; done", "(x || true) && y", "x; rc=$?; echo; exit $rc", "ls file", "command -v x", "[[ -f a ]]",
			"find src -name a", "find . -exec x {} +", "git diff --exit-code", "git diff --check", "git log v1",
		},
	} {
		for _, command := range commands {
			if CanFail(command) != want {
				t.Errorf("CanFail(%q) is %v", command, !want)
			}
		}
	}
}

// Each unknown program is a bit of a number, so that trying every number tries every way through.
func TestCanFailAgreesWithSh(t *testing.T) {
	testutil.Check(t, 150, func(t *rapid.T) {
		unknowns := 0
		var draw func(depth int) string
		draw = func(depth int) string {
			forms := []string{"?", "?", "true", "false", "echo a", "exit 0", "exit 3"}
			if depth > 0 {
				forms = []string{"@", "@ && @", "@ || @", "{ @; @; }", "( @ )", "! { @; }", "{ @; } | cat", "if @; then @; fi", "if @; then @; else @; fi"}
			}
			form := rapid.SampledFrom(forms).Draw(t, "form")
			if form == "?" && unknowns < 4 {
				unknowns++
				return fmt.Sprintf("test $((N>>%d&1)) = 0", unknowns-1)
			}
			for form = strings.ReplaceAll(form, "?", "true"); strings.Contains(form, "@"); {
				form = strings.Replace(form, "@", draw(depth-1), 1)
			}
			return form
		}
		command := draw(2) + rapid.SampledFrom([]string{"; ", "\n"}).Draw(t, "joint") + draw(1)
		every := fmt.Sprintf(`N=0; while [ $N -lt %d ]; do N=$N sh "$@" || exit 1; N=$((N+1)); done`, 1<<unknowns)
		failed := exec.Command("sh", append([]string{"-c", every, "sh"}, Args(command)...)...).Run() != nil
		if CanFail(command) != failed {
			t.Fatalf("CanFail(%q) is %v", command, !failed)
		}
	})
}

func TestOutline(t *testing.T) {
	for command, want := range map[string]string{
		"a && b":                         "a b",
		"! a":                            "a?",
		"a || b":                         "a? b",
		"a; b":                           "a? b",
		"a\nb":                           "a b",
		"a | b":                          "a? b",
		`test -z "$(a)"`:                 "test a?",
		"if a; then b; fi":               "a? b",
		"! timeout 5 a":                  "timeout? a?",
		"sh -c '! a'":                    "sh a?",
		"set -o pipefail; a | b":         "set? a b bash",
		"a &> log":                       "a bash",
		"[[ -f a ]]":                     "bash",
		"source a":                       "source bash",
		"! ls {a,b}":                     "ls? bash",
		"find . -exec a {} +":            "find",
		"curl https://<your-host>/a":     "curl <your-host>",
		`grep "<h1>" a < b > c`:          "grep",
		"f() { a; }; ! f && export A=1":  "a? f?",
		"diff <(a) b":                    "diff a? bash",
		"for f in $(a); do b $f; done":   "a? b",
		"while a; do b; done; c <<X\nX ": "error",
	} {
		script, err := Outline(command)
		var got []string
		for _, call := range script.Calls {
			if got = append(got, call.Words[0]); call.Masked {
				got[len(got)-1] += "?"
			}
		}
		if script.Bash {
			got = append(got, "bash")
		}
		if err != nil {
			got = append(got, "error")
		}
		if text := strings.TrimSpace(strings.Join(got, " ") + " " + script.Placeholder); text != want {
			t.Errorf("%q: got %q, want %q", command, text, want)
		}
	}
}

func FuzzOutline(f *testing.F) {
	f.Add("f() { f; f; }; ! a <b> c | sh -c 'exit $?' || time")
	f.Fuzz(func(t *testing.T, command string) {
		script, err := Outline(command)
		if err != nil && !CanFail(command) || !strings.Contains(command, script.Placeholder) {
			t.Fatalf("%+v, %v", script, err)
		}
	})
}
