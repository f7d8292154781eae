package proc

import "golang.org/x/sys/unix"

func processes() []int {
	list, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	pids := make([]int, 0, len(list))
	for i := range list {
		// To getsid and kill, 0 is not the kernel but ourselves.
		if pid := int(list[i].Proc.P_pid); pid > 0 {
			pids = append(pids, pid)
		}
	}
	return pids
}

func isRunning(pid int) bool {
	const zombie = 5 // SZOMB in sys/proc.h
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	return err == nil && info.Proc.P_stat != zombie
}
