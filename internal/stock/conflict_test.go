package stock

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/preflight/preflight/internal/testutil"
)

// marks spells markers short, so that this file holds none.
var marks = strings.NewReplacer("<7", "<<<<<<<", "=7", "=======", ">7", ">>>>>>>", "|7", "|||||||")

func lines(faults []Fault) []int {
	var numbers []int
	for _, fault := range faults {
		numbers = append(numbers, fault.Line)
	}
	return numbers
}

func TestConflicts(t *testing.T) {
	const conflict = "<7 HEAD\nours\n=7\ntheirs\n>7 topic\n"
	const example = "```\n" + conflict + "```\n"
	for name, c := range map[string]struct {
		file, earlier, text string
		want                []int
	}{
		"whole":                    {"a.go", "", "a\n" + conflict + conflict, []int{2, 7}},
		"diff3":                    {"a", "", "<7 a\n|7 b\n=7\n>7 c", []int{1}},
		"no labels":                {"a.txt", "", "<7\na\n=7\nb\n>7\n", []int{1}},
		"after a rename":           {"a.go", "", "<<7 HEAD:a\n==7\n>>7 topic:b\n", []int{1}},
		"nested":                   {"a", "", "<7 a\n|7 b\n<<<7 c\n===7\n>>>7 d\n=7\n>7 e\n", []int{1}},
		"only the opening":         {"a.md", "", "<7 HEAD\nours\n", []int{1}},
		"only the closing":         {"a.md", "", "theirs\n>7 topic\n", []int{2}},
		"only the middle":          {"a.py", "", "a = 1\n=7\na = 2\n", []int{2}},
		"only the middle, in YAML": {"a.yml", "", "a: 1\n=7\na: 2\n", []int{2}},
		"underlines":               {"a.rst", "", "=7\nOptions\n=7\n\nExample\n<7\n\nLicence\n>7\n", []int(nil)},
		"Markdown underline":       {"a.md", "", "A long heading\n=7\n", nil},
		"docstring":                {"a.py", "", "'''\nExample\n=7\n'''\n", nil},
		"unknown language":         {"NOTES", "", "Example\n=7\n", nil},
		"RST table":                {"a.rst", "", "=7 =7\na       b\n=7 =7\n", nil},
		"indented":                 {"a.rst", "", "  <7 HEAD\n  =7\n  >7 topic\n", nil},
		"indented code":            {"a.js", "", "{\n\t<7 HEAD\n  a()\n  =7\n  >7 topic\n}\n", []int{2}},
		"indented rest":            {"a.rb", "", "a\n  >7 topic\n", []int{2}},
		"indented in a string":     {"a.py", "", "'''\n  <7 HEAD\n  =7\n  >7 topic\n'''\n", nil},
		"indented in Markdown":     {"a.md", "", "Thus:\n\n    <7 HEAD\n    =7\n    >7 topic\n", nil},
		"banner":                   {"a.txt", "", "<<<<7 start\n>>>>7 end\n", nil},
		"new example":              {"a.md", "Intro\n", "Intro\n" + example, nil},
		"old example":              {"a.md", example, "Intro\n" + example, nil},
		"AsciiDoc example":         {"a.adoc", "", "----\n" + conflict + "----\n", nil},
		"beside an example":        {"a.md", example, example + conflict, []int{8}},
		"in an old code block":     {"a.md", "```\nours\n```\n", example, []int{2}},
		"in an unclosed block":     {"a.md", "", "```\n" + conflict, []int{2}},
		"in a copy of an example":  {"a.md", example, example + example, []int{9}},
	} {
		for _, ending := range []string{"\n", "\r\n"} {
			text := strings.ReplaceAll(marks.Replace(c.text), "\n", ending)
			got := Conflicts(c.file, []byte(text), MarkerSize, func() []byte { return []byte(marks.Replace(c.earlier)) })
			if !slices.Equal(lines(got), c.want) {
				t.Errorf("%s, %q: got %v, want lines %v", name, ending, got, c.want)
			}
		}
	}
}

// Wherever in a document an old line comes into conflict, the conflict is found.
func TestAConflictOverAnOldLineIsFound(t *testing.T) {
	line := rapid.SampledFrom([]string{"```", "~~~", "----", "words", "Heading", "=======", "", "`", "<!--", "-->"})
	testutil.Check(t, 500, func(t *rapid.T) {
		before := strings.Join(append(rapid.SliceOf(line).Draw(t, "before"), ""), "\n")
		after := strings.Join(append(rapid.SliceOf(line).Draw(t, "after"), ""), "\n")
		file := rapid.SampledFrom([]string{"a.md", "a.adoc", "a.rst", "a.py"}).Draw(t, "file")
		text := before + marks.Replace("<7 HEAD\nours\n=7\ntheirs\n>7 topic\n") + after
		got := Conflicts(file, []byte(text), MarkerSize, func() []byte { return []byte(before + "ours\n" + after) })
		if !slices.Contains(lines(got), 1+strings.Count(before, "\n")) {
			t.Fatalf("got %v for %q", got, text)
		}
	})
}

func FuzzConflicts(f *testing.F) {
	f.Add(marks.Replace("```\n<7 a\n=7\n>7 b\n```\n>7 c"), "a")
	f.Fuzz(func(t *testing.T, text, earlier string) {
		for _, file := range []string{"a.md", "a.adoc", "a.py"} {
			for _, fault := range Conflicts(file, []byte(text), MarkerSize, func() []byte { return []byte(earlier) }) {
				line := strings.TrimLeft(strings.Split(text, "\n")[fault.Line-1], " \t")
				if !strings.HasPrefix(line, strings.Repeat(line[:1], MarkerSize)) {
					t.Fatalf("%q is no marker", line)
				}
			}
		}
	})
}
