package gate

import (
	"io"
	"time"

	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/preflight"
)

type jsonGate struct {
	Review    jsonGateReview `json:"codex_review"`
	Check     jsonGateCheck  `json:"bd_preflight"`
	GateID    string         `json:"gate_id"`
	ExpiresAt string         `json:"expires_at"`
	Expired   bool           `json:"expired"`
	Beads     Beads          `json:"beads"`
	Next      []string       `json:"next"`
}

type jsonGatePart struct {
	Status preflight.Status `json:"status"`
	RanAt  string           `json:"ran_at"`
	Reason string           `json:"reason"`
}

type jsonGateReview struct {
	jsonGatePart
	Counts
}

type jsonGateCheck struct {
	jsonGatePart
	Issues int `json:"issue_count"`
}

func jsonTime(t *time.Time) string {
	if t == nil {
		return ""
	}
	return Stamp(*t)
}

func partJSON(part Part) jsonGatePart {
	return jsonGatePart{part.Status, jsonTime(part.RanAt), part.Reason}
}

// writeJSON writes the gate's answer as one line: the report, and a field of its own.
func (a *Answer) writeJSON(w io.Writer) error {
	return render.JSONLine(w, struct {
		render.JSONReport
		Gate jsonGate `json:"gate"`
	}{render.NewJSONReport(a.Report), jsonGate{
		Review: jsonGateReview{partJSON(a.Review), a.Counts}, Check: jsonGateCheck{partJSON(a.Check), a.Issues},
		GateID: a.GateID, ExpiresAt: jsonTime(a.Expires), Expired: a.Expired, Beads: a.Beads, Next: a.nextSteps(),
	}})
}

// writeJSON writes a review as one line: the report, and what went into the status file.
func (recorded *Recorded) writeJSON(w io.Writer) error {
	type review struct {
		Status preflight.Status `json:"status"`
		Counts
		ExpiresAt string `json:"expires_at"`
	}
	return render.JSONLine(w, struct {
		render.JSONReport
		Review review `json:"review"`
	}{render.NewJSONReport(recorded.Report), review{recorded.Status, recorded.Counts, Stamp(recorded.Expires)}})
}
