//go:build linux

package bench

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// hygiene is what the peers run in place of the built-in checks.
const hygiene = `git status --porcelain >/dev/null || exit
! git diff --cached -U0 | grep -E '^\+.*(TODO|FIXME|println\()' || exit
`

// tool is a hook runner, and how to make it run a command at commit and at push.
type tool struct {
	// process is how its process is named.
	name, process string
	install       []string
	configure     func(command string) map[string]string
}

func gateWith(command string) map[string]string {
	if command == "" {
		return map[string]string{"preflight.toml": ""}
	}
	return map[string]string{"preflight.toml": fmt.Sprintf("[criteria]\nworks = %q\n", command)}
}

// The peers get one job, not one per step, which is their quickest set-up.
func peerWith(file, text string) func(string) map[string]string {
	return func(command string) map[string]string {
		return map[string]string{file: text, "check.sh": hygiene + command + "\n"}
	}
}

// ourTools is this tree's preflight, and with -before that revision's. A hook runs the program that installed it.
func (l *lab) ourTools() []tool {
	tools := []tool{{"preflight", "preflight", []string{"preflight", "install"}, gateWith}}
	if *before != "" {
		tools = append(tools, tool{"preflight at " + *before, "preflight", []string{l.buildAt(*before), "install"}, gateWith})
	}
	return tools
}

func peers() []tool {
	const job = "  jobs:\n    - run: sh check.sh\n"
	framework := peerWith(".pre-commit-config.yaml", `repos:
  - repo: local
    hooks:
      - {id: check, name: check, entry: sh check.sh, language: system, pass_filenames: false, always_run: true}
`)
	return []tool{
		{"lefthook", "lefthook", []string{"lefthook", "install"}, peerWith("lefthook.yml", "pre-commit:\n"+job+"pre-push:\n"+job)},
		{"prek", "prek", []string{"prek", "install", "-t", "pre-commit", "-t", "pre-push"}, framework},
		{"pre-commit", "python", []string{"pre-commit", "install", "-t", "pre-commit", "-t", "pre-push"}, framework},
	}
}

// race is a project for each tool, preflight's first.
type race struct {
	tools    []tool
	projects []*project
	// ours is how many of the tools are builds of preflight.
	ours int
}

func newRace(s seed) race {
	ours := s.ourTools()
	r := race{tools: append(ours, peers()...), ours: len(ours)}
	for i, t := range r.tools {
		p := s.clone(fmt.Sprint("project", i))
		p.publish(t.configure("false"))
		p.run(t.install...)
		if filepath.IsAbs(t.install[0]) { // or the same build would be measured twice
			p.run("grep", "-F", t.install[0], ".git/hooks/pre-commit")
		}
		p.mustBlock("a failing command", "")
		p.publish(t.configure("true"))
		p.mustBlock("a new marker", "// TO"+"DO: finish\n")
		r.projects = append(r.projects, p)
	}
	return r
}

// mustBlock shows that the tool does the work that it is timed on.
func (p *project) mustBlock(what, line string) {
	p.extend(p.sources[0], "\n"+line)
	p.run("git", "add", "--force", p.sources[0])
	p.exits(1, "git", "commit", "-m", "Add "+what)
	p.run("git", "reset", "-q", "--hard")
}

// run takes turns among the tools, starting with another in each round. The first two rounds warm up.
func (r race) run(command string, rounds int, work func(*project) sample) []series {
	for i, p := range r.projects {
		p.publish(r.tools[i].configure(command))
	}
	all := make([]series, len(r.projects))
	for round := range sized(rounds+2, 1) {
		for turn := range r.projects {
			i := (round + turn) % len(r.projects)
			if s := work(r.projects[i]); round >= sized(2, 0) {
				all[i] = append(all[i], s)
			}
		}
	}
	return all
}

// compare prints each tool's time, and the ratio of each build of preflight to the fastest peer.
func (r race) compare(work string, all []series, of func(series) time.Duration) {
	var times []time.Duration
	cells := []string{work}
	for _, s := range all {
		times = append(times, of(s))
		cells = append(cells, took(of(s)))
	}
	for _, ours := range times[:r.ours] {
		cells = append(cells, ratio(ours, slices.Min(times[r.ours:])))
	}
	row(cells...)
}

func BenchmarkPeers(b *testing.B) {
	for _, size := range []struct {
		name   string
		copies int
	}{{"Go", 1}, {"NineTimes", 9}} {
		b.Run(size.name, func(b *testing.B) {
			s := newLab(b).newSeed(size.copies)
			r := newRace(s)
			titles := []string{fmt.Sprintf("%d files", s.files)}
			for _, t := range r.tools {
				titles = append(titles, t.name)
			}
			titles = append(titles, "Ratio")
			if *before != "" {
				titles = append(titles, "Ratio at "+*before)
			}
			header(titles...)

			all := r.run("", *rounds, (*project).commit)
			r.compare("Commit hook, built-in checks only", all, series.hook)
			r.compare("The whole `git commit`", all, series.whole)

			all = r.run("true", *rounds, (*project).commit)
			r.compare("Commit hook with one trivial criterion", all, series.hook)
			r.compare("The whole `git commit`", all, series.whole)
			memory := []string{"Peak memory of the tool's own process"}
			for i, p := range r.projects {
				p.stage()
				memory = append(memory, megabytes(p.peak(r.tools[i].process, 0, "git", "commit", "-m", "Change")))
			}
			row(append(memory, make([]string, r.ours)...)...)

			r.compare("Commit, then push, with a 2 s test at both", r.run(fmt.Sprint("sleep ", sized(2, 0)), *rounds/4, func(p *project) sample {
				return sample{whole: p.commit().whole + p.hooked("push", "-q").whole}
			}), series.whole)
			r.compareAhead()

			cold := []string{"Commit hook with a cold snapshot"}
			for _, p := range r.projects[:r.ours] {
				p.publish(gateWith("true"))
				cold = append(cold, took(repeat(3, func() sample {
					p.dropSnapshots()
					return p.commit()
				}).hook()))
			}
			row(append(cold, make([]string, len(titles)-len(cold))...)...)
		})
	}
}
