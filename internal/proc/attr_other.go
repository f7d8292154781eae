//go:build unix && !linux

package proc

import "syscall"

// dieWithUs does nothing here, where only the reaper can end a process for us.
func dieWithUs(*syscall.SysProcAttr) {}
