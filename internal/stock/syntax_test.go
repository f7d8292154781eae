package stock

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"
)

func TestValidSyntax(t *testing.T) {
	for _, c := range [][2]string{
		{"a.json", `{"a": {"a": "\":{"}, "b": [{"a": 1}, {"a": 2}], "//": 1, "//": 2}`},
		{"a.jsonl", "1\n\n[2]\n"},
		{"web/TSConfig.build.json", "{\n// why\n\"a\": [1,], /* b */\n} // end"},
		{".vscode/settings.json", ""},
		{".devcontainer/go/devcontainer.json", "// why\n{}"},
		{"a.json", "{\"port\": {{ port }}, \"n\": ${count}, \"a\": <%= a %>}"},
		{"a.json", "[\n{% for a in b %}\n1{% if not loop.last %},{% endif %}\n{% endfor %}\n]"},
		{"a.yml", ""},
		{"a.yml", "a: !Ref b\nc: !GetAtt [d, e]\nf: !!python/name:g.h\n---\na: 2\n"},
		{"a.yml", "%YAML 1.2\n---\na: \"\\/ \\ud83d\\ude00\"\n"},
		{"a.yml", "a: [http://b/c?d=1]\ne: @project.version@\nf: %kernel.debug%\n"},
		{"a.yml", "a: &a {b: 1}\nc:\n  <<: *a\n  <<: *a\n1: a\n'1': b\n"},
		{"a.yml", "${{ if a }}: 1\n${{ else }}: 2\n${{ if b }}: 1\n${{ else }}: 2\n"},
		{"meta.yaml", "script: a  # [win]\nscript: b  # [unix]\n"},
		{"a.yml", "name: {{ a }}-b\nc: \"{{ include \"d\" . }}\"\n"},
		{"a.yml", "{{- if .a }}\nb: 1\n{{- else }}\nb:\n- 1\n{{- end }}\n  c: {{ toYaml . | nindent 4 }}\n"},
		{"a.toml", "a = {\n  b = 1,\n}\n[c]\nd = 1979-05-27\n"},
		{"a.toml", "{% if a %}\nb = {{ c }}\n{% endif %}\n"},
		{"a.json", "$ANSIBLE_VAULT;1.1;AES256\n3031\n"},
	} {
		for _, ending := range []string{"\n", "\r\n"} {
			format := FormatOf(c[0])
			if fault, _ := Syntax(format, []byte(strings.ReplaceAll(c[1], "\n", ending))); fault != nil || format == "" {
				t.Errorf("%s %q: got %v as %q", c[0], c[1], fault, format)
			}
		}
	}
}

func TestInvalidSyntax(t *testing.T) {
	for _, c := range []struct {
		file, text string
		line       int
		cause      string
	}{
		{"a.json", "", 1, "unexpected end"},
		{"a.json", "{\n\"a\": 1\n\"b\": 2}", 3, "invalid character"},
		{"package.json", "{\n\"a\": 1,\n}", 3, "no trailing comma"},
		{".vscode/package.json", "// why\n{}", 1, "no comment"},
		{"a.json", "{\"a\": 1,\n\"\\u0061\": 2}", 2, `"a" is set twice`},
		{"a.json", "[\n\"\xe9\"]", 2, "not UTF-8"},
		{"a.json", `{"a": {{"b": 1}}}`, 1, "invalid character"},
		{"a.json", "{\"a\": \"{{#if b}} {{ c }}\"\n\"d\": 1}", 2, "invalid character"},
		{"a.json", strings.Repeat("[", 1<<20), 1, "max depth"},
		{"tsconfig.json", "{\n// why\n\"a\": }", 3, "invalid character"},
		{"a.json", "{\"a\": 1}\n{\"a\": 2}\n", 2, "several values"},
		{"a.ipynb", "{", 1, "unexpected end"},
		{"a.jsonl", "{}\n{\n", 2, "unexpected end"},
		{"a.yml", "a:\n  b: 1\n  c: 2\n d: 3\ne: 4\n", 4, "expected key"},
		{"a.yml", "a: 1\n---\nb:\n\t- c\n", 4, "cannot start any token"},
		{"a.yml", "a: 1\nb: *c\nd: 1\n", 2, "unknown anchor"},
		{"a.yml", "a: '{{ b }}'\na: 2\n", 2, `"a" is set twice`},
		{"ci.yml", "on: push\nneeds: [${{ a }}]\n", 2, "expected"},
		{"ci.yml", "a:\n  if: ${{ b }}\n c: 1\n", 3, "expected key"},
		{"play.yml", "- a: echo {{ b }}\n  c: |\n    {% if d %}\n    e\n    {% endif %}\n f: 1\n", 6, "expected"},
		{"a.yml", strings.Repeat("[", 1<<20), 0, "max depth"},
		{"a.toml", "a = 1\na = 2\n", 2, "already"},
		{"Cargo.lock", "a = \"{{ b }}\"\nc\n", 2, "expected"},
		{"a.toml", "a = " + strings.Repeat("[", 1<<20), 1, "limit of 64"},
	} {
		fault, _ := Syntax(FormatOf(c.file), []byte(c.text))
		if fault == nil || fault.Line != c.line || !strings.Contains(fault.Message, c.cause) {
			t.Errorf("%s %.80q: got %v, want %q at line %d", c.file, c.text, fault, c.cause, c.line)
		}
	}
}

func TestASyntaxErrorDoesNotQuoteAKey(t *testing.T) {
	key := strconv.Quote(smallestKey(make([]byte, 32)))
	fault, _ := Syntax(JSON, []byte("{"+key+": 1, "+key+": 2}"))
	if fault == nil || fault.Message != "is not valid JSON" {
		t.Errorf("got %v", fault)
	}
}

func FuzzSyntax(f *testing.F) {
	for _, seed := range []string{`{"a": "\"", "a": [{}]}`, "a: {{ b }}\n{% c %}\n d", "a = {b = 1}", "[1, /* a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, format := range []Format{JSONC, JSONLines, YAML, TOML} {
			Syntax(format, []byte(text))
		}
		fault, _ := Syntax(JSON, []byte(text))
		if fault != nil && json.Valid([]byte(text)) && !strings.Contains(fault.Message, "twice") && !strings.Contains(fault.Message, "UTF-8") {
			t.Fatalf("valid JSON has the fault %v", fault)
		}
	})
}
