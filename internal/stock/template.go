package stock

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/preflight/preflight/internal/lex"
	"github.com/preflight/preflight/internal/words"
)

// A file that does not parse may be a template. A tag alone does not excuse it:
// workflows and playbooks are full of tags, and must still be valid as they are.

// maxTag bounds the search for the end of a tag.
const maxTag = 4 << 10

// delimiters are those of Go, Jinja, Handlebars, ERB and Terraform, and of a shell's variables. The longest come first.
var delimiters = [][2]string{
	{"${{", "}}"}, {"{{{", "}}}"}, {"{{", "}}"}, {"{%", "%}"}, {"{#", "#}"}, {"<%", "%>"}, {"%{", "}"}, {"${", "}"},
}

var (
	// notATag is an expression of a workflow, or a JSON object with a brace too many.
	notATag = words.Pattern(`^(\$\{\{|\{\{\s*"[^"]*"\s*:)`)
	// statement is a tag that stands for no value, and block one that stands for several lines.
	statement = words.Pattern(`^(\{[%#]|%\{|<%[^=]|` +
		`\{\{[-~]?\s*([#/^!]|(if|else|end|range|with|define|block)\b|\$\w+\s*:?=))`)
	block = words.Pattern(`\b(n?indent|toYaml|to_nice_yaml)\b`)
)

// templateTag is the place of one tag.
type templateTag struct {
	span
	// statement is set if the tag decides what lines there are, rather than one value.
	statement bool
}

// nextTag finds the first tag at or after an offset.
func nextTag(text []byte, from int) (tag span, found bool) {
	for start := from; start < len(text); start++ {
		if c := text[start]; c != '{' && c != '$' && c != '<' && c != '%' {
			continue
		}
		rest := text[start:min(len(text), start+maxTag)]
		for _, pair := range delimiters {
			inside, opens := bytes.CutPrefix(rest, []byte(pair[0]))
			if !opens {
				continue
			}
			if length := bytes.Index(inside, []byte(pair[1])); length >= 0 {
				return span{start, start + len(pair[0]) + length + len(pair[1])}, true
			}
		}
	}
	return span{}, false
}

func templateTags(text []byte) []templateTag {
	var tags []templateTag
	for tag, found := nextTag(text, 0); found; tag, found = nextTag(text, tag.end) {
		start, end := tag.start, tag.end
		written := text[start:end]
		if notATag().Match(written) {
			continue
		}
		before, after := bytes.TrimRight(text[:start], " \t"), bytes.TrimLeft(text[end:], " \t\r")
		alone := (len(before) == 0 || before[len(before)-1] == '\n') && (len(after) == 0 || after[0] == '\n')
		tags = append(tags, templateTag{tag, alone || statement().Match(written) || block().Match(written)})
	}
	return tags
}

// fillTemplate takes the statements out of a template and puts a 1 for each value. Lines keep their numbers.
func fillTemplate(text []byte) (filled []byte, isTemplate bool) {
	tags, done := templateTags(text), 0
	for _, t := range tags {
		filled = append(filled, text[done:t.start]...)
		if !t.statement {
			filled = append(filled, '1')
		}
		filled = append(filled, bytes.Repeat([]byte("\n"), bytes.Count(text[t.start:t.end], []byte("\n")))...)
		done = t.end
	}
	return append(filled, text[done:]...), len(tags) > 0
}

// hasStatements reports whether a template's structure is known only once it has run.
// A statement in a string or a comment is the business of whatever reads the file.
func hasStatements(format Format, text []byte) bool {
	name := map[Format]string{YAML: "a.yaml", TOML: "a.toml"}[format]
	kinds := lex.Detect(cmp.Or(name, "a.json"), nil).Kinds(text)
	return slices.ContainsFunc(templateTags(text), func(t templateTag) bool {
		return t.statement && kinds[t.start] != lex.String && kinds[t.start] != lex.Comment
	})
}
