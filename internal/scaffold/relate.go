package scaffold

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/words"
)

// relate gives each project its names, the set-ups that it needs and, where it stands alone, its paths.
func (t *tree) relate(projects []*project, moved *moved) {
	names, titles := namer{}, moved.titles
	for _, p := range projects {
		p.name = names.unique(strings.ToLower(p.toolchain)+"-"+claimid.Slug(p.dir), "-%d")
		p.name = strings.TrimSuffix(p.name, "-")
		for i := range p.checks {
			c := &p.checks[i]
			c.dir = cmp.Or(c.dir, p.dir)
			c.title = p.toolchain + " " + c.claim
			if c.dir != "." {
				c.title += " in " + c.dir
			}
			c.title = titles.unique(c.title, " (%d)")
		}
		if len(projects) > 1 && t.standsAlone(p) {
			p.paths = []string{literal(p.dir)}
		}
	}
	for _, p := range projects {
		if p.toolchain != makeToolchain { // a recipe may call on any project
			p.setups = setupsFor(p, projects)
		}
		p.needs = buildsFor(p, projects)
		if p.movedBuild != "" {
			p.needs = append(p.needs, p.movedBuild)
		}
	}
	for _, job := range moved.criteria {
		t.giveSetups(job, projects)
	}
}

// buildsFor lists the last build step of each Node project that p uses: Node loads a package as it finds it.
func buildsFor(p *project, projects []*project) []string {
	uses := func(from, other *project) bool { return bothNode(from, other) && from.refersTo(other) }
	var titles []string
	for _, other := range reach(p, projects, uses)[1:] {
		// Of two that use each other, only the later can wait.
		comesFirst := slices.Index(projects, p) < slices.Index(projects, other)
		if slices.Contains(reach(other, projects, uses), p) && comesFirst {
			continue
		}
		for _, c := range slices.Backward(other.checks) {
			if c.prepares {
				titles = append(titles, c.title)
				break
			}
		}
	}
	return titles
}

func bothNode(a, b *project) bool {
	return a.toolchain == nodeToolchain && b.toolchain == nodeToolchain
}

// refersTo reports whether a project names another's folder, or a file in it.
func (p *project) refersTo(other *project) bool {
	isInOther := func(file string) bool { return within(other.dir, file) && !within(p.dir, file) }
	return other.toolchain == p.toolchain && slices.Contains(p.uses, other.dir) ||
		other.dir != "." && slices.ContainsFunc(p.uses, isInOther)
}

// reach lists p, and then the projects that it leads to in any number of steps.
func reach(p *project, projects []*project, leads func(from, other *project) bool) []*project {
	reached := []*project{p}
	for i := 0; i < len(reached); i++ {
		for _, other := range projects {
			if !slices.Contains(reached, other) && leads(reached[i], other) {
				reached = append(reached, other)
			}
		}
	}
	return reached
}

// namer hands out names whose ids differ.
type namer map[string]bool

func (n namer) unique(name, suffix string) string {
	free := name
	for count := 2; n[claimid.Slug(free)]; count++ {
		free = name + fmt.Sprintf(suffix, count)
	}
	n[claimid.Slug(free)] = true
	return free
}

// setupsFor lists a project's own set-up and those of the projects that it leads to.
func setupsFor(p *project, projects []*project) []string {
	names := []string{}
	for _, reached := range reach(p, projects, func(from, other *project) bool {
		// Node looks for packages in every node_modules above.
		return from.refersTo(other) || bothNode(from, other) && within(other.dir, from.dir)
	}) {
		if reached.setup != nil {
			names = append(names, reached.name)
		}
	}
	return names
}

var (
	upwardPath = words.Pattern(`(?:\.\.[/\\]+)+[\w@./-]*`)
	// climbing is a way up whose end cannot be read off the text.
	climbing = words.Pattern("[\"'`/]\\.\\.[\"'`]|\\b(cd|-C) \\.\\.|\\.parents\\[|\\.parent\\b|" +
		"pardir|dirname\\(\\S*dirname|filepath\\.Dir\\(|show-toplevel")
)

// standsAlone reports whether nothing in a project leads out of its folder. In
// doubt it says no: paths that are too narrow let a breaking change pass unchecked.
func (t *tree) standsAlone(p *project) bool {
	if p.dir == "." || p.toolchain == makeToolchain {
		return false
	}
	inherited := slices.Concat(p.inherits, []string{".tool-versions", "mise.toml", ".mise.toml"})
	alone := len(t.above(p.dir, inherited...)) == 0
	for _, file := range t.under(p.dir) {
		if info, err := fs.Lstat(t.disk, file); err == nil && !info.Mode().IsRegular() {
			alone = false
		}
		text := t.text(".", file)
		if path.Ext(file) == ".md" || strings.ContainsRune(text, 0) {
			continue
		}
		alone = alone && !climbing().MatchString(text)
		for _, reference := range upwardPath().FindAllString(text, -1) {
			reference = strings.ReplaceAll(reference, `\`, "/")
			p.uses = append(p.uses, path.Join(path.Dir(file), reference))
			// A test opens files from the project's folder, not from its own.
			if opened := path.Join(p.dir, reference); t.has(".", opened) || len(t.under(opened)) > 0 {
				p.uses = append(p.uses, opened)
			}
		}
	}
	return alone && !slices.ContainsFunc(p.uses, func(file string) bool { return !within(p.dir, file) })
}
