package proc

import "syscall"

// dieWithUs covers the instant between a process's start and the reaper's hearing of it.
func dieWithUs(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }
