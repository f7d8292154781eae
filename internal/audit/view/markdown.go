package view

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/preflight/preflight/internal/audit"
	"github.com/preflight/preflight/internal/audit/state"
	"github.com/preflight/preflight/internal/render"
	"github.com/preflight/preflight/internal/words"
)

// Scribe writes an audit's report, log rows and ADRs. It is an [audit.Scribe].
type Scribe struct{}

// prose escapes text, but does not put it in a code span only for its dashes and quotation marks.
func prose(escape func(string) string, text string) string {
	text = render.Safe(text)
	bare := strings.Map(func(r rune) rune {
		if strings.ContainsRune(`—–›→≤≥“”’"?+`, r) {
			return '-'
		}
		return r
	}, text)
	if escape(bare) == bare {
		return text
	}
	return escape(text)
}

func tableRow(cells ...string) string {
	var row strings.Builder
	for _, text := range cells {
		if text == "" {
			row.WriteString("| — ")
		} else {
			row.WriteString("| " + prose(render.Cell, text) + " ")
		}
	}
	return row.String() + "|"
}

type document struct{ *bytes.Buffer }

func (d *document) printf(format string, args ...any) { fmt.Fprintf(d.Buffer, format, args...) }

func (d *document) table(title string, header ...string) {
	d.printf("\n%s\n\n| %s |\n|%s\n", title, strings.Join(header, " | "), strings.Repeat("---|", len(header)))
}

func (d *document) row(cells ...string) { d.WriteString(tableRow(cells...) + "\n") }

var entryHeader = []string{"Id", "Section", "Claim", "Source", "Confidence", "Verdict", "Feedback", "Action"}

func (d *document) entry(e *audit.Entry) {
	source := e.Reason
	if e.Source.File != "" && !strings.Contains(source, e.Source.File) {
		source += " (" + e.Source.File + ")"
	}
	verdict, said := strings.ReplaceAll(e.Verdict.String(), "_", "-"), e.Decision()
	d.row(e.ID, strings.Join(e.Section, " / "), cmp.Or(e.Original(), e.Text), source, e.Confidence, verdict,
		said.Feedback, strings.Trim(said.Action+e.Again+"; "+said.ADR, "; "))
}

// Report has no time and no line of an audited document, so that it changes only when the audit does.
func (Scribe) Report(out *bytes.Buffer, r *audit.Result) {
	const usualRow = 224
	out.Grow(usualRow * len(r.Entries))
	d, c := &document{out}, r.Count("")
	standing := "complete"
	if !r.Pass() {
		standing = "in progress"
	}
	d.printf("# Product audit\n\n**Stage:** %s\n\n**Status:** %s\n", audit.Stage, standing)
	d.table("## Documents", "Id", "Document", "Sections", "Statements", "Open", "Status")
	for _, doc := range r.Documents {
		sections, c := strconv.Itoa(doc.Sections), r.Count(doc.File)
		if doc.Number > 0 {
			status := spaced(r.Status(doc))
			d.row(fmt.Sprint("S", doc.Number), doc.File, sections, strconv.Itoa(c.Total), strconv.Itoa(c.Open()), status)
		} else {
			d.row("", doc.File, sections, "", "", "source")
		}
	}
	d.table("## Consistency", "Check", "Rule", "Result")
	for _, check := range checks(r) {
		d.row(check.Title, check.ID, strings.TrimPrefix(check.Status+", "+check.Reason, nothingToRead+", "))
	}
	file := ""
	for _, e := range r.Entries {
		if e.File != file {
			file = e.File
			d.table("## Statements in "+prose(render.Inline, file), entryHeader...)
		}
		d.entry(e)
	}
	if len(r.Questions) > 0 {
		d.table("## Questions", entryHeader...)
	}
	for _, e := range r.Questions {
		d.entry(e)
	}
	d.table("## Summary", "Statements", "Count", "Share")
	d.row("All", strconv.Itoa(c.Total), "")
	for _, share := range shares(c) {
		d.row(share.label, strconv.Itoa(share.count), fmt.Sprint(c.Percent(share.count), "%"))
	}
	d.printf("\n- Consistency issues: %d found, %d resolved\n", c.Found, c.Settled)
	d.printf("- Documents changed: %s\n- ADRs written: %d\n", prose(render.Inline, listOrNone(r.Changed)), len(r.ADRs))
	for _, fault := range r.Faults {
		d.printf("- To fix: %s\n", prose(render.Inline, render.Placed(fault, fault.Message)))
	}
}

// Row keeps the claim beside its id, so that the log can be read on its own.
func (Scribe) Row(event *audit.Event) string {
	at := event.At.Format(time.RFC3339)
	if event.Entry == nil {
		return "| " + at + " " + tableRow("all", "restarted", "earlier verdicts no longer count")
	}
	notes := []string{prose(render.Cell, event.Entry.Text)}
	if event.Text != "" {
		notes = append(notes, ownersLabel(event)+": "+prose(render.Cell, event.Text))
	}
	for _, effect := range effects(event) {
		notes = append(notes, prose(render.Cell, effect))
	}
	return fmt.Sprintf("| %s | %s | %s | %s |", at, event.Entry.ID, event.Verdict, strings.Join(notes, " — "))
}

func ownersLabel(event *audit.Event) string {
	if event.Verdict == state.Modified {
		return "New text"
	}
	return "Feedback"
}

// ADR is the record of a verdict that settles something.
func (Scribe) ADR(event *audit.Event) string {
	d, e := &document{&bytes.Buffer{}}, event.Entry
	verb := "Confirm"
	decision := "The owner confirmed the statement."
	consequence := "It stands in the plan, and is asked again if it changes."
	switch {
	case event.Verdict == state.Denied:
		verb, decision, consequence = "Deny", "The owner denied it.", "The plan no longer makes this claim."
	case event.Verdict == state.Modified:
		verb = "Reword"
		decision = "The owner gave new words for it."
		consequence = "The plan now has the owner's words."
	case e.IsFinding():
		verb = "Accept"
		decision = "The owner accepts the documents as they are."
		consequence = "It is no longer open, until one of its places changes."
	}
	if e.IsFinding() && event.Verdict.Edits() {
		verb, decision = "Resolve", strings.Replace(decision, " it.", " one of these places.", 1)
	}
	d.printf("# %s: %s %s: %s\n\n", event.ADR, verb, e.ID, prose(render.Inline, words.Clip(e.Message(), 100)))
	d.printf("- **Status**: Accepted\n- **Date**: %s\n- **Stage**: %s\n", event.At.Format(time.DateOnly), audit.Stage)
	if event.Supersedes != "" {
		d.printf("- **Supersedes**: %s\n", prose(render.Inline, event.Supersedes))
	}
	d.printf("\n## Context\n\nThe audit put %s to the owner: %s\n\n", e.ID, prose(render.Inline, e.Text))
	for _, place := range e.Places() {
		d.printf("- In %s", prose(render.Inline, location(place.File, place.Line)))
		if e.IsFinding() {
			d.printf(": %s", prose(render.Inline, words.Clip(place.Quote, 500)))
		}
		d.WriteString("\n")
	}
	d.printf("- Confidence %s: %s\n", e.Confidence, prose(render.Inline, e.Reason))
	for _, settled := range event.Settles {
		d.printf("- It was part of %s: %s\n", settled.ID, prose(render.Inline, settled.Text))
	}
	d.printf("\n## Decision\n\n%s\n", decision)
	if event.Text != "" {
		d.printf("\n%s: %s\n", ownersLabel(event), prose(render.Inline, event.Text))
	}
	d.printf("\n## Consequences\n\n%s\n", consequence)
	if event.Verdict.Edits() {
		d.printf("The text was %s.\n", prose(render.Inline, event.Action))
	}
	return d.String()
}
