package testscripts

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// call is one way to use the product, and how it differs from the rest.
// In line, ID is a piece of evidence. What is not said here, every call must do alike.
type call struct {
	line string
	// before is a shell command that prepares the repository.
	before string
	// blocks is set if it exits 1 where the work is bad.
	blocks bool
	// answers is set if its output is the thing asked for, which --quiet does not hide.
	answers bool
	// anywhere is set if it needs no repository, and anyConfig if it can do without a valid preflight.toml.
	anywhere, anyConfig bool
}

var calls = []call{
	{line: "preflight", answers: true},
	{line: "preflight --check", blocks: true},
	{line: "preflight --version", answers: true, anywhere: true, anyConfig: true},
	{line: "preflight attest", blocks: true, before: "git config user.signingKey ../key"},
	{line: "preflight audit docs --check", blocks: true, anywhere: true},
	{line: "preflight check", blocks: true},
	{line: "preflight doctor", anywhere: true, anyConfig: true, before: "preflight install"},
	{line: "preflight fix"},
	{line: "preflight gate", blocks: true, before: "preflight review"},
	{line: "preflight hook pre-commit", blocks: true, before: "git reset -q --soft HEAD^"},
	{line: "preflight init --print", answers: true, anyConfig: true},
	{line: "preflight install", anyConfig: true},
	{line: "preflight join ../1", blocks: true, anyConfig: true, before: "preflight check --shard 1/1 --json >../1"},
	{line: "preflight log", answers: true, anyConfig: true, before: "preflight check"},
	{line: "preflight progress", anywhere: true, anyConfig: true},
	{line: "preflight prove", blocks: true},
	{line: "preflight prune", anywhere: true, anyConfig: true},
	{line: "preflight replay ID", anyConfig: true},
	{line: "preflight review", blocks: true},
	{line: "preflight show ID", answers: true, anyConfig: true},
	{line: "preflight status", answers: true},
	{line: "preflight sweep plan.md --dry-run", blocks: true},
	{line: "preflight times", answers: true, anyConfig: true, before: "preflight check"},
	{line: "preflight uninstall", anyConfig: true},
	{line: "preflight verify prd.md", blocks: true},
	{line: "preflight-criteria", blocks: true},
	{line: "preflight-todo", blocks: true},
	{line: "preflight-todo --version", answers: true, anywhere: true, anyConfig: true},
}

// agreedProject makes a project in the state that its argument names. A bad one fails every kind of claim.
const agreedProject = `set -e
mkdir docs
echo good >state
printf '# Login\n\n## Success criteria\n\n- State is good\n' >prd.md
printf '# Plan\n\n- [ ] Keep it good\n  Verify: ` + "`! grep bad state`" + `\n' >plan.md
printf '# Spec\n\nUploads are small.\n' >docs/spec.md
cat >report.sh <<'END'
grep -q bad state && failure='<failure/>'
echo "<testsuite><testcase name='state'>$failure</testcase></testsuite>" >report.xml
test -z "$failure"
END
cat >preflight.toml <<'END'
[attest]
signers = "signers"
[criteria]
"State is good" = { run = "grep -q good state && ! grep bad state", share = true }
Tests = { run = "sh report.sh", junit = "report.xml" }
Sorted = { fix = "sort -o state state", files = ["state"] }
[reviews.code-reviewer]
run = """grep -q bad state && found='{"severity":"critical"}'; echo "{\\"findings\\":[$found]}" """
END
# In place of any bd that is installed, whose failure gate reports even under --quiet.
mkdir ../bin
cat >../bin/bd <<'END'
#!/bin/sh
echo '[{"id": "gate-1", "labels": ["c4flow-quality-gate"]}]'
END
chmod +x ../bin/bd
if command -v ssh-keygen; then
	ssh-keygen -q -t ed25519 -N '' -f ../key
	echo "test@example.com $(cat ../key.pub)" >signers
fi
git init -q && git add . && git commit -qm first && git checkout -qb work
case $1 in
good) echo well >>state ;;
bad) echo well, bad >>state; echo '# TO''DO: more' >a.py; printf '\nThe largest size is TBD.\n' >>docs/spec.md ;;
broken) echo 'no_such_key = 1' >preflight.toml ;;
outside) rm -rf .git; exit ;;
esac
git add . && git commit -qm second
`

// outcome is how a program ended.
type outcome struct {
	code           int
	stdout, stderr string
}

// user runs one call in a folder of its own.
type user struct {
	*testing.T
	dir, line string
	env       []string
}

func newUser(t *testing.T, c call, state string) user {
	work, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	env, err := isolatedEnv(work)
	u := user{t, filepath.Join(work, "project"), c.line, append(env, "GIT_CEILING_DIRECTORIES="+work)}
	if err != nil || os.Mkdir(u.dir, 0o750) != nil {
		t.Fatal("cannot make the folders", err)
	}
	if made := u.shell("set -- " + state + "\n" + agreedProject); made.code != 0 {
		t.Fatalf("cannot make the project: %+v", made)
	}
	u.shell(c.before)
	if strings.Contains(c.line, "ID") {
		report := u.shell("preflight check --rev main --only state-is-good --json").stdout
		id := regexp.MustCompile(`\d{8}-\d{6}-\w+`).FindString(report)
		u.line = strings.Replace(c.line, "ID", cmp.Or(id, "0"), 1)
	}
	return u
}

func (u user) shell(script string) outcome {
	var stdout, stderr bytes.Buffer
	cmd := exec.Command("sh")
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = u.dir, u.env, &stdout, &stderr
	cmd.Stdin = strings.NewReader("{\nPATH=$PWD/../bin:$PATH\n" + script + "\n} </dev/null")
	if err := cmd.Run(); cmd.ProcessState == nil {
		u.Fatal(err)
	}
	return outcome{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// expect runs the call with more flags, and checks its exit code.
func (u user) expect(code int, flags string) outcome {
	u.Helper()
	got := u.shell(u.line + " " + flags)
	if got.code != code {
		u.Errorf("%s %s: want the exit code %d, got %+v", u.line, flags, code, got)
	}
	return got
}

func (u user) expectJSON(code int, flags string) {
	u.Helper()
	got := u.expect(code, flags+" --json")
	var report struct {
		Schema int
		Error  *struct{ Message, Hint string }
	}
	err := json.Unmarshal([]byte(got.stdout), &report)
	isExplained := report.Error != nil && report.Error.Message != "" && report.Error.Hint != ""
	if err != nil || report.Schema != 1 || strings.Count(got.stdout, "\n") != 1 || got.stderr != "" ||
		isExplained != (code == 2) {
		u.Errorf("%s %s --json: %+v", u.line, flags, got)
	}
}

// expectError wants the cause and a hint on standard error, and nothing else.
func (u user) expectError(flags, cause string) {
	u.Helper()
	got := u.expect(2, flags)
	shape := regexp.MustCompile(`\Apreflight: error: .*` + cause + `.*\nhint: .+\n\z`)
	if got.stdout != "" || !shape.MatchString(got.stderr) {
		u.Errorf("%s %s: want an error about %q with a hint, got %+v", u.line, flags, cause, got)
	}
	u.expectJSON(2, flags)
}

func TestEveryCommandIsAmongTheCalls(t *testing.T) {
	help := newUser(t, call{}, "outside").shell("preflight --help").stdout
	_, commands, _ := strings.Cut(help, "\nSetting up:")
	commands, _, _ = strings.Cut(commands, "\nAdditional Commands:")
	names := regexp.MustCompile(`(?m)^  (\w+) `).FindAllStringSubmatch(commands, -1)
	if len(names) == 0 {
		t.Fatal("the help lists no command")
	}
	for _, name := range names {
		uses := func(c call) bool { return strings.HasPrefix(c.line+" ", fmt.Sprintf("preflight %s ", name[1])) }
		if !slices.ContainsFunc(calls, uses) {
			t.Errorf("add preflight %s to calls", name[1])
		}
	}
}

func TestCommandsAgree(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts several hundred programs")
	}
	for _, c := range calls {
		t.Run(c.line, func(t *testing.T) {
			t.Parallel()
			if signs, err := condition("have:ssh-keygen"); err != nil {
				t.Fatal(err)
			} else if !signs && strings.Contains(c.line, "attest") {
				t.Skip("it needs ssh-keygen")
			}
			c.agreesOnGoodWork(newUser(t, c, "good"))
			if c.blocks {
				c.agreesOnBadWork(newUser(t, c, "bad"))
			}
			if !c.anywhere {
				newUser(t, c, "outside").expectError("", "not in a git repository")
			}
			if !c.anyConfig {
				newUser(t, c, "broken").expectError("", "preflight.toml:1: unknown key no_such_key")
			}
		})
	}
}

func (c call) agreesOnGoodWork(u user) {
	u.expectError("--no-such-flag", "unknown flag: --no-such-flag")
	u.expectError("--format yaml", `--format cannot be "yaml": choose from text, json`)
	u.expectJSON(0, "")
	if got := u.expect(0, "--verbose"); got.stdout+got.stderr == "" {
		u.Errorf("%s --verbose says nothing", u.line)
	}
	if got := u.expect(0, "--quiet"); got.stderr != "" || (got.stdout != "") != c.answers {
		u.Errorf("%s --quiet: %+v", u.line, got)
	}
}

func (c call) agreesOnBadWork(u user) {
	u.expectJSON(1, "")
	if got := u.expect(1, "--quiet"); got.stdout+got.stderr == "" {
		u.Errorf("%s --quiet does not say what blocks", u.line)
	}
	for format, sign := range map[string]string{
		"markdown": "#", "sarif": `"level":"error"`, "junit": "<failure", "github": "::error ",
	} {
		if got := u.expect(1, "--format "+format); !strings.Contains(got.stdout, sign) {
			u.Errorf("%s --format %s shows no failure: %+v", u.line, format, got)
		}
	}
}
