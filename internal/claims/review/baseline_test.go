package review

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/preflight/preflight/internal/testutil"
)

// A line is followed only to the same text, and one that has no double is never lost.
func TestKeptLines(t *testing.T) {
	testutil.Check(t, 300, func(t *rapid.T) {
		var before, after []string
		want := map[int]int{}
		for i, step := range rapid.SliceOfN(rapid.SampledFrom([]rune("kkkkkkk+-dd")), 0, 60).Draw(t, "steps") {
			line := fmt.Sprintf("@@ -%d\n", i)
			if step == 'd' {
				line = "+++ b\n"
			}
			if step != '+' {
				before = append(before, line)
			}
			if step != '-' {
				after = append(after, line)
			}
			if step == 'k' {
				want[len(before)] = len(after)
			}
		}
		kept := keptLines([]byte(strings.Join(before, "")), []byte(strings.Join(after, "")))
		for from, to := range kept {
			if before[from-1] != after[to-1] {
				t.Fatalf("line %d went to %d", from, to)
			}
		}
		for from, to := range want {
			if kept[from] != to {
				t.Fatalf("line %d went to %d, want %d", from, kept[from], to)
			}
		}
	})
}
