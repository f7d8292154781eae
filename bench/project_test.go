//go:build linux

package bench

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// seed is a bare repository of Go's own source tree, from which each project is cloned.
type seed struct {
	folder
	files int
	// sources are the files that get changed.
	sources []string
}

// newSeed holds the tree once, or side by side as often as asked.
func (l *lab) newSeed(copies int) seed {
	s := seed{folder: l.in("seed.git")}
	l.in(".").run("git", "init", "-q", "--bare", s.dir)
	source := filepath.Join(l.goTool("env", "GOROOT"), "src", []string{".", "container"}[sized(0, 1)])
	s.run("git", "--work-tree", source, "add", "--all", "--force")
	tree := s.line("git", "write-tree")
	for n := 1; n < copies; n++ {
		s.run("git", "--work-tree", source, "read-tree", fmt.Sprintf("--prefix=copy%d/", n), tree)
	}
	s.run("git", "update-ref", "HEAD", s.line("git", "commit-tree", "-m", "Start", s.line("git", "write-tree")))
	s.run("git", "gc", "-q")
	for name := range strings.Lines(s.line("git", "ls-tree", "-r", "--name-only", "HEAD")) {
		if s.files++; strings.HasSuffix(name, ".go\n") && !strings.Contains(name, "vendor/") && !strings.Contains(name, "testdata/") {
			s.sources = append(s.sources, strings.TrimSpace(name))
		}
	}
	return s
}

func (f folder) line(args ...string) string { return strings.TrimSpace(f.run(args...).output) }

// project is a working tree with a remote of its own.
type project struct {
	folder
	sources []string
	// Every project makes the same changes, in the same order.
	random *rand.Rand
}

func (s seed) clone(name string) *project {
	s.run("git", "clone", "-q", "--bare", ".", "../"+name+".git")
	s.run("git", "clone", "-q", "../"+name+".git", "../"+name)
	p := &project{s.in(name), s.sources, rand.New(rand.NewPCG(1, 2))}
	// git rereads every file that is as young as its index.
	time.Sleep(time.Duration(sized(1100, 0)) * time.Millisecond)
	p.run("git", "update-index", "--refresh", "--force-write-index")
	return p
}

// publish commits and pushes files, past the hooks.
func (p *project) publish(files map[string]string) {
	for name, content := range files {
		p.write(name, content)
		p.run("git", "add", "--force", name)
	}
	p.run("git", "commit", "-q", "--no-verify", "--allow-empty", "-m", "Set up")
	p.run("git", "push", "-q", "--no-verify")
}

// stage changes ten files in a way that no earlier run has seen.
func (p *project) stage() sample {
	var changed []string
	for len(changed) < min(10, len(p.sources)) {
		if name := p.sources[p.random.IntN(len(p.sources))]; !slices.Contains(changed, name) {
			p.extend(name, fmt.Sprintf("\nvar _ = %d\n", p.random.Int32()))
			changed = append(changed, name)
		}
	}
	return p.run(append([]string{"git", "add", "--force", "--"}, changed...)...)
}

func (p *project) commit() sample {
	p.stage()
	return p.hooked("commit", "-q", "-m", "Change")
}

func (p *project) dropSnapshots() {
	p.must(os.RemoveAll(filepath.Join(p.home, ".cache", "preflight")))
}
