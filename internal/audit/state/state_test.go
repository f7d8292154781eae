package state

import (
	"bytes"
	"os"
	"strings"
	"testing"
)

// The file was written by the first release, in a run that was cut short. Never write it anew.
func firstVersion(t testing.TB) []byte {
	data, err := os.ReadFile("testdata/v1/docs/decisions/product-audit.json")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestVersion1Opens(t *testing.T) {
	data := firstVersion(t)
	for _, saved := range [][]byte{data, append([]byte("\ufeff"), bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))...)} {
		s, err := Parse("state", saved)
		if err != nil {
			t.Fatal(err)
		}
		if got := s.Encode(); !bytes.Equal(got, data) {
			t.Errorf("it is saved again as\n%s", got)
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	for _, c := range [][3]string{
		{`"version": 1`, `"version": 3, "new": 1`, "has version 3"},
		{`"version": 1,`, ``, "no version"},
		{`"id":"S1.2"`, `"id":"S1.1"`, "two statements have the id S1.1"},
		{`"id":"S1.2"`, `"id":"S1.999"`, "never given out"},
		{`"verdict":"approved"`, `"verdict":"auto_approved"`, "is not one of"},
		{`"verdict":"approved"`, `"verdikt":"approved"`, "unknown field"},
		{`"file":"docs/adr/`, `"file":"../adr/`, "not a file of the project"},
		{`"statements": [`, `"statements": [null,`, "is null"},
	} {
		_, err := Parse("state", bytes.Replace(firstVersion(t), []byte(c[0]), []byte(c[1]), 1))
		if err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %s: got %v, want %q", c[1], err, c[2])
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(firstVersion(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		if s, err := Parse("state", data); err == nil {
			saved := s.Encode()
			if again, err := Parse("state", saved); err != nil || !bytes.Equal(again.Encode(), saved) {
				t.Fatalf("%s does not read back: %v", saved, err)
			}
		}
	})
}
