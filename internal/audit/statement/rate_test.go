package statement

import (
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

// Each block is an answer, then statements: + is approved, - is not, and ! is not and is said to disagree.
const wordings = `
Session storage | The API stores sessions in Redis
+ The API stores sessions in Redis.
+ The **API** stores sessions in ´Redis´ (REQ-001).
+ Sessions are stored in Redis by the API.
+ The API keeps sessions in Redis, per REQ-001.
+ The API must store sessions in Redis.
+ - **Storage**: the API stores sessions in Redis
+ ## API¶- Stores sessions in Redis
- The API stores sessions in Postgres.
- The API stores sessions in Postgres (REQ-001).
- The API stores tokens in Redis.
- The worker stores sessions in Redis.
- The API stores sessions and passwords in Redis.
- The API stores encrypted sessions in Redis.
- The API stores sessions only in Redis.
- The API stores all sessions in Redis.
- The API may store sessions in Redis.
- The API should store sessions in Redis.
- The API stores sessions for Redis.
- The API stores sessions in Redis. It never expires them.
- The API stores sessions in Redis; the worker reads them.
- Sessions were stored in Redis by the API.
- Assumed: the API stores sessions in Redis.
- **Inferred:** The API stores sessions in Redis.
- The API stores sessions in Redis (assumed).
- Assumed:¶- The API stores sessions in Redis.
- ## Out of scope¶- The API stores sessions in Redis.
- ## Future work¶- The API stores sessions in Redis.
- ## Legacy design¶The API stores sessions in Redis.
- We decided against these:¶- The API stores sessions in Redis.
- - **Before**: The API stores sessions in Redis.
- ## Worker¶- Stores sessions in Redis
! The API does not store sessions in Redis.
! The API doesn't store sessions in Redis.
! The API never stores sessions in Redis.
! Redis stores sessions in the API.

Where are sessions stored? | In Redis
+ Sessions are stored in Redis.
+ We store sessions in Redis.
+ The system keeps sessions in Redis.
- Tokens are stored in Redis.
- Redis is stored in sessions.
! Sessions are stored in Postgres.
! Sessions are not stored in Redis.

Database | PostgreSQL 16
+ The database is PostgreSQL 16.
+ The system uses Postgres 16 as its database.
+ - Database: PostgreSQL 16
- The database is MySQL 16.
- The database is PostgreSQL 16+.
- The analytics database is PostgreSQL 16.
! The database is PostgreSQL 15.

Runtime | Python 3.10
+ The runtime is Python 3.10.
! The runtime is Python 3.1.

Latency | P95 latency is under 200 ms
+ P95 latency is under 200 ms.
+ P95 latency must be below 0.2 s.
+ - p95 latency < 200ms
+ P95 latency is less than 200 milliseconds.
- P99 latency is under 200 ms.
- Latency is under 200 ms.
- P95 latency is under 200.
! P95 latency is under 200 s.
! P95 latency is under 2000 ms.
! P95 latency is over 200 ms.
! P95 latency is at most 200 ms.
! P95 latency is 200 ms.
! P95 latency is not under 200 ms.

What is the maximum upload size? | 10 MB
+ The maximum upload size is 10 MB.
+ Uploads are limited to 10 MB.
+ Uploads can be up to 10MB.
+ Uploads must not exceed 10 MB.
+ | Setting | Value |¦|---|---|¦| Maximum upload size | 10 MB |
- Downloads are limited to 10 MB.
- Uploads are limited to 10 MB per user.
- Uploads are limited to 10 MB per day.
! Uploads are limited to 10 GB.
! Uploads are limited to 10 Mb.
! Uploads are limited to 10 MiB.
! Uploads are limited to 100 MB.
! The minimum upload size is 10 MB.
! Uploads are at least 10 MB.

Rate limit | 100 requests per minute
+ The rate limit is 100 requests per minute.
+ The rate limit is 100 requests/min.
! The rate limit is 100 requests per second.
! The rate limit is 1,000 requests per minute.
- The rate limit is 100 requests.
- The rate limit is 100 uploads per minute.

Capacity | The server handles 10,000 concurrent users
+ The server handles 10000 concurrent users.
+ The server handles 10k concurrent users.
- The server handles 10,000 users.
! The server handles 10.000 concurrent users.

When do sessions expire? | After 30 minutes
+ Sessions expire after 30 minutes.
+ Sessions expire after 1800 seconds.
+ Sessions expire in 30 min.
- Sessions expire before 30 minutes.
- Tokens expire after 30 minutes.
! Sessions expire after 30 days.
! Sessions expire within 30 minutes.

How long are logs kept? | 30 days
+ Logs are kept for 30 days.
+ Logs are retained for 30 days.
- Logs are deleted for 30 days.
! Logs are kept for 1 month.

Retries | The client makes 3 attempts with a 30 s wait
+ The client makes three attempts with a 30-second wait.
- The client makes 30 attempts with a 3 s wait.
- The client makes 3 attempts.

Quotas | Admins get 10 GB and guests get 1 GB
- Admins get 1 GB and guests get 10 GB.
- Guests get 10 GB.

Order | Validation runs before conversion
+ Validation runs before conversion.
- Validation runs after conversion.
- Validation runs.
! Conversion runs before validation.

Topology | The gateway calls the worker
+ The worker is called by the gateway.
- The gateway is called by the worker.
- The gateway calls for the worker.
! The worker calls the gateway.

Topology | A calls B
+ A calls B.
- B calls A.
- C calls B.

What does the gateway call? | The worker
+ The gateway calls the worker.
- The worker calls the gateway.

Who calls the gateway? | The worker
+ The worker calls the gateway.
- The gateway calls the worker.

Gateway dependency | Worker
- The worker depends on the gateway.

Sync | Data is copied from staging to production
+ Data is copied from staging to production.
- Data is copied from production to staging.
- Data is copied to staging from production.

Access | Only admins can delete projects
+ Only admins can delete projects.
+ Only admins may delete projects.
+ Projects can be deleted by only admins.
- Admins can delete projects.
- Admins can only delete projects.
- Admins can delete only projects.
- Only admins must delete projects.
- All admins can delete projects.

Can guests export reports? | No
+ Guests cannot export reports.
+ Guests can't export reports.
- Admins cannot export reports.
! Guests can export reports.

Can guests export reports? | Yes
+ Guests can export reports.
- Guests must export reports.
! Guests cannot export reports.

Can guests export reports? | Yes, but only as CSV
- Guests can export reports.

Can guests export reports? | Yes, as CSV
+ Guests can export reports as CSV.
- Guests can export reports.

Can guests export reports? | No, unless invited
- Guests cannot export reports.

Can guests export reports? | Not sure
- Guests can export reports.
- Guests cannot export reports.

Must guests log in? | No
- Guests must not log in.
- Guests must log in.

Can all guests export? | No
- All guests cannot export.

Can admins delete and export? | Admins can export
- Admins can delete and export.
- Admins can delete.

Are exports in scope? | No
+ Exports are out of scope.
+ Exports are not in scope.
+ ## Out of scope¶- Exports
- ## Out of scope¶- Imports
! Exports are in scope.
! ## In scope¶- Exports

Out of scope | Mobile apps, SSO, and billing
+ ## Non-goals¶- SSO
+ Mobile apps are out of scope.
- ## Features¶- Mobile apps
- Apps are out of scope.

Should sessions be stored in Redis or Postgres? | Redis
+ Sessions are stored in Redis.
- Sessions are stored in Postgres.
- Sessions are stored in Redis or Postgres.
- Sessions are stored in Redis and Postgres.
- Sessions are stored in Redis with Postgres.

Should sessions be stored in Redis? | No, Postgres
- Sessions are stored in Redis.
- Sessions are stored in Redis with Postgres.

Should sessions be stored in Redis? | Postgres
- Sessions are stored in Redis.

Session storage | Redis, not Postgres
+ Sessions are stored in Redis.
- Sessions are stored in Postgres.
- Sessions are stored in Postgres, not Redis.

Session storage | Sessions are stored in Redis because it is fast
+ Sessions are stored in Redis.

Session storage | Sessions are stored in Redis for now
- Sessions are stored in Redis.

Session storage | Sessions are stored in Redis. Maybe revisit.
- Sessions are stored in Redis.

Session storage | Sessions are stored in Redis; however, staging differs
+ Sessions are stored in Redis; however, staging differs.
- Sessions are stored in Redis.

Session storage | Sessions are stored in Redis. This applies to staging.
- Sessions are stored in Redis.

Storage | Sessions are stored in Redis; files are stored in S3
+ Files are stored in S3.
+ - Files are stored in S3. Sessions are stored in Redis.
- Files are stored in Redis.
- Sessions are stored in S3.

Storage | In production, logs are sent to S3
+ Logs are sent to S3 in production.
- Logs are sent to S3.
- Logs are sent to S3 in staging.

Free tier | Uploads are limited to 10 MB
+ ## Free tier¶Uploads are limited to 10 MB.
- Uploads are limited to 10 MB.
- ## Paid tier¶Uploads are limited to 10 MB.

How long do admin sessions last? | Sessions expire after 5 minutes
- Sessions expire after 5 minutes.
- Guest sessions expire after 5 minutes.

How do people recover a forgotten password? | Users reset their password by email
+ Users reset their password by email.

Export timeout | 30 s
+ ## Export¶The timeout is 30 s.
+ The export timeout is 30 seconds.
- ## Import¶The timeout is 30 s.
- The timeout is 30 s.

Timeout | 30 s
- ## Import¶The timeout is 30 s.

Config | ´MAX_ROWS´ defaults to 500
+ ´MAX_ROWS´ is 500 by default.
+ | Variable | Default |¦|---|---|¦| ´MAX_ROWS´ | 500 |
- | Variable | Minimum |¦|---|---|¦| ´MAX_ROWS´ | 500 |
- ´MAX_COLS´ defaults to 500.
- ´MAX_ROWS´ is 500.
! | Variable | Default |¦|---|---|¦| ´MAX_ROWS´ | 50 |

Transport | The API is served over HTTPS
+ The API is served over HTTPS.
- The API is served over HTTP.

Encryption | Backups are encrypted (AES-256)
- Backups are encrypted (AES-128).
- Backups are unencrypted (AES-256).

Language | The parser is written in C++
- The parser is written in C.
- The parser is written in C#.

Price | The plan costs $5 per month
+ The plan costs $5/month.
- The plan costs €5 per month.

Range | The sensor works at -5 degrees
- The sensor works at 5 degrees.

Login | Users log in with Google or GitHub
+ Users sign in with Google or GitHub.
- Users log in with Google and GitHub.
- Users log out with Google or GitHub.

Locking | Writes are not blocked and reads are blocked
- Writes are blocked and reads are not blocked.

Export | Users can export reports as CSV
+ | ID | Feature | Description | Status |¦|---|---|---|---|¦| F1 | CSV export | Users can export reports as CSV | Planned |
+ ## F1: Export¶- **What it does**: Users can export reports as CSV.
+ - **FR-001**: Users can export reports as CSV.
+ - [ ] Users can export reports as CSV
- | ID | Feature | Description |¦|---|---|---|¦| F1 | PDF export | Users can export reports as CSV |
- Steps:¶1. Users can export reports as CSV.
`

func TestWordings(t *testing.T) {
	expand := strings.NewReplacer("´", "`", "¶", "\n\n", "¦", "\n")
	for block := range strings.SplitSeq(strings.TrimSpace(wordings), "\n\n") {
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
