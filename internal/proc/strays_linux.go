package proc

import (
	"bytes"
	"math/rand/v2"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// dieWithUs has the kernel kill the process if we die before the reaper knows of it.
func dieWithUs(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }

// mark gives a process a random number that all its descendants inherit, and returns it.
//
// The number is the soft limit on file locks, which Linux has not enforced since 2.4.
// Unlike a variable it survives env -i and daemons that overwrite their environment,
// and unlike a subreaper it tells concurrent commands apart and outlives us.
// Where the limit cannot be set, no process has the number.
func mark(pid int) uint64 {
	number := 1<<62 | rand.Uint64N(1<<62)
	_ = unix.Prlimit(pid, unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: number, Max: unix.RLIM_INFINITY}, nil)
	return number
}

func markOf(pid int) (uint64, error) {
	var limit unix.Rlimit
	err := unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit)
	return limit.Cur, err
}

func processes() []int {
	entries, _ := os.ReadDir("/proc")
	var pids []int
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// isRunning is false for a zombie, which may stay for good in a container without an init.
func isRunning(pid int) bool {
	status, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status")
	return err == nil && !bytes.Contains(status, []byte("\nState:\tZ"))
}
