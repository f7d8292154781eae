package scaffold

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
)

const makeToolchain = "Make"

// makefiles is in the order in which make looks for them.
var makefiles = []string{"GNUmakefile", "makefile", "Makefile"}

var ruleLine = words.Pattern(`^([^\s:=#][^:=#]*)::?([^=:#;][^=#;]*)?(?:;(.*)|#.*)?$`)

type rule struct{ needs, recipe []string }

type makefile map[string]*rule

// makeProjects leaves alone a Makefile beside another project: its targets
// mostly wrap the same tools, in an environment that the snapshot lacks.
func (t *tree) makeProjects(others []*project) []*project {
	var projects []*project
	for _, dir := range t.folders(makefiles...) {
		if len(t.above(dir, makefiles...)) > 0 || path.Base(dir) == "docs" || t.skips(dir) {
			continue
		}
		file := t.present(dir, makefiles...)[0]
		rules := parseMakefile(t.text(".", file))
		if slices.ContainsFunc(others, func(other *project) bool { return other.dir == dir }) {
			t.note("%s is left out, since the folder has another project; add its targets if they check more", file)
			continue
		}
		p := &project{toolchain: makeToolchain, dir: dir, manifests: []string{file}}
		p.requires = map[string]string{"make": "install make"}
		for _, target := range []string{"test", "check", "lint", "all", "build"} {
			isBuild := target == "all" || target == "build"
			if rules[target] == nil || isBuild && len(p.checks) > 0 {
				continue
			}
			if flaw := flawOf(target, rules.steps); flaw != "" {
				t.note("the %s target of %s is left out: %s", target, file, flaw)
				continue
			}
			run := "make " + target
			phony := rules[".PHONY"] != nil && slices.Contains(rules[".PHONY"].needs, target)
			if !phony && (t.has(dir, target) || len(t.under(path.Join(dir, target))) > 0) {
				run = "make -B " + target // or make would take that file for the finished target
			}
			// Two makes in one folder would race for the same outputs.
			doneBy := `\bmake\b.* ` + target + `(\s|$)`
			p.checks = append(p.checks, check{claim: target + " passes", run: run, prepares: true, doneBy: doneBy})
		}
		projects = append(projects, p)
	}
	return projects
}

func parseMakefile(text string) makefile {
	rules := makefile{}
	var current []*rule
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\\\n", " "), "\n") {
		if recipe, isRecipe := strings.CutPrefix(line, "\t"); isRecipe {
			for _, r := range current {
				r.recipe = append(r.recipe, recipe)
			}
		} else if match := ruleLine().FindStringSubmatch(line); match != nil {
			current = nil
			for target := range strings.FieldsSeq(match[1]) {
				r := cmp.Or(rules[target], &rule{})
				r.needs = append(r.needs, strings.Fields(match[2])...)
				r.recipe = append(r.recipe, match[3])
				rules[target] = r
				current = append(current, r)
			}
		}
	}
	return rules
}

func (m makefile) steps(t *tracer, target string) shell.Ending {
	r := m[target]
	if r == nil {
		return shell.Either
	}
	result := t.visit(r.needs...)
	for _, line := range r.recipe {
		command := strings.TrimLeft(line, "@-+ \t")
		t.effect = cmp.Or(t.effect, sideEffect(command))
		if ignored := strings.Contains(line[:len(line)-len(command)], "-"); !ignored {
			command = strings.ReplaceAll(command, "$$", "$")
			result = result.And(shell.Predict(command, func([]string) shell.Ending { return shell.Either }))
		}
	}
	return result
}
