//go:build unix

package proc

import (
	"errors"
	"syscall"

	"golang.org/x/sys/unix"
)

// signalStrays signals the processes that have left the group, and reports whether any is alive.
func (g group) signalStrays(signal syscall.Signal) (alive bool) {
	seen := map[int]bool{}
	// A process that ends while we look may have forked after the list was read.
	for again := g.mark != 0; again; {
		again = false
		for _, pid := range processes() {
			if seen[pid] {
				continue
			}
			seen[pid] = true
			stray, err := g.hasStray(pid)
			signalled := stray && syscall.Kill(pid, signal) == nil
			switch {
			case signalled && isRunning(pid):
				alive = true
			case stray || errors.Is(err, unix.ESRCH):
				again = true
			}
		}
	}
	return alive
}

func (g group) hasStray(pid int) (bool, error) {
	session, err := unix.Getsid(pid)
	var mark uint64
	if err == nil && session != g.leader {
		mark, err = markOf(pid)
	}
	if session != g.leader && mark != g.mark {
		return false, err
	}
	leader, err := unix.Getpgid(pid)
	return err == nil && leader != g.leader, err
}
