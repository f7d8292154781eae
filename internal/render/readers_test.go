package render

import (
	"bytes"
	"encoding/xml"
	"html"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/joshdk/go-junit"
	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/preflight/preflight/preflight"
)

// Each reader here takes a format as its consumer would, with none of the writer's code.

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func written(t failer, write func(io.Writer, *preflight.Report) error, report *preflight.Report) []byte {
	t.Helper()
	var out bytes.Buffer
	must(t, write(&out, report))
	return out.Bytes()
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// annotation is a SARIF result or a workflow command, with its escapes undone.
type annotation struct {
	level, title, file, message string
	line                        int
}

// officialSARIFSchema reads the OASIS schema from go-sarif's source. That
// package does not export it, and its Validate judges its own structs, not our bytes.
var officialSARIFSchema = sync.OnceValues(func() (*jsonschema.Schema, error) {
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", "github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif").Output()
	if err != nil {
		return nil, err
	}
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema.go"))
	if err != nil {
		return nil, err
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(source[bytes.IndexByte(source, '`')+1 : bytes.LastIndexByte(source, '`')]))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := compiler.AddResource(sarifSchema, document); err != nil {
		return nil, err
	}
	return compiler.Compile(sarifSchema)
})

func readSARIF(t failer, report *preflight.Report) (*sarif.Report, []annotation) {
	t.Helper()
	data := written(t, SARIF, report)
	schema, err := officialSARIFSchema()
	must(t, err)
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	must(t, err)
	must(t, schema.Validate(value))
	log, err := sarif.FromBytes(data)
	must(t, err)
	if len(log.Runs) != 1 {
		t.Fatalf("%d runs, want 1", len(log.Runs))
	}
	var list []annotation
	for _, result := range log.Runs[0].Results {
		rule, place := log.Runs[0].Tool.Driver.Rules[result.RuleIndex], result.Locations[0].PhysicalLocation
		uri, err := url.Parse(*place.ArtifactLocation.URI)
		if must(t, err); *rule.ID != *result.RuleID || uri.Scheme+uri.Host+uri.RawQuery+uri.Fragment != "" {
			t.Fatalf("the result of %s has the rule %s and the URI %s", *result.RuleID, *rule.ID, uri)
		}
		list = append(list, annotation{
			result.Level, sarifPlain(t, *rule.ShortDescription.Text), uri.Path, sarifPlain(t, *result.Message.Text), *place.Region.StartLine,
		})
	}
	return log, list
}

func sarifPlain(t failer, text string) string {
	t.Helper()
	bare := strings.NewReplacer("{{", "", "}}", "", `\\`, "_", `\]`, "_").Replace(text)
	if strings.ContainsAny(bare, "{}") || strings.Contains(text, "](") && strings.Contains(bare, "](") {
		t.Fatalf("%q holds a placeholder or a link", text)
	}
	if strings.Contains(text, "](") {
		text = strings.NewReplacer(`\\`, `\`, `\[`, "[", `\]`, "]").Replace(text)
	}
	return strings.NewReplacer("{{", "{", "}}", "}").Replace(text)
}

// readGitHub returns the commands that a runner would obey, and the other lines.
func readGitHub(t failer, report *preflight.Report) (list []annotation, log string) {
	t.Helper()
	decode := func(text string, codes ...string) string {
		for _, code := range codes {
			char, err := url.PathUnescape(code)
			must(t, err)
			text = strings.ReplaceAll(text, code, char)
		}
		return text
	}
	for line := range strings.FieldsFuncSeq(string(written(t, GitHub, report)), func(r rune) bool { return r == '\n' || r == '\r' }) {
		rest, isCommand := strings.CutPrefix(strings.TrimLeft(line, " \t\u00a0"), "::")
		if !isCommand {
			if log += line + "\n"; strings.Contains(line, "##[") {
				t.Fatalf("%q holds a command of the older form", line)
			}
			continue
		}
		head, data, _ := strings.Cut(rest, "::")
		level, properties, _ := strings.Cut(head, " ")
		values := map[string]string{}
		for property := range strings.SplitSeq(properties, ",") {
			name, value, _ := strings.Cut(property, "=")
			values[name] = decode(value, "%0D", "%0A", "%3A", "%2C", "%25")
		}
		number, _ := strconv.Atoi(values["line"])
		list = append(list, annotation{level, values["title"], values["file"], decode(data, "%0D", "%0A", "%25"), number})
	}
	return list, log
}

// readJUnit also checks that the totals are those of the tests, and that no test hides another.
func readJUnit(t failer, report *preflight.Report) []junit.Test {
	t.Helper()
	data := written(t, JUnit, report)
	suites, err := junit.Ingest(data)
	must(t, err)
	type counts struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
		Skipped  int `xml:"skipped,attr"`
	}
	var stated struct {
		counts
		Suites []counts `xml:"testsuite"`
	}
	must(t, xml.Unmarshal(data, &stated))
	var tests []junit.Test
	var sum counts
	for i, suite := range suites {
		n := counts{suite.Totals.Tests, suite.Totals.Failed, suite.Totals.Error, suite.Totals.Skipped}
		if stated.Suites[i] != n {
			t.Fatalf("a suite states %+v and has %+v", stated.Suites[i], n)
		}
		sum = counts{sum.Tests + n.Tests, sum.Failures + n.Failures, sum.Errors + n.Errors, sum.Skipped + n.Skipped}
		tests = append(tests, suite.Tests...)
	}
	if stated.counts != sum {
		t.Fatalf("the file states %+v and has %+v", stated.counts, sum)
	}
	seen := map[[2]string]bool{}
	for _, test := range tests {
		key := [2]string{test.Classname, test.Name}
		if seen[key] {
			t.Fatalf("two tests are named %q", key)
		}
		seen[key] = true
	}
	return tests
}

// readMarkdown returns the elements of the rendered page, code spans aside, and its text.
func readMarkdown(t failer, report *preflight.Report) (elements, text string) {
	t.Helper()
	var page strings.Builder
	must(t, goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert(written(t, Markdown, report), &page))
	tag := regexp.MustCompile(`<[^>]*>`)
	elements = strings.NewReplacer("<code>", "", "</code>", "").Replace(strings.Join(tag.FindAllString(page.String(), -1), ""))
	return elements, html.UnescapeString(tag.ReplaceAllString(page.String(), ""))
}
