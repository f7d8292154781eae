//go:build linux

package bench

import (
	"fmt"
	"strings"
	"testing"
)

// timeAndMemory prints a row for a run of preflight that is blocked.
func (f folder) timeAndMemory(work string, args ...string) {
	args = append([]string{"preflight"}, args...)
	row(work, took(repeat(3, func() sample { return f.exits(1, args...) }).whole()), megabytes(f.peak("preflight", 1, args...)))
}

func BenchmarkLarge(b *testing.B) {
	l := newLab(b)
	source := func(n int) string {
		return strings.Repeat(fmt.Sprintf("let a = %d // words\n", n), 100) + "// TODO: x\nconsole.log(1)\n"
	}
	always := func(text string) func(int) string { return func(int) string { return text } }
	header("Blocked", "Time", "Memory")
	for i, c := range []struct {
		work, file string
		files      int
		text       func(n int) string
	}{
		{"1,000 new files, each with a marker and a debug call", "f.js", 1000, source},
		{"10,000 such files", "f.js", 10_000, source},
		{"20 MB in one line", "f.js", 1, always(strings.Repeat(`a="x";/* TODO */console.log(a);`, sized(650_000, 1)))},
		{"20 MB of markers", "f.js", 1, always(strings.Repeat("//TODO\n", sized(2_900_000, 1)))},
		{"A criterion that prints 4 GB", "preflight.toml", 1, always(fmt.Sprintf("criteria.loud = 'yes | head -c %d000; exit 1'", sized(4e6, 1)))},
	} {
		f := l.in(fmt.Sprint("large", i))
		f.write(c.file, c.text(0))
		for n := 1; n < sized(c.files, 1); n++ {
			f.write(fmt.Sprintf("d%d/%d-%s", n%100, n, c.file), c.text(n))
		}
		f.run("git", "init", "-q")
		f.run("git", "add", "--all")
		f.timeAndMemory(c.work, "check", "--staged")
	}
}
