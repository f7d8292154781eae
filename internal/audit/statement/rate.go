package statement

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/audit/english"
	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/words"
)

// Confidence is how well the owner's answers support a statement. Only High is approved without asking.
type Confidence string

// The confidences.
const (
	Low    Confidence = "low"
	Medium Confidence = "medium"
	High   Confidence = "high"
)

// Disputed is a risk that only a statement which disagrees with an answer reaches.
const Disputed = 100

// Rating is a statement's confidence, with what it rests on. The highest Risk is asked first.
type Rating struct {
	Confidence Confidence
	Reason     string
	Source     spec.Citation
	Risk       int
}

// Rater rates statements against a set's sources.
type Rater struct {
	answers []*answer
	// said finds the answers with a wording, and alike those with it but for amounts and negations.
	said, alike map[string][]saying
	// amended has the line on which another entry speaks of an id.
	amended        map[spec.ID]int
	near           index
	brief, history Passages
}

// saying is one way to put an answer: a sentence of it or all of it, alone or after its topic.
type saying struct {
	answer        int
	text, wording string
	withTopic     bool
}

var questionWord = words.Pattern(`(?i)^(?:what|where|when|who|which|how (?:long|many|much|often|big|large)|how) `)

// NewRater reads a set's answers, its brief and its history.
func NewRater(set *spec.Set) *Rater {
	r := &Rater{said: map[string][]saying{}, alike: map[string][]saying{}, amended: map[spec.ID]int{}}
	r.brief.Add(set.Brief)
	r.history.Add(set.History...)
	if set.Decisions == nil {
		return r
	}
	r.answers = readAnswers(set.Decisions)
	for i, a := range r.answers {
		r.near.add(a.topic + " " + a.text)
		add := func(before, text string) {
			s := saying{i, text, wording(before + text), before != ""}
			rest, _, _ := split(s.wording)
			r.said[s.wording], r.alike[rest] = append(r.said[s.wording], s), append(r.alike[rest], s)
		}
		if a.frame.cue&excluded != 0 {
			add("out of scope ", a.text)
			continue
		}
		for _, text := range slices.Compact(append(english.Sentences(a.text), a.text)) {
			if strings.Count(text, " ") > 1 { // anything shorter needs its topic
				add("", text)
			}
		}
		if topic := questionWord().ReplaceAllString(a.topic, ""); topic != a.topic || !strings.HasSuffix(topic, "?") {
			add(strings.TrimLeft(topic+" ", " "), a.text)
			if strings.HasPrefix(a.topic, "Where") {
				add(topic+" in ", a.text)
			}
		}
	}
	for _, p := range set.Decisions.Passages {
		for n, mention := range spec.Mentions(p.Text) {
			defines := n == 0 && mention.From < 14 && (len(p.Defines()) > 0 || p.Form != spec.Prose)
			for _, id := range mention.IDs {
				_, seen := r.amended[id.Key()]
				switch {
				case defines && !seen:
					r.amended[id.Key()] = 0
				case !english.EndsIn(strings.ToLower(p.Text[:mention.From]), "see ", "per ", "ed by "):
					r.amended[id.Key()] = p.Line
				}
			}
		}
	}
	return r
}

// Rate rates a statement and its repeats, each of which must be supported, since one verdict covers them all.
// Support is a reviewer's quote from the answers, if there is one.
func (r *Rater) Rate(repeats []*Statement, support spec.Citation) (rating Rating) {
	for _, s := range repeats {
		rating = r.rate(s, support)
		if rating.Confidence != High {
			break
		}
	}
	rating.Risk += repeats[0].stakes()
	return rating
}

// FollowUp rates the question whether a statement still holds, if a hotfix or an incident touches it.
func (r *Rater) FollowUp(s *Statement) (Rating, bool) {
	note, touched := r.history.nearest(s.own)
	if !touched {
		return Rating{}, false
	}
	return Rating{Low, "it may be stale: " + path.Base(note.File) + " touches it", note, 22 + s.stakes()}, true
}

func (r *Rater) rate(s *Statement, support spec.Citation) Rating {
	if s.frame.cue&assumed != 0 || isMarked(s.own) {
		return Rating{Confidence: Low, Reason: "it is marked as assumed or inferred", Risk: 50}
	}
	cite := func(i int, confidence Confidence, risk int, format string, args ...any) Rating {
		a := r.answers[i]
		return Rating{confidence, fmt.Sprintf(format, append([]any{a.name()}, args...)...), a.citation(), risk}
	}
	var held []Rating
	for _, said := range r.wordings(s) {
		for _, match := range slices.Backward(r.said[said]) {
			why := r.whyNot(s, match)
			if why == "" {
				return cite(match.answer, High, 0, "it matches %s")
			}
			held = append(held, cite(match.answer, Medium, 25, "it repeats %s, which %s", why))
			if len(held) > 8 {
				break
			}
		}
		rest, _, _ := split(said)
		if others := r.alike[rest]; len(held) == 0 && len(others) > 0 && s.frame.cue&excluded == 0 {
			if other := others[len(others)-1]; r.whyNot(s, other) == "" {
				return cite(other.answer, Low, 2*Disputed, "it disagrees with %s, which says %q", words.Clip(other.text, 120))
			}
		}
	}
	if len(held) > 0 {
		return held[0]
	}
	if support.File != "" {
		return r.supported(s, support)
	}
	if near := r.near.near(s.own, 0.5); len(near) > 0 {
		return cite(near[0], Medium, 10, "it is near %s, which does not say the same")
	}
	if source, found := r.brief.nearest(s.own); found {
		return Rating{Low, "it comes from the context brief, not from the owner", source, 20}
	}
	return Rating{Confidence: Low, Reason: "no recorded answer supports it", Risk: 15}
}

// supported takes a reviewer's word for the meaning, but not for the amounts, a negation, or that the answer stands.
func (r *Rater) supported(s *Statement, quote spec.Citation) Rating {
	_, ours, weDeny := split(wording(s.own))
	weDeny = weDeny != isExcluded(s.frame, s.own)
	for i, a := range r.answers {
		said := a.topic + " " + a.text
		if a.passage.Line != quote.Line || !overlaps(said, quote.Quote) && !strings.Contains(quote.Quote, a.text) {
			continue
		}
		_, theirs, theyDeny := split(wording(strings.ReplaceAll(said, ", ", " ")))
		theyDeny = theyDeny != isExcluded(a.frame, said)
		agrees := shared(ours, theirs) == len(ours) && weDeny == theyDeny && shared(terms(s.own), a.about) > 0
		if agrees && r.doubt(i, a.text) == "" {
			return Rating{High, "the reviewer finds it in " + a.name(), a.citation(), 0}
		}
	}
	return Rating{Medium, "the reviewer finds support, but in no answer that stands and plainly agrees", quote, 10}
}

func isExcluded(above *frame, text string) bool {
	return above.cue&excluded != 0 || strings.Contains(strings.ToLower(text), "out of scope")
}

// wordings returns the ways to put a statement: with its label and without, and if it is short, after its subject.
func (r *Rater) wordings(s *Statement) []string {
	if len(r.answers) == 0 {
		return nil
	}
	label, body := cutLabel(s.own)
	if s.frame.cue&excluded != 0 {
		return []string{wording("out of scope " + body), wording(body + " out of scope")}
	}
	all := []string{wording(s.own)}
	if label != "" {
		all = append(all, wording(body))
	}
	if s.frame.outer != nil && len(s.own) < 40 {
		all = append(all, wording(s.frame.text+" "+s.own))
	}
	return all
}

// qualifiers name one case of several.
var qualifiers = anyOf(`tier plan staging production development local mobile desktop phase v1 v2 v3 mvp admin guest
	free paid pro enterprise trial beta offline`)

// whyNot says why an answer in a statement's words cannot approve it, or returns "" if it can.
func (r *Rater) whyNot(s *Statement, match saying) string {
	a := r.answers[match.answer]
	ours, theirs := terms(strings.Join(s.Identity()[1:], " ")), slices.Clone(a.about)
	// given is what the answer's topic and headings say, and the statement's do not.
	var given []string
	for f := range a.frame.with(a.topic, 0).outwards {
		theirs = append(theirs, terms(f.text)...)
		if f.own&excluded == 0 && (f.text != a.topic || !match.withTopic) {
			given = append(given, foreign(f.text, ours)...)
		}
	}
	isSubject := func(term string) bool {
		return !aspects.has(term) && !english.IsDigit(term[0]) && !english.IsUnit(term)
	}
	vague := !slices.ContainsFunc(terms(s.own), isSubject)
	isNarrow := func(term string) bool { return vague || !aspects.has(term) && !parts.has(term) }
	if slices.ContainsFunc(given, isNarrow) {
		return "was given for something narrower"
	}
	label, _ := cutLabel(s.own)
	for f := range s.frame.with(label, 0).outwards {
		for _, term := range foreign(f.text, theirs) {
			// What the owner said of all holds under any heading, unless it names a case or the log speaks of it.
			narrows := isNarrow(term) && (vague || !f.heading || qualifiers.has(term) || r.near.byTerm[term] != nil)
			elsewhere := parts.in(given) && !aspects.has(term)
			isID := len(spec.Cited(strings.ToUpper(term))) > 0
			if (narrows || elsewhere) && !isID && f.own&excluded == 0 || f.own&unreal != 0 {
				return fmt.Sprintf("does not speak of %q", words.Clip(f.text, 60))
			}
		}
	}
	return r.doubt(match.answer, match.text)
}

var (
	absolute = anyOf(`never always only all every no not cannot`)
	delicate = anyOf(`password secret credential token encrypt authenticate authentication permission login privacy gdpr
		delete purge payment charge refund billing public anonymous admin license backup personal`)
)

// stakes is what a mistake in a statement would cost.
func (s *Statement) stakes() (risk int) {
	tokens := english.Tokens(s.own, nil)
	said, role := stems(tokens), s.Passage.Document.Role
	for points, applies := range map[int]bool{
		12: len(units(tokens)) > 0, 10: delicate.in(said), 8: s.Kind == Scope || s.Kind == Assumption,
		6: role == spec.Features || role == spec.Requirements, 4: absolute.in(said), 3: firm.in(said),
	} {
		if applies {
			risk += points
		}
	}
	return risk - min(len(tokens)/10+2*len(spec.Cited(s.own)), 10)
}
