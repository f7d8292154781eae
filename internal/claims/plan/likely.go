package plan

import (
	"path"
	"strings"

	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/words"
)

var (
	// testAffix is what marks a test's file, in the usual spellings.
	testAffix = words.Pattern(`^test_|[._-](?:test|spec)s?$|Tests?$`)
	notInStem = strings.NewReplacer("_", "", "-", "")
)

// stemIndex holds a tree's files by what is left of their names when spelling is set aside.
type stemIndex map[string][]string

// stemOf is the same for price_rules.js and PriceRules.ts, and another for their tests.
func stemOf(name string) string {
	stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
	if testAffix().MatchString(stem) {
		stem = testAffix().ReplaceAllString(stem, "") + " test"
	}
	return strings.ToLower(notInStem.Replace(stem))
}

func indexByStem(files git.Files) stemIndex {
	x := stemIndex{}
	for _, file := range files {
		x[stemOf(file.Path)] = append(x[stemOf(file.Path)], file.Path)
	}
	return x
}

// likeliest guesses which file holds the work of a missing one, or returns "". It words a hint, and decides nothing.
func (x stemIndex) likeliest(missing string) (best string) {
	folders := strings.Split(path.Dir(missing), "/")
	highest := 0
	for _, name := range x[stemOf(missing)] {
		score := 0
		if path.Ext(name) == path.Ext(missing) {
			score += 2
		}
		if strings.HasSuffix("/"+path.Dir(name), "/"+path.Dir(missing)) {
			score += 3
		}
		for _, folder := range folders {
			if strings.Contains("/"+name, "/"+folder+"/") {
				score++
			}
		}
		if score > highest || score == highest && len(name) < len(best) {
			best, highest = name, score
		}
	}
	return best
}
