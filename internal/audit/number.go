package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/audit/state"
	"github.com/preflight/preflight/internal/audit/statement"
)

// numberOf gives the required documents 1 to 4 under any name, and each other one a number that it keeps.
func (s *Session) numberOf(d *spec.Document) *state.Document {
	const required = int(spec.Tests)
	fixed, next := d.Role != spec.Further && int(d.Role) <= required, required+1
	for _, known := range s.state.Documents {
		if fixed && known.Number == int(d.Role) || !fixed && known.Number > required && known.File == d.Path {
			known.File = d.Path
			return known
		}
		next = max(next, known.Number+1)
	}
	if fixed {
		next = int(d.Role)
	}
	added := &state.Document{File: d.Path, Number: next}
	s.state.Documents = append(s.state.Documents, added)
	return added
}

// number ties each entry to the record of its text, and gives the others ids that were never used.
func (s *Session) number(carry func(unmatched []*Entry)) {
	byKey, taken := map[string]*state.Record{}, map[string]bool{}
	for _, record := range s.state.Records {
		record.Gone, byKey[record.Key] = true, record
		if s.options.Folder != "" {
			taken[record.ID] = true
		}
	}
	var unmatched []*Entry
	for _, e := range s.now.entries {
		if !e.take(byKey[e.key]) {
			unmatched = append(unmatched, e)
		}
	}
	if carry != nil {
		carry(unmatched)
	}
	s.inherit(unmatched)
	undecided := &state.Record{} // one will do for all the statements, where nothing is saved
	for _, e := range unmatched {
		if e.record != nil {
			continue
		}
		e.ID, e.record = s.newID(e, taken), undecided
		if s.scribe != nil || e.IsFinding() {
			e.record = &state.Record{ID: e.ID, Key: e.key}
			s.state.Records = append(s.state.Records, e.record)
		}
	}
	for _, e := range s.now.entries {
		if e.IsFinding() && !e.IsQuestion() && e.record.Verdict == state.Undecided {
			// It is kept to show as resolved, but without its lines, or every edit above it would show in the state.
			e.record.Claim = new(e.Claim)
			e.record.Claim.Line, e.record.Claim.Source = 0, spec.Citation{}
		}
	}
}

// take gives an entry a record, unless either is taken.
func (e *Entry) take(record *state.Record) bool {
	if record == nil || !record.Gone || e.record != nil {
		return false
	}
	e.ID, e.record = record.ID, record
	record.Key, record.Section, record.Gone = e.key, "", false
	return true
}

// newID counts on in the entry's document. A listing of a folder saves no count, so there the id comes from the text.
func (s *Session) newID(e *Entry, taken map[string]bool) string {
	if s.options.Folder == "" {
		d := s.numberOf(s.file(e.File).doc)
		d.Last++
		return fmt.Sprintf("S%d.%d", d.Number, d.Last)
	}
	id := "S-" + e.key[:6]
	if e.IsFinding() {
		id = "F-" + e.key[:6]
	}
	for taken[id] {
		id += digest(id, e.key)[:1]
	}
	taken[id] = true
	return id
}

// inherit finds the records that are an entry's under another key: that of a dismissed finding
// of which only a part is left, and those of version 1 of the state, which are marked by their Section.
func (s *Session) inherit(unmatched []*Entry) {
	var decided []*state.Record
	old := map[string][]*state.Record{}
	for _, record := range s.state.Records {
		if record.Gone && record.Section != "" {
			old[record.Key] = append(old[record.Key], record)
		}
		if record.Gone && record.Claim != nil && (record.Section != "" || record.Verdict == state.Dismissed) {
			decided = append(decided, record)
		}
	}
	for _, e := range unmatched {
		if e.record != nil {
			continue
		}
		if len(old) > 0 && !e.IsFinding() && e.Kind != string(statement.Stale) {
			for _, text := range e.statements[0].Texts() {
				section := digest(e.Section...)[:6]
				e.take(first(old[digest(text)], func(r *state.Record) bool { return r.Gone && r.Section == section }))
			}
		}
		e.take(first(decided, func(r *state.Record) bool { return r.Gone && e.answeredBy(r) }))
		if e.record != nil && e.record.Basis[surroundings] == "" && !e.IsFinding() && !e.record.Verdict.Open() {
			// Version 1 saw other ids in the same words. What it knew of one that is still cited holds.
			basis, words := s.basis(e), strings.Join(e.Section, " ")+e.Text+e.statements[0].Passage.Text
			for name, was := range e.record.Basis {
				if basis[name] != "" || !strings.Contains(words, name) {
					basis[name] = was
				}
			}
			e.record.Basis = basis
		}
	}
	for _, record := range decided {
		if record.Gone && record.Verdict == state.Undecided && record.Action == "" {
			record.Claim = nil // a rule has changed, which resolves nothing
		}
	}
}

func (e *Entry) answeredBy(r *state.Record) bool {
	was := r.Claim
	isOtherLead := func(lead string) bool { return !strings.Contains(was.Text, lead) }
	switch {
	case (e.Kind == string(statement.Stale)) != (was.Kind == string(statement.Stale)), e.IsFinding() != (was.Rule != ""):
		return false
	case r.Verdict == state.Dismissed:
		return !slices.ContainsFunc(e.Finding.Parts, func(part string) bool { return r.Basis[part] == "" })
	case e.IsFinding():
		var texts []string
		for _, place := range e.Finding.Places {
			texts = append(texts, place.Text)
		}
		inOrder := digest(texts...)
		slices.Reverse(texts)
		samePlaces := slices.Contains([]string{inOrder, digest(texts...)}, r.Basis["a place that it names"])
		return samePlaces || r.Verdict != state.Approved && was.Rule == e.Rule && was.File == e.File && was.Quote == e.Quote
	case was.File != e.File || !slices.Equal(was.Section, e.Section):
		return false
	case slices.ContainsFunc(e.statements[0].Leads(), isOtherLead):
		return false
	case r.Verdict == state.Modified:
		return r.Feedback == e.Quote
	default:
		return was.Quote == e.Quote
	}
}

// surroundings is the basis that reopens a verdict after an edit changes the text next to it.
const surroundings = "the text around it"

// definitions holds the passages that define each id of each folder, and the text directly under each heading.
type definitions struct {
	passages map[[2]string][]*spec.Passage
	bodies   map[*spec.Passage][]string
}

func (d *definitions) index(set *spec.Set) {
	d.passages, d.bodies = map[[2]string][]*spec.Passage{}, map[*spec.Passage][]string{}
	// A later document is the home of these ids, which an earlier one may merely list.
	home := map[string]spec.Role{"REQ": spec.Decisions, "UJ": spec.Journeys, "TC": spec.Tests}
	for _, document := range slices.Concat(set.Audited, []*spec.Document{set.Decisions}) {
		if document == nil {
			continue
		}
		for _, definition := range document.Definitions() {
			key := [2]string{document.Folder, string(definition.ID.Key())}
			role, hasHome := home[definition.ID.Family()]
			if known := d.passages[key]; len(known) == 0 || known[0].Document == document {
				d.passages[key] = append(known, definition.Passage)
			} else if hasHome && role == document.Role {
				d.passages[key] = []*spec.Passage{definition.Passage}
			}
		}
		for _, p := range document.Passages {
			if p.Form != spec.Heading {
				d.bodies[p.Under] = append(d.bodies[p.Under], p.Text)
			}
		}
	}
}

// basis digests what a verdict depends on besides its text: the definition of each id in
// its words, its row and its headings. The keys are shown to the owner when a digest changes.
func (s *Session) basis(e *Entry) map[string]string {
	basis, d := map[string]string{}, &s.now.definitions
	if e.Finding != nil {
		for _, part := range e.Finding.Parts {
			basis[part] = "part"
		}
		return basis
	}
	if e.Kind == string(statement.Stale) {
		basis["the hotfix or incident"] = digest(e.Source.Quote)
	}
	if d.passages == nil {
		d.index(s.now.set)
	}
	own := e.statements[0].Passage
	named, cited := spec.Cited(own.Text), spec.Cited(strings.Join(e.statements[0].Identity()[1:], " | "))
	if own.Form == spec.Row {
		cited = append(cited, named...)
	}
	for _, id := range cited {
		defining := d.passages[[2]string{own.Document.Folder, string(id.Key())}]
		if defining == nil {
			defining = d.passages[[2]string{"", string(id.Key())}]
		}
		// A statement that is part of an id's definition does not rest on its neighbours.
		within := !slices.Contains(named, id) || slices.Contains(defining, own) || slices.Contains(defining, own.Under)
		var texts []string
		for _, p := range defining {
			if p != own {
				texts = append(texts, p.Text)
			}
			if !within {
				texts = append(texts, digest(d.bodies[p]...))
			}
		}
		basis[string(id)] = digest(texts...)[:8]
	}
	return basis
}
