package shard

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/store"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/preflight"
)

const (
	// timesFile lies in the judged tree, the one thing that all shards are sure to have alike.
	timesFile = "preflight-times.json"
	maxTimes  = 1 << 20
	// longest keeps sums from overflowing. It is a week.
	longest = 7 * 24 * 3600 * 1000
	// recentRuns is how many passes of the store are looked at.
	recentRuns = 2000
)

// times holds how many milliseconds each criterion takes, by its id.
type times map[string]int64

type storedTimes struct {
	Schema int   `json:"schema"`
	MS     times `json:"duration_ms"`
}

// mean stands in for the time of a criterion that has none.
func (t times) mean() int64 {
	var sum int64
	for _, ms := range t {
		sum += ms
	}
	return max(1, sum/int64(max(1, len(t))))
}

var errNoTimes = errors.New("no times")

func timesIn(repo *git.Repo, tree string) (times, error) {
	entry, err := repo.Lookup(tree, timesFile)
	if err != nil {
		return nil, err
	}
	if !entry.IsFile() {
		return nil, errNoTimes
	}
	file, err := repo.Read(entry.ID, maxTimes)
	if err != nil {
		return nil, err
	}
	var stored storedTimes
	err = json.Unmarshal(textfile.Decode(file.Data), &stored)
	if file.Size > maxTimes {
		err = errors.New("it is larger than the limit of 1 MiB")
	} else if err == nil && stored.Schema != render.Schema {
		err = fmt.Errorf("its schema is %d, not %d", stored.Schema, render.Schema)
	}
	if err != nil {
		const hint = "write it again with preflight times, or remove it"
		return nil, &preflight.Error{Message: timesFile + " cannot be read: " + err.Error(), Hint: hint}
	}
	for name, ms := range stored.MS {
		stored.MS[name] = min(max(ms, 1), longest)
	}
	return stored.MS, nil
}

// Times shows how long each criterion's pass took: in some reports, or with none in this clone's latest runs.
func Times(repo *git.Repo, reports []string) (render.View, error) {
	found := times{}
	for _, path := range reports {
		report, err := readReport(path)
		if err != nil {
			const hint = "name files that check --json has written"
			return render.View{}, &preflight.Error{Message: err.Error(), Hint: hint}
		}
		for _, result := range report.Results {
			if result.Kind == preflight.KindCriterion && result.Status == preflight.Pass {
				found[result.ID] = result.DurationMS
			}
		}
	}
	if len(reports) == 0 {
		passes, _ := store.For(repo).List(recentRuns, func(e *preflight.Evidence) bool {
			return e.Kind == preflight.KindCriterion && e.Status == preflight.Pass
		})
		for _, e := range passes {
			if _, hasLater := found[e.Check]; !hasLater {
				found[e.Check] = e.Ended.Sub(e.Started).Milliseconds()
			}
		}
	}
	if len(found) == 0 {
		const hint = "run preflight check first"
		return render.View{}, &preflight.Error{Message: "no criterion's pass is on record", Hint: hint}
	}
	stored := storedTimes{render.Schema, found}
	text, err := json.MarshalIndent(stored, "", "  ")
	return render.View{
		Verdict: preflight.VerdictPass,
		Text:    render.Lines(string(text)),
		JSON:    func(w io.Writer) error { return render.JSONLine(w, stored) },
	}, err
}
