package prd

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/preflight/preflight/internal/shell"
	"github.com/preflight/preflight/internal/textfile"
	"github.com/preflight/preflight/internal/words"
)

// This file has what is particular to spec-kit, OpenSpec, Kiro and GSD.

var (
	// GSD puts its criteria between tags.
	openingTag = words.Pattern(`(?im)^ {0,3}<success_criteria>[ \t]*(\r?)$`)
	closingTag = words.Pattern(`(?im)^ {0,3}</success_criteria>[ \t]*(\r?)$`)
	tagPair    = words.Pattern(`(?im)^ {0,3}<success_criteria>(.+)</success_criteria>`)

	openSpecRequirement = words.Pattern(`(?i)^requirement ?: ?(\S.*)`)
	openSpecRetired     = words.Pattern(`(?i)^(?:removed|renamed) requirements`)
	kiroRequirement     = words.Pattern(`(?i)^requirement (\d+)\b`)
	specKitSection      = words.Pattern(`(?i)^(?:(?:non-?)?functional requirements|` +
		`acceptance scenarios)[^\pL]*(?:\(.*)?$`)
)

// withTagsAsHeadings moves no line.
func withTagsAsHeadings(data []byte) []byte {
	text := textfile.Decode(data)
	if !bytes.Contains(bytes.ToLower(text), []byte("<success_criteria>")) {
		return data
	}
	text = tagPair().ReplaceAll(text, []byte("**Success Criteria:** $1"))
	text = openingTag().ReplaceAll(text, []byte("## Success Criteria$1"))
	return closingTag().ReplaceAll(text, []byte("## Notes$1"))
}

// numberAsKiro gives the criteria under "Requirement 2" the numbers 2.1, 2.2 and so on,
// by which Kiro's tasks cite them.
func numberAsKiro(criteria []Criterion, story string) {
	match := kiroRequirement().FindStringSubmatch(story)
	for i := 0; match != nil && i < len(criteria); i++ {
		criteria[i].Alias = fmt.Sprintf("%s.%d", match[1], i+1)
	}
}

// requirementPlaces finds spec-kit's sections and OpenSpec's requirements, but for those that were read.
func requirementPlaces(root *node) []place {
	isKnown := func(n *node) bool {
		return n.kind == heading &&
			(openSpecRequirement().MatchString(n.text) || openSpecRetired().MatchString(n.text)) ||
			(n.kind == heading || n.isLabel()) && specKitSection().MatchString(bare(n.name())) && n.hasList()
	}
	wasRead := func(n *node) bool { return n.read }
	places := findSections(root, "", func(n *node) bool { return n.read || isKnown(n) })
	return slices.DeleteFunc(places, func(p place) bool {
		return p.head.read || p.head.has(wasRead) || openSpecRetired().MatchString(p.head.text)
	})
}

// readRequirements is for a document with no section of criteria.
func (r *reader) readRequirements(root *node) {
	for _, p := range requirementPlaces(root) {
		match := openSpecRequirement().FindStringSubmatch(p.head.text)
		if match == nil {
			r.readSection(p.head, p.story, nil)
			continue
		}
		// Its scenarios are examples of it, as the steps of a scenario are its parts.
		var statement []string
		for _, child := range p.head.children {
			if child.kind != heading && child.kind != code && child.kind != rule {
				statement = append(statement, child.flatten())
			}
		}
		p.head.read = true
		text := withDetails(match[1], statement)
		r.criteria = append(r.criteria, Criterion{ID: p.head.id, Text: text, Line: p.head.line, Alias: match[1]})
	}
}

// noteRequirements names the requirements that were left out, and the flags that read them too.
func (r *reader) noteRequirements(root *node, read []*node) {
	var names, flags []string
	add := func(list *[]string, text string) {
		if !slices.Contains(*list, text) {
			*list = append(*list, text)
		}
	}
	flagFor := func(name string) string {
		short, _, _ := strings.Cut(bare(name), "(")
		return shell.Join("--section", trimColon(strings.TrimSpace(short)))
	}
	for _, head := range read {
		add(&flags, flagFor(head.name()))
	}
	left := requirementPlaces(root)
	for _, p := range left {
		name := p.head.name()
		if openSpecRequirement().MatchString(p.head.text) && p.story != "" {
			name = p.story
		}
		add(&names, quote(name))
		add(&flags, flagFor(name))
	}
	if len(left) > 0 {
		const leftOut = "left out: %s; to read that too, pass %s"
		r.note(left[0].head.line, leftOut, strings.Join(names, ", "), strings.Join(flags, " "))
	}
}
