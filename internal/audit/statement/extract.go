package statement

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/audit/english"
	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/markdown"
	"github.com/preflight/preflight/internal/words"
)

// Proposal is a claim that an outside extractor quotes. Line may be 0.
type Proposal struct {
	File  string `json:"file"`
	Quote string `json:"quote"`
	Line  int    `json:"line"`
	Kind  Kind   `json:"kind"`
}

// Extract returns a document's statements in order. No two overlap. A proposal makes a
// statement of the whole sentence, item or row around its quote, since a part can say the opposite.
func Extract(d *spec.Document, proposals []Proposal) (all []*Statement) {
	proposed := map[*spec.Passage][]Proposal{}
	for _, proposal := range proposals {
		if p, quote, err := Locate(d, proposal.Quote, proposal.Line); err == nil {
			proposed[p] = append(proposed[p], Proposal{Quote: quote, Kind: proposal.Kind})
		}
	}
	o, counted := newOutline(d), map[*frame]int{}
	for _, p := range d.Passages {
		if p.Form == spec.Heading || len(p.Source) == 0 {
			continue
		}
		above := o.above(p)
		if above.cue&steps != 0 && p.Form == spec.Item && isNumbered(p) {
			counted[above]++
			above = above.with(fmt.Sprint("step ", counted[above]), 0)
		}
		for _, s := range o.units(p, above) {
			s.Kind = o.kind(s)
			for _, proposal := range proposed[p] {
				if s.Kind == "" && (p.Form == spec.Row || overlaps(s.own, proposal.Quote)) {
					s.Kind = proposal.Kind
				}
			}
			if s.Kind != "" {
				all = append(all, s)
			}
		}
	}
	return all
}

func isNumbered(p *spec.Passage) bool {
	before := p.Document.Markdown.Source(p.Source[0].Line)[:p.Source[0].Column]
	return english.EndsIn(strings.TrimRight(before, " \t"), ".", ")")
}

// overlaps reports whether a sentence holds a quote, or one of the quote's sentences.
func overlaps(text, quote string) bool {
	return slices.ContainsFunc(english.Sentences(quote), func(part string) bool { return strings.Contains(text, part) })
}

var blockMarks = words.Pattern(`(?m)^[ \t>]*(?:(?:[-*+]|\d+[.)]|#+)[ \t]+)?(?:\[[ xX]\][ \t]+)?`)

// Locate finds the passage that holds a quote, with or without its markup and however it is wrapped.
// Of several it takes the nearest to a line. It also returns the quote as the passage has it.
func Locate(d *spec.Document, quote string, line int) (found *spec.Passage, text string, err error) {
	bare := markdown.Plain(strings.Trim(blockMarks().ReplaceAllString(quote, ""), "| \t\r\n"))
	if !strings.ContainsFunc(bare, english.IsWordRune) {
		return nil, "", errors.New("the quote has no words")
	}
	distance := func(p *spec.Passage) int { return max(p.Line-line, line-p.Line) }
	for _, p := range d.Passages {
		for _, wanted := range []string{bare, strings.TrimSpace(quote)} {
			if holds(p.Text, wanted) && holds(p.Standing(), wanted) && (found == nil || distance(p) < distance(found)) {
				found, text = p, wanted
			}
		}
	}
	if found == nil {
		return nil, "", fmt.Errorf("the quote %q is not in %s", words.Clip(bare, 80), d.Path)
	}
	return found, text, nil
}

// holds does not find "10 MB" in "110 MB".
func holds(text, part string) bool {
	before, after, found := strings.Cut(text, part)
	joined := func(a, b string) bool {
		pair := a[max(len(a)-1, 0):] + b[:min(len(b), 1)]
		return len(pair) == 2 && !strings.ContainsFunc(pair, func(r rune) bool { return !english.IsWordRune(r) })
	}
	return found && (!joined(before, part) && !joined(part, after) || holds(after, part))
}

// Around returns the part of a passage that an edit of a quote should replace: its sentence, or all of anything else.
func Around(p *spec.Passage, quote string) (from, to markdown.Position) {
	from, to = p.Source[0].Position, p.Source[len(p.Source)-1].End()
	if p.Form == spec.Prose || p.Form == spec.Item {
		g := newParagraph(p)
		parts := slices.DeleteFunc(g.parts(true), func(part segment) bool { return !overlaps(part.text, quote) })
		if len(parts) > 0 {
			return g.position(parts[0].from), g.position(parts[len(parts)-1].to)
		}
	}
	return from, to
}

// units returns all in a passage that could be a statement.
func (o *outline) units(p *spec.Passage, above *frame) (all []*Statement) {
	if p.Form == spec.Row {
		return o.row(p, above)
	}
	g := newParagraph(p)
	for _, part := range g.parts(p.Form == spec.Prose) {
		if p.Struck {
			part.text = spec.Unstruck(g.markup[part.from:part.to])
		}
		all = append(all, &Statement{p, g.position(part.from), g.position(part.to), "", part.text, above})
	}
	return all
}

var (
	nameHeader  = words.Pattern(`(?i)\b(?:name|title|feature|journey|scenario|case|component|metric|setting|topic|item)$`)
	plainHeader = words.Pattern(`(?i)^(?:description|details|notes|statement|requirement|feature|value|item|)$`)
)

// row makes one statement of a row. Its id and its first cell are its subject, and cells that only cite are left out.
func (o *outline) row(p *spec.Passage, above *frame) []*Statement {
	var cells []int
	id := ""
	for i, cell := range p.Cells[:min(len(p.Cells), len(p.Header))] {
		text, header := spec.CellText(cell), o.read(p.Header[i].Text)
		switch cites := uncited("("+text+")") == ""; {
		case isPlaceholder(text):
		case cites && len(cells) == 0 && id == "":
			id, above = text, above.with(text, o.read(text)&work)
		case header&bookkeeping != 0 && strings.Count(text, " ") < 4 && o.read(text)&(excluded|included|unreal) != 0:
			cells = append(cells, i) // of all that a status can say, only the scope is a claim
		case cites && header&needs == 0:
		case header&(bookkeeping|aside) == 0, i == 0 && !english.IsDigit(text[0]), hasMeasure(text):
			cells = append(cells, i)
		}
	}
	if len(cells) == 0 || strings.Contains(p.Text, spec.DenialMark) {
		return nil
	}
	first := spec.CellText(p.Cells[cells[0]])
	if len(cells) > 1 && !isSentence(first) && (id == "" || nameHeader().MatchString(p.Header[cells[0]].Text)) {
		above, cells = above.with(first, o.read(p.Header[0].Text)&(listing|needs|settings|excluded|unreal)), cells[1:]
	}
	var texts []string
	for _, i := range cells {
		text := spec.CellText(p.Cells[i])
		if !plainHeader().MatchString(p.Header[i].Text) {
			text = p.Header[i].Text + ": " + text
		}
		texts = append(texts, text)
	}
	from, to := p.Cells[cells[0]].Source.Position, p.Cells[cells[len(cells)-1]].Source.End()
	return []*Statement{{p, from, to, "", strings.Join(texts, "; "), above}}
}

var (
	placeholder = words.Pattern(`(?i)^(?:[^\pL\d✅❌✓✗✔]*|n/?a\.?|\[[^\]]*\]\.?|<[^>]*>\.?|\{[^}]*\}\.?)$|` +
		`^[^\pL]*(?:tb[dca]|todo:|fixme|to be (?:determined|decided|defined)|\[?needs clarification)`)
	// selfTalk is about the document, or an instruction to the reader.
	selfTalk = words.Pattern(`(?i)^(?:(?:this|the following) (?:\w+ )?` +
		`(?:doc|document|section|table|diagram|spec\w*|plan)\b|` +
		`(?:see|refer to|for (?:more|details|example)|e\.g|here (?:is|are)|` +
		`user description|open the|click|choose|select|navigate|run the)\b|https?://\S+$)`)
	modal     = anyOf(`should can cannot may will always only default`)
	firm      = anyOf(`must shall never`)
	speed     = anyOf(`latency throughput p50 p90 p95 p99 uptime availability concurrent performance within under`)
	setting   = anyOf(`default config configuration configurable variable flag setting`)
	structure = anyOf(`api backend frontend server service database store queue worker module component library layer
		deploy host container endpoint cache architecture cluster gateway schema`)
)

func isPlaceholder(text string) bool { return placeholder().MatchString(text[:min(len(text), 80)]) }

// hasMeasure reports whether a text has a number with a unit.
func hasMeasure(text string) bool { return len(units(english.Tokens(text, nil))) > 0 }

func units(tokens []english.Token) (all []string) {
	for i := range tokens {
		if amount, _ := english.AmountAt(tokens[i:]); amount.Unit != "" {
			all = append(all, amount.Unit)
		}
	}
	return all
}

// hasName reports whether a word other than the first starts with a capital, as Redis does.
func hasName(tokens []english.Token) bool {
	return slices.ContainsFunc(tokens[1:], func(token english.Token) bool { return token.Text != token.Lower })
}

func stems(tokens []english.Token) []string {
	all := make([]string, len(tokens))
	for i, token := range tokens {
		all[i] = token.Stem
	}
	return all
}

// kind says what a unit claims, or "" if it claims nothing that the owner should be asked.
func (o *outline) kind(s *Statement) Kind {
	label, body := cutLabel(s.own)
	c, role := s.frame.cue, s.Passage.Document.Role
	if label != "" && s.Passage.Form != spec.Row && len(spec.Cited(label)) == 0 {
		c |= o.read(label)
	}
	tokens := english.Tokens(s.own, nil)
	said, measures, lower := stems(tokens), units(tokens), strings.ToLower(s.own)
	switch {
	case c&aside != 0, o.retired[s.Passage], role == spec.Tasks, s.isNoClaim(body):
		return ""
	case c&assumed != 0 || isMarked(s.own):
		return Assumption
	case c&bookkeeping != 0 && len(measures) == 0:
		return ""
	case c&(excluded|included) != 0 || strings.Contains(lower, "out of scope"):
		return Scope
	case len(measures) == 0 && !firm.in(said) && !s.commits(c, body, tokens):
		return ""
	case s.isStep():
		return Order
	case c&settings != 0 || role == spec.Settings || setting.in(said) && strings.ContainsAny(s.own, "_0123456789"):
		return ConfigMapping
	case speed.in(said) && (slices.Contains(measures, "s") || slices.Contains(measures, "%")):
		return Performance
	case s.isPremise():
		return Assumption
	case c&needs != 0 || strings.Contains(lower, "depends on"):
		return Dependency
	case english.ContainsAny(lower, " before ", " after the ") && len(measures) == 0:
		return Order
	case structure.in(said) && role != spec.Features && role != spec.Requirements && role != spec.Journeys:
		return Architecture
	}
	return Feature
}

func (s *Statement) isStep() bool { return strings.HasPrefix(s.frame.text, "step ") }

func (s *Statement) isPremise() bool {
	return strings.Contains(strings.ToLower(s.frame.text), "assumption")
}

// isNoClaim is true of a label, a link, a question, a placeholder, an opinion, and talk of the document itself.
func (s *Statement) isNoClaim(body string) bool {
	p := s.Passage
	isLabel := p.Form != spec.Row && !isSentence(s.own) && strings.Count(s.own, " ") < 6 &&
		strings.TrimRight(s.own, " :") == strings.TrimRight(p.Bold, " :")
	return isLabel || strings.HasPrefix(p.Source[0].Markup, "["+p.Text+"](") || isPlaceholder(body) ||
		english.EndsIn(s.own, "?", ":", "：") || selfTalk().MatchString(body[:min(len(body), 60)]) ||
		english.ContainsAny(" "+strings.ToLower(body), " i think", " we think", " we hope", " we believe")
}

// commits reports whether a text with no amount and no "must" is still worth the owner's time.
// What cites other ids mostly tracks the work on a claim that is made there.
func (s *Statement) commits(c cue, body string, tokens []english.Token) bool {
	p, role, said := s.Passage, s.Passage.Document.Role, stems(tokens)
	switch {
	case c&work != 0 || role == spec.Tests || len(spec.Cited(body)) > 1:
		return false
	case s.isStep() || role == spec.Journeys:
		return body == s.own && slices.Contains([]string{"the", "a", "an", "each"}, said[0])
	case isSentence(s.own) && body == s.own, modal.in(said), len(p.Defines()) > 0, s.isPremise():
		return true
	case p.Form == spec.Row:
		return c&(listing|needs|settings) != 0
	}
	isTask := strings.HasPrefix(p.Text, "[ ]") && len(said) > 5
	isChoice := c&needs != 0 || structure.in(said) && hasName(tokens) && len(said) < 12
	isListed := c&listing != 0 && (role == spec.Features || role == spec.Requirements)
	return isTask || isChoice || isListed || firm.in(terms(s.frame.text))
}
