package consistency

import (
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/words"
)

// amount returns a setting's value as a number, in the unit of its key if it has none of its own.
func (s *setting) amount() (q quantity, ok bool) {
	found := quantities(s.value)
	if len(found) != 1 || found[0].text != s.value {
		return q, false
	}
	if q = found[0]; q.unit.dimension == plain {
		q.unit = s.unit
	}
	return q, true
}

func switchValue(value string) string {
	switch value = strings.ToLower(value); value {
	case "true", "on", "yes", "enabled", "1":
		return "on"
	case "false", "off", "no", "disabled", "0":
		return "off"
	}
	return strings.TrimSuffix(strings.TrimPrefix(value, "./"), "/")
}

func (s *setting) agrees(other *setting) bool {
	a, isNumber := s.amount()
	b, otherIsNumber := other.amount()
	if isNumber && otherIsNumber {
		return a.equals(b) || s.value == other.value && s.unit == other.unit
	}
	return switchValue(s.value) == switchValue(other.value)
}

// references returns the defaults of one key that the others must agree with: those of the config spec, or else the spec's.
// A short key such as "timeout" may stand in several sections, for several things.
func references(same []*setting) []*setting {
	for _, role := range [...]spec.Role{spec.Settings, spec.Design} {
		var found []*setting
		for _, s := range same {
			global := s.key == strings.ToUpper(s.key) || strings.Contains(s.key, ".") || s.node.Form != spec.Row
			if s.node.role() == role && (found == nil || !global && !slices.ContainsFunc(found, func(f *setting) bool { return f.node.Under == s.node.Under })) {
				found = append(found, s)
			}
		}
		if found != nil {
			return found
		}
	}
	return nil
}

func (p *plan) checkDefaults(r *report) {
	r.Unread = "no default is stated in two places"
	disagree := func(said, reference *setting) {
		r.add(at(said.node, reference.node), "%s defaults to %s in %s, but %s says %s",
			reference.key, reference.value, reference.node.file(), said.node.file(), said.value)
	}
	var keys [][]*setting
	stated := map[*node][]*setting{}
	for _, s := range p.settings.all {
		same := p.settings.byName[bag(s.terms)]
		if s != same[0] {
			continue
		}
		known := references(same)
		if known != nil && known[0].node.role() == spec.Settings {
			keys = append(keys, known)
		}
		for _, other := range same {
			if known == nil || slices.Contains(known, other) {
				continue
			}
			stated[other.node] = append(stated[other.node], known[0])
			if r.Read++; !slices.ContainsFunc(known, other.agrees) {
				disagree(other, known[0])
			}
		}
	}
	for _, m := range p.mentionsOf(keys) {
		if reference := m.known[0]; !slices.Contains(stated[m.clause.node], reference) {
			said := m.values()
			if r.Read += min(len(said), 1); said != nil && !slices.ContainsFunc(said, func(s *setting) bool { return slices.ContainsFunc(m.known, s.agrees) }) {
				disagree(said[0], reference)
			}
		}
	}
}

// keyMention is a clause that speaks of a setting, by its key or in the key's words.
type keyMention struct {
	clause   *clause
	known    []*setting
	terms    []string
	from, to int
	literal  bool
}

var (
	// These words of a key are often left out of a sentence about it.
	minorWord = anyOf("max|maximum|num|number|count|default|enable|limit|size|interval|length")
	bound     = anyOf("between|range|at least|minimum|p50|p90|p95|p99|about|around|typically")
	statesIt  = words.Pattern(`^\W?(?: (?:is|of|at|to)| ?[:=]| \() ?(\S.*)`)
)

// mentionsOf finds the clauses outside the config spec that speak of its keys. Of two keys for the same words, the longer wins.
func (p *plan) mentionsOf(keys [][]*setting) []*keyMention {
	prefixes := map[string]int{}
	for _, known := range keys {
		prefixes[known[0].terms[0]]++
	}
	var all []*keyMention
	byClause := map[*clause][]*keyMention{}
	for _, known := range keys {
		key, list := known[0].key, known[0].terms
		// The NOTES of NOTES_PORT, or the server of server.port, is rarely said.
		if len(list) > 1 && (len(keys) > 1 && 2*prefixes[list[0]] > len(keys) && !minorWord.has(token{stem: list[0]}) || strings.Contains(key, ".")) {
			list = list[1:]
		}
		if major := slices.DeleteFunc(slices.Clone(list), func(stem string) bool { return minorWord.has(token{stem: stem}) }); len(major) > 0 {
			list = major
		}
		for _, c := range p.holding(list) {
			role := c.node.role()
			if role == spec.Settings || c.node.Form == spec.Code || role != spec.Design && role != spec.Features && !defaultWord.in(c.tokens) {
				continue
			}
			m := &keyMention{clause: c, known: known, terms: list, literal: strings.Contains(c.text, key) && keyName().MatchString(key)}
			if m.from, m.to = c.span(list); m.literal || m.to-m.from <= len(list)+4 && !m.qualified() {
				all, byClause[c] = append(all, m), append(byClause[c], m)
			}
		}
	}
	fit := func(m *keyMention) int { return shared(m.known[0].terms, stems(m.clause.tokens)) }
	return slices.DeleteFunc(all, func(m *keyMention) bool {
		return !m.literal && slices.ContainsFunc(byClause[m.clause], func(other *keyMention) bool {
			return other != m && other.from < m.to && m.from < other.to && (other.literal || fit(other) > fit(m) || fit(other) == fit(m) && other.fitsValue())
		})
	})
}

func (m *keyMention) fitsValue() bool { return slices.ContainsFunc(m.values(), m.known[0].agrees) }

// qualified reports whether a one-word key is narrowed to something else, as "timeout" is in "the database timeout".
func (m *keyMention) qualified() bool {
	all := m.clause.tokens
	if len(m.terms) > 1 || m.from == 0 || all[m.from].text != all[m.from].stem && !strings.HasSuffix(all[m.from].text, "e") {
		return false
	}
	before := all[m.from-1]
	return !filler.has(before) && !minorWord.has(before) && !isDigit(before.text[0]) && unitOf(before.text).dimension == plain &&
		!strings.HasSuffix(before.text, "s") && !slices.Contains(m.known[0].terms, before.stem)
}

// values returns what a clause may be giving as the setting's value. It agrees if any of them does.
func (m *keyMention) values() []*setting {
	c, reference := m.clause, m.known[0]
	says := func(value string) *setting { return &setting{value: value, node: c.node, unit: reference.unit} }
	byDefault := defaultWord.in(c.tokens)
	if !byDefault && (override.in(c.tokens) || bound.in(c.tokens)) || deniedBefore(c.tokens, m.from) {
		return nil
	}
	text := c.text
	// In a row of two cells, the second holds the value.
	if n := c.node; c.cell == 0 && len(n.cells) > 1 && (len(n.cells) == 2 || valueColumn.is(n.columns[1])) {
		text += ": " + n.cells[1]
	}
	if amount, ok := reference.amount(); ok {
		var found []*setting
		for _, q := range quantities(text) {
			place := len(tokens(text[:q.from]))
			distance := max(m.from-place-1, place-m.to)
			measured := q.unit.dimension != plain
			if measured && (q.unit.dimension == amount.unit.dimension || amount.unit.dimension == plain && m.measures(q.unit.dimension)) && distance <= 8 ||
				!measured && (amount.unit.dimension == plain || m.literal || byDefault) && distance <= 3 {
				found = append(found, says(q.text))
			}
		}
		return found
	}
	value := statedDefault(text)
	_, after, _ := strings.Cut(strings.ToLower(text), c.tokens[m.to-1].text)
	if found := statesIt().FindStringSubmatch(after); value == "" && found != nil {
		// "The log level is info" states a value; "the log level is shown in the header" does not.
		if value = firstOf(found[1]); len(terms(withoutAsides(found[1]))) > len(terms(value)) && !byDefault || strings.HasSuffix(value, "ed") && switchValue(value) == value || strings.HasSuffix(value, "able") {
			value = ""
		}
	}
	if isSwitch := func(v string) bool { return switchValue(v) == "on" || switchValue(v) == "off" }; value == "" || isSwitch(value) != isSwitch(reference.value) {
		return nil
	}
	return []*setting{says(value)}
}

var (
	timeWord = anyOf("timeout|ttl|interval|delay|duration|expiry|retention|age|period|backoff|lifetime")
	sizeWord = anyOf("size|memory|quota")
)

// measures reports whether a key without a unit is for a time or a size.
func (m *keyMention) measures(d dimension) bool {
	all := tokens(m.known[0].key)
	return d == seconds && timeWord.in(all) || d == bytes && sizeWord.in(all)
}
