package check

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/preflight/preflight/internal/claims/prd"
	"github.com/preflight/preflight/internal/claims/prove"
	"github.com/preflight/preflight/internal/claims/review"
	"github.com/preflight/preflight/internal/claims/rules"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/preflight"
)

// replayable lists the sources of all evidence. A map's criteria come before the configuration's.
func replayable() []engine.Source {
	others := []engine.Source{rules.Source(), prove.Source(), prd.Source(), review.Source()}
	return append(others, (&Request{}).sources()...)
}

// Replay runs recorded evidence again. It passes if the run ends as it did then.
func Replay(
	ctx context.Context, repo *git.Repo, options engine.Options, recorded *preflight.Evidence,
) (render.View, error) {
	replayed, err := engine.Replay(ctx, repo, options, recorded, replayable()...)
	return render.View{
		Verdict: render.PassIf(replayed.Reproduced),
		Text:    func(w io.Writer, style render.Style) error { return writeReplay(w, replayed, style) },
		JSON:    func(w io.Writer) error { return writeReplayJSON(w, replayed) },
	}, err
}

// Shell opens the user's shell in the recorded tree.
func Shell(
	ctx context.Context, repo *git.Repo, options engine.Options, recorded *preflight.Evidence, terminal engine.Terminal,
) error {
	if recorded.Kind == preflight.KindCheck { // it has no command to set the tree up for
		return engine.Shell(ctx, repo, options, recorded, terminal)
	}
	return engine.Shell(ctx, repo, options, recorded, terminal, replayable()...)
}

// AnnounceReplay says what a replay will run, before it does.
func AnnounceReplay(w io.Writer, e *preflight.Evidence, style render.Style) error {
	p := &render.Page{Style: style}
	where := "commit " + git.Short(e.Commit)
	if e.Commit == "" {
		where = "the uncommitted tree " + git.Short(e.Tree)
	}
	p.Line(p.Paint(render.Strong, "preflight: "), render.Safe("replaying "+e.Check+" on "+where))
	p.Labelled("then", render.Safe(ending(e.Status, e.Reason)))
	if e.Dir != "" {
		p.Labelled("dir", render.Safe(e.Dir))
	}
	if e.Kind != preflight.KindCheck {
		for _, command := range e.After {
			p.Command(command)
		}
		p.Command(e.Command)
	}
	return p.Flush(w)
}

func ending(status preflight.Status, reason string) string {
	return strings.TrimSuffix(status.String()+", "+reason, ", ")
}

func writeReplay(w io.Writer, replayed *engine.Replayed, style render.Style) error {
	p := &render.Page{Style: style}
	result := &replayed.Result
	p.Result(result, false)
	if result.Status == preflight.Pass && !p.Verbose {
		p.Labelled("log", p.Path(result.Log))
	}
	for _, difference := range replayed.Differences {
		p.Row(render.Wary, "note", "differs: "+difference, "")
	}
	then := ending(replayed.Recorded.Status, replayed.Recorded.Reason)
	if replayed.Reproduced {
		p.Line(p.Paint(render.Good, "REPRODUCED"), ": ", render.Safe(then))
		return p.Flush(w)
	}
	if len(replayed.Differences) == 0 && result.EvidenceID != "" {
		p.Row(render.Wary, "note", "the platform and the programs are the same", "")
	}
	now := ending(result.Status, result.Reason)
	p.Line(p.Paint(render.Bad, "NOT REPRODUCED"), render.Safe(fmt.Sprintf(": then %s; now %s", then, now)))
	return p.Flush(w)
}

func writeReplayJSON(w io.Writer, replayed *engine.Replayed) error {
	differences := append([]string{}, replayed.Differences...)
	return render.JSONLine(w, struct {
		Schema      int                 `json:"schema"`
		Reproduced  bool                `json:"reproduced"`
		Recorded    *preflight.Evidence `json:"recorded"`
		Result      render.JSONResult   `json:"result"`
		Differences []string            `json:"differences"`
	}{render.Schema, replayed.Reproduced, replayed.Recorded, render.NewJSONResult(&replayed.Result), differences})
}
