package spec

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/preflight/preflight/internal/testutil"
)

func TestCited(t *testing.T) {
	for text, want := range map[string]string{
		"F12, F7.g and REQ-014.":         "F12 F7.g REQ-014",
		"UJ-DEV-002 (TC-M003)":           "UJ-DEV-002 TC-M003",
		"UJ-DEV-003b":                    "UJ-DEV-003b",
		"F16–F19":                        "F16 F17 F18 F19",
		"F9-F11":                         "F9 F10 F11",
		"F9-11":                          "F9 F10 F11",
		"F1 – F3":                        "F1 F2 F3",
		"F1 - F3":                        "F1 F2 F3",
		"F1 through F3":                  "F1 F2 F3",
		"UJ-027–030":                     "UJ-027 UJ-028 UJ-029 UJ-030",
		"UJ-009..UJ-011":                 "UJ-009 UJ-010 UJ-011",
		"UJ-037/038":                     "UJ-037 UJ-038",
		"UJ-013/015–017":                 "UJ-013 UJ-015 UJ-016 UJ-017",
		"UJ-037 / 038":                   "UJ-037 UJ-038",
		"UJ-001, 002 and 004":            "UJ-001 UJ-002 UJ-004",
		"UJ-101, 200 times":              "UJ-101",
		"F6+F21":                         "F6 F21",
		"F7.a–F7.c, F7.h/i":              "F7.a F7.b F7.c F7.h F7.i",
		"TC-M001–M003":                   "TC-M001 TC-M002 TC-M003",
		"TC-M001/TC-M003":                "TC-M001 TC-M003",
		"TC-F6-010..012":                 "TC-F6-010 TC-F6-011 TC-F6-012",
		"TC-F1-001/F2":                   "TC-F1-001 F2",
		"F6.bulletin, F7-only, non-F8":   "F6 F7 F8",
		"F1 – 30 seconds, F2 to 5 ms":    "F1 F2",
		"F3–F1":                          "F3 F1",
		"F3-UJ-001":                      "F3 UJ-001",
		"F1–F99999":                      "F1 F99999",
		"功能F1和F2":                        "F1 F2",
		"UTF-8, SHA-256, F16_LIVE, F1x2": "",
		"PDF1, #F00F00, S3, P95":         "",
	} {
		if got := strings.Trim(fmt.Sprint(Cited(text)), "[]"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestReferences(t *testing.T) {
	for text, want := range map[string]string{
		"FR-2.8, T110 [US6], R1.2b":           "FR-2.8,T110,US6,R1.2b",
		"Requirements: 1.2, 1.3 and 2.1":      "Requirement 1.2,Requirement 1.3,Requirement 2.1",
		"Requirements 1.1-1.3":                "Requirement 1.1,Requirement 1.2,Requirement 1.3",
		"(AC: 1, 3-4) (AC: #6)":               "AC 1,AC 3,AC 4,AC 6",
		"User Story 2, Story 1.4, Property 3": "US2,Story 1.4,Property 3",
		"Requirements: 2.5 GB. Stories: 5":    "",
	} {
		var got []string
		for _, m := range References(text) {
			for _, id := range m.IDs {
				got = append(got, string(id))
			}
		}
		if strings.Join(got, ",") != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestKey(t *testing.T) {
	for _, same := range [][2]ID{{"UJ-001", "UJ-1"}, {"UJ001", "UJ-01"}, {"F-01", "F1"}, {"TC-M003", "TC-M3"}} {
		if same[0].Key() != same[1].Key() {
			t.Errorf("%v differ", same)
		}
	}
	for _, apart := range [][2]ID{{"F1", "F10"}, {"F10", "F100"}, {"F101", "F11"}, {"TC-F1-11", "TC-F11-1"}, {"UJ-001", "UJ-DEV-001"}, {"F7", "F7.a"}} {
		if apart[0].Key() == apart[1].Key() {
			t.Errorf("%v are the same", apart)
		}
	}
}

func TestARangeIsItsIDs(t *testing.T) {
	testutil.Check(t, 500, func(t *rapid.T) {
		format := rapid.SampledFrom([]string{"F%d", "UJ-%03d", "UJ-DEV-%03d", "TC-M%03d", "TC-F7-%03d", "REQ-%d"}).Draw(t, "format")
		from := rapid.IntRange(1, 120).Draw(t, "from")
		to := from + rapid.IntRange(1, 40).Draw(t, "length")
		end := fmt.Sprintf(format, to)
		if rapid.Bool().Draw(t, "short") {
			_, end = ID(end).split()
		}
		var want []ID
		for n := from; n <= to; n++ {
			want = append(want, ID(fmt.Sprintf(format, n)))
		}
		text := "Covers " + fmt.Sprintf(format, from) + rapid.SampledFrom([]string{"–", "..", "…", "—"}).Draw(t, "dash") + end + "."
		if got := Cited(text); !slices.Equal(got, want) {
			t.Fatalf("%s: got %v", text, got)
		}
	})
}

func FuzzMentions(f *testing.F) {
	for _, seed := range []string{"F16–F19", "UJ-013/015–017", "F7.h/i", "TC-M001–M003 F6+F21", "A-1-B-2"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, m := range References(text) {
			if m.To > len(text) || m.IDs[0].Series() == "" {
				t.Fatalf("%+v is no id of the text", m)
			}
		}
		end := 0
		for _, m := range Mentions(text) {
			if m.From < end || m.To <= m.From || !strings.HasPrefix(text[m.From:m.To], string(m.IDs[0])) {
				t.Fatalf("%+v is not where it says", m)
			}
			end = m.To
			for _, id := range m.IDs {
				if again := Cited(string(id)); len(again) != 1 || again[0] != id || id.Key().Key() != id.Key() {
					t.Fatalf("%q reads back as %q", id, again)
				}
			}
		}
	})
}

func TestDefinitions(t *testing.T) {
	for markup, want := range map[string]string{
		"### F1: Search":                                             "F1 Search",
		"## 3.1 Feature F1 — Search":                                 "F1 Search",
		"## Search (F1)":                                             "F1 Search",
		"- **F1**: Search":                                           "F1 Search",
		"- [x] **F1** Search":                                        "F1 Search",
		"**F1 – Search**":                                            "F1 Search",
		"### TC-001 / TC-002":                                        "TC-001 ;TC-002 ",
		"| Name | ID |\n|-|-|\n| Search | F1 |":                      "F1 Search",
		"F1 needs a login.":                                          "",
		"- F1 needs a login.":                                        "",
		"```\nF1: Search\n```":                                       "",
		"### F1: Admin routes removed":                               "F1 Admin routes removed",
		"- F1: ~~Find~~ Search":                                      "F1 Find Search",
		"### F1: Fax — Superseded by F6":                             "F1 Fax — Superseded by F6 retired",
		"- F1: Fax (deprecated)":                                     "F1 Fax (deprecated) retired",
		"- ~~F1: Fax~~":                                              "F1 Fax retired",
		"|ID|Name|Status|\n|-|-|-|\n|F1|Fax|Deprecated|":             "F1 Fax retired",
		"|ID|Name|Status|\n|-|-|-|\n|F1|Fax|Was deprecated|":         "F1 Fax",
		"|ID|Name|\n|-|-|\n|F1|Removed items list|":                  "F1 Removed items list",
		"|ID|Name|Status|\n|-|-|-|\n|F1|Fax|~~Deprecated~~ Planned|": "F1 Fax",
		`- ⚠️ Denied in audit (S1.3): F1: Fax — User: "no"`:          "",
		"|ID|Name|\n|-|-|\n|F1|⚠️ Denied in audit (S1.3): Fax — User: \"no\"|": "F1  retired",
		`- F1: ⚠️ Denied in audit (S1.3): Fax — User: "no"`:                    "F1  retired",
	} {
		d, err := Read("a.md", Features, []byte(markup))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, definition := range d.Definitions() {
			line := string(definition.ID) + " " + definition.Title
			if definition.Retired {
				line += " retired"
			}
			got = append(got, line)
		}
		if strings.Join(got, ";") != want {
			t.Errorf("%q: got %q, want %q", markup, got, want)
		}
	}
}

func TestWithoutDenied(t *testing.T) {
	for text, want := range map[string]string{
		`A. ⚠️ Denied in audit (S1.3): B. — User: "say "no"" C.`:                                 "A.  C.",
		`⚠️ Denied in audit (S1.3): B. — User: "x" C. ⚠️ Denied in audit (S1.4): D. — User: "y"`: "C.",
		`⚠️ Denied in audit (S1.3): B. — User: "x" It shows "Saved" for F2.`:                     `It shows "Saved" for F2.`,
		`Denied in audit (twice) is a label.`:                                                    "Denied in audit (twice) is a label.",
	} {
		if got := WithoutDenied(text); got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}
