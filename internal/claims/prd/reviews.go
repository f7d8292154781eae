package prd

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/claims/review"
	"github.com/preflight/preflight/internal/engine"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// runReviews asks the reviewers that apply. It fails the results of each item that one finds violated.
func runReviews(
	ctx context.Context, scope *engine.Scope, items []Item, byItem [][]preflight.Result,
) ([]preflight.Result, error) {
	failing := slices.ContainsFunc(slices.Concat(byItem...), func(r preflight.Result) bool {
		return r.Blocks() && r.Status != preflight.Unmapped
	})
	general := []review.Role{review.CodeReviewer}
	for _, name := range review.Names(scope.Target.Config.Config) {
		if role := review.Role(name); !slices.Contains(review.Roles(), role) {
			general = append(general, role)
		}
	}
	var assignments []review.Assignment
	var results []preflight.Result
	for _, role := range general {
		if failing {
			results = append(results, preflight.Result{
				ID: string(role), Kind: preflight.KindReview, Title: string(role),
				Status: preflight.NotApplicable, Reason: "it waits for the checks to be green",
			})
			continue
		}
		assignment := assign(role, items, byItem)
		assignment.Why = "always, once the checks are green"
		assignments = append(assignments, assignment)
	}
	for _, role := range []review.Role{review.SecurityAuditor, review.CodeAnalyzer} {
		if assignment := assign(role, items, byItem); assignment.Why != "" {
			assignments = append(assignments, assignment)
		}
	}
	opinions, err := review.Ask(ctx, scope, assignments, preflight.Critical)
	for _, opinion := range opinions {
		results = append(results, opinion.Result)
		for _, ruling := range opinion.Rulings {
			at := slices.IndexFunc(items, func(item Item) bool { return strings.EqualFold(item.Key, ruling.ID) })
			if ruling.Violated && at >= 0 {
				overrule(summaryOf(byItem[at]), &items[at], ruling, &opinion.Result)
			}
		}
	}
	return results, err
}

// summaryOf picks the result that stands for an item: the first that blocks, or else the first.
func summaryOf(results []preflight.Result) *preflight.Result {
	return &results[max(0, slices.IndexFunc(results, func(r preflight.Result) bool { return r.Blocks() }))]
}

// concerns says why an item calls for a specialist, or "" if it does not.
func concerns(role review.Role, item *Item) string {
	switch role {
	case review.SecurityAuditor:
		return item.Kind("security", SecurityWord)
	case review.CodeAnalyzer:
		return item.Kind("structural", StructuralWord)
	}
	return ""
}

// assign tells a reviewer of all the criteria, and puts those in focus that concern it.
func assign(role review.Role, items []Item, byItem [][]preflight.Result) review.Assignment {
	assignment := review.Assignment{Role: role}
	for i := range items {
		item := &items[i]
		why := concerns(role, item)
		if why != "" && assignment.Why == "" {
			assignment.Why = "because " + words.Clip(item.Key, 40) + " " + why
		}
		commands := []string{}
		for _, entry := range item.Entries {
			if entry.Run != "" {
				commands = append(commands, entry.Run)
			}
		}
		assignment.Criteria = append(assignment.Criteria, review.Criterion{
			ID: item.Key, Text: item.Text, Result: summaryOf(byItem[i]).Status, Commands: commands, Focus: why != "",
		})
	}
	return assignment
}

// overrule fails a criterion that a reviewer finds violated, whatever its command said.
func overrule(result *preflight.Result, item *Item, ruling review.Ruling, reviewer *preflight.Result) {
	if result.Status != preflight.Fail {
		*result = preflight.Result{
			ID: result.ID, Kind: result.Kind, Title: result.Title, Label: result.Label,
			Status: preflight.Fail, Reason: reviewer.ID + " finds it violated",
			Command: reviewer.Command, ExitCode: reviewer.ExitCode, Duration: reviewer.Duration, RanAt: reviewer.RanAt,
			EvidenceID: reviewer.EvidenceID, Log: reviewer.Log, Rerun: reviewer.Rerun,
		}
	}
	message := fmt.Sprintf("VIOLATED, says %s: %s", reviewer.ID, item.Label())
	result.Findings = append(result.Findings, preflight.Finding{File: ruling.File, Line: ruling.Line, Message: message})
}
