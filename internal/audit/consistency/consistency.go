// Package consistency finds where planning documents disagree, or leave a gap.
package consistency

import (
	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/audit/spec"
)

// Rule names a check.
type Rule string

// Finding is one disagreement or gap.
type Finding struct {
	Rule Rule
	// Message names no line, so that it is the same after an edit elsewhere.
	Message string
	// Places are the passages involved. The first, in an audited document, is the one to mend.
	Places []*spec.Passage
	// Ambiguity is set for what is missing or vague rather than contradicted.
	Ambiguity bool
}

// Outcome is what one rule read and found.
type Outcome struct {
	Rule  Rule
	Title string
	// Read is how many items it examined. If none, Unread says what was lacking.
	Read     int
	Unread   string
	Findings []Finding
}

// Check runs every rule, in a fixed order. The template may be nil.
func Check(set *spec.Set, _ *config.Template) []Outcome {
	outcome := Outcome{Rule: "feature-test", Title: "Every feature has a test case"}
	features, tests := set.With(spec.Features), set.With(spec.Tests)
	if features != nil && tests != nil {
		done := map[spec.ID]bool{}
		for _, p := range tests.Passages {
			for _, id := range spec.Cited(p.Standing()) {
				done[id] = true
			}
		}
		for _, feature := range features.Definitions() {
			if feature.ID.Family() != "F" || feature.Retired {
				continue
			}
			if outcome.Read++; !done[feature.ID] {
				done[feature.ID] = true
				outcome.Findings = append(outcome.Findings, Finding{Rule: outcome.Rule, Message: string(feature.ID) + " has no test case", Places: []*spec.Passage{feature.Passage}})
			}
		}
	}
	if outcome.Read == 0 {
		outcome.Unread = "no feature has an id such as F1"
	}
	return []Outcome{outcome}
}
