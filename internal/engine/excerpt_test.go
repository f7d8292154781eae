package engine

import (
	"slices"
	"strings"
	"testing"
)

func TestExcerptFindsTheFaultAmongNoise(t *testing.T) {
	noise := strings.Repeat("ok  \texample.com/fine\t0.1s\n", 200)
	for _, fault := range []string{
		"--- FAIL: TestSum (0.00s)", "sum.go:3:9: undefined: x", "E       assert 3 == 4", "AssertionError: expected 3",
		"error[E0425]: cannot find value", "src/a.ts(3,1): error TS2304: no such name", "thread 'main' panicked at src/lib.rs:4:5",
	} {
		got := excerpt([]byte(noise + "\x1b[31m" + fault + "\x1b[0m\r\n    the detail\n" + noise + "10%\r100% done\n"))
		if len(got) > excerptLines+2 || !slices.Contains(got, fault) || !slices.Contains(got, "    the detail") || got[len(got)-1] != "100% done" {
			t.Errorf("%s: got %q", fault, got)
		}
	}
}

func TestExcerptFallsBackToTheEnd(t *testing.T) {
	got := excerpt([]byte(strings.Repeat("line\n", 100) + "the end"))
	if len(got) != excerptLines+1 || got[0] != "..." || got[excerptLines] != "the end" {
		t.Errorf("got %q", got)
	}
}
