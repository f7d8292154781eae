package attest

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"
)

// version1 is a statement as format 1 has it. Later releases must go on reading it.
const version1 = `{"_type":"https://in-toto.io/Statement/v1","subject":[{"name":"tree","digest":{"gitTree":"ab"}}],` +
	`"predicateType":"https://in-toto.io/attestation/test-result/v0.1","predicate":{"result":"PASSED",` +
	`"configuration":[{"name":"preflight.toml","digest":{"gitBlob":"cd"}}],"passedTests":["unit"],` +
	`"preflight":{"format":1,"version":"0.1.0","platform":"linux/amd64",` +
	`"passes":[{"id":"unit","rule":"01","content":"02",` +
	`"tools":{"go":"03"},"variables":["MODE"],"vacuous":true,"ended":"2026-01-02T03:04:05Z","duration_ms":6,` +
	`"passed":7,"skipped":8}]}}}`

func TestFormat1Opens(t *testing.T) {
	s, err := parseStatement([]byte(version1))
	if err != nil {
		t.Fatal(err)
	}
	want := run{Format: 1, Version: "0.1.0", Platform: "linux/amd64", Passes: []pass{{
		ID: "unit", Rule: "01", Content: "02", Tools: map[string]string{"go": "03"}, Variables: []string{"MODE"},
		Vacuous: true, Ended: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), DurationMS: 6, Passed: 7, Skipped: 8,
	}}}
	if s.tree() != "ab" || !reflect.DeepEqual(s.Predicate.Run, want) {
		t.Errorf("got %+v", s)
	}
	if written, _ := json.Marshal(s); string(written) != version1 {
		t.Errorf("it is now written as %s", written)
	}
}

// FuzzParseStatement holds that only a pass of one tree, in our format, is read.
func FuzzParseStatement(f *testing.F) {
	f.Add([]byte(version1))
	f.Add([]byte(`{"subject":[null],"predicate":{"preflight":{"format":1}}}`))
	f.Fuzz(func(t *testing.T, payload []byte) {
		s, err := parseStatement(payload)
		if err == nil && (s.tree() == "" || s.Predicate.Result != "PASSED" || s.Predicate.Run.Format != 1) {
			t.Errorf("read %q as %+v", payload, s)
		}
	})
}
