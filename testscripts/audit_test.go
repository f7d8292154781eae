package testscripts

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	commands["specs"] = positive(0, cmdSpecs)
	commands["statement"] = positive(2, cmdStatement)
	commands["audit-example"] = positive(3, cmdAuditExample)
	commands["approve-open"] = positive(0, cmdApproveOpen)
}

const auditSpecs = "audit/testdata"

// specs puts a small set of planning documents that agree with each other in the current folder.
func cmdSpecs(ts *testscript.TestScript, _ []string) {
	ts.Check(os.CopyFS(ts.MkAbs("."), os.DirFS(auditSpecs)))
}

// audit-example HEADING LANGUAGE FILE saves the first such block after a heading of docs/audit.md.
func cmdAuditExample(ts *testscript.TestScript, args []string) {
	_, section, _ := strings.Cut(ts.ReadFile(filepath.Join(root, "docs", "audit.md")), "# "+args[0]+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	block := recipeBlock(section, args[1])
	if block == "" {
		ts.Fatalf("docs/audit.md has no %s block under %q", args[1], args[0])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(block), 0o600))
}

type auditListing struct {
	Statements []json.RawMessage
	Queue      []string
}

func listAudit(ts *testscript.TestScript) (listing auditListing) {
	// Not through ts.Exec, which would fill the log with listings.
	cmd := exec.Command(filepath.Join(binaries, "preflight"), "audit", "--check", "--json")
	cmd.Dir, cmd.Env = ts.MkAbs("."), []string{"PATH=" + ts.Getenv("PATH"), "WORK=" + ts.Getenv("WORK"), "HOME=" + ts.Getenv("HOME")}
	for _, name := range []string{"PREFLIGHT_CACHE_DIR", "XDG_CACHE_HOME"} {
		cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
	}
	out, _ := cmd.Output()
	ts.Check(json.Unmarshal(out, &listing))
	return listing
}

// statement NAME REGEXP [FIELD VALUE...] finds the audit's one statement whose text matches,
// sets the variable NAME to its id, and checks its fields as json does.
func cmdStatement(ts *testscript.TestScript, args []string) {
	found := slices.DeleteFunc(listAudit(ts).Statements, func(raw json.RawMessage) bool {
		return !regexp.MustCompile(args[1]).MatchString(lookUp(ts, raw, "text"))
	})
	if len(found) != 1 {
		ts.Fatalf("%d statements match %s", len(found), args[1])
	}
	ts.Setenv(args[0], lookUp(ts, found[0], "id"))
	for pair := range slices.Chunk(args[2:], 2) {
		got, want := lookUp(ts, found[0], pair[0]), pair[1]
		if pattern, isPattern := strings.CutPrefix(want, "~"); got != want && (!isPattern || !regexp.MustCompile(pattern).MatchString(got)) {
			ts.Fatalf("%s is %q, want %q, in %s", pair[0], got, want, found[0])
		}
	}
}

// approve-open [ID...] approves all that is open in the audit, except these.
func cmdApproveOpen(ts *testscript.TestScript, except []string) {
	open := slices.DeleteFunc(listAudit(ts).Queue, func(id string) bool { return slices.Contains(except, id) })
	ts.Check(ts.Exec("preflight", "audit", "-q", "--decide", strings.Join(open, "=approve,")+"=approve"))
}

// A run that writes a document, an ADR, the log, the state and the report is killed while it does so.
// The same command, given again, must leave exactly what an undisturbed run leaves.
func TestAuditKilledWhileItWrites(t *testing.T) {
	t.Parallel()
	env, err := isolatedEnv(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	audit := func(dir string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(binaries, "preflight"), append([]string{"audit"}, args...)...)
		cmd.Dir, cmd.Env = dir, env
		return cmd
	}
	fresh := func() string {
		dir := t.TempDir()
		if err := os.CopyFS(dir, os.DirFS(auditSpecs)); err != nil {
			t.Fatal(err)
		}
		return dir
	}
	contents := func(dir string) string {
		var all strings.Builder
		_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, _ error) error {
			data, _ := os.ReadFile(filepath.Join(dir, name))
			fmt.Fprintf(&all, "== %s\n%s", name, data)
			return nil
		})
		// An ADR holds the date, and the state its digest.
		return regexp.MustCompile(`\d{4}-\d\d-\d\d(T[\d:]+Z)?|"from":"","to":"\w+"`).ReplaceAllString(all.String(), "")
	}
	calm := fresh()
	listing, _ := audit(calm, "--check", "--json").Output()
	idOf := func(text string) string {
		return string(regexp.MustCompile(`"check":"(S[\d.]+)","subject":0,"message":"[^"]*` + text).FindSubmatch(listing)[1])
	}
	args := []string{"--decide", idOf("single container") + "=modify", "--text", "The API runs as two containers.", "--decide", idOf("200 plants") + "=deny", "--text", "no"}
	if out, err := audit(calm, args...).CombinedOutput(); err != nil || !bytes.Contains(out, []byte("ADR-001")) {
		t.Fatalf("%v\n%s", err, out)
	}

	random, midway := rand.New(rand.NewPCG(3, 4)), 0
	for round := 0; round < 30 || midway < 3 && round < 500; round++ {
		dir := fresh()
		state := filepath.Join(dir, "docs/decisions/product-audit.json")
		victim := audit(dir, args...)
		if err := victim.Start(); err != nil {
			t.Fatal(err)
		}
		// The writing starts with the state, and takes about a millisecond.
		for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); {
			if _, err := os.Stat(state); err == nil {
				break
			}
		}
		for until := time.Now().Add(time.Duration(random.IntN(1500)) * time.Microsecond); time.Now().Before(until); {
			continue
		}
		_ = victim.Process.Kill()
		_ = victim.Wait()
		if data, _ := os.ReadFile(state); bytes.Contains(data, []byte(`"pending":`)) {
			midway++
			if out, _ := audit(dir, "--check").Output(); !bytes.Contains(out, []byte("cut short")) {
				t.Fatalf("round %d: --check does not say that a run was cut short:\n%s", round, out)
			}
		}
		if out, err := audit(dir, args[:len(args)*(round%2)]...).CombinedOutput(); err != nil {
			t.Fatalf("round %d: %v\n%s", round, err, out)
		}
		if got, want := contents(dir), contents(calm); got != want {
			t.Fatalf("round %d left\n%s\nwant\n%s", round, got, want)
		}
	}
	if midway == 0 {
		t.Skip("no run was caught while it wrote")
	}
}
