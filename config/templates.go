package config

import (
	"embed"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/preflight/preflight/internal/words"
)

//go:embed templates/*.toml
var shippedTemplates embed.FS

// Template holds the claims that a kind of project must make, and must not.
type Template struct {
	Name   string
	Claims []TemplateClaim
}

// Topic is the part of a design that a template's claim is about.
type Topic string

// UnmarshalText accepts architecture, deployment and api.
func (t *Topic) UnmarshalText(text []byte) error {
	*t = Topic(strings.ToLower(strings.TrimSpace(string(text))))
	if !slices.Contains(topics(), string(*t)) {
		return fmt.Errorf("unknown topic %q", text)
	}
	return nil
}

func topics() []string { return []string{"architecture", "deployment", "api"} }

// TemplateClaim is one claim that a spec must make or, if it is not Required, must not.
type TemplateClaim struct {
	Name     string
	Required bool
	About    Topic
	// Says names the claim in a finding.
	Says string
	// Any of Phrases and Patterns makes the claim, but not a phrase within one of Except.
	Phrases, Except []string
	Patterns        []*regexp.Regexp
	// Per is the header of a table whose every row must make the claim.
	Per string
}

// chosenTemplate returns the template that choice names, or nil. A fault in another that is defined is an error too.
func chosenTemplate(choice *value, defined []value) *Template {
	own := map[string]*Template{}
	for _, table := range defined {
		template := shippedTemplate(table.name())
		if own[template.Name] != nil {
			table.fail("is set twice, in different letter case", "remove one of the two")
		}
		template.read(table)
		if len(template.Claims) == 0 {
			table.fail("holds no claim",
				fmt.Sprintf("add one under [%s.forbid.NAME] or [%[1]s.require.NAME]", table.key))
		}
		own[template.Name] = template
	}
	if choice == nil {
		return nil
	}
	name := strings.ToLower(choice.nonEmpty(`name a template, as in template = "utility", or remove the key`))
	if own[name] != nil {
		return own[name]
	}
	template := shippedTemplate(name)
	if len(template.Claims) == 0 {
		own["utility"], own["job"] = nil, nil
		choice.fail(fmt.Sprintf("cannot be %q", name), words.Suggest(name, slices.Sorted(maps.Keys(own))))
	}
	return template
}

// shippedTemplate returns a template without claims if none of that name is shipped.
func shippedTemplate(name string) *Template {
	template := &Template{Name: strings.ToLower(strings.TrimSpace(name))}
	data, err := shippedTemplates.ReadFile("templates/" + template.Name + ".toml")
	if err != nil {
		return template
	}
	root, err := parseTOML(data)
	if err == nil {
		root.read(fields{"audit": func(audit value) {
			audit.read(fields{"templates": func(all value) { all.read(fields{template.Name: template.read}) }})
		}})
	}
	if err != nil || root.doc.err != nil {
		panic("the shipped template " + name + " is malformed")
	}
	return template
}

func (t *Template) read(table value) {
	claims := func(required bool) func(value) {
		return func(v value) {
			for _, entry := range v.entries() {
				t.readClaim(entry, required)
			}
		}
	}
	table.read(fields{"require": claims(true), "forbid": claims(false)})
}

// readClaim adds a claim, or adds to the one that has its name.
func (t *Template) readClaim(table value, required bool) {
	name := table.name()
	claim := find(t.Claims, func(c TemplateClaim) bool { return strings.EqualFold(c.Name, name) })
	if claim == nil {
		t.Claims = append(t.Claims, TemplateClaim{Name: name, Required: required, About: "architecture", Says: name})
		claim = &t.Claims[len(t.Claims)-1]
	}
	if claim.Required != required {
		table.fail("is both required and forbidden", "give it another name, or define a template of your own")
	}
	known := fields{
		"about":    func(v value) { v.choice(v.string(), &claim.About, topics()...) },
		"says":     func(v value) { claim.Says = v.nonEmpty(`name the claim, as in says = "a GPU"`) },
		"phrases":  func(v value) { claim.Phrases = append(claim.Phrases, v.phrases()...) },
		"except":   func(v value) { claim.Except = append(claim.Except, v.phrases()...) },
		"patterns": func(v value) { claim.Patterns = append(claim.Patterns, v.regexps()...) },
	}
	if required {
		known["per"] = func(v value) { claim.Per = v.nonEmpty(`name a table's first column, as in per = "tier"`) }
	}
	table.read(known)
	if len(claim.Phrases)+len(claim.Patterns) == 0 {
		table.fail("has nothing to look for", `add phrases = ["..."] or patterns = ['...']`)
	}
}

// phrases refuses one without a word, which could never match.
func (v value) phrases() []string {
	list := v.strings()
	for _, phrase := range list {
		for part := range strings.SplitSeq(phrase, " + ") {
			hasWord := strings.ContainsFunc(part, unicode.IsLetter) || strings.ContainsFunc(part, unicode.IsDigit)
			if !hasWord || strings.Contains(part, "|") {
				const hint = "write one phrase of plain words in each string, and a regular expression under patterns"
				v.fail(fmt.Sprintf("cannot hold %q", phrase), hint)
			}
		}
	}
	return list
}
