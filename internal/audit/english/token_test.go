package english

import (
	"slices"
	"strings"
	"testing"
)

func TestTokens(t *testing.T) {
	// A bar stands for punctuation.
	for text, want := range map[string]string{
		"maxRetries = 3":                 "maxRetries = 3",
		"It isn't read-only.":            "It is not read only",
		"<= 1,000 req/s (see docs/a.md)": "<= 1,000 req per s | see docs/a.md",
		"--dry-run ends in 200ms":        "--dry-run ends in 200 ms",
	} {
		var got []string
		for _, token := range Tokens(text, nil) {
			if token.Apart {
				got = append(got, "|")
			}
			got = append(got, token.Text)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestTerms(t *testing.T) {
	for _, same := range [][2]string{
		{"The request times out", "request timeouts"}, {"Retries are logged", "retry logging"}, {"a maximum size", "max sizes"},
	} {
		if a, b := Terms(same[0]), Terms(same[1]); len(a) != 2 || !slices.Equal(a, b) {
			t.Errorf("%q give %q and %q", same, a, b)
		}
	}
	if Stem("notes") == Stem("not") || Stem("https") == Stem("http") {
		t.Error("two words have one stem")
	}
}

func TestAmounts(t *testing.T) {
	amount := func(text string) Amount {
		a, _ := AmountAt(Tokens(text, nil))
		return a
	}
	for _, c := range []struct {
		a, b        string
		equal, near bool
	}{
		{"2 hours", "120 minutes", true, true}, {"0.3s", "300 ms", true, true}, {"five", "5", true, true},
		{"10k", "10,000", true, true}, {"1 GB", "1000 MB", false, true}, {"1 month", "30 days", false, true},
		{"10 Mb", "10 MB", false, false}, {"30 s", "31 s", false, false},
	} {
		if a, b := amount(c.a), amount(c.b); a.Value == 0 || (a == b) != c.equal || a.Rough().Near(b.Rough()) != c.near {
			t.Errorf("%q is %v, and %q is %v", c.a, a, c.b, b)
		}
	}
}

func FuzzTokens(f *testing.F) {
	f.Add("It isn't 30-day, <= 1,000 req/s. See --dry-run.")
	f.Fuzz(func(t *testing.T, text string) {
		tokens := append(Tokens(text, nil), Parts(text)...)
		for i, token := range tokens {
			if _, length := AmountAt(tokens[i:]); token.Text == "" || token.Stem == "" || length > len(tokens)-i {
				t.Fatalf("%+v", token)
			}
		}
		if joined := strings.Join(Sentences(text), " "); joined != text {
			t.Fatalf("the sentences give %q", joined)
		}
	})
}
