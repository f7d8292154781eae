//go:build unix

package ahead

import "syscall"

// detach takes this process out of the terminal's session, so that closing that window does not end the run.
func detach() { _, _ = syscall.Setsid() }
