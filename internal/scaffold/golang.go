package scaffold

import (
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/words"
)

var (
	goComment = words.Pattern(`(?m)(^|\s)//.*$`)
	// goPath finds the folders of use and replace lines; a module's name never starts like this.
	goPath = words.Pattern(`(?m)(?:^|[\s(>])(?:"((?:\.|/|\w:[/\\])[^"]*)"|((?:\.|/|\w:[/\\])[^\s)]*))`)
	goUse  = words.Pattern(`(?m)^\s*use\s*(\([^)]*\)|.*$)`)
)

const golangciLint = `golangci-lint run --new-from-rev "$PREFLIGHT_BASE" --output.sarif.path stdout ` +
	`--show-stats=false --allow-parallel-runners`

func (t *tree) goProjects() []*project {
	var projects []*project
	modules := t.folders("go.mod")
	for _, dir := range modules {
		// In a module with no package, ./... is an error.
		isGo := func(file string) bool { return path.Ext(file) == ".go" }
		if t.skips(dir) || !slices.ContainsFunc(t.owned(dir, modules), isGo) {
			continue
		}
		p := &project{
			toolchain: "Go", dir: dir, requires: map[string]string{"go": "install Go"},
			manifests: t.present(dir, "go.mod", "go.sum"), inherits: []string{"go.work"},
		}
		for _, target := range goPaths(t.text(dir, "go.mod")) {
			p.dependOn(dir, target)
		}
		var env map[string]string
		work := append(t.present(dir, "go.work"), t.above(dir, "go.work")...)
		if len(work) > 0 && !t.joinGoWork(p, work[0]) {
			env = map[string]string{"GOWORK": "off"} // go refuses a module that the workspace does not list
		}
		hasNoTests := !slices.ContainsFunc(t.owned(dir, modules), func(file string) bool { return isGoTest(dir, file) })
		p.checks = []check{
			{claim: "code is formatted", run: "gofmt -w {files}", files: goFiles(dir, modules)},
			{
				claim: "vet passes", run: "go vet ./...", env: env, quick: true,
				doneBy: `\bgo vet\b|golangci-lint( run|$)`,
			},
			{
				claim: testsPass, run: "go test -json ./...", env: env, mayBeEmpty: hasNoTests,
				doneBy: `\bgo[ -]test\b|\bgotestsum\b`,
			},
		}
		p.linter = &linter{"golangci-lint", golangciLint, env}
		projects = append(projects, p)
	}
	return projects
}

// joinGoWork reports whether a go.work lists the project, which then depends on all that it names.
func (t *tree) joinGoWork(p *project, file string) bool {
	root, text := path.Dir(file), goComment().ReplaceAllString(t.text(".", file), "")
	var members []string
	for _, use := range goUse().FindAllStringSubmatch(text, -1) {
		for line := range strings.Lines(strings.Trim(use[1], "()")) {
			if line := strings.Trim(strings.TrimSpace(line), `"`); line != "" {
				members = append(members, line)
			}
		}
	}
	if !slices.ContainsFunc(members, func(member string) bool { return path.Join(root, member) == p.dir }) {
		return false
	}
	for _, target := range append(members, goPaths(text)...) {
		p.dependOn(root, target)
	}
	p.manifests = append(p.manifests, file)
	return true
}

func goPaths(text string) []string {
	var paths []string
	for _, match := range goPath().FindAllStringSubmatch(goComment().ReplaceAllString(text, ""), -1) {
		paths = append(paths, match[1]+match[2])
	}
	return paths
}
