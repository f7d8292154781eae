//go:build linux

package bench

import (
	"fmt"
	"strings"
	"testing"
)

func BenchmarkAudit(b *testing.B) {
	f := newLab(b).in("specs")
	size := f.writeSpecs(sized(4095, 3))
	header("Specs", "Time", "Memory")
	f.timeAndMemory(fmt.Sprintf("`audit --check` on %.1f MB", float64(size)/1e6), "audit", "--check")
}

// writeSpecs writes a set of documents about so many features, with a wrong default for one in fifty, and returns its size.
func (f folder) writeSpecs(features int) (size int) {
	var list, spec, journeys, tests, settings, answers strings.Builder
	list.WriteString("# Features\n\n## Goal\n\nA depot ships an order within 2 days.\n\n## Out of scope\n\n- Air freight\n\n## Summary\n\n| ID | Feature | Status |\n|---|---|---|\n")
	spec.WriteString("# Spec\n\n## Components\n\n")
	settings.WriteString("# Settings\n\n| Key | Default | Meaning |\n|---|---|---|\n")
	answers.WriteString("# Decisions\n\n| ID | Topic | Decision | Status |\n|---|---|---|---|\n")
	nouns := strings.Fields("invoice parcel route label manifest pallet refund quote tariff driver dock crate permit survey ledger")
	sounds := strings.Fields("bal cor dun fen gal hob jut kel lum mar nok pol quo rin sut tav")
	for n := 1; n <= features; n++ {
		thing := sounds[n/256%16] + sounds[n/16%16] + sounds[n%16] + " " + nouns[n%len(nouns)]
		key := strings.ToUpper(strings.ReplaceAll(thing, " ", "_")) + "_ROWS"
		fmt.Fprintf(&list, "| F%d | Users can export the %s as a file | Planned |\n", n, thing)
		fmt.Fprintf(&spec, `### The %[2]s service

This component implements F%[1]d. The %[2]s service stores its records in Postgres, and publishes each change to the queue.
Validation of the %[2]s runs before its conversion. P95 latency of the %[2]s export is under %[3]d ms.

- A %[2]s is kept for %[4]d days.
- Guests cannot delete a %[2]s.
- `+"`%[5]s`"+` defaults to %[3]d.
- Assumed: one region serves every %[2]s.

`, n, thing, 100+n%400, 7+n%90, key)
		fmt.Fprintf(&journeys, "## UJ-%04[1]d: Export the %[2]s\n\n**Features**: F%[1]d\n\n1. The user opens the %[2]s.\n2. The app shows its %[3]d latest changes.\n3. The user chooses a format, and the app writes the file.\n\n", n, thing, 5+n%20)
		fmt.Fprintf(&tests, "### TC-%04[1]d: Export of the %[2]s\n\nCovers F%[1]d and UJ-%04[1]d. The exported file must hold all %[3]d changes of the %[2]s.\n\n", n, thing, 5+n%20)
		fmt.Fprintf(&settings, "| `%s` | %d | The most rows of a %s |\n", key, 100+n%400+n%50/49, thing)
		fmt.Fprintf(&answers, "| REQ-%04d | Retention | A %s is kept for %d days | confirmed |\n", n, thing, 7+n%90)
	}
	for name, text := range map[string]*strings.Builder{
		"feature-list": &list, "spec": &spec, "user-journeys": &journeys, "test-plan": &tests, "config-spec": &settings, "decisions/requirements-decisions": &answers,
	} {
		f.write("docs/"+name+".md", text.String())
		size += text.Len()
	}
	return size
}
