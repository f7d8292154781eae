package proc

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// group is a job object. Closing it, as our death does too, kills its processes.
type group windows.Handle

func startGroup(cmd *exec.Cmd, _ bool) (group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	err = group(job).setLimits(windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)
	if err == nil {
		// It must not start a child before it is in the job, and Git's sh.exe starts one at once.
		cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED}
		err = cmd.Start()
	}
	if err != nil {
		return 0, errors.Join(err, windows.CloseHandle(job))
	}
	var assignErr error
	err = cmd.Process.WithHandle(func(process uintptr) {
		assignErr = windows.AssignProcessToJobObject(job, windows.Handle(process))
		if assignErr == nil {
			assignErr = resume(process)
		}
	})
	if err := errors.Join(err, assignErr); err != nil {
		return 0, errors.Join(err, cmd.Process.Kill(), cmd.Wait(), windows.CloseHandle(job))
	}
	return group(job), nil
}

// ntResumeProcess needs no handle of the first thread, which Go does not keep.
var ntResumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

func resume(process uintptr) error {
	if status, _, _ := ntResumeProcess.Call(process); uint32(status) != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

func (g group) setLimits(flags uint32) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = flags
	_, err := windows.SetInformationJobObject(windows.Handle(g), windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	return err
}

// release lets the group outlive us.
func (g group) release() {
	_ = g.setLimits(0)
	_ = windows.CloseHandle(windows.Handle(g))
}

// end kills the group at once: Windows has no signal that asks.
func (g group) end(time.Duration) {
	_ = windows.TerminateJobObject(windows.Handle(g), 1)
	_ = windows.CloseHandle(windows.Handle(g))
}

func terminate(process *os.Process) error { return process.Kill() }

func lowerPriority(*os.Process) {}

// exitCode never returns a multiple of 256 for a failure. git and sh read only the low byte of a code
// that we pass on, and a signal ends the sh of Git for Windows with its number in the byte above.
func exitCode(state *os.ProcessState) int {
	code := state.ExitCode()
	if code != 0 && code&0xff == 0 {
		return 128 + code>>8&0x7f
	}
	return code
}

// Shell returns the path of the sh that comes with Git for Windows.
func Shell() (string, error) {
	if git, err := exec.LookPath("git"); err == nil {
		// git.exe is in cmd, bin, mingw64/bin or mingw64/libexec/git-core.
		dir := filepath.Dir(git)
		for range 3 {
			dir = filepath.Dir(dir)
			if shell, err := exec.LookPath(filepath.Join(dir, "bin", "sh.exe")); err == nil {
				return shell, nil
			}
		}
	}
	return exec.LookPath("sh")
}
