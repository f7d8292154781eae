//go:build linux || darwin

package proc

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// TestMain lets the test program start a child in a group of its own, as GNU timeout does.
func TestMain(m *testing.M) {
	if os.Getenv("PROC_TEST_ROLE") == "" {
		os.Exit(m.Run())
	}
	child := exec.Command("sleep", "60")
	child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if child.Start() == nil {
		fmt.Println(child.Process.Pid)
	}
}

func TestAChildThatLeavesItsGroupEndsWithItsCommand(t *testing.T) {
	var stdout bytes.Buffer
	exit, err := Run(t.Context(), Spec{
		Path: os.Args[0], Env: Env(os.Environ()).With("PROC_TEST_ROLE", "parent"),
		Stdout: &stdout, Isolate: true, Contain: true,
	})
	pid, _ := strconv.Atoi(strings.TrimSpace(stdout.String()))
	if err != nil || !exit.OK() || pid == 0 {
		t.Fatalf("%+v, %v, stdout %q", exit, err, &stdout)
	}
	if isRunning(pid) {
		t.Error("the child lives on")
	}
}
