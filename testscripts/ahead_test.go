package testscripts

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/preflight/preflight/internal/testutil"
)

func init() { commands["settle"] = positive(0, cmdSettle) }

// settle waits until no run in the background is in progress, or about to start.
func cmdSettle(ts *testscript.TestScript, _ []string) {
	eventually(ts, "the end of the run in the background", func() bool {
		ts.Check(ts.Exec("preflight", "status", "--json"))
		return strings.Contains(ts.ReadFile("stdout"), `"state":"idle"`)
	})
}

// Good and bad trees are staged, and their runs are killed, overtaken or joined at random
// moments. Each commit must get the verdict of its own tree, and no process may be left.
func TestRacingAhead(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it reads /proc")
	}
	t.Parallel()
	scratch := testutil.NewRepo(t)
	scratch.Write("preflight.toml", `[setup.deps]
run = "mkdir deps && sleep 0.05 && head -n 1 f > deps/word"
inputs = ["f"]
keep = ["deps"]
[criteria]
good = "sleep 0.1; grep -q good f && grep -q good deps/word"
`)
	mark := "RACING_AHEAD=" + scratch.Dir
	run := func(program string, args ...string) (string, error) {
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir, cmd.Env = scratch.Dir, scratch.Env.With("RACING_AHEAD", scratch.Dir)
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	must := func(program string, args ...string) string {
		out, err := run(program, args...)
		if err != nil {
			t.Fatalf("%s %s: %v\n%s", program, args, err, out)
		}
		return out
	}
	preflight := filepath.Join(binaries, "preflight")
	must(preflight, "install", "--ahead")

	random := rand.New(rand.NewPCG(3, 4))
	stage := func(round int) (good bool) {
		good = random.IntN(2) == 0
		scratch.Write("f", fmt.Sprintln(map[bool]string{true: "good", false: "evil"}[good], round, random.Int()))
		must("git", "add", "--all")
		return good
	}
	// awaitRun returns the process of the run, or 0 if that is over already.
	awaitRun := func() int {
		for {
			var status struct {
				State string
				Run   struct{ PID int }
			}
			if err := json.Unmarshal([]byte(must(preflight, "status", "--json")), &status); err != nil {
				t.Fatal(err)
			}
			if status.State != "starting" {
				return status.Run.PID
			}
		}
	}
	killed := 0
	// On a busy machine a run may be over before the kill.
	for round := 0; round < 12 || killed == 0 && round < 120; round++ {
		good := stage(round)
		pid := awaitRun()
		time.Sleep(time.Duration(random.IntN(120)) * time.Millisecond)
		switch process, _ := os.FindProcess(pid); {
		case round%3 == 0 && pid != 0 && process.Kill() == nil:
			killed++
		case round%3 == 1:
			good = stage(round)
			time.Sleep(time.Duration(random.IntN(400)) * time.Millisecond)
		}
		out, err := run("git", "commit", "-m", "Change")
		if good != (err == nil) || !good && !strings.Contains(out, "blocked by good") {
			t.Fatalf("round %d: good is %v, and the commit says %v\n%s", round, good, err, out)
		}
	}
	if killed == 0 {
		t.Error("no run was killed")
	}
	for deadline := time.Now().Add(time.Minute); len(processesWith(mark)) > 0; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("left running: %s", processesWith(mark))
		}
	}
}

// processesWith lists the processes that have a variable.
func processesWith(entry string) (found []string) {
	files, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, file := range files {
		if env, _ := os.ReadFile(file); strings.Contains(string(env), entry+"\x00") {
			found = append(found, filepath.Dir(file))
		}
	}
	return found
}
