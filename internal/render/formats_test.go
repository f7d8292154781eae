package render

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/joshdk/go-junit"

	"github.com/preflight/preflight/preflight"
)

func reportOf(results ...preflight.Result) *preflight.Report {
	return &preflight.Report{
		Subjects: []preflight.Subject{{Ref: "refs/heads/topic", Commit: strings.Repeat("a", 40), Tree: "t", Compared: "topic against main"}},
		Results:  results,
	}
}

func criterionResult(status preflight.Status, level preflight.Level) preflight.Result {
	return preflight.Result{ID: "unit", Kind: preflight.KindCriterion, Title: "Unit tests", Status: status, Level: level, Reason: "the reason"}
}

func levelsOf(list []annotation) string {
	var levels []string
	for _, a := range list {
		levels = append(levels, a.level)
	}
	return strings.Join(levels, " ")
}

// expectReading checks what each consumer makes of a report.
func expectReading(t *testing.T, report *preflight.Report, levels string, statuses []junit.Status, texts ...string) {
	t.Helper()
	log, results := readSARIF(t, report)
	if got := levelsOf(results); got != levels {
		t.Errorf("SARIF has %q, want %q", got, levels)
	}
	judged := report.Error == nil && len(report.Results) > 0
	if got := *log.Runs[0].Invocations[0].ExecutionSuccessful; got != judged {
		t.Errorf("SARIF has executionSuccessful %t", got)
	}
	if commands, _ := readGitHub(t, report); levelsOf(commands) != levels {
		t.Errorf("GitHub has %q, want %q", levelsOf(commands), levels)
	}
	var got []junit.Status
	for _, test := range readJUnit(t, report) {
		got = append(got, test.Status)
	}
	if !slices.Equal(got, statuses) {
		t.Errorf("JUnit has %v, want %v", got, statuses)
	}
	_, page := readMarkdown(t, report)
	for _, text := range texts {
		if !strings.Contains(page, text) {
			t.Errorf("Markdown lacks %q:\n%s", text, page)
		}
	}
}

func TestEveryStatusInEveryFormat(t *testing.T) {
	const failed, errored, skipped = junit.StatusFailed, junit.StatusError, junit.StatusSkipped
	for _, c := range []struct {
		status        preflight.Status
		verdict, word string
		junit         junit.Status
	}{
		{preflight.Pass, "PASS", "ok", junit.StatusPassed},
		{preflight.Skipped, "PASS", "skip", skipped},
		{preflight.NotApplicable, "PASS", "n/a", skipped},
		{preflight.SetAside, "PASS", "aside", skipped},
		{preflight.Fail, "FAIL", "FAIL", failed},
		{preflight.Flaky, "FAIL", "FLAKY", failed},
		{preflight.Errored, "FAIL", "ERROR", errored},
		{preflight.NotRun, "PARTIAL", "OPEN", errored},
		{preflight.Unmapped, "PARTIAL", "OPEN", errored},
	} {
		t.Run(c.status.String(), func(t *testing.T) {
			blocking, warning := reportOf(criterionResult(c.status, preflight.Block)), reportOf(criterionResult(c.status, preflight.Warn))
			if c.verdict == "PASS" {
				expectReading(t, blocking, "", []junit.Status{c.junit}, "preflight: PASS", c.word+": Unit tests", "the reason")
				return
			}
			expectReading(t, blocking, "error", []junit.Status{c.junit}, "preflight: "+c.verdict, c.word+": Unit tests", "the reason")
			expectReading(t, warning, "warning", []junit.Status{skipped}, "preflight: PASS", "warn: Unit tests")
		})
	}
}

func TestARunThatCouldNotJudgeNeverReadsAsAPass(t *testing.T) {
	cause := &preflight.Error{Message: "no base", Hint: "name one"}
	expectReading(t, &preflight.Report{Error: cause}, "error", []junit.Status{junit.StatusError}, "preflight: ERROR", "no base", "name one")
	expectReading(t, reportOf(), "error", []junit.Status{junit.StatusError}, "preflight: PARTIAL", "nothing was judged")

	cutShort := reportOf(criterionResult(preflight.Pass, preflight.Block))
	cutShort.Subjects, cutShort.Error = append(cutShort.Subjects, preflight.Subject{Compared: "another"}), cause
	expectReading(t, cutShort, "error", []junit.Status{junit.StatusPassed, junit.StatusError}, "preflight: ERROR")
	if _, log := readGitHub(t, cutShort); strings.Contains(log, "PASS") {
		t.Errorf("the log reads:\n%s", log)
	}
}

func TestNoticesOnlyWarn(t *testing.T) {
	report := reportOf(criterionResult(preflight.Pass, preflight.Block))
	for _, message := range []string{"one", "two"} {
		report.Notices = append(report.Notices, preflight.Issue{Check: "unit", Finding: preflight.Finding{Message: message}})
	}
	expectReading(t, report, "warning warning", []junit.Status{junit.StatusPassed, junit.StatusSkipped, junit.StatusSkipped},
		"preflight: PASS", "note: unit: one", "note: unit: two")
}

func TestSubjectsStayApart(t *testing.T) {
	report := reportOf(criterionResult(preflight.Pass, preflight.Block), criterionResult(preflight.Fail, preflight.Block))
	second := preflight.Subject{Ref: "refs/heads/topic", Commit: strings.Repeat("b", 40), Tree: "u", Compared: "the second"}
	report.Subjects, report.Results[1].Subject, report.EachCommit = append(report.Subjects, second), 1, true
	expectReading(t, report, "error", []junit.Status{junit.StatusPassed, junit.StatusFailed},
		"First bad commit: "+second.Commit, "Judged: topic against main\n\nok: Unit", "Judged: the second\n\nFAIL: Unit")
	_, results := readSARIF(t, report)
	commands, _ := readGitHub(t, report)
	for _, a := range append(results, commands...) {
		if !strings.Contains(a.message, "in refs/heads/topic at bbbbbbb") {
			t.Errorf("%q does not name its subject", a.message)
		}
	}
}

func TestAReusedPassSaysSo(t *testing.T) {
	result := criterionResult(preflight.Pass, preflight.Block)
	result.Cached, result.RanAt, result.Duration = true, time.Now(), time.Minute
	report := reportOf(result)
	expectReading(t, report, "", []junit.Status{junit.StatusPassed}, "reused from")
	if test := readJUnit(t, report)[0]; !strings.Contains(test.SystemOut, "reused from") || test.Duration != 0 {
		t.Errorf("JUnit has %+v", test)
	}
	if _, log := readGitHub(t, report); !strings.Contains(log, "reused from") {
		t.Errorf("the log reads:\n%s", log)
	}
	if log := string(written(t, SARIF, report)); !strings.Contains(log, `"cached":true`) {
		t.Errorf("SARIF has %s", log)
	}
}

func TestManyFindingsHideNoOtherResult(t *testing.T) {
	many := preflight.Result{ID: "debug", Title: "No debug", Status: preflight.Fail, Omitted: 5}
	for line := range 30 {
		many.Findings = append(many.Findings, preflight.Finding{File: "a.js", Line: line + 1, Message: fmt.Sprint("hit ", line)})
	}
	report := reportOf(many, criterionResult(preflight.Fail, preflight.Block))
	expectReading(t, report, strings.TrimSpace(strings.Repeat("error ", 32)), []junit.Status{junit.StatusFailed, junit.StatusFailed}, "and 15 more")
	if commands, _ := readGitHub(t, report); commands[0].line != 1 || commands[1].title != "Unit tests" {
		t.Errorf("the first annotations are %+v", commands[:2])
	}
}
