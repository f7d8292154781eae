package statement

import "testing"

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
		"- REQ-1 (2026-01-02): " + limit:                     true,
		"- REQ-1 (confirmed): " + limit:                      true,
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
		{"- Video uploads are limited to 100 MB.\n- Uploads are limited to 10 MB.", "## Overview\n\nUploads are limited to 10 MB.", true},
		{table("Analytics database | ClickHouse", "Database | Postgres"), "## Analytics\n\nThe database is Postgres.", false},
		{table("Analytics database | ClickHouse", "Database | Postgres"), "The database is Postgres.", true},
		{table("Retention | Invoices are kept for 7 years", "Retention | Logs are kept for 90 days"), "Invoices are kept for 7 years.", true},
		{table("Retention | Invoices are kept for 7 years", "Retention | Invoices stay for 2 years", "Retention | Logs are kept for 90 days"), "Invoices are kept for 7 years.", false},
		{table("Retention | Invoices are kept for 7 years", "Retention | 1 year", "Retention | Logs are kept for 90 days"), "Invoices are kept for 7 years.", false},
		{table("Backup | Files are kept for 30 days"), "## Cache\n\nFiles are kept for 30 days.", false},
		{table("Backup | Files are kept for 30 days"), "Files are kept for 30 days.", true},
		{"- No, guests can export reports.", "No guests can export reports.", false},
		{"- Sessions expire after 30 minutes.\n- Sessions last 8 hours.", "Sessions expire after 30 minutes.", false},
		{"- Sessions expire after 30 minutes.\n- Sessions never expire.", "Sessions expire after 30 minutes.", false},
	} {
		if s := rated(t, c.log, c.text); (s.Confidence == High) != c.high {
			t.Errorf("%s\n%s\nis %v: %s", c.log, c.text, s.Confidence, s.Reason)
		}
	}
}
