package scaffold

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
)

// lifecycle are the scripts that an install runs, in their order.
var lifecycle = []string{"install", "postinstall", "prepare"}

var (
	// housekeeping is an install script that makes nothing from the project's source.
	housekeeping = words.Pattern(`husky|lefthook|simple-git-hooks|patch-package|only-allow|` +
		`core\.hooksPath|playwright install`)
	runners = []string{"npm", "pnpm", "yarn", "bun", "npm-run-all", "run-s", "run-p"}
)

func (w *nodeWorkspace) checks() []check {
	var checks []check
	add := func(c check, names ...string) {
		var commands []string
		for _, name := range names {
			commands = append(commands, w.commands(name)...)
		}
		c.run, c.doneBy = strings.Join(commands, " && "), w.doneBy(names)
		if c.claim == testsPass && c.run != "" {
			c.mayBeEmpty = !w.tree.hasTests(w.root.dir, ".js", ".jsx", ".cjs", ".mjs", ".ts", ".tsx", ".cts", ".mts")
			w.addReport(&c)
		}
		if c.run != "" {
			checks = append(checks, c)
		}
	}
	// What an install generates from the source is stale once the source changes, so it is made anew.
	add(check{claim: "install scripts pass", prepares: true}, lifecycle...)
	add(check{claim: "build passes", prepares: true}, "build")
	// A lint that waits for a build, or goes through a whole workspace, is not quick.
	add(check{claim: "lint passes", quick: len(checks) == 0 && len(w.members) == 0}, "lint")
	add(check{claim: "types check"}, "typecheck", "type-check", "check-types")
	// With CI set, runners do not watch, and do not write a missing snapshot and pass.
	add(check{claim: testsPass, env: map[string]string{"CI": "true"}}, "test")
	if len(checks) == 0 {
		w.tree.note("%s has no test, lint, typecheck or build script to use", w.root.file())
	}
	return append(w.formatter(), checks...)
}

// checker is a program that does a script's whole work.
var checker = words.Pattern(`\b(eslint|oxlint|biome|tsc|vue-tsc|jest|vitest|mocha|ava)\b`)

// doneBy matches a call of one of the scripts, or of the one program that it runs.
func (w *nodeWorkspace) doneBy(names []string) string {
	expression := `\b(npm|pnpm|yarn|bun|turbo)( +(run|run-script|-[\w-]+))* +(` + strings.Join(names, "|") + `)(\s|;|$)`
	for _, name := range names {
		script := w.root.Scripts[name]
		program := checker().FindString(script)
		if program != "" && name != "build" && !strings.ContainsAny(script, "&;|") {
			expression += `|(^|[\s/])` + program + `(\s|$)`
		}
	}
	return expression
}

// buildsAlone reports whether the root's build script is the project's whole build.
// It is, unless it leaves to others the members that the root itself depends on.
func (w *nodeWorkspace) buildsAlone(built []*nodePackage) bool {
	dependencies := w.root.dependencies()
	needsMember := slices.ContainsFunc(built, func(member *nodePackage) bool { return dependencies[member.Name] != "" })
	return !needsMember || delegating().MatchString(w.tree.follow(w.root.dir, w.root.Scripts["build"]))
}

// runInMember takes a folder and a script. With the flag before run, Bun would print its usage and pass.
var runInMember = map[string]string{
	"npm": "npm --workspace %s run %s", "pnpm": "pnpm --dir %s run %s", "yarn": "yarn --cwd %s run %s",
	"bun": "bun run --cwd %s %s",
}

// commands runs a script in every package that has a usable one.
func (w *nodeWorkspace) commands(name string) []string {
	var usable []*nodePackage
	allUsable := true
	for _, member := range inBuildOrder(w.members) {
		if w.usable(member, name) {
			usable = append(usable, member)
		} else if _, has := member.Scripts[name]; has {
			allUsable = false
		}
	}
	var commands []string
	own := w.manager.program + " run " + name
	delegates := len(w.members) > 0 && delegating().MatchString(w.root.Scripts[name])
	rootUsable := w.usable(w.root, name)
	switch {
	case rootUsable && delegates && allUsable && reachesAll(w.root.Scripts[name], name):
		return []string{own}
	case len(usable) == 0:
	case name == "build" && rootUsable && allUsable && w.buildsAlone(usable):
		w.tree.note("the build script of %s stands for the whole workspace; "+
			"add the build of any member that it leaves out", w.root.file())
		return []string{own}
	case allUsable && w.manager == &pnpm:
		commands = []string{"pnpm --recursive run " + name}
	case allUsable && w.manager == &npm && name != "build": // npm would not build in the order of dependencies
		commands = []string{own + " --workspaces --if-present"}
	default:
		for _, member := range usable {
			folder := shell.Quote("./" + relative(w.root.dir, member.dir))
			commands = append(commands, fmt.Sprintf(runInMember[w.manager.program], folder, name))
		}
	}
	if rootUsable && (!delegates || allUsable) {
		commands = append(commands, own)
	} else if rootUsable && !slices.Contains(lifecycle, name) {
		w.tree.note("the %s script of %s is left out: it may run a member's that is left out", name, w.root.file())
	}
	return commands
}

// usable reports whether a package has the script and it can serve as a criterion.
func (w *nodeWorkspace) usable(p *nodePackage, name string) bool {
	script, has := p.Scripts[name]
	if !has {
		return false
	}
	flaw := flawOf(name, p.steps)
	if slices.Contains(lifecycle, name) {
		generates := func(step string) bool { return !housekeeping().MatchString(step) }
		return flaw == "" && slices.ContainsFunc(strings.Split(script, "&&"), generates)
	}
	if name == "build" && len(w.tree.under(path.Join(p.dir, "dist"))) > 0 {
		flaw = rewrites
	}
	if flaw != "" {
		w.tree.note("the %s script of %s is left out: %s", name, p.file(), flaw)
	}
	return flaw == ""
}

func (p *nodePackage) steps(t *tracer, name string) shell.Ending {
	result := shell.Succeeds
	for _, step := range []string{"pre" + name, name, "post" + name} {
		script := p.Scripts[step]
		t.effect = cmp.Or(t.effect, sideEffect(script))
		result = result.And(shell.Predict(script, func(words []string) shell.Ending {
			called := p.called(words)
			if len(called) == 0 || delegating().MatchString(script) {
				return shell.Either
			}
			return t.visit(called...)
		}))
	}
	return result
}

// called lists the scripts that a call such as npm run lint or run-s lint:* names.
func (p *nodePackage) called(words []string) []string {
	if !slices.Contains(runners, words[0]) {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.Scripts)), func(script string) bool {
		return !slices.ContainsFunc(words[1:], func(word string) bool {
			matches, _ := path.Match(word, script)
			return matches
		})
	})
}

// inBuildOrder puts each package after those that it depends on.
func inBuildOrder(packages []*nodePackage) []*nodePackage {
	var ordered []*nodePackage
	seen := map[*nodePackage]bool{}
	var place func(*nodePackage)
	place = func(p *nodePackage) {
		if seen[p] {
			return
		}
		seen[p] = true
		dependencies := p.dependencies()
		for _, other := range packages {
			if _, depends := dependencies[other.Name]; depends {
				place(other)
			}
		}
		ordered = append(ordered, p)
	}
	for _, p := range packages {
		place(p)
	}
	return ordered
}
