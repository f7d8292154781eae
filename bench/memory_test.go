//go:build linux

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// peak runs a command and returns, in bytes, the most memory that a process of this name below it held.
// It polls, which slows the run, so no time is taken from it.
func (f folder) peak(name string, exit int, args ...string) int64 {
	f.Helper()
	cmd := f.command(args...)
	f.must(cmd.Start())
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	var most int64
	for {
		select {
		case err := <-ended:
			f.exited(cmd, exit, err, "")
			return most
		case <-time.After(200 * time.Microsecond):
			most = max(most, highWater(fmt.Sprint(cmd.Process.Pid), name))
		}
	}
}

func highWater(pid, name string) int64 {
	var most int64
	if status, _ := os.ReadFile("/proc/" + pid + "/status"); strings.HasPrefix(string(status), "Name:\t"+name) {
		_, rest, _ := strings.Cut(string(status), "VmHWM:")
		_, _ = fmt.Sscan(rest, &most)
		most <<= 10
	}
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			most = max(most, highWater(child, name))
		}
	}
	return most
}
