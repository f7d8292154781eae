package statement

import (
	"os"
	"strings"
	"testing"

	"github.com/preflight/preflight/internal/audit/spec"
)

func document(t testing.TB, path string, role spec.Role, text string) *spec.Document {
	t.Helper()
	d, err := spec.Read(path, role, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// rated returns the last statement of a spec, rated against a log.
func rated(t testing.TB, log, text string) Rating {
	t.Helper()
	d := document(t, "spec.md", spec.Design, "# Spec\n\n"+text+"\n")
	all := Extract(d, nil)
	if len(all) == 0 {
		return Rating{Reason: "there is no statement"}
	}
	rater := NewRater(&spec.Set{Decisions: document(t, "log.md", spec.Decisions, "# Decisions\n\n"+log+"\n")})
	return rater.Rate(all[len(all)-1:], spec.Citation{})
}

// table makes a log of rows such as "topic | answer".
func table(rows ...string) string {
	log := "| ID | Topic | Decision | Status |\n|---|---|---|---|\n"
	for i, row := range rows {
		if strings.Count(row, "|") == 1 {
			row += " | confirmed"
		}
		log += "| REQ-00" + string(rune('1'+i)) + " | " + row + " |\n"
	}
	return log
}

// Each block of the file is a row of the log, then statements: + is approved, - is not, and ! is not and is said to disagree.
// A true one in other words has ?: it is asked, and is not said to disagree. In a statement ¦ ends a line, and ¶ a paragraph.
func TestWordings(t *testing.T) {
	wordings, err := os.ReadFile("testdata/wordings.txt")
	if err != nil {
		t.Fatal(err)
	}
	expand := strings.NewReplacer("¶", "\n\n", "¦", "\n")
	for block := range strings.SplitSeq(strings.TrimSpace(strings.ReplaceAll(string(wordings), "\r", "")), "\n\n") {
		lines := strings.Split(block, "\n")
		for _, line := range lines[1:] {
			s := rated(t, table(expand.Replace(lines[0])), expand.Replace(line[2:]))
			disputed := strings.Contains(s.Reason, "disagrees") && s.Risk >= 100
			if (s.Confidence == High) != (line[0] == '+') || line[0] == '!' && !disputed || line[0] == '?' && disputed {
				t.Errorf("%s\n%s\nis %v: %s", lines[0], line, s.Confidence, s.Reason)
			}
			if s.Confidence == High && (s.Source.File != "log.md" || s.Source.Line != 5 || !strings.Contains(s.Reason, "REQ-001")) {
				t.Errorf("%s cites %+v: %s", line, s.Source, s.Reason)
			}
		}
	}
}

const claimed = "Sessions are stored in Redis."

func TestLayoutsOfAnAnswerThatStands(t *testing.T) {
	for _, log := range []string{
		"| Question | Answer |\n|---|---|\n| Where are sessions stored? | Redis |",
		"| # | Question | Answer | Date | Owner |\n|---|---|---|---|---|\n| 1 | Where are sessions stored? | Redis | 2026-01-02 | Product |",
		"| Question | Options | Answer |\n|---|---|---|\n| Where are sessions stored? | Redis, Postgres | Redis |",
		"| Matter | Outcome |\n|---|---|\n| Sessions | Stored in Redis |",
		"Q: Where are sessions stored?\nA: Redis",
		"Q: Where are sessions stored? A: Redis",
		"**Q1:** Where are sessions stored?\n\n**A1:** In Redis.",
		"- Q: Where are sessions stored?\n- A: Redis\n- Q: Where are files stored?\n- A: S3",
		"- Q: Where are sessions stored?\n  A: Redis",
		"1. **Q:** Where are sessions stored?\n   - **A:** Redis",
		"- Q: Where are sessions stored? → A: Redis",
		"- Where are sessions stored? Redis.",
		"- Where are sessions stored?\n  - [ ] Postgres\n  - [x] Redis",
		"## Where are sessions stored?\n\nIn Redis.",
		"## Q3: Where are sessions stored?\n\n**Answer**: Redis",
		"## REQ-004: Session storage\n\n**Question**: Where are sessions stored?\n**Answer**: Redis\n**Status**: confirmed",
		"## REQ-004: Session storage\n\n### Context\n\nWe need speed.\n\n### Decision\n\nSessions are stored in Redis.",
		"## REQ-004\n\nSessions are stored in Redis.",
		"- Sessions are stored in Redis.\n- Files are stored in S3.",
		"- Sessions are stored in Redis.\n- Users can change their sessions.",
		"- REQ-004 — Sessions are stored in Redis",
		"- 2026-01-02: Sessions are stored in Redis.",
		"## Interview 2 (2026-01-02)\n\n- Sessions are stored in Redis.",
		"## Storage\n\nSessions are stored in Redis. Files are stored in S3.",
		"- Sessions are stored in Postgres.\n- Sessions are stored in Redis.",
		table("Session storage | Postgres | superseded by REQ-002", "Session storage | Sessions are stored in Redis"),
		table("Session storage | Sessions are stored in Redis", "Session storage | Sessions are stored in Redis"),
		table("Session storage | Sessions are stored in Redis", "Session timeout | 30 minutes", "File storage | S3"),
	} {
		if s := rated(t, log, claimed); s.Confidence != High {
			t.Errorf("%s\ngives %v: %s", log, s.Confidence, s.Reason)
		}
	}
}

func TestAnswersThatDoNotStand(t *testing.T) {
	logs := []string{
		"",
		"- Sessions are stored in Redis?",
		"Q: Sessions are stored in Redis\nA: No",
		"Q: Sessions are stored in Redis.",
		"| Question | Answer |\n|---|---|\n| Sessions are stored in Redis | |",
		"| Question | Answer |\n|---|---|\n| Sessions are stored in Redis | TBD |",
		"| Question | Recommended | Answer |\n|---|---|---|\n| Where? | Sessions are stored in Redis | No |",
		"| Option | Chosen |\n|---|---|\n| Sessions are stored in Redis | No |",
		"| Decision | Approved |\n|---|---|\n| Sessions are stored in Redis | No |",
		"| Decision | Notes |\n|---|---|\n| Sessions are stored in Redis | Reversed in May |",
		"| Decision | Notes |\n|---|---|\n| Sessions are stored in Redis | Only in staging |",
		"| Decision | Superseded by |\n|---|---|\n| Sessions are stored in Redis | D-9 |",
		"| Environment | Decision |\n|---|---|\n| Staging | Sessions are stored in Redis |",
		"- ~~Sessions are stored in Redis.~~",
		"- <del>Sessions are stored in Redis.</del>",
		"- [ ] Sessions are stored in Redis.",
		"- Sessions are stored in Redis. (superseded)",
		"- Sessions are stored in Redis. Deferred to v2.",
		"- Sessions are stored in Redis.\n  - Status: rejected",
		"- Sessions are stored in Redis.\n  - Except in staging",
		"- Rejected: Sessions are stored in Redis.",
		"- Option A: Sessions are stored in Redis.",
		"- Recommended: Sessions are stored in Redis.",
		"- Assumed: Sessions are stored in Redis.",
		"<!-- Sessions are stored in Redis. -->",
		"```\nSessions are stored in Redis.\n```",
		"We rejected these:\n\n- Sessions are stored in Redis.",
		"We rejected the following ideas.\n\n- Sessions are stored in Redis.",
		"Sessions are stored in Redis. That was wrong.",
		"## Open questions\n\n- Sessions are stored in Redis.",
		"## Rejected\n\n### REQ-004\n\nSessions are stored in Redis.",
		"## Alternatives considered\n\n- Sessions are stored in Redis.",
		"## Future\n\n- Sessions are stored in Redis.",
		"## Out of scope\n\n- Sessions are stored in Redis.",
		"## Free tier\n\n- Sessions are stored in Redis.",
		"## REQ-004: Storage (superseded)\n\nSessions are stored in Redis.",
		"## ~~REQ-004: Storage~~\n\nSessions are stored in Redis.",
		"## REQ-004: Storage\n\nSessions are stored in Redis.\n\n**Status**: Proposed",
		"## REQ-004: Storage\n\nSessions are stored in Redis.\n\n### Status\n\nRejected",
		"## REQ-004: Storage\n\nSessions are stored in Redis.\n\n> Superseded by REQ-009.",
		"## REQ-004: Storage\n\nSessions are stored in Redis.\n\n**Decision**: Move to files.",
		"## REQ-004: Sessions are stored in Redis\n\n**Decision**: No",
		"## REQ-004: Sessions are stored in Redis\n\nRejected.",
		"## Where are sessions stored?\n\n- Redis\n- Postgres",
		"Q: Where are sessions stored?\n\n- Redis\n- Postgres\n\nA: Postgres",
		"Q: Where are sessions stored?\nA: Redis\nStatus: deferred",
		"- Q: Where are sessions stored?\n- A: Redis\n- Status: deferred",
		"- Q: Where are sessions stored?\n  - A: Redis\n  - B: Postgres",
		"- Sessions are stored in Redis.\n- Sessions are stored in Postgres.",
		"- Sessions are stored in Redis.\n- Sessions are not stored in Redis.",
		"- Sessions are stored in Redis.\n- Sessions move to Postgres.",
		"- Sessions are stored in Redis.\n- We no longer use Redis.",
		"- Sessions are stored in Redis.\n- Redis is out of scope.",
		"- Sessions are stored in Redis.\n- The Postgres table of sessions is restored.",
		"- 2026-03-01: Sessions are stored in Postgres.\n- 2026-01-01: Sessions are stored in Redis.",
		table("Session storage | Sessions are stored in Redis") + "\nREQ-001 is superseded by REQ-007.",
		table("Session storage | Sessions are stored in Redis") + "\nREQ-001 was rejected at the review.",
		table("Session storage | ~~Redis~~ Postgres"),
		table("Session storage | Sessions are stored in Redis?"),
		table("Session storage | Sessions are stored in Redis", "Session storage | Postgres"),
		table("Session storage | Sessions are stored in Redis", "Where are sessions stored? | Postgres"),
		table("Session storage | Sessions are stored in Redis", "State | Cookies (amends REQ-001)"),
		table("Session storage | Sessions are stored in Redis", "State | Cookies | confirmed; replaces REQ-1"),
		table("State | Cookies, which overrides REQ-002", "Session storage | Sessions are stored in Redis"),
	}
	for _, status := range []string{"", "superseded", "Deprecated", "rejected", "deferred", "open", "proposed", "draft", "amended", "not confirmed", "confirmed, then reversed", "❌"} {
		logs = append(logs, table("Session storage | Sessions are stored in Redis | "+status))
	}
	for _, log := range logs {
		if s := rated(t, log, claimed); s.Confidence == High {
			t.Errorf("%s\napproves: %s", log, s.Reason)
		}
	}
}

func TestAnAnswerHoldsForItsOwnSubject(t *testing.T) {
	const limit = "Attachments are limited to 10 MB."
	for _, c := range []struct {
		log, heading string
		high         bool
	}{
		{"## CSV export", "## CSV export", true},
		{"## CSV export", "## CSV import", false},
		{"## F1: Export", "## F2: Export", false},
		{"## Round 2", "## Import", true},
		{"## Version 2", "## Version 1", false},
	} {
		if s := rated(t, c.log+"\n\n- "+limit, c.heading+"\n\n"+limit); (s.Confidence == High) != c.high {
			t.Errorf("%q for %q is %v: %s", c.log, c.heading, s.Confidence, s.Reason)
		}
	}
}

func TestReasonsAndOrderOfRisk(t *testing.T) {
	d := document(t, "spec.md", spec.Design, `# Spec

- The maximum upload size is 20 MB.
- Assumed: users have a modern browser.
- Thumbnails are rendered by a background job.
- The footer shows a logo.
- Sessions are stored in a Redis cluster.
- Sessions are stored in Redis.
`)
	all := Extract(d, nil)
	rater := NewRater(&spec.Set{
		Decisions: document(t, "log.md", spec.Decisions, table("Maximum upload size | 10 MB", "Session storage | Sessions are stored in Redis")),
		Brief:     document(t, "brief.md", spec.Brief, "Today a background job renders thumbnails.\n\nSessions are stored in Redis.\n"),
	})
	risk := 1000
	for i, want := range []struct {
		confidence   Confidence
		reason, file string
	}{
		{Low, `it disagrees with REQ-001, which says "10 MB"`, "log.md"},
		{Low, "it is marked as assumed or inferred", ""},
		{Low, "it comes from the context brief, not from the owner", "brief.md"},
		{Low, "no recorded answer supports it", ""},
		{Medium, "it is near REQ-002, which does not say the same", "log.md"},
		{High, "it matches REQ-002", "log.md"},
	} {
		s := rater.Rate(all[i:i+1], spec.Citation{})
		if s.Confidence != want.confidence || s.Reason != want.reason || s.Source.File != want.file {
			t.Errorf("%s is %v: %s (%s)", all[i].own, s.Confidence, s.Reason, s.Source.File)
		}
		if s.Risk >= risk {
			t.Errorf("%s has risk %d, after %d", all[i].own, s.Risk, risk)
		}
		risk = s.Risk
	}
}

func TestStaleFollowUps(t *testing.T) {
	all := extracted(t, "- Sessions are stored in Redis.\n- The footer shows a logo.\n- `MAX_ROWS` defaults to 500.")
	for history, touched := range map[string]int{
		"| Date | Summary |\n|---|---|\n| 2026-01-02 | Redis dropped sessions under load |": 0,
		"# Outage\n\nWe raised `MAX_ROWS` from 500 by hand.":                                2,
		"- Fixed a typo in the footer of emails":                                            -1,
	} {
		rater := NewRater(&spec.Set{History: []*spec.Document{document(t, "hotfix-log.md", spec.History, history)}})
		for i, s := range all {
			rating, stale := rater.FollowUp(s)
			if stale != (i == touched) || stale && rating.Source.Line != strings.Count(history, "\n")+1 {
				t.Errorf("%q gives %+v for %q", history, rating, s.own)
			}
		}
	}
}
