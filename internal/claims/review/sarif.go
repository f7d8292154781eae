package review

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/preflight/preflight/preflight"
)

// These types hold the part of SARIF 2.1.0 that decides a verdict.

type sarifRun struct {
	Tool struct {
		Driver     sarifComponent
		Extensions []sarifComponent
	}
	Invocations []sarifInvocation
	// Results is nil if the tool did not get as far as looking.
	Results []sarifResult
}

type sarifInvocation struct {
	ExecutionSuccessful *bool
	ExitCode            int

	ToolExecutionNotifications, ToolConfigurationNotifications []sarifNotification
}

type sarifNotification struct {
	Level      string
	Descriptor struct{ ID string }
	Message    struct{ Text string }
}

type sarifComponent struct {
	Name                 string
	Rules, Notifications []sarifRule
}

type sarifRule struct {
	ID                   string
	DefaultConfiguration struct{ Level string }
	Properties           sarifProperties
}

type sarifProperties struct {
	SecuritySeverity score `json:"security-severity"`
}

// score is a number that is written with or without quotes.
type score float64

func (s *score) UnmarshalJSON(data []byte) error {
	number, _ := strconv.ParseFloat(strings.Trim(string(data), `"`), 64)
	*s = score(number)
	return nil
}

type sarifResult struct {
	RuleID, Level, Kind, BaselineState string

	RuleIndex *int
	Rule      struct {
		ID            string
		Index         *int
		ToolComponent struct{ Index *int }
	}
	Message      struct{ Text, Markdown string }
	Properties   sarifProperties
	Suppressions []struct{ Status string }
	Locations    []struct {
		PhysicalLocation struct {
			ArtifactLocation struct{ URI string }
			Region           struct{ StartLine lineNumber }
		}
	}
}

func (a *Answer) addSARIF(runs []sarifRun) error {
	if len(runs) == 0 {
		return errors.New("its SARIF has no run")
	}
	for _, run := range runs {
		if failure := run.failure(); failure != "" {
			return fmt.Errorf("its SARIF says that %s %s", cmp.Or(run.Tool.Driver.Name, "the tool"), failure)
		}
		rules := map[string]sarifRule{}
		for _, component := range append(run.Tool.Extensions, run.Tool.Driver) {
			for _, rule := range component.Rules {
				rules[rule.ID] = rule
			}
		}
		for _, result := range run.Results {
			if !result.isActive() {
				continue
			}
			id := cmp.Or(result.RuleID, result.Rule.ID, run.indexedRule(&result))
			rule, found := rules[id]
			if !found { // an id such as CA5350/md5 narrows that of its rule
				rule = rules[path.Dir(id)]
			}
			finding, err := result.finding(id, rule)
			if err != nil {
				return err
			}
			a.Findings = append(a.Findings, finding)
		}
	}
	return nil
}

// indexedRule returns the id of the rule that a result names by its place in a list, or "".
func (r *sarifRun) indexedRule(result *sarifResult) string {
	component := at(r.Tool.Extensions, result.Rule.ToolComponent.Index, r.Tool.Driver)
	return at(component.Rules, cmp.Or(result.RuleIndex, result.Rule.Index), sarifRule{}).ID
}

func at[T any](list []T, index *int, otherwise T) T {
	if index == nil || *index < 0 || *index >= len(list) {
		return otherwise
	}
	return list[*index]
}

// failure says why a run is no whole review, or "" if it is one.
func (r *sarifRun) failure() string {
	defaultLevels := map[string]string{}
	for _, descriptor := range r.Tool.Driver.Notifications {
		defaultLevels[descriptor.ID] = descriptor.DefaultConfiguration.Level
	}
	for _, invocation := range r.Invocations {
		notes := slices.Concat(invocation.ToolExecutionNotifications, invocation.ToolConfigurationNotifications)
		for _, note := range notes {
			if strings.EqualFold(cmp.Or(note.Level, defaultLevels[note.Descriptor.ID]), "error") {
				return fmt.Sprintf("met the error %.200q", cmp.Or(note.Message.Text, note.Descriptor.ID))
			}
		}
		switch {
		case invocation.ExecutionSuccessful != nil && !*invocation.ExecutionSuccessful:
			return "did not finish"
		case invocation.ExitCode != 0 && len(r.Results) == 0:
			return fmt.Sprintf("failed with exit code %d and no findings", invocation.ExitCode)
		}
	}
	if r.Results == nil {
		return "did not finish"
	}
	return ""
}

// isActive is false for a result that reports a pass, is gone, or is suppressed.
func (r *sarifResult) isActive() bool {
	suppressed := len(r.Suppressions) > 0
	for _, suppression := range r.Suppressions {
		suppressed = suppressed && (suppression.Status == "" || suppression.Status == "accepted")
	}
	return !suppressed && r.BaselineState != "absent" && !slices.Contains([]string{"pass", "notApplicable"}, r.Kind)
}

func (r *sarifResult) finding(id string, rule sarifRule) (preflight.Finding, error) {
	finding := preflight.Finding{Message: cmp.Or(r.Message.Text, r.Message.Markdown)}
	if id != "" {
		finding.Message = strings.TrimSpace(finding.Message + " (" + id + ")")
	}
	if len(r.Locations) > 0 {
		place := r.Locations[0].PhysicalLocation
		finding.File = strings.TrimPrefix(place.ArtifactLocation.URI, "file://")
		finding.Line = int(place.Region.StartLine)
		if file, err := url.PathUnescape(finding.File); err == nil {
			finding.File = file
		}
	}
	fallback := cmp.Or(rule.DefaultConfiguration.Level, "warning")
	if r.Kind != "" && r.Kind != "fail" {
		fallback = "none"
	}
	switch level := strings.ToLower(cmp.Or(r.Level, fallback)); level {
	case "error":
		finding.Severity = preflight.High
	case "warning":
		finding.Severity = preflight.Medium
	case "note", "none":
		finding.Severity = preflight.Low
	default:
		return finding, fmt.Errorf("its SARIF has the unknown level %q", level)
	}
	// A security score can only make a finding more severe.
	switch points := cmp.Or(r.Properties.SecuritySeverity, rule.Properties.SecuritySeverity); {
	case points >= 9:
		finding.Severity = preflight.Critical
	case points >= 7:
		finding.Severity = preflight.High
	case points >= 4:
		finding.Severity = min(finding.Severity, preflight.Medium)
	}
	return finding, nil
}
