package testscripts

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/preflight/preflight/internal/testutil"
)

// BenchmarkLargeChange reports the peak memory of the largest process of a
// blocked check, git's included. Linux counts this test's own as the least.
func BenchmarkLargeChange(b *testing.B) {
	const found = "// TODO: x\nconsole.log(1)\n"
	for _, c := range []struct {
		name  string
		files int
		text  func(n int) string
		file  string
	}{
		{"1000 files", 1000, func(n int) string { return strings.Repeat(fmt.Sprintf("let a = %d // words\n", n), 100) + found }, "f.js"},
		{"10000 files", 10_000, func(n int) string { return strings.Repeat(fmt.Sprintf("let a = %d // words\n", n), 100) + found }, "f.js"},
		{"4 GB of output", 1, func(int) string { return "criteria.loud = 'yes | head -c 4000000000; exit 1'" }, "preflight.toml"},
		{"20 MB in one line", 1, func(int) string { return strings.Repeat(`a="x";/* TODO */console.log(a);`, 650_000) }, "f.js"},
		{"20 MB of markers", 1, func(int) string { return strings.Repeat("//TODO\n", 2_900_000) }, "f.js"},
	} {
		b.Run(c.name, func(b *testing.B) {
			scratch := testutil.NewRepo(b)
			scratch.Write(c.file, c.text(0))
			for n := 1; n < c.files; n++ {
				scratch.Write(fmt.Sprintf("d%d/%d-%s", n%100, n, c.file), c.text(n))
			}
			scratch.Git("add", "--all")
			var peak int64
			for b.Loop() {
				cmd := exec.Command(filepath.Join(binaries, "preflight"), "check", "--staged")
				cmd.Dir, cmd.Env = scratch.Dir, scratch.Env
				if exit, ok := errors.AsType[*exec.ExitError](cmd.Run()); !ok || exit.ExitCode() != 1 {
					b.Fatalf("not blocked: %v", cmd.ProcessState)
				}
				peak = max(peak, int64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)) //nolint:unconvert // 32 bits on some systems
			}
			b.ReportMetric(float64(peak)/1000, "peak-MB")
		})
	}
}
