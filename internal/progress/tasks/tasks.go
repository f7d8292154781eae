// Package tasks reads a list of tasks and a status file, as people write them.
package tasks

import (
	"bytes"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/scan"
	"github.com/preflight/preflight/internal/words"
)

// State is how far a task has come.
type State int

// The states.
const (
	unstated State = iota
	Open
	Active
	Blocked
	Done
	Cancelled
)

// Task is one entry of the list. Its texts are plain, and on one line.
type Task struct {
	Title string
	State State
	// Criteria is set if the task says how to tell that it is done.
	Criteria bool
	// Estimate is as it is written. Reason is why the task is blocked.
	Estimate, Reason string
	// Paths are the files and folders that it names.
	Paths []string
}

// Finished reports whether nothing is left to do.
func (t *Task) Finished() bool { return t.State == Done || t.State == Cancelled }

// List is tasks in the order of their file.
type List []Task

// Parse reads Markdown, or JSON if the name or the text says so.
func Parse(name string, data []byte) (List, error) {
	text, ok := scan.Decode("tasks.txt", data)
	if !ok {
		return nil, errors.New("it is not text")
	}
	if ext := strings.ToLower(path.Ext(name)); ext == ".json" || ext == ".jsonl" || opensJSON().Match(text) {
		return parseJSON(bytes.TrimSpace(text))
	}
	document, err := markdown.Parse(text)
	if err != nil {
		return nil, err
	}
	return parseMarkdown(document), nil
}

// First returns the first task in one of some states, or nil.
func (l List) First(states ...State) *Task {
	if i := slices.IndexFunc(l, func(t Task) bool { return slices.Contains(states, t.State) }); i >= 0 {
		return &l[i]
	}
	return nil
}

// Next returns the first open task, or the first blocked one if only such are left.
func (l List) Next() *Task {
	if next := l.First(Open, Active); next != nil {
		return next
	}
	return l.First(Blocked)
}

// Names reports whether a file is one that the task names, or lies in a folder that it names.
func (t *Task) Names(file string) bool {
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

var (
	opensJSON = words.Pattern(`^\s*(?:\{\s*["}]|\[\s*(?:\{|"|\]\s*$))`)
	address   = words.Pattern(`\w+://\S+`)
	pathLike  = words.Pattern(`[\w@*./\\-]+`)
	codeWord  = words.Pattern(`[\pL\pN_@*./\\-]+`)
	fileName  = words.Pattern(`(?i)[\pL\pN_*]\.(?:go|mod|py|rs|[cm]?[jt]sx?|vue|svelte|rb|php|java|kts?|swift|scala|dart|exs?|lua|[ch](?:pp)?|cc|cs|sh|ps1|sql|proto|tf` +
		`|s?css|html?|mdx?|rst|tex|txt|jsonl?|ya?ml|toml|ini|xml|[ct]sv|ipynb|pdf|docx|xlsx|pptx|png|svg)$|(?:^|/)(?:Makefile|Dockerfile)$`)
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
		if fileName().MatchString(word) && !productName().MatchString(word) || folder && !strings.HasPrefix(word, "/") && strings.Trim(word, "./*") != "" {
			paths = append(paths, word)
		}
	}
	return paths
}
