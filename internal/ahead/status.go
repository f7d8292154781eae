package ahead

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/preflight/preflight/internal/check"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/subject"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// activity is what the background is doing.
type activity string

const (
	idle     activity = "idle"
	starting activity = "starting"
	running  activity = "running"
)

type statusJSON struct {
	Schema int `json:"schema"`
	// Ahead is set if the hooks start runs.
	Ahead bool     `json:"ahead"`
	State activity `json:"state"`
	Run   *runJSON `json:"run"`
	// Stage is that of the hook which the results are for.
	Stage   preflight.Stage     `json:"stage"`
	Subject preflight.Subject   `json:"subject"`
	Results []render.JSONResult `json:"results"`
}

type runJSON struct {
	Stage   preflight.Stage `json:"stage"`
	PID     int             `json:"pid"`
	Started time.Time       `json:"started"`
	// Steps are the ids of what is running.
	Steps []string `json:"steps"`
}

// onlooker is an engine.Partner that lets no command run.
type onlooker struct {
	state state
	// keys are those of the commands that the background is at.
	keys []string
}

func (o onlooker) Meet(_ context.Context, due []engine.Due) (outcomes []engine.Outcome) {
	for _, command := range due {
		outcome, _ := o.state.withoutRunning(command)
		if slices.Contains(o.keys, command.Key) && outcome.Result.Status == preflight.NotRun {
			outcome.Result.Reason = "its run is in progress"
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes
}

func (onlooker) Starting(context.Context, []engine.Due) {}
func (onlooker) Ended([]engine.Outcome)                 {}

// nextHook is what the next hook will judge: the staged tree, or a push if nothing is staged.
func nextHook(ctx context.Context, resolver *subject.Resolver) ([]*subject.Target, error) {
	staged, err := resolver.Staged(ctx, preflight.Commit)
	if err != nil || !staged.IsUnchanged() {
		return []*subject.Target{staged}, err
	}
	push, err := nextPush(ctx, resolver)
	return []*subject.Target{cmp.Or(push, staged)}, err
}

// Status is preflight status. It runs no command. installed says whether the hooks start runs.
func Status(ctx context.Context, repo *git.Repo, installed bool) (render.View, error) {
	s := stateOf(repo)
	out := statusJSON{Schema: render.Schema, Ahead: installed, State: idle, Results: []render.JSONResult{}}
	// An older request has lost its process, or waits for a run that is found below.
	if isYoungerThan(s.request(), time.Minute) {
		out.State = starting
	}
	watch := onlooker{state: s}
	var titles []string
	if s.isRunning() {
		out.State = starting
		if journal := openJournal(s.journal()); journal != nil {
			journal.read()
			_ = journal.file.Close()
			steps := append([]string{}, slices.Sorted(maps.Keys(journal.steps))...)
			run := journal.header
			out.State, out.Run = running, &runJSON{run.Stage, run.PID, run.Started, steps}
			watch.keys, titles = journal.keys, slices.Sorted(maps.Values(journal.steps))
		}
	}
	report := check.Run(ctx, repo, check.Request{
		Options:      engine.Options{Partner: watch},
		Resolve:      nextHook,
		CriteriaOnly: true,
		Also:         []engine.Source{asFixed(func(string) {})},
	})
	if report.Error != nil {
		return render.View{}, report.Error
	}
	out.Stage, out.Subject = report.Stage, report.Subjects[0]
	for i := range report.Results {
		out.Results = append(out.Results, render.NewJSONResult(&report.Results[i]))
	}
	return render.View{
		Verdict: preflight.VerdictPass,
		JSON:    func(w io.Writer) error { return render.JSONLine(w, out) },
		Text: func(w io.Writer, style render.Style) error {
			page := &render.Page{Style: style}
			if !style.Quiet {
				page.Line(render.Safe(out.headline(titles)))
				writeResults(page, report)
			}
			return page.Flush(w)
		},
	}, nil
}

func (s statusJSON) headline(titles []string) string {
	switch {
	case s.Run != nil:
		const line = "Running ahead of the %s, started %s (process %d)"
		text := fmt.Sprintf(line, s.Run.Stage, words.Ago(time.Since(s.Run.Started)), s.Run.PID)
		if len(titles) > 0 {
			text += ": " + words.List(titles)
		}
		return text
	case s.State == starting:
		return "A run is about to start."
	case !s.Ahead:
		return "Nothing is running. With preflight install --ahead, staging starts the criteria."
	}
	return "Nothing is running."
}

func writeResults(page *render.Page, report *preflight.Report) {
	heading := page.Paint(render.Strong, "For the "+report.Stage.String()+": ")
	page.Line(heading, render.Safe(report.Subjects[0].Compared))
	for i := range report.Results {
		if result := &report.Results[i]; result.Status == preflight.NotRun {
			page.Row(render.Wary, "wait", render.Name(result), cmp.Or(result.Reason, "it has not run"))
		} else {
			page.Result(result, false)
		}
	}
}
