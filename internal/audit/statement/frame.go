package statement

import (
	"regexp"
	"strings"

	"github.com/preflight/preflight/internal/audit/english"
	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/words"
)

// cue is what a heading, a lead, a label or a column's header says of the text that belongs to it.
type cue uint16

const (
	aside       cue = 1 << iota // background or history, in which nothing is claimed
	bookkeeping                 // a status, an owner, a source
	work                        // tests, tasks and milestones, which repeat a claim made elsewhere
	excluded
	included
	assumed
	unreal  // not so now: planned for later, earlier, or ruled out
	listing // even a few words without a verb are a claim here
	steps
	needs
	settings
)

var cues = map[cue]func() *regexp.Regexp{
	aside: words.Pattern(`^(?:(?:table of )?contents|references?|related.*|see also|further reading|` +
		`glossary|terminology|` +
		`(?:change|work|revision|progress|update|document) ?(?:log|history)|(?:open|outstanding) (?:questions|issues)|` +
		`next steps|background|motivation|problem(?: statement)?|.*alternatives?(?: considered)?|options considered|` +
		`rationale|why\b.*|.*benefits|pros|cons|personas|stakeholders|examples?(?: .*)?|legend|.*traceability.*|` +
		`.*index|historical\b.*|.*checklist|constitution check|execution .*|quick guidelines|risks?\b.*)$`),
	bookkeeping: words.Pattern(`^(?:sources?|status.*|history|level|(?:e2e )?tier|actors?|see|refs?|links?|` +
		`date|created|(?:last )?(?:updated|reviewed|modified)|owners?|authors?|reviewers?|issues?|tickets?|prs?|priority|` +
		`category|(?:feature )?branch|(?:\w+ )?tests?|covers|evidence|session|stage|impact|reason|version|#|no|id)$`),
	work: words.Pattern(`\b(?:delta|deepen|amend(?:ment)?|milestones?|tasks|phase \d+|definition of done|` +
		`test(?:s|ing)|test (?:cases|strategy|scenarios)|acceptance scenarios)\b|^(?:scenario:|tc-)`),
	excluded: words.Pattern(`\b(?:out[- ]of[- ]scope|non[- ]?goals?|not in scope)\b|` +
		`^(?:exclu(?:ded|sions)|not included)`),
	included: words.Pattern(`^(?:\w+ )?in[- ]scope$`),
	unreal: words.Pattern(`\b(?:future|later|deferred|previous(?:ly)?|old|legacy|before|rejected|not|never|no|avoid|` +
		`forbidden|unsupported|won't|don't|bugs?|wrong|options?|propos\w+|ideas?|backlog|roadmap|optional|if|unless|` +
		`removed|current state)\b`),
	listing: words.Pattern(`\b(?:features?|requirements?|criteria|acceptance|constraints?|limit(?:ation)?s|goals?|` +
		`what it does|components?|architecture|security|performance|decisions?|policy|rules|assumptions?|scope)\b`),
	steps:    words.Pattern(`\b(?:steps|flow|order|precedence|sequence|pipeline|workflow)\b|^uj-`),
	needs:    words.Pattern(`\b(?:dependenc(?:y|ies)|depends on|prerequisites|stack|technolog(?:y|ies))\b`),
	settings: words.Pattern(`\b(?:defaults?|config|configuration|settings?|variables?|env var)\b`),
}

var (
	brackets  = words.Pattern(` ?\([^()]*\)`)
	numbering = words.Pattern(`^[^\pL\d#]*(?:\d+(?:\.\d+)*[.)] |\d+(?:\.\d+)+ )?`)
	marker    = words.Pattern(`(?i)\b(?:assumed|inferred|assumption) ?[:：]|[(\[](?:assumed|inferred)\b|` +
		`[—–|-] (?:assumed|inferred)\.?$|^[^\pL]*(?:assumed|inferred)(?:$| [—–-] | from )`)
)

func isMarked(text string) bool {
	return english.ContainsAny(strings.ToLower(text), "assum", "inferred") && marker().MatchString(text)
}

// frame is a heading, a list's lead or a row's subject. The outermost stands for the document, and has no text.
type frame struct {
	outer *frame
	text  string
	// own is what this one says, and cue what it says together with those above it.
	own, cue         cue
	heading, defines bool
	// subject has the words of a heading that are not generic.
	subject []string
}

// adds reports whether a heading says more than some terms do.
func (f *frame) adds(terms []string) bool { return shared(f.subject, terms) < len(f.subject) }

func (f *frame) outwards(yield func(*frame) bool) {
	for f.outer != nil && yield(f) {
		f = f.outer
	}
}

func (f *frame) with(text string, own cue) *frame {
	inner := &frame{outer: f, text: text, own: own, cue: f.cue | own}
	if own&included != 0 {
		inner.cue &^= excluded
	}
	return inner
}

// outline reads the frames of one document.
type outline struct {
	frames map[*spec.Passage]*frame
	titles map[string]cue
	// retired holds the headings and the items whose status says that they have ended.
	retired map[*spec.Passage]bool
}

func newOutline(d *spec.Document) *outline {
	root := &frame{}
	o := &outline{map[*spec.Passage]*frame{nil: root}, map[string]cue{}, map[*spec.Passage]bool{}}
	var tops []*spec.Passage
	for _, p := range d.Passages {
		if p.Form == spec.Heading && p.Under == nil {
			tops = append(tops, p)
		}
		o.retired[p] = p.Retired()
		switch {
		case !o.retired[p]:
			delete(o.retired, p)
		case p.Form == spec.Row || p.Status() == "":
		case p.Lead != nil && p.Lead.Form == spec.Item:
			o.retired[p.Lead] = true
		default:
			o.retired[p.Under] = true
		}
	}
	// The document's title is no frame, unless it turns around all that follows.
	if len(tops) == 1 && tops[0].Level == 1 && o.read(tops[0].Text)&(excluded|assumed) == 0 {
		o.frames[tops[0]] = root
	}
	return o
}

// read returns the cues of a title.
func (o *outline) read(title string) cue {
	found, known := o.titles[title]
	if known {
		return found
	}
	lower := strings.ToLower(title[len(numbering().FindString(title)):min(len(title), 200)])
	name := strings.Trim(brackets().ReplaceAllString(lower, ""), " :：")
	for c, pattern := range cues {
		if pattern().MatchString(name) || c&(excluded|unreal) != 0 && pattern().MatchString(lower) {
			found |= c
		}
	}
	switch {
	case found&excluded != 0 && (strings.HasPrefix(name, "goals") || strings.HasPrefix(name, "scope")):
		found = found&^excluded | unreal // "Goals and non-goals" says nothing of any one item
	case found&excluded != 0:
		found &^= unreal | included
	case isMarked(title):
		found |= assumed
	}
	o.titles[title] = found
	return found
}

// above returns the innermost frame of a passage.
func (o *outline) above(p *spec.Passage) *frame {
	if p.Lead != nil {
		return o.opened(p.Lead)
	}
	return o.opened(p.Under)
}

// opened returns the frame of what stands under a heading, or in the list after a paragraph or an item.
func (o *outline) opened(p *spec.Passage) *frame {
	if f := o.frames[p]; f != nil {
		return f
	}
	f, text := o.above(p), strings.TrimRight(p.Text, " :：")
	if sentences := english.Sentences(text); p.Form == spec.Prose && len(sentences) > 0 {
		text = sentences[len(sentences)-1]
	}
	switch label, rest := cutLabel(text); {
	case p.Form == spec.Heading:
		f = f.with(uncited(text[len(numbering().FindString(text)):]), o.read(text)&^bookkeeping)
		f.heading, f.defines, f.subject = true, len(p.Defines()) > 0, foreign(f.text, nil)
		f.cue &^= (listing | steps | needs | settings) &^ f.own
	case p.Form == spec.Prose && isSentence(p.Text) && !english.ContainsAny(p.Text, "following", "hese ", "below"):
	case label != "" && rest != "":
		f = f.with(text, o.read(label))
	default:
		f = f.with(uncited(text), o.read(text))
	}
	if o.retired[p] && p.Form != spec.Prose {
		f.cue |= aside
	}
	o.frames[p] = f
	return f
}

var labelled = words.Pattern(`^((?:[^.:()：]|\.\S|\([^()]*\))+?)(?:: |：|:$)`)

// cutLabel divides "Label: text".
func cutLabel(text string) (label, rest string) {
	if start := text[:min(len(text), 70)]; strings.ContainsAny(start, ":：") {
		if match := labelled().FindStringSubmatch(start); match != nil && strings.Count(match[1], " ") <= 8 {
			return match[1], strings.TrimSpace(text[len(match[0]):])
		}
	}
	return "", text
}

func isSentence(text string) bool {
	return strings.HasSuffix(strings.TrimRight(text, `")”`), ".") && strings.Count(text, " ") >= 2 ||
		strings.HasSuffix(text, "。")
}
