package scaffold

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/words"
)

// maxFollowed bounds the scripts and targets that are read for one command.
const maxFollowed = 100

var (
	commentLine  = words.Pattern(`(?m)^\s*(#|//).*$`)
	scriptSuffix = []string{"", ".sh", ".bash", ".js", ".cjs", ".mjs", ".ts", ".py", ".rb"}
)

func (t *tree) scriptsIn(dir string) map[string]string {
	var manifest nodePackage
	_ = json.Unmarshal([]byte(t.text(dir, "package.json")), &manifest) // a broken one has its own note
	return manifest.Scripts
}

// follow returns a command with the text of what it runs: package scripts, Make recipes and tracked scripts.
func (t *tree) follow(dir, command string) string {
	manifest := nodePackage{Scripts: t.scriptsIn(dir)}
	rules := makefile{}
	if files := t.present(dir, makefiles...); len(files) > 0 {
		rules = parseMakefile(t.text(".", files[0]))
	}
	texts := []string{command}
	add := func(text string) {
		if text != "" && len(texts) < maxFollowed && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	for i := 0; i < len(texts); i++ {
		facts := shell.Inspect(texts[i])
		runsScripts := slices.ContainsFunc(runners, facts.Calls)
		for _, word := range facts.Words {
			if runsScripts {
				for _, name := range manifest.called([]string{"npm", word}) {
					add(manifest.Scripts[name])
				}
			}
			if r := rules[word]; r != nil && facts.Calls("make") {
				add("make " + strings.Join(r.needs, " "))
				for _, line := range r.recipe {
					add(strings.ReplaceAll(strings.TrimLeft(line, "@-+ \t"), "$(MAKE)", "make"))
				}
			}
			// What a script names in turn is mostly its data, unless it calls that.
			isRun := i == 0 || slices.Contains(facts.Programs, word) || !strings.Contains(texts[i], "\n")
			if isRun && slices.Contains(scriptSuffix, path.Ext(word)) {
				add(commentLine().ReplaceAllString(t.text(dir, word), ""))
			}
		}
	}
	return strings.Join(texts, "\n")
}
