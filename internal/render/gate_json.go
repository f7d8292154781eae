package render

import (
	"errors"
	"io"
	"strings"
	"time"

	"github.com/preflight/preflight/internal/gate"
	"github.com/preflight/preflight/preflight"
)

type jsonGate struct {
	Review    jsonGateReview `json:"codex_review"`
	Check     jsonGateCheck  `json:"bd_preflight"`
	GateID    string         `json:"gate_id"`
	ExpiresAt string         `json:"expires_at"`
	Expired   bool           `json:"expired"`
	Beads     gate.Beads     `json:"beads"`
	Next      []string       `json:"next"`
}

type jsonGatePart struct {
	Status preflight.Status `json:"status"`
	RanAt  string           `json:"ran_at"`
	Reason string           `json:"reason"`
}

type jsonGateReview struct {
	jsonGatePart
	gate.Counts
}

type jsonGateCheck struct {
	jsonGatePart
	Issues int `json:"issue_count"`
}

func jsonTime(t *time.Time) string {
	if t == nil {
		return ""
	}
	return gate.Stamp(*t)
}

func gatePartJSON(part gate.Part) jsonGatePart {
	return jsonGatePart{part.Status, jsonTime(part.RanAt), part.Reason}
}

// GateJSON writes the gate's answer as one line: the report, and a field of its own.
func GateJSON(w io.Writer, a *gate.Answer) error {
	return extendedJSON(w, a.Report, "gate", jsonGate{
		Review: jsonGateReview{gatePartJSON(a.Review), a.Counts}, Check: jsonGateCheck{gatePartJSON(a.Check), a.Issues},
		GateID: a.GateID, ExpiresAt: jsonTime(a.Expires), Expired: a.Expired, Beads: a.Beads, Next: gateSteps(a),
	})
}

// ReviewJSON writes a review as one line: the report, and what went into the status file.
func ReviewJSON(w io.Writer, recorded *gate.Recorded) error {
	type review struct {
		Status preflight.Status `json:"status"`
		gate.Counts
		ExpiresAt string `json:"expires_at"`
	}
	return extendedJSON(w, recorded.Report, "review", review{recorded.Status, recorded.Counts, gate.Stamp(recorded.Expires)})
}

// extendedJSON writes what [JSON] writes, with one more field at its end.
func extendedJSON[T any](w io.Writer, report *preflight.Report, name string, value T) error {
	var line, field strings.Builder
	if err := errors.Join(JSON(&line, report), JSONLine(&field, map[string]T{name: value})); err != nil {
		return err
	}
	_, err := io.WriteString(w, strings.TrimSuffix(line.String(), "}\n")+","+strings.TrimPrefix(field.String(), "{"))
	return err
}
