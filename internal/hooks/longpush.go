package hooks

import (
	"context"
	"slices"
	"time"

	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// longPush is how long a push hook may take before a remote is likely to close the connection, which
// git opens before the hook. git then dies of SIGPIPE, and prints nothing after our PASS.
const longPush = 30 * time.Second

// repeatWatch is a partner that notes whether the next push would have to run a command again.
type repeatWatch struct {
	engine.Partner

	wouldRepeat bool
}

func (w *repeatWatch) Starting(ctx context.Context, due []engine.Due) {
	if slices.ContainsFunc(due, func(command engine.Due) bool { return !command.Reusable }) {
		w.wouldRepeat = true
	}
	w.Partner.Starting(ctx, due)
}

// noticeLongPush says what to do should git end in silence after a push hook that has passed.
func (w *repeatWatch) noticeLongPush(report *preflight.Report, took time.Duration) {
	if report.Stage != preflight.Push || took < longPush {
		return
	}
	message := "this took " + words.Duration(took) +
		"; if git now ends without a word, the remote has closed the connection: push again"
	if !w.wouldRepeat {
		message += ", which reuses these passes"
	}
	addNotice(report, "push", message)
}
