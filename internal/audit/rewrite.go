package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/audit/edit"
	"github.com/preflight/preflight/internal/audit/english"
	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/audit/state"
	"github.com/preflight/preflight/internal/audit/statement"
	"github.com/preflight/preflight/internal/words"
)

// placeOf returns what an edit of a finding's nth place replaces.
// Code has no such place, nor has a document's title, which stands for a gap in it.
func (e *Entry) placeOf(n int) (edit.Place, bool) {
	if n >= len(e.Finding.Places) {
		return edit.Place{}, false
	}
	p := e.Finding.Places[n]
	if len(p.Source) == 0 || p.Level == 1 && p == p.Document.Passages[0] && len(p.Defines()) == 0 {
		return edit.Place{}, false
	}
	from, to := statement.Around(p, e.Finding.Quotes[n])
	return edit.Place{Passage: p, From: from, To: to, Claim: e.Finding.Quotes[n]}, true
}

// Written returns the markup that an edit would replace: a statement's, or that at a finding's nth place.
func (e *Entry) Written(n int) string {
	if e.Finding == nil {
		return e.Quote
	}
	if at, ok := e.placeOf(n); ok {
		return at.Passage.Document.Quote(at.From, at.To)
	}
	return ""
}

// leadingLabel has a checkbox in its first group, and what may be an id or a task's number in its second.
var leadingLabel = words.Pattern(`^(\[.\]\*? )?((?:\*\*[^*]+\*\*[:.]?|\S+:|[A-Z]+-?\d\S*|\d+\.[\d.]*) )?`)

// relabelled gives new text the checkbox and the id of the old, unless it has its own.
func relabelled(old, text string) string {
	was, now := leadingLabel().FindStringSubmatch(old), leadingLabel().FindStringSubmatch(text)
	isID := func(label string) bool {
		return len(spec.Cited(label)) > 0 || was[1] != "" && label != "" && english.IsDigit(label[0])
	}
	text = text[len(now[1]):]
	if isID(was[2]) && !isID(now[2]) {
		text = was[2] + text
	}
	return cmp.Or(now[1], was[1]) + text
}

// places lists where a verdict edits: at a statement and its repeats, or at one place of a finding.
func (s *Session) places(event *Event, n int) (places []edit.Place, err error) {
	e := event.Entry
	for _, st := range e.statements {
		beside := func(other *statement.Statement) bool { return other != st && other.Passage == st.Passage }
		shared := slices.ContainsFunc(s.now.entries, func(e *Entry) bool { return slices.ContainsFunc(e.statements, beside) })
		places = append(places, edit.Place{Passage: st.Passage, From: st.From, To: st.To, Claim: st.Text(), Shared: shared})
	}
	if e.Finding == nil {
		return places, nil
	}
	at, ok := e.placeOf(n)
	written := e.Written(n)
	switch {
	case !ok:
		return nil, refusal(fmt.Sprintf("%s has no place %d to fix here", e.ID, n+1), "edit the file, or dismiss it")
	case at.Passage.Form != spec.Row && len(english.Sentences(written)) > max(len(english.Sentences(event.Text)), 1):
		return nil, refusal("the place has several sentences, and the others would be lost", "it reads: "+written)
	case event.Verdict != state.Modified:
	case at.Passage.Form == spec.Row && edit.Cells(event.Text) != edit.Cells(written):
		return nil, refusal("the place is a row, so its new text needs every cell", "it reads: "+written)
	default:
		event.Text = relabelled(written, event.Text)
	}
	return []edit.Place{at}, nil
}

func spliced(f *file, splices []edit.Splice) (*file, error) {
	data, err := edit.Apply(f.doc.Markdown, splices)
	if err != nil {
		return nil, err
	}
	return parse(spec.File{Path: f.doc.Path, Role: f.doc.Role}, append([]byte{}, data...))
}

// adopt makes an edit in memory, and notes it for the disk.
func (s *Session) adopt(old, changed *file, splices []edit.Splice) {
	change := state.Change{File: old.doc.Path, From: old.id, To: changed.id}
	s.files[slices.Index(s.files, old)] = changed
	if change.From != change.To {
		s.state.Changes = append(s.state.Changes, change)
		s.pending().Edits = append(s.pending().Edits, state.Edit{Change: change, Splices: splices})
	}
}

// plan edits one document. A claim that cannot be removed without harm to what is around it is marked instead.
func plan(event *Event, f *file, places []edit.Place) (changed *file, splices []edit.Splice, verb string, err error) {
	text := edit.TextOf(f.doc.Markdown)
	type way struct {
		verb   string
		splice func(edit.Place) (edit.Splice, bool)
	}
	mark := func(at edit.Place) (edit.Splice, bool) { return text.Mark(at, event.Entry.ID, event.Text), true }
	ways := []way{{"marked as denied in", mark}}
	if event.Verdict == state.Modified {
		replace := func(at edit.Place) (edit.Splice, bool) { return text.Replace(at, event.Text), true }
		ways = []way{{"replaced in", replace}}
	} else if event.Text == "" {
		ways = slices.Insert(ways, 0, way{"removed from", text.Remove})
	}
	for _, way := range ways {
		splices = nil
		for _, at := range places {
			if splice, ok := way.splice(at); ok {
				splices = append(splices, splice)
			}
		}
		changed, err = spliced(f, splices)
		if err == nil && len(splices) == len(places) && edit.KeepsTheRest(f.doc, changed.doc, places) {
			return changed, splices, way.verb, nil
		}
	}
	message := fmt.Sprintf("this edit to %s would change how the rest of %s reads", event.Entry.ID, f.doc.Path)
	return nil, nil, "", refusal(message, fmt.Sprintf("use other words, or edit line %d by hand", places[0].From.Line))
}

// rewrite denies or modifies an entry in memory, and updates the other records that the edit affects.
func (s *Session) rewrite(event *Event, said state.Decision, place int) error {
	decided, before := event.Entry, s.now.entries
	places, err := s.places(event, place)
	if err != nil {
		return err
	}
	var actions []string
	for _, f := range slices.Clone(s.files) {
		here := slices.DeleteFunc(slices.Clone(places), func(at edit.Place) bool { return at.Passage.Document != f.doc })
		if len(here) == 0 {
			continue
		}
		changed, splices, verb, err := plan(event, f, here)
		if err != nil {
			return err
		}
		said.Undo = append(said.Undo, edit.Traces(f.doc.Path, edit.TextOf(f.doc.Markdown), splices)...)
		actions = append(actions, verb+" "+f.doc.Path)
		s.adopt(f, changed, splices)
	}
	event.Action = strings.Join(actions, ", ")

	replaced := func(e *Entry) bool {
		return e == decided || e.Finding == nil && slices.ContainsFunc(places, func(at edit.Place) bool {
			st := e.statements[0]
			return at.Passage == st.Passage &&
				spec.ComparePositions(at.From, st.To) < 0 && spec.ComparePositions(st.From, at.To) < 0
		})
	}
	// written are the statements in the owner's new words, which need no other verdict.
	var written []*Entry
	s.update(func(unmatched []*Entry) {
		written = slices.DeleteFunc(slices.Clone(unmatched), func(now *Entry) bool {
			wrote := func(trace edit.Trace) bool { return trace.File == now.File && strings.Contains(trace.Now, now.Quote) }
			return said.Verdict != state.Modified || now.Finding != nil || !slices.ContainsFunc(said.Undo, wrote)
		})
		for _, was := range before {
			if replaced(was) && was.Finding == nil {
				if now := first(written, func(now *Entry) bool { return now.record == nil && now.isLike(was) }); now != nil {
					now.take(was.record)
				}
			} else {
				was.carry(unmatched)
			}
		}
	})
	along := state.Decision{Verdict: said.Verdict, Feedback: said.Feedback, With: decided.ID}
	along.Action = event.Action + ", with " + decided.ID
	for _, was := range before {
		switch {
		case was == decided:
			was.record.Decision, was.record.Claim = said, new(was.Claim)
		case !was.record.Gone:
			continue
		case replaced(was):
			was.record.Decision, was.record.Claim = along, new(was.Claim)
		case was.IsFinding() && was.record.Verdict.Open():
			event.Settles, was.record.Action = append(event.Settles, was), "resolved by "+decided.ID
		}
		if replaced(was) && was.record.Gone {
			was.record.Was = was.key
		}
	}
	for _, now := range written {
		if now.record != decided.record {
			now.record.Decision, now.record.Claim = along, new(now.Claim)
		}
	}
	for _, now := range s.now.entries {
		if now.record == decided.record || slices.Contains(written, now) {
			now.record.Basis = s.basis(now)
		}
	}
	s.judge()
	return nil
}

// isLike reports whether two entries are both findings of one rule, both follow-ups, or both statements.
func (e *Entry) isLike(other *Entry) bool {
	return e.Rule == other.Rule && (e.Kind == string(statement.Stale)) == (other.Kind == string(statement.Stale))
}

// carry keeps an entry's id through an edit of ours that changed its key: a finding
// still stands at one of its places, or a statement has another lead or step's number.
func (e *Entry) carry(unmatched []*Entry) {
	if !e.record.Gone {
		return
	}
	successor := first(unmatched, func(now *Entry) bool {
		if now.record != nil || !now.isLike(e) || e.Finding == nil {
			sameWords := strings.Contains(now.Quote, e.Quote) || strings.Contains(e.Quote, now.Quote)
			return now.record == nil && now.isLike(e) && now.File == e.File && sameWords
		}
		return slices.ContainsFunc(now.Places(), func(a spec.Citation) bool {
			return slices.ContainsFunc(e.Places(), func(b spec.Citation) bool {
				return a.File == b.File && (a.Line == b.Line || a.Quote == b.Quote)
			})
		})
	})
	switch {
	case successor == nil || !successor.take(e.record) || e.record.Verdict.Open():
	case e.Finding != nil:
		e.record.Decision = state.Decision{ADR: e.record.ADR}
	default:
		e.record.Basis = map[string]string{surroundings: "changed"}
	}
}

// restore takes back the edit that removed an entry, so that it can have another verdict.
func (s *Session) restore(record *state.Record) error {
	was, before := record.Claim, s.now.entries
	message := fmt.Sprintf("%s was %s, and its place in %s cannot be found any more", record.ID, record.Verdict, was.File)
	lost := refusal(message, "write it back by hand, and decide it then; "+s.project.logPath+" has its text")
	// The last first, so that each finds the text around it as it was left.
	for _, trace := range slices.Backward(record.Undo) {
		f := s.file(trace.File)
		if f == nil {
			return lost
		}
		splice, ok := trace.Undo(edit.TextOf(f.doc.Markdown))
		if !ok {
			return lost
		}
		changed, err := spliced(f, []edit.Splice{splice})
		if err != nil {
			return err
		}
		s.adopt(f, changed, []edit.Splice{splice})
	}
	for _, other := range s.state.Records {
		if other.With == record.ID && other.Gone {
			other.Decision, other.Claim = state.Decision{}, nil
		}
	}
	s.update(func(unmatched []*Entry) {
		// Its lead or its step's number may have changed meanwhile.
		for _, e := range unmatched {
			if e.File == was.File && e.Quote == was.Quote && e.isLike(&Entry{Claim: *was}) {
				e.take(record)
			}
		}
		for _, e := range before {
			e.carry(unmatched)
		}
	})
	if record.Gone {
		return lost
	}
	return nil
}
