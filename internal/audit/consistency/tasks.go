package consistency

import (
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/words"
)

var obliges = words.Pattern(`(?i)\b(?:must|shall)\b`)

func needsWork(requirement string) bool {
	return obliges().MatchString(requirement) && !strings.Contains(requirement, " NOT ")
}

// checkRequirements goes by ids where the tasks cite most of a series, and else by the requirement's words.
func (p *plan) checkRequirements(r *report) {
	for _, own := range groups(p.series, func(s *series) string { return s.scope }) {
		work := p.within(own[0].scope, spec.Tasks, spec.Tests)
		if work == nil {
			continue
		}
		c, said := p.citedBy(work), p.followingWords(own[0].scope)
		for _, s := range own {
			// A story's file may be yet to be written, and an outcome is measured and not built.
			isRequirement := s.home == spec.Requirements && !slices.Contains([]string{"STORY", "EPIC", "SC"}, s.name)
			isStory := s.name == "AC" && s.home == spec.Tasks && s.isRegister()
			if !isRequirement && !isStory {
				continue
			}
			if s.isShared() {
				r.leaveOut("the " + s.name + " ids, which several documents number for themselves")
				continue
			}
			all, missing := s.wanted(c)
			// Kiro and BMAD number criteria only so that tasks can cite them.
			byFormat := (isStory || strings.HasPrefix(string(s.items[0].ID), "Requirement ")) && len(missing) < len(all)
			// Stories name a PRD's ids only in passing, and some are yet to be written.
			inPassing := s.scope == "" && isStoryFile(work[0].Document)
			traced := byFormat || isTraced(all, missing) && !inPassing || isRequirement && p.mostCite(work, s)
			if !traced && missing != nil {
				r.leaveOut("the " + s.name + " ids, where tasks cite few of them")
			}
			if !traced && (s.home == spec.Tasks || isMostlyForeign(said(), all)) {
				continue
			}
			r.Read += len(all)
			for _, it := range missing {
				if traced {
					r.add(uncovered(it, s.scope+" "+s.name, "cited by no task or test", work[0]))
				} else if needsWork(it.Title) && isForeign(said(), it.Title) && p.isEnglish(it.node, work[0]) {
					f := uncovered(it, s.scope+" "+s.name, "not spoken of by the design, nor by any task", work[0])
					// A product's stories are written one by one, long after its requirements.
					f.question = !isOneFeature(work[0], it.node)
					r.add(f)
				}
			}
		}
	}
	p.checkNamedRequirements(r)
}

// mostCite reports whether it is the custom of some tasks to cite a series, though they may reach little of it.
func (p *plan) mostCite(work []*node, s *series) bool {
	tasks := filter(work, func(n *node) bool { return n.Task && n.claims() })
	citing := filter(tasks, func(n *node) bool {
		return slices.ContainsFunc(n.covers(), func(id spec.ID) bool { return p.seriesOf(n.Document, id) == s })
	})
	return citing != nil && 2*len(citing) >= len(tasks)
}

// isOneFeature reports whether two passages are of one feature: in its folder, or in a spec and the plan beside it.
func isOneFeature(a, b *node) bool {
	isPart := func(n *node) bool {
		return slices.Contains([]string{"spec.md", "requirements.md", "plan.md", "design.md", "tasks.md"}, n.file())
	}
	return a.Document.Folder != "" || isPart(a) && isPart(b) && path.Dir(a.Document.Path) == path.Dir(b.Document.Path)
}

// followingWords gives the words of all that follows from a scope's requirements.
func (p *plan) followingWords(scope string) func() vocabulary {
	follows := func(n *node) bool { return n.zone == body && n.role() != spec.Requirements }
	return sync.OnceValue(func() vocabulary { return vocabularyOf(filter(p.scopes[scope], follows)) })
}

// isForeign reports whether a vocabulary lacks most of a text's words, or all of a short one's.
func isForeign(v vocabulary, text string) bool {
	lacked, all := v.lacks(text)
	return lacked >= 4 && 4*lacked >= 3*all || lacked == 3 && all == 3
}

// isMostlyForeign reports whether the design and the tasks are so brief beside many requirements that none stands out.
func isMostlyForeign(v vocabulary, requirements []*item) bool {
	const many = 20
	lacked, all := 0, 0
	for _, it := range requirements {
		l, a := v.lacks(it.Title)
		lacked, all = lacked+l, all+a
	}
	return len(requirements) > many && 3*lacked > all
}

// requirementName reads the heading of one of OpenSpec's requirements.
func (n *node) requirementName() (name string, found bool) {
	name, found = strings.CutPrefix(n.text, "Requirement: ")
	return name, found && n.Form == spec.Heading
}

// checkNamedRequirements reads OpenSpec's, which have a name and no id.
func (p *plan) checkNamedRequirements(r *report) {
	for _, folder := range p.folders {
		work := filter(folder, func(n *node) bool { return n.role() == spec.Tasks })
		said := p.followingWords(folder[0].Document.Folder)
		for i, n := range folder[:len(folder)-1] {
			name, found := n.requirementName()
			// One that is modified is quoted whole, though the tasks are only for what changes.
			isAdded := n.parent != nil && strings.HasPrefix(n.parent.text, "ADDED")
			if !found || !isAdded || work == nil {
				continue
			}
			r.Read++
			if isForeign(said(), name+" "+folder[i+1].text) && p.isEnglish(n, work[0]) {
				it := &item{Definition: spec.Definition{Title: name}, node: n}
				r.add(uncovered(it, n.Document.Folder, "not spoken of by the design, nor by any task", work[0]))
			}
		}
	}
}

// chore marks work that every project has, and no requirement asks for.
var chore = words.Pattern(`(?i)\b(?:set ?up|foundational|polish|checkpoint|tests?|lint\w*|docs|documentation|readme|` +
	`testing|clean ?up|push|commit|merge|pull request|acceptance criteria|checklist|definition of done)\b`)

var numberedHeading = words.Pattern(`^\d+\.\d+ `)

// isTopTask is false for a subtask or a step, which serves the task above it.
func isTopTask(n *node) bool {
	if !n.Task || !n.claims() || n.parent.owner(isTask) != nil {
		return false
	}
	return n.defines != nil || n.parent == nil || !numberedHeading().MatchString(n.parent.text)
}

// isOtherLanguage reports whether a text has a letter that English lacks.
func isOtherLanguage(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) })
}

// isEnglish reports whether the documents of some passages can be compared by their words.
func (p *plan) isEnglish(nodes ...*node) bool {
	return !slices.ContainsFunc(nodes, func(n *node) bool {
		all := p.scopes[n.Document.Path]
		return 10*len(filter(all, func(n *node) bool { return isOtherLanguage(n.text) })) > len(all)
	})
}

// checkTasks reports a task that cites no requirement, and whose words the rest of the set does not know.
func (p *plan) checkTasks(r *report) {
	if !slices.ContainsFunc(p.nodes, isTask) || p.set.With(spec.Requirements) == nil {
		return
	}
	serves := map[*node]bool{}
	for _, n := range p.nodes {
		task := n.owner(isTask)
		isRequirement := func(id spec.ID) bool {
			if it := p.lookUp(n.Document, id); it != nil {
				return !it.node.Task
			}
			// One that is not defined is a finding of its own.
			s := p.seriesOf(n.Document, id)
			return s != nil && s.home == spec.Requirements || slices.Contains(asked, id.Series())
		}
		cites := func(m spec.Mention) bool { return slices.ContainsFunc(m.IDs, isRequirement) }
		if task != nil && slices.ContainsFunc(spec.References(n.text), cites) {
			for ; task != nil; task = task.parent.owner(isTask) {
				serves[task] = true
			}
		}
	}
	said := vocabularyOf(filter(p.nodes, func(n *node) bool { return !n.Task && n.zone == body }))
	tops := filter(p.nodes, isTopTask)
	total, citing := map[*spec.Document]int{}, map[*spec.Document]int{}
	for _, n := range tops {
		total[n.Document]++
		if serves[n] {
			citing[n.Document]++
		}
	}
	for _, n := range tops {
		r.Read++
		share := float64(citing[n.Document]) / float64(total[n.Document])
		lacked, all := said.lacks(n.text)
		// A heading such as "Setup" excuses its tasks, unless the set knows none of their words.
		isStranger := n.defines != nil && lacked >= 4 && lacked == all
		isWanted := func(up *node) bool {
			return serves[up] || !up.isTitle() && chore().MatchString(up.text) && (up == n || !isStranger)
		}
		// Where citing is the custom, a few words are enough.
		isShort := lacked < 3 && (share < 0.5 || lacked == 0 || lacked == 1 && all > 1)
		if isShort || 2*lacked < all || n.owner(isWanted) != nil || isOtherLanguage(n.text) {
			continue
		}
		subject := quoted(strings.TrimLeft(n.text, "[ xX]"))
		if n.defines != nil {
			subject = string(n.defines[0].ID)
		}
		isPlain := isStranger || share >= 1.0/3 && 4*lacked >= 3*all
		r.add(fault{
			cause: n.Document.Path, severity: Low, places: []place{whole(n)},
			subject: subject, tail: ": no requirement asks for this", question: !isPlain,
		})
	}
}
