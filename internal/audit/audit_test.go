package audit_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/preflight/preflight/internal/audit"
	"github.com/preflight/preflight/internal/audit/state"
	"github.com/preflight/preflight/internal/audit/view"
	"github.com/preflight/preflight/internal/testutil"
)

type fataler interface{ Fatal(...any) }

func must(t fataler, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

const specs = "../../testscripts/audit/testdata"

func decide(t fataler, dir string, requests ...audit.Request) (*audit.Result, error) {
	session, err := audit.Open(context.Background(), audit.Options{Dir: dir}, view.Scribe{})
	must(t, err)
	defer session.Close()
	_, err = session.Decide(false, requests...)
	return session.Result(), err
}

func standing(r *audit.Result) (lines []string) {
	for _, e := range r.Entries {
		lines = append(lines, fmt.Sprintln(e.ID, e.Verdict, e.Present, e.Text))
	}
	slices.Sort(lines)
	return lines
}

// Whatever verdicts follow each other, an id of the first listing means the same statement,
// no other statement is lost, and the next run sees what this one saw.
func TestVerdictsInAnyOrder(t *testing.T) {
	parent := t.TempDir()
	testutil.Check(t, 25, func(t *rapid.T) {
		dir, err := os.MkdirTemp(parent, "")
		must(t, err)
		must(t, os.CopyFS(dir, os.DirFS(specs)))
		first, err := audit.Check(context.Background(), audit.Options{Dir: dir})
		must(t, err)
		touched := map[string]bool{}
		for step := range 6 {
			request := audit.Request{
				ID:      first.Entries[rapid.IntRange(0, len(first.Entries)-1).Draw(t, "statement")].ID,
				Verdict: rapid.SampledFrom([]state.Verdict{state.Approved, state.Denied, state.Modified, state.Skipped}).Draw(t, "verdict"),
				Text:    rapid.SampledFrom([]string{"", fmt.Sprintf("A note must be at most %d words.", step+2), "hm | `no"}).Draw(t, "text"),
			}
			now, err := decide(t, dir, request)
			if err != nil {
				if !strings.Contains(err.Error(), "takes its new text") && !strings.Contains(err.Error(), "cannot be found any more") {
					t.Fatal(err)
				}
				continue
			}
			touched[request.ID] = true
			if got := now.Find(request.ID); got == nil || got.Verdict != request.Verdict {
				t.Fatalf("%+v gave %+v", request, got)
			}
			for _, was := range first.Entries {
				if e := now.Find(was.ID); !touched[was.ID] && (e == nil || !e.Present || !strings.Contains(e.Quote, was.Quote) || e.Verdict != was.Verdict && e.Verdict != state.Undecided) {
					t.Fatalf("after %+v, %s (%s) is %+v", request, was.ID, was.Text, e)
				}
			}
			next, err := audit.Check(context.Background(), audit.Options{Dir: dir})
			must(t, err)
			if !slices.Equal(standing(now), standing(next)) {
				t.Fatalf("after %+v the run saw\n%s\nand the next\n%s", request, standing(now), standing(next))
			}
		}
	})
}

// The state was left by the first release, before it had written anything else.
func TestAVersion1RunIsFinished(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("state/testdata/v1")))
	result, err := decide(t, dir)
	must(t, err)
	if c := result.Count(""); c.By[state.Approved] != 1 || c.By[state.Denied] != 1 || c.By[state.Modified] != 1 || c.By[state.Skipped] != 1 {
		t.Errorf("the verdicts are %+v", c)
	}
	for file, want := range map[string]string{
		"docs/spec.md": "The API runs as two containers.", "docs/decisions/product-decisions.md": "| modified |", result.ADRs[0]: "02-verify-plan",
	} {
		if data, _ := os.ReadFile(filepath.Join(dir, file)); strings.Count(string(data), want) != 1 {
			t.Errorf("%s lacks %q:\n%s", file, want, data)
		}
	}
}
