//go:build linux

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// compareAhead turns install --ahead on for this tree's build, and prints its rows.
func (r race) compareAhead() {
	ours := r.projects[0]
	add := func(p *project) sample {
		s := p.stage()
		p.settle()
		return s
	}
	alone := race{tools: r.tools[:1], projects: r.projects[:1]}
	adds := alone.run("true", *rounds, add)
	ours.run("preflight", "install", "--ahead")
	adds = append(adds, alone.run("true", *rounds, add)...)

	// The runs are counted, so that one which was missed or repeated shows.
	test := fmt.Sprintf("echo >> $HOME/runs; sleep %d", sized(2, 0))
	all := r.run(test, *rounds/4, func(p *project) sample {
		p.write("../runs", "")
		p.stage()
		time.Sleep(time.Duration(sized(5, 0)) * time.Second)
		// No trace, which a run in the background would go on writing to.
		s := sample{whole: p.run("git", "commit", "-q", "-m", "Change").whole + p.run("git", "push", "-q").whole}
		p.settle()
		runs, err := os.ReadFile(filepath.Join(p.home, "runs"))
		if p.must(err); len(runs) == 0 || p == ours && len(runs) > 1 {
			p.Fatalf("the test ran %d times in %s", len(runs), p.dir)
		}
		return s
	})
	r.compare("Commit, then push, 5 s after staging with `--ahead`", all, series.whole)
	ours.run("preflight", "uninstall", "--ahead")

	for i, work := range []string{"`git add` of ten files", "`git add` with `--ahead`"} {
		row(append([]string{work, took(adds[i].whole())}, make([]string, len(r.tools)-1+r.ours)...)...)
	}
}

// settle waits for a run in the background, which would slow what is timed next.
func (p *project) settle() {
	if _, err := os.Stat(filepath.Join(p.dir, ".git", "hooks", "post-index-change")); err != nil {
		return
	}
	for !strings.Contains(p.line("preflight", "status", "--json"), `"state":"idle"`) {
		time.Sleep(50 * time.Millisecond)
	}
}
