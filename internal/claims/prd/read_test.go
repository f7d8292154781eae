package prd

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/preflight/preflight/preflight"
)

const head = "## Success Criteria\n"

// sketch writes criteria as "group/ID=text", with " | " between them.
func sketch(doc *Document) string {
	var parts []string
	for _, c := range doc.Criteria {
		parts = append(parts, join("/", c.Group, join("=", c.ID, c.Text)))
	}
	return strings.Join(parts, " | ")
}

type readCase struct{ name, source, want, note string }

func checkRead(t *testing.T, prefix string, cases []readCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			doc, err := Read([]byte(prefix+c.source), "")
			if err != nil {
				t.Fatal(err)
			}
			if got := sketch(doc); got != c.want {
				t.Errorf("\n got %s\nwant %s", got, c.want)
			}
			if notes := strings.Join(doc.Notes, "\n"); !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
				t.Errorf("the notes are %q, want %q", notes, c.note)
			}
		})
	}
}

func TestForms(t *testing.T) {
	checkRead(t, head, []readCase{
		{"lists", "- a\n* [x] b\n  c\n\n1. d\n2) [ ] #2 e", "a | b c | d | e", ""},
		{"IDs", "- **SC-001**: a\n- **AC1.2:** b\n- [AC-3] c\n- sc-4 — d\n- **PERF-2** e\n- SC-A01 f", "SC-001=a | AC1.2=b | AC-3=c | sc-4=d | PERF-2=e | SC-A01=f", ""},
		{"no IDs", "- **P95**: a\n- UTF-8: b\n- S3 is up\n- SC-1's limit holds", "P95: a | UTF-8: b | S3 is up | SC-1's limit holds", ""},
		{"signs", "- > 95% pass\n- >= 3\n- # of bugs is 0\n- <script> is shown\n- AC-1: -5 is refused", "> 95% pass | >= 3 | # of bugs is 0 | <script> is shown | AC-1=-5 is refused", ""},
		{"no bullets", "**SC-1**: a\nwrapped\n**SC-2**: b\n[ ] **AC-1** c\n[x] d\nAC-2 Holds", "SC-1=a wrapped | SC-2=b | AC-1=c | d | AC-2=Holds", ""},
		{"a wrapped mention", "- a, as in\n  FR-3 and\n  **bold** words", "a, as in FR-3 and bold words", ""},
		{"a wrapped number", "- It answers\n  404. Always", "It answers 404. Always", ""},
		{"letters", "a. one\nb. two", "one | two", ""},
		{"an ID straight after a list", "- a\n**SC-2**: b", "a | SC-2=b", ""},
		{"a list after an ID", "**SC-1**: a\n\n- b\n\n**SC-2**: has:\n- c\n- d", "SC-1=a | b | SC-2=has: c; d", ""},
		{"a rule straight after an ID", "**SC-1**: a\n---\n- b", "SC-1=a | b", ""},
		{"fields", "**Speed**: a\n**Size:** b\n**Note:** c", "Speed: a | Size: b", `"Note: c"`},
		{"loose bullets", "• a\n• b\n\n-c\n-d", "a | b | c | d", ""},
		{"over-indented", "\n    - a\n    - b", "a | b", ""},
		{"quoted", "> - a\n> - b", "a | b", ""},
		{"HTML", "<details>\n<summary>Fast</summary>\n<ul><li>a</li><li>b</li></ul>\n</details>", "Fast/a | Fast/b", ""},
		{"comments", "<!--\n- a\n-->\n- <!-- x --> b\n- c <!-- y -->", "b | c", ""},
		{"scripts", "- **SC-001：**导出成功\n- يعمل التصدير\n\n1、速度快", "SC-001=导出成功 | يعمل التصدير | 速度快", ""},
		{"struck", "- ~~a~~", "a", "line 2: struck-through"},
		{"prose", "Intro.\n\n- a", "a", `line 2: not read as a criterion: "Intro."`},
		{"a fence", "- a\n\n```\n- b\n```", "a", "line 4: a code block"},
		{"an open fence", "- a\n\n## Later\n```\n- b", "a", "never closed"},
		{"an ID twice", "- AC-1: a\n- AC-1: b", "AC-1=a | AC-1=b", "also on line 2"},
		{"another encoding", "- caf\xe9 opens", "caf\ufffd opens", "UTF-8"},
	})
}

func TestNesting(t *testing.T) {
	checkRead(t, head, []readCase{
		{"details", "- The reply has these fields:\n  - its id\n  - its name", "The reply has these fields: its id; its name", ""},
		{"a label", "- **Speed**\n  - a is fast\n- Size:\n  - b is small", "Speed/a is fast | Size/b is small", ""},
		{"checkboxes", "- [ ] It works\n  - [ ] a\n  - b", "It works: b | It works/a", ""},
		{"IDs", "- **AC-1: Login**\n  - AC-1.1 a\n  - AC-1.2 b", "AC-1: Login/AC-1.1=a | AC-1: Login/AC-1.2=b", ""},
		{"groups", "### A\n- a\n**B:**\n- b\n### C\n- c", "A/a | B/b | C/c", ""},
		{"a lead-in", "It is done when all hold:\n- a", "a", ""},
		{"headings with IDs", "### AC-1: Fast\nUnder 1 s.\n### AC-2\n- a\n- b\n## AC-3: Small", "AC-1=Fast: Under 1 s. | AC-2=a; b | AC-3=Small", ""},
		{"numbered headings", "### 1. Fast\nUnder 1 s.\n### 2. Size\n- a", "Fast: Under 1 s. | Size/a", ""},
		{"a numbered heading over code", "- a\n### 1. Sample\n```\nx\n```", "a", "a code block"},
		{"an aside", "- a\n### Out of scope\n- b\n### More\n- c", "a | More/c", `"Out of scope"`},
		{"criteria after a note", "**Note:**\n\nx\n\n- a", "a", `"Note:"`},
		{"a feature named like an aside", "- **Notes**: can be shared", "Notes: can be shared", ""},
	})
}

func TestScenarios(t *testing.T) {
	checkRead(t, head, []readCase{
		{"a heading", "### Scenario 1: Login\n- Given a\n- When b\n- Then c\n- And d", "Login", ""},
		{"a label", "**Login**\n**Given** a\n**When** b\n**Then** c", "Login", ""},
		{"an item", "- AC-1: Login\n  - Given a\n  - Then b\n- c", "AC-1=Login | c", ""},
		{"plain text", "Scenario: Login\n  Given a\n  When b\n  Then c\n\nScenario: Logout\n  Given d\n  Then e", "Login | Logout", ""},
		{"listed steps", "### AC-1: Login\n**Given:**\n- a\n\n**Then:**\n- b", "AC-1=Login", ""},
		{"unnamed", "- Given a\n- Then b\n- Given c\n- When d\n- Then e\n- f", "Given a Then b | Given c When d Then e | f", ""},
		{"whole in an item", "1. **Given** a, **When** b, **Then** c\n2. WHEN d THEN e", "Given a, When b, Then c | WHEN d THEN e", ""},
		{"wrapped in an item", "- **AC-1** **Given** a\n  **When** b\n  **Then** c\n- d", "AC-1=Given a When b Then c | d", ""},
		{"a criterion after the steps", "### Scenario: Login\n- Given a\n- Then b\n- When offline, c\n- d", "Login | Scenario: Login/When offline, c | Scenario: Login/d", ""},
		{"no steps", "- When offline, a\n- When online, b\n- Given names are kept", "When offline, a | When online, b | Given names are kept", ""},
		{"in a fence", "### Scenario: Login\n```gherkin\nGiven a\nThen b\n```", "Login", ""},
	})
}

func TestTables(t *testing.T) {
	checkRead(t, head, []readCase{
		{"IDs", "| ID | Criterion | Test |\n|-|-|-|\n| C1 | a | t |\n| **SC-2** | b |", "C1=a | SC-2=b", ""},
		{"metrics", "| # | Metric | Baseline | Target |\n|-|-|-|-|\n| 1 | Size | 9 | 5 |\n| | | | |", "Size: 5", ""},
		{"a name and a description", "| Criterion | Description | Status |\n|-|-|-|\n| Fast | a | ✅ |", "Fast: a", ""},
		{"unknown headers", "| 编号 | 指标 | 目标 |\n|-|-|-|\n| AC-1 | 延迟 | 1 秒 |", "AC-1=延迟: 1 秒", ""},
		{"steps", "| ID | Given | When | Then |\n|-|-|-|-|\n| AC-1 | a | b | c |", "AC-1=a; b; c", ""},
		{"no header", "| AC-1 | a |\n|-|-|\n| AC-2 | b |", "AC-1=a | AC-2=b", ""},
		{"after an ID", "**SC-1**: a\n\n| Metric | Target |\n|-|-|\n| b | c |", "SC-1=a | b: c", ""},
		{"a line straight after", "| ID | Criterion |\n|-|-|\n| SC-1 | a |\n**SC-2**: b", "SC-1=a | SC-2=b", ""},
		{"a short delimiter row", "| Metric | Target |\n|-|\n| a | 1 |", "a: 1", ""},
		{"cut by an empty line", "| ID | Criterion |\n|-|-|\n| SC-1 | a |\n\n| SC-2 | b |\n| SC-3 | c |", "SC-1=a | SC-2=b | SC-3=c", ""},
	})
}

func TestSections(t *testing.T) {
	checkRead(t, "", []readCase{
		{"several", "## A\n### Acceptance Criteria\n- a\n## B\n- x\n### Acceptance Criteria\n- b", "A/a | B/b", ""},
		{"underlined", "Success Criteria\n---\n- a\n\nRisks\n---\n- x", "a", ""},
		{"labels", "## A\n**Acceptance Criteria:**\n- a\n\n**Notes:**\n- x\n## B\nAs a user.\n**Acceptance criteria**: b", "A/a | B/b", ""},
		{"a plain label", "A story.\nAcceptance criteria: a\n\nAcceptance Criteria:\n- b", "a | b", ""},
		{"a label in a list", "- Story\n  - **Acceptance Criteria:**\n    - a\n  - **Priority:** high", "a", ""},
		{"a label with groups", "**Success Criteria**\n\n**A:**\n- a\n\n**B:**\n- b\n\n**Notes:**\n- x", "A/a | B/b", ""},
		{"a label with fields", "**Success Criteria**\n**A:** a\n**B:** b", "A: a | B: b", ""},
		{"a doubtful end", "**Success Criteria**\n- a\n\n**Tests:**\n- x", "a", `"Tests" was taken to end`},
		{"a heading wins", "**Acceptance Criteria**\n- x\n" + head + "- a", "a", "line 1: the label"},
		{"a near miss", head + "- a\n## Writing acceptance criteria\n- x", "a", `line 3: "Writing acceptance criteria" was not read`},
		{"a stray ID", head + "- SC-1: a\n## Tests\n- SC-1: x\n- SC-2: y", "SC-1=a", "line 5: SC-2 is outside"},
		{"front matter and fences", "---\nx: 1\n# Success Criteria\n---\n```\n" + head + "- x\n```\n" + head + "- a", "a", ""},
	})
}

func TestHeadingNames(t *testing.T) {
	for name, want := range map[string]bool{
		"SUCCESS  CRITERIA": true, "3.1 Acceptance criteria:": true, "✅ Success Criteria 🎯": true, "IV. Success Criteria": true,
		"Success Criteria *(mandatory)*": true, "Acceptance Criteria — MVP": true, "7. 인수 기준 (Acceptance Criteria)": true,
		"**Success Criteria**": true, ":dart: Success Criteria": true, "Success Criteria {#done}": true, "Success Criteria [MVP]": true,
		"Why success criteria matter": false, "Acceptance Criteria Format": false, "Success Criteria-driven work": false, "Success": false,
	} {
		if _, err := Read([]byte("### "+name+"\n- a"), ""); (err == nil) != want {
			t.Errorf("%q: the error is %v", name, err)
		}
	}
}

func TestNamedSection(t *testing.T) {
	source := head + "- a\n## 2. Done when (v1) 🎯\n- b\n## 3.1 成功标准\n- c\n## More\n**Checks:**\n- d"
	for section, want := range map[string]string{"done when": "b", "## 2. Done when (v1) 🎯": "b", "成功标准": "c", "3.1 成功标准": "c", "**Checks:**": "d"} {
		if doc, err := Read([]byte(source), section); err != nil || sketch(doc) != want {
			t.Errorf("%q gives %v, %v", section, doc, err)
		}
	}
}

func TestErrors(t *testing.T) {
	for _, c := range []struct{ source, section, message, hint string }{
		{"", "", "no criteria found", "--section"},
		{"## Risks\n- a\n## Success Metrics\n- b", "", "no criteria found", `such as "Success Metrics"`},
		{"\n" + head + "Only prose.", "", "on line 2", "list item"},
		{"<!--\n" + head + "- a", "", "never closed", "--section"},
		{head + "- a\n## Story 2\n```\n### Acceptance Criteria\n- b", "", "never closed", "close it"},
		{strings.ReplaceAll(head+"- a\n\n```\n- b", "\n", "\r"), "", "never closed", "close it"},
		{head + "- a", "Goals", `no heading or label "Goals"`, `"Success Criteria"`},
		{"PK\x03\x04\x00", "", "not text", "UTF-8"},
		{strings.Repeat("a", maxSize+1), "", "1 MiB", "images"},
	} {
		_, err := Read([]byte(c.source), c.section)
		if e, ok := errors.AsType[*preflight.Error](err); !ok || !strings.Contains(e.Message, c.message) || !strings.Contains(e.Hint, c.hint) {
			t.Errorf("%.30q gives %#v", c.source, err)
		}
	}
}

func TestTitle(t *testing.T) {
	for start, want := range map[string]string{
		"# PRD: Export": "Export", "# Feature Specification: *Export*": "Export", "# Export — PRD": "Export", "# Feature flags": "Feature flags",
		"# Product Requirements Document (PRD)": "", "## Overview": "", "": "", "# Export PRD": "Export",
		"---\ntitle: \"Export\"\n---": "Export", "---\ntitle: >-\n  Order\n  export\nid: 1\n---": "Order export",
	} {
		if doc, err := Read([]byte(start+"\n"+head+"- a"), ""); err != nil || doc.Title != want {
			t.Errorf("%q gives %v, %v", start, doc, err)
		}
	}
}

func TestTheExampleInTheDocs(t *testing.T) {
	page, err := os.ReadFile("../../../docs/verify.md")
	if err != nil {
		t.Fatal(err)
	}
	_, rest, _ := strings.Cut(string(page), "```markdown\n")
	example, rest, _ := strings.Cut(rest, "```")
	doc, err := Read([]byte(example), "")
	if err != nil {
		t.Fatal(err)
	}
	want := fmt.Sprintf("%q, and these are its criteria:\n\n| Line | ID | Group | Text |\n|---|---|---|---|\n", doc.Title)
	for _, c := range doc.Criteria {
		want += fmt.Sprintf("| %d | %s | %s | %s |\n", c.Line, c.ID, c.Group, c.Text)
	}
	if !strings.Contains(rest, want+"\n") {
		t.Errorf("the page should say:\n%s", want)
	}
}
