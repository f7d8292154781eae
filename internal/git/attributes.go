package git

import (
	"path"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const attributesFile = ".gitattributes"

// Attributes reads the .gitattributes files of one tree. git check-attr will
// not do: it adds the user's own info/attributes, and needs an index.
type Attributes struct {
	repo  *Repo
	tree  string
	rules map[string][]attributeRule
}

type attributeRule struct {
	pattern  string
	settings []string
}

// IsAttributes reports whether the entry is a .gitattributes file.
func (e Entry) IsAttributes() bool { return isAttributes(e.Path) }

func isAttributes(file string) bool {
	return file == attributesFile || strings.HasSuffix(file, "/"+attributesFile)
}

// Attributes returns a reader for a tree. It is not safe for concurrent use.
func (r *Repo) Attributes(tree string) *Attributes {
	return &Attributes{r, tree, map[string][]attributeRule{}}
}

// Of returns a file's attributes; one that is set is "true", and one that is unset "false".
func (a *Attributes) Of(file string) (map[string]string, error) {
	values := map[string]string{}
	for start := 0; ; {
		rules, err := a.rulesIn(file[:start])
		if err != nil {
			return nil, err
		}
		for _, rule := range rules {
			if rule.matches(file[start:]) {
				a.apply(rule.settings, values, 0)
			}
		}
		slash := strings.IndexByte(file[start:], '/')
		if slash < 0 {
			return values, nil
		}
		start += slash + 1
	}
}

func (a *Attributes) apply(settings []string, values map[string]string, depth int) {
	for _, setting := range settings {
		switch name, value, assigned := strings.Cut(setting, "="); {
		case assigned:
			values[name] = value
		case name[0] == '-':
			values[name[1:]] = "false"
		case name[0] == '!':
			delete(values, name[1:])
		default:
			values[name] = "true"
			for _, rule := range a.rules[""] {
				if depth < 3 && rule.pattern == "[attr]"+name {
					a.apply(rule.settings, values, depth+1)
				}
			}
		}
	}
}

func (a *Attributes) rulesIn(dir string) ([]attributeRule, error) {
	if rules, ok := a.rules[dir]; ok {
		return rules, nil
	}
	text, err := a.repo.gitFile(a.tree, dir+attributesFile)
	a.rules[dir] = parseAttributes(text)
	return a.rules[dir], err
}

// gitFile reads one of git's own files in a tree, or "" if there is none. Like
// git, it skips a UTF-8 byte order mark and decodes nothing.
func (r *Repo) gitFile(tree, path string) (string, error) {
	const maxSize = 16 << 20
	entry, err := r.Lookup(tree, path)
	if err != nil || !entry.IsFile() {
		return "", err
	}
	object, err := r.Read(entry.ID, maxSize)
	return strings.TrimPrefix(string(object.Data), "\uFEFF"), err
}

func parseAttributes(text string) []attributeRule {
	var rules []attributeRule
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		fields := strings.Fields(line)
		if quoted, err := strconv.QuotedPrefix(line); err == nil && line[0] == '"' {
			pattern, _ := strconv.Unquote(quoted)
			fields = append([]string{pattern}, strings.Fields(line[len(quoted):])...)
		}
		if len(fields) > 1 && line[0] != '#' && line[0] != '!' {
			rules = append(rules, attributeRule{fields[0], fields[1:]})
		}
	}
	return rules
}

func (r attributeRule) matches(file string) bool {
	if strings.HasPrefix(r.pattern, "[attr]") {
		return false
	}
	if !strings.Contains(r.pattern, "/") {
		file = path.Base(file)
	}
	// Braces mean nothing to git, and its dir/** does not match dir itself.
	pattern := strings.ReplaceAll(strings.TrimPrefix(r.pattern, "/"), "{", `\{`)
	pattern = strings.ReplaceAll(pattern, "}", `\}`)
	if strings.HasSuffix(pattern, "/**") {
		pattern += "/*"
	}
	matched, _ := doublestar.Match(pattern, file)
	return matched
}
