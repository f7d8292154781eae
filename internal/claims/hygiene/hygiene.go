// Package hygiene holds the built-in checks. They return values and never print.
package hygiene

import (
	"fmt"
	"slices"

	"github.com/preflight/preflight/preflight"
)

// MaxFindings is how many findings of one check a report holds. The log lists more.
const MaxFindings = 1000

// maxLogged bounds the lines of a check's log.
const maxLogged = 20_000

// Outcome is what a check found.
type Outcome struct {
	Findings []preflight.Finding
	// Waived holds what would have been findings, but for a waiver.
	Waived []preflight.Finding
	// Count includes the findings beyond MaxFindings.
	Count int
	// Summary says in a few words what was found, or what was looked at.
	Summary string
	Hints   []string
	// Details name what was left out or waived.
	Details []string
	// Log has a line for each finding and detail.
	Log []byte
	// Exempted are the files that the change's own attributes leave out.
	Exempted []string
	// Limited, if set, says what was too much to look through.
	Limited string
	// Peers are the commits that turned out to have a line already.
	Peers []string

	logged int
}

func (o *Outcome) find(finding preflight.Finding) {
	o.Count++
	if len(o.Findings) < MaxFindings {
		o.Findings = append(o.Findings, finding)
	}
	o.log(describe(finding))
}

func (o *Outcome) note(finding preflight.Finding) {
	line := describe(finding)
	if len(o.Details) < MaxFindings {
		o.Details = append(o.Details, line)
	}
	o.log(line)
}

func (o *Outcome) hint(text string) {
	if !slices.Contains(o.Hints, text) {
		o.Hints = append(o.Hints, text)
	}
}

func (o *Outcome) log(line string) {
	o.logged++
	switch {
	case o.logged <= maxLogged:
		o.Log = append(append(o.Log, line...), '\n')
	case o.logged == maxLogged+1:
		o.Log = fmt.Appendf(o.Log, "[preflight: the log ends at its limit of %d lines]\n", maxLogged)
	}
}

func describe(f preflight.Finding) string {
	if place := f.Place(); place != "" {
		return place + ": " + f.Message
	}
	return f.Message
}
