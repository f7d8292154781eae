package testscripts

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/preflight/preflight/internal/testutil"
)

// Runs are killed at random moments while the snapshot swings between a good
// and a broken tree. The run after each must be right, and the user's files untouched.
func TestKilledAtRandomMoments(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there a run that was killed cannot be told from one that failed")
	}
	t.Parallel()
	scratch := testutil.NewRepo(t)
	files := map[string]string{"preflight.toml": `[setup.deps]
run = "mkdir deps && sleep 0.01 && cp f0 deps/"
inputs = ["f0"]
keep = ["deps"]
[criteria]
good = "test ! -e leftover && touch leftover && test $(cat f* deps/f0 | grep -c good) = 201"
whole = "test $(cat f* deps/f0 | sort -u | wc -l) = 1"
`}
	var trees [2]string
	for i, word := range []string{"good", "evil"} {
		for n := range 200 {
			files[fmt.Sprint("f", n)] = word + "\n"
		}
		trees[i] = scratch.Tree(files)
	}
	scratch.Write("f1", "unstaged work\n")
	state := func() string {
		index, _ := os.ReadFile(filepath.Join(scratch.Dir, ".git", "index"))
		work, _ := os.ReadFile(filepath.Join(scratch.Dir, "f1"))
		return string(index) + string(work)
	}
	before := state()
	check := func(args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(binaries, "preflight"), append([]string{"check", "--only", "good,whole"}, args...)...)
		cmd.Dir, cmd.Env = scratch.Dir, scratch.Env
		return cmd
	}

	random := rand.New(rand.NewPCG(1, 2))
	span, killed := time.Duration(0), 0
	for round := range 30 {
		victim := check("--rev", trees[random.IntN(2)], "--no-cache")
		if err := victim.Start(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Duration(random.Float64() * float64(span)))
		_ = victim.Process.Kill()
		if _ = victim.Wait(); !victim.ProcessState.Exited() {
			killed++
		}

		which, started := random.IntN(2), time.Now()
		next := check("--rev", trees[which], fmt.Sprint("--no-cache=", round%3 > 0))
		out, _ := next.CombinedOutput()
		if next.ProcessState.ExitCode() != which || !strings.Contains(string(out), "ok    whole") {
			t.Fatalf("round %d: exit code %d, want %d\n%s", round, next.ProcessState.ExitCode(), which, out)
		}
		if round%3 > 0 {
			span = time.Since(started)
		}
	}
	if state() != before || killed == 0 {
		t.Errorf("the user's files changed, or no run was killed (%d were)", killed)
	}
}
