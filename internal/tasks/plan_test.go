package tasks

import (
	"fmt"
	"strings"
	"testing"
)

// ticked lets a fixture write ´ for a backtick.
func ticked(text string) string { return strings.ReplaceAll(text, "´", "`") }

func parse(t testing.TB, text string) *Plan {
	t.Helper()
	p, err := ParsePlan([]byte(ticked(text)))
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return p
}

func summary(p *Plan) string {
	var tasks []string
	for _, t := range p.Tasks {
		tasks = append(tasks, fmt.Sprintf("%s|%s|%s|%s", t.Key, t.Title, t.Status, t.Command))
	}
	return strings.Join(tasks, "; ")
}

const body = "\n**Verify**: ´x´\n**Status**: pending\n"

func TestHeadings(t *testing.T) {
	for heading, want := range map[string]string{
		"### 3. Add it": "3|Add it", "## 1) T": "1|T", "#### A1 — T": "A1|T", "### [T-1A01] T": "T-1A01|T", "## Phase 2 — T": "2|T",
		"### Task 3: T": "3|T", "### TASK 3.1 - T": "3.1|T", "## Step 4.3": "4.3|", "## Phase B: T": "B|T", "### T-12 T": "T-12|T", "### T5.1 — T": "T5.1|T",
		"### T001 T": "T001|T", "### 2.1 T": "2.1|T", "### ✅ 3. T": "3|T", "### 3. T ✅": "3|T", "### [x] 3. T": "3|T", "### 3. [ ] T": "3|T",
		"### ~~3. T~~": "3|T", "### 3. ~~T~~ ✅ DONE": "3|T", "### **3. T**": "3|T", "### 3. T [NOT STARTED]": "3|T", "### [DONE] 3. T": "3|T",
		"### 🚀 Task 3: T ###": "3|T", "## Phase 3 — Review": "3|Review", "### 3. Use ´a[x]´": "3|Use a[x]", "3. T\n---": "", "Task 3: T\n---": "3|T",
		"### S3 bucket": "1|S3 bucket", "### Steps to take": "1|Steps to take", "### 任务1：登录": "1|登录", "### Task #7 — T (done)": "7|T",
	} {
		if want != "" {
			want += "|pending|x"
		}
		if got := summary(parse(t, "# Plan\n\n"+heading+body)); got != want {
			t.Errorf("%q: got %q, want %q", heading, got, want)
		}
	}
}

func TestStatuses(t *testing.T) {
	for want, lines := range map[Status][]string{
		Pending: {
			"**Status**: TODO", "**Status**: In Progress", "**Status**: in_progress", "**Status**: Todo · Owner: x", "**Status**: Not done",
			"**Status**: incomplete", "**Status**: Partially complete", "**Status**: 50% complete", "**Status**: ~~done~~ pending",
			"**Status**: [ ]", "**Status**: Doneness unknown", "**Status**:", "The **Status**: done is wrong", "\n´Status: done´", "<!-- **Status**: done -->",
			"**Status**: pending\n\n#### Review\n**Status**: done", "\n---\n\n**Status**: done", "\n´´´\n**Status**: done\n´´´", "**Status**: ✅ Ready",
			"**Status**: 🟢 On track", "**Status**: Skipped tests remain", "**Status**: Deprecated API still in use",
		},
		Complete: {
			"**Status**: complete", "**Status:** Done", "- **status**: done", "Status: DONE", "**Status**: ✅ COMPLETE", "**Status**: ✅", "**Status: Done**",
			"**Status**: **Completed** (Monday)", "**Status**: ´done´", "**Status**: [x] done", "> __Status__ : done", "**Owner**: x | **Status**: done",
			"Lane: 6 · Status: done", "**Status**: done\n---", "\n#### Status\nDone", "\n#### Status: Done", "\n| Key | Value |\n|---|---|\n| Status | Done |",
			"\n      **Status**:   done  ", "**状态**：已完成", "**Status**: ~~pending~~ done", "**Status**:\ndone", "✅ **Status**: done", "**Status: **done",
		},
		Blocked:   {"**Status**: blocked", "**Status**: ⛔ Blocked (no key)", "**Status**: On hold", "**Status**: [BLOCKED]"},
		Cancelled: {"**Status**: Cancelled", "**Status**: ❌ canceled", "**Status**: Won't do", "**Status**: Superseded by 4", "**Status**: Skipped (no need)"},
	} {
		for _, line := range lines {
			if got := summary(parse(t, "## 1. T\n**Verify**: ´x´\n"+line)); got != "1|T|"+want.String()+"|x" {
				t.Errorf("%q: got %q, want %s", line, got, want)
			}
		}
	}
}

func TestCommands(t *testing.T) {
	const none, unclear = "!" + noCommand, "!" + ambiguous
	for text, want := range map[string]string{
		"**Verify:** ´a  b´": "a  b", "- **verify**: ´a´ (quick)": "a", "**Tests**: ´a´": "a", "Verify: ´$ a´": "a", "**Verify**: ´´ test ´a´ ´´": "test `a`",
		"**Verify**: ´a´ — prints ´OK´": "a", "**Verify**: ´a´ passes: a bad ´Key´ fails": "a", "**Verify**: ´a´ → 0 errors": "a",
		"**Verify**: ´a \n  b´": "a b", "**Verify**:\n´a´": "a", "**Verify**:\n\n´a´": "a", "**Verify**: ´a´\nThis adds ´User´.": "a",
		"**Verify**: ´grep '**Status**: done' a´": "grep '**Status**: done' a", "**Verify**: ´./a.py´": "./a.py", "**Verify**: ´scripts/a.sh´": "scripts/a.sh",
		"**Tests**: ´a_test.go´\n**Verify**: ´a´": "a", "**Verify**: ´a´ · **Owner**: ´me´": "a", "**Verify**: ~~´a´~~ ´b´": "b",
		"**Verify**:\n´´´bash\na\nb\n´´´": "a\nb", "- **Verify**:\n  ´´´\n  a\n  ´´´": "a", "- **Verify**:\n´´´sh\na\n´´´": "a",
		"**Verify**: run this:\n´´´\na\n´´´\nIt prints:\n´´´\nok\n´´´": "a", "**Verify**:\n´´´console\n$ a \\\n  b\nok\n$ c\n´´´": "a \\\n  b\nc",
		"#### Verification\n\nRun:\n´´´sh\na\n´´´": "a", "**Verify**\n´´´\na\n´´´": "a", "#### Notes\n**Verify**: ´a´": "a",
		"**Verify**:\n- ´a´\n- [ ] ´b´": "a\nb", "- **Verify**:\n  - ´a´\n- other ´b´": "a", "**Verify**: ´a´\n**Verify**: ´b´": "a\nb",
		"**Verify**: ´cd a && b´\n**Verify**: ´c´": "sh -c -- 'cd a && b'\nc", "| K | V |\n|---|---|\n| Verify | ´a \\| b´ |": "a | b",
		"**Verify**: ´! grep a b´ → no matches": "! grep a b", "**Verify**: ´a´\n\n´´´sh\nb\n´´´": "a",

		"": none, "**Verify**:": none, "**Verify**: look at it": none, "**Tests**: unit tests": none, "´´´\n**Verify**: ´a´\n´´´": none,
		"**Verify**:\n**Files**:\n´´´\na\n´´´": none, "**Verify**:\n´´´\n´´´": none,

		"**Verify**: run ´a´ and look": unclear, "**Verify**: ´a´ and ´b´": unclear, "**Verify**: ´a´, ´b´": unclear, "**Verify**: ´a´ ´b´": unclear,
		"**Verify**: ´a´ → ok; ´b´ → ok": unclear, "**Verify**: ´a´ (and ´b´)": unclear, "**Verify**: ´a´\nthen: ´b´": unclear, "**Verify**: ´a´\nand ´b´": unclear,
		"**Tests**: ´tests/test_a.py´": unclear, "**Verify**: ´README.md´ says so": unclear, "**Verify**: ´src/user/´": unclear, "**Verify**: ´./a.json´": unclear,
		"**Verify**: ´grep a b´ (must not match)": unclear, "**Verify**: ´ls a´ - it no longer exists": unclear,
		"**Verify**: ´a´\n**Also verify**: ´b´": "a\nb",
		"**Verify**: ´grep a b´ → no matches":   unclear, "**Verify**: ´a´ should fail": unclear, "**Verify**: ´a´ exits 1": unclear,
		"**Verify**: ´grep a b´\n**Expected**: no output": unclear, "**Verify**:\n´´´\ngrep a b\n´´´\nExpected: no matches": unclear,
		"**Verify**:\n´´´\ngrep a b\n# Expected: empty\n´´´": unclear, "**Tests**: ´test_login´": unclear, "**Tests**: ´./a.test.js´": unclear,
		"**Verify**: ´curl <host>/a´": unclear, "**Verify**: ´User.create(1)´": unclear, "**Verify**:\n´´´python\na\n´´´": unclear,
		"**Verify**:\n- ´a´\n- look at it": unclear, "**Verify**:\n´´´sh\na\n´´´\nThen:\n´´´sh\nb\n´´´": unclear,

		"**Verify**: ´test -f a´ should fail": unclear, "**Verify**: ´grep -c a b´ should be 0": unclear, "**Verify**: ´test -f a´ prints nothing": "test -f a",
		"**Verify**: ´echo a > b´": "echo a > b", "**Verify**: ´echo a > /dev/null´": "echo a > /dev/null!its command cannot fail",
		"**Verify**: ´a || echo no > b´": "a || echo no > b!its command cannot fail",
		"**Verify**: ´a || true´":        "a || true!its command cannot fail", "**Verify**:\n´´´\n# look\n´´´": "# look!its command cannot fail",
	} {
		p := parse(t, "## 1. T\n**Status**: pending\n\n"+text)
		got := strings.TrimSuffix(p.Tasks[0].Command+"!"+p.Tasks[0].Problem, "!")
		if len(p.Tasks) != 1 || got != want && (!strings.Contains(want, "!") || !strings.HasPrefix(got, want)) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestWhatIsATask(t *testing.T) {
	for text, want := range map[string]string{
		"# Plan\n**Status**: done\n## 1. Overview\nwords\n## 2. Tasks\n### 2.1 T" + body + "## 3. Risks\nwords": "2.1|T|pending|x",
		"# P1 — Plan\nStatus: todo\n## Goal\nwords":                                                             "",
		"# Plan" + body: "",
		"# Phase 1: All\n**Status**: done\n## Step 1\n**Verify**: ´x´":                        "1||pending|x",
		"## Phase 1\n**Status**: done\n### 1. A" + body + "## Phase 2\n### 1. B" + body:       "1@1|A|pending|x; 1@2|B|pending|x",
		"## 1. A\n**Status**: done\n### Step 1\n**Verify**: ´a´\n### Step 2\n**Verify**: ´b´": "1|A|complete|a\nb",
		"## 1. A\n### Details" + body + "### 1. First\nwords":                                 "1|A|pending|x",
		"## 1. A" + body + "## 2. B\n**Status**: done\n## 3. Summary\n**Status**: done":       "1|A|pending|x; 2|B|complete|",
		"## Tasks\n### 1. A" + body + "### 2. B\nwords":                                       "1|A|pending|x; 2|B|pending|",
		"## A1 — A" + body + "## A2 — B\nwords\n## 3. C\nwords":                               "A1|A|pending|x; A2|B|pending|",
		"## Task 1: A\nwords": "1|A|pending|",
		"## A" + body + "## B\n**Status**: done\n## C\nwords":                                      "1|A|pending|x; 2|B|complete|",
		"## ~~1. A~~\n**Verify**: ´a´\n## ~~2. B~~ (dropped)\n## 3. C ✅\n## 4. Use ~~a~~ b" + body: "1|A|complete|a; 2|B|cancelled|; 3|C|complete|; 4|Use a b|pending|x",
		"## 1. A" + body + "´´´md\n## 2. B" + body + "´´´\n> ## 3. C\n> **Status**: done":          "1|A|pending|x",
		"## 1. A" + body + "<!--\n## 2. B" + body + "-->":                                          "1|A|pending|x",
		"## 1. A" + body + "---\n## 2. B\n**Status**: done\n**Verify**: ´b´\n---":                  "1|A|pending|x; 2|B|complete|b",
		"---\nstatus: done\n---\n# 1. A" + body + "# 2. B" + body:                                  "1|A|pending|x; 2|B|pending|x",
		"## 5. Testing\n**Tests**: with ´jest´\n## 6. Errors\n**Status**: 404":                     "",
	} {
		if got := summary(parse(t, text)); got != want {
			t.Errorf("%q:\n got %q\nwant %q", text, got, want)
		}
	}
}

func TestWhatIsLeftOutIsNoted(t *testing.T) {
	p := parse(t, "## 1. A"+body+"## 2. B\n## End\n**Verify**: ´z´")
	if len(p.Notes) != 2 || p.Notes[0].Line != 4 || p.Notes[1].Line != 6 {
		t.Errorf("%+v", p.Notes)
	}
	if p = parse(t, "## 1. A"+body+"##2. B"+body); len(p.Notes) != 1 || p.Notes[0].Line != 6 {
		t.Errorf("%+v", p.Notes)
	}
}

func TestAPlanThatMayHideTasksIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"## 1. A\n´´´\n## 2. B" + body: "line 2 is never closed", "<!--\n## 1. A" + body: "never closed", "\x00": "UTF-8",
		"## 1. A\n<<<<<<< HEAD\n**Status**: done\n=======\n**Status**: todo\n>>>>>>> b\n": "merge conflict",
	} {
		if _, err := ParsePlan([]byte(ticked(text))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
