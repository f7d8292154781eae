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
func rated(t testing.TB, log, text string) *Statement {
	t.Helper()
	d := document(t, "spec.md", spec.Design, "# Spec\n\n"+text+"\n")
	all := Extract(d)
	if len(all) == 0 {
		t.Errorf("no statement in %q", text)
		return &Statement{}
	}
	Rate(&spec.Set{Audited: []*spec.Document{d}, Decisions: document(t, "log.md", spec.Decisions, "# Decisions\n\n"+log+"\n")}, all)
	return all[len(all)-1]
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
// In a statement ¦ ends a line, and ¶ a paragraph.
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
			if (s.Confidence == High) != (line[0] == '+') || line[0] == '!' && !disputed {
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
		"| ID | Decision | Rationale |\n|---|---|---|\n| D-1 | Store sessions in Redis | Fast |",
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
		"## REQ-004: Session storage\n\n- **Decision**: Redis\n- **Status**: Accepted\n- **Rationale**: It is fast.",
		"## REQ-004: Session storage\n\n**Question**: Where are sessions stored?\n**Answer**: Redis\n**Status**: confirmed",
		"## REQ-004: Session storage\n\n### Context\n\nWe need speed.\n\n### Decision\n\nSessions are stored in Redis.",
		"## REQ-004: Sessions are stored in Redis",
		"## REQ-004\n\nSessions are stored in Redis.",
		"- Sessions are stored in Redis.\n- Files are stored in S3.",
		"- Sessions are stored in Redis.\n- Users can change their sessions.",
		"- **REQ-004**: Store sessions in Redis.",
		"- REQ-004 — Sessions are stored in Redis",
		"- 2026-01-02: Sessions are stored in Redis.",
		"- **Session storage**: Redis",
		"## Interview 2 (2026-01-02)\n\n- Sessions are stored in Redis.",
		"## Storage\n\nSessions are stored in Redis. Files are stored in S3.",
		"- Sessions are stored in Postgres.\n- Sessions are stored in Redis.",
		table("Session storage | Postgres | superseded by REQ-002", "Session storage | Redis"),
		table("Session storage | Postgres", "Session storage | Redis (supersedes REQ-001)"),
		table("Session storage | Redis", "Session storage | Redis"),
		table("Session storage | Redis", "Session timeout | 30 minutes", "File storage | S3"),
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
		table("Session storage | Redis") + "\nREQ-001 is superseded by REQ-007.",
		table("Session storage | Redis") + "\nREQ-001 was rejected at the review.",
		table("Session storage | ~~Redis~~ Postgres"),
		table("Session storage | Redis?"),
		table("Session storage | Redis", "Session storage | Postgres"),
		table("Session storage | Redis", "Where are sessions stored? | Postgres"),
		table("Session storage | Redis", "State | Cookies (amends REQ-001)"),
		table("Session storage | Redis", "State | Cookies | confirmed; replaces REQ-1"),
		table("State | Cookies, which overrides REQ-002", "Session storage | Redis"),
	}
	for _, status := range []string{"", "superseded", "Deprecated", "rejected", "deferred", "open", "proposed", "draft", "amended", "not confirmed", "confirmed, then reversed", "❌"} {
		logs = append(logs, table("Session storage | Redis | "+status))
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
		{"## F1: Export", "## F1: Downloads", true},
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

- Uploads are limited to 20 MB.
- Assumed: users have a modern browser.
- Thumbnails are rendered by a background job.
- The footer shows a logo.
- Sessions are stored in a Redis cluster.
- Sessions are stored in Redis.
- Invoices are emailed as PDF (REQ-002).
`)
	all := Extract(d)
	Rate(&spec.Set{
		Decisions: document(t, "log.md", spec.Decisions, table("Maximum upload size | 10 MB", "Session storage | Redis")),
		Brief:     document(t, "brief.md", spec.Brief, "Today a background job renders thumbnails.\n\nSessions are stored in Redis.\n"),
	}, all)
	for i, want := range []struct {
		confidence   Confidence
		reason, file string
	}{
		{Low, "it disagrees with REQ-001: limited to 20 MB here, 10 MB there", "log.md"},
		{Low, "it is marked as assumed or inferred", ""},
		{Low, "it comes from the context brief, not from the owner", "brief.md"},
		{Low, "no recorded answer supports it", ""},
		{Medium, `it is inferred from REQ-002, which lacks "cluster"`, "log.md"},
		{High, "it matches REQ-002", "log.md"},
		{Medium, "it cites REQ-002, which does not say the same", "log.md"},
	} {
		if s := all[i]; s.Confidence != want.confidence || s.Reason != want.reason || s.Source.File != want.file {
			t.Errorf("%s is %v: %s (%s)", s.Text, s.Confidence, s.Reason, s.Source.File)
		}
		if i > 0 && i < 6 && all[i].Risk >= all[i-1].Risk {
			t.Errorf("%s has risk %d, after %d", all[i].Text, all[i].Risk, all[i-1].Risk)
		}
	}
}

func TestStaleFollowUps(t *testing.T) {
	d := document(t, "spec.md", spec.Design, "# Spec\n\n- Sessions are stored in Redis.\n- The footer shows a logo.\n- `MAX_ROWS` defaults to 500.\n\n## F2: Search\n\nResults are ranked by date.\n")
	for _, c := range []struct{ history, follows string }{
		{"| Date | Summary |\n|---|---|\n| 2026-01-02 | Redis dropped sessions under load |", "Redis"},
		{"# Outage\n\nWe raised `MAX_ROWS` by hand.", "MAX_ROWS"},
		{"# Outage\n\nRedis ran out of memory.", "Redis"},
		{"- 2026-01-02: patched F2", "ranked"},
		{"- Fixed a typo in the footer of emails", ""},
	} {
		all := Extract(d)
		followUps := Rate(&spec.Set{History: []*spec.Document{document(t, "docs/hotfix-log.md", spec.History, c.history)}}, all)
		if len(followUps) != min(len(c.follows), 1) {
			t.Errorf("%q gives %d follow-ups", c.history, len(followUps))
		}
		for _, s := range followUps {
			if !strings.Contains(s.Follows.Text, c.follows) || s.Kind != Stale || s.Confidence != Low || s.Text == s.Follows.Text ||
				s.Source.File != "docs/hotfix-log.md" || s.Source.Line != strings.Count(c.history, "\n")+1 || !strings.Contains(s.Reason, "may be stale") {
				t.Errorf("%q gives %+v", c.history, s)
			}
		}
	}
}
