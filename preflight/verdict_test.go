package preflight

import "testing"

func TestZeroValuesFailClosed(t *testing.T) {
	for name, report := range map[string]*Report{"no results": {}, "a zero result": {Results: []Result{{}}}} {
		if got := report.Verdict(); got != VerdictPartial {
			t.Errorf("%s: verdict %s, want PARTIAL", name, got)
		}
	}
	if Verdict(0) == VerdictPass {
		t.Error("the zero verdict passes")
	}
}

func TestVerdictOfEveryStatusAndLevel(t *testing.T) {
	blocking := map[Status]Verdict{
		NotRun: VerdictPartial, Unmapped: VerdictPartial, Fail: VerdictFail, Errored: VerdictFail, Flaky: VerdictFail, 200: VerdictFail,
		Pass: VerdictPass, Skipped: VerdictPass, NotApplicable: VerdictPass, SetAside: VerdictPass,
	}
	for status, want := range blocking {
		report := Report{Results: []Result{{Status: Pass}, {Status: status}}}
		if got, issues := report.Verdict(), report.Issues(); got != want || (len(issues) == 0) != (want == VerdictPass) {
			t.Errorf("%s at block: verdict %s with issues %v, want %s", status, got, issues, want)
		}
		report.Results[1].Level = Warn
		if got, warnings := report.Verdict(), report.Warnings(); got != VerdictPass || (len(warnings) == 0) != (want == VerdictPass) {
			t.Errorf("%s at warn: verdict %s with warnings %v", status, got, warnings)
		}
	}
}

func TestFailOutranksPartialAndErrorOutranksAll(t *testing.T) {
	report := Report{Results: []Result{{Status: NotRun}, {Status: Fail}, {Status: NotRun}}}
	if got := report.Verdict(); got != VerdictFail {
		t.Errorf("verdict %s, want FAIL", got)
	}
	report = Report{Results: []Result{{Status: Pass}}, Error: &Error{}}
	if got := report.Verdict(); got != VerdictError {
		t.Errorf("verdict %s, want ERROR", got)
	}
}
