package tasks

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/preflight/preflight/internal/testutil"
)

const (
	superpowersPlan = "# Cart\n### Task 1: Totals\n**Files:**\n- Create: ´src/cart.py´\n- Modify: ´src/app.py:10-20´\n- Delete: ´old/a.py´\n\n" +
		"- [x] **Step 1: See it fail**\n\nRun: ´pytest -k red´\nExpected: FAIL with \"no cart\"\n\n" +
		"- [ ] **Step 2: See it work**\n\nRun: ´pytest -k totals´\nExpected: PASS\n\n" +
		"- [ ] **Step 3: Commit**\n\n´´´bash\ngit commit -m x\n´´´\nExpected: success\n"
	gsdPlan = "---\nphase: 01\n---\n<tasks>\n<!--\n<task type=\"auto\"><name>No</name></task>\n-->\n<task type=\"auto\">\n  <name>Task 1: Totals</name>\n" +
		"  <files>src/cart.py,\n    src/tax.py (new)</files>\n  <action>Write <name>x</name> if a < b\n´´´\n## 1. Open fence\n</action>\n" +
		"  <verify>\n    <automated>test -f a &amp;&amp; test -f b</automated>\n  </verify>\n</task>\n" +
		"<task type=\"checkpoint:human-verify\">\n<what-built>The page</what-built>\n</task>\n</tasks>\n- [ ] all is well\n"
	taskmasterPlan = `{"master": {"tasks": [` + "\n" + `{"id": 1, "title": "Cärt", "status": "in-progress", "testStrategy": "´make cart´",` +
		` "details": "Create src/cart.py.\n<info added on Monday>\nCreate src/no.py", "subtasks": [{"id": 1, "status": "done", "title": "Tax"}]}]},` + "\n" +
		`"next": {"tasks": [{"id": "1", "title": "Ship", "status": "deferred", "testStrategy": "Look at it."}]}}`
)

var formats = map[string]string{
	// Plain checkboxes.
	"- [ ] A\n  - [x] B\n    Verify: ´b´\n  - [ ] C\n* [X] D. Verify: ´d´": "1|A|pending|; 1.1|B|complete|b; 1.2|C|pending|; 2|D|complete|d",
	"3. [ ] A\n   - **Verify**: ´a´\n4. [-] B\n5. [!] C\n6. [~] D":         "3|A|pending|a; 4|B|cancelled|; 5|C|blocked|; 6|D|pending|",
	"- Group\n  - [ ] A\n    - [ ] Verify: ´a´\n\n[x] B\n-[ ] C":           "1|A|pending|a; 2|B|complete|; 3|C|pending|",
	"- [ ] A\n\n  Verify:\n  ´´´sh\n  a\n  ´´´\n- [ ] Test: ´parse´ it":    "1|A|pending|a; 2|Test: parse it|pending|",
	"- [ ] ~~A~~\n- [ ] B (won't do)\n- [x] C (skipped)\n- [ ] D (done)":   "1|A|cancelled|; 2|B (won't do)|cancelled|; 3|C (skipped)|cancelled|; 4|D (done)|pending|",
	"- [x] Show SKIPPED orders\n- [ ] 3 retries\n- [x](url)\n- [P] note":   "1|Show SKIPPED orders|complete|; 2|3 retries|pending|",
	"Legend:\n- [ ] to be done\n\n- [x] = done\n- [ ] A":                   "1|A|pending|",
	"´´´\n- [ ] A\n´´´\n<!--\n- [ ] B\n-->\n> - [ ] C":                     "",
	// Words that only look like a cancellation or a legend take no task away.
	"## Dropped-frames fix\n- [ ] A":                              "1|A|pending|",
	"- [ ] Add the states (cancelled, refunded)":                  "1|Add the states (cancelled, refunded)|pending|",
	"- [ ] Update the row, status: cancelled":                     "1|Update the row, status: cancelled|pending|",
	"- [ ] ~~Use A~~ Use B\n- [ ] ~~C~~ (too costly)":             "1|Use A Use B|pending|; 2|C (too costly)|cancelled|",
	"- [ ] Status indicators\n- [ ] Legend":                       "1|Status indicators|pending|; 2|Legend|pending|",
	"## Legend\n- [ ] waits\n- [ ] T001 Draw it":                  "T001|Draw it|pending|",
	"Legend:\n- [ ] T001 Draw it":                                 "T001|Draw it|pending|",
	"- [ ] Merged\n  Verify: ´a´":                                 "1|Merged|pending|a",
	"**Skipped:**\n- [ ] A\n\n**Backend:**\n- [ ] B":              "1|A|cancelled|; 2|B|pending|",
	"<task>\n<verify>´a´</verify><verify>´b´</verify></task>":     "1||pending|",
	"- [ ] A and\n  more. Verify: ´a´\n  - A detail. Verify: ´b´": "1|A and more|pending|a\nb",
	// Spec-kit, OpenSpec, Kiro and BMAD.
	"## Phase 1: Setup\n- [X] T001 [P] Add a/__init__.py\n- [ ] **T002a** B":                                                            "T001|[P] Add a/__init__.py|complete|; T002a|B|pending|",
	"## 1. Setup\n- [ ] 1.1 A\n  Verify: ´a´\n- [ ] 1.2 B\n  Verify: ´b´":                                                               "1.1|A|pending|a; 1.2|B|pending|b",
	"- [-] 1. A\n  - [ ]* 1.1 B\n    - _Requirements: 2.1_":                                                                             "1|A|pending|; 1.1|B|pending|",
	"# Story 1.2: S\n## AC\n- [ ] X\n## Tasks / Subtasks\n- [x] Task 1: A\n  - [ ] B\n    Verify: ´b´\n## Status\nDone\n## QA\n- [ ] Y": "1|A|complete|; 1.1|B|pending|b",
	superpowersPlan: "1|Totals|pending|pytest -k totals",
	"## Task 1: A\n- [x] Step 1: Run it to verify it passes\n´´´sh\na\n´´´": "1|A|complete|a",
	gsdPlan:        "1|Totals|pending|test -f a && test -f b; 2|The page|pending|",
	taskmasterPlan: "1|Cärt|pending|make cart; 1.1|Tax|complete|; next/1|Ship|blocked|",
	`{"tasks": [{"id": 7, "title": "A", "status": "done?"}, {"id": 8, "title": "B", "status": " Done "}]}`: "7|A|pending|; 8|B|complete|",
	// Headings that are tasks stay so.
	"## Phase 1: Setup ✅\n- [X] T001 A":                          "1|Setup|complete|",
	"## 1. A\n- [ ] B\n  Verify: ´b´":                            "1|A|pending|b",
	superpowersPlan + "### Task 2: B\nVerify: ´b´":               "1|Totals|pending|; 2|B|pending|b",
	"### [x] T001 A\n## Summary\n- [ ] T001 A\n- [ ] T002 B":     "T001|A|complete|",
	"## 1. A" + body + "- [x] 1.1 B":                             "1|A|pending|x",
	"## 1. A\n**Status**: todo\n- [x] B":                         "1|A|pending|",
	"## 1. A\n- [x] 1.1 B\n**Verify**: ´x´\n**Status**: todo":    "1|A|pending|x",
	"## Task 1: A\n**Verify**: ´x´\n- [x] B":                     "1|A|pending|x",
	"## 1. A" + body + "´´´\n<task>\n<name>B</name></task>\n´´´": "1|A|pending|x",
}

// savedForms are the ways in which editors save one text.
var savedForms = []func(string) string{
	func(text string) string { return text }, wide,
	func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
}

func TestFormats(t *testing.T) {
	for text, want := range formats {
		for _, save := range savedForms {
			p, err := ParsePlan([]byte(save(ticked(text))))
			if err != nil {
				t.Fatalf("%q: %v", text, err)
			}
			if got := summary(p); got != want {
				t.Errorf("%q:\n got %q\nwant %q", text, got, want)
				break
			}
		}
	}
}

func TestAFormatThatMayHideTasksIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"- [ ] A\n\n´´´\n- [x] B": "line 3 is never closed", "<task>\n<name>A</name>": "line 1 is never closed", "{\"tasks\":\n[}": "line 2 is not JSON",
		"- [ ] A\n<<<<<<< HEAD\n- [x] B\n=======\n>>>>>>> b": "merge conflict",
	} {
		if _, err := ParsePlan([]byte(ticked(text))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestCommandsOfOtherFormats(t *testing.T) {
	for text, want := range map[string]string{
		"npm run build succeeds": "npm run build", "test -f x\n  grep -q 'a b' c": "test -f x\ngrep -q 'a b' c", "´make x´ passes": "make x",
		"Verify: ´a´": "a", "<automated>\n  a\n  b\n</automated><manual>look</manual>": "a\nb",
		"<automated>a</automated><automated>´b´</automated>": "a\nb", "<automated>´a´</automated><automated>b</automated>": "a\nb",
		`<automated>a</automated><automated type="e2e">b</automated>`: "a\nb",
		"test the form": "", "make sure it works": "", "npm test shows 3 tests": "", "File exists": "", "go to /login": "", "Run ´a´ and look": "",
		"<automated>MISSING - write it first</automated>": "", "<automated>cd /home/me/app && a</automated>": "", "<automated>a | tail</automated>": "a | tail",
	} {
		got, problem := gsdCommand(ticked(text))
		if problem != "" {
			got = ""
		}
		if got != want {
			t.Errorf("%q: got %q (%s), want %q", text, got, problem, want)
		}
	}
}

// A step that may have to pass is never just left out.
func TestExpectationsOfSteps(t *testing.T) {
	for step, want := range map[string]string{
		"Run all**\n\nRun: ´b´\nExpected: PASS, no failures":                        "a\nb",
		"Run all**\n\nRun: ´b´\nExpected: 12 passed, 0 failed":                      "a\nb",
		"Run all**\n\nRun: ´b´\nExpected: PASS except for the old failure":          "",
		"Run it**\n\nRun: ´b´\nExpected: FAIL, it cannot pass yet":                  "a",
		"Run all**\n\nRe-run: ´b´\nExpected after Task 2: BUILD SUCCESSFUL":         "a\nb",
		"Run all**\n\nRun ´b´\nExpected: no regressions":                            "a\nb",
		"Run all**\n\nRun: ´b´\nExpected: 14/14":                                    "",
		"Run all**\n\n´´´sh\nb\n´´´":                                                "",
		"Run the same test again**\n\nExpected: PASS":                               "",
		"Install**\n\nRun: ´b´":                                                     "a",
		"Run it**\n\nRun: ´b´\nExpected: ImportError":                               "a",
		"Run it**\n\nRun: ´b´\nExpected: it does not pass":                          "a",
		"Verify it fails**\n\nRun: ´b´\nExpected: old tests pass, but the new fail": "a",
	} {
		const start = "### Task 1: A\n- [ ] **Step 1: Build**\n\nRun: ´a´\nExpected: PASS\n\n- [ ] **Step 2: "
		plan, err := ParsePlan([]byte(ticked(start + step)))
		if err != nil {
			t.Fatal(err)
		}
		if task := plan.Tasks[0]; task.Command != want {
			t.Errorf("%q: got %q (%s), want %q", step, task.Command, task.Problem, want)
		}
	}
}

func TestFiles(t *testing.T) {
	for text, want := range map[string]string{
		"T001 [P] [US1] Create the model in src/user.py (after T000)": "src/user.py", "T-002 [DONE] Contract test for GET /a in ´tests/a.py´": "tests/a.py",
		"Add ´a/b.go´, ´a/c.go´ and a/__init__.py": "a/b.go a/c.go a/__init__.py", "Update README.md.": "README.md", "Edit [a/b.go](../a/b.go)": "a/b.go",
		"Add retries to ´src/a.ts:12´": "src/a.ts", "Move a/old.go to b/new.go": "b/new.go", "Create ´app/(shop)/[id]/page.tsx´": "app/(shop)/[id]/page.tsx",
		"Cart\n  - Create ´a/b.py´ from ´a/c.py´\n  - Files: ´d.py´, ´e/f.py´": "a/b.py d.py e/f.py", "Implement it using Redis in\n  src/a.py": "src/a.py",
		"Create a/b.py\n  - [ ] Create a/c.py": "a/b.py", "创建 ´a/b.py´": "a/b.py",
		"Backend: create src/a.zig": "src/a.zig", "Create app.js": "app.js", "Add moment.js": "", "Later: create src/a.py": "",
		"Create [the guide](docs/guide.md)": "docs/guide.md", "Update [it](../../docs/a%20b.md#top \"A\")": "docs/a b.md",
		"Update [it](https://example.com/a.md)": "", "Add a link to [the guide](docs/a.md)": "", "Implement it as in [the design](docs/a.md)": "",
		"Create ´docs/user guide.md´": "docs/user guide.md", "Create ´my docs/a.md´": "my docs/a.md", "Add tips to ´docs/a b/c.md´": "docs/a b/c.md",
		"Add ´python src/a.py´": "", "Create ´node a/b.js´": "", "Add ´bin/lint src/a.py´": "", "Update ´a/b.sh c/d.py´": "", "Add ´a/b -f c.py´": "",
		"Run migrations and create src/seed.py": "src/seed.py", "T001 Read a/b.py, then update a/c.py": "a/c.py", "Create a/b.py, then edit a/c.py": "a/b.py a/c.py",
		"Run a job to fetch and update a/b.py": "", "Verify users log in and create a/b.py": "", "Do not run it and create a/b.py": "",

		"T001 Delete the shim in src/a.py": "", "T001 Verify the rules in docs/a.md": "", "Implement it as described in docs/a.md": "", "Read a/b.go": "",
		"Add a loader (e.g. in src/a.py)": "", "Create a/b.js or a/b.ts": "", "Create a/b.py if needed": "", "Add Chart.js and Node.js": "",
		"Create src/{a,b}.py": "", "Create src/*.py": "", "Create <name>/a.py": "", "Update ~/.config/a.toml": "", "Update /etc/a.yaml": "",
		"Add a command that stores its state in data/state.json": "", "Add a.md to the list": "", "Update ~~a/b.py~~ it": "", "Create a/b.py/c.py": "",
		"T001 Follow the rules in docs/a.md": "", "T001 Look at the bug in a/b.rb": "", "Document how a/b.yaml is read": "", "Document a/b.py": "",
		"Add ´build/a.js´ to .gitignore": "", "Add an error pointing users to docs/a.md": "", "Add logging, as we did in a/b.py": "",
		"Create a command that writes a stub in a/b.rb": "", "Update the README to say that it is in a/b.py": "", "T001 Handle errors thrown in a/b.js": "",
		"Add a link to docs/a.md": "", "Add support for ´a/b.toml´": "", "Create db/XXX_init.sql": "", "Add docs at example.com/a.html": "",
	} {
		if got := strings.Join(parse(t, "- [x] "+text).Tasks[0].Files(), " "); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
	for text, want := range map[string]string{superpowersPlan: "src/cart.py src/app.py", gsdPlan: "src/cart.py src/tax.py", taskmasterPlan: "src/cart.py"} {
		if got := strings.Join(parse(t, text).Tasks[0].Files(), " "); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestCompletingATaskChangesOnlyItsStatus(t *testing.T) {
	for _, c := range []struct{ text, from, to string }{
		{"- [ ]* 1.1 Ä  \n\t- x\u00a0y\n- [X] 1.2 B", "[ ]", "[X]"},
		{superpowersPlan, "[ ]", "[x]"},
		{taskmasterPlan, "in-progress", "done"},
	} {
		for _, save := range savedForms {
			p, _ := ParsePlan([]byte(save(ticked(c.text))))
			got, err := p.Apply(Move{Task: &p.Tasks[0], To: Complete})
			if want := save(ticked(strings.ReplaceAll(c.text, c.from, c.to))); err != nil || string(got) != want {
				t.Errorf("got %q (%v), want %q", got, err, want)
			}
		}
	}
}

func TestAnyBoxCanBeTickedBlockedAndUnblocked(t *testing.T) {
	testutil.Check(t, 300, func(rt *rapid.T) {
		pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(rt, "piece") }
		var items []string
		for i := range rapid.IntRange(1, 6).Draw(rt, "items") {
			indent := ""
			if i > 0 {
				indent = pick("", "  ")
			}
			below := strings.ReplaceAll(pick("", "\nVerify: `a`", "\n- a detail", "\n\n```\n- [ ] no\n```"), "\n", "\n  "+indent)
			items = append(items, fmt.Sprintf("%s%s [ ] %sé%d%s%s", indent, pick("-", "*"), pick("", "T01 ", "1.2 "), i, below, pick("\n", "\n\n")))
		}
		text, chosen := strings.Join(items, ""), rapid.IntRange(0, len(items)-1).Draw(rt, "chosen")
		move := func(text string, to Status, reason string) string {
			p, err := ParsePlan([]byte(text))
			if err != nil || len(p.Tasks) != len(items) {
				rt.Fatalf("%q: %v", text, err)
			}
			edited, err := p.Apply(Move{Task: &p.Tasks[chosen], To: to, Reason: reason})
			if err != nil {
				rt.Fatalf("%q: %v", text, err)
			}
			return string(edited)
		}
		if again := move(move(text, Blocked, "no [x] key"), Pending, ""); again != text {
			rt.Fatalf("%q became %q", text, again)
		}
		items[chosen] = strings.Replace(items[chosen], "[ ]", "[x]", 1)
		if got := move(text, Complete, ""); got != strings.Join(items, "") {
			rt.Fatalf("%q became %q", text, got)
		}
	})
}

func TestAListOfAToolIsReadAsItsPlanIs(t *testing.T) {
	for text, want := range map[string]string{
		"- [ ] T001 A\n  - [ ] Edit a.go": "o T001 A +ac in=a.go | o Edit a.go in=a.go",
		superpowersPlan:                   "o Task 1: Totals +ac in=src/cart.py,src/app.py,old/a.py",
		gsdPlan:                           "o Task 1: Totals +ac in=src/cart.py,src/tax.py | o The page",
		taskmasterPlan:                    "> Cärt +ac in=src/cart.py | x Tax | ! Ship +ac",
		"## Format\n- **[P]**: parallel\n## Phase 1\n- [x] T001 A\n- [-] T002 B\n  - _Requirements: 1_": "x T001 A | > T002 B",
		"- [ ] Not started\n- [~] In progress\n- [x] Done\n\n## Work\n- [ ] A":                          "o A",
		"[ ] todo · [x] done\n\n- ´[ ]´ = waits\n- [ ] A":                                               "o A",
		"**Status legend:**\n- ⬜ nobody has it\n\n## Key\n- [ ] it waits\n## Work\n- [ ] Open the door": "o Open the door",
	} {
		if list, err := parseList("tasks", []byte(ticked(text))); err != nil || brief(list) != want {
			t.Errorf("%q:\n got %s (%v)\nwant %s", text, brief(list), err, want)
		}
	}
}

func FuzzFormats(f *testing.F) {
	for text := range formats {
		f.Add(ticked(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := ParsePlan([]byte(text))
		if err != nil {
			return
		}
		for i := range p.Tasks[:min(len(p.Tasks), 5)] {
			task := &p.Tasks[i]
			for _, file := range task.Files() {
				if file == "" || strings.ContainsAny(file, "*\n") {
					t.Errorf("it names the file %q", file)
				}
			}
			_, _ = p.Apply(Move{Task: task, To: Complete})
			_, _ = p.Apply(Move{Task: task, To: Blocked, Reason: "why"})
		}
	})
}
