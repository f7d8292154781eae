package statement

import (
	"slices"
	"strings"
	"testing"

	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/markdown"
)

func texts(all []*Statement) []string {
	var found []string
	for _, s := range all {
		found = append(found, s.Text())
	}
	return found
}

func extracted(t testing.TB, text string) []*Statement {
	t.Helper()
	return Extract(document(t, "spec.md", spec.Design, "# Spec\n\n"+text+"\n"), nil)
}

func TestPlainClaimsAndTheirKinds(t *testing.T) {
	for text, kind := range map[string]Kind{
		"The API stores sessions in Redis.":                                 Architecture,
		"P95 latency is under 200 ms.":                                      Performance,
		"Exports are out of scope.":                                         Scope,
		"Users can share a report.":                                         Feature,
		"- Users can share a report":                                        Feature,
		"- [ ] Search ranks the results by date":                            Feature,
		"The scheduler debounces bursts.":                                   Feature,
		"- WHEN a user drops a file THEN the app SHALL show its name":       Feature,
		"The parser depends on libxml2.":                                    Dependency,
		"## Dependencies\n\n- libxml2":                                      Dependency,
		"Validation runs before conversion.":                                Order,
		"Steps:\n\n1. The job reads the file":                               Order,
		"`MAX_ROWS` defaults to 500.":                                       ConfigMapping,
		"| Variable | Default |\n|---|---|\n| `PORT` | 8080 |":              ConfigMapping,
		"Assumed: one region.":                                              Assumption,
		"## Assumptions\n\n- One region":                                    Assumption,
		"## Non-goals\n\n- Billing":                                         Scope,
		"**Out of scope:** billing":                                         Scope,
		"| Feature | Status |\n|---|---|\n| Billing | Out of scope |":       Scope,
		"- **Database**: Postgres":                                          Architecture,
		"- Store sessions in Redis":                                         Architecture,
		"Uploads are documented in the audit log.":                          Feature,
		"The CI job deploys the API after the tests pass.":                  Order,
		"## TC-001: Upload\n\n- **Pass criteria**: answers within 2 s":      Performance,
		"## UJ-001: Upload\n\n1. Open the page\n2. The page shows a notice": Order,
		"セッションはRedisに保存される。":                                                Feature,
	} {
		if all := extracted(t, text); len(all) != 1 || all[0].Kind != kind {
			t.Errorf("%q gives %q, want one of kind %s", text, texts(all), kind)
			for _, s := range all {
				t.Log(s.Kind)
			}
		}
	}
}

func TestWhatIsNoStatement(t *testing.T) {
	for _, text := range []string{
		"## The API stores sessions in Redis",
		"```\nThe API stores sessions in Redis.\n```",
		"<!-- The API stores sessions in Redis. -->",
		"This document describes the product.",
		"See [the guide](guide.md) for details.",
		"- [The API stores sessions in Redis](redis.md)",
		"I think the design is elegant.",
		"We hope users will love it.",
		"Should the API store sessions in Redis?",
		"TBD", "- **Limits**: TBD", "- [Describe the feature here]",
		"**Version**: 1.2\n**Last updated**: 2026-01-02\n**Status**: Draft",
		"- **Source**: REQ-001, REQ-002",
		"- REQ-001, REQ-002",
		"## Changelog\n\n- Uploads are limited to 10 MB.",
		"## References\n\n- Redis stores data in memory.",
		"## Open questions\n\n- Uploads are limited to 10 MB.",
		"- ~~The API stores sessions in Redis.~~",
		"## F1: Export (superseded)\n\nUsers can export reports.",
		"## F1: Export\n\n- Users can export reports.\n- **Status**: Deprecated",
		"| ID | Feature | Status |\n|---|---|---|\n| F1 | Users can export reports | Superseded by F2 |",
		"| Journey | Test |\n|---|---|\n| UJ-001 | TC-001 |",
		"## UJ-001: Upload\n\n- **Actor**: Guest\n\n1. Open the page.\n2. Click Send.",
		`⚠️ Denied in audit (S1.3): The API is public. It has no login. — User: "No. It needs a "key". Always."`,
		"⚠️ Denied in\naudit (S1.3): The API is public. — User:\n\"No.\"",
		"| A | B |\n|---|---|\n| The API is public | ⚠️ Denied in audit (S1.3): 5 s — User: \"no\" |",
	} {
		if all := extracted(t, text); len(all) > 0 {
			t.Errorf("%q gives %q", text, texts(all))
		}
	}
}

func TestQuotesAndTexts(t *testing.T) {
	for _, c := range []struct {
		markdown string
		// want holds the quote and then the text of each statement.
		want []string
	}{
		{"The API is public. Files are\nkept in S3, e.g. Logs.", []string{
			"The API is public.", "The API is public.", "Files are\nkept in S3, e.g. Logs.", "Files are kept in S3, e.g. Logs."}},
		{"**The API is public. Files are kept.** Jobs run in `a. B` daily.", []string{
			"**The API is public. Files are kept.**", "The API is public. Files are kept.", "Jobs run in `a. B` daily.", "Jobs run in a. B daily."}},
		{"Jobs run [here. And there](x). Files are <b>kept. Always</b> safe.", []string{
			"Jobs run [here. And there](x).", "Jobs run here. And there.", "Files are <b>kept. Always</b> safe.", "Files are kept. Always safe."}},
		{"The job reads files. It never writes.", []string{"The job reads files. It never writes.", "The job reads files. It never writes."}},
		{"> The API is\n> public.", []string{"The API is\n> public.", "The API is public."}},
		{"- [x] The API is public", []string{"The API is public", "The API is public"}},
		{"The limit is ~~5~~ 10 MB.", []string{"The limit is ~~5~~ 10 MB.", "The limit is 10 MB."}},
		{"The API never:\n- logs tokens", []string{"logs tokens", "The API never — logs tokens"}},
		{"## Out of scope\n\n- Billing", []string{"Billing", "Out of scope: Billing"}},
		{"## Free tier\n\n### Uploads\n\nThe limit is 5 MB.", []string{"The limit is 5 MB.", "Free tier › Uploads — The limit is 5 MB."}},
		{"| Name | Default | Maximum | Source |\n|---|---|---|---|\n| `ROWS` | 5 | **9** | REQ-001 |", []string{"5 | **9**", "ROWS — Default: 5; Maximum: 9"}},
		{`Jobs run daily. ⚠️ Denied in audit (S1.1): It is free. — User: "no, "paid"" The button says "Pay".`, []string{
			"Jobs run daily.", "Jobs run daily.", `The button says "Pay".`, `The button says "Pay".`}},
	} {
		var got []string
		for _, s := range extracted(t, c.markdown) {
			got = append(got, s.Quote(), s.Text())
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%q\n got %q\nwant %q", c.markdown, got, c.want)
		}
	}
}

const sample = `# Plan

The API stores **user sessions** in Redis. P95 latency is under 200 ms. See [the guide](guide.md).

## F1: Export

- **What it does**: Users can export reports as CSV, up to 10 MB.
- Formats:
  1. CSV, with a header row
  2. The job writes JSON

## Settings

| Variable | Default | Description |
|---|---|---|
| ` + "`MAX_ROWS`" + ` | 500 | The most rows in one export |

## Out of scope

- Billing
`

func TestTextDoesNotDependOnHowTheFileIsSaved(t *testing.T) {
	want := texts(Extract(document(t, "spec.md", spec.Design, sample), nil))
	if len(want) != 5 {
		t.Fatalf("got %q", want)
	}
	for name, text := range map[string]string{
		"CRLF and BOM": "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n"),
		"wrapped":      strings.NewReplacer("user sessions", "user\nsessions", ". P95", ".\nP95", "reports as", "reports\n  as").Replace(sample),
		"moved down":   "\n\n" + strings.ReplaceAll(sample, "\n\n", "  \n\n\n"),
		"other marks":  strings.NewReplacer("\n- ", "\n* ", "**", "__").Replace(sample),
	} {
		if got := texts(Extract(document(t, "spec.md", spec.Design, text), nil)); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestDenyingOneStatementLeavesTheOthers(t *testing.T) {
	d := document(t, "spec.md", spec.Design, sample)
	all := Extract(d, nil)
	for i, s := range all {
		note := "⚠️ Denied in audit (S1.1): " + strings.ReplaceAll(s.Quote(), "|", `\|`) + ` — User: "No. It is not."`
		data, err := d.Markdown.Apply(markdown.Edit{From: s.From, To: s.To, Markup: note})
		if err != nil {
			t.Fatal(err)
		}
		if got, want := texts(Extract(document(t, "spec.md", spec.Design, string(data)), nil)), slices.Delete(texts(all), i, i+1); !slices.Equal(got, want) {
			t.Errorf("without %q: got %q", s.Quote(), got)
		}
	}
}

func TestMerge(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"The API stores sessions in Redis.", "- The **API** stores the sessions in Redis", true},
		{"## Design\n\nThe API stores sessions in Redis.", "## Requirements\n\nThe API stores sessions in Redis.", true},
		{"## Cache\n\nFiles are kept for 30 days.", "## Backup\n\nFiles are kept for 30 days.", false},
		{"Replies take 200 ms.", "Replies take 0.2 s.", true},
		{"## Non-goals\n\n- Billing", "## Out of scope\n\n- Billing", true},
		{"Uploads take 10 MB.", "Uploads take 11 MB.", false},
		{"Uploads take 10 MB.", "Uploads take 10 GB.", false},
		{"Uploads take 10 MB.", "Uploads take at most 10 MB.", false},
		{"Guests can export.", "Guests cannot export.", false},
		{"Guests can export.", "Admins can export.", false},
		{"Guests can export.", "Assumed: guests can export.", false},
		{"Guests can export (F1).", "Guests can export (F2).", false},
		{"The job calls the API.", "The API calls the job.", false},
		{"The job writes to S3.", "The job writes from S3.", false},
		{"## Import\n\nThe timeout is 30 s.", "## Export\n\nThe timeout is 30 s.", false},
		{"## Import\n\nThe job writes to Redis.", "## Export\n\nThe job writes to Redis.", false},
		{"## Import\n\nRows are written as CSV.", "## Export\n\nRows are written as CSV.", false},
		{"## Staging\n\nThe API stores sessions in Redis.", "## Production\n\nThe API stores sessions in Redis.", false},
		{"## In scope\n\n- Billing", "## Out of scope\n\n- Billing", false},
	} {
		all := slices.Concat(extracted(t, c.a), extracted(t, c.b))
		if len(all) != 2 {
			t.Errorf("%q and %q give %q", c.a, c.b, texts(all))
		} else if merged := Merge(all); (len(merged) == 1) != c.same || c.same && merged[0][1] != all[1] {
			t.Errorf("%q and %q give %q", c.a, c.b, texts(merged[0]))
		}
	}
}

func TestPropose(t *testing.T) {
	d := document(t, "spec.md", spec.Design, `# Spec

Jobs run daily. We think 110 MB is **not
enough** here. Thanks for reading.

## Background

- Old clients poll
- Old clients poll

| Name | Note |
|---|---|
| Poller | slow on Mondays |

⚠️ Denied in audit (S1.1): Exports are free. — User: "no"

`+"```\nonly code\n```\n")
	for _, c := range []struct {
		quote      string
		line       int
		want, fail string
		wantLine   int
	}{
		{quote: "is not enough", want: "We think 110 MB is **not\nenough** here.", wantLine: 3},
		{quote: "110 MB is\r\n**not enough** here.", line: 40, want: "We think 110 MB is **not\nenough** here.", wantLine: 3},
		{quote: "- Old clients poll", want: "Old clients poll", wantLine: 8},
		{quote: "Old clients poll", line: 9, want: "Old clients poll", wantLine: 9},
		{quote: "| Poller | slow on Mondays |", want: "slow on Mondays", wantLine: 13},
		{quote: "run daily"},
		{quote: "Exports are free.", fail: "is not in spec.md"},
		{quote: "10 MB", fail: "is not in spec.md"},
		{quote: "Jobs run weekly.", fail: "is not in spec.md"},
		{quote: "only code"},
		{quote: " . ", fail: "has no words"},
	} {
		_, _, err := Locate(d, c.quote, c.line)
		if (err != nil) != (c.fail != "") || err != nil && !strings.Contains(err.Error(), c.fail) {
			t.Errorf("%q: error %v, want %q", c.quote, err, c.fail)
		}
		all := Extract(d, []Proposal{{Quote: c.quote, Line: c.line, Kind: Dependency}})
		all = slices.DeleteFunc(all, func(s *Statement) bool { return s.Kind != Dependency })
		if len(all) != min(len(c.want), 1) || len(all) > 0 && (all[0].Quote() != c.want || all[0].From.Line != c.wantLine) {
			t.Errorf("%q gives %q", c.quote, texts(all))
		}
	}
}
