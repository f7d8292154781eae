package markdown

import (
	"fmt"
	"strings"
	"testing"
)

// sketch writes blocks as kind@line, with their text and their children.
func sketch(blocks []Block) string {
	var parts []string
	for _, b := range blocks {
		part := fmt.Sprintf("%s@%d", []string{"p", "h", "item", "quote", "table", "fence", "indented", "comment", "rule"}[b.Kind], b.Line)
		for _, line := range b.Lines {
			part += fmt.Sprintf(" %d:%s", line.Number, line.Text)
		}
		for _, row := range b.Rows {
			part += fmt.Sprintf(" %d:%s", row[0].Number, Join(row).Text)
		}
		if b.Unclosed {
			part += " unclosed"
		}
		if len(b.Children) > 0 {
			part += "(" + sketch(b.Children) + ")"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

func TestParse(t *testing.T) {
	for source, want := range map[string]string{
		"# A\n\nb\nc\n\n---\nD\n===":           "h@1 1:A, p@3 3:b 4:c, rule@6, h@7 7:D",
		"- a\n  - b\n\n1. c":                   "item@1(p@1 1:a, item@2(p@2 2:b)), item@4(p@4 4:c)",
		"---\ntitle: x\n---\n# A":              "h@4 4:A",
		"---\n\n# A\n\n---\nb":                 "rule@1, h@3 3:A, rule@5, p@6 6:b",
		"\ufeffa\r\nb\rc":                      "p@1 1:a 2:b 3:c",
		"\xff\xfe#\x00 \x00A\x00":              "h@1 1:A",
		"x\n| a | b |\n|-|-|\n| `c\\|d` | e |": "p@1 1:x, table@2 2:a b 4:c|d e",
		"- > 95%\n- # of bugs\n  > 3":          "item@1(p@1 1:> 95%), item@2(p@2 2:# of bugs 3:> 3)",
		"**More:**\n5. a\n6. b":                "p@1 1:More:, item@2(p@2 2:a), item@3(p@3 3:b)",
		"It came in\n2024. So":                 "p@1 1:It came in 2:2024. So",
		"> a":                                  "quote@1(p@1 1:a)",
		"<details>\n- <script> a":              "item@2(p@2 2:<script> a)",
		"<!-- a\n- b\n--> c":                   "comment@1, p@3 3:c",
		"<!-- a -->":                           "comment@1",
		"<!-- a\n- b":                          "comment@1 unclosed",
		"```\n# a\n```":                        "fence@1",
		"```\n# a":                             "fence@1 unclosed",
		"a\n\n    - b\n    - c":                "p@1 1:a, indented@3(item@3(p@3 3:b), item@4(p@4 4:c))",
	} {
		doc, err := Parse([]byte(source))
		if err != nil {
			t.Fatal(err)
		}
		if got := sketch(doc.Blocks); got != want {
			t.Errorf("%q\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestDeepNestingBecomesText(t *testing.T) {
	for _, mark := range []string{"> ", "- "} {
		doc, err := Parse([]byte(strings.Repeat(mark, 1000) + "end"))
		if err != nil {
			t.Fatal(err)
		}
		if got := sketch(doc.Blocks); strings.Count(got, "(") > 64 || !strings.Contains(got, mark+"end") {
			t.Errorf("%q gives %.200s", mark, got)
		}
	}
}

func TestPlain(t *testing.T) {
	for source, want := range map[string]string{
		"**a** _b_ `*c*` [d](e) ~~f~~": "a b *c* d f",
		`a\_b &lt; \&amp; C:\dir`:      `a_b < &amp; C:\dir`,
		"Vec<T><br>is <b>fast</b>":     "Vec<T> is fast",
		"1~3 and 5~7":                  "1~3 and 5~7",
		"    > 5\n# a <!-- b -->":      "> 5 # a",
		"**标签：**文字":                    "标签：文字",
		"**/a and **/b":                "**/a and **/b",
		"a\x1b[0m":                     "a [0m",
		"":                             "",
	} {
		if got := Plain(source); got != want {
			t.Errorf("Plain(%q) = %q, want %q", source, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("# A\n- [x] **b**: `c`\n\n| d |\n|-|\n| e |\n\n<!-- f --> g\n\n    h\n> <li>i")
	f.Fuzz(func(t *testing.T, source string) {
		doc, err := Parse([]byte(source))
		if err != nil {
			return
		}
		last := 1 + strings.Count(source, "\n") + strings.Count(source, "\r")
		for blocks := doc.Blocks; len(blocks) > 0; blocks = append(blocks[1:], blocks[0].Children...) {
			if b := blocks[0]; b.Line < 1 || b.Line > last {
				t.Errorf("a block is on line %d of %d", b.Line, last)
			}
			for _, line := range blocks[0].Lines {
				if !strings.HasPrefix(line.Text, line.Bold) {
					t.Errorf("%q does not start with %q", line.Text, line.Bold)
				}
			}
		}
	})
}
