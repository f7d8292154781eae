package proc

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/windows"
)

// TestMain lets the test program play the process under test.
func TestMain(m *testing.M) {
	switch role := os.Getenv("PROC_TEST_ROLE"); role {
	case "":
		os.Exit(m.Run())
	case "parent":
		child := exec.Command(os.Args[0])
		child.Env = as("sleeper").Env
		if child.Start() == nil {
			fmt.Println(child.Process.Pid)
		}
	case "sleeper":
		time.Sleep(5 * time.Minute)
	default:
		code, _ := strconv.Atoi(role)
		os.Exit(code)
	}
}

func as(role string) Spec {
	self, _ := os.Executable()
	return Spec{Path: self, Env: Env(os.Environ()).With("PROC_TEST_ROLE", role), Isolate: true}
}

func TestAFailureShowsInTheLowByteOfItsCode(t *testing.T) {
	for code, want := range map[int]int{0: 0, 3: 3, 9 << 8: 137, 1 << 16: 128} {
		if exit, err := Run(t.Context(), as(strconv.Itoa(code))); err != nil || exit.Code != want {
			t.Errorf("code %d became %+v, %v", code, exit, err)
		}
	}
}

func TestAChildEndsWithItsCommand(t *testing.T) {
	var stdout bytes.Buffer
	spec := as("parent")
	spec.Stdout = &stdout
	exit, err := Run(t.Context(), spec)
	pid, _ := strconv.Atoi(strings.TrimSpace(stdout.String()))
	if err != nil || !exit.OK() || pid == 0 {
		t.Fatalf("%+v, %v, stdout %q", exit, err, &stdout)
	}
	child, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return // it is gone
	}
	defer func() { _ = windows.CloseHandle(child) }()
	if event, err := windows.WaitForSingleObject(child, 60_000); event != windows.WAIT_OBJECT_0 {
		t.Errorf("the child lives on: %v", err)
	}
}

func TestATimeoutEndsTheJob(t *testing.T) {
	spec := as("sleeper")
	spec.Timeout = 20 * time.Millisecond
	if exit, err := Run(t.Context(), spec); err != nil || !exit.TimedOut {
		t.Errorf("%+v, %v", exit, err)
	}
}

func TestAnEnvironmentIsReadAsShReadsIt(t *testing.T) {
	dir := t.TempDir()
	script := filepath.Join(dir, "lint")
	if err := os.WriteFile(script, []byte("#!/bin/sh\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	env := Env{"Path=" + dir, `USERPROFILE=C:\Users\u`, "NPM_PACKAGE_NAME=a"}.Without("npm_package_*")
	if found, _ := env.LookPath("lint", ""); found != script || env.Get("HOME") != `C:\Users\u` || len(env) != 2 {
		t.Errorf("found %q and the home %q in %q", found, env.Get("HOME"), env)
	}
}
