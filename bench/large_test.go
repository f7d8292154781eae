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
	f := l.in("specs")
	f.timeAndMemory(fmt.Sprintf("`audit --check` on %.1f MB of specs", float64(f.writeSpecs(sized(3300, 3)))/1e6), "audit", "--check")
}

// writeSpecs writes a set of documents about so many features, and returns its size.
func (f folder) writeSpecs(features int) (size int) {
	var list, spec, journeys, tests, settings, answers strings.Builder
	list.WriteString("# Features\n\n## Goal\n\nA depot ships an order within 2 days.\n\n## Out of scope\n\n- Air freight\n\n## Summary\n\n| ID | Feature | Status |\n|---|---|---|\n")
	spec.WriteString("# Spec\n\n## Components\n\n")
	settings.WriteString("# Settings\n\n| Key | Default | Meaning |\n|---|---|---|\n")
	answers.WriteString("# Decisions\n\n| ID | Topic | Decision | Status |\n|---|---|---|---|\n")
	nouns := strings.Fields("invoice parcel route label manifest pallet refund quote tariff driver dock crate permit survey ledger")
	for n := 1; n <= features; n++ {
		thing := fmt.Sprintf("%s %s %s", nouns[n/225%15], nouns[n/15%15], nouns[n%15])
		fmt.Fprintf(&list, "| F%d | Users can export the %s as a file | Planned |\n", n, thing)
		fmt.Fprintf(&spec, `### The %[2]s service

This component implements F%[1]d. The %[2]s service stores its records in Postgres, and publishes each change to the queue.
Validation of the %[2]s runs before its conversion. P95 latency of the %[2]s export is under %[3]d ms.

- A %[2]s is kept for %[4]d days.
- Guests cannot delete a %[2]s.
- `+"`LIMIT_%[1]d`"+` defaults to %[3]d.
- Assumed: one region serves every %[2]s.

`, n, thing, 100+n%400, 7+n%90)
		fmt.Fprintf(&journeys, "## UJ-%04[1]d: Export the %[2]s\n\n**Features**: F%[1]d\n\n1. The user opens the %[2]s.\n2. The app shows its %[3]d latest changes.\n3. The user chooses a format, and the app writes the file.\n\n", n, thing, 5+n%20)
		fmt.Fprintf(&tests, "### TC-%04[1]d: Export of the %[2]s\n\nCovers F%[1]d and UJ-%04[1]d. The exported file must hold all %[3]d changes of the %[2]s.\n\n", n, thing, 5+n%20)
		fmt.Fprintf(&settings, "| `LIMIT_%d` | %d | The most rows of a %s |\n", n, 100+n%400+n%50/49, thing)
		fmt.Fprintf(&answers, "| REQ-%04d | Retention | A %s is kept for %d days | confirmed |\n", n, thing, 7+n%90)
	}
	for name, text := range map[string]*strings.Builder{
		"feature-list": &list, "spec": &spec, "user-journeys": &journeys, "test-plan": &tests, "config-spec": &settings, "decisions/requirements-decisions": &answers,
	} {
		f.write("docs/"+name+".md", text.String())
		size += text.Len()
	}
	return size
}
