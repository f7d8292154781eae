package consistency

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/audit/spec"
)

func load(t testing.TB, name string) []txtar.File {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

func read(t testing.TB, files []txtar.File) *spec.Set {
	t.Helper()
	fsys := fstest.MapFS{}
	for _, file := range files {
		fsys[file.Name] = &fstest.MapFile{Data: file.Data}
	}
	listed, err := spec.Discover(fsys, ".", nil)
	if err != nil {
		t.Fatal(err)
	}
	set, err := spec.Load(fsys, listed)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func findings(t testing.TB, files []txtar.File, settings string) []string {
	t.Helper()
	c, err := config.Parse([]byte(settings))
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	keys := map[string]bool{}
	for _, outcome := range Check(read(t, files), c.Audit.Template) {
		if outcome.Read == 0 && (outcome.Unread == "" || outcome.Findings != nil) {
			t.Errorf("%s read nothing, and says %q with %d findings", outcome.Rule, outcome.Unread, len(outcome.Findings))
		}
		for _, f := range outcome.Findings {
			line := fmt.Sprintf("%s: %s", f.Rule, f.Message)
			if f.Question {
				line = "asks " + line
			}
			if len(f.Places) == 0 || len(f.Quotes) != len(f.Places) || keys[f.Key] {
				t.Errorf("%q has no place, or is given twice", line)
			}
			all, keys[f.Key] = append(all, line), true
		}
	}
	return all
}

// edit applies "file: old => new", or "file: + text" to add a section. A \n stands for a new line.
func edit(t *testing.T, files []txtar.File, change string) {
	t.Helper()
	name, change, _ := strings.Cut(strings.ReplaceAll(change, `\n`, "\n"), ": ")
	file := &files[slices.IndexFunc(files, func(f txtar.File) bool { return strings.HasPrefix(f.Name, name) || strings.Contains(f.Name, "/"+name) })]
	text := string(file.Data)
	if added, ok := strings.CutPrefix(change, "+ "); ok {
		file.Data = []byte(text + "\n## More\n\n" + added + "\n")
		return
	}
	old, replacement, _ := strings.Cut(change, " =>")
	if !strings.Contains(text, old) {
		t.Fatalf("%s does not hold %q", file.Name, old)
	}
	file.Data = []byte(strings.Replace(text, old, strings.TrimPrefix(replacement, " "), 1))
}

// Each paragraph of a file in testdata/cases or layouts names a set and perhaps a template, edits it,
// and lists after ! all that is found or asked. "path := text" adds a file.
func TestCases(t *testing.T) {
	for _, file := range append(load(t, "cases"), load(t, "layouts")...) {
		for block := range strings.SplitSeq(strings.TrimSpace(string(file.Data)), "\n\n") {
			t.Run(file.Name, func(t *testing.T) {
				lines := strings.Split(block, "\n")
				name, template, _ := strings.Cut(lines[0], " ")
				if template != "" {
					template = fmt.Sprintf("[audit]\ntemplate = %q", template)
				}
				files := load(t, name)
				var want []string
				for _, line := range lines[1:] {
					if finding, ok := strings.CutPrefix(line, "! "); ok {
						want = append(want, finding)
					} else if path, text, ok := strings.Cut(line, " := "); ok {
						files = append(files, txtar.File{Name: path, Data: []byte(strings.ReplaceAll(text, `\n`, "\n"))})
					} else {
						edit(t, files, line)
					}
				}
				if got := findings(t, files, template); !slices.EqualFunc(got, want, strings.HasPrefix) {
					t.Errorf("%s\ngot:\n%s", block, strings.Join(got, "\n"))
				}
			})
		}
	}
}

func TestARuleWithNothingToReadSaysSo(t *testing.T) {
	files := load(t, "tables")[:4]
	for i := range files {
		files[i].Data = nil
	}
	for _, outcome := range Check(read(t, files), nil) {
		if outcome.Read != 0 || outcome.Unread == "" || outcome.Findings != nil {
			t.Errorf("%+v", outcome)
		}
	}
}

func TestPlacesStartWithWhatToFix(t *testing.T) {
	files := load(t, "tables")
	edit(t, files, "spec: after 30 seconds => after 45 seconds")
	var got []string
	for _, outcome := range Check(read(t, files), nil) {
		for _, f := range outcome.Findings {
			for _, place := range f.Places {
				got = append(got, fmt.Sprintf("%s:%d", place.Document.Path, place.Line))
			}
		}
	}
	if want := []string{"spec.md:16", "config-spec.md:5"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAUserAddsToATemplate(t *testing.T) {
	files := load(t, "tables")
	edit(t, files, "spec: + It runs on a TPU and keeps state in Redis.\\n\\n```go\\nfunc Handle(w Writer)\\n```")
	got := findings(t, files, `[audit]
template = "utility"
[audit.templates.utility.forbid.gpu]
phrases = ["TPU"]
[audit.templates.utility.require.context]
about = "api"
says = "a handler that takes a context"
patterns = ['func Handle\(ctx ']
[audit.templates.utility.require.redis]
phrases = ["Redis + state"]
`)
	want := []string{
		"template: spec.md claims a GPU, which the template utility forbids (architecture)",
		"template: spec.md does not state a handler that takes a context, which the template utility requires (api)",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func FuzzCheck(f *testing.F) {
	for _, name := range []string{"tables", "headings", "lists", "spec-kit", "kiro", "bmad", "openspec"} {
		for i, file := range load(f, name) {
			f.Add(uint8(i), file.Data)
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		if _, err := spec.Read("a.md", spec.Further, data); err != nil {
			t.Skip()
		}
		files := load(t, []string{"tables", "spec-kit", "kiro", "bmad"}[which/16%4])
		files[int(which)%len(files)].Data = data
		findings(t, files, "[audit]\ntemplate = '"+[]string{"utility", "job"}[which/8%2]+"'")
	})
}

func TestASetReadsTheSameHoweverItIsSaved(t *testing.T) {
	for name, change := range map[string]string{
		"spec-kit": "001-loans/tasks: [US2] => [US7]", "kiro": "tasks: 1.2, 2.1 => 2.9", "bmad": "1.1.story: (AC: 2) => (AC: 5)",
	} {
		files := load(t, name)
		edit(t, files, change)
		want := findings(t, files, "")
		for i := range files {
			files[i].Data = append([]byte("\ufeff"), bytes.ReplaceAll(files[i].Data, []byte("\n"), []byte("\r\n"))...)
		}
		if got := findings(t, files, ""); len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestAKeyLastsUntilItsTextChanges(t *testing.T) {
	files := load(t, "kiro")
	key := func(change string) string {
		edit(t, files, change)
		return Ranked(Check(read(t, files), nil))[0].Key
	}
	first := key("tasks: 1.2, 2.1 => 2.1")
	if key(`requirements: ## Requirements => A new paragraph.\n\n## Requirements`) != first {
		t.Error("an edit elsewhere changed the key")
	}
	if key("requirements: a second scan => another scan") == first {
		t.Error("the key outlived its text")
	}
}

func TestNarrowShowsOnlyTheNewFaults(t *testing.T) {
	files := load(t, "kiro")
	edit(t, files, "tasks: 1.2, 2.1 => 2.1")
	before := Ranked(Check(read(t, files), nil))[0]
	edit(t, files, "tasks: 2.2, 2.3 => 2.2")
	now := Ranked(Check(read(t, files), nil))[0]
	key := now.Key
	now.Narrow(map[string]bool{before.Parts[0]: true})
	if !strings.HasPrefix(now.Message, "Requirement 2.3: ") || now.Key != key {
		t.Errorf("got %+v", now)
	}
}

func TestTheWorstComesFirst(t *testing.T) {
	files := load(t, "kiro")
	edit(t, files, `tasks: + - [ ] 9. Compose a birthday jingle with trumpets`)
	edit(t, files, "design: + The printer is TBD.")
	edit(t, files, "design: 2 seconds => 9 seconds")
	var got []Rule
	for _, f := range Ranked(Check(read(t, files), nil)) {
		got = append(got, f.Rule)
	}
	if want := []Rule{"same-claim", "open-question", "task-requirement"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTwoDocumentsDefineOneID(t *testing.T) {
	files := load(t, "small")
	edit(t, files, "spec: + - **FR-002**: Uploads are listed.")
	edit(t, files, "tasks: (FR-001) => (FR-001, FR-002)")
	files = append(files, txtar.File{Name: "epic-1.md", Data: []byte("- **FR-002**: Admins ban accounts.\n")})
	files[0].Name = "prd.md"
	if got := findings(t, files, ""); len(got) != 1 || !strings.HasPrefix(got[0], "duplicate-id: Defined in ") {
		t.Errorf("got %q", got)
	}
}

func TestDocumentsAboutDifferentThingsMayDiffer(t *testing.T) {
	compare := func(a, b string) []string {
		return findings(t, []txtar.File{
			{Name: a, Data: []byte("Search results arrive in under 100 ms.\n")},
			{Name: b, Data: []byte("Search results arrive in under 300 ms.\n")},
		}, "")
	}
	if compare("a.md", "b.md") == nil {
		t.Error("the two limits went unnoticed")
	}
	if got := append(compare("plan-web.md", "plan-backend.md"), compare("contracts/a.md", "contracts/b.md")...); got != nil {
		t.Errorf("got %q", got)
	}
}

func TestATracingTableMayUseItsOwnWords(t *testing.T) {
	table := "| Requirement | Task |\n|---|---|\n| FR-001: Size cap enforced | T001 |\n"
	if got := findings(t, append(load(t, "small"), txtar.File{Name: "analysis.md", Data: []byte(table)}), ""); got != nil {
		t.Errorf("got %q", got)
	}
}

func TestALargeCollectionNeedsTheSameWordsInAnotherPart(t *testing.T) {
	compare := func(others int, name, limit string) []string {
		files := []txtar.File{
			{Name: "a.md", Data: []byte("Invoice processing speed: under 2 seconds\n")},
			{Name: name, Data: []byte(limit + "\n")},
		}
		for i := range others {
			files = append(files, txtar.File{Name: fmt.Sprint(i, ".md"), Data: []byte("Nothing is cached.\n")})
		}
		return findings(t, files, "")
	}
	const narrower = "Scanned invoice processing speed is under 5 seconds."
	const same = "The speed of processing an invoice is <5 s."
	if compare(0, "b.md", narrower) == nil || compare(fewDocuments, "prd.md", same) == nil {
		t.Error("the two limits went unnoticed")
	}
	if got := append(compare(fewDocuments, "prd.md", narrower), compare(fewDocuments, "b.md", same)...); got != nil {
		t.Errorf("got %q", got)
	}
}

func TestABugfixDefinesItsClauses(t *testing.T) {
	got := findings(t, []txtar.File{
		{Name: "bugfix.md", Data: []byte("1.1 WHEN a user signs in THEN it hangs\n\n2.1 WHEN so THEN it SHALL not\n")},
		{Name: "tasks.md", Data: []byte("- [ ] 1. Fix it\n  - _Requirements: 1.1, 2.1, 2.2_\n")},
	}, "")
	if want := []string{"undefined-id: Cited, and not defined in bugfix.md: Requirement 2.2"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestBriefTasksMakeNoRequirementStandOut(t *testing.T) {
	count := func(others string) int {
		spec := "- **FR-001**: Posters MUST advertise the summer reading festival.\n"
		for i := range 25 {
			spec += fmt.Sprintf("- **FR-%03d**: %s\n", i+2, others)
		}
		return len(findings(t, []txtar.File{
			{Name: "spec.md", Data: []byte(spec)}, {Name: "tasks.md", Data: []byte("- [ ] T001 Record loans\n")},
		}, ""))
	}
	if known, brief := count("Loans MUST be recorded."), count("Late loans MUST cost fines."); known != 1 || brief != 0 {
		t.Errorf("%d findings where the tasks have the other requirements' words, and %d where not", known, brief)
	}
}

func TestATestPlanForOnePartOfALargeSetOnlyAsks(t *testing.T) {
	check := func(plan string) []string {
		files := []txtar.File{
			{Name: "prd.md", Data: []byte("- AC-1: Loans are kept.\n- AC-2: Fines are shown.\n")},
			{Name: plan, Data: []byte("- TC-1: Keep a loan (AC-1)\n")},
		}
		for i := range fewDocuments {
			files = append(files, txtar.File{Name: fmt.Sprint(i, ".md"), Data: []byte("Nothing is cached.\n")})
		}
		return findings(t, files, "")
	}
	if got := check("test-plan.md"); !slices.Contains(got, "acceptance-test: AC-2: no test in test-plan.md") {
		t.Errorf("got %q", got)
	}
	if got := check("loans-test-plan.md"); !slices.Contains(got, "asks acceptance-test: AC-2: no test in loans-test-plan.md") {
		t.Errorf("got %q", got)
	}
}

func TestOnlyNotesInALargePileAreDoubted(t *testing.T) {
	compare := func(a, b string) string {
		files := []txtar.File{{Name: "a.md", Data: []byte(a)}, {Name: "b.md", Data: []byte(b)}}
		for i := range fewDocuments {
			files = append(files, txtar.File{Name: fmt.Sprint(i, ".md"), Data: []byte("Nothing is cached.\n")})
		}
		return strings.Join(findings(t, files, ""), "\n")
	}
	for _, c := range [][3]string{
		{"`WORKERS` defaults to 8.", "`WORKERS` defaults to 5.", "config-default: "},
		{"Sessions expire after 30 minutes.", "Sessions expire after 60 minutes.", "same-claim: "},
		{"Guests can delete old photos.", "Guests cannot delete old photos.", "same-claim: "},
		{"- Error messages show correctly", "- Error messages do not show correctly", "asks same-claim: "},
	} {
		if got := compare(c[0], c[1]); !strings.HasPrefix(got, c[2]) {
			t.Errorf("%q beside %q: got %q", c[0], c[1], got)
		}
	}
}
