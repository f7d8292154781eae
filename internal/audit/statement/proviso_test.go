package statement

import (
	"slices"
	"strings"
	"testing"

	"github.com/preflight/preflight/internal/audit/spec"
)

func TestWhatStandsBesideAnAnswer(t *testing.T) {
	const limit = "Uploads are limited to 10 MB."
	const first = "- REQ-1: " + limit
	row := func(header, cell string) string {
		return "| ID | Decision | " + header + " |\n|-|-|-|\n| REQ-1 | " + limit + " | " + cell + " |"
	}
	for log, stands := range map[string]bool{
		first + "\n- REQ-2: Forget REQ-1, use a CDN.": false,
		first + "\n- REQ-2: Make that 20 MB.":         false,
		first + "\n- REQ-2: Scratch that, no limit.":  false,
		first + "\n- REQ-2: Allow uploads of 25 MB.":  false,
		first + "\n- REQ-2: Uploads are unlimited.":   false,
		first + "\n  - Owner said no.":                false,
		first + "\n  - For guests":                    false,
		first + " No.":                                false,
		first + " Awaiting sign-off.":                 false,
		"- REQ-1 (draft): " + limit:                   false,
		"- REQ-1 (guests): " + limit:                  false,
		"## REQ-1 (rejected)\n\n" + limit:             false,
		"> These are drafts.\n\n" + first:             false,
		row("Status", "confirmed for staging only"):   false,
		row("Status", "approved if legal agrees"):     false,
		row("Source", "a default, not asked"):         false,
		row("Notes", "25 MB since March"):             false,

		first + "\n- REQ-2: Files are scanned (see REQ-1).":  true,
		first + "\n- REQ-2: Uploads are stored for 30 days.": true,
		first + "\n- REQ-2: Thumbnails are limited to 1 MB.": true,
		first + "\n  - They expire after 30 days.":           true,
		first + "\n\nAt the review, REQ-1 was confirmed.":    true,
		"- REQ-1 (2026-01-02): " + limit:                     true,
		"- REQ-1 (confirmed): " + limit:                      true,
		"- REQ-1 (uploads): " + limit:                        true,
		row("Rationale", "25 MB costs too much"):             true,
	} {
		if s := rated(t, log, limit); (s.Confidence == High) != stands {
			t.Errorf("%s\ngives %v: %s", log, s.Confidence, s.Reason)
		}
	}
}

func TestTheClosestAnswerCounts(t *testing.T) {
	for _, c := range []struct {
		log, text string
		high      bool
	}{
		{"- Video uploads are limited to 100 MB.\n- Uploads are limited to 10 MB.", "## Video\n\nUploads are limited to 10 MB.", false},
		{"- Video uploads are limited to 100 MB.\n- Uploads are limited to 10 MB.", "## Photos\n\nUploads are limited to 10 MB.", true},
		{table("Analytics database | ClickHouse", "Database | Postgres"), "## Analytics\n\nThe database is Postgres.", false},
		{table("Analytics database | ClickHouse", "Database | Postgres"), "The database is Postgres.", true},
		{table("Retention | Invoices are kept for 7 years", "Retention | Logs are kept for 90 days"), "Invoices are kept for 7 years.", true},
		{table("Retention | Invoices are kept for 7 years", "Retention | Invoices stay for 2 years", "Retention | Logs are kept for 90 days"), "Invoices are kept for 7 years.", false},
		{table("Retention | Invoices are kept for 7 years", "Retention | 1 year", "Retention | Logs are kept for 90 days"), "Invoices are kept for 7 years.", false},
		{"- Sessions expire after 30 minutes.\n- Sessions last 8 hours.", "Sessions expire after 30 minutes.", false},
		{"- Sessions expire after 30 minutes.\n- Sessions never expire.", "Sessions expire after 30 minutes.", false},
		{"## REQ-2: Mail provider\n\n**Question:** How are invoices sent?\n\n**Answer:** Through Postmark.", "Invoices are sent through Postmark.", true},
	} {
		if s := rated(t, c.log, c.text); (s.Confidence == High) != c.high {
			t.Errorf("%s\n%s\nis %v: %s", c.log, c.text, s.Confidence, s.Reason)
		}
	}
}

func TestMergeAcrossDocuments(t *testing.T) {
	const variable = "\n\n| Name | Default |\n|-|-|\n| `MAX_ROWS` | 500 |"
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"## F1: Export\n\nThe timeout is 30 s.", "## F1: CSV download\n\nThe timeout is 30 s.", true},
		{"## F1: Export\n\nThe timeout is 30 s.", "## F2: Export\n\nThe timeout is 30 s.", false},
		{"## F1: Export\n\nThe timeout is 30 s.", "## F1: Export on mobile\n\nThe timeout is 30 s.", false},
		{"## Reports" + variable, "## Tuning" + variable, true},
		{"## Reports" + variable, "## Staging" + variable, false},
	} {
		if merged := Merge(slices.Concat(extracted(t, c.a), extracted(t, c.b))); (len(merged) == 1) != c.same {
			t.Errorf("%q and %q give %q", c.a, c.b, texts(merged))
		}
		if merged := Merge(extracted(t, c.a+"\n\n"+c.b)); len(merged) != 2 {
			t.Errorf("%q and %q in one document give %q", c.a, c.b, texts(merged))
		}
	}
}

func TestTheQueueStartsWithDifferentMatters(t *testing.T) {
	all := extracted(t, "- Exports need a login.\n- Imports need a login.\n- Refunds need a reason.\n- Purges need no reason (unchanged).")
	Rate(&spec.Set{}, all)
	slices.SortStableFunc(all, func(a, b *Statement) int { return b.Risk - a.Risk })
	var got []string
	for _, s := range all {
		got = append(got, strings.Fields(s.Text)[0])
	}
	if want := []string{"Exports", "Refunds", "Imports", "Purges"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
