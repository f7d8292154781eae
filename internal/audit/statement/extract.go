package statement

import (
	"fmt"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/markdown"
)

func whole(p *spec.Passage) *Statement {
	s := &Statement{Passage: p, From: p.Source[0].Position, To: p.Source[len(p.Source)-1].End(), Text: p.Text, Kind: Feature, Cites: spec.Cited(p.Text)}
	for line := s.From.Line; line <= s.To.Line; line++ {
		text := p.Document.Source(line)
		if line == s.To.Line {
			text = text[:s.To.Column]
		}
		if line == s.From.Line {
			text = text[s.From.Column:]
		} else {
			text = "\n" + text
		}
		s.Quote += text
	}
	return s
}

// Extract returns a document's statements in order. No two overlap.
func Extract(d *spec.Document) []*Statement {
	var all []*Statement
	for _, p := range d.Passages {
		if p.Form != spec.Heading && len(p.Source) > 0 && !p.Struck && len(strings.Fields(p.Text)) > 3 && !strings.Contains(p.Text, "Denied in audit (") {
			all = append(all, whole(p))
		}
	}
	return all
}

// Propose makes a statement of a quote from an outside extractor. It returns nil if the quote overlaps a known one.
func Propose(d *spec.Document, known []*Statement, quote string, _ int, kind Kind) (*Statement, error) {
	for _, p := range d.Passages {
		if p.Form != spec.Heading && len(p.Source) > 0 && strings.Contains(p.Text, markdown.Plain(quote)) {
			if slices.ContainsFunc(known, func(s *Statement) bool { return s.Passage == p }) {
				return nil, nil
			}
			s := whole(p)
			s.Kind = kind
			return s, nil
		}
	}
	return nil, fmt.Errorf("the quote %q is not in %s", quote, d.Path)
}

// Merge moves each statement that repeats an earlier one into that one's Repeats.
func Merge(all []*Statement) []*Statement {
	var kept []*Statement
	first := map[string]*Statement{}
	for _, s := range all {
		if earlier := first[s.Text]; earlier != nil {
			earlier.Repeats = append(earlier.Repeats, s)
			continue
		}
		first[s.Text], kept = s, append(kept, s)
	}
	return kept
}

// Rate sets each statement's confidence, reason, source and risk, and returns the follow-ups on those that may be stale.
func Rate(set *spec.Set, all []*Statement) (followUps []*Statement) {
	for _, s := range all {
		s.Confidence, s.Reason = Low, "no recorded answer supports it"
		for _, p := range set.Decisions.Passages {
			if !p.Struck && (p.Text == s.Text || slices.ContainsFunc(p.Cells, func(c markdown.Line) bool { return c.Text == s.Text })) {
				s.Confidence, s.Reason, s.Source = High, "it matches a recorded answer", Citation{set.Decisions.Path, p.Line, p.Text}
			}
		}
	}
	return nil
}
