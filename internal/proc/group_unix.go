//go:build unix

package proc

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"
)

// group is a process group, and the processes that have left it but bear its mark.
type group struct {
	leader int
	// mark is zero if only the group counts.
	mark uint64
}

// gateScript runs its arguments once it gets a line, and never if we die first.
const gateScript = `read -r preflight_gate <&3 && exec "$@" 3<&-`

func startGroup(cmd *exec.Cmd, contain bool) (group, error) {
	// A new session has no terminal, so a password prompt fails at once
	// instead of stopping the process until its timeout.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	dieWithUs(cmd.SysProcAttr)
	shell, err := Shell()
	if err == nil {
		err = reaper.start(shell)
	}
	if err != nil {
		return group{}, err
	}
	if contain {
		// The process must not fork before it is marked and the reaper knows of it.
		gate, opener, err := os.Pipe()
		if err != nil {
			return group{}, err
		}
		defer func() {
			_, _ = opener.WriteString("\n")
			closeAll([]*os.File{gate, opener})
		}()
		cmd.Args = append([]string{shell, "-c", gateScript, shell, cmd.Path}, cmd.Args[1:]...)
		cmd.Path = shell
		cmd.ExtraFiles = []*os.File{gate}
	}
	if err := cmd.Start(); err != nil {
		return group{}, err
	}
	g := group{leader: cmd.Process.Pid}
	if contain {
		g.mark = mark(g.leader)
	}
	reaper.watch(g, true)
	return g, nil
}

// end asks the group to end, and kills what is left of it after patience.
func (g group) end(patience time.Duration) {
	defer g.release()
	if !g.signal(syscall.SIGTERM) || waitUntil(patience, func() bool { return !g.signal(0) }) {
		return
	}
	g.signal(syscall.SIGKILL)
	// Strays are killed one by one, so one may have forked meanwhile.
	waitUntil(grace, func() bool { return !g.signalStrays(syscall.SIGKILL) })
}

func waitUntil(patience time.Duration, done func() bool) bool {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
		if done() {
			return true
		}
	}
	return false
}

// release lets the group outlive us.
func (g group) release() { reaper.watch(g, false) }

// signal reports whether there was any process to get it.
func (g group) signal(signal syscall.Signal) bool {
	// The group comes first: a process that leaves it in between is then found as a stray.
	inGroup := syscall.Kill(-g.leader, signal) == nil
	return g.signalStrays(signal) || inGroup
}

// reaper kills our process groups if we are killed ourselves. Left running,
// they would write into a snapshot that the next run takes for its own.
var reaper watcher

// watcher is a shell that reads the list of live groups until its input ends.
type watcher struct {
	mu   sync.Mutex
	in   io.Writer
	live map[group]struct{}
}

// watcherScript reads lines of LEADER:MARK. It kills by mark until it finds no new process.
const watcherScript = `
while read -r line; do live=$line; done
for group in $live; do kill -s KILL -- "-${group%:*}"; done
for group in $live; do
	mark=${group#*:} last=none
	while [ "$mark" != 0 ]; do
		found=$(grep -ls "^Max file locks  *$mark " /proc/[0-9]*/limits)
		[ "$found" != "$last" ] || break
		for file in $found; do
			file=${file%/limits}
			kill -s KILL "${file#/proc/}"
		done
		last=$found
	done
done`

func (w *watcher) start(shell string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.in != nil {
		return nil
	}
	cmd := exec.Command(shell, "-c", watcherScript) // it must outlive every context
	cmd.Dir, cmd.Env = "/", []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	in, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	// With a mark of its own it outlives an outer run that kills us, and ends our commands.
	mark(cmd.Process.Pid)
	w.in, w.live = in, map[group]struct{}{}
	return nil
}

func (w *watcher) watch(g group, live bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if live {
		w.live[g] = struct{}{}
	} else {
		delete(w.live, g)
	}
	var line strings.Builder
	for g := range w.live {
		fmt.Fprintf(&line, "%d:%d ", g.leader, g.mark)
	}
	_, _ = io.WriteString(w.in, line.String()+"\n")
}

func terminate(process *os.Process) error { return process.Signal(syscall.SIGTERM) }

// lowerPriority is mild, so that on a busy machine the process still gets a third of a share.
func lowerPriority(process *os.Process) {
	const niceness = 5
	_ = syscall.Setpriority(syscall.PRIO_PROCESS, process.Pid, niceness)
}

func exitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

// Shell returns the path of the POSIX shell.
func Shell() (string, error) {
	if _, err := os.Stat("/bin/sh"); err == nil {
		return "/bin/sh", nil
	}
	return exec.LookPath("sh")
}
