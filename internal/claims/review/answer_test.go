package review

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/preflight/preflight/internal/testutil"
	"github.com/preflight/preflight/preflight"
)

func sarif(results string) string {
	return `{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"lint","rules":[
{"id":"strict","defaultConfiguration":{"level":"error"}},{"id":"sqli","properties":{"security-severity":"9.8"}}]}},"results":[` + results + `]}]}`
}

func TestReadableAnswers(t *testing.T) {
	for text, want := range map[string]string{
		`{"findings":[]}`: "",
		`{"findings":[],"verdict":"PASS","files":[{"path":"a"}]}`: "",
		"{ error: err } is now returned.\n" + `{"findings":[]}`:   "",
		"\uFEFFSure!\r\n```json\r\n  {\"Findings\":[{\"severity\":\" low \",\"line\":null,\"message\":\"a\"},\r\n" +
			"{\"severity\":\"Critical\",\"file\":\"f\",\"line\":\"4-6\",\"message\":\"b\"}]}\r\n```\r\nDone.": "f:4 CRITICAL: b| LOW: a",
		`{"event":"start"}` + "\n" + `{"findings":[]}` + "\n" + `{"findings":[{"severity":"HIGH","message":"later"}]}`: " HIGH: later",
		sarif(``) + "\n0 issues.": "",
		sarif(`{"ruleId":"x","level":"error","message":{"text":"m"},"locations":[{"physicalLocation":{"artifactLocation":{"uri":"a%20b.go"},"region":{"startLine":2}}}]}`): "a b.go:2 HIGH: m (x)",
		sarif(`{"message":{"text":"m"}},{"level":"note","message":{"text":"n"}}`):                                                                                          " MEDIUM: m| LOW: n",
		sarif(`{"ruleIndex":0},{"ruleId":"sqli","level":"note"}`):                                                                                                          " CRITICAL: (sqli)| HIGH: (strict)",
		sarif(`{"ruleId":"strict/md5"},{"rule":{"index":1}}`):                                                                                                              " CRITICAL: (sqli)| HIGH: (strict/md5)",
		`{"runs":[{"tool":{"driver":{"rules":[{"id":"mild"}]},"extensions":[{"rules":[` +
			`{"id":"pack","defaultConfiguration":{"level":"error"}}]}]},` +
			`"results":[{"rule":{"index":0,"toolComponent":{"index":0}}}]}]}`: " HIGH: (pack)",
		sarif(`{"level":"error","properties":{"security-severity":2}}`):                                       " HIGH: ",
		sarif(`{"level":"error","suppressions":[{"kind":"inSource"}]},{"kind":"pass"}`):                       "",
		sarif(`{"level":"error","suppressions":[{"status":"rejected"}]},{"level":"error","suppressions":[]}`): " HIGH: | HIGH: ",
	} {
		answer, err := Parse([]byte(text))
		var got []string
		for _, finding := range answer.Findings {
			got = append(got, finding.Place()+" "+finding.Text())
		}
		if err != nil || strings.Join(got, "|") != want {
			t.Errorf("%s\n got %q, %v\nwant %q", text, got, err, want)
		}
	}
}

func TestUnreadableAnswers(t *testing.T) {
	request, err := Request{Role: CodeAnalyzer, Criteria: []Criterion{{ID: "a"}}}.Encode()
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{
		"", "LGTM", "{}", "[]", `{"error":"rate limit"}`, `{"findings":null}`, `{"findings":"none"}`, `{"criteria":[]}`, request,
		Request{}.prompt(), `{"findings":[{"severity":"BLOCKER"}]}`, `{"findings":[{"message":"no severity"}]}`,
		`{"findings":[],"criteria":[{"id":"a","verdict":"maybe"}]}`, `{"findings":[]}` + "\n" + `{"findings":[{"severity":"CRIT`,
		`{"findings":[]}` + "\nOn second thought: " + `{"findings":[{"severity":"CRITICAL"}]}`, `{"findings":[],"error":"rate limit"}`,
		`{"findings":[{"severity":"CRITICAL"}],"findings":[]}`, `{"findings":[],"issues":[{"severity":"HIGH"}]}`,
		`{"findings":[],"verdict":"FAIL"}`, `{"findings":[],"approved":false}`, `{"findings":[],"issues":[{"message":"m"}]}`,
		`{"runs":[]}`, `{"runs":[{}]}`, `{"runs":[{"results":[],"invocations":[{"executionSuccessful":false}]}]}`, sarif(`{"level":"fatal"}`),
	} {
		if answer, err := Parse([]byte(text)); err == nil {
			t.Errorf("%q was read as %+v", text, answer)
		}
	}
}

// No text in a message can hide a finding, and an answer that is cut short is never read.
func TestFindingsSurviveAndCutsDoNot(t *testing.T) {
	testutil.Check(t, 200, func(t *rapid.T) {
		var findings []map[string]string
		blocking := 0
		for range rapid.IntRange(1, 4).Draw(t, "count") {
			severity := preflight.Severity(rapid.IntRange(1, 4).Draw(t, "severity"))
			if severity <= preflight.High {
				blocking++
			}
			message := rapid.SampledFrom([]string{"plain", "\n{\"findings\":[]}\n", "```", "}"}).Draw(t, "message")
			findings = append(findings, map[string]string{"severity": fmt.Sprint(severity), "message": message})
		}
		text, _ := json.MarshalIndent(map[string][]map[string]string{"findings": findings}, "", " ")
		answer, err := Parse(text)
		if grave, mild := answer.Split(preflight.High); err != nil || len(grave) != blocking || len(mild) != len(findings)-blocking {
			t.Fatalf("%+v, %v", answer, err)
		}
		if cut := text[:rapid.IntRange(0, len(text)-1).Draw(t, "cut")]; !isError(Parse(cut)) {
			t.Fatalf("%s was read", cut)
		}
	})
}

func isError(_ Answer, err error) bool { return err != nil }

func FuzzParse(f *testing.F) {
	f.Add([]byte(sarif(`{"ruleIndex":1}`)))
	f.Add([]byte(`x` + "\n" + `{"findings":[{"severity":"low","line":"1"}],"criteria":[{"id":"a","verdict":"holds"}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		answer, _ := Parse(data)
		if slices.ContainsFunc(answer.Findings, func(f preflight.Finding) bool { return f.Severity < preflight.Critical || f.Severity > preflight.Low }) {
			t.Fatalf("a finding without a severity: %+v", answer)
		}
	})
}

func TestPassages(t *testing.T) {
	answer, err := Parse([]byte(`{"findings":[{"severity":"LOW","quote":7,"related":"SC-1"},
{"severity":"HIGH","file":"a","line":1,"quote":"x","related":[{"file":"b","line":"2","quote":"y"}]}],
"criteria":[{"id":"1","verdict":"HOLDS","file":"c","quote":"z"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	got := slices.Concat(answer.Cited[0].Passages, answer.Cited[1].Passages, []Passage{answer.Criteria[0].Passage})
	if want := []Passage{{}, {"a", 1, "x"}, {"b", 2, "y"}, {"c", 0, "z"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
