package consistency

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/audit/spec"
)

// Rule names a check.
type Rule string

// Severity is how much a finding matters.
type Severity int

// The severities. High is for documents that disagree, Medium for a gap, and Low for untidiness.
const (
	Low Severity = iota
	Medium
	High
)

func (s Severity) String() string { return [...]string{"low", "medium", "high"}[s] }

// Finding is one disagreement or gap, or several that have one cause.
type Finding struct {
	Rule     Rule
	Severity Severity
	// Message names no line, so that it is the same after an edit elsewhere.
	Message string
	// Places are the passages involved. The first is the one that most likely needs the fix.
	Places []*spec.Passage
	// Quotes holds the sentence, row or heading that is meant in each place, without markup.
	Quotes []string
	// Ambiguity is set for what is missing or vague rather than contradicted.
	Ambiguity bool
	// Question is set if it may well be wrong. It is put to the owner, and never blocks.
	Question bool
	// Key is its identity, which lasts until the text that it is about changes.
	Key string
	// Parts holds such an identity for each of the faults that it joins.
	Parts []string

	faults []fault
}

// Outcome is what one rule read and found.
type Outcome struct {
	Rule  Rule
	Title string
	// Read is how many items it examined. If none, Unread says what was lacking.
	Read     int
	Unread   string
	Findings []Finding
	// Unchecked names what it met and could not judge.
	Unchecked []string
}

// Ranked returns the findings of all rules, the worst first, and then the questions.
func Ranked(outcomes []Outcome) (all []*Finding) {
	for _, outcome := range outcomes {
		for i := range outcome.Findings {
			all = append(all, &outcome.Findings[i])
		}
	}
	slices.SortStableFunc(all, func(a, b *Finding) int { return cmp.Compare(b.Severity, a.Severity) })
	isQuestion := func(f *Finding) bool { return f.Question }
	questions := filter(all, isQuestion)
	return append(slices.DeleteFunc(all, isQuestion), questions...)
}

// Narrow leaves the known parts out of the message and the places, unless all are known. The key stays.
func (f *Finding) Narrow(known map[string]bool) {
	var fresh []fault
	for i, one := range f.faults {
		if !known[f.Parts[i]] {
			fresh = append(fresh, one)
		}
	}
	if fresh != nil {
		f.describe(fresh)
	}
}

func identity(rule Rule, texts ...string) string {
	sum := sha256.Sum256([]byte(string(rule) + "\x00" + strings.Join(texts, "\x00")))
	return hex.EncodeToString(sum[:8])
}
