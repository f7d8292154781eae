package scaffold

import (
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/words"
)

const header = `# Criteria run in a snapshot of the tree that is committed or pushed, which has
# no untracked or ignored file.
`

const checkLevels = `
[checks]
conflict.level = "block"
private-key.level = "block"
large-file.level = "block"
syntax.level = "block"
# Work that is not part of a push does not block it.
uncommitted.level = { push = "warn" }
untracked.level = { push = "warn" }
`

const noCriteria = `
# Name each claim, and the command that proves it:
# [criteria]
# "Tests pass" = "./run-tests.sh"
`

// document is TOML with comments, which the encoder cannot write.
type document struct{ text strings.Builder }

func (d *document) write(text string) { d.text.WriteString(text) }

func format(projects []*project, moved *moved, includes includes, mayProveNothing []string) string {
	d := &document{}
	d.write(header)
	var caches []string
	setups := 0
	for _, p := range projects {
		caches = append(caches, p.caches...)
		if p.setup != nil {
			setups++
		}
	}
	if slices.ContainsFunc(projects, func(p *project) bool { return p.paths != nil }) {
		d.write("# In a hook, a criterion with paths runs only when they change: widen them when\n")
		d.write("# its project comes to read a file outside them.\n")
	}
	d.movedSettings(moved)
	if len(includes.files) > 0 {
		d.write("\n")
		d.list("include", includes.globs())
	}
	d.write(checkLevels)
	d.vacuous(mayProveNothing)
	if len(projects)+len(moved.criteria)+len(includes.files) == 0 {
		d.write(noCriteria)
	}
	if len(caches) > 0 {
		d.write("\n# Build caches that stay from run to run.\n[snapshot]\n")
		d.list("keep", caches)
	}
	for _, p := range projects {
		d.setup(p)
	}
	d.movedJobs(moved, setups)
	for _, p := range projects {
		d.criteria(p, p.setups != nil && len(projects) > 1 && setups > 0)
	}
	d.reviewers(projects)
	return d.text.String()
}

// reviewers gives the first linter the role that verify always asks for.
func (d *document) reviewers(projects []*project) {
	first := true
	for _, p := range projects {
		if p.linter == nil {
			continue
		}
		name := "review-" + p.name
		d.write("\n")
		if first {
			d.write("# For preflight verify and review; the hooks do not run reviewers.\n")
			name, first = "code-reviewer", false
		}
		d.write("[reviews." + key(name) + "]\n")
		requires := map[string]string{p.linter.program: "install " + p.linter.program + " 2"}
		d.command("run", p.linter.run, p.dir, p.linter.env, requires)
		d.write("fail_on = \"high\"\nsetup = []\n")
	}
}

func (d *document) setup(p *project) {
	s := p.setup
	if s == nil {
		return
	}
	d.write("\n# " + s.comment + "\n[setup." + key(p.name) + "]\n")
	d.command("run", s.run, p.dir, s.env, p.requires)
	if len(s.keep) > 0 {
		d.list("inputs", s.inputs)
		d.list("keep", s.keep)
	}
}

func (d *document) criteria(p *project, nameSetups bool) {
	needs := p.needs
	for _, c := range p.checks {
		d.write("\n[criteria." + quote(c.title) + "]\n")
		if c.files != nil {
			d.formatter(p, c, nameSetups)
			continue
		}
		if c.advice != "" {
			d.comment(c.advice)
		}
		d.command("run", c.run, c.dir, c.env, p.requires)
		if c.junit != "" {
			d.write("junit = " + quote(c.junit) + "\n")
		}
		if !c.quick {
			d.list("stages", []string{"push"})
		}
		if nameSetups {
			d.list("setup", p.setups)
		}
		if needs != nil {
			d.list("needs", needs)
		}
		if p.paths != nil {
			d.list("paths", p.paths)
		}
		if c.prepares {
			needs = []string{c.title}
		}
	}
}

func (d *document) formatter(p *project, c check, nameSetups bool) {
	requires := p.requires
	if c.program != "" {
		requires = map[string]string{c.program: "install " + c.program}
	}
	d.command("fix", c.run, c.dir, c.env, requires)
	d.list("files", c.files)
	if c.program != "" && p.setup != nil {
		d.list("setup", nil)
	} else if nameSetups {
		d.list("setup", p.setups)
	}
}

// comment keeps any text within one comment.
func (d *document) comment(text string) { d.write("# " + render.Safe(text) + "\n") }

func (d *document) command(name, run, dir string, env, requires map[string]string) {
	d.write(name + " = " + quoteCommand(run) + "\n")
	if dir != "." {
		d.write("dir = " + quote(dir) + "\n")
	}
	d.table("env", env)
	d.table("requires", requires)
}

func (d *document) list(name string, items []string) {
	var quoted []string
	for _, item := range items {
		if item := quote(item); !slices.Contains(quoted, item) {
			quoted = append(quoted, item)
		}
	}
	d.write(name + " = [" + strings.Join(quoted, ", ") + "]\n")
}

func (d *document) table(name string, table map[string]string) {
	var pairs []string
	for _, entry := range sortedKeys(table) {
		pairs = append(pairs, key(entry)+" = "+quote(table[entry]))
	}
	if len(pairs) > 0 {
		d.write(name + " = { " + strings.Join(pairs, ", ") + " }\n")
	}
}

var (
	bareKey = words.Pattern(`^[\w-]+$`)
	// needsEscapes includes what is escaped on the way to a terminal, which a literal string would keep so.
	needsEscapes = words.Pattern(`'''|##\[|[\x00-\x08\x0b-\x1f\x7f-\x9f` +
		`\x{61c}\x{200e}\x{200f}\x{2028}-\x{202e}\x{2066}-\x{2069}]`)
)

func key(name string) string {
	if bareKey().MatchString(name) {
		return name
	}
	return quote(name)
}

// quoteCommand uses the form that needs no escapes, where there is one.
func quoteCommand(run string) string {
	switch {
	case needsEscapes().MatchString(run):
	case strings.Contains(run, "\n"):
		return "'''\n" + run + "\n'''"
	case strings.Contains(run, `"`) && !strings.Contains(run, "'"):
		return "'" + run + "'"
	}
	return quote(run)
}

func quote(text string) string {
	line, _ := toml.Marshal(map[string]string{"v": text}) // a string always encodes
	return strings.TrimSuffix(strings.TrimPrefix(string(line), "v = "), "\n")
}
