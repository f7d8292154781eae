package prd

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/claimid"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// maxOrphans bounds the searches for a nearest criterion, since each reads them all.
const maxOrphans = 10

// Item is one of a PRD's criteria, and what the maps say of it.
type Item struct {
	Criterion
	// Key is its id in a report: its own id if it has one, or a slug of its text.
	Key string
	// Entries are its commands, or the reason to set it aside. There is none if it is unmapped.
	Entries []config.Criterion
	Tags    []string

	// inMap is set if the entries are a map's, and not the configuration's.
	inMap bool
}

// Mapping is a PRD's criteria with their commands.
type Mapping struct {
	Items []Item
	// Config is the tree's configuration with the maps' criteria added; Maps holds those maps as TOML.
	Config *config.Config
	Maps   [][]byte
	// Orphans says of the first entries of a map that match nothing what is nearest.
	Orphans []string

	// orphanCount includes those that are not listed.
	orphanCount int
	// names holds the indices of the items that each normalised name stands for.
	names map[string][]int
	// shared holds the names that different criteria have, and that so stand for none.
	shared map[string]bool
}

// Items gives each criterion a key that no other has.
func Items(criteria []Criterion) []Item {
	items, taken := make([]Item, len(criteria)), map[string]bool{}
	repeats := map[string]int{}
	for i, criterion := range criteria {
		id := strings.NewReplacer("#", "", ",", "").Replace(criterion.ID)
		stem := cmp.Or(id, claimid.Slug(criterion.Text), "criterion")
		key := stem
		for taken[strings.ToLower(key)] {
			repeats[stem]++
			key = fmt.Sprintf("%s~%d", stem, repeats[stem]+1)
		}
		items[i], taken[strings.ToLower(key)] = Item{Criterion: criterion, Key: key}, true
	}
	return items
}

// spellings lists the names of a criterion, shortest first.
func spellings(c Item) []string {
	names := []string{c.Text}
	if c.ID != "" {
		names = []string{c.ID, c.Text, c.ID + ": " + c.Text, c.ID + " " + c.Text}
	}
	if c.Alias != "" {
		names = append(names, c.Alias)
	}
	if c.Group != "" {
		for _, name := range slices.Clone(names) {
			names = append(names, c.Group+": "+name)
		}
	}
	// The last resort, for one whose every other name is shared.
	return append(names, fmt.Sprintf("%s (line %d)", c.Text, c.Line))
}

func newMapping(criteria []Criterion) *Mapping {
	m := &Mapping{Items: Items(criteria), names: map[string][]int{}, shared: map[string]bool{}}
	whole := make([]string, len(criteria))
	for i, c := range criteria {
		whole[i] = Normalize(c.Group) + "\n" + Normalize(c.ID) + "\n" + Normalize(c.Text)
		for _, name := range spellings(m.Items[i]) {
			name = Normalize(name)
			// AC-1 or "Returns 200" under each of two stories: one command must not prove both.
			if others := m.names[name]; len(others) > 0 && whole[others[0]] != whole[i] {
				m.shared[name] = true
			} else if len(others) == 0 || others[len(others)-1] != i {
				m.names[name] = append(others, i)
			}
		}
	}
	for name := range m.shared {
		delete(m.names, name)
	}
	return m
}

// matches lists the items that an entry is about. An id counts only against the
// PRD's ids: a slug of words would take "< 200ms" for "> 200ms".
func (m *Mapping) matches(entry *config.Criterion) []int {
	id, title := entry.AsWritten()
	if found := m.names[Normalize(title)]; len(found) > 0 {
		return found
	}
	id = Normalize(claimid.Whole(id))
	return slices.DeleteFunc(slices.Clone(m.names[id]), func(i int) bool { return Normalize(m.Items[i].ID) != id })
}

// Map finds each criterion's commands: in the map that the user named, else in
// the one beside the PRD, else in the tree's configuration.
func (in *Input) Map(criteria []Criterion, base *config.Config) (*Mapping, error) {
	if in.Given.Path != "" && in.Given.Text == nil {
		const hint = "preflight verify --init writes one"
		return nil, &preflight.Error{Message: "there is no map " + in.Given.Name, Hint: hint}
	}
	m := newMapping(criteria)
	m.Config = base
	m.assign(base.Criteria, "")
	for _, file := range in.Files()[1:] {
		if file.Text == nil {
			continue
		}
		tables, err := m.tables(file)
		if err != nil {
			return nil, err
		}
		before := len(m.Config.Criteria)
		for _, table := range tables {
			if m.Config, err = m.Config.WithMap(table); err != nil {
				fault, _ := errors.AsType[*config.Error](err)
				message := fmt.Sprintf("%s:%d: %s", file.Name, fault.Line, fault.Message)
				return nil, &preflight.Error{Message: message, Hint: fault.Hint}
			}
		}
		m.Maps = append(m.Maps, tables...)
		m.assign(m.Config.Criteria[before:], file.Name)
	}
	if more := m.orphanCount - maxOrphans; more > 0 {
		m.Orphans = append(m.Orphans, fmt.Sprintf("and %d more of the map's entries match no criterion", more))
	}
	return m, nil
}

// assign lets the entries of one source replace those of the sources before it.
func (m *Mapping) assign(entries []config.Criterion, source string) {
	needed, replaced := map[string]bool{}, map[int]bool{}
	for i := range entries {
		for _, id := range entries[i].Needs {
			needed[id] = needed[id] || claimid.Whole(id) != claimid.Whole(entries[i].ID)
		}
	}
	for i := range entries {
		entry := &entries[i]
		found := m.matches(entry)
		if len(found) == 0 && source != "" && !needed[entry.ID] && claimid.Whole(entry.ID) == entry.ID {
			m.orphanCount++
			if m.orphanCount <= maxOrphans {
				m.Orphans = append(m.Orphans, m.orphan(source, entry.Title))
			}
		}
		for _, at := range found {
			item := &m.Items[at]
			item.Tags = append(item.Tags, entry.Tags...)
			if entry.Run == "" && entry.SetAside == "" && len(entry.Tests) == 0 {
				// Every PRD has an SC-001: another's command must not fill the gap that this map leaves.
				if !replaced[at] && item.mappedByID() {
					item.Entries = nil
				}
				continue
			}
			if !replaced[at] {
				item.Entries, replaced[at] = nil, true
			}
			item.Entries = append(item.Entries, *entry)
			item.inMap = source != ""
		}
	}
}

func (m *Mapping) orphan(source, title string) string {
	const quoted = 100
	name := strings.ToLower(words.Clip(title, quoted))
	if m.shared[Normalize(title)] {
		const several = `%s: %q names several criteria; tell them apart by id or text, or as "<their heading>: ..."`
		return fmt.Sprintf(several, source, words.Clip(title, quoted))
	}
	var nearest *Item
	least := 0
	for i := range m.Items {
		for _, candidate := range []string{m.Items[i].ID, m.Items[i].Text} {
			distance := levenshtein.ComputeDistance(name, strings.ToLower(words.Clip(candidate, quoted)))
			if candidate != "" && (nearest == nil || distance < least) {
				nearest, least = &m.Items[i], distance
			}
		}
	}
	const nearestIs = "%s: %q matches no criterion; the nearest is %q"
	return fmt.Sprintf(nearestIs, source, words.Clip(title, quoted), words.Clip(nearest.Label(), quoted))
}

// mappedByID reports whether the item's commands name only its id, and not its text.
func (item *Item) mappedByID() bool {
	return len(item.Entries) > 0 && !strings.Contains(Normalize(item.Entries[0].Title), Normalize(item.Text))
}

// Label is the criterion's id, if it has one, and its text.
func (item *Item) Label() string { return strings.TrimPrefix(item.ID+": "+item.Text, ": ") }

// Kind says why the criterion is of a kind, "security" or "structural", or "" if it is not.
// A tag of either kind settles it; otherwise the wording does.
func (item *Item) Kind(kind string, telling func(text string) string) string {
	tagged := func(tag string) bool {
		isTag := func(other string) bool { return strings.EqualFold(strings.TrimSpace(other), tag) }
		return slices.ContainsFunc(item.Tags, isTag)
	}
	stands := slices.ContainsFunc(item.Entries, func(entry config.Criterion) bool { return !entry.Struck })
	switch {
	case len(item.Entries) > 0 && !stands:
	case tagged(kind):
		return "is tagged " + kind
	case tagged("security"), tagged("structural"):
	case telling(item.Text) != "":
		return fmt.Sprintf("says %q", telling(item.Text))
	}
	return ""
}
