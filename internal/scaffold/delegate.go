package scaffold

import (
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
)

var (
	// delegating is a root script that runs those of some members, or of all.
	delegating = words.Pattern(`--workspaces?\b|\bnpm\b[^&|;]*\s-ws?\b|` +
		`\b(pnpm|bun)\b.*\s(-r|--recursive|--filter|-F)\b|\bworkspaces? |\b(turbo|lerna|nx)\b`)
	// everyMember is such a call once its script and its neutral words are taken out.
	everyMember = words.Pattern(`^(npm (--workspaces|-ws|--ws)|pnpm (-r|--recursive)|` +
		`(yarn |pnpm |npx )?(turbo|lerna|nx run-many)|yarn workspaces( foreach)?)$`)
	// neutral words have no say in which members run.
	neutral = words.Pattern(`^(run|run-script|--if-present|--parallel|--stream|--silent|--continue|--all|` +
		`--topological(-dev)?|--verbose|--targets?|-[Aptv]+|--(concurrency|parallel)=\d+)$`)
)

// reachesAll reports whether a root script runs the script of this name in every
// member. Any word that it does not know may select some, so then it says no.
func reachesAll(script, name string) bool {
	if strings.ContainsAny(script, ";|\n") || len(shell.Inspect(script).Folders) > 0 {
		return false
	}
	return slices.ContainsFunc(strings.Split(script, "&&"), func(step string) bool {
		words := strings.Fields(strings.Replace(step, "--target=", "--target ", 1))
		if !slices.Contains(words, name) {
			return false
		}
		words = slices.DeleteFunc(words, func(word string) bool { return word == name || neutral().MatchString(word) })
		return everyMember().MatchString(strings.Join(words, " "))
	})
}

// addCalledPackages notes the packages whose folders a script names, as npm --prefix client test does.
func (w *nodeWorkspace) addCalledPackages(p *project, pkg *nodePackage) {
	for _, script := range pkg.Scripts {
		for _, word := range shell.Inspect(script).Words {
			dir := path.Join(pkg.dir, word)
			if !absolute().MatchString(word) && w.tree.has(dir, "package.json") {
				p.uses = append(p.uses, dir)
			}
		}
	}
}
