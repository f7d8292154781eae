// Package gate keeps quality-gate-status.json and answers "Ready for PR".
// Other tools write that file too, so nothing in it is taken on trust: what
// ties a review to a tree is in our own store.
package gate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/preflight"
)

const schemaVersion = "1"

// status is the file, as docs/quality-gate-status.schema.json describes it.
type status struct {
	SchemaVersion string     `json:"schema_version"`
	GeneratedAt   time.Time  `json:"generated_at"`
	ExpiresAt     *time.Time `json:"expires_at"`
	GateID        *string    `json:"gate_id"`
	OverallPass   bool       `json:"overall_pass"`
	Checks        struct {
		Review reviewEntry `json:"codex_review"`
		Check  checkEntry  `json:"bd_preflight"`
	} `json:"checks"`

	// modified is when the file that was read had been written; zero if there was none.
	modified time.Time
}

type reviewEntry struct {
	Pass  *bool      `json:"pass"`
	RanAt *time.Time `json:"ran_at"`
	Counts
	Findings []finding `json:"findings"`
	Summary  string    `json:"summary"`
}

type finding struct {
	Severity preflight.Severity `json:"severity"`
	File     string             `json:"file"`
	Line     *int               `json:"line"`
	Message  string             `json:"message"`
}

type checkEntry struct {
	Pass   *bool      `json:"pass"`
	RanAt  *time.Time `json:"ran_at"`
	Issues []issue    `json:"issues"`
}

type issue struct {
	Check   string `json:"check"`
	Message string `json:"message"`
}

// Counts are a review's findings by severity.
type Counts struct {
	Critical int `json:"critical_count"`
	High     int `json:"high_count"`
	Medium   int `json:"medium_count"`
	Low      int `json:"low_count"`
}

func (c Counts) String() string {
	return fmt.Sprintf("%d critical, %d high, %d medium, %d low", c.Critical, c.High, c.Medium, c.Low)
}

func (c Counts) block() bool { return c.Critical > 0 || c.High > 0 }

func count(findings []finding) Counts {
	var c Counts
	for _, f := range findings {
		switch f.Severity {
		case preflight.Low:
			c.Low++
		case preflight.Medium:
			c.Medium++
		case preflight.High:
			c.High++
		default:
			c.Critical++
		}
	}
	return c
}

// worst believes whichever is higher, the stated count or the listed findings.
func (r *reviewEntry) worst() Counts {
	listed := count(r.Findings)
	return Counts{
		max(r.Critical, listed.Critical), max(r.High, listed.High),
		max(r.Medium, listed.Medium), max(r.Low, listed.Low),
	}
}

// passes goes by the entry alone, whatever tree it is of.
func (r *reviewEntry) passes() bool { return r.Pass != nil && *r.Pass && !r.worst().block() }

// digest names a review however the file was saved. It leaves out all
// free text, which scripts drop or reword, so that an edit makes no review new.
func (r *reviewEntry) digest() string {
	var pass, ranAt string
	if r.Pass != nil {
		pass = strconv.FormatBool(*r.Pass)
	}
	if r.RanAt != nil {
		ranAt = r.RanAt.UTC().Format(time.RFC3339Nano)
	}
	return fsutil.NewDigest(pass, ranAt, r.worst().String()).String()
}

func (f finding) plain() preflight.Finding {
	plain := preflight.Finding{Severity: f.Severity, File: f.File, Message: f.Message}
	if f.Line != nil {
		plain.Line = *f.Line
	}
	return plain
}

// encode writes every field of the schema and no other.
func (s status) encode() ([]byte, error) {
	s.SchemaVersion = schemaVersion
	s.Checks.Review.Findings = append([]finding{}, s.Checks.Review.Findings...)
	s.Checks.Check.Issues = append([]issue{}, s.Checks.Check.Issues...)
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(s)
	return out.Bytes(), err
}

// toSecond is a time as we write it: in UTC and whole seconds, which jq and date can read.
func toSecond(t time.Time) time.Time { return t.UTC().Truncate(time.Second) }

// Stamp puts a time as the status file has it.
func Stamp(t time.Time) string { return toSecond(t).Format(time.RFC3339) }
