package gate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/preflight/preflight/internal/textfile"
)

// parse reads a status file leniently. What is left out has not run, and
// unknown fields are passed over; a value that could mean two things is an error.
func parse(data []byte) (*status, error) {
	data = textfile.Decode(data)
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, errors.New("it is empty")
	}
	var fault error
	document := value{path: "the document", fault: &fault}
	if err := json.Unmarshal(data, &document.raw); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			err = fmt.Errorf("line %d: %w", 1+bytes.Count(data[:max(0, syntax.Offset-1)], []byte("\n")), err)
		}
		return nil, err
	}
	if !document.starts('{') {
		document.refuse("an object")
	}
	field := document.fields()
	if version := field("schema_version"); version.number(1) != 1 {
		version.refuse(`"1", the only version that this preflight reads`)
	}
	s := &status{ExpiresAt: field("expires_at").time()}
	// It is never believed, only withdrawn.
	s.OverallPass = strings.EqualFold(field("overall_pass").word(), "true")
	if id := field("gate_id"); id.starts('{') || id.starts('[') {
		id.refuse("a string")
	} else if id.word() != "" {
		s.GateID = new(id.word())
	}
	check := field("checks").fields()
	s.Checks.Review, s.Checks.Check = parseReview(check("codex_review")), parseCheck(check("bd_preflight"))
	if fault != nil {
		return nil, fault
	}
	return s, nil
}

func parseReview(v value) reviewEntry {
	field := v.fields()
	entry := reviewEntry{Pass: field("pass").flag(), RanAt: field("ran_at").time(), Summary: field("summary").text()}
	for _, item := range field("findings").list() {
		entry.Findings = append(entry.Findings, parseFinding(item))
	}
	listed := count(entry.Findings)
	entry.Counts = Counts{
		field("critical_count").number(listed.Critical), field("high_count").number(listed.High),
		field("medium_count").number(listed.Medium), field("low_count").number(listed.Low),
	}
	return entry
}

func parseFinding(v value) finding {
	field := v.fields()
	f := finding{File: field("file").text(), Message: field("message").text()}
	if severity := field("severity"); f.Severity.UnmarshalText([]byte(severity.word())) != nil {
		severity.refuse("CRITICAL, HIGH, MEDIUM or LOW")
	}
	// A line decides nothing, so "12-15" is 12 and "n/a" is none.
	line := field("line").word()
	digits := strings.TrimSuffix(line, strings.TrimLeft(line, "0123456789"))
	if n, err := strconv.ParseInt(digits, 10, 32); err == nil && n > 0 {
		f.Line = new(int(n))
	}
	return f
}

func parseCheck(v value) checkEntry {
	field := v.fields()
	entry := checkEntry{Pass: field("pass").flag(), RanAt: field("ran_at").time()}
	for _, item := range field("issues").list() {
		if item.starts('{') {
			field := item.fields()
			entry.Issues = append(entry.Issues, issue{field("check").text(), field("message").text()})
		} else {
			entry.Issues = append(entry.Issues, issue{Message: item.text()})
		}
	}
	return entry
}
