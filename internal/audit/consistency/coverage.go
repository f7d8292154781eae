package consistency

import (
	"maps"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/audit/english"
	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/words"
)

// widestRange is the most ids that a range can cover. A wider one says "everything", which shows nothing.
const widestRange = 12

const lacking = `tb[dca]|missing|not (?:yet )?(?:covered|tested|mapped)`

var (
	blank   = words.Pattern(`(?i)^[^\pL\d]*(?:todo|none|n/a|` + lacking + `)?[^\pL\d]*$`)
	unknown = words.Pattern(`(?i)^[^\pL\d]*(?:to be \w+|` + lacking + `)[^\pL\d]*(?:$|\()`)
	// doubt follows an id that is named only to say that it is not covered.
	doubt = words.Pattern(`(?i)^[ (:]*(?:is |are |will be \w+ )?(?:not (?:yet )?\w+ed|tb[dc]|deferred|later)\b`)
	// undertakes comes before an id in a sentence that says it is covered.
	undertakes = words.Pattern(`(?i)\b(?:implement|cover|provid|handl|serv|deliver|` +
		`support|reali[sz]|verif|test)\w* |\(`)
	intro = words.Pattern(`(?i)^[^\pL]*(?:overview|introduction|scope|in scope|` +
		`purpose|summary|dependencies|notes)\b`)
)

// covers returns the ids that a passage covers: those that it names, and neither leaves out nor mentions in passing.
func (n *node) covers() (ids []spec.ID) {
	references := spec.References(n.text)
	if references == nil || !n.claims() || n.isPlaceholder() {
		return nil
	}
	owned := n.entry() != nil
	inHeader := n.Form == spec.Prose && (n.parent == nil || n.parent.isTitle())
	inIntro := n.owner(func(up *node) bool { return intro().MatchString(up.label()) }) != nil
	if !owned && n.Form != spec.Row && (inHeader || inIntro) {
		return nil
	}
	// A range counts in a row, in a task, and in an entry's own line or labelled list. It never does in prose.
	listed := n.Form == spec.Row || n.Task || n.defines != nil || owned && n.label() != ""
	isProse := n.Form == spec.Prose && n.label() == "" && n.defines == nil
	for _, m := range references {
		switch {
		case m.Widest > 0 && !listed, m.Widest > widestRange:
		case negatedAt(n.text, m.From, 2), doubt().MatchString(n.text[m.To:]):
		case isProse && !undertakes().MatchString(n.text[max(m.From-60, 0):m.From]):
		default:
			ids = append(ids, m.IDs...)
		}
	}
	return ids
}

// entry returns the task, test case or the like that a passage belongs to, or nil.
func (n *node) entry() *node {
	return n.owner(func(up *node) bool { return up.Task || up.defines != nil && !up.isTitle() })
}

// isPlaceholder reports whether an entry leaves open what it should name, as in "F3 | TBD".
func (n *node) isPlaceholder() bool {
	if n.Form != spec.Row {
		isEmpty := n.Form == spec.Heading && !n.filled && (n.defines == nil || !n.defines[0].Named)
		return isEmpty || n.defines != nil && unknown().MatchString(n.defines[0].Title)
	}
	filled := 0
	for i, cell := range n.Cells {
		text := spec.CellText(cell)
		if unknown().MatchString(text) {
			return true
		}
		// An id's own name is no answer.
		isName := n.defines != nil && n.defines[0].Named && text == n.defines[0].Title && len(n.Cells) > 2 && i == 1
		if !blank().MatchString(text) && !isName {
			filled++
		}
	}
	return filled < 2 && len(n.Cells) > 1
}

// cited holds the items that some passages cover.
type cited map[*item]bool

func (p *plan) citedBy(nodes []*node) cited {
	c, leadsTasks := cited{}, map[*node]bool{}
	for _, task := range filter(nodes, isTask) {
		leadsTasks[task.parent] = true
	}
	for _, n := range nodes {
		for _, id := range n.covers() {
			it := p.lookUp(n.Document, id)
			// A story's list of criteria does not cover itself.
			isWork := leadsTasks[n] || n.owner(isTask) != nil
			if it != nil && it.node != n && (n.Document != it.node.Document || isWork) {
				c[it] = true
			}
			// TC-F7-001 tests F7.
			if inner := strings.Split(string(id), "-"); len(inner) == 3 {
				for _, id := range spec.Cited(inner[1]) {
					c[p.lookUp(n.Document, id)] = true
				}
			}
		}
	}
	return c
}

func isTask(n *node) bool { return n.Task }

// wanted returns the ids of a series that stand and have no parts, and those of them that are not cited.
func (s *series) wanted(c cited) (all, missing []*item) {
	for _, it := range s.items {
		parent := s.byKey[it.ID.Parent().Key()]
		// Lettered parts are details of their whole, while numbered ones stand for it.
		isDetail := parent != nil && parent != it && !it.isNumbered()
		stands := s.byKey[it.ID.Key()] == it && it.node.zone == body && (parent == nil || parent.node.zone == body)
		if !stands || isDetail || slices.ContainsFunc(it.parts, (*item).isNumbered) {
			continue
		}
		all = append(all, it)
		if !c[it] && !c[parent] && !slices.ContainsFunc(it.parts, func(part *item) bool { return c[part] }) {
			missing = append(missing, it)
		}
	}
	return all, missing
}

// within returns the passages of some roles that a scope reaches.
func (p *plan) within(scope string, roles ...spec.Role) []*node {
	return filter(p.scopes[scope], func(n *node) bool { return slices.Contains(roles, n.role()) })
}

func uncovered(it *item, cause, what string, by *node) fault {
	subject := string(it.ID)
	if subject == "" {
		subject = quoted(it.Title)
	}
	return fault{
		cause: cause, severity: Medium, places: []place{whole(it.node)}, beside: by,
		subject: subject, tail: ": " + what + " in " + by.file(),
	}
}

// checkCover makes the rule that each feature, or each journey, is covered by the document of another role.
func (p *plan) checkCover(home, by spec.Role, what string) func(*report) {
	return func(r *report) {
		for _, folder := range p.folders {
			scope := folder[0].Document.Folder
			nodes := p.within(scope, by)
			if nodes == nil {
				continue
			}
			c := p.citedBy(nodes)
			p.coverIndirectly(c, nodes)
			all, missing := p.listed(scope, home, c)
			r.Read += len(all)
			for _, it := range unnamed(missing, nodes, isTraced(all, missing)) {
				r.add(uncovered(it, scope, "no "+what, nodes[0]))
			}
		}
	}
}

var listMark = words.Pattern(`[,;:|()]| [—–-] `)

// unnamed returns the items that no passage calls by name. Where ids are the custom, a name must stand by itself.
func unnamed(items []*item, nodes []*node, alone bool) []*item {
	if items == nil {
		return nil
	}
	spell := func(part string) string { return "| " + strings.Join(english.Terms(part), " ") + " |" }
	var said strings.Builder
	for _, n := range filter(nodes, func(n *node) bool { return n.claims() && !n.isPlaceholder() }) {
		for _, part := range listMark().Split(n.text, -1) {
			if !slices.ContainsFunc(english.Terms(part), english.IsNegation) {
				said.WriteString(spell(part))
			}
		}
	}
	return filter(items, func(it *item) bool {
		name := spell(listMark().Split(it.Title, 2)[0])
		if !alone {
			name = strings.Trim(name, "|")
		}
		return strings.Trim(name, "| ") == "" || !strings.Contains(said.String(), name)
	})
}

// listed returns the features or journeys of a scope, and those that are not cited.
func (p *plan) listed(scope string, home spec.Role, c cited) (all, missing []*item) {
	own := filter(p.series, func(s *series) bool { return s.scope == scope && s.home == home && s.name != "AC" })
	if own != nil {
		// Its other series are milestones, risks and the like.
		return slices.MaxFunc(own, func(a, b *series) int { return len(a.byKey) - len(b.byKey) }).wanted(c)
	}
	header := map[spec.Role]string{spec.Features: "feature", spec.Journeys: "journey"}[home]
	for _, n := range p.within(scope, home) {
		isListed := n.Form == spec.Row && strings.EqualFold(n.Header[0].Text, header)
		if isListed && n.claims() && statusZone(n.Status()) == body {
			all = append(all, &item{Definition: spec.Definition{Title: spec.CellText(n.Cells[0])}, node: n})
		}
	}
	return all, all
}

// coverIndirectly adds the features that name their own component, and those of a journey whose test names none.
func (p *plan) coverIndirectly(c cited, by []*node) {
	scope := by[0].Document.Folder
	itemOf := func(n *node) *item {
		if entry := n.entry(); entry != nil && entry.defines != nil {
			return p.lookUp(n.Document, entry.defines[0].ID)
		}
		return nil
	}
	switch by[0].role() {
	case spec.Design:
		for _, n := range p.within(scope, spec.Features) {
			if component := n.field("component"); !blank().MatchString(component) {
				c[itemOf(n)] = true
			}
		}
	case spec.Tests:
		journeys := cited{}
		for _, test := range groups(by, (*node).entry) {
			own := p.citedBy(test)
			if len(own.features()) == 0 {
				maps.Copy(journeys, own)
			}
		}
		delete(journeys, nil)
		tested := filter(p.within(scope, spec.Journeys), func(n *node) bool { return journeys[itemOf(n)] })
		maps.Copy(c, p.citedBy(tested).features())
	}
}

func (c cited) features() cited {
	own := maps.Clone(c)
	maps.DeleteFunc(own, func(it *item, _ bool) bool {
		return it == nil || it.node.role() != spec.Features || it.ID.Series() == "AC"
	})
	return own
}

func (p *plan) checkCriteria(r *report) {
	isCriteria := func(s *series) bool { return s.name == "AC" && s.isPlanned() && s.home != spec.Tasks }
	for _, s := range filter(p.series, isCriteria) {
		tests := p.within(s.scope, spec.Tests)
		if all, missing := s.wanted(p.citedBy(tests)); isTraced(all, missing) {
			r.Read += len(all)
			for _, it := range missing {
				f := uncovered(it, s.scope, "no test", tests[0])
				f.question = p.mayBeForAPart(tests[0])
				r.add(f)
			}
		}
	}
}

// isTraced reports whether the set covers a series by id, so that an id which nothing cites stands out.
func isTraced(all, missing []*item) bool { return len(all) > 0 && 2*len(missing) <= len(all) }

// mayBeForAPart reports whether a test plan has a subject in its name, in a set that has many subjects.
func (p *plan) mayBeForAPart(tests *node) bool {
	return !p.isOneSubject(tests, tests) && len(english.Parts(tests.file())) > len(english.Parts("test-plan.md"))
}
