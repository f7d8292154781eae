package audit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/preflight/preflight/internal/audit/consistency"
	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/audit/state"
	"github.com/preflight/preflight/internal/audit/statement"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// analysis is what a set of documents gives. Its entries get their ids and verdicts later.
type analysis struct {
	set              *spec.Set
	entries          []*Entry
	checks           []consistency.Outcome
	faults, warnings []preflight.Finding
	definitions      definitions
}

// analyse finds a set's findings and statements.
func (s *Session) analyse(set *spec.Set) *analysis {
	a := &analysis{set: set, checks: consistency.Check(set, s.project.settings.Template)}
	if s.review != nil {
		a.checks = append(a.checks, s.review.outcome(set))
	}
	var all []*statement.Statement
	// The statements of a folder number nothing else, so a look at its findings can do without them.
	unasked := s.options.Folder != "" && s.scribe == nil && s.findingsOnly(set) && s.project.settings.Reviewer == ""
	for _, d := range set.Audited {
		var statements []*statement.Statement
		if !unasked {
			statements = statement.Extract(d, s.proposals[d.Path])
		}
		if len(statements) == 0 && s.options.Folder == "" && d.Role != spec.Tasks {
			a.warnings = append(a.warnings, preflight.Finding{File: d.Path, Message: "it has no statement"})
		}
		if blocks := d.Markdown.Blocks; len(blocks) > 0 && blocks[len(blocks)-1].Unclosed {
			const message = "a code fence or comment is never closed, which hides the rest of the document"
			a.faults = append(a.faults, preflight.Finding{File: d.Path, Line: blocks[len(blocks)-1].Line, Message: message})
		}
		all = append(all, statements...)
	}
	hasRead := slices.ContainsFunc(a.checks, func(check consistency.Outcome) bool { return check.Read > 0 })
	if len(all) == 0 && (!hasRead || !s.findingsOnly(set)) {
		a.faults = append(a.faults, preflight.Finding{Message: "the documents hold no statement, so nothing was audited"})
	}
	findings, flagged := consistency.Ranked(a.checks), map[*spec.Passage]*consistency.Finding{}
	for _, finding := range findings {
		finding.Narrow(s.before)
		for _, place := range finding.Places {
			if !finding.Question {
				flagged[place] = finding
			}
		}
	}
	rater := statement.NewRater(set)
	for _, repeats := range statement.Merge(all) {
		key := digest(repeats[0].Identity()...)
		e := statementEntry(key, repeats, rater.Rate(repeats, s.review.supportFor(key, set)))
		for _, place := range repeats {
			if finding := flagged[place.Passage]; finding != nil && e.automatic {
				e.automatic = false
				e.Reason += fmt.Sprintf("; not approved automatically, since the check %s flags it", finding.Rule)
			}
		}
		if last := len(a.entries) - 1; last >= 0 && e.isBeside(a.entries[last]) {
			e.Section = a.entries[last].Section // one copy will do
		}
		a.entries = append(a.entries, e)
		if rating, stale := rater.FollowUp(repeats[0]); stale {
			e = statementEntry(digest("stale", key), repeats, rating)
			e.Kind = string(statement.Stale)
			e.Text += fmt.Sprintf(" (may be stale after %q)", words.Clip(rating.Source.Quote, 80))
			a.entries = append(a.entries, e)
		}
	}
	const aboveStatements = 1 << 30
	for rank, finding := range findings {
		a.entries = append(a.entries, findingEntry(set, finding, aboveStatements-rank))
	}
	return a
}

func statementEntry(key string, repeats []*statement.Statement, rating statement.Rating) *Entry {
	s := repeats[0]
	return &Entry{
		Present: true, key: key, risk: rating.Risk, automatic: rating.Confidence == statement.High, statements: repeats,
		Claim: state.Claim{
			File: s.Passage.Document.Path, Line: s.From.Line, Section: s.Passage.Section(), Text: s.Text(), Quote: s.Quote(),
			Kind: string(s.Kind), Confidence: string(rating.Confidence), Reason: rating.Reason, Source: rating.Source,
		},
	}
}

func findingEntry(set *spec.Set, finding *consistency.Finding, risk int) *Entry {
	e := &Entry{Present: true, Finding: finding, key: digest("finding", finding.Key), risk: risk}
	e.Claim = state.Claim{
		File: set.Audited[0].Path, Line: 1, Text: contradictionMark + finding.Message,
		Kind: string(statement.Contradiction), Rule: string(finding.Rule), Confidence: string(statement.Low),
		Reason: "the check " + string(finding.Rule) + " found it",
	}
	if finding.Question {
		e.Kind, e.Text = string(statement.Question), questionMark+finding.Message
	}
	if i := slices.IndexFunc(finding.Places, func(p *spec.Passage) bool { return p.Document.Role.Audited() }); i >= 0 {
		places := e.Places()
		e.File, e.Line, e.Section, e.Quote = places[i].File, places[i].Line, finding.Places[i].Section(), e.Written(i)
		e.Source = places[min(1, len(places)-1)]
	}
	return e
}

// update analyses the documents in memory. After an edit, carry gives reworded entries their old records.
func (s *Session) update(carry func(unmatched []*Entry)) {
	s.now = s.analyse(spec.NewSet(s.documents()))
	s.number(carry)
	s.judge()
}

// judge gives each entry its verdict, and builds the result.
func (s *Session) judge() {
	r := &Result{
		Checks: s.now.checks, Faults: slices.Clone(s.now.faults), Warnings: slices.Concat(s.notes, s.now.warnings),
		Root: s.project.root,
	}
	if s.state.Pending != nil && s.lock == nil {
		const message = "an audit was cut short before it had written everything; preflight audit finishes it"
		r.Faults = append(r.Faults, preflight.Finding{File: s.project.statePath, Message: message})
	}
	r.Changed, r.ADRs = s.state.Changed()
	byFile := map[string][]*Entry{}
	for _, e := range s.now.entries {
		e.Verdict, e.Again = e.record.Verdict, s.whyReopened(e)
		if e.Again != "" {
			e.Verdict = state.Undecided
		} else if e.Verdict == state.Undecided && e.automatic {
			e.Verdict = state.Automatic
		}
		if e.IsQuestion() {
			r.Questions = append(r.Questions, e)
		} else {
			byFile[e.File] = append(byFile[e.File], e)
		}
	}
	for _, record := range s.state.Records {
		if !record.Gone || record.Claim == nil {
			continue
		}
		e := &Entry{ID: record.ID, Claim: *record.Claim, Verdict: record.Verdict, record: record}
		if !e.Verdict.Edits() {
			e.Verdict = state.Resolved
		}
		if !e.IsQuestion() && (e.Verdict.Edits() || e.IsFinding()) {
			byFile[e.File] = append(byFile[e.File], e)
		}
	}
	for _, doc := range s.documents() {
		d := Document{File: doc.Path, Role: doc.Role}
		for _, p := range doc.Passages {
			if p.Form == spec.Heading {
				d.Sections++
			}
		}
		if doc.Role.Audited() {
			d.Number = doc.Number
			if s.options.Folder == "" {
				d.Number = s.numberOf(doc).Number
			}
			slices.SortStableFunc(byFile[doc.Path], func(a, b *Entry) int {
				return cmp.Or(state.CompareIDs(a.ID, b.ID), a.Line-b.Line)
			})
			r.Entries = append(r.Entries, byFile[doc.Path]...)
		}
		r.Documents = append(r.Documents, d)
	}
	s.whole = r
}

func (s *Session) findingsOnly(set *spec.Set) bool {
	if s.options.Findings != nil {
		return *s.options.Findings
	}
	return set.Decisions == nil
}

// Result returns how the audit stands, without what --findings and --since leave out.
func (s *Session) Result() *Result {
	r := *s.whole
	r.FindingsOnly = s.findingsOnly(s.now.set)
	r.Entries = slices.DeleteFunc(slices.Clone(r.Entries), func(e *Entry) bool {
		leftOut := r.FindingsOnly && !e.IsFinding()
		old := !leftOut && s.before.had(e)
		if old && e.Verdict.Open() {
			r.Older++
		}
		return leftOut || old
	})
	r.Questions = slices.DeleteFunc(slices.Clone(r.Questions), s.before.had)
	r.Faults = slices.DeleteFunc(slices.Clone(r.Faults), s.before.hadFault)
	if r.FindingsOnly {
		r.Warnings = s.notes
	}
	return &r
}

// whyReopened says why the owner's verdict on an entry no longer holds, or "" if it does.
func (s *Session) whyReopened(e *Entry) string {
	said := &e.record.Decision
	switch {
	case said.Verdict.Open(), e.IsFinding() && !said.Verdict.Edits():
		return ""
	case e.IsFinding():
		return "it still stands after the edit"
	case said.Verdict == state.Denied, said.Verdict == state.Modified && said.Was == e.key:
		return fmt.Sprintf("it was %s, and is in the document again", said.Verdict)
	}
	var changed []string
	now := s.basis(e)
	for name, was := range said.Basis {
		if now[name] != was {
			changed = append(changed, name)
		}
	}
	for name := range now {
		if _, known := said.Basis[name]; !known && said.Basis[surroundings] == "" {
			changed = append(changed, name)
		}
	}
	if len(changed) == 0 {
		return ""
	}
	slices.Sort(changed)
	return fmt.Sprintf("%s changed since it was %s", words.List(changed), said.Verdict)
}
