package record

import (
	"bytes"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestNextADR(t *testing.T) {
	for names, want := range map[string]string{
		"":                                      "ADR-001-use-go.md",
		"ADR-009-a.md ADR-034-b.md README.md":   "ADR-035-use-go.md",
		"0000-template.md 0009-a.md":            "0010-use-go.md",
		"adr_99_a.md":                           "adr_100_use_go.md",
		"2025-01-02-notes.md ADR-2.md 7-up.png": "ADR-3-use-go.md",
	} {
		if _, got := NextADR(strings.Fields(names), "Use ../Go!"); got != want {
			t.Errorf("after %q comes %s, want %s", names, got, want)
		}
	}
}

func TestOthersBytesStay(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("# Mine\r\n")
	const row = "| 2026-01-02T03:04:05Z | S1.1 | approved | it |"
	for _, mine := range []string{"", "# Mine", "\ufeff# Mine\r\n", "caf\xe9\n\n\n", "| a | b |\n|---|---|\n", utf16} {
		once, _ := Append([]byte(mine), []string{row})
		twice, err := Append(once, []string{row})
		rows, _ := Count(twice, row)
		headers, _ := Count(twice, "| Timestamp |")
		if err != nil || !bytes.HasPrefix(once, []byte(mine)) || !bytes.HasPrefix(twice, once) || rows != 2 || headers != 1 || !OnlyOurRows([]byte(mine), twice) {
			t.Errorf("the log %q became %q: %v", mine, twice, err)
		}

		first, _ := Report([]byte(mine), "one\n", "")
		second, err := Report(first, "two\n", "")
		direct, _ := Report([]byte(mine), "two\n", "")
		if err != nil || !bytes.HasPrefix(second, []byte(mine)) || !bytes.Equal(second, direct) || !OnlyOurReport([]byte(mine), second) {
			t.Errorf("the report %q became %q: %v", mine, second, err)
		}
		if mine != "" && (OnlyOurReport(nil, second) || OnlyOurRows(nil, twice)) {
			t.Errorf("%q passes for ours", mine)
		}
	}
}

func TestAFormatterLeavesNothingToKeep(t *testing.T) {
	const body = "| a | b |\n|---|---|\n"
	report, _ := Report(nil, body, "")
	formatted := bytes.Replace(report, []byte(body), []byte("| a   | b   |\n| --- | --- |\n"), 1)
	if got, _ := Report(formatted, body, body); !bytes.Equal(got, report) {
		t.Errorf("got %q", got)
	}
}

func TestAFrameGivesWhatParsingGives(t *testing.T) {
	ours, _ := Report([]byte("Above\n"), "one\n", "")
	for _, old := range [][]byte{nil, ours, append(bytes.Clone(ours), "\nBelow\n"...)} {
		want, _ := Report(old, "two\n", "")
		frame, ok := FrameOf(old)
		if got, _ := frame.Fill(func(out *bytes.Buffer) { out.WriteString("two\n") }); !ok || !bytes.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for _, change := range [][2]string{{"one", "one\nmine"}, {"\n", "\r\n"}, {"Above", string(ours)}} {
		if _, ok := FrameOf(bytes.ReplaceAll(ours, []byte(change[0]), []byte(change[1]))); ok {
			t.Errorf("%q went unnoticed", change)
		}
	}
}
