package render

import (
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/preflight/preflight/preflight"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Seconds string        `xml:"time,attr"`
	Failure *junitOutcome `xml:"failure"`
	Error   *junitOutcome `xml:"error"`
	Skipped *junitOutcome `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// JUnit writes a test suite for each subject, and one for what concerns the
// whole run. JUnit has no warnings, so a warning is a skipped test: neither a
// pass nor a failure.
func JUnit(w io.Writer, report *preflight.Report) error {
	// Readers drop a test whose class and name repeat, so each subject has a class of its own.
	suites := make([]junitSuite, len(report.Subjects))
	for i := range report.Results {
		r := &report.Results[i]
		class := "preflight"
		if label := subjectLabel(report, r.Subject); label != "" {
			class = fmt.Sprintf("preflight %d: %s", r.Subject+1, Safe(label))
		}
		suites[r.Subject].Name = Safe(report.Subjects[r.Subject].Compared)
		suites[r.Subject].Cases = append(suites[r.Subject].Cases, junitResult(class, r))
	}
	out := junitReport{Name: "preflight"}
	suites = append(suites, junitRun(report))
	out.Suites = slices.DeleteFunc(suites, func(suite junitSuite) bool { return len(suite.Cases) == 0 })
	for i := range out.Suites {
		for _, test := range out.Suites[i].Cases {
			out.count(test)
			out.Suites[i].count(test)
		}
	}
	text, err := xml.MarshalIndent(out, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}

func (c *junitCounts) count(test junitCase) {
	c.Tests++
	switch {
	case test.Failure != nil:
		c.Failures++
	case test.Error != nil:
		c.Errors++
	case test.Skipped != nil:
		c.Skipped++
	}
}

func junitResult(class string, r *preflight.Result) junitCase {
	test := junitCase{Class: class, Name: Safe(r.ID + ": " + r.Title), Seconds: "0"}
	if !r.Cached {
		test.Seconds = fmt.Sprintf("%.3f", r.Duration.Seconds())
	}
	message, details := Safe(Standing(r)), SafeBlock(Account(r, len(r.Findings)))
	// Some readers show only the text of a failure, and others only its message.
	blocked := &junitOutcome{message, r.Status.String(), strings.TrimSuffix(message+"\n"+details, "\n")}
	switch {
	case r.Status == preflight.Pass:
		test.Output = SafeBlock(append(labelledLines("passed", Remark(r)), labelledLines("log", r.Log)...))
	case r.Status.Satisfied():
		test.Skipped = &junitOutcome{Message: message}
	case !r.Blocks():
		test.Skipped, test.Output = &junitOutcome{Message: "warning: " + message}, details
	case r.Status == preflight.Fail, r.Status == preflight.Flaky:
		test.Failure = blocked
	default:
		test.Error = blocked
	}
	if r.Tests != nil {
		names := SafeBlock(append(labelledLines("tests", r.Tests.String()), TestLines(r, len(r.Tests.Cases))...))
		test.Output = strings.TrimPrefix(test.Output+"\n"+names, "\n")
	}
	return test
}

func junitRun(report *preflight.Report) junitSuite {
	suite := junitSuite{Name: "preflight"}
	for _, p := range problems(report) {
		test := junitCase{Class: p.id, Name: p.title, Seconds: "0"}
		switch p.id {
		case runID:
			test.Error = &junitOutcome{Safe(p.Message), "error", p.text()}
		case noticeID:
			test.Name, test.Skipped = p.text(), &junitOutcome{Message: "warning: " + p.text()}
		default:
			continue
		}
		suite.Cases = append(suite.Cases, test)
	}
	return suite
}
