package testcode

import (
	"slices"
	"testing"

	"github.com/preflight/preflight/config"
)

func TestGlobsAddToConventionAndTakeAway(t *testing.T) {
	parsed, err := config.Parse([]byte(`prove.tests = ["checks/**", "!tests/tools/**"]`))
	if err != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]bool{
		"a_test.go": true, "checks/a.py": true, "tests/data.json": true, "src/__snapshots__/a.test.js.snap": true,
		"a.go": false, "tests/tools/a.py": false, "node_modules/x/a.test.js": false,
	} {
		if got := IsTestFile(file, parsed.Prove.Tests); got != want {
			t.Errorf("%s: got %v", file, got)
		}
	}
}

func TestNamesAsRunnersReportThem(t *testing.T) {
	for _, c := range []struct {
		name string
		test []string
		want bool
	}{
		{"TestLogin", []string{"example.com/auth", "TestLogin/wrong_password"}, true},
		{"TestLogin/wrong password", []string{"TestLogin/wrong_password"}, true},
		{"TestLog", []string{"TestLogin"}, false},
		{"TestLogin/other", []string{"TestLogin"}, false},
		{"test_a", []string{"tests.test_x.TestA", "test_a[1-2]"}, true},
		{"test_a", []string{"tests.test_x", "test_a_b"}, false},
		{"a_b", []string{"tests.test_x", "test_a_b"}, false},
		{"tests/test_x.py::TestA::test_a", []string{"tests/test_x.py", "TestA", "test_a"}, true},
		{"tests/test_x.py", []string{"tests/test_x.py", "TestA", "test_a"}, true},
		{"cart › adds an item", []string{"cart adds an item"}, true},
		{`"adds an item"`, []string{"cart adds an item"}, true},
		{"item", []string{"cart adds an item"}, false},
		{"adds", []string{"cart", "adds an item"}, false},
		{"CartTest#adds", []string{"com.shop.CartTest", "adds()"}, true},
		{"a + b", []string{"a - b"}, false},
		{"/", []string{"a/b"}, false},
	} {
		if got := Names(c.name, c.test...); got != c.want {
			t.Errorf("Names(%q, %q) = %v", c.name, c.test, got)
		}
	}
}

func TestTrailersNeedANameAndAReason(t *testing.T) {
	trailers := ParseTrailers("c", "Subject\r\n\r\n    changes-TEST: SC-001: locks: the limit is\r\n      now: five\r\n"+
		"    Other: x\r\n\r\n# Changes-test: TestC: a comment\r\nChanges-test: TestB:\r\n")
	want := Trailers{{"c", "SC-001: locks: the limit is now: five"}, {"c", "TestB:"}}
	if !slices.Equal(trailers, want) {
		t.Fatalf("got %q", trailers)
	}
	if got, _ := trailers.Accepts("SC-001: locks"); got != (Acceptance{"c", "SC-001: locks", "the limit is now: five"}) {
		t.Errorf("got %q", got)
	}
	if _, accepted := trailers.Accepts("TestB"); accepted || len(trailers[1:2].Faults()) == 0 {
		t.Error("a trailer without a reason counts")
	}
}
