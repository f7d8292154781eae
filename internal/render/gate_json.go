package render

import (
	"io"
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
	return JSONLine(w, struct {
		jsonReport
		Gate jsonGate `json:"gate"`
	}{reportJSON(a.Report), jsonGate{
		Review: jsonGateReview{gatePartJSON(a.Review), a.Counts}, Check: jsonGateCheck{gatePartJSON(a.Check), a.Issues},
		GateID: a.GateID, ExpiresAt: jsonTime(a.Expires), Expired: a.Expired, Beads: a.Beads, Next: gateSteps(a),
	}})
}

// ReviewJSON writes a review as one line: the report, and what went into the status file.
func ReviewJSON(w io.Writer, recorded *gate.Recorded) error {
	type review struct {
		Status preflight.Status `json:"status"`
		gate.Counts
		ExpiresAt string `json:"expires_at"`
	}
	return JSONLine(w, struct {
		jsonReport
		Review review `json:"review"`
	}{reportJSON(recorded.Report), review{recorded.Status, recorded.Counts, gate.Stamp(recorded.Expires)}})
}
