// Package audit finds what is wrong in a set of specs, puts its statements to their owner, and records the verdicts.
package audit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/audit/consistency"
	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/audit/state"
	"github.com/preflight/preflight/internal/audit/statement"
	"github.com/preflight/preflight/preflight"
)

// Stage is the step of a project's planning that an audit is.
const Stage = "02-verify-plan"

// Result is how an audit stands.
type Result struct {
	Documents []Document
	// Entries are in the order of the documents, and in each by id.
	Entries []*Entry
	// Questions are the findings that may well be wrong. They take the same verdicts, but count nowhere.
	Questions []*Entry
	Checks    []consistency.Outcome
	// Faults block, whatever the verdicts are.
	Faults, Warnings []preflight.Finding
	// Root is the folder from which every file is named.
	Root string
	// Changed are the documents that verdicts have edited, and ADRs the records that they led to.
	Changed, ADRs []string
	// FindingsOnly is set if the statements are left out. Older counts what is open, and left out by --since.
	FindingsOnly bool
	Older        int
}

// Document is a file that was read. One that is not audited has no Number.
type Document struct {
	File             string
	Role             spec.Role
	Number, Sections int
}

// Entry is a statement or a finding, with its verdict.
type Entry struct {
	ID string
	state.Claim
	// Finding is nil for a statement.
	Finding *consistency.Finding
	// Again says why an earlier verdict no longer holds.
	Again   string
	Verdict state.Verdict
	// Present is false once an edit has taken it out of the documents. Only its Claim is known then.
	Present bool

	automatic bool
	key       string
	risk      int
	// statements holds a statement and its repeats.
	statements []*statement.Statement
	record     *state.Record
}

const contradictionMark, questionMark = "[Contradiction] ", "[Question] "

// IsFinding reports whether a rule or the reviewer found the entry.
func (e *Entry) IsFinding() bool { return e.Kind == string(statement.Contradiction) || e.IsQuestion() }

// IsQuestion reports whether it is a finding that may well be wrong.
func (e *Entry) IsQuestion() bool { return e.Kind == string(statement.Question) }

// Message is the text without a finding's mark.
func (e *Entry) Message() string {
	return strings.TrimPrefix(strings.TrimPrefix(e.Text, contradictionMark), questionMark)
}

// Decision returns the owner's word on the entry, as far as it holds.
func (e *Entry) Decision() state.Decision {
	if e.Again != "" {
		return state.Decision{}
	}
	return e.record.Decision
}

// Original returns the text before the owner modified it, or "".
func (e *Entry) Original() string {
	if said := e.Decision(); said.Verdict == state.Modified && (said.With == "" || !e.Present) {
		return e.record.Claim.Text
	}
	return ""
}

// Places cites a finding's places, or a statement and its repeats.
func (e *Entry) Places() (all []spec.Citation) {
	if e.Finding != nil {
		for i, p := range e.Finding.Places {
			cited := spec.Citation{File: p.Document.Path, Line: p.Line, Quote: e.Finding.Quotes[i]}
			// A sentence may start on a later line than its paragraph.
			if len(p.Source) > 1 {
				from, _ := statement.Around(p, cited.Quote)
				cited.Line = from.Line
			}
			all = append(all, cited)
		}
		return all
	}
	for _, s := range e.statements {
		all = append(all, spec.Citation{File: s.Passage.Document.Path, Line: s.From.Line, Quote: s.Quote()})
	}
	return all
}

// Find returns the entry with this id, or nil.
func (r *Result) Find(id string) *Entry {
	hasID := func(e *Entry) bool { return e.ID == id }
	return cmp.Or(first(r.Entries, hasID), first(r.Questions, hasID))
}

// Pass reports whether nothing is left to decide or to fix.
func (r *Result) Pass() bool { return len(r.Faults) == 0 && r.Count("").Open() == 0 }

// Queue lists what is open: findings and then statements, the worst first, and last what was put off. Limit 0 is none.
func (r *Result) Queue(limit int) []*Entry { return queueOf(r.Entries, limit) }

// ToAsk is [Result.Queue] with the open questions, which come between the findings and the statements.
func (r *Result) ToAsk(limit int) []*Entry {
	return queueOf(slices.Concat(r.Entries, r.Questions), limit)
}

// OpenQuestions lists the questions that have no verdict, or were put off.
func (r *Result) OpenQuestions() []*Entry { return queueOf(r.Questions, 0) }

func queueOf(entries []*Entry, limit int) []*Entry {
	queue := slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool { return !e.Verdict.Open() })
	worstFirst := func(a, b *Entry) int { return cmp.Or(cmp.Compare(a.Verdict, b.Verdict), b.risk-a.risk) }
	slices.SortStableFunc(queue, worstFirst)
	return queue[:min(cmp.Or(limit, len(queue)), len(queue))]
}

// Findings lists those that are in the documents now, the worst first.
func (r *Result) Findings() []*Entry {
	findings := slices.DeleteFunc(slices.Clone(r.Entries), func(e *Entry) bool { return e.Finding == nil })
	slices.SortFunc(findings, func(a, b *Entry) int { return b.risk - a.risk })
	return findings
}

// Sections divides a queue into what is asked together, and keeps its order among them and within each. A finding,
// or a statement that disagrees with an answer, stands alone. Short neighbouring sections are joined to fill a screen.
func Sections(queue []*Entry) (sections [][]*Entry) {
	const screenful = 15
	inPlace := slices.DeleteFunc(slices.Clone(queue), (*Entry).standsAlone)
	slices.SortStableFunc(inPlace, func(a, b *Entry) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	leader, size := map[*Entry]*Entry{}, 0
	for i, e := range inPlace {
		run := 1
		for run < screenful && i+run < len(inPlace) && e.isBeside(inPlace[i+run]) {
			run++
		}
		previous := inPlace[max(i-1, 0)]
		fits := size+run <= screenful || size < screenful && e.isBeside(previous)
		if i > 0 && e.File == previous.File && fits {
			leader[e] = leader[previous]
		} else {
			leader[e], size = e, 0
		}
		size++
	}
	number := map[*Entry]int{}
	for _, e := range queue {
		head := cmp.Or(leader[e], e)
		if _, begun := number[head]; !begun {
			number[head], sections = len(sections), append(sections, nil)
		}
		sections[number[head]] = append(sections[number[head]], e)
	}
	return sections
}

func (e *Entry) standsAlone() bool { return e.IsFinding() || e.risk >= statement.Disputed }

func (e *Entry) isBeside(other *Entry) bool {
	return e.File == other.File && slices.Equal(e.Section, other.Section)
}

// Counts sums up entries. Findings count among them, and in Found and Settled too.
type Counts struct {
	By                    [state.Resolved + 1]int
	Total, Found, Settled int
}

// Open is how many are still to be decided.
func (c Counts) Open() int { return c.By[state.Skipped] + c.By[state.Undecided] }

// Decided is how many are no longer open.
func (c Counts) Decided() int { return c.Total - c.Open() }

// ByOwner is how many the owner has answered, if only to skip them.
func (c Counts) ByOwner() int {
	return c.Total - c.By[state.Undecided] - c.By[state.Automatic] - c.By[state.Resolved]
}

// Percent returns a share of the total. Only all of it is 100.
func (c Counts) Percent(n int) int {
	if n == 0 || n == c.Total {
		return min(n, 1) * 100
	}
	return min((200*n+c.Total)/(2*c.Total), 99)
}

// Count sums up a document's entries, or all for "".
func (r *Result) Count(file string) (c Counts) {
	for _, e := range r.Entries {
		if file != "" && e.File != file {
			continue
		}
		c.Total++
		c.By[e.Verdict]++
		if e.IsFinding() {
			c.Found++
			if !e.Verdict.Open() {
				c.Settled++
			}
		}
	}
	return c
}

// Status says how far a document's audit is: source, empty, pending, in_progress or complete.
func (r *Result) Status(d Document) string {
	switch c := r.Count(d.File); {
	case d.Number == 0:
		return "source"
	case c.Total == 0:
		return "empty"
	case c.Open() == 0:
		return "complete"
	case c.ByOwner() == 0:
		return "pending"
	}
	return "in_progress"
}

func refusal(message, hint string) error { return &preflight.Error{Message: message, Hint: hint} }

// first returns the first item that passes a test, or nil.
func first[T any](items []*T, wanted func(*T) bool) *T {
	if i := slices.IndexFunc(items, wanted); i >= 0 {
		return items[i]
	}
	return nil
}
