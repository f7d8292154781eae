package proc_test

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"

	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/testutil"
)

func TestCaptureKeepsBothEnds(t *testing.T) {
	testutil.Check(t, 300, func(t *rapid.T) {
		capture := proc.Capture{Half: rapid.IntRange(1, 8).Draw(t, "half")}
		var all []byte
		for _, chunk := range rapid.SliceOf(rapid.SliceOf(rapid.Byte())).Draw(t, "chunks") {
			_, _ = capture.Write(chunk)
			all = append(all, chunk...)
		}
		head, dropped, tail := capture.Parts()
		kept := min(len(all), 2*capture.Half)
		if !bytes.HasPrefix(all, head) || !bytes.HasSuffix(all, tail) || len(head)+len(tail) != kept || int(dropped) != len(all)-kept {
			t.Fatalf("%v, %d and %v of %v", head, dropped, tail, all)
		}
	})
}
