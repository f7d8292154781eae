package audit

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/preflight/preflight/internal/audit/edit"
	"github.com/preflight/preflight/internal/audit/state"
	"github.com/preflight/preflight/internal/audit/statement"
	"github.com/preflight/preflight/internal/words"
)

// ErrChanged says that a statement is no longer what the owner was shown.
var ErrChanged = errors.New("the statement changed on disk")

// Request is a verdict to record.
type Request struct {
	ID      string
	Verdict state.Verdict
	Text    string
	// Place is which of a finding's places to edit, from 0.
	Place int
	// Section approves the other open statements under the same heading too. Along marks those, which get no ADR.
	Section, Along bool
	// Shown is the entry that the owner answered, if they were asked.
	Shown *Entry
}

var verdictWords = []string{"approve", "approve-section", "deny", "modify", "skip", "fix", "dismiss", "later"}

// ParseVerdict reads a verdict as a person types it. Any other word gives [state.Undecided].
func ParseVerdict(word string) state.Verdict {
	switch strings.ToLower(strings.TrimSpace(word)) {
	case "approve", "approved", "a", "approve-section":
		return state.Approved
	case "deny", "denied", "d":
		return state.Denied
	case "modify", "modified", "m", "fix", "f":
		return state.Modified
	case "skip", "skipped", "s", "later", "l":
		return state.Skipped
	case "dismiss", "dismissed":
		return state.Dismissed
	}
	return state.Undecided
}

// ParseRequests reads the values of --decide and --text. An error with no better hint gets the one given.
func ParseRequests(decisions, texts []string, hint string) ([]Request, error) {
	invalid := func(format string, args ...any) error { return refusal(fmt.Sprintf(format, args...), hint) }
	requests := make([]Request, len(decisions))
	var withText []*Request
	for i, decision := range decisions {
		id, word, _ := strings.Cut(strings.ToLower(decision), "=")
		id = strings.TrimSpace(id)
		id = strings.ToUpper(id[:min(len(id), 1)]) + id[min(len(id), 1):]
		word, number, hasPlace := strings.Cut(strings.TrimSpace(word), ":")
		place, _ := strconv.Atoi(number)
		switch verdict := ParseVerdict(word); {
		case !state.IsID(id) || word == "":
			return nil, invalid("--decide takes an id and a verdict, as in S1.3=approve, not %q", decision)
		case verdict == state.Undecided:
			hint = words.Suggest(word, verdictWords)
			return nil, invalid("%q is no verdict", word)
		case hasPlace && (place < 1 || !verdict.Edits()):
			return nil, invalid("a place goes with fix, and counts from 1, as in %s=fix:2", id)
		case slices.ContainsFunc(requests, func(r Request) bool { return r.ID == id }):
			return nil, invalid("--decide names %s twice", id)
		default:
			requests[i] = Request{ID: id, Verdict: verdict, Place: max(place-1, 0), Section: word == "approve-section"}
		}
		if requests[i].Verdict.Edits() || len(texts) == len(decisions) {
			withText = append(withText, &requests[i])
		}
	}
	if len(texts) > 0 && len(texts) != len(withText) {
		return nil, invalid("it is unclear which verdict each --text is for: " +
			"give one for each deny, modify and fix, or one for every verdict")
	}
	for i, text := range texts {
		withText[i].Text = text
	}
	return requests, nil
}

// Event is a verdict as it was given.
type Event struct {
	At time.Time
	// Entry is the statement before the verdict; nil for a restart.
	Entry *Entry
	// Text is the owner's: the feedback, or the new wording.
	Text, Action string
	Verdict      state.Verdict
	// Settles are the other contradictions that its edit resolved.
	Settles []*Entry
	// ADR labels the record that it gets, and Supersedes that of an earlier verdict.
	ADR, Supersedes string
}

// Scribe puts an audit into Markdown.
type Scribe interface {
	Report(*bytes.Buffer, *Result)
	// Row is one line of the decision log.
	Row(*Event) string
	ADR(*Event) string
}

// Decide records verdicts in order, after a restart if one is wanted, and brings the files up to date.
// It does all of that or nothing. A verdict that changes nothing has no event.
func (s *Session) Decide(restart bool, requests ...Request) ([]*Event, error) {
	shown := make([]map[string]string, len(requests))
	for i, request := range requests {
		if request.Shown != nil && request.Shown.Present {
			shown[i] = s.basis(request.Shown)
		}
	}
	if s.report == nil && s.project.folder == "" && (restart || len(requests) > 0) {
		var earlier bytes.Buffer
		s.scribe.Report(&earlier, s.whole)
		s.report = earlier.Bytes()
	}
	if err := s.Refresh(); err != nil {
		return nil, err
	}
	for i, request := range requests {
		now := s.whole.Find(request.ID)
		switch {
		case shown[i] != nil && (now == nil || now.key != request.Shown.key || !maps.Equal(shown[i], s.basis(now))):
			return nil, ErrChanged
		case now == nil:
			return nil, refusal("there is no statement "+request.ID, "--json lists what is there now")
		case request.Section:
			requests = append(requests, s.sectionOf(now, requests)...)
		}
	}
	if restart {
		s.restart()
	}
	var events []*Event
	for _, request := range requests {
		event, err := s.decide(request)
		if err != nil {
			return nil, s.rollBack(err)
		}
		if event != nil {
			events = append(events, event)
		}
	}
	s.judge()
	if err := s.save(); err != nil {
		return nil, s.rollBack(err)
	}
	return events, nil
}

// sectionOf approves the open statements beside one, but for those that have a request of their own.
func (s *Session) sectionOf(e *Entry, requests []Request) (more []Request) {
	for _, other := range s.Result().Queue(0) {
		named := slices.ContainsFunc(requests, func(r Request) bool { return r.ID == other.ID })
		if !named && !e.IsFinding() && !other.standsAlone() && other.isBeside(e) {
			more = append(more, Request{ID: other.ID, Verdict: state.Approved, Along: true})
		}
	}
	return more
}

// rollBack forgets what has not reached the disk.
func (s *Session) rollBack(cause error) error {
	s.state = nil
	return errors.Join(cause, s.Refresh())
}

// restart forgets every verdict on the documents. The ids, the log, the ADRs and the edits stay.
func (s *Session) restart() {
	forgot := false
	for _, record := range s.state.Records {
		if record.Claim != nil && (s.project.folder == "" || s.file(record.Claim.File) != nil) {
			forgot = forgot || record.Verdict != state.Undecided
			record.Decision, record.Claim = state.Decision{ADR: record.ADR}, nil
		}
	}
	if forgot {
		s.pending().Rows = append(s.pending().Rows, s.scribe.Row(&Event{At: time.Now().UTC()}))
	}
	s.update(nil)
}

func (s *Session) pending() *state.Pending {
	if s.state.Pending == nil {
		s.state.Pending = &state.Pending{}
	}
	return s.state.Pending
}

func (s *Session) decide(request Request) (*Event, error) {
	event := &Event{At: time.Now().UTC(), Verdict: request.Verdict, Text: edit.Clean(request.Text)}
	e := s.whole.Find(request.ID)
	setsAside := event.Verdict == state.Dismissed || event.Verdict == state.Skipped
	switch {
	case event.Verdict == state.Modified && event.Text == "":
		return nil, refusal("to change "+request.ID+" takes its new text", `add --text "...", or edit the file`)
	case e == nil:
		return nil, refusal(request.ID+" is no longer in the documents", "an earlier verdict changed its text")
	case !e.IsFinding() && (event.Verdict == state.Dismissed || request.Place > 0):
		return nil, refusal(request.ID+" is a statement, not a finding", "approve, deny, modify or skip it")
	case e.Verdict == event.Verdict && e.record.Feedback == event.Text:
		return nil, nil
	case e.Verdict == state.Resolved, !e.Present && (e.record.With != "" || e.IsFinding() && setsAside):
		s.note(e.File, "%s needs no verdict: an edit has settled it", request.ID)
		return nil, nil
	case !e.Present:
		edited := e.File
		if undo := e.record.Undo; len(undo) > 0 {
			edited = undo[0].File
		}
		if err := s.restore(e.record); err != nil {
			return nil, err
		}
		e, event.Action = s.whole.Find(request.ID), "restored in "+edited
	}
	record := e.record
	event.Entry, event.Supersedes = e, record.ADR
	said := state.Decision{Verdict: event.Verdict, Feedback: event.Text, ADR: record.ADR}
	if event.Verdict.Edits() {
		if err := s.rewrite(event, said, request.Place); err != nil {
			return nil, err
		}
	} else {
		if event.Verdict != state.Skipped {
			said.Basis = s.basis(e)
		}
		record.Decision, record.Claim = said, new(e.Claim)
	}
	if event.Verdict == state.Approved && e.IsFinding() {
		event.Action = strings.TrimPrefix(event.Action+", accepted as it is", ", ")
	}
	record.Action = event.Action
	if !request.Along && needsADR(event) {
		s.addADR(event, record)
	}
	s.pending().Rows = append(s.pending().Rows, s.scribe.Row(event))
	return event, nil
}

// needsADR reports whether a verdict ends or accepts a finding, or makes an architectural choice.
func needsADR(event *Event) bool {
	switch e := event.Entry; {
	case event.Verdict == state.Skipped || event.Verdict == state.Dismissed:
		return false
	case len(event.Settles) > 0:
		return true
	case e.IsFinding():
		return event.Verdict == state.Approved || e.record.Gone
	default:
		return e.statements[0].Kind == statement.Architecture && (e.Kind != string(statement.Stale) || event.Verdict.Edits())
	}
}
