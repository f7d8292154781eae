// Package statement splits documents into claims that could be false, and rates each against the owner's answers.
package statement

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
)

// Kind is what a statement is about.
type Kind string

// The kinds. Stale is the follow-up to a statement that a hotfix or an incident touches.
const (
	Feature       Kind = "feature"
	Architecture  Kind = "architecture"
	Dependency    Kind = "dependency"
	Order         Kind = "order"
	Performance   Kind = "performance"
	ConfigMapping Kind = "config"
	Scope         Kind = "scope"
	Assumption    Kind = "assumption"
	Contradiction Kind = "contradiction"
	Question      Kind = "question"
	Stale         Kind = "stale"
)

// Kinds are those that a document can claim.
var Kinds = []Kind{Feature, Architecture, Dependency, Order, Performance, ConfigMapping, Scope, Assumption}

// Statement is a claim in an audited document. It does not change once it is extracted.
type Statement struct {
	Passage *spec.Passage
	// From and To enclose the claim's markup.
	From, To markdown.Position
	Kind     Kind
	// own is its words without markup, and frame is all that stands above them.
	own   string
	frame *frame
}

// Quote returns the claim's markup as it is written.
func (s *Statement) Quote() string { return s.Passage.Document.Quote(s.From, s.To) }

// Text is the claim in plain words, after the headings and leads that give it its meaning.
func (s *Statement) Text() string {
	own, named := terms(s.own), false
	return s.text(func(heading *frame) bool {
		shown := !named && (heading.defines || heading.adds(own))
		named = named || heading.defines // an id is subject enough
		return shown
	})
}

// Texts returns the text with each choice of its headings. One of them is its text in version 1 of the state.
func (s *Statement) Texts() (all []string) {
	for choice := range 1 << len(s.Passage.Section()) {
		all = append(all, s.text(func(*frame) bool {
			shown := choice%2 == 1
			choice /= 2
			return shown
		}))
	}
	return all
}

func (s *Statement) text(shows func(heading *frame) bool) string {
	var context []string
	prefix, scoped := "", false
	for f := range s.frame.outwards {
		switch {
		case f.heading && f.own&(excluded|included) != 0 && !f.defines:
			scoped = true
		case !f.heading || shows(f):
			context = append(context, words.Clip(f.text, 160))
		}
	}
	switch {
	case s.frame.cue&assumed != 0 && !isMarked(s.own):
		prefix = "Assumed: "
	case scoped && s.frame.cue&excluded != 0:
		prefix = "Out of scope: "
	case scoped:
		prefix = "In scope: "
	}
	if len(context) == 0 {
		return prefix + s.own
	}
	slices.Reverse(context)
	return prefix + strings.Join(context, " › ") + " — " + s.own
}

// Identity holds all that the statement's meaning rests on. Wrapping, markup and its document's title are no part.
func (s *Statement) Identity() []string {
	parts := []string{s.Passage.Document.Folder, s.own}
	for f := range s.frame.outwards {
		parts = append(parts, f.text)
	}
	return parts
}

// Leads returns the start of what introduces the statement below its headings: a list's leads, a row's subject.
func (s *Statement) Leads() (leads []string) {
	for f := s.frame; f.outer != nil && !f.heading; f = f.outer {
		lead, _, _ := strings.Cut(f.text[:min(len(f.text), 100)], " (")
		leads = append(leads, lead)
	}
	return leads
}

// Merge groups the statements that say the same: in the same words, under the same subject, in one feature's folder.
func Merge(all []*Statement) (groups [][]*Statement) {
	known := map[[sha256.Size]byte]int{}
	for _, s := range all {
		said, mood := terms(s.own), s.frame.cue&(excluded|assumed|unreal)
		key := fmt.Sprintln(s.Passage.Document.Folder, mood, spec.Cited(s.own), wording(s.own))
		for f := range s.frame.outwards {
			if !f.heading || f.defines || f.own&excluded == 0 && f.adds(said) {
				key += "\n" + f.text
			}
		}
		sum := sha256.Sum256([]byte(key))
		i, again := known[sum]
		if !again {
			i, known[sum] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], s)
	}
	return groups
}
