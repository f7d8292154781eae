//go:build linux

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func BenchmarkScale(b *testing.B) {
	p := newLab(b).newSeed(1).clone("project")
	p.publish(gateWith("true"))
	p.run("preflight", "install")
	p.commit()
	header("Work", "Time")
	row("`preflight --version`", took(repeat(201, func() sample { return p.run("preflight", "--version") }).whole()))

	commits, tags := sized(1000, 3), sized(200, 3)
	row(fmt.Sprintf("Push hook, %d new commits", commits), took(repeat(3, func() sample {
		p.grow(commits, false)
		return p.hooked("push", "-q")
	}).hook()))
	row(fmt.Sprintf("Push hook, %d tags on commits that the remote has", tags), took(repeat(3, func() sample {
		p.grow(tags, true)
		p.run("git", "push", "-q", "--no-verify")
		return p.hooked("push", "-q", "--tags")
	}).hook()))
	row(fmt.Sprintf("Push hook, %d tags on new commits, each tree judged", tags), took(repeat(1, func() sample {
		p.grow(tags, true)
		return p.hooked("push", "-q", "--tags")
	}).hook()))
	p.publish(map[string]string{"preflight.toml": "each_commit = true\n" + gateWith("true")["preflight.toml"]})
	row(fmt.Sprintf("Push hook, %d new commits with `each_commit`", commits), took(repeat(1, func() sample {
		p.grow(commits, false)
		return p.hooked("push", "-q")
	}).hook()))

	criteria := sized(500, 3)
	p.publish(map[string]string{"preflight.toml": "[criteria]\n" + numbered(criteria, "\"Claim %[1]d\" = \"test %[1]d -gt 0\"\n")})
	row(fmt.Sprintf("Commit hook, %d criteria", criteria), took(repeat(5, p.commit).hook()))
	row("Push hook after it, all of them reused", took(repeat(5, func() sample {
		p.commit()
		return p.hooked("push", "-q")
	}).hook()))

	tasks := sized(1000, 3)
	plan := numbered(tasks, "### %[1]d. Step %[1]d\n**Verify**: `ls . >/dev/null && test -d . -a %[1]d`\n**Status**: pending\n\n")
	sweep := func(flags ...string) string {
		return took(repeat(3, func() sample {
			p.write("plan.md", plan)
			return p.run(append([]string{"preflight", "sweep", "plan.md"}, flags...)...)
		}).whole())
	}
	row(fmt.Sprintf("`sweep --list`, %d tasks", tasks), sweep("--list"))
	row("`sweep`, one task at a time", sweep("--no-cache"))
	row("`sweep --jobs 2`", sweep("--no-cache", "--jobs", "2"))
	row("`sweep`, all of them reused", sweep())
}

func numbered(count int, format string) string {
	var text strings.Builder
	for n := range count {
		fmt.Fprintf(&text, format, n+1)
	}
	return text.String()
}

// grow adds commits that each change one file, past the hooks.
func (p *project) grow(commits int, tagged bool) {
	var stream strings.Builder
	from := "from refs/heads/main^0\n"
	for n := range commits {
		name, id := p.sources[p.random.IntN(len(p.sources))], p.random.Int64()
		text, err := os.ReadFile(filepath.Join(p.dir, name))
		p.must(err)
		text = fmt.Appendf(text, "\nvar _ = %d\n", id)
		fmt.Fprintf(&stream, "commit refs/heads/grown\nmark :%d\ncommitter Bench <bench@example.com> now\ndata 7\nChange\n%sM 644 inline %s\ndata %d\n%s\n", n+1, from, name, len(text), text)
		if from = ""; tagged {
			fmt.Fprintf(&stream, "reset refs/tags/v%d\nfrom :%d\n", id, n+1)
		}
	}
	cmd := p.command("git", "fast-import", "--quiet", "--date-format=now")
	cmd.Stdin = strings.NewReader(stream.String())
	s, err := p.try(cmd)
	p.must(err, s.output)
	p.run("git", "merge", "-q", "--ff-only", "grown")
	p.run("git", "branch", "-q", "-D", "grown")
}

// BenchmarkGoTest shows whether Go's build and test caches serve the snapshot as they serve the working tree.
func BenchmarkGoTest(b *testing.B) {
	const module, changed = "golang.org/x/text", "search/search.go"
	l := newLab(b)
	l.goTool("mod", "download", module)
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOPROXY", "GOSUMDB"} {
		l.env = append(l.env, name+"="+l.goTool("env", name))
	}
	l.in(".").run("cp", "-r", "--no-preserve=mode", l.goTool("list", "-m", "-f", "{{.Dir}}", module), "text")
	p := &project{folder: l.in("text")}
	command := "go test " + []string{"./...", "./search"}[sized(0, 1)]
	p.write("preflight.toml", gateWith(command)["preflight.toml"])
	p.run("git", "init", "-q")
	p.run("git", "add", "--all")
	p.run("git", "commit", "-q", "-m", "Start")

	var inTree, inSnapshot series
	for round := range sized(2+7, 1) {
		p.extend(changed, fmt.Sprintf("\nfunc init() { _ = %d; Round%[1]d++ }\n\nvar Round%[1]d int\n", round))
		p.run("git", "add", changed)
		tree, snapshot := p.run("sh", "-c", command), p.run("preflight", "check", "--staged", "--only", "works", "-v")
		if round >= sized(2, 0) {
			inTree, inSnapshot = append(inTree, tree), append(inSnapshot, snapshot)
		}
	}
	header("`"+command+"` after a change to one package", "Time", "Packages cached", "Packages tested")
	for _, place := range []struct {
		name string
		runs series
	}{{"In the working tree", inTree}, {"In the snapshot, with all of preflight's work", inSnapshot}} {
		output := place.runs[len(place.runs)-1].output
		cached := strings.Count(output, "\t(cached)")
		row(place.name, took(place.runs.whole()), fmt.Sprint(cached), fmt.Sprint(strings.Count(output, "ok  \t")-cached))
	}
}
