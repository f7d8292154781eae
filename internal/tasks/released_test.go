package tasks

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
)

// The fixture holds random mixes of headings, fields and boxes in which commit bd5d125 found
// a status or a command, each with what its sweep --list gave. It is never written again.
// It leaves out the one exception, a Verify line below a tool's box, which TestFormats has.
func TestAPlanReadsAsItWasReleased(t *testing.T) {
	data, err := os.ReadFile("testdata/v1/plans.jsonl")
	if err != nil || len(data) == 0 {
		t.Fatalf("there is no fixture: %v", err)
	}
	for line := range strings.Lines(string(data)) {
		var released struct{ Plan, Tasks string }
		if err := json.Unmarshal([]byte(line), &released); err != nil {
			t.Fatal(err)
		}
		if got := summary(parse(t, released.Plan)); got != released.Tasks {
			t.Errorf("%q:\n got %q\nwant %q", released.Plan, got, released.Tasks)
		}
	}
}
