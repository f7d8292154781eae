//go:build unix && !linux

package proc

import "syscall"

// dieWithUs does nothing here, where only the reaper can end a process for us.
func dieWithUs(*syscall.SysProcAttr) {}

// mark returns a number that no process has, so a stray is found only while it stays in the session.
func mark(int) uint64 { return 1 }

func markOf(int) (uint64, error) { return 0, nil }
