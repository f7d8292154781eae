package consistency

import (
	"fmt"
	"slices"
	"strings"
	"testing"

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
	set := &spec.Set{}
	for i, file := range files {
		role := spec.Further
		if i < int(spec.Settings) {
			role = spec.Role(i + 1)
		}
		d, err := spec.Read("docs/"+file.Name, role, file.Data)
		if err != nil {
			t.Fatal(err)
		}
		d.Number, set.Audited = i+1, append(set.Audited, d)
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
	for _, outcome := range Check(read(t, files), c.Audit.Template) {
		if outcome.Read == 0 && (outcome.Unread == "" || outcome.Findings != nil) {
			t.Errorf("%s read nothing, and says %q with %d findings", outcome.Rule, outcome.Unread, len(outcome.Findings))
		}
		for _, f := range outcome.Findings {
			line := fmt.Sprintf("%s: %s", f.Rule, f.Message)
			if len(f.Places) == 0 || slices.Contains(all, line) {
				t.Errorf("%q has no place, or is given twice", line)
			}
			all = append(all, line)
		}
	}
	return all
}

// edit applies "file: old => new", or "file: + text" to add a section. A \n stands for a new line.
func edit(t *testing.T, files []txtar.File, change string) {
	t.Helper()
	name, change, _ := strings.Cut(strings.ReplaceAll(change, `\n`, "\n"), ": ")
	file := &files[slices.IndexFunc(files, func(f txtar.File) bool { return strings.HasPrefix(f.Name, name) })]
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

// Each paragraph of a file in testdata/cases names a set and perhaps a template, edits it, and lists after ! all that is found.
func TestCases(t *testing.T) {
	for _, file := range load(t, "cases") {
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

func TestPlacesStartWithWhatToMend(t *testing.T) {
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
	if want := []string{"docs/spec.md:16", "docs/config-spec.md:5"}; !slices.Equal(got, want) {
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
	for _, name := range []string{"tables", "headings", "lists"} {
		for i, file := range load(f, name) {
			f.Add(uint8(i), file.Data)
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		if _, err := spec.Read("a.md", spec.Further, data); err != nil {
			t.Skip()
		}
		files := load(t, "tables")
		files[int(which)%len(files)].Data = data
		findings(t, files, "[audit]\ntemplate = '"+[]string{"utility", "job"}[which/8%2]+"'")
	})
}

// large returns a consistent set of about 4 MB.
func large() []txtar.File {
	var texts [5]strings.Builder
	texts[0].WriteString("# Features\n\n**Goal**: lend books without paper cards.\n\nOut of scope: fines.\n\n## Features\n\n")
	texts[1].WriteString("# Spec\n\n## Components\n\n")
	texts[4].WriteString("# Configuration\n\n| Key | Default |\n|---|---|\n")
	const prose = "The desk clerk finds the member's record, and the service stores each change in the journal before it answers. "
	for i := 1; i <= 3400; i++ {
		name := strings.Map(func(r rune) rune { return rune("bcfhjkmpqz"[r-'0']) }, fmt.Sprintf("%04d", i)) + "x"
		fmt.Fprintf(&texts[0], "### F%d: Shelf %s\n\n%s\n\n- **Acceptance**: the %[2]s list opens within 2 seconds.\n- **Out of scope**: printed %[2]s labels.\n\n", i, name, prose)
		fmt.Fprintf(&texts[1], "### Keeper %[2]s\n\nImplements F%[1]d. The %[2]s timeout is 30 seconds. %[3]s%[3]s\n\n", i, name, prose)
		fmt.Fprintf(&texts[2], "## UJ-%04d: Browse %s\n\n**Features**: F%[1]d\n\n1. Open the page in a browser.\n2. %[3]s\n\n", i, name, prose)
		fmt.Fprintf(&texts[3], "## TC-%04d: Open %s\n\n- **Covers**: UJ-%04[1]d, F%[1]d\n- The %[2]s list opens in 2s under Playwright.\n- %[3]s%[3]s\n\n", i, name, prose)
		fmt.Fprintf(&texts[4], "| `%s_timeout` | 30s |\n", name)
	}
	var files []txtar.File
	for i, name := range []string{"feature-list.md", "spec.md", "user-journeys.md", "test-plan.md", "config-spec.md"} {
		files = append(files, txtar.File{Name: name, Data: []byte(texts[i].String())})
	}
	return files
}

func BenchmarkCheck(b *testing.B) {
	files, size := large(), 0
	for _, file := range files {
		size += len(file.Data)
	}
	c, err := config.Parse([]byte("[audit]\ntemplate = 'utility'"))
	if err != nil {
		b.Fatal(err)
	}
	set := read(b, files)
	b.SetBytes(int64(size))
	for b.Loop() {
		for _, outcome := range Check(set, c.Audit.Template) {
			if outcome.Findings != nil {
				b.Fatal(outcome.Findings[0].Message)
			}
		}
	}
}
