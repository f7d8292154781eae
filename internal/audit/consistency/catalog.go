package consistency

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/audit/english"
	"github.com/preflight/preflight/internal/audit/spec"
)

// item is an id's definition.
type item struct {
	spec.Definition
	node *node
	// parts are the items below it, as Requirement 1.2 is below Requirement 1.
	parts []*item
}

func (it *item) isNumbered() bool { return english.IsDigit(it.ID[len(it.ID)-1]) }

// series is the ids of one kind in one scope, such as the FR- ids of a feature folder.
type series struct {
	scope, name string
	// home is the role of the documents that define it. Another that lists its ids only refers to them.
	home  spec.Role
	items []*item
	// byKey holds the first definition of each id.
	byKey map[spec.ID]*item
	// clashes counts the ids that a second document gives to something else.
	clashes int
}

// scoped is the name of a series, or the key of an id, within a scope.
type scoped struct{ scope, name string }

// catalog holds every series that the audited documents define.
type catalog struct {
	series []*series
	byName map[scoped]*series
}

// scopeOf returns how far a document's ids of some series reach. A story numbers its own criteria and tasks.
func scopeOf(d *spec.Document, name string) string {
	if name == "TASK" || name == "AC" && d.Role == spec.Tasks && (d.Folder == "" || isStoryFile(d)) {
		return d.Path
	}
	return d.Folder
}

func readCatalog(p *plan) *catalog {
	var all []*item
	for _, n := range p.nodes {
		for _, d := range n.defines {
			all = append(all, &item{Definition: d, node: n})
		}
	}
	c := &catalog{byName: map[scoped]*series{}}
	nameOf := func(it *item) scoped { return scoped{scopeOf(it.node.Document, it.ID.Series()), it.ID.Series()} }
	for _, items := range groups(all, nameOf) {
		name := nameOf(items[0])
		s := &series{scope: name.scope, name: name.name, home: homeOf(items), byKey: map[spec.ID]*item{}}
		s.items = filter(items, func(it *item) bool { return it.node.role() == s.home })
		for _, it := range s.items {
			if first := s.byKey[it.ID.Key()]; first == nil || first.node.zone == past && !first.Retired {
				s.byKey[it.ID.Key()] = it
			} else if first.node.Document != it.node.Document && first.Title != it.Title {
				s.clashes++
			}
		}
		for _, it := range s.items {
			if parent := s.byKey[it.ID.Parent().Key()]; parent != nil && it.ID.Parent() != it.ID {
				parent.parts = append(parent.parts, it)
			}
		}
		c.series, c.byName[name] = append(c.series, s), s
	}
	return c
}

// homeOf picks the usual role for a series, or else the first in the set's order that names a fair share of its ids.
func homeOf(items []*item) spec.Role {
	usual := map[string]spec.Role{
		"US": spec.Requirements, "FR": spec.Requirements, "UJ": spec.Journeys, "TC": spec.Tests, "T": spec.Tasks,
	}[items[0].ID.Family()]
	byRole := groups(items, func(it *item) spec.Role { return it.node.role() })
	most := len(slices.MaxFunc(byRole, func(a, b []*item) int { return len(a) - len(b) }))
	for _, wanted := range []func([]*item) bool{
		func(own []*item) bool { return own[0].node.role() == usual && usual != spec.Further },
		func(own []*item) bool { return own[0].node.role() == spec.Features || 4*len(own) >= most },
	} {
		if i := slices.IndexFunc(byRole, wanted); i >= 0 {
			return byRole[i][0].node.role()
		}
	}
	return items[0].node.role()
}

// seriesOf returns the series that an id in a document belongs to, or nil.
func (c *catalog) seriesOf(d *spec.Document, id spec.ID) *series {
	name := id.Series()
	return cmp.Or(c.byName[scoped{scopeOf(d, name), name}], c.byName[scoped{d.Folder, name}], c.byName[scoped{"", name}])
}

// lookUp returns what an id means in a document, or nil. A part that is not defined stands for its whole.
func (c *catalog) lookUp(d *spec.Document, id spec.ID) *item {
	s := c.seriesOf(d, id)
	if s == nil {
		return nil
	}
	if story, n := criterionOf(id); story != "" && isStory(d, story) && s.byKey[n.Key()] != nil {
		return s.byKey[n.Key()]
	}
	if it := s.byKey[id.Key()]; it != nil {
		return it
	}
	numbered := english.IsDigit(id[len(id)-1])
	if parent := s.byKey[id.Parent().Key()]; parent != nil && (parent.parts == nil || !numbered) {
		return parent
	}
	return nil
}

// criterionOf takes AC 2.1.3 apart into the story 2.1 and its AC 3. Any other id has no story.
func criterionOf(id spec.ID) (story string, own spec.ID) {
	story, isCriterion := strings.CutPrefix(string(id.Parent()), "AC ")
	if !isCriterion || strings.Count(string(id), ".") != 2 || id[len(id.Parent())] != '.' {
		return "", id
	}
	return story, "AC " + id[len(id.Parent())+1:]
}

func isStory(d *spec.Document, number string) bool {
	return strings.Contains(path.Base(d.Path), number)
}

func isStoryFile(d *spec.Document) bool { return strings.Contains(d.Path, "stor") }
