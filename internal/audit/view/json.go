package view

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/preflight/preflight/internal/audit"
	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/audit/state"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// ErrorJSON shows an audit that could not be made, in the JSON shape of one that could.
func ErrorJSON(cause *preflight.Error) render.View {
	out, report := emptyJSON(), render.NewJSONReport(&preflight.Report{Error: cause})
	out.Verdict, out.Error, out.Issues = report.Verdict, report.Error, report.Issues
	return render.View{Verdict: report.Verdict, JSON: func(w io.Writer) error { return render.JSONLine(w, out) }}
}

type jsonAudit struct {
	Schema         int                 `json:"schema"`
	Pass           bool                `json:"pass"`
	Verdict        preflight.Verdict   `json:"verdict"`
	Error          *render.JSONError   `json:"error"`
	Issues         []render.JSONIssue  `json:"issues"`
	Warnings       []render.JSONIssue  `json:"warnings"`
	Documents      []jsonDocument      `json:"documents"`
	Statements     []jsonStatement     `json:"statements"`
	Contradictions []jsonContradiction `json:"contradictions"`
	Questions      []jsonContradiction `json:"questions"`
	Checks         []jsonCheck         `json:"checks"`
	Queue          []string            `json:"queue"`
	Sections       [][]string          `json:"sections"`
	Summary        *jsonSummary        `json:"summary"`
	Commit         string              `json:"commit"`
}

type jsonDocument struct {
	File       string `json:"file"`
	Role       string `json:"role"`
	Number     *int   `json:"number"`
	Sections   int    `json:"sections"`
	Statements int    `json:"statements"`
	Open       int    `json:"open"`
	Status     string `json:"status"`
}

type jsonStatement struct {
	ID         string          `json:"id"`
	File       string          `json:"file"`
	Line       *int            `json:"line"`
	Section    []string        `json:"section"`
	Text       string          `json:"text"`
	Quote      string          `json:"quote"`
	Kind       string          `json:"kind"`
	Confidence string          `json:"confidence"`
	Reason     string          `json:"reason"`
	Source     *spec.Citation  `json:"source"`
	Repeats    []spec.Citation `json:"repeats"`
	Verdict    state.Verdict   `json:"verdict"`
	Feedback   string          `json:"feedback"`
	Action     string          `json:"action"`
	ADR        string          `json:"adr"`
	Again      string          `json:"again"`
	Original   string          `json:"original"`
	Present    bool            `json:"present"`
}

type jsonContradiction struct {
	ID        string          `json:"id"`
	Rule      string          `json:"rule"`
	Message   string          `json:"message"`
	File      string          `json:"file"`
	Line      int             `json:"line"`
	Places    []spec.Citation `json:"places"`
	Ambiguity bool            `json:"ambiguity"`
	Verdict   state.Verdict   `json:"verdict"`
	Severity  string          `json:"severity"`
}

type jsonCheck struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	Status string `json:"status"`
	Reason string `json:"reason"`
	Read   int    `json:"read"`
	Found  int    `json:"found"`
	Open   int    `json:"open"`
}

type jsonSummary struct {
	Statements int      `json:"statements"`
	Automatic  int      `json:"auto_approved"`
	Approved   int      `json:"approved"`
	Denied     int      `json:"denied"`
	Modified   int      `json:"modified"`
	Dismissed  int      `json:"dismissed"`
	Resolved   int      `json:"resolved"`
	Skipped    int      `json:"skipped"`
	Pending    int      `json:"pending"`
	Percent    int      `json:"percent_done"`
	Found      int      `json:"issues_found"`
	Settled    int      `json:"issues_resolved"`
	Changed    []string `json:"documents_changed"`
	ADRs       []string `json:"adrs"`
}

// list makes an empty list [] in JSON, not null.
func list[T any](items []T) []T { return append([]T{}, items...) }

func nullIfZero(n int) *int {
	if n == 0 {
		return nil
	}
	return &n
}

// repeats are the other places where a statement is made.
func repeats(e *audit.Entry) []spec.Citation {
	if e.IsFinding() || !e.Present {
		return nil
	}
	return e.Places()[1:]
}

const nothingToRead, partial = "nothing_to_read", "partial"

// checks says how each rule stands: pass, fail, partial or nothing_to_read.
func checks(r *audit.Result) (all []jsonCheck) {
	found, open, asked := map[string]int{}, map[string]int{}, map[string]int{}
	for _, e := range r.OpenQuestions() {
		asked[e.Rule]++
	}
	for _, e := range r.Findings() {
		found[e.Rule]++
		if e.Verdict.Open() {
			open[e.Rule]++
		}
	}
	for _, outcome := range r.Checks {
		id := string(outcome.Rule)
		c := jsonCheck{id, outcome.Title, "pass", fmt.Sprint(outcome.Read, " read"), outcome.Read, found[id], open[id]}
		switch {
		case c.Open > 0:
			c.Status, c.Reason = "fail", fmt.Sprint(c.Open, " open")
			if asked[id] > 0 {
				c.Reason += ", " + words.Count(asked[id], "question")
			}
		case asked[id] > 0:
			c.Status, c.Reason = partial, words.Count(asked[id], "question")
		case outcome.Unchecked != nil:
			shown := outcome.Unchecked[:min(len(outcome.Unchecked), 3)]
			c.Status, c.Reason = partial, c.Reason+"; it cannot be sure of "+strings.Join(shown, ", nor of ")
		case c.Found > 0:
			c.Reason = fmt.Sprint(c.Found, " accepted")
		case c.Read == 0:
			c.Status, c.Reason = nothingToRead, strings.TrimSuffix("nothing to read: "+outcome.Unread, ": ")
		}
		all = append(all, c)
	}
	return all
}

func statementJSON(e *audit.Entry) jsonStatement {
	said := e.Decision()
	out := jsonStatement{
		e.ID, e.File, nullIfZero(e.Line), list(e.Section), e.Text, e.Quote, e.Kind, e.Confidence, e.Reason,
		nil, list(repeats(e)), e.Verdict, said.Feedback, said.Action, said.ADR, e.Again, e.Original(), e.Present,
	}
	if e.Source.File != "" {
		out.Source = &e.Source
	}
	return out
}

func findingsJSON(findings []*audit.Entry) []jsonContradiction {
	all := make([]jsonContradiction, len(findings))
	for i, e := range findings {
		all[i] = jsonContradiction{
			e.ID, e.Rule, e.Message(), e.File, e.Line, list(e.Places()), e.Finding.Ambiguity, e.Verdict,
			e.Finding.Severity.String(),
		}
	}
	return all
}

func emptyJSON() jsonAudit {
	return jsonAudit{
		Schema: render.Schema, Issues: []render.JSONIssue{}, Warnings: []render.JSONIssue{},
		Documents: []jsonDocument{}, Sections: [][]string{}, Questions: []jsonContradiction{},
		Statements: []jsonStatement{}, Contradictions: []jsonContradiction{}, Checks: []jsonCheck{}, Queue: []string{},
	}
}

// writeJSON writes an audit as one line. With a limit, its statements are only the first of the queue.
func writeJSON(w io.Writer, r *audit.Result, limit int, commit string) error {
	out, c := emptyJSON(), r.Count("")
	out.Pass, out.Verdict = r.Pass(), render.PassIf(r.Pass())
	out.Commit = commit
	out.Summary = &jsonSummary{
		c.Total, c.By[state.Automatic], c.By[state.Approved], c.By[state.Denied], c.By[state.Modified],
		c.By[state.Dismissed], c.By[state.Resolved], c.By[state.Skipped], c.By[state.Undecided], c.Percent(c.Decided()),
		c.Found, c.Settled, list(r.Changed), list(r.ADRs),
	}
	out.Warnings = render.JSONIssues(issues(r.Warnings))
	queue := r.Queue(limit)
	for _, e := range queue {
		out.Queue = append(out.Queue, e.ID)
	}
	listed := r.Entries
	if limit > 0 {
		listed = queue
	}
	for _, section := range audit.Sections(queue) {
		var ids []string
		for _, e := range section {
			ids = append(ids, e.ID)
		}
		out.Sections = append(out.Sections, ids)
	}
	out.Contradictions, out.Questions = findingsJSON(r.Findings()), findingsJSON(r.Questions)
	for _, d := range r.Documents {
		c := r.Count(d.File)
		document := jsonDocument{d.File, d.Role.String(), nullIfZero(d.Number), d.Sections, c.Total, c.Open(), r.Status(d)}
		out.Documents = append(out.Documents, document)
	}
	out.Checks = checks(r)
	// The two long lists are written an element at a time, since whole they would double the audit's memory.
	stream, faults := jsonStream{Writer: bufio.NewWriter(w)}, render.JSONIssues(issues(r.Faults))
	stream.rest = encoded(out)
	fill(&stream, "issues", len(faults)+len(queue), func(i int) render.JSONIssue {
		if i < len(faults) {
			return faults[i]
		}
		e := queue[i-len(faults)]
		return render.JSONIssue{Check: e.ID, Message: e.Text, File: e.File, Line: nullIfZero(e.Line)}
	})
	fill(&stream, "statements", len(listed), func(i int) jsonStatement { return statementJSON(listed[i]) })
	_, _ = stream.WriteString(stream.rest + "\n")
	return stream.Flush()
}

// jsonStream holds what is still to be written of an object. Its writer keeps the first error for Flush.
type jsonStream struct {
	*bufio.Writer
	rest string
}

// fill writes up to the next empty list of a name, and then its elements.
func fill[T any](s *jsonStream, name string, length int, element func(int) T) {
	key := `"` + name + `":[`
	head, rest, _ := strings.Cut(s.rest, key)
	_, _ = s.WriteString(head + key)
	for i := range length {
		if i > 0 {
			_ = s.WriteByte(',')
		}
		_, _ = s.WriteString(encoded(element(i)))
	}
	s.rest = rest
}

func encoded[T any](value T) string {
	var line strings.Builder
	_ = render.JSONLine(&line, value) // strings and numbers cannot fail
	return strings.TrimSuffix(line.String(), "\n")
}
