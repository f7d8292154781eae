package prd

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/preflight/preflight/internal/words"
)

// Weakening is a criterion of which a change asks less, or something else.
type Weakening struct {
	// Was is the criterion before the change.
	Was Item
	How string
}

// Weakenings compares a PRD's items before and after a change.
func Weakenings(before, after []Item) (list []Weakening) {
	now := map[string]*Item{}
	for i := range after {
		now[after[i].Key] = &after[i]
	}
	const quoted = 80
	for _, was := range before {
		is := now[was.Key]
		var how string
		switch proof := proofOf(&was); {
		case is == nil:
			how = "removes or rewords the criterion " + words.Clip(was.Label(), quoted)
		case proof != "" && proof != proofOf(is):
			const swapped = "may weaken %s: its proof was %q and is %q"
			how = fmt.Sprintf(swapped, was.Key, words.Clip(proof, quoted),
				words.Clip(cmp.Or(proofOf(is), "none"), quoted))
		case Normalize(was.Text) != Normalize(is.Text):
			how = fmt.Sprintf("rewords %s, which read %q", was.Key, words.Clip(was.Text, quoted))
		default:
			continue
		}
		list = append(list, Weakening{was, how})
	}
	return list
}

// proofOf says what an item's entries run and require.
func proofOf(item *Item) string {
	var parts []string
	for _, entry := range item.Entries {
		if entry.SetAside != "" {
			continue
		}
		parts = slices.Concat(parts, []string{entry.Run, entry.Dir}, entry.Tests, entry.Files)
		if len(entry.Env) > 0 {
			parts = append(parts, fmt.Sprint(entry.Env))
		}
	}
	return join("; ", parts...)
}
