package statement

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/audit/english"
	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/words"
)

// entry is one record of the owner's log: a row, an item, a question, or what stands under a heading.
type entry struct {
	outer       *entry
	id, date    string
	hasAnswer   bool
	reservation []string
}

// answer is what the owner said, with the question or the label that it follows.
type answer struct {
	*entry
	passage     *spec.Passage
	frame       *frame
	topic, text string
	// explicit is set if a label or a column calls it the answer.
	explicit bool
	// changes is set if it may announce that an earlier one has ended.
	changes bool
	// terms and units are those of its text, and about the terms of its topic too.
	terms, units, about []string
}

func (a *answer) name() string {
	if strings.Trim(a.id, "0123456789") == "" {
		return fmt.Sprint("the answer on line ", a.passage.Line)
	}
	return a.id
}

func (a *answer) citation() spec.Citation {
	quote := strings.TrimPrefix(a.topic+" — "+a.text, " — ")
	return spec.Citation{File: a.passage.Document.Path, Line: a.passage.Line, Quote: quote}
}

// field is what a label or a column of the log holds. The values follow the groups of fieldNames.
type field int

const (
	otherField field = iota
	idField
	topicField
	answerField
	statusField
	noteField
	ignoredField
)

var (
	fieldNames = words.Pattern(`(?i)^(?:(#|no\.?|ref|(?:\w+ )?id)|` +
		`(q\s?\d*|questions?(?: \d+)?|topic|subject|area|title)|` +
		`(a\d*|(?:(?:owner|user)(?:'s)? |final )?(?:answer|decision|response|choice)|resolution|outcome)|` +
		`(status|state|verdict|confirmed|approved|chosen|(?:superseded|amended|replaced) by)|` +
		`(notes?|comments?|sources?|date|when)|` +
		`(rationale|reasons?|why|context|consequences?|options|alternatives.*|impact|owner|by|stage|last updated))$`)
	entryID  = words.Pattern(`^\[?((?:[A-Z]+-)+\d+|[QDR]\d+)\]?(?: \(([^()]*)\))?(?:[:.)] | ?[—–] ?| - | |$)`)
	isoDate  = words.Pattern(`^\(?(20\d\d-\d\d-\d\d)\)?(?::| [—–-])? ?`)
	inlineQA = words.Pattern(`^(?:Q\d*: )?(.*?\?) *(?:[—–→-]+|->|=>)? *(?:(?:A|Answer)\d*: )?(\S.*)$`)
	ticked   = words.Pattern(`(?i)^\[x\] `)
	settled  = words.Pattern(`(?i)^(?:confirmed|accepted|approved|decided|final|agreed|active|yes|` +
		`[-\d\s().—✅✔✓\x{FE0F}])*$`)
	// reserved words, beside an answer, may narrow it or take it back.
	reserved = anyOf(`supersede deprecate reject reverse revert withdrawn obsolete amend draft propose defer postpone
		pending await tbd maybe perhaps probably unsure undecided revisit assume wrong except unless however but only
		until instead temporarily apply no`)
	changes = anyOf(`now instead switch move replace drop retire migrate revert longer anymore actually correction
		raise lower increase reduce restore scratch make scope`)
)

func fieldOf(label string) field {
	match := fieldNames().FindStringSubmatch(strings.TrimSpace(brackets().ReplaceAllString(label, "")))
	if match == nil {
		return otherField
	}
	return field(slices.IndexFunc(match[1:], func(group string) bool { return group != "" }) + 1)
}

// logReader reads the owner's answers from tables, questions and answers, headings with an id, and plain lists.
type logReader struct {
	*outline
	answers  []*answer
	headings map[*spec.Passage]*entry
	current  *entry
	// asked is the question that waits for its answer.
	asked string
}

func readAnswers(d *spec.Document) []*answer {
	r := &logReader{outline: newOutline(d), current: &entry{}}
	r.headings = map[*spec.Passage]*entry{nil: r.current}
	for _, p := range d.Passages {
		section := r.headings[p.Under]
		switch {
		case len(p.Source) == 0 && p.Form != spec.Heading:
		case p.Form == spec.Heading && fieldOf(p.Text) >= answerField && section.id != "":
			r.headings[p], r.current = section, section
		case p.Form == spec.Heading:
			r.begin(section)
			r.headings[p] = r.current
			if r.frames[p] == nil { // unless it is the title
				r.opened(p).text = r.cutID(p.Text)
			}
		case p.Form == spec.Row:
			r.begin(section)
			r.row(p)
		default:
			g := newParagraph(p)
			for _, part := range g.fields(segment{0, len(g.markup), p.Text}) {
				r.paragraph(p, section, part.text)
			}
		}
		if p.Struck || r.retired[p] {
			r.current.reserve("it is struck out or retired")
		}
	}
	// Beside a labelled answer, other words only explain it.
	return slices.DeleteFunc(r.answers, func(a *answer) bool { return a.hasAnswer && !a.explicit })
}

func (r *logReader) begin(section *entry) {
	r.current, r.asked = &entry{outer: section, id: section.id}, ""
}

func (e *entry) reserve(text string) {
	e.reservation = append(e.reservation[:min(len(e.reservation), 1)], text) // two are enough to outlast any answer
}

// cutID takes the id and the date from the start of a text, for the current entry.
func (r *logReader) cutID(text string) string {
	if match := isoDate().FindStringSubmatch(text); match != nil {
		r.current.date, text = match[1], text[len(match[0]):]
	}
	if match := entryID().FindStringSubmatch(text); match != nil {
		r.current.id, text = match[1], text[len(match[0]):]
		r.note(statusField, match[2])
	}
	return text
}

// note reads what stands beside an answer.
func (r *logReader) note(f field, text string) {
	if match := isoDate().FindStringSubmatch(text); match != nil {
		r.current.date = match[1]
	}
	if f == statusField && !settled().MatchString(text) || f == noteField && (isReserved(text) || hasMeasure(text)) {
		r.current.reserve(text)
	}
}

func isReserved(text string) bool {
	said := terms(text)
	return reserved.in(said) || qualifiers.in(said) || strings.Contains(text, "not asked")
}

func (r *logReader) keep(p *spec.Passage, topic, text string, explicit bool) {
	text = ticked().ReplaceAllString(text, "")
	if topic == "" && p.Under != nil && strings.HasSuffix(p.Under.Text, "?") {
		topic = r.opened(p.Under).text
	}
	if isPlaceholder(text) || len(text) > 4000 {
		return
	}
	if strings.HasPrefix(text, "[ ]") || strings.HasSuffix(text, "?") {
		r.current.reserve("it was not chosen")
	}
	for _, sentence := range english.Sentences(text) {
		if isReserved(sentence) || strings.Count(sentence, " ") < 2 {
			r.current.reserve(sentence)
		}
	}
	r.current.hasAnswer = r.current.hasAnswer || explicit
	r.answers = append(r.answers, &answer{
		entry: r.current, passage: p, frame: r.above(p), topic: topic, text: text, explicit: explicit,
		terms: terms(text), units: units(english.Tokens(text, nil)), about: terms(topic + " " + text),
		changes: changes.in(terms(text)),
	})
}

func (r *logReader) row(p *spec.Passage) {
	var topics []string
	text, found := "", false
	for i, cell := range p.Cells[:min(len(p.Cells), len(p.Header))] {
		switch f := fieldOf(p.Header[i].Text); {
		case f == idField:
			r.current.id = cell.Text
			r.cutID(cell.Text)
		case f == answerField && !found:
			text, found = cell.Text, true
		case f == statusField && cell.Text == "" && !strings.HasSuffix(p.Header[i].Text, " by"):
			r.current.reserve("it has no status")
		case f == answerField: // "Answer | Decision" may hold a verdict on the answer
			r.note(statusField, cell.Text)
		case f == topicField || f == otherField: // a column that we do not know may narrow the answer
			topics = append(topics, cell.Text)
		default:
			r.note(f, cell.Text)
		}
	}
	r.keep(p, strings.Join(topics, " "), text, true)
}

func (r *logReader) paragraph(p *spec.Passage, section *entry, text string) {
	label, _ := cutLabel(text)
	f := fieldOf(label)
	if p.Under != nil && fieldOf(p.Under.Text) > answerField {
		f = fieldOf(p.Under.Text)
	}
	nested := p.Lead != nil && p.Lead.Form == spec.Item
	starts := f == topicField || f == otherField && (p.Form == spec.Item || r.asked == "")
	if starts && !nested && (section.id == "" || entryID().MatchString(text)) {
		r.begin(section)
		if p.Form == spec.Prose && strings.Count(text, " ") < 6 && isReserved(text) {
			section.reserve(text) // as in "These are drafts."
		}
	}
	text = r.cutID(text)
	label, rest := cutLabel(text)
	switch pair := inlineQA().FindStringSubmatch(text); {
	case f == statusField && p.Form == spec.Prose && r.asked == "":
		r.current = section
		fallthrough
	case f > answerField:
		r.note(f, rest)
	case f == answerField:
		r.keep(p, r.asked, rest, true)
	case pair != nil:
		r.keep(p, pair[1], pair[2], true)
	case f == topicField || strings.HasSuffix(text, "?"):
		r.asked, r.frames[p] = rest, r.above(p)
	case label == "B":
		r.current.reserve("it is one of several options")
	case p.Form == spec.Item && !ticked().MatchString(text) && followsQuestion(p):
		// It is one of several options.
	default:
		r.keep(p, cmp.Or(label, r.asked), rest, p.Under != nil && fieldOf(p.Under.Text) == answerField && section.id != "")
	}
}

func followsQuestion(item *spec.Passage) bool {
	above := cmp.Or(item.Lead, item.Under)
	return above != nil && strings.HasSuffix(above.Text, "?")
}

// doubt says why an answer may not stand, or returns "" if it does. The text is the part that a statement repeats.
func (r *Rater) doubt(i int, text string) string {
	a := r.answers[i]
	for e := a.entry; e != nil; e = e.outer {
		for _, reservation := range e.reservation {
			if !strings.Contains(text, reservation) {
				return fmt.Sprintf("comes with %q", words.Clip(reservation, 60))
			}
		}
	}
	if a.frame.cue&(aside|unreal|assumed) != 0 || isMarked(a.topic+": "+a.text) {
		return "does not stand where it is written"
	}
	if line := r.amended[spec.ID(a.id).Key()]; line > 0 {
		return fmt.Sprint("may be amended on line ", line)
	}
	for n, b := range r.answers {
		later := n > i
		if a.date != "" && b.date != "" && a.date != b.date {
			later = b.date > a.date
		}
		if later && b.text != a.text && b.overtakes(a, n == i+1) {
			return "may be overtaken by " + b.name()
		}
	}
	return ""
}

var actors = anyOf(`user system app api service`)

// overtakes reports whether an answer may settle differently what an earlier one did.
func (a *answer) overtakes(earlier *answer, next bool) bool {
	at := slices.IndexFunc(earlier.terms, func(term string) bool { return !actors.has(term) && !generic.has(term) })
	own := earlier.terms[max(at, 0):]
	switch {
	case a.topic != "" && a.topic == earlier.topic &&
		(strings.HasSuffix(a.topic, "?") || min(len(a.terms), len(earlier.terms)) < 3):
		return true
	case at >= 0 && slices.Contains(a.about, earlier.terms[at]):
		alike := shared(a.about, own) >= max(2, len(own)/2) || shared(a.units, earlier.units) > 0
		if alike || len(a.about) < 3 || strings.Contains(a.text, "never") {
			return true
		}
	}
	return a.changes && (next && len(a.terms) < 5 || shared(a.terms, own) >= max(1, len(own)/3))
}
