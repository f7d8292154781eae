package gate

import (
	"os"
	"strings"
	"testing"
	"time"
)

func TestTheShapesOfAListOfGates(t *testing.T) {
	const refused = -1
	for text, want := range map[string]int{
		`null`: 0, `[]`: 0, `{"data":null,"schema_version":1}`: 0, `[{"id":"a"},{"id":"b","labels":null}]`: 2, `{"data":[{"id":"a"}]}`: 1,
		``: refused, `No gates found.`: refused, `{"error":"locked"}`: refused, `{"data":{"error":"locked"}}`: refused,
	} {
		if gates, err := parseBeads([]byte(text)); (err != nil) != (want == refused) || err == nil && len(gates) != want {
			t.Errorf("%s: got %v, %v", text, gates, err)
		}
	}
}

func TestAProgramThatHangsIsEnded(t *testing.T) {
	b := &beads{path: "sleep", dir: t.TempDir(), env: os.Environ(), timeout: time.Millisecond}
	if _, err := b.run(t.Context(), "3600"); err == nil || !strings.Contains(err.Error(), "timed out") {
		t.Errorf("got %v", err)
	}
}
