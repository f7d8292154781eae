package tasks

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
)

// Names reports whether a file is one that the task names, or lies in a folder that it names.
func (t *Todo) Names(file string) bool {
	file = strings.ToLower(file)
	return slices.ContainsFunc(t.Paths, func(named string) bool {
		named = strings.ToLower(strings.Trim(named, "/"))
		if strings.Contains(named, "*") {
			matched, _ := doublestar.Match("**/"+named, file)
			return matched
		}
		return strings.Contains("/"+file+"/", "/"+named+"/")
	})
}

func (t *Todo) addPaths(markup string) {
	for _, piece := range markdown.Pieces(markup) {
		t.add(pathsIn(piece.Text, piece.Code))
	}
}

func (t *Todo) add(paths []string) {
	for _, path := range paths {
		if !slices.Contains(t.Paths, path) {
			t.Paths = append(t.Paths, path)
		}
	}
}

var (
	address  = words.Pattern(`\w+://\S+`)
	pathLike = words.Pattern(`[\w@*./\\-]+`)
	codeWord = words.Pattern(`[\pL\pN_@*./\\-]+`)
	fileName = words.Pattern(`(?i)[\pL\pN_*]\.(?:go|mod|py|rs|[cm]?[jt]sx?|vue|svelte|rb|php|java|kts?|swift|scala|` +
		`dart|exs?|lua|[ch](?:pp)?|cc|cs|sh|ps1|sql|proto|tf` +
		`|s?css|html?|mdx?|rst|tex|txt|jsonl?|ya?ml|toml|ini|xml|[ct]sv|ipynb|pdf|docx|xlsx|pptx|png|svg)$|` +
		`(?:^|/)(?:Makefile|Dockerfile)$`)
	productName = words.Pattern(`^(?i:node|next|nuxt|vue|react|express|three|chart|d3|nest)\.js$`)
)

// pathsIn finds the paths in a text. Outside a code span "and/or" is none, so a folder needs its last slash.
func pathsIn(text string, code bool) []string {
	var paths []string
	pattern := pathLike()
	if code {
		pattern = codeWord()
	}
	for _, word := range pattern.FindAllString(address().ReplaceAllString(text, " "), -1) {
		word = strings.TrimSuffix(strings.ReplaceAll(word, `\`, "/"), "...")
		word = strings.TrimPrefix(strings.TrimRight(word, ".-"), "./")
		folder := strings.HasSuffix(word, "/") || code && strings.Contains(word, "/")
		isFile := fileName().MatchString(word) && !productName().MatchString(word)
		if isFile || folder && !strings.HasPrefix(word, "/") && strings.Trim(word, "./*") != "" {
			paths = append(paths, word)
		}
	}
	return paths
}
