package render

import (
	"cmp"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/preflight"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver sarifDriver `json:"driver"`
	} `json:"tool"`
	Invocations []sarifInvocation `json:"invocations"`
	Results     []sarifResult     `json:"results"`
	Properties  sarifOutcome      `json:"properties"`
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version"`
	Rules   []sarifRule `json:"rules"`
}

type sarifRule struct {
	ID          string       `json:"id"`
	Description sarifMessage `json:"shortDescription"`
}

type sarifInvocation struct {
	Successful    bool                `json:"executionSuccessful"`
	Notifications []sarifNotification `json:"toolExecutionNotifications,omitempty"`
}

type sarifNotification struct {
	Level   string       `json:"level"`
	Message sarifMessage `json:"message"`
}

type sarifResult struct {
	RuleID    string          `json:"ruleId"`
	RuleIndex int             `json:"ruleIndex"`
	Level     string          `json:"level"`
	Message   sarifMessage    `json:"message"`
	Locations []sarifLocation `json:"locations"`
}

type sarifMessage struct {
	Text string `json:"text"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI  string `json:"uri"`
			Base string `json:"uriBaseId"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

// sarifOutcome holds every result. As a SARIF result, a pass would be an
// alert to a consumer that does not read the kind.
type sarifOutcome struct {
	Verdict  preflight.Verdict   `json:"verdict"`
	Subjects []preflight.Subject `json:"subjects"`
	Results  []JSONResult        `json:"results"`
}

// SARIF writes the report as one run of SARIF 2.1.0, with a result for each thing that blocks or warns.
func SARIF(w io.Writer, report *preflight.Report) error {
	run := sarifRun{
		Invocations: []sarifInvocation{sarifInvocationOf(report)},
		Results:     []sarifResult{},
		Properties:  sarifOutcome{report.Verdict(), append([]preflight.Subject{}, report.Subjects...), []JSONResult{}},
	}
	rules := []sarifRule{}
	ruleIndex := func(id, title string) int {
		if i := slices.IndexFunc(rules, func(rule sarifRule) bool { return rule.ID == Safe(id) }); i >= 0 {
			return i
		}
		rules = append(rules, sarifRule{Safe(id), sarifText(Safe(title))})
		return len(rules) - 1
	}
	for i := range report.Results {
		r := &report.Results[i]
		ruleIndex(r.ID, r.Title)
		run.Properties.Results = append(run.Properties.Results, NewJSONResult(r))
	}
	for _, p := range problems(report) {
		run.Results = append(run.Results, sarifResult{
			Safe(p.id), ruleIndex(p.id, p.title), p.severity(), sarifText(p.text()),
			[]sarifLocation{sarifPlace(p.Finding)},
		})
	}
	run.Tool.Driver = sarifDriver{"preflight", preflight.Version, rules}
	return JSONLine(w, sarifLog{sarifSchema, "2.1.0", []sarifRun{run}})
}

func sarifInvocationOf(report *preflight.Report) sarifInvocation {
	invocation := sarifInvocation{Successful: true}
	if fault := runFault(report); fault != nil {
		invocation = sarifInvocation{Notifications: []sarifNotification{{"error", sarifText(Safe(fault.Message))}}}
	}
	for i := range report.Results {
		if r := &report.Results[i]; r.Status == preflight.Skipped {
			skipped := preflight.Finding{Message: r.ID + ": " + Standing(r)}
			text := problem{Finding: skipped, subject: subjectLabel(report, r.Subject)}.text()
			invocation.Notifications = append(invocation.Notifications, sarifNotification{"note", sarifText(text)})
		}
	}
	return invocation
}

// sarifText keeps text from being read as a placeholder, {0}, or a link, [text](target).
func sarifText(text string) sarifMessage {
	if strings.Contains(text, "](") {
		text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
	}
	return sarifMessage{strings.NewReplacer("{", "{{", "}", "}}").Replace(text)}
}

// sarifPlace falls back on the configuration, since GitHub refuses a whole log for one result without a location.
func sarifPlace(finding preflight.Finding) sarifLocation {
	var location sarifLocation
	uri := url.PathEscape(cmp.Or(finding.File, config.FileName))
	location.Physical.Artifact.URI = strings.NewReplacer("%2F", "/", ":", "%3A").Replace(uri)
	location.Physical.Artifact.Base = "%SRCROOT%"
	location.Physical.Region.StartLine = max(1, finding.Line)
	return location
}
