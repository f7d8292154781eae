// Package consistency finds where planning documents disagree, or leave a gap.
package consistency

import (
	"fmt"
	"path"
	"slices"
	"sync"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/audit/english"
	"github.com/preflight/preflight/internal/audit/spec"
)

// Check runs every rule, in a fixed order. The template may be nil.
func Check(set *spec.Set, template *config.Template) []Outcome {
	p := readPlan(set)
	rules := []struct {
		name  Rule
		title string
		run   func(*report)
	}{
		{"feature-component", "Every feature maps to a component", p.checkComponents},
		{"feature-journey", "Every in-scope feature has a journey", p.checkJourneys},
		{"journey-test", "Every journey is in the test plan, under a well-formed id", p.checkJourneyTests},
		{"feature-test", "Every feature has a test case", p.checkFeatureTests},
		{"config-default", "Config defaults agree with the spec", p.checkDefaults},
		{"acceptance-test", "Acceptance criteria are covered by test cases", p.checkCriteria},
		{"naming", "One concept has one name, and one id one meaning", p.checkNames},
		{"scope", "Nothing is claimed that another document excludes", p.checkScope},
		{sameClaim, "A claim has the same amount, and the same yes or no, in every document", p.checkSameClaims},
		{"template", "The spec fits its template", func(r *report) { p.checkTemplate(r, template) }},
		{"live-proof", "Browser journeys have live proof in a browser", p.checkLiveProof},
		{"same-origin", "A same-origin claim agrees with the deployment", p.checkOrigin},
		{"plannable", "The goal, the out-of-scope list and the criteria are there, and concrete", p.checkPlannable},
	}
	outcomes := make([]Outcome, len(rules))
	var running sync.WaitGroup
	for i, rule := range rules {
		running.Go(func() {
			r := report{Outcome: Outcome{Rule: rule.name, Title: rule.title}, seen: map[string]int{}}
			rule.run(&r)
			if r.Read > 0 {
				r.Unread = ""
			}
			outcomes[i] = r.Outcome
		})
	}
	running.Wait()
	dropDuplicates(outcomes)
	for _, outcome := range outcomes {
		for i := range outcome.Findings {
			f := &outcome.Findings[i]
			for _, place := range f.Places {
				f.Quotes = append(f.Quotes, place.Text)
			}
			f.Severity = High
			if f.Ambiguity {
				f.Severity = Medium
			}
			f.Key = identity(f.Rule, append([]string{f.Message}, f.Quotes...)...)
			f.Parts = []string{f.Key}
		}
	}
	return outcomes
}

// report gathers one rule's outcome.
type report struct {
	Outcome
	seen map[string]int
}

// mostPlaces keeps a finding readable.
const mostPlaces = 6

// add records a contradiction. One that is found again only gains places.
func (r *report) add(places []*node, format string, args ...any) *Finding {
	message := fmt.Sprintf(format, args...)
	i, again := r.seen[message]
	if !again {
		i, r.seen[message] = len(r.Findings), len(r.Findings)
		r.Findings = append(r.Findings, Finding{Rule: r.Rule, Message: message})
	}
	f := &r.Findings[i]
	for _, n := range places {
		if n != nil && len(f.Places) < mostPlaces && !slices.Contains(f.Places, n.Passage) {
			f.Places = append(f.Places, n.Passage)
		}
	}
	return f
}

// gap records something that is missing or vague.
func (r *report) gap(places []*node, format string, args ...any) {
	r.add(places, format, args...).Ambiguity = true
}

func at(places ...*node) []*node { return places }

// plan is the audited documents, read once and indexed. The rules share it, and do not change it.
type plan struct {
	set    *spec.Set
	nodes  []*node
	byRole map[spec.Role][]*node
	// byStem finds the clauses that hold a word, outside changelogs and exclusions.
	byStem map[string][]*clause

	features, journeys, tests *catalog
	criteria                  []*criterion
	exclusions                []exclusion
	settings                  *settings
	// testsOf holds the test cases of each feature and journey.
	testsOf map[*item][]*item
	// featuresOf holds the keys of each journey's features.
	featuresOf map[*item]map[spec.ID]bool
	// tested holds the keys of all that the tests cite.
	tested map[spec.ID]bool
	// loose are the tests that have no id, and untested the features that have no test.
	loose, untested []*item
	// featureNames finds a feature by the termsKey of its name's terms.
	featureNames map[string]*item
}

func readPlan(set *spec.Set) *plan {
	p := &plan{set: set, byRole: map[spec.Role][]*node{}, byStem: map[string][]*clause{}}
	read := make([][]*node, len(set.Audited))
	var reading sync.WaitGroup
	for i, d := range set.Audited {
		reading.Go(func() { read[i] = readNodes(d) })
	}
	reading.Wait()
	for i, d := range set.Audited {
		nodes := read[i]
		p.nodes = append(p.nodes, nodes...)
		p.byRole[d.Role] = append(p.byRole[d.Role], nodes...)
	}
	reading.Go(p.indexWords)
	reading.Go(func() { p.settings = p.readSettings() })
	p.features = readFeatures(p.byRole[spec.Features])
	p.featureNames = map[string]*item{}
	for _, it := range slices.Backward(p.features.live()) {
		if name := termsKey(terms(shortName(it.title))); name != "" {
			p.featureNames[name] = it
		}
	}
	p.journeys = readJourneys(p.byRole[spec.Journeys], p.features)
	p.tests = readTests(p.byRole[spec.Tests], p.features, p.journeys)
	p.exclusions = p.readExclusions()
	p.journeys.read()
	p.linkTests()
	p.criteria = p.readCriteria()
	reading.Wait()
	p.untested = p.findUntested()
	return p
}

func (p *plan) indexWords() {
	for c := range p.claims {
		for _, t := range c.tokens {
			if list := p.byStem[t.Stem]; len(list) == 0 || list[len(list)-1] != c {
				p.byStem[t.Stem] = append(list, c)
			}
		}
	}
}

// claims yields the clauses that speak of the product as it is to be.
func (p *plan) claims(yield func(*clause) bool) {
	for _, n := range p.nodes {
		for _, c := range n.clauses {
			if n.zone == body && !yield(c) {
				return
			}
		}
	}
}

// clausesWith returns the claims that have all of some stems. It reads only those with the rarest.
func (p *plan) clausesWith(wanted []string) []*clause {
	if len(wanted) == 0 {
		return nil
	}
	rarest := slices.MinFunc(wanted, func(a, b string) int { return len(p.byStem[a]) - len(p.byStem[b]) })
	return having(p.byStem[rarest], wanted)
}

func having(candidates []*clause, wanted []string) (found []*clause) {
	for _, c := range candidates {
		if !slices.ContainsFunc(wanted, func(stem string) bool { return c.index(stem) < 0 }) {
			found = append(found, c)
		}
	}
	return found
}

func (c *clause) index(stem string) int {
	return slices.IndexFunc(c.tokens, func(w english.Word) bool { return w.Stem == stem })
}

// span returns the shortest run of tokens that holds all of some stems.
func (c *clause) span(wanted []string) (from, to int) {
	from, to = 0, len(c.tokens)
	last := slices.Repeat([]int{-1}, len(wanted))
	for i, t := range c.tokens {
		if k := slices.Index(wanted, t.Stem); k >= 0 {
			last[k] = i
			if start := slices.Min(last); start >= 0 && i+1-start < to-from {
				from, to = start, i+1
			}
		}
	}
	return from, to
}

// name returns the file name of the document in a role.
func (p *plan) name(role spec.Role) string {
	if d := p.set.With(role); d != nil {
		return path.Base(d.Path)
	}
	return map[spec.Role]string{
		spec.Features: "the feature list", spec.Design: "the spec",
		spec.Journeys: "the journeys", spec.Tests: "the test plan",
	}[role]
}

func (n *node) file() string { return path.Base(n.Document.Path) }

// fileBeside names a passage's file in a message that has already named that of another.
func (n *node) fileBeside(other *node) string {
	if n.Document == other.Document {
		return "another place there"
	}
	return n.file()
}

// top returns where to report what a document lacks: its first passage, or that of the first document that has one.
func (p *plan) top(role spec.Role) *node {
	if nodes := p.byRole[role]; len(nodes) > 0 {
		return nodes[0]
	}
	return p.nodes[0]
}

// featuresIn returns the features that some ids name. F7.g names F7 too.
func (p *plan) featuresIn(ids []spec.ID) []*item {
	var found []*item
	for _, id := range ids {
		if it := p.features.get(id); it != nil {
			found = append(found, it)
		}
		if it := p.features.get(id.Parent()); it != nil && id.Parent() != id {
			found = append(found, it)
		}
	}
	return found
}

// subjects returns the features that a node is about: those that it, or the nearest node above it, starts with.
func (p *plan) subjects(n *node) []*item {
	for ; n != nil; n = n.parent {
		if items := p.features.byNode[n]; items != nil {
			return items
		}
		if n.Form == spec.Heading && !n.isTitle() || len(n.defines) > 0 {
			if items := p.featuresIn(n.cites()); items != nil {
				return items
			}
		}
	}
	return nil
}
