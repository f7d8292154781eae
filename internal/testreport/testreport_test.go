package testreport

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/preflight/preflight/internal/testutil"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/preflight"
)

const events = `building
{"Action":"run","Package":"p","Test":"TestA"}
{"Action":"output","Package":"p","Test":"TestA","Output":"quiet\n"}
{"Action":"pass","Package":"p","Test":"TestA"}
{"Action":"deploy","Package":"p"}
{"Action":"run","Package":"p","Test":"TestCut"}
{"Action":"output","Package":"p","Test":"TestCut","Output":"panic: {loud}\n"}
{"Action":"fail","Package":"p"}
{ no end`

func TestAStreamReadsTheSameHoweverItIsCut(t *testing.T) {
	const shown = "building\n{\"Action\":\"deploy\",\"Package\":\"p\"}\npanic: {loud}\n{ no end"
	testutil.Check(t, 100, func(rt *rapid.T) {
		var out bytes.Buffer
		stream := NewGoStream(&out, false)
		for piece := range slices.Chunk([]byte(events), rapid.IntRange(1, len(events)).Draw(rt, "size")) {
			_, _ = stream.Write(piece)
		}
		_ = stream.Close()
		tests, _ := stream.Tests()
		if got := Summarize(tests).String(); got != "1 failed, 1 passed" || out.String() != shown {
			rt.Fatalf("%s, and it shows %q", got, &out)
		}
	})
}

func TestAReportReadsTheSameHoweverItIsSaved(t *testing.T) {
	const report = "<?xml version='1.0' encoding='ISO-8859-1'?>\n<testsuites>\n<testsuite><testcase name='a'><system-out>\x1b[1m</system-out></testcase>\n" +
		"<testcase name='b' status='notrun'/><testcase name='c'><error/></testcase></testsuite></testsuites>"
	wide := append([]byte("\xff\xfe"), textfile.Encode(report, []byte("\xff\xfe"))...)
	for _, data := range []string{report, "\ufeff" + strings.ReplaceAll(report, "\n", "\r\n"), string(wide)} {
		tests, err := ReadJUnit([]byte(data), "")
		if got := Summarize(tests).String(); err != nil || got != "1 failed, 1 passed, 1 skipped" {
			t.Errorf("%q: %s, %v", data, got, err)
		}
	}
	if _, err := ReadJUnit([]byte("<html/>"), ""); err == nil || !strings.Contains(err.Error(), "no JUnit") {
		t.Error(err)
	}
}

func TestSummariesThatTellOfNoPass(t *testing.T) {
	const none, some = "ok  \ta\t0.1s [no tests to run]\n", "ok  \tb\t0.1s\n"
	for output, want := range map[string]bool{
		"": false, none: true, none + some: false,
		"--- PASS: TestA (0.00s)\n    --- SKIP: TestA/b (0.00s)\nPASS\n" + some: true,
		"--- SKIP: TestA (0.00s)\n--- PASS: TestB (0.00s)\nPASS\n" + some:       false,
		"BenchmarkA-2  10  5 ns/op\n" + none:                                    false,
		"test result: ok. 0 passed; 0 failed\ntest result: ok. 10 passed;\n":    false,
		"Ran 2 tests in 0.000s\n\nOK (skipped=2)\n":                             true,
		"Ran 2 tests in 0.000s\n\nOK (skipped=1)\n":                             false,
		"==== 1 skipped, 4 deselected in 0.02s ====\n":                          true,
		"\x1b[32m2 passed\x1b[0m, 1 skipped in 0.02s\n":                         false,
		"  0 passing (2ms)\n  1 pending\n":                                      true,
		"3 examples, 0 failures, 3 pending\n":                                   true,
		"[INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 2\n":             true,
		"> Task :a:test NO-SOURCE\n> Task :b:test\n":                            false,
		"ss   [100%]\n": true, "s.   [100%]\n": false,
		"Finished in 0.5s\n": false,
	} {
		passes, summed := SummedPasses([]byte(output), "")
		if (summed && passes <= 0) != want {
			t.Errorf("%q is not %v", output, want)
		}
	}
}

func TestOnlyAWholeIDCounts(t *testing.T) {
	ids := []string{"SC-001", "FR-1", "AC-1", "AC-1.2", "7"}
	for name, want := range map[string]string{
		"TestSC001_Lockout": "SC-001", "TestSC001Lockout": "SC-001", "test_sc_001": "SC-001", "SC-001: 5 tries": "SC-001",
		"test_sc_001[2]": "SC-001", "testSc001": "SC-001", "Test_AC_1_2": "AC-1.2", "SC-001 and FR-1": "FR-1 SC-001",
		"TestSC0012": "", "NFR-1": "", "test_misc_001": "", "SC-001b": "", "AC-1.3": "", "Test7": "",
		"test_code[SC-001]": "", "locks [SC-001]": "SC-001",
	} {
		found := ByID([]preflight.Test{{Name: name}}, ids)
		if got := strings.Join(slices.Sorted(maps.Keys(found)), " "); got != want {
			t.Errorf("%s has %q, want %q", name, got, want)
		}
	}
}

func TestNamed(t *testing.T) {
	tests := []preflight.Test{
		{Suite: "m/auth", Name: "TestLock"}, {Suite: "m/auth", Name: "TestLock/five_tries"}, {Suite: "m/oauth", Name: "TestLockout"},
		{Suite: "tests.test_a.TestKeys", Name: "test_pair[1]"}, {Suite: "login", Name: "login never locks"},
	}
	for pattern, want := range map[string]string{
		"TestLock": "[TestLock]", "auth/*": "[TestLock]", "TestLock/five tries": "[TestLock/five_tries]", "Lock": "[]", "locks": "[]",
		"tests/test_a.py::TestKeys": "[test_pair[1]]", "test_pair": "[test_pair[1]]", "never locks": "[login never locks]",
	} {
		var names []string
		for _, test := range Named(tests, pattern) {
			names = append(names, test.Name)
		}
		if got := fmt.Sprint(names); got != want {
			t.Errorf("%s names %s, want %s", pattern, got, want)
		}
	}
}

func FuzzReaders(f *testing.F) {
	f.Add(events)
	f.Add("<testsuite tests='1'><testcase name='a'/></testsuite>")
	f.Fuzz(func(t *testing.T, text string) {
		tests, _ := ReadJUnit([]byte(text), "")
		ByID(tests, []string{"SC-1"})
		Named(tests, text[:min(len(text), 100)])
		SummedPasses([]byte(text), "")
		var out bytes.Buffer
		stream := NewGoStream(&out, false)
		_, _ = stream.Write([]byte(text))
		_ = stream.Close()
		if !strings.Contains(text, `"Action"`) && out.String() != text {
			t.Errorf("plain output %q became %q", text, &out)
		}
	})
}

func TestAnEmptyDescribeWithAComputedNameIsNoPass(t *testing.T) {
	dir := t.TempDir()
	const script = "import 'node:test'\ntest('written', () => {})\ntest('parent', t => t.test(name))"
	if err := os.WriteFile(filepath.Join(dir, "a.mjs"), []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	const report = `<testsuites><testcase name="written" classname="test"/><testcase name="SC-1" classname="test"/>
		<testsuite name="parent" failures="0"><testcase name="child" classname="test"/></testsuite>
		<!-- suites 1 --> <!-- pass COUNT --></testsuites>`
	for count, want := range map[string]int{"4": 3, "3": 1} {
		tests, err := ReadJUnit([]byte(strings.Replace(report, "COUNT", count, 1)), dir)
		if got := Summarize(tests).Passed; err != nil || got != want {
			t.Errorf("where Node counts %s passes, got %d and %v, want %d", count, got, err, want)
		}
	}
}
