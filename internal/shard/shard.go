// Package shard splits a check over several machines, and joins their reports into one verdict.
package shard

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/preflight/preflight/internal/check"
	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/fsutil"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/preflight"
)

const (
	// id is that of the results and notices about shards.
	id        = "shard"
	maxShards = 256
)

// Part is one of some shards, counted from 1. It is the value of --shard.
type Part struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

func (p *Part) String() string {
	if p.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", p.Index, p.Count)
}

// Type names the kind of flag.
func (p *Part) Type() string { return "string" }

// Set reads "K/N".
func (p *Part) Set(text string) error {
	index, count, _ := strings.Cut(strings.TrimSpace(text), "/")
	p.Index, _ = strconv.Atoi(index)
	p.Count, _ = strconv.Atoi(count)
	if !p.isValid() {
		return fmt.Errorf("write K/N, with K from 1 to N and N at most %d", maxShards)
	}
	return nil
}

func (p *Part) isValid() bool { return 1 <= p.Index && p.Index <= p.Count && p.Count <= maxShards }

// record is what a shard adds to its report in JSON.
type record struct {
	Part
	// Rules is a digest of the configuration and of the flags that choose what is judged.
	Rules string `json:"rules"`
	// Plan lists the criteria of all shards.
	Plan []assignment `json:"plan"`
	// Excerpts holds the telling lines of a failure's output, by the index of its result.
	Excerpts map[int][]string `json:"excerpts,omitempty"`
	// Waived holds what a result lets through, by the same index.
	Waived map[int][]preflight.Finding `json:"waived,omitempty"`
}

// assignment says which shard judges a criterion on a tree.
type assignment struct {
	Tree  string `json:"tree"`
	ID    string `json:"id"`
	Shard int    `json:"shard"`
}

// shardReport is a shard's report in JSON.
type shardReport struct {
	render.JSONReport
	Shard *record `json:"shard"`
}

// Run judges one shard's part of a request. The first shard also takes all that is no criterion.
func Run(ctx context.Context, repo *git.Repo, request check.Request, part Part) render.View {
	own := &record{Part: part, Plan: []assignment{}, Excerpts: map[int][]string{}}
	own.Waived = map[int][]preflight.Finding{}
	request.Narrow, request.NothingElse = own.narrow, part.Index > 1
	request.Also = append(request.Also, engine.Source{Claims: own.announce})
	report := check.Run(ctx, repo, request)
	for i := range report.Results {
		if lines := report.Results[i].Excerpt; len(lines) > 0 {
			own.Excerpts[i] = lines
		}
		if waived := report.Results[i].Waived; len(waived) > 0 {
			own.Waived[i] = waived
		}
	}
	view := render.ViewOf(report)
	view.JSON = func(w io.Writer) error { return render.JSONLine(w, shardReport{render.NewJSONReport(report), own}) }
	return view
}

// announce says in every format that this is no verdict on the whole. It also gives a shard without criteria a result.
func (r *record) announce(_ context.Context, scope *engine.Scope) ([]*engine.Claim, error) {
	rules := scope.Target.Config
	// Some of these may be the base's, which the blob does not tell.
	criteria, err := json.Marshal(rules.Criteria)
	choices := fmt.Sprint(rules.Included, scope.Selection, scope.Options.AllFiles)
	r.Rules = fsutil.NewDigest(r.Rules, preflight.Version, rules.Blob, string(criteria), choices).String()
	claim := &engine.Claim{ID: id, Title: "Shard " + r.String()}
	claim.Decide(preflight.NotApplicable, "this is shard "+r.String()+"; preflight join gives the verdict on all")
	return []*engine.Claim{claim}, err
}

// narrow has the source of criteria run and report only those of this shard.
func (r *record) narrow(criteria engine.Source) engine.Source {
	gather := criteria.Gather
	criteria.Gather = func(
		ctx context.Context, scope *engine.Scope, claims []*engine.Claim,
	) ([]preflight.Result, error) {
		times, err := timesIn(scope.Repo, scope.Target.Tree)
		if errors.Is(err, errNoTimes) {
			const note = "the criteria are split by number; to balance them, commit what preflight times prints as %s"
			scope.Notice(id, note, timesFile)
		} else if err != nil {
			return nil, err
		}
		shardOf := split(claims, times, r.Count)
		for _, claim := range claims {
			r.Plan = append(r.Plan, assignment{scope.Target.Tree, claim.ID, shardOf[claim]})
			if shardOf[claim] != r.Index {
				claim.Decide(preflight.NotApplicable, "another shard judges it")
			}
		}
		results, err := gather(ctx, scope, claims)
		var own []preflight.Result
		for i := range results {
			if shardOf[claims[i]] == r.Index {
				own = append(own, results[i])
			}
		}
		return own, err
	}
	return criteria
}

// split gives each claim a shard: the longest group first, to the shard with the least work so far.
// It goes by nothing but its arguments, so that every machine comes to the same split.
func split(claims []*engine.Claim, times times, count int) map[*engine.Claim]int {
	groups := groupsOf(claims)
	running := map[*engine.Claim]bool{}
	for _, claim := range engine.InOrder(slices.DeleteFunc(slices.Clone(claims), isDecided)) {
		running[claim] = true
	}
	usual := times.mean()
	weight := func(group []*engine.Claim) (sum int64) {
		for _, claim := range group {
			if running[claim] {
				sum += cmp.Or(times[claim.ID], usual)
			}
		}
		return sum
	}
	slices.SortStableFunc(groups, func(a, b []*engine.Claim) int { return cmp.Compare(weight(b), weight(a)) })
	loads := make([]int64, count)
	shardOf := map[*engine.Claim]int{}
	for _, group := range groups {
		least := slices.Index(loads, slices.Min(loads))
		loads[least] += weight(group)
		for _, claim := range group {
			shardOf[claim] = least + 1
		}
	}
	return shardOf
}

func isDecided(claim *engine.Claim) bool { return !claim.Open() }

// groupsOf keeps together the commands of one criterion, and a criterion and all that it needs.
func groupsOf(claims []*engine.Claim) (groups [][]*engine.Claim) {
	joinedTo := map[string]string{}
	leader := func(claim *engine.Claim) string {
		name := claimid.Whole(claim.ID)
		for joinedTo[name] != "" {
			name = joinedTo[name]
		}
		return name
	}
	for _, claim := range claims {
		for _, need := range claim.Needs {
			if ours, theirs := leader(claim), leader(need); ours != theirs {
				joinedTo[ours] = theirs
			}
		}
	}
	index := map[string]int{}
	for _, claim := range claims {
		name := leader(claim)
		if _, known := index[name]; !known {
			index[name] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[name]] = append(groups[index[name]], claim)
	}
	return groups
}
