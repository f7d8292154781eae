package hooks

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/preflight"
)

type noPartner struct{ engine.Partner }

func (noPartner) Starting(context.Context, []engine.Due) {}

func TestALongPushSaysWhatToDoIfGitEndsInSilence(t *testing.T) {
	for _, c := range []struct {
		stage    preflight.Stage
		took     time.Duration
		reusable bool
		ending   string
	}{
		{preflight.Push, 4 * time.Minute, true, "push again, which reuses these passes"},
		{preflight.Push, 4 * time.Minute, false, "push again"},
		{preflight.Push, 29 * time.Second, true, ""},
		{preflight.Commit, 4 * time.Minute, true, ""},
	} {
		watch, report := &repeatWatch{Partner: noPartner{}}, &preflight.Report{Stage: c.stage}
		watch.Starting(t.Context(), []engine.Due{{Reusable: c.reusable}})
		watch.Starting(t.Context(), []engine.Due{{Reusable: true}})
		watch.noticeLongPush(report, c.took)
		said := ""
		for _, notice := range report.Notices {
			said += notice.Message
		}
		if !strings.HasSuffix(said, c.ending) || (said == "") != (c.ending == "") {
			t.Errorf("%+v: it says %q", c, said)
		}
	}
}
