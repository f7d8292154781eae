// Package consistency finds where planning documents disagree, or leave a gap.
package consistency

import (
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
