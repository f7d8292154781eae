package statement

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/testutil"
)

func TestAChangedClaimIsNeverApproved(t *testing.T) {
	// A sentence takes one choice from each slot.
	slots := [][]string{
		{"The gateway", "The importer", "Each tenant", "The mobile client"},
		{"sends", "does not send", "may send", "should send", "stores", "cannot store"},
		{"", "at most", "at least", "under", "about"},
		{"1", "2", "2.5", "25", "250", "1,500"},
		{"MB", "GB", "Mb", "MiB", "rows", "%"},
		{"", "per second", "per minute", "per day", "per user"},
		{"", "before checkout", "after checkout", "to the archive", "from the archive", "without encryption"},
	}
	layouts := []string{"- %s", "## REQ-001\n\n%s", "Q: What is the policy?\nA: %s", table("Capacity | %s")}
	testutil.Check(t, 400, func(r *rapid.T) {
		var said []string
		for _, choices := range slots {
			said = append(said, rapid.SampledFrom(choices).Draw(r, "word"))
		}
		sentence := func(parts []string) string { return strings.Join(strings.Fields(strings.Join(parts, " ")), " ") + "." }
		log := fmt.Sprintf(rapid.SampledFrom(layouts).Draw(r, "layout"), sentence(said))
		if s := rated(t, log, sentence(said)); s.Confidence != High {
			r.Fatalf("%q does not approve itself: %s", log, s.Reason)
		}
		for i, choices := range slots {
			changed := slices.Clone(said)
			changed[i] = rapid.SampledFrom(choices).Filter(func(choice string) bool { return choice != said[i] }).Draw(r, "change")
			if rated(t, log, sentence(changed)).Confidence == High {
				r.Fatalf("%q approves %q", log, sentence(changed))
			}
			if len(Merge(extracted(t, "- "+sentence(said)+"\n- "+sentence(changed)))) != 2 {
				r.Fatalf("%q is merged with %q", sentence(said), sentence(changed))
			}
		}
	})
}

func FuzzStatements(f *testing.F) {
	f.Add(sample, table("Where are sessions stored? | In Redis, not 5 ms or A"))
	f.Add("> a **b. C** is 1/s. `D. E` [f. G][h]\\\n> It is. ⚠️ Denied in audit (S1.1): x — User: \"y\" Z is.", "- Q: Can A or B?\n  - A: No; 1,0 k max")
	f.Fuzz(checkStatements)
}

func TestAnyJumbleOfWordsAndMarksIsRead(t *testing.T) {
	pieces := strings.Split("the¦A¦is¦are¦not¦can¦or¦and¦by¦in¦for¦after¦at most¦max¦5¦ms¦per¦stored¦uses¦Redis¦API¦calls¦who¦what¦out of scope¦default¦"+
		"yes¦No,¦Q:¦A:¦REQ-001¦F1¦?¦.¦;¦,¦:¦(¦)¦**¦`¦~~¦\\¦|¦\n¦\n\n¦\n-¦\n  -¦\n1.¦\n>¦\n##¦[x]¦\n|a|Answer|\n|-|-|\n|¦⚠️ Denied in audit (¦— User: \"¦\"", "¦")
	jumble := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 3, 25), func(words []string) string { return strings.Join(words, " ") })
	testutil.Check(t, 1500, func(r *rapid.T) {
		text := jumble.Draw(r, "text")
		checkStatements(t, text, jumble.Draw(r, "log")+" "+text)
	})
}

// checkStatements holds of any text: its statements are in order, and each quote is exactly what stands in its place.
func checkStatements(t *testing.T, text, log string) {
	d, err := spec.Read("spec.md", spec.Design, []byte(text))
	decisions, logErr := spec.Read("log.md", spec.Decisions, []byte(log))
	if err != nil || logErr != nil {
		return
	}
	all := Extract(d, []Proposal{{Quote: log, Kind: Feature}})
	var edits []markdown.Edit
	for i, s := range all {
		if s.Quote() == "" || s.Text() == "" || spec.ComparePositions(s.From, s.To) >= 0 || i > 0 && spec.ComparePositions(s.From, all[i-1].To) < 0 {
			t.Fatalf("%q is empty or out of order", s.Quote())
		}
		edits = append(edits, markdown.Edit{From: s.From, To: s.To, Markup: s.Quote()})
	}
	data, err := d.Markdown.Apply(edits...)
	if err != nil {
		t.Fatal(err)
	}
	if isASCII := !strings.ContainsFunc(text, func(r rune) bool { return r > '~' || r == '\r' }); isASCII && string(data) != text {
		t.Fatalf("the quotes are not what stands there: %q", data)
	}
	rater := NewRater(&spec.Set{Decisions: decisions, Brief: decisions, History: []*spec.Document{decisions}})
	for _, repeats := range Merge(all) {
		rater.Rate(repeats, spec.Citation{})
	}
}
