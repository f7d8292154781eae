// Package consistency finds where planning documents disagree, or leave a gap.
//
// A rule reports only what the set itself makes checkable: an id of a series that it defines, a requirement
// where tasks cite requirements, a number where another document states the same thing. Meaning is left to a reviewer.
package consistency

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/preflight/preflight/config"
	"github.com/preflight/preflight/internal/audit/spec"
	"github.com/preflight/preflight/internal/words"
)

// Check runs every rule, in a fixed order. The template may be nil.
func Check(set *spec.Set, template *config.Template) []Outcome {
	p := readPlan(set)
	const retired = "this rule is retired, and a reviewer can judge it"
	rules := []struct {
		name          Rule
		title, unread string
		run           func(*report)
	}{
		{"config-default", "A setting has one default", "no setting's default is given twice", p.checkDefaults},
		{"same-claim", "A claim has the same amount, and the same yes or no, in every document",
			"no claim stands in two documents", p.checkClaims},
		{"technology", "The documents choose the same technology",
			"no two documents name a technology of one kind", p.checkTechnology},
		{"undefined-id", "Every id that is cited is defined", "no document cites an id of the set", p.checkCitations},
		{"duplicate-id", "No id is defined twice", "no document defines an id", p.checkDuplicates},
		{"naming", "One thing has one name", "no id or name stands in two documents", p.checkNames},
		{"open-question", "Nothing is left undecided", "the documents are empty", p.checkQuestions},
		{"requirement-task", "Every requirement has a task or a test",
			"no requirement has tasks or a test plan beside it", p.checkRequirements},
		{"task-requirement", "Every task serves a requirement", "no task has requirements beside it", p.checkTasks},
		{"feature-component", "Every feature maps to a component",
			"there is no feature list with a spec", p.checkCover(spec.Features, spec.Design, "component")},
		{"feature-journey", "Every in-scope feature has a journey",
			"there is no feature list with journeys", p.checkCover(spec.Features, spec.Journeys, "journey")},
		{"journey-test", "Every journey is in the test plan",
			"there are no journeys with a test plan", p.checkCover(spec.Journeys, spec.Tests, "test")},
		{"feature-test", "Every feature has a test case",
			"there is no feature list with a test plan", p.checkCover(spec.Features, spec.Tests, "test")},
		{"acceptance-test", "Acceptance criteria are covered by test cases",
			"no test plan cites acceptance criteria by id", p.checkCriteria},
		{"template", "The spec fits its template", "no template is chosen under [audit]",
			func(r *report) { p.checkTemplate(r, template) }},
		{"scope", "Nothing is claimed that another document excludes", retired, nil},
		{"live-proof", "Browser journeys have live proof in a browser", retired, nil},
		{"same-origin", "A same-origin claim agrees with the deployment", retired, nil},
		{"plannable", "The goal, the out-of-scope list and the criteria are there, and concrete", retired, nil},
	}
	outcomes := make([]Outcome, len(rules))
	for i, rule := range rules {
		r := report{Outcome: Outcome{Rule: rule.name, Title: rule.title}}
		if rule.run != nil {
			rule.run(&r)
		}
		r.finish()
		r.Read = max(r.Read, len(r.Findings))
		if r.Read == 0 {
			r.Unread = rule.unread
		}
		outcomes[i] = r.Outcome
	}
	return outcomes
}

// place is a passage, and the words in it that are meant.
type place struct {
	*node
	quote string
}

func whole(n *node) place { return place{n, n.text} }

// fault is one thing that is wrong. Faults with the same cause make one finding.
type fault struct {
	cause    string
	severity Severity
	// question is set by the cases of a rule that were often wrong on public sets.
	question bool
	// The message is lead, the subjects of all faults with this cause, and tail.
	lead, subject, tail string
	places              []place
	// beside is shown after the places, and is no part of the identity.
	beside *node
}

// report gathers one rule's outcome.
type report struct {
	Outcome
	causes  []string
	byCause map[string][]fault
}

func (r *report) add(f fault) {
	if r.byCause == nil {
		r.byCause = map[string][]fault{}
	}
	if r.byCause[f.cause] == nil {
		r.causes = append(r.causes, f.cause)
	}
	r.byCause[f.cause] = append(r.byCause[f.cause], f)
}

// leaveOut notes what a rule gives up on, so that it is not shown as passed.
func (r *report) leaveOut(what string) {
	if !slices.Contains(r.Unchecked, what) {
		r.Unchecked = append(r.Unchecked, what)
	}
}

// These keep a finding readable.
const (
	mostPlaces   = 6
	mostSubjects = 8
)

func (r *report) finish() {
	for _, cause := range r.causes {
		f := Finding{Rule: r.Rule, faults: r.byCause[cause]}
		f.Severity, f.Ambiguity = f.faults[0].severity, f.faults[0].severity < High
		f.Question = !slices.ContainsFunc(f.faults, func(one fault) bool { return !one.question })
		for _, one := range f.faults {
			texts := []string{one.subject}
			for _, at := range one.places {
				texts = append(texts, at.Document.Path, at.quote)
			}
			f.Parts = append(f.Parts, identity(r.Rule, texts...))
		}
		f.Key = identity(r.Rule, slices.Sorted(slices.Values(f.Parts))...)
		f.describe(f.faults)
		r.Findings = append(r.Findings, f)
	}
}

// describe sets a finding's message and places from some of its faults.
func (f *Finding) describe(faults []fault) {
	var subjects []string
	var shown []place
	for _, same := range groups(faults, func(one fault) string { return one.subject }) {
		subjects = append(subjects, same[0].subject)
	}
	for _, one := range faults {
		for _, at := range one.places {
			if len(shown) < mostPlaces && !slices.Contains(shown, at) {
				shown = append(shown, at)
			}
		}
	}
	if beside := faults[0].beside; beside != nil {
		shown = append(shown[:min(len(shown), mostPlaces-1)], whole(beside))
	}
	f.Places, f.Quotes = nil, nil
	for _, at := range shown {
		f.Places, f.Quotes = append(f.Places, at.Passage), append(f.Quotes, at.quote)
	}
	list := strings.Join(subjects[:min(len(subjects), mostSubjects)], ", ")
	if len(subjects) > mostSubjects {
		list += fmt.Sprintf(" and %d more", len(subjects)-mostSubjects)
	}
	f.Message = faults[0].lead + list + faults[0].tail
}

// file is short, since the places give the whole path.
func (n *node) file() string { return path.Base(n.Document.Path) }

func quoted(text string) string { return `"` + words.Clip(text, 60) + `"` }
