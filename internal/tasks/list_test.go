package tasks

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"github.com/preflight/preflight/internal/testutil"
)

// brief writes a task as its state, its title, and what else it has.
func brief(list List) string {
	var lines []string
	for _, t := range list {
		line := fmt.Sprintf("%c %s", " o>!x-"[t.Status], t.Title)
		if t.Criteria {
			line += " +ac"
		}
		for _, part := range [][2]string{{"eta", t.Estimate}, {"why", t.Reason}, {"in", strings.Join(t.Paths, ",")}} {
			if part[1] != "" {
				line += " " + part[0] + "=" + part[1]
			}
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, " | ")
}

func parseList(name string, data []byte) (List, error) {
	p, err := Read(name, data)
	if err != nil {
		return nil, err
	}
	return p.List()
}

// In a text, ' stands for a backtick.
var lists = []struct{ name, text, want string }{
	{"boxes", "# Tasks\n\n- [x] One\n- [X] Two\n* [ ] Three\n1. [~] Four\n- [-] Five\n- ~~Six~~\n", "x One | x Two | o Three | > Four | - Five | x Six"},
	{"loose boxes", "[x] One\n[ ] Two\n-[ ] Three\n☐ Four\n", "x One | o Two | o Three | o Four"},
	{"emoji", "- ✅ One\n- Two ✅\n- 🚧 Three\n- ⬜ Four\n", "x One | x Two | > Three | o Four"},
	{"words", "- [DONE] One\n- Two (done)\n- Three - completed\n- [ ] Four (blocked: no key)\n- [ ] Five (in progress)\n- [ ] Six (not done)\n", "x One | x Two | x Three | ! Four why=no key | > Five | o Six"},
	{"the words of a plan", "- One (implemented)\n- Two (superseded)\n- Three (stuck)\n- Four (not implemented)\n", "x One | - Two | ! Three | o Four"},
	{"a verdict after a dash", "- One — Wont do. Too costly.\n- Two — Already done.\n- Three — open files lazily\n", "- One | x Two | o Three — open files lazily"},
	{"titles that only look finished", "- [ ] Complete the parser\n- [ ] Fixed-width tables\n- [ ] Show what is done\n- [ ] Replace ~~foo~~ bar\n", "o Complete the parser | o Fixed-width tables | o Show what is done | o Replace foo bar"},
	{"fields", "- [ ] Add 'src/a.go'\n  to the build\n  Acceptance: it links\n  - ETA: 1h 30m\n- [ ] Docs and/or Node.js (~2 days)\n  - Acceptance: TBD\n", "o Add src/a.go to the build +ac eta=1h 30m in=src/a.go | o Docs and/or Node.js (~2 days) eta=~2 days"},
	{"a checklist", "- [ ] One\n  - [x] a\n  - [ ] b\n- [ ] Two\n", "o One +ac | o Two"},
	{"groups of boxes", "- Backend\n  - [x] One\n  - [ ] Two\n", "x One | o Two"},
	{"sections", "# Open tasks\n## Done\n- One\n- [ ] Two\n## Blocked\n- [ ] Three\n## In progress\n- Four\n## Open (2)\n- Five\n## Notes\n- no task\n", "x One | o Two | ! Three | > Four | o Five"},
	{"labels", "**Done:**\n\n- One\n\nNext:\n\n- Two\n", "x One | o Two"},
	{"plain bullets", "# Open Tasks\n\n## Bugs\n- **parser:** One\n## Done\n- [x] Two\n## How to use\n- Add a bullet\n", "o parser: One | x Two"},
	{"bullets beside boxes", "# Open Tasks\n\n- a remark\n\n- [ ] One\n", "o One"},
	{"a mark only on what is done", "- [x] One\n- Two\n", "x One | o Two"},
	{"all boxes ticked", "# Open Tasks\n\nRules:\n- a remark\n\n## Sprint\n- [x] One\n", "x One"},
	{"headings", "# Plan\nStatus: done\n## Phase 1\n### 1. One\n**Verify**: 'go test ./user'\n**Status**: complete\n### 2. Two\n- a detail\n### T-3: Three ✅\n", "x 1. One +ac | o 2. Two | x T-3: Three"},
	{"a heading with criteria", "## One\nAcceptance criteria:\n- [x] a\n## Two\n- Status: Todo · Owner: x\n### Acceptance\n- [ ] b\n## Three\n**Status:** blocked\n**Blocked by:** legal\n", "x One +ac | o Two +ac | ! Three why=legal"},
	{"a heading with an empty label", "## 1. One\nAcceptance criteria:\n\nStatus: open\n", "o 1. One"},
	{"priorities", "## P0\n- One\n## P1: later\n- Two\n", "o One | o Two"},
	{"a phase with a status", "## 1. Phase\nStatus: in progress\n\n- [x] One\n- [ ] Two\n", "x One | o Two"},
	{"bare headings", "# Work\n## One\nprose\n## Two\n", "o One | o Two"},
	{"a table", "| # | Task | Status | ETA | Acceptance |\n|-|-|-|-|-|\n| 1 | One | ✅ Done | | |\n| 2 | Two | Not started | 2h | green |\n\n| Flag | Description |\n|-|-|\n| -v | loud |\n", "x One | o Two +ac eta=2h"},
	{"examples", "'''\n- [ ] no\n'''\n<!--\n- [ ] no\n-->\n- [ ] One\n- [ ]\n", "o One"},
	{"Chinese", "## 已完成\n- 甲\n## 待办\n1、乙\n\n- [ ] 修改src/a.py（预计30分钟）\n  - 验收标准：测试通过\n", "x 甲 | o 乙 | o 修改src/a.py（预计30分钟） +ac eta=30分钟 in=src/a.py"},
	{"a status as a sweep reads it", "## 1. Use ~~a~~ b\nStatus: open\n## 2. Two\nStatus: Skipped tests remain\n## 3. Three\nStatus: n/a\n", "o 1. Use a b | o 2. Two | - 3. Three"},
	{"what a sweep leaves alone", "## 1. One\nStatus: archived\n## [-] 2. Two\n## 3. Three\nStatus: 🔄\n", "x 1. One | - 2. Two | > 3. Three"},
	{"a step's status", "- [ ] One\n  - [x] a\n    Status: done\n", "o One +ac"},
	{"a label ends a group", "**Done:**\n- One\n\n**Bugs:**\n- Two\n", "x One | o Two"},
	{"a word with a hyphen", "## Fixed-width tables\n- One\n", "o One"},
	{"deep boxes", "- Backend\n  - API\n    - [ ] One\n", "o One"},
	{"a stray backtick", "- One 'a\n  ETA: 2h\n", "o One `a eta=2h"},
	{"nothing", "# Open tasks\n\n- None\n", ""},

	{"JSON list", `[{"title":"One","done":true},{"name":"Two","status":"in_progress","acceptance_criteria":["ok"],"eta_min":20,"files":["lib/x"]},"Three"]`, "x One | > Two +ac eta=20m in=lib/x | o Three"},
	{"JSON object", `{"name":"project","Tasks":[{"Task":"One","State":"Completed"},{"description":"Two\nlines","status":"blocked","blocked_reason":"key","acceptance":[],"estimate":3}]}`, "x One | ! Two lines why=key"},
	{"JSON groups", `{"done":["One"],"in_progress":[{"title":"Two"}],"open":["Three"]}`, "x One | > Two | o Three"},
	{"JSON by id", `{"tasks":{"b":{"title":"One","completed":false},"a":{"title":"Two","status":"cancelled"}}}`, "o One | - Two"},
	{"JSON lines", "{\"title\":\"One\",\"status\":\"closed\"}\n{\"title\":\"Two\",\"status\":\"whatever\"}\n", "x One | o Two"},
	{"JSON empty", `{"tasks":[]}`, ""},
}

func wide(text string) string {
	data := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	return string(data)
}

func TestParse(t *testing.T) {
	for _, test := range lists {
		text := strings.ReplaceAll(test.text, "'", "`")
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", " \r\n"), wide(text)} {
			if list, err := parseList("tasks", []byte(saved)); err != nil || brief(list) != test.want {
				t.Errorf("%s:\n got %s (%v)\nwant %s", test.name, brief(list), err, test.want)
				break
			}
		}
	}
}

func TestWhatIsNoListIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"{\"tasks\": [\n{\"title\": x}]}": "line 2 is not JSON", `{"tasks": [`: "cut short", `{"version": 1}`: "no list of tasks", `[1, 2]`: "no list of tasks",
		strings.Repeat("\x00\x01\x02", 20): "not text",
	} {
		if _, err := parseList("t.JSON", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestNextPassesOverWhatIsFinishedOrBlocked(t *testing.T) {
	list := List{{Title: "a", Status: Complete}, {Title: "b", Status: Cancelled}, {Title: "c", Status: Blocked}, {Title: "d", Status: Pending}}
	if list.Next().Title != "d" || list[:3].Next().Title != "c" || list[:2].Next() != nil {
		t.Error("the wrong task is next")
	}
}

func TestNames(t *testing.T) {
	task := Todo{Paths: []string{"api/", "Main.go", "docs/*.md"}}
	for file, want := range map[string]bool{"api/a.go": true, "x/api/a": true, "cmd/main.go": true, "docs/a.md": true, "rapid/a.go": false, "domain.go": false, "a.md": false} {
		if task.Names(file) != want {
			t.Errorf("%s: want %v", file, want)
		}
	}
}

func TestReadStatusFile(t *testing.T) {
	for text, want := range map[string]StatusFile{
		"**Current step:** one\n- Blocker: two\n- Next: three\n":                            {"one", "two", "three"},
		"## 🚧 In progress\n- [x] old\n- [ ] one\n## Blockers\nNone.\n## Next steps\n1. x\n": {"one", "", "x"},
		"## Blockers\n## History\n- long ago\n":                                             {},
		"Blockers: none\n\n## Monday\nBlocker: stale\n":                                     {},
		"进行中：甲\n阻塞：无\n下一步：乙\n":                                                              {"甲", "", "乙"},
		blockStart + "\nIn progress: ours\n" + blockEnd + "\n":                              {},
	} {
		if got, err := ReadStatusFile([]byte(text)); err != nil || got != want {
			t.Errorf("%q: %+v, %v", text, got, err)
		}
	}
}

func TestWithBlockChangesOnlyItsBlock(t *testing.T) {
	block := func(line string) string { return blockStart + "\n```text\n" + line + "\n```\n" + blockEnd + "\n" }
	example := "~~~\n" + block("example") + "~~~\n"
	for before, after := range map[string]string{
		"": block("new"), "# S": "# S\n\n" + block("new"), example: example + "\n" + block("new"),
		"a \n" + block("old") + "b\t": "a \n" + block("new") + "b\t",
	} {
		crlf := func(text string) string { return "\ufeff# T\r\n" + strings.ReplaceAll(text, "\n", "\r\n") }
		forms := []func(string) string{func(text string) string { return text }, wide, crlf}
		for _, form := range forms[:2+min(len(before), 1)] {
			if got, err := WithBlock([]byte(form(before)), []string{"new"}); err != nil || string(got) != form(after) {
				t.Errorf("%q became %q (%v)", form(before), got, err)
			}
		}
	}
	for _, broken := range []string{blockStart + "\nthe user's text\n", blockEnd + "\n", "```\nopen\n", blockStart + "\nmine\n" + block("old")} {
		if got, err := WithBlock([]byte(broken), []string{"new"}); err == nil {
			t.Errorf("%q became %q", broken, got)
		}
	}
}

func TestWritingTheBlockAgainChangesNothing(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"# T\n", "- item\n", "  more\n", "\n", "> q\n", "Next: x\n", "| a |\n|-|\n", "<div>\n", "text", "    code\n", "```\n", "---\n", "<!--\n"})
	testutil.Check(t, 1000, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 0, 6).Draw(t, "text"), "")
		lines := []string{"Done: ``` -->", "In progress: " + blockEnd}
		once, err := WithBlock([]byte(text), lines)
		if err != nil {
			return
		}
		twice, err := WithBlock(once, lines)
		before, _ := ReadStatusFile([]byte(text))
		if after, _ := ReadStatusFile(once); err != nil || !slices.Equal(once, twice) || !strings.HasPrefix(string(once), text) || before != after {
			t.Fatalf("%q, then %q (%v)", once, twice, err)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, test := range lists {
		f.Add(test.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		list, _ := parseList("tasks", []byte(text))
		for _, task := range list {
			if task.Title == "" || task.Status == unstated || strings.Contains(task.Title, "\n") {
				t.Errorf("%+v", task)
			}
		}
		if again, _ := parseList("tasks", []byte(text)); !reflect.DeepEqual(list, again) {
			t.Error("two readings differ")
		}
		_, _ = ReadStatusFile([]byte(text))
		_, _ = WithBlock([]byte(text), []string{"line"})
	})
}
