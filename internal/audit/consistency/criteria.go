package consistency

import (
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/words"
)

// criterion is one acceptance criterion.
type criterion struct {
	// id is empty if it has none.
	id                 spec.ID
	text               string
	node               *node
	features, journeys []*item
}

var (
	acceptanceLabel = anyOf("acceptance|ac|acs|success criteria|done when|definition of done|accepted when|criterion|criteria")
	pointer         = anyOf("see|as above|same as|as in|as for")
	checkbox        = words.Pattern(`^\[[ xX]\] `)
	continues       = anyOf("when|then|and|but")
)

func (c *criterion) owners() []*item { return slices.Concat(c.features, c.journeys) }

// String names the criterion in a message.
func (c *criterion) String() string {
	name := "The acceptance criterion "
	if c.id != "" {
		name += string(c.id) + " "
	}
	name += quote(c.text)
	if owners := c.owners(); len(owners) > 0 && owners[0].id != "" {
		return name + " of " + string(owners[0].id)
	} else if len(owners) > 0 {
		return name + " of " + owners[0].String()
	}
	return name
}

// accepts reports whether a node introduces acceptance criteria.
func (n *node) accepts() bool {
	return n != nil && !n.isTitle() && (acceptanceLabel.at(n.label) > 0 || n.Form == spec.Heading && acceptanceLabel.in(n.label) && n.rest == "")
}

func (p *plan) readCriteria() []*criterion {
	var all []*criterion
	inside := map[*node]bool{}
	for _, n := range p.nodes {
		inside[n] = n.accepts() || inside[n.parent] && (n.Form == spec.Heading || len(n.children) > 0 && (n.rest == "" && n.label != nil || n.Form == spec.Prose || p.features.byNode[n] != nil))
		if n.zone != body || n.role() == spec.Tests || n.text == "" || n.Form == spec.Heading && (len(n.defines) == 0 || n.defines[0].ID.Family() != "AC") {
			continue
		}
		c := &criterion{node: n}
		switch column := n.column(acceptanceLabel); {
		case len(n.defines) == 1 && n.defines[0].ID.Family() == "AC":
			c.id, c.text = n.defines[0].ID, n.defines[0].Title
			if column > 0 {
				c.text = n.cells[column]
			}
		case column >= 0:
			c.text = n.cells[column]
		case n.accepts() && len(n.children) == 0:
			c.text = n.rest
		case inside[n.parent] && !inside[n] && n.Form == spec.Row:
			c.text = slices.MaxFunc(n.cells, func(a, b string) int { return len(a) - len(b) })
		case inside[n.parent] && !inside[n]:
			c.text = strings.Join(strings.Fields(checkbox().ReplaceAllString(n.text, "")), " ")
		}
		if c.text == "" {
			continue
		}
		// Given, When and Then on lines of their own are one criterion.
		if last := len(all) - 1; last >= 0 && all[last].node.parent == n.parent && strings.HasPrefix(all[last].text, "Given") && continues.at(n.clauses[0].tokens) > 0 {
			all[last].text += " " + c.text
			continue
		}
		if c.journeys = p.journeys.around(n); c.journeys == nil {
			if c.features = p.subjects(n); c.features == nil {
				c.features = p.featuresIn(n.cites())
			}
			for above := n.parent; c.features == nil && above != nil; above = above.parent {
				if it := p.featureNames[bag(terms(shortName(above.text)))]; it != nil {
					c.features = []*item{it}
				}
			}
		}
		if owners := c.owners(); len(owners) == 0 || slices.ContainsFunc(owners, (*item).live) {
			all = append(all, c.parts()...)
		}
	}
	return all
}

// parts cuts a cell or a line that holds several criteria. A short part only qualifies its neighbour.
func (c *criterion) parts() []*criterion {
	const sentence = 4
	texts := cutClauses(c.text)
	listed := c.node.Form == spec.Item && !c.node.accepts()
	if c.id != "" || listed || slices.ContainsFunc(texts, func(text string) bool {
		return len(terms(text)) < sentence || strings.Count(text, "(") != strings.Count(text, ")")
	}) {
		return []*criterion{c}
	}
	all := make([]*criterion, len(texts))
	for i, text := range texts {
		all[i] = &criterion{text: text, node: c.node, features: c.features, journeys: c.journeys}
	}
	return all
}

// generic words say nothing of what is tested.
var generic = anyOf("user|system|test|pass|green|show|display|return|get|see|able|use|work|new|one|within|under|less|more|least|most|up|out|" +
	"after|before|without|never|always|correct|successful|successfully|appear|contain|include|remain|stay|make|same|other|present|existing|via|http")

func (p *plan) checkCriteria(r *report) {
	r.Unread = "no acceptance criterion was found"
	tested, tests := p.tested, p.allTests()
	byID := slices.ContainsFunc(p.criteria, func(c *criterion) bool { return c.id != "" && tested[c.id.Key()] })
	byWord := map[string][]*item{}
	for _, test := range tests {
		for word := range test.words {
			byWord[word] = append(byWord[word], test)
		}
	}
	count, untested := map[*item]int{}, map[*item]bool{}
	for _, it := range p.untested {
		untested[it] = true
	}
	for _, c := range p.criteria {
		for _, it := range c.owners() {
			count[it]++
		}
	}
	for _, c := range p.criteria {
		var own []*item
		for _, it := range c.owners() {
			own = append(own, p.testsOf[it]...)
		}
		r.Read++
		switch owners := c.owners(); {
		case c.id != "" && tested[c.id.Key()], p.citesTest(c):
		case vague(c.text), pointer.at(tokens(c.text)) > 0:
		case len(owners) > 0 && len(own) == 0 && (c.journeys != nil || untested[owners[0]]):
			// That it has no test at all is another rule's finding.
		case c.id != "" && byID, p.citesNoTest(c), !p.worded(c, own, byWord, len(owners) > 0 && count[owners[0]] == 1):
			r.add(at(c.node), "%s is covered by no test case in %s", c, p.name(spec.Tests))
		}
	}
}

// citesTest reports whether a criterion names its own test: a test case, or a journey that has one.
func (p *plan) citesTest(c *criterion) bool {
	return p.tests.citesLive(c.node) || c.journeys == nil && c.node.Form != spec.Row && slices.ContainsFunc(c.node.cites(), func(id spec.ID) bool {
		return len(p.testsOf[p.journeys.get(id)]) > 0
	})
}

// citesNoTest reports whether a criterion rests on a test case that was never written.
func (p *plan) citesNoTest(c *criterion) bool {
	return slices.ContainsFunc(spec.Mentions(c.text), func(m spec.Mention) bool {
		return p.tests.families[m.IDs[0].Family()] && p.tests.get(m.IDs[0]) == nil && !strings.HasPrefix(c.text[m.To:], "-*")
	})
}

// worded reports whether the tests say enough of what a criterion says. Its owner's own tests may do so together.
func (p *plan) worded(c *criterion, own []*item, byWord map[string][]*item, sole bool) bool {
	all := slices.DeleteFunc(terms(c.text), func(stem string) bool { return generic.has(token{stem: stem}) || unitOf(stem).dimension != plain })
	var title []string
	for _, it := range c.owners() {
		title = append(title, terms(it.title)...)
	}
	inOwn := func(stem string) bool {
		return slices.ContainsFunc(own, func(test *item) bool { return test.words[stem] })
	}
	// Every test of a feature repeats its name.
	telling := slices.DeleteFunc(slices.Clone(all), func(stem string) bool { return slices.Contains(title, stem) })
	if len(telling) == 0 {
		telling = all
	}
	found := 0
	for _, stem := range telling {
		// A figure such as 404 is rarely shared by chance.
		if inOwn(stem) && len(stem) > 2 && isDigit(stem[0]) {
			found += 2
		} else if inOwn(stem) {
			found++
		}
	}
	// The more the tests say, the more of a criterion's words they have by chance.
	const wordy = 200
	size := 0
	for _, test := range own {
		size += len(test.words)
	}
	if (size < wordy && 3*found >= len(telling) || 2*found > len(telling) || found >= 3 || sole && slices.ContainsFunc(all, inOwn)) && measured(c, own) {
		return true
	}
	// A word that most tests have tells nothing, and would make this quadratic.
	const common = 100
	hits := map[*item]int{}
	for _, stem := range telling {
		for _, test := range byWord[stem][:min(len(byWord[stem]), common)] {
			hits[test]++
		}
	}
	for test, n := range hits {
		if (2*n > len(telling) && n >= 2 || slices.Contains(own, test) && 3*n >= len(telling) && n >= 2 || len(own) == 0 && 3*n >= len(telling)) && measured(c, []*item{test}) {
			return true
		}
	}
	return false
}

var measuring = [...]phrases{
	seconds: anyOf("latency|timing|timed|time limit|budget|timeout|expiry|expire|p95|p99|response time|load test|clock|debounce"),
	bytes:   anyOf("limit|cap|oversized|too large|size"),
	percent: anyOf("threshold|coverage|rate"),
}

// measured reports whether some tests state the times, sizes and shares that a criterion sets, or else speak of a limit.
func measured(c *criterion, tests []*item) bool {
	if !strings.ContainsAny(c.text, "0123456789") {
		return true
	}
	for _, wanted := range quantities(c.text) {
		if wanted.unit.dimension == plain {
			continue
		}
		found := false
		for _, test := range tests {
			test.walk(func(n *node) {
				// A test of a limit may well use a value beyond it.
				found = found || n.has(measuring[wanted.unit.dimension]) || slices.ContainsFunc(quantities(n.text), func(q quantity) bool { return q.unit.dimension == wanted.unit.dimension })
			})
		}
		if !found {
			return false
		}
	}
	return true
}
