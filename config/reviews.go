package config

import (
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/claimid"
)

// readReviews comes after the set-ups and the criteria are read.
func (c *Config) readReviews(entries []value) {
	for _, entry := range entries {
		review := Review{Name: strings.ToLower(entry.name()), Setups: c.defaultSetups(entry.doc)}
		review.Timeout = defaultTimeout
		sameID := func(criterion Criterion) bool { return strings.EqualFold(criterion.ID, review.Name) }
		switch {
		case !entry.isTable():
			entry.fail("must be a table",
				"give the reviewer a name, as in [reviews.code-reviewer], and put run under it")
		case !claimid.Valid(review.Name):
			entry.fail("is not a valid name", "use letters, digits, - and _")
		case c.Review(review.Name) != nil, slices.ContainsFunc(c.Criteria, sameID):
			entry.fail("has the id of another reviewer or of a criterion", "rename one of the two")
		}
		known := review.fields()
		known["waive"] = func(v value) { review.Waive = v.nonEmpty("say why no such review is needed") }
		known["fail_on"] = func(v value) { v.choice(v.string(), &review.FailOn, "critical", "high", "medium", "low") }
		known["baseline"] = func(v value) { review.Baseline = v.bool() }
		known["setup"] = func(v value) { review.Setups = v.subsetOf(c.setupNames()) }
		entry.read(known)
		if (review.Run == "") == (review.Waive == "") {
			entry.fail("must have either run or waive",
				`write run = "..." for a reviewer, or waive = "why" to do without`)
		}
		c.Reviews = append(c.Reviews, review)
	}
}

// Review returns the reviewer with this name, or nil.
func (c *Config) Review(name string) *Review {
	return find(c.Reviews, func(review Review) bool { return review.Name == name })
}

func (c *Config) readGate(table value) {
	table.read(fields{
		"expiry": func(v value) { c.Gate.Expiry = v.duration() },
		"label":  func(v value) { c.Gate.Label = v.nonEmpty("name the label of the gate in beads") },
		"prds":   func(v value) { c.GatePRDs = v.globs() },
		"prove":  func(v value) { c.Gate.Prove = v.bool() },
		"sync":   func(v value) { c.Gate.Sync = v.bool() },
	})
}
