package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/preflight/preflight/internal/audit/consistency"
	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/audit/statement"
	"github.com/preflight/preflight/internal/claims/review"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

const (
	reviewerRule consistency.Rule = "reviewer"
	// requestSize bounds the bytes of the passages in one request.
	requestSize = 64 << 10

	reviewerPrompt = `Review these specs. "passages" is a document or a part of one, and "related" holds passages ` +
		`of other documents on the same matters. Report only where two passages cannot both be true, or where one cannot ` +
		`be built as it is written. "criteria" lists statements: say HOLDS where a related passage of the owner's answers ` +
		`says the same, VIOLATED where one says otherwise, and leave out the rest. Do not edit any file.` + "\n\n" +
		`Answer with one JSON object and nothing else. "findings": a list, empty if there are none, of objects with ` +
		`"severity" (HIGH, MEDIUM or LOW), "message", "file", "line", "quote", and "related", a list of the other places ` +
		`with "file", "line" and "quote". "criteria": a list of objects with "id", "verdict", and the answer's "file" ` +
		`and "quote". Copy each quote exactly: what has a quote that is not in its file is dropped.`
)

// reviewRequest has the keys of a [review.Request] that fit, and the passages.
type reviewRequest struct {
	Schema   int               `json:"schema"`
	Role     review.Role       `json:"role"`
	Prompt   string            `json:"prompt"`
	Answers  string            `json:"answers"`
	Passages []reviewPassage   `json:"passages"`
	Related  []reviewPassage   `json:"related"`
	Criteria []reviewCriterion `json:"criteria"`
}

type reviewPassage struct {
	File    string   `json:"file"`
	Line    int      `json:"line"`
	Section []string `json:"section"`
	Text    string   `json:"text"`
}

type reviewCriterion struct {
	ID    string `json:"id"`
	Text  string `json:"text"`
	entry *Entry
}

// opinion is what the reviewer said. It holds quotes and no places, so that what an edit has fixed drops out.
type opinion struct {
	read     int
	findings []review.CitedFinding
	// support has a quote from the answers by the key of a statement.
	support map[string]review.Passage
}

// locate finds a reviewer's quote. A place without a quote stands for the passage that starts on its line.
func locate(set *spec.Set, cited review.Passage) (*spec.Passage, string, error) {
	d := first(slices.Concat(set.Audited, set.History, []*spec.Document{set.Decisions, set.Brief}),
		func(d *spec.Document) bool { return d != nil && d.Path == path.Clean(cited.File) })
	if d == nil {
		return nil, "", fmt.Errorf("%q is no document of the audit", cited.File)
	}
	if p := first(d.Passages, func(p *spec.Passage) bool { return p.Line == cited.Line }); p != nil && cited.Quote == "" {
		return p, p.Text, nil
	}
	return statement.Locate(d, cited.Quote, cited.Line)
}

// verify makes a finding of what a reviewer cites, if all its quotes are there.
func verify(set *spec.Set, cited review.CitedFinding) (f consistency.Finding, err error) {
	f = consistency.Finding{Rule: reviewerRule, Message: cmp.Or(cited.Message, "the reviewer objects")}
	f.Severity = consistency.Severity(preflight.Low - max(cited.Severity, preflight.High))
	for _, passage := range cited.Passages {
		p, quote, err := locate(set, passage)
		if err != nil {
			return f, err
		}
		f.Places, f.Quotes = append(f.Places, p), append(f.Quotes, quote)
		f.Parts = append(f.Parts, digest(p.Document.Path, p.Text))
	}
	// A model words its message and cuts its quotes anew each time, so only the passages tell a finding.
	f.Key = digest(slices.Sorted(slices.Values(f.Parts))...)
	f.Parts = []string{f.Key}
	return f, nil
}

func (o *opinion) outcome(set *spec.Set) consistency.Outcome {
	outcome := consistency.Outcome{
		Rule: reviewerRule, Title: "The reviewer finds nothing wrong", Read: o.read, Unread: "no passage is new",
	}
	for _, cited := range o.findings {
		f, err := verify(set, cited)
		if err == nil && !slices.ContainsFunc(outcome.Findings, func(g consistency.Finding) bool { return g.Key == f.Key }) {
			outcome.Findings = append(outcome.Findings, f)
		}
	}
	return outcome
}

func (o *opinion) supportFor(key string, set *spec.Set) spec.Citation {
	if o != nil && o.support[key].File != "" {
		if p, quote, err := locate(set, o.support[key]); err == nil {
			return spec.Citation{File: p.Document.Path, Line: p.Line, Quote: quote}
		}
	}
	return spec.Citation{}
}

// runReviewer asks about a document at a time, so that an edit leaves most of the kept answers good.
func (s *Session) runReviewer(ctx context.Context, a *analysis) (*opinion, error) {
	o := &opinion{support: map[string]review.Passage{}}
	reviewer := outsider{"reviewer", s.project.settings.Reviewer, s.project.settings.ReviewerTimeout}
	for _, request := range s.reviewRequests(a) {
		o.read += len(request.Passages)
		data, _ := json.Marshal(request) // strings and numbers cannot fail
		err := s.ask(ctx, reviewer, data, func(data []byte, failure error) error {
			answer, err := review.Parse(data)
			if err != nil {
				return cmp.Or(failure, unreadableAnswer(err))
			}
			before := len(o.findings)
			err = s.hear(o, a.set, request, answer)
			if err == nil && len(o.findings) == before {
				return failure // a failure that no finding explains is a crash
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return o, nil
}

// hear adds the part of an answer whose quotes are true.
func (s *Session) hear(o *opinion, set *spec.Set, request *reviewRequest, answer review.Answer) error {
	if len(answer.Cited) < len(answer.Findings) {
		return unreadableAnswer(errors.New("SARIF has no quotes"))
	}
	for _, ruling := range answer.Criteria {
		i := slices.IndexFunc(request.Criteria, func(c reviewCriterion) bool { return c.ID == ruling.ID })
		switch _, _, err := locate(set, ruling.Passage); {
		case i < 0 && ruling.Violated:
			return unreadableAnswer(fmt.Errorf("it says that %q is violated, which is no criterion's id", ruling.ID))
		case i < 0:
		case ruling.Violated:
			e := request.Criteria[i].entry
			answer.Cited = append(answer.Cited, review.CitedFinding{
				Finding:  preflight.Finding{Severity: preflight.High, Message: "the owner has said otherwise"},
				Passages: []review.Passage{{File: e.File, Line: e.Line, Quote: e.Quote}, ruling.Passage},
			})
		case err != nil || ruling.Quote == "" || path.Clean(ruling.File) != request.Answers:
			s.note("", "the reviewer's support %q is dropped: it is not in the answers", words.Clip(ruling.Quote, 80))
		default:
			o.support[request.Criteria[i].entry.key] = ruling.Passage
		}
	}
	for _, cited := range answer.Cited {
		if _, err := verify(set, cited); err != nil {
			s.note("", "the reviewer's finding %q is dropped: %v", words.Clip(cited.Message, 80), err)
		} else {
			o.findings = append(o.findings, cited)
		}
	}
	return nil
}

// reviewRequests cuts the documents into requests. Under --since, those without a new passage are left out.
func (s *Session) reviewRequests(a *analysis) (requests []*reviewRequest) {
	var others, answers statement.Passages
	others.Add(a.set.Audited...)
	answers.Add(a.set.Decisions)
	statements := map[*spec.Passage][]*Entry{}
	for _, e := range a.entries {
		if a.set.Decisions != nil && e.Finding == nil && e.Kind != string(statement.Stale) {
			statements[e.statements[0].Passage] = append(statements[e.statements[0].Passage], e)
		}
	}
	for _, d := range a.set.Audited {
		for rest := d.Passages; len(rest) > 0; {
			r := &reviewRequest{Schema: 1, Role: "spec-reviewer", Prompt: reviewerPrompt}
			r.Related, r.Criteria = []reviewPassage{}, []reviewCriterion{}
			var sent []*spec.Passage
			for size := 0; len(rest) > 0 && size < requestSize; rest = rest[1:] {
				p := rest[0]
				r.Passages, sent, size = append(r.Passages, forReview(p)), append(sent, p), size+len(p.Text)
				for _, related := range slices.Concat(others.Related(p, 3), answers.Related(p, 3)) {
					if !slices.Contains(sent, related) {
						r.Related, sent, size = append(r.Related, forReview(related)), append(sent, related), size+len(related.Text)
					}
				}
				for _, e := range statements[p] {
					r.Answers = a.set.Decisions.Path
					r.Criteria = append(r.Criteria, reviewCriterion{strconv.Itoa(len(r.Criteria) + 1), e.Text, e})
				}
			}
			if !s.before.hadAll(sent) {
				requests = append(requests, r)
			}
		}
	}
	return requests
}

func forReview(p *spec.Passage) reviewPassage {
	section := append([]string{}, p.Section()...)
	if p.Form == spec.Row {
		var header []string
		for _, cell := range p.Header {
			header = append(header, cell.Text)
		}
		section = append(section, strings.Join(header, " | "))
	} else if p.Lead != nil {
		section = append(section, words.Clip(p.Lead.Text, 160))
	}
	return reviewPassage{p.Document.Path, p.Line, section, p.Standing()}
}
