package preflight

import (
	"fmt"
	"slices"
	"strings"
)

// Status is what became of one claim.
type Status uint8

// The statuses. Skipped is the user's choice, NotApplicable is ours, and
// SetAside is a recorded waiver.
const (
	NotRun Status = iota
	Pass
	Fail
	Errored
	Flaky
	Unmapped
	Skipped
	NotApplicable
	SetAside
)

var statusNames = []string{
	"not_run", "pass", "fail", "error", "flaky", "unmapped", "skipped", "not_applicable", "set_aside",
}

func (s Status) String() string { return nameOf(statusNames, s) }

// MarshalText implements [encoding.TextMarshaler].
func (s Status) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Status) UnmarshalText(text []byte) error { return parseName(statusNames, text, s) }

// Satisfied reports whether the status leaves nothing to object to.
func (s Status) Satisfied() bool {
	return s == Pass || s == Skipped || s == NotApplicable || s == SetAside
}

// Level is the weight of a claim that is not satisfied.
type Level uint8

// The levels, strongest first.
const (
	Block Level = iota
	Warn
	Off
)

var levelNames = []string{"block", "warn", "off"}

func (l Level) String() string { return nameOf(levelNames, l) }

// MarshalText implements [encoding.TextMarshaler].
func (l Level) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (l *Level) UnmarshalText(text []byte) error { return parseName(levelNames, text, l) }

// Stage is the occasion of a run.
type Stage uint8

// The stages.
const (
	Manual Stage = iota
	Commit
	Push
)

var stageNames = []string{"manual", "commit", "push"}

func (s Stage) String() string { return nameOf(stageNames, s) }

// MarshalText implements [encoding.TextMarshaler].
func (s Stage) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Stage) UnmarshalText(text []byte) error { return parseName(stageNames, text, s) }

// Kind is the sort of claim that a result or a piece of evidence is about.
type Kind uint8

// The kinds. A set-up leaves evidence but has no result of its own.
const (
	KindCheck Kind = iota
	KindCriterion
	KindSetup
	KindReview
	KindTask
	KindProgress
)

var kindNames = []string{"check", "criterion", "setup", "review", "task", "progress"}

func (k Kind) String() string { return nameOf(kindNames, k) }

// MarshalText implements [encoding.TextMarshaler].
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (k *Kind) UnmarshalText(text []byte) error { return parseName(kindNames, text, k) }

// Severity is the weight of a reviewer's finding. Other findings have none.
type Severity uint8

// The severities, gravest first.
const (
	Critical Severity = iota + 1
	High
	Medium
	Low
)

var severityNames = []string{"", "critical", "high", "medium", "low"}

func (s Severity) String() string { return strings.ToUpper(nameOf(severityNames, s)) }

// MarshalText implements [encoding.TextMarshaler].
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Severity) UnmarshalText(text []byte) error {
	if err := parseName(severityNames, text, s); err != nil || *s == 0 {
		return fmt.Errorf("%q is not one of CRITICAL, HIGH, MEDIUM, LOW", text)
	}
	return nil
}

// Verdict is the decision on a whole report.
type Verdict uint8

// The verdicts. Only VerdictPass lets a commit or push through.
const (
	VerdictError Verdict = iota
	VerdictFail
	VerdictPartial
	VerdictPass
)

var verdictNames = []string{"ERROR", "FAIL", "PARTIAL", "PASS"}

func (v Verdict) String() string { return nameOf(verdictNames, v) }

// MarshalText implements [encoding.TextMarshaler].
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (v *Verdict) UnmarshalText(text []byte) error {
	i := slices.Index(verdictNames, string(text))
	if i < 0 {
		return fmt.Errorf("%q is not one of %s", text, strings.Join(verdictNames, ", "))
	}
	*v = Verdict(i)
	return nil
}

func nameOf[T ~uint8](names []string, value T) string {
	if int(value) >= len(names) {
		return fmt.Sprintf("invalid(%d)", uint8(value))
	}
	return names[value]
}

func parseName[T ~uint8](names []string, text []byte, value *T) error {
	i := slices.Index(names, strings.ToLower(strings.TrimSpace(string(text))))
	if i < 0 {
		return fmt.Errorf("%q is not one of %s", text, strings.Join(names, ", "))
	}
	*value = T(i)
	return nil
}
