package testscripts

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { commands["terminal"] = positive(2, cmdTerminal) }

// terminal drives a shell in a tmux server of the script's own:
//
//	terminal open COLUMNS ROWS   starts it in the current folder
//	terminal keys KEY...         types, as tmux send-keys does
//	terminal shows REGEXP        waits for a match, and puts the screen and its history on stdout
func cmdTerminal(ts *testscript.TestScript, args []string) {
	tmux := func(args ...string) {
		ts.Check(ts.Exec("tmux", append([]string{"-u", "-L", "script", "-f", os.DevNull}, args...)...))
	}
	switch args[0] {
	case "open":
		// The path of a socket must be short, which that of $WORK need not be.
		dir, err := os.MkdirTemp("", "tmux")
		ts.Check(err)
		ts.Setenv("TMUX_TMPDIR", dir)
		ts.Defer(func() {
			_ = ownTmux(dir, "kill-server").Run()
			_ = os.RemoveAll(dir)
		})
		tmux("new-session", "-d", "-x", args[1], "-y", args[2], "env", "PS1=ready> ", "sh", "-i")
		cmdTerminal(ts, []string{"shows", "^ready>"})
	case "keys":
		tmux(append([]string{"send-keys"}, args[1:]...)...)
	case "shows":
		// The deadline guards against a hang, and measures nothing.
		pattern, deadline := regexp.MustCompile("(?m)"+args[1]), time.Now().Add(2*time.Minute)
		for ; ; time.Sleep(50 * time.Millisecond) {
			screen, err := ownTmux(ts.Getenv("TMUX_TMPDIR"), "capture-pane", "-p", "-S", "-").Output()
			if ts.Check(err); pattern.Match(screen) {
				_, _ = fmt.Fprintf(ts.Stdout(), "%s", screen)
				return
			} else if time.Now().After(deadline) {
				ts.Fatalf("no match for %s on the screen:\n%s", args[1], screen)
			}
		}
	default:
		ts.Fatalf("terminal cannot %s", args[0])
	}
}

func ownTmux(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command("tmux", append([]string{"-u", "-L", "script"}, args...)...)
	cmd.Env = []string{"TMUX_TMPDIR=" + dir}
	return cmd
}
