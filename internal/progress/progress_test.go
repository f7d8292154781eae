package progress

import (
	"testing"
	"time"

	"github.com/preflight/preflight/internal/proc"
)

func TestDiagnose(t *testing.T) {
	for _, test := range []struct {
		code   int
		output string
		cause  cause
		said   string
	}{
		{1, "start\n\x1b[31mError: 429 Too Many Requests\x1b[0m\nbye\n", rateLimited, "Error: 429 Too Many Requests"},
		{0, "{\n \"error\": \"rate_limit_error\"\n}\n", rateLimited, `"error": "rate_limit_error"`},
		{1, "You've hit your usage limit", rateLimited, "You've hit your usage limit"},
		{1, "请求过于频繁", rateLimited, "请求过于频繁"},
		{1, "OAuth token has expired.", authExpired, "OAuth token has expired."},
		{1, "HTTP 401", authExpired, "HTTP 401"},
		{1, "Invalid API key", authExpired, "Invalid API key"},
		{1, "ModuleNotFoundError: No module named 'x'", missingDependency, "ModuleNotFoundError: No module named 'x'"},
		{127, "", missingDependency, ""},
		{1, "Error: gateway timeout after 30000ms", timedOut, "Error: gateway timeout after 30000ms"},
		{1, "fatal: it broke\nsee you", unknownCause, "fatal: it broke"},
		{0, "read 429 lines of the rate limiter, with timeout=5", unknownCause, "read 429 lines of the rate limiter, with timeout=5"},
	} {
		ran := execution{exit: proc.Exit{Code: test.code}, output: []byte(test.output)}
		if cause, said := ran.diagnose(); cause != test.cause || said != test.said {
			t.Errorf("%q: cause %d, %q", test.output, cause, said)
		}
	}
}

func TestPaceIsTheMedianBetweenTicksWithWorkBehindThem(t *testing.T) {
	var log taskLog
	for i, minute := range []int64{1, 21, 22, 51, 651} {
		if pace := log.pace(); i < 2 && pace != 0 {
			t.Errorf("%d ticks give a pace of %s", i, pace)
		}
		log.Ticks = append(log.Ticks, tick{At: minute * int64(time.Minute), Backed: minute != 22})
	}
	if pace := log.pace(); pace != 30*time.Minute {
		t.Errorf("the pace is %s", pace)
	}
}

func TestARunThatOverlappedAnotherDoesNotGetTheExecutor(t *testing.T) {
	p, began := &project{home: t.TempDir()}, time.Now().Add(-time.Second)
	release, err := p.claimExecutor(began)
	if release == nil {
		t.Fatal(err)
	}
	if second, _ := p.claimExecutor(time.Now()); second != nil {
		t.Error("it got the executor while that was running")
	}
	release()
	if second, _ := p.claimExecutor(began); second != nil {
		t.Error("it got the executor on the strength of a check from before its run")
	}
	if release, err = p.claimExecutor(time.Now()); release == nil {
		t.Fatalf("a later run did not get it: %v", err)
	}
	release()
}
