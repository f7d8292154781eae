// Package state is the file in which an audit keeps its ids and verdicts.
package state

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/preflight/preflight/internal/audit/edit"
	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/internal/words"
	"github.com/preflight/preflight/preflight"
)

// Version is that of the format.
const Version = 2

// State is all that an audit remembers. It holds nothing of the machine.
type State struct {
	Version   int         `json:"version"`
	Documents []*Document `json:"documents"`
	Records   []*Record   `json:"statements"`
	// Changes lists the audit's edits to documents and its ADRs, so that they can be told from anyone else's.
	Changes []Change `json:"changes"`
	// Pending is written before anything that it lists, and removed after.
	Pending *Pending `json:"pending,omitempty"`
}

// Document numbers a file's statements: in the id S2.7, Number is 2, and Last is at least 7.
type Document struct {
	File   string `json:"file"`
	Number int    `json:"number"`
	Last   int    `json:"last"`
}

// Record ties an id to a statement's text.
type Record struct {
	ID string `json:"id"`
	// Key is a digest of the text. Section, that of the headings above it, is set while the key is of version 1.
	Key     string `json:"key"`
	Section string `json:"section,omitempty"`
	Gone    bool   `json:"gone,omitempty"`
	// Claim is kept for what stays in the report once it is gone: a contradiction, or what has a verdict.
	Claim *Claim `json:"claim,omitempty"`
	Decision
}

// Claim describes a statement.
type Claim struct {
	File       string        `json:"file"`
	Line       int           `json:"line,omitempty"`
	Section    []string      `json:"section,omitempty"`
	Text       string        `json:"text"`
	Kind       string        `json:"kind"`
	Rule       string        `json:"rule,omitempty"`
	Confidence string        `json:"confidence"`
	Quote      string        `json:"quote,omitempty"`
	Reason     string        `json:"reason,omitempty"`
	Source     spec.Citation `json:"source,omitzero"`
}

// Decision is the owner's word on a statement. Automatic approvals are never stored.
type Decision struct {
	Verdict  Verdict `json:"verdict,omitempty"`
	Feedback string  `json:"feedback,omitempty"`
	Action   string  `json:"action,omitempty"`
	// With is the statement whose edit also changed this one.
	With string `json:"with,omitempty"`
	ADR  string `json:"adr,omitempty"`
	// Basis has a digest of each thing that the verdict rests on, such as a cited id's definition.
	Basis map[string]string `json:"basis,omitempty"`
	// Undo takes back the verdict's edits, which brings back the text with the key Was.
	Undo []edit.Trace `json:"undo,omitempty"`
	Was  string       `json:"was,omitempty"`
}

// Change is a file's digest before and after the audit wrote it. From is empty for a new file.
type Change struct {
	File string `json:"file"`
	From string `json:"from"`
	To   string `json:"to"`
}

// Pending is what verdicts still have to write. Each part can be done twice without harm.
type Pending struct {
	Edits []Edit `json:"edits,omitempty"`
	// Rows go into the log, which held the first of them Seen times before.
	Rows []string `json:"rows,omitempty"`
	Seen int      `json:"seen,omitempty"`
	ADRs []ADR    `json:"adrs,omitempty"`
}

// Edit is made only on a file that has the digest From.
type Edit struct {
	Change
	Splices []edit.Splice `json:"splices"`
}

// ADR is a file to create.
type ADR struct {
	File string `json:"file"`
	Text string `json:"text"`
}

// Verdict is how a statement stands.
type Verdict uint8

// The verdicts. Only the owner's, from Skipped to Dismissed, are stored.
const (
	Undecided Verdict = iota
	Skipped
	Approved
	Denied
	Modified
	// Dismissed is a finding that is wrong, or does not matter.
	Dismissed
	Automatic
	// Resolved is a contradiction that the documents no longer have.
	Resolved
)

var verdictNames = []string{
	"pending", "skipped", "approved", "denied", "modified", "dismissed", "auto_approved", "resolved",
}

func (v Verdict) String() string { return verdictNames[v] }

// Open reports whether the statement is still to be decided.
func (v Verdict) Open() bool { return v <= Skipped }

// Edits reports whether the verdict changes a document.
func (v Verdict) Edits() bool { return v == Denied || v == Modified }

// MarshalText implements [encoding.TextMarshaler].
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (v *Verdict) UnmarshalText(text []byte) error {
	stored := verdictNames[:Automatic]
	i := slices.Index(stored, string(text))
	if i < 0 {
		return fmt.Errorf("the verdict %q is not one of %s", text, strings.Join(stored, ", "))
	}
	*v = Verdict(i)
	return nil
}

var (
	conflict  = words.Pattern(`(?m)^(?:<{7}|>{7})(?: |\r?$)`)
	idPattern = words.Pattern(`^S([1-9]\d{0,8})\.([1-9]\d{0,8})$`)
	// textID is an id in the audit of a folder. It comes from the text, and is stored only with a verdict.
	textID = words.Pattern(`^[SF]-[\da-f]{6,}$`)
)

// IsID reports whether a text has the form of an id.
func IsID(id string) bool { return idPattern().MatchString(id) || textID().MatchString(id) }

// SplitID returns the two numbers of an id such as S1.3, or zeros for anything else.
func SplitID(id string) (document, n int) {
	if match := idPattern().FindStringSubmatch(id); match != nil {
		document, _ = strconv.Atoi(match[1])
		n, _ = strconv.Atoi(match[2])
	}
	return document, n
}

// CompareIDs orders ids such as S1.3 by their numbers. Other ids come after, and are equal.
func CompareIDs(a, b string) int {
	documentA, _, numberedA := strings.Cut(a, ".")
	documentB, _, numberedB := strings.Cut(b, ".")
	if !numberedA || !numberedB {
		return strings.Count(b, ".") - strings.Count(a, ".")
	}
	compare := func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b)) }
	return cmp.Or(compare(documentA, documentB), compare(a, b))
}

// Parse reads a state. The name is for errors.
func Parse(name string, data []byte) (*State, error) {
	damaged := func(cause error) error {
		return &preflight.Error{
			Message: fmt.Sprintf("%s is damaged: %v", name, cause),
			Hint:    "it was left as it is; restore it from git, or delete it to begin the audit anew",
		}
	}
	data = textfile.Decode(data)
	var head struct{ Version int }
	switch err := json.Unmarshal(data, &head); {
	case err != nil && conflict().Match(data):
		return nil, &preflight.Error{
			Message: name + " has an unresolved merge conflict",
			Hint: "it was left as it is; take one side with git checkout --ours or --theirs, " +
				"and the audit asks again what the other had decided",
		}
	case err != nil:
		return nil, damaged(err)
	case head.Version > Version:
		return nil, &preflight.Error{
			Message: fmt.Sprintf("%s has version %d, and this preflight knows version %d", name, head.Version, Version),
			Hint:    "it was left as it is; upgrade preflight",
		}
	case head.Version < 1:
		return nil, damaged(errors.New("it has no version"))
	}
	s := &State{}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields() // or saving would drop them
	err := decoder.Decode(s)
	if err == nil {
		err = s.validate()
	}
	if err != nil {
		return nil, damaged(err)
	}
	return s, nil
}

func (s *State) validate() error {
	last, seen := map[int]int{}, map[string]bool{}
	for _, d := range s.Documents {
		if d == nil || d.Number < 1 || d.Last < 0 {
			return errors.New("a document has no number")
		}
		if _, twice := last[d.Number]; twice {
			return fmt.Errorf("two documents have the number %d", d.Number)
		}
		last[d.Number] = d.Last
	}
	for _, r := range s.Records {
		if r == nil {
			return errors.New("a statement is null")
		}
		switch document, n := SplitID(r.ID); {
		case !IsID(r.ID) || n > last[document]:
			return fmt.Errorf("the id %q was never given out", r.ID)
		case seen[r.ID]:
			return fmt.Errorf("two statements have the id %s", r.ID)
		case r.Verdict != Undecided && r.Claim == nil:
			return fmt.Errorf("%s has a verdict and no claim", r.ID)
		}
		seen[r.ID] = true
	}
	notMarkdown := func(adr ADR) bool { return !strings.HasSuffix(adr.File, ".md") }
	if s.Pending != nil && slices.ContainsFunc(s.Pending.ADRs, notMarkdown) {
		return errors.New("an ADR is not Markdown")
	}
	for _, file := range s.files() {
		parts := strings.FieldsFunc(strings.ToLower(file), func(r rune) bool { return r == '/' || r == '\\' })
		if !filepath.IsLocal(file) || slices.Contains(parts, ".git") {
			return fmt.Errorf("%q is not a file of the project", file)
		}
	}
	return nil
}

// Changed lists the documents that verdicts have edited, and the ADRs that were written.
func (s *State) Changed() (documents, adrs []string) {
	for _, change := range s.Changes {
		if change.From == "" {
			adrs = append(adrs, change.File)
		} else {
			documents = append(documents, change.File)
		}
	}
	slices.Sort(documents)
	return slices.Compact(documents), adrs
}

// files lists what the state would have us write or commit.
func (s *State) files() (files []string) {
	for _, change := range s.Changes {
		files = append(files, change.File)
	}
	if s.Pending != nil {
		for _, e := range s.Pending.Edits {
			files = append(files, e.File)
		}
		for _, adr := range s.Pending.ADRs {
			files = append(files, adr.File)
		}
	}
	return files
}

// Encode writes a line for each document, statement and change, so that a verdict is one line of a diff.
func (s *State) Encode() []byte {
	slices.SortFunc(s.Documents, func(a, b *Document) int { return cmp.Compare(a.Number, b.Number) })
	records := slices.DeleteFunc(slices.Clone(s.Records), func(r *Record) bool {
		return r.ID[1] == '-' && r.Verdict == Undecided && r.ADR == ""
	})
	slices.SortFunc(records, func(a, b *Record) int { return cmp.Or(CompareIDs(a.ID, b.ID), cmp.Compare(a.ID, b.ID)) })
	out := bytes.NewBufferString(fmt.Sprintf("{\n  \"version\": %d", s.Version))
	const usualLine = 48
	out.Grow(usualLine * len(records))
	list(out, "documents", s.Documents)
	list(out, "statements", records)
	list(out, "changes", s.Changes)
	if s.Pending != nil {
		out.WriteString(",\n  \"pending\": ")
		line(out, s.Pending)
	}
	out.WriteString("\n}\n")
	return out.Bytes()
}

func list[T any](out *bytes.Buffer, name string, items []T) {
	fmt.Fprintf(out, ",\n  %q: [", name)
	for i, item := range items {
		if i > 0 {
			out.WriteByte(',')
		}
		out.WriteString("\n    ")
		line(out, item)
	}
	out.WriteString("\n  ]")
}

func line[T any](out *bytes.Buffer, value T) {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // strings and numbers cannot fail
	out.Truncate(out.Len() - 1)
}
