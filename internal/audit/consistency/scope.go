package consistency

import (
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/words"
)

// exclusion is one thing that a document rules out.
type exclusion struct {
	text string
	node *node
	// within holds the features that it is limited to; nil if it holds for the product.
	within []*item
	// listed is set if it is called out of scope, and not only said to be absent.
	listed bool
}

var (
	rulesOut = anyOf("out of scope|non goal|not in scope|excluded|not supported|unsupported|not support|not provide|not offer|not include|" +
		"not be supported|not planned|not part of|there is no|there are no|there will be no|has no|not have")
	ruledOut = words.Pattern(`(?i)^(.{3,100}?)(?: (?:is|are|remains?|stays?|will(?: be)?)| —| -|:) (?:explicitly |deliberately |an? )?` +
		`(?:(out[ -]of[ -]scope|non-goals?|not in scope|excluded)|not (?:be )?supported|unsupported|not planned)(?: (?:for|in|from) (?:v\d\S*|now|(?:this|the) .*))?(?: \(.*)?\.?$`)
	doesNot = words.Pattern(`(?i)^(?:(?:we|it|v\d\S*|version \d|(?:the|this) (?:product|system|app|application|tool|service|release)) ` +
		`(?:(?:does|do|will) ?n[o'’]t (?:support|provide|offer|include|have)|has no)|there (?:is|are|will be) no) (.{3,100})`)
	reason     = words.Pattern(`(?i)(?: [—–-] |: |,? (?:because|since|as it|which|until|is|are|will|stays|remains) ).*`)
	listJoint  = words.Pattern(`(?i), (?:and |or |nor )?| (?:and|or|nor) `)
	scopeNoise = anyOf("support|v1|version 1|now|currently|yet|kind|form|feature|functionality|first|release|initial|mvp|etc|native|built|ability|provide")
	// What a list says is in scope after all, or only in part, is not excluded.
	hedge     = anyOf("in scope|superseded|amended|beyond|other than|except|unless|only|more than")
	elsewhere = anyOf("later|future|v2|next release|eventually|someday|could|might|instead|external|separate|third party|error|400|404|405|415|501")
)

func (p *plan) readExclusions() []exclusion {
	var all []exclusion
	for _, n := range p.nodes {
		// What a test plan leaves out is left out of the tests.
		if n.role() == spec.Tests || n.Form == spec.Code || n.zone > excluded || p.journeys.around(n) != nil {
			continue
		}
		add := func(text string, listed bool) { all = append(all, exclusion{text, n, p.subjects(n.parent), listed}) }
		if n.zone == body {
			for _, c := range n.clauses {
				if !rulesOut.in(c.tokens) || n.Form == spec.Row || n.defines != nil && n.role() == spec.Features {
					continue
				}
				if found := ruledOut().FindStringSubmatch(c.text); found != nil {
					add(found[1], found[2] != "")
				} else if found := doesNot().FindStringSubmatch(c.text); found != nil && (n.intro || !strings.HasPrefix(strings.ToLower(c.text), "it ")) {
					add(found[1], false)
				}
			}
			continue
		}
		text := n.text
		switch {
		case n.Struck || n.Form == spec.Heading && n.opens:
			continue
		case n.opens:
			text = n.rest
		case n.Form == spec.Row && n.defines != nil:
			text = string(n.defines[0].ID) + ": " + n.defines[0].Title
		case n.Form == spec.Row && text != "":
			text = n.cells[0]
		}
		for _, part := range cutClauses(withoutAsides(text)) {
			if part != "" && !strings.HasSuffix(part, ":") {
				add(part, true)
			}
		}
		// "Sync (F4)" excludes F4.
		if found := spec.Mentions(text); len(found) == 1 && strings.HasSuffix(strings.TrimRight(text, "."), "("+string(found[0].IDs[0])+")") {
			add(string(found[0].IDs[0]), true)
		}
	}
	return all
}

// things cuts an exclusion into what it names: "PDF or Word export" into PDF export and Word export.
func things(text string) [][]string {
	if found := doesNot().FindStringSubmatch(text); found != nil {
		text = found[1]
	}
	parts := listJoint().Split(reason().ReplaceAllString(withoutAsides(text), ""), -1)
	var all [][]string
	for _, part := range parts {
		all = append(all, slices.DeleteFunc(terms(part), func(stem string) bool { return scopeNoise.has(token{stem: stem}) }))
	}
	first, last := slices.Clone(all[0]), all[len(all)-1]
	for i, thing := range all {
		switch governs := strings.Fields(parts[0]); {
		case len(thing) != 1 || len(all) == 1:
		case i > 0 && len(first) > 1 && len(governs) > 2 && filler.is(tokens(governs[len(governs)-2])):
			all[i] = append(thing, first[:len(first)-1]...)
		case len(all) == 2 && len(last) > 1:
			all[i] = append(thing, last[len(last)-1])
		}
	}
	return slices.DeleteFunc(all, func(thing []string) bool { return len(thing) == 0 })
}

func (p *plan) checkScope(r *report) {
	r.Unread = "no document excludes anything"
	done := map[string]bool{}
	for _, e := range p.exclusions {
		if r.Read++; hedge.in(tokens(e.text)) || vague(e.text) {
			continue
		}
		if found := spec.Mentions(e.text); len(found) > 0 {
			p.checkExcludedIDs(r, e, found)
			continue
		}
		for _, thing := range things(e.text) {
			if name := bag(thing); e.within != nil || !done[name] {
				done[name] = done[name] || e.within == nil
				p.checkExcludedWords(r, e, thing)
			}
		}
	}
	p.checkShelved(r)
}

// checkExcludedIDs reports a feature that one place lists as out of scope while the feature list keeps it.
func (p *plan) checkExcludedIDs(r *report, e exclusion, found []spec.Mention) {
	if e.within != nil || e.node.owner != nil && e.node.owner != e.node || e.node.role() == spec.Journeys {
		return
	}
	rest := terms(reason().ReplaceAllString(e.text, ""))
	for _, m := range found {
		for _, id := range m.IDs {
			// "Changes to F4" does not exclude F4.
			if it := p.features.get(id); it != nil && it.live() && found[0].From == 0 && shared(rest, terms(it.title)) == len(rest) {
				r.add(at(e.node, it.nodes[0]), "%s is in scope in %s, but %s excludes it", it, p.name(spec.Features), e.node.file())
			}
		}
	}
}

func (p *plan) checkExcludedWords(r *report, e exclusion, thing []string) {
	for _, c := range p.holding(thing) {
		n := c.node
		from, to := c.span(thing)
		around := p.features.around(n)
		switch {
		case n == e.node, n.Form == spec.Code, to-from > len(thing)+2, elsewhere.in(c.tokens), c.deniesInRow(), negated(c.tokens, from, to):
		case slices.ContainsFunc(c.tokens[from:to], func(t token) bool { return t.text == "," || t.text == "and" || negator.has(t) }):
		case n.Document == e.node.Document && around == nil, around != nil && !slices.ContainsFunc(around, (*item).live):
		case n.Form == spec.Heading && n.deniedBelow(), p.citesShelved(n):
		case e.within != nil && (len(thing) == 1 || !slices.ContainsFunc(p.subjects(n), func(it *item) bool { return slices.Contains(e.within, it) })):
		default:
			r.add(at(n, e.node), "%s claims what %s excludes: %s", n.file(), e.node.file(), quote(e.text))
		}
	}
}

// citesShelved reports whether a passage is about a feature that is out of scope, which checkShelved reports by its id.
func (p *plan) citesShelved(n *node) bool {
	return slices.ContainsFunc(append(p.featuresIn(n.cites()), p.subjects(n)...), func(it *item) bool { return it.shelved })
}

// deniesInRow reports whether a clause's row says no to it in another cell, as in "GPU | none".
func (c *clause) deniesInRow() bool {
	n := c.node
	for i := c.cell + 1; i < len(n.cells); i++ {
		all := tokens(n.cells[i])
		if dismissed.at(all) > 0 || gone.at(all) > 0 || shelvedStatus.is(all) || i == c.cell+1 && c.cell == 0 && (nothing.at(all) > 0 && (len(n.cells) == 2 || len(all) <= 2) || len(n.cells) == 2 && placeholder(n.cells[i])) {
			return true
		}
	}
	return false
}

// deniedBelow reports whether a heading or a lead is answered by "None", or by a sentence that denies its words.
func (n *node) deniedBelow() bool {
	if len(n.children) == 0 || len(n.children[0].clauses) == 0 {
		return len(n.children) == 0 && n.Form == spec.Heading
	}
	first := n.children[0]
	all := first.clauses[0].tokens
	return first.zone != body || first.Form != spec.Row && (placeholder(first.text) || doubtful(all) || negator.in(all))
}

// checkShelved reports a feature that the feature list puts out of scope, while another document builds on it.
func (p *plan) checkShelved(r *report) {
	for _, it := range p.features.items {
		if it.shelved {
			r.Read++
		}
	}
	for c := range p.claims {
		n := c.node
		if n.role() == spec.Features || n.intro && n.Form != spec.Row {
			continue
		}
		for _, m := range c.affirmed() {
			for _, id := range m.IDs {
				it := p.features.get(id)
				if it == nil || !it.shelved || it.retired || n.hollow(componentColumn) || n.shelves() || n.has(dismissed) || n.has(elsewhere) ||
					slices.ContainsFunc(slices.Concat(p.journeys.around(n), p.tests.around(n)), func(owner *item) bool { return !owner.live() }) {
					continue
				}
				if before := len(tokens(c.text[:m.From])); !negated(c.tokens, before, min(before+1, len(c.tokens))) {
					r.add(at(n, it.nodes[0]), "%s claims %s, which %s puts out of scope", n.file(), it, p.name(spec.Features))
				}
			}
		}
	}
}
