package rules

import (
	"strings"
	"testing"

	"github.com/preflight/preflight/config"
)

func TestWeakenings(t *testing.T) {
	const base = "[criteria.Tests]\nrun = 'make test'\n"
	for _, c := range []struct{ before, after, want string }{
		{base, base + "timeout = '1m'\n[criteria.More]\nrun = 'x'", ""},
		{base, "[criteria.Reworded]\nrun = 'make test'", ""},
		{base + "paths = ['a']", base, ""},
		{"checks.todo.level = 'warn'", "checks.untracked.level = 'block'", ""},
		{base, "", `removes the criterion "Tests"`},
		{base, base + "level = { push = 'warn' }", `weakens the criterion "Tests": warn at push`},
		{base, base + "stages = ['push']", `weakens the criterion "Tests": off at commit`},
		{base, base + "paths = ['a']", `weakens the criterion "Tests": it runs only for a`},
		{base + "paths = ['a', 'b']", base + "paths = ['a']", `weakens the criterion "Tests": its paths lose b`},
		{base + "cache = false", base, `weakens the criterion "Tests": its passes are reused more freely`},
		{"", "checks.todo.markers = ['TODO']", "weakens the todo check: it drops the marker FIXME"},
		{"", "checks.debug.allow = ['.']", "weakens the debug check: it allows ."},
		{"checks.debug.patterns = ['x']", "", "weakens the debug check: it drops the pattern x in **"},
		{"plans.files = ['plans/a.md']", "plans.files = ['plans/*.md']", ""},
		{"plans.files = ['plans/*.md']", "plans.files = ['plans/a.md']", "may stop watching the plans in plans/*.md"},
		{"plans.files = ['a.md']", "", "may stop watching the plans in a.md"},
		{"plans.files = ['plans']", "plans.files = ['plans', '!plans/a.md']", "may stop watching the plans in plans/a.md"},
		{base + "paths = ['a', '!a/b']", base + "paths = ['a']", ""},
		{base + "paths = ['a']", base + "paths = ['a', '!a/b']", `weakens the criterion "Tests": its paths leave out a/b`},
		{base, base + "files = ['*.go']", `weakens the criterion "Tests": it runs only for *.go`},
		{base + "files = ['a', 'b']", base + "files = ['a']", `weakens the criterion "Tests": its files lose b`},
		{"checks.syntax.exclude = ['a']", "checks.syntax.exclude = ['a', '!a/b']", ""},
		{"checks.syntax.exclude = ['a', '!a/b']", "checks.syntax.exclude = ['a']", "weakens the syntax check: it excludes a/b"},
		{"", "checks.large-file.max_size = '1 MiB'", ""},
		{"", "checks.large-file.max_size = '6 MiB'", "weakens the large-file check: it allows 6 MiB"},
		{"", "criteria.private-key = 'true'", "puts a criterion in the place of the check private-key"},
		{base, base + "share = true", `weakens the criterion "Tests": a teammate's signed pass may stand in for it`},
		{"", "attest.expiry = '48h'", "accepts signed passes for longer"},
		{"gate.prds = ['docs']", "gate.prds = ['docs', '!docs/a.md']", "takes docs/a.md out of the gate's PRDs"},
		{"gate.prds = ['docs', '!docs/a.md']", "gate.prds = ['docs']", ""},
		{"", "gate.expiry = '48h'", "lets a review hold for longer"},
		{"each_commit = true", "", "turns each_commit off"},
		{"", "base = 'HEAD'", `moves the base from "" to "HEAD"`},
	} {
		before, errBefore := config.Parse([]byte(c.before))
		after, errAfter := config.Parse([]byte(c.after))
		if errBefore != nil || errAfter != nil {
			t.Fatal(errBefore, errAfter)
		}
		if got := strings.Join(weakenings(before, after), "; "); got != c.want {
			t.Errorf("%q to %q: got %q, want %q", c.before, c.after, got, c.want)
		}
	}
}
